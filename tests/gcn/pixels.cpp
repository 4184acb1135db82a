// Pixel shaders: interpolation, quads, kills, exports and images.
#include <cmath>
#include <regex>

#include "check/validate.hpp"
#include "translate/translate.hpp"
#include "wave.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;
using Floats = std::vector<float>;

// I and J are in v0 and v1, and u and v, from 0 to 1 across the target, in v2 and v3. A table's address is in s[0:1].
Blob pixel_shader(const std::string& text, std::string_view resources = "", uint32_t format = 9) {
    return enveloped(
        "fragment",
        "s_mov_b64 s[30:31], exec; s_wqm_b64 exec, exec; s_mov_b32 m0, s2; v_interp_p1_f32 v2, v0, attr0.x;"
        "v_interp_p2_f32 v2, v1, attr0.x; v_interp_p1_f32 v3, v0, attr0.y; v_interp_p2_f32 v3, v1, attr0.y;" +
            text,
        fmt::format(R"("SPI_SHADER_PGM_RSRC2_PS": 4, "SPI_PS_INPUT_ENA": 2, "SPI_SHADER_COL_FORMAT": {})", format),
        resources);
}

Floats draw(const Blob& shader, const std::function<void(Job&)>& bind = {}, uint32_t size = 2) {
    Job job;
    job.shader(Stage::fragment, shader);
    const Image target = job.target({.extent{size, size, 1}});
    if (bind) bind(job);
    job.draw();
    return job.read<float>(target);
}

TEST(Gcn, AKilledPixelStillFeedsDerivatives) {
    const Blob shader = pixel_shader(
        "v_cmp_gt_f32 vcc, 0.5, v2; s_andn2_b64 s[30:31], s[30:31], vcc; s_cbranch_scc0 1f; s_wqm_b64 exec, s[30:31];"
        "v_mul_f32 v2, 4.0, v2; ds_swizzle_b32 v4, v2 offset:0x80f5; ds_swizzle_b32 v5, v2 offset:0x80a0; v_sub_f32 "
        "v4, v4, v5;"
        "s_mov_b64 exec, s[30:31]; exp mrt0 v4, v2, v3, v3 done vm; s_endpgm; 1: s_mov_b64 exec, 0; exp null off, off, "
        "off, off done vm");
    EXPECT_THAT(draw(shader),
                Pointwise(FloatNear(1e-5F), Floats{0, 0, 0, 0, 2, 3, 0.25, 0.25, 0, 0, 0, 0, 2, 3, 0.75, 0.75}));
    EXPECT_THAT(spirv_text(shader), Not(HasSubstr("GroupNonUniform")));
}

TEST(Gcn, InterpolationAtAnOffset) {
    // I and J move by a quarter of their change across a pixel.
    std::string text;
    for (const char* which : {"v0", "v1"})
        text += fmt::format(
            "ds_swizzle_b32 v4, {0} offset:0x8055; ds_swizzle_b32 v5, {0} offset:0x8000; v_sub_f32 v4, v4, v5;"
            "v_mac_f32 {0}, 0x3e800000, v4;",
            which);
    const Floats pixels = draw(pixel_shader(
        text + "v_interp_p1_f32 v4, v0, attr0.x; v_interp_p2_f32 v4, v1, attr0.x; exp mrt0 v4, v2, v2, v2 done vm"));
    EXPECT_NEAR(pixels[0], 0.375, 1e-5);
    EXPECT_NEAR(pixels[4], 0.875, 1e-5);
}

Blob with_texture(const std::string& text) {
    return pixel_shader("s_load_dwordx8 s[8:15], s[0:1], 0; s_load_dwordx4 s[16:19], s[0:1], 8;" + text,
                        R"({"kind": "sampled_image", "at": [0, 0], "set": 1, "binding": 0},
                           {"kind": "sampler", "at": [0, 32], "set": 1, "binding": 1})");
}

// v0 holds I at first. The left pixels write it, and then `others` runs with the right ones on.
Blob overwriting_i(const std::string& others) {
    return with_texture(
        "v_cmp_gt_f32 vcc, 0.5, v2; s_and_saveexec_b64 s[20:21], vcc; s_cbranch_execz 1f;"
        "image_sample v4, v[2:3], s[8:15], s[16:19] dmask:1; v_add_f32 v0, 1.0, v4;"
        "1: s_andn2_b64 exec, s[20:21], vcc;" +
        others + "s_mov_b64 exec, s[20:21]; v_add_f32 v4, v0, v0; exp mrt0 v4, v4, v4, v4 done vm");
}

std::string translated_for(const Blob& shader, const Host& host) {
    try {
        const Translation translation = translate(shader, host, {.verify = true});
        validate(translation.spirv);
        return disassemble_spirv(translation.spirv);
    } catch (const Error& error) {
        return error.what();
    }
}

TEST(Gcn, ARegisterOfIThatAllLanesOverwriteNeedsNoBarycentrics) {
    const std::array<std::string, 3> ways{
        "v_mov_b32 v0, 2.0;",
        "s_cbranch_execz 2f; image_sample v4, v[2:3], s[8:15], s[16:19] dmask:1; v_add_f32 v0, 2.0, v4; 2:",
        // Each lane writes it in the round in which it leaves a loop that the quad goes round together.
        "s_cbranch_execz 4f; v_mov_b32 v5, v3; 2: image_sample v4, v[2:3], s[8:15], s[16:19] dmask:1; v_add_f32 v5, "
        "0.5, v5;"
        "v_cmp_lt_f32 vcc, 1.0, v5; s_and_saveexec_b64 s[22:23], vcc; v_add_f32 v0, 2.0, v4;"
        "s_andn2_b64 exec, s[22:23], vcc; s_cbranch_execnz 2b; 4:"};
    for (const std::string& others : ways) {
        const Blob shader = overwriting_i(others);
        const Floats pixels = draw(shader, [](Job& job) {
            job.sampled_image(1, 0, {});
            job.bind(1, 1, job.sampler());
        });
        EXPECT_THAT(pixels, ElementsAre(2, 2, 2, 2, 4, 4, 4, 4, 2, 2, 2, 2, 4, 4, 4, 4)) << others;
        EXPECT_THAT(translated_for(shader, {}), testing::AllOf(HasSubstr("OpEntryPoint"), Not(HasSubstr("BaryCoord"))));
    }
}

TEST(Gcn, LanesThatKeepITakeTheHostsBarycentricsOrAreRefused) {
    Host without;
    without.features.remove(Feature::fragmentShaderBarycentric);
    const std::array<Blob, 3> shaders{
        overwriting_i(""), overwriting_i("v_cmpx_lt_f32 vcc, 0.5, v3; v_mov_b32 v0, 2.0;"),
        // From the second round on, v4 has it.
        pixel_shader("v_mov_b32 v4, 0; v_cmp_gt_f32 vcc, 0.5, v2; v_cndmask_b32 v0, v0, v2, vcc; s_mov_b32 s20, 3;"
                     "1: v_add_f32 v5, v4, v4; v_mov_b32 v4, v0; s_sub_u32 s20, s20, 1; s_cbranch_scc0 1b;"
                     "exp mrt0 v5, v5, v5, v5 done vm")};
    for (const Blob& shader : shaders) {
        EXPECT_THAT(translated_for(shader, without),
                    testing::AllOf(HasSubstr("exp mrt0"),
                                   HasSubstr("still holds I or J, so it needs fragmentShaderBarycentric")));
        // I is the weight of the second vertex.
        const std::regex second_weight(
            R"((%\d+) BuiltIn BaryCoordKHR[^]*(%\d+) = OpLoad %v3float \1\n.*Extract %float \2 1\n)");
        const std::string text = translated_for(shader, {});
        EXPECT_TRUE(std::regex_search(text, second_weight)) << text;
    }
}

TEST(Gcn, APixelReadsItsLayerWithoutGeometryShaders) {
    NEEDS(gpu().v12.shaderOutputLayer);
    const auto ancillary = [](const char* field) {
        return enveloped("fragment",
                         fmt::format("v_bfe_u32 v4, v2, {}; v_cvt_f32_u32 v4, v4; v_add_f32 v4, 1.0, v4;"
                                     "exp mrt0 v4, v4, v4, v4 done vm",
                                     field),
                         R"("SPI_PS_INPUT_ENA": 8194, "SPI_SHADER_COL_FORMAT": 9)");
    };
    const Blob layer = ancillary("16, 11");
    const auto draw_into = [&](int target_layer, const Host& host) {
        EXPECT_THAT(translated_for(layer, host), testing::AllOf(HasSubstr("OpEntryPoint"), Not(HasSubstr("Geometry"))));
        Job job;
        job.shader(Stage::vertex, enveloped("vertex",
                                            fmt::format("v_mov_b32 v1, 0; v_mov_b32 v2, 1.0; v_mov_b32 v3, {};"
                                                        "exp pos0 v1, v1, v1, v2; exp pos1 off, off, v3, off done",
                                                        target_layer),
                                            R"("PA_CL_VS_OUT_CNTL": 2359296)"));
        job.shader(Stage::fragment, blob(translate(layer, host).spirv));
        const Image target =
            job.target({.format = VK_FORMAT_R32_SFLOAT, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .layers = 3});
        job.draw({.vertices = 1, .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST});
        return job.read<float>(target);
    };
    Host host = host_of(gpu());
    host.features.remove(Feature::geometryShader);
    EXPECT_THAT(draw_into(2, host), ElementsAre(0, 0, 3));
    for (const Feature way :
         {Feature::shaderOutputLayer, Feature::EXT_shader_viewport_index_layer, Feature::meshShader}) {
        EXPECT_THAT(translated_for(layer, host), HasSubstr("BuiltIn Layer"));
        host.features.remove(way);
    }
    EXPECT_THAT(draw_into(0, host), ElementsAre(1, 0, 0));

    // The sample's number shares the register, and to read that is to shade each sample.
    EXPECT_THAT(translated_for(layer, {}), Not(HasSubstr("SampleId")));
    EXPECT_THAT(translated_for(ancillary("8, 4"), {}), testing::AllOf(HasSubstr("SampleId"), Not(HasSubstr("Layer"))));
}

TEST(Gcn, HalfExportsAreCutTowardZero) {
    const Blob shader = pixel_shader(
        "v_mul_f32 v4, 0x40003fff, v2; v_mul_f32 v5, 0xce000000, v2; v_mul_f32 v6, 0x34780000, v2; v_mul_f32 v7, "
        "0x7f800000, v2;"
        "v_cvt_pkrtz_f16_f32 v4, v4, v5; v_cvt_pkrtz_f16_f32 v5, v6, v7; exp mrt0 v4, v4, v5, v5 done compr vm",
        "", 4);
    EXPECT_THAT(draw(shader, {}, 1), ElementsAre(1 + 0x1p-10F, -65504, 0x1p-24F, INFINITY));

    const Floats edges = draw(
        pixel_shader("v_mul_f32 v4, 0xb8ffffff, v2; v_mul_f32 v5, 0xb3ffffff, v2; v_mul_f32 v6, 0x387ffffe, v2 ; "
                     "v_add_f32_e64 v6, v6, v6 clamp;"
                     "v_mul_f32 v7, 0x7fc00000, v2; v_cvt_pkrtz_f16_f32 v4, v4, v5; v_cvt_pkrtz_f16_f32 v5, v6, v7;"
                     "exp mrt0 v4, v4, v5, v5 done compr vm",
                     "", 4),
        {}, 1);
    EXPECT_THAT(edges, ElementsAre(-0x3ffp-24F, 0, 0x3ffp-24F, testing::IsNan()));
    EXPECT_TRUE(std::signbit(edges[1]));
}

// Every form of sample and gather. The image is 4 by 4, and a texel's value says where it is.
class Sampled : public testing::TestWithParam<bool> {
protected:
    static float texel(uint32_t x, uint32_t y, uint32_t level) {
        return static_cast<float>(1 + x + 4 * y + 16 * level) / 64;
    }
    bool compares() const { return GetParam(); }
    float expected(uint32_t x, uint32_t y, uint32_t level) const {
        return compares() ? texel(x, y, level) > reference : texel(x, y, level);
    }

    Floats run(const std::string& name, const std::string& operands, bool gathers, uint32_t levels) const {
        std::string text = "s_load_dwordx8 s[8:15], s[0:1], 0; s_load_dwordx4 s[16:19], s[0:1], 8;";
        uint32_t count = 0;
        for (size_t at = 0, end = 0; at < operands.size(); at = end + 1) {
            end = operands.find(' ', at);
            text += fmt::format("v_mov_b32 v{}, {};", 10 + count++, operands.substr(at, end - at));
        }
        text += fmt::format("{} {}, v[10:{}], s[8:15], s[16:19] dmask:1; exp mrt0 v4, {} done vm", name,
                            gathers ? "v[4:7]" : "v4", 9 + count, gathers ? "v5, v6, v7" : "v4, v4, v4");
        const std::string resources = fmt::format(
            R"({{"kind": "sampled_image", "at": [0, 0], "words": [0, 473956352, 49155, {}], "set": 1, "binding": 0}},
               {{"kind": "sampler", "at": [0, 32], "set": 1, "binding": 1}})",
            0x90000facU | (levels - 1) << 16);
        Floats data;
        for (uint32_t level = 0; level < levels; ++level)
            for (uint32_t i = 0; i < 16U >> 2 * level; ++i)
                data.push_back(texel(i % (4 >> level), i / (4 >> level), level));
        return draw(
            pixel_shader(text, resources),
            [&](Job& job) {
                job.sampled_image(1, 0,
                                  {.format = compares() ? VK_FORMAT_D32_SFLOAT : VK_FORMAT_R32_SFLOAT,
                                   .extent{4, 4, 1},
                                   .levels = levels,
                                   .data = blob(data)});
                job.bind(1, 1, job.sampler({.compare = compares() ? std::optional(VK_COMPARE_OP_LESS) : std::nullopt}));
            },
            4);
    }

    float reference = 0;
};

TEST_P(Sampled, EveryForm) {
    struct Form {
        std::string suffix;
        std::string bias, gradients, last;
        uint32_t level;
    };
    const std::string wide = "0.5 0 0 0.5 ";
    const std::string narrow = "0.25 0 0 0.25 ";
    const std::vector<Form> forms{{"", "", "", "", 0},
                                  {"_cl", "", "", "1.0 ", 1},
                                  {"_l", "", "", "1.0 ", 1},
                                  {"_b", "1.0 ", "", "", 1},
                                  {"_b_cl", "-1.0 ", "", "1.0 ", 1},
                                  {"_lz", "", "", "", 0},
                                  {"_d", "", wide, "", 1},
                                  {"_d_cl", "", narrow, "1.0 ", 1},
                                  {"_cd", "", wide, "", 1},
                                  {"_cd_cl", "", narrow, "1.0 ", 1}};
    for (const Form& form : forms)
        for (const uint32_t moved : {0U, 1U}) {
            const std::string suffix = (compares() ? "_c" : "") + form.suffix + (moved ? "_o" : "");
            const auto operands = [&](const char* place) {
                return (moved ? "1 " : "") + form.bias + (compares() ? fmt::format("{:#x} ", bits(reference)) : "") +
                       form.gradients + place + form.last;
            };
            // Just below the texel's value, so that only it and those after it pass.
            reference = texel(moved, 0, form.level) - 0x1p-8F;
            const Floats samples = run("image_sample" + suffix, operands("v2 v3 "), false, 2);
            EXPECT_EQ(samples[0], expected(moved, 0, form.level)) << suffix;
            if (!form.gradients.empty()) continue;
            reference = texel(2 + moved, 1, 0) - 0x1p-8F;
            const Floats gathered = run("image_gather4" + suffix, operands("0.5 0.5 "), true, 1);
            EXPECT_THAT(Floats(gathered.begin(), gathered.begin() + 4),
                        ElementsAre(expected(1 + moved, 2, 0), expected(2 + moved, 2, 0), expected(2 + moved, 1, 0),
                                    expected(1 + moved, 1, 0)))
                << suffix;
            if (form.level == 0) continue;
            // At the pixel (1, 1), u and v are 3/8, so on level 1 the last result is the first texel.
            reference = texel(moved, 0, 1) - 0x1p-8F;
            EXPECT_EQ(run("image_gather4" + suffix, operands("v2 v3 "), true, 2)[4 * 5 + 3], expected(moved, 0, 1))
                << suffix;
        }
}

INSTANTIATE_TEST_SUITE_P(Gcn, Sampled, testing::Bool());

TEST(Gcn, APointOnACubesFace) {
    // Faces of 2 by 2 texels, numbered in order. s and t choose the top right one.
    std::vector<Case> cases;
    for (uint32_t face = 0; face < 6; ++face)
        cases.push_back({"image_sample_lz v8, v[0:2], s[28:35], s[36:39] dmask:1",
                         {bits(1.75F), bits(1.25F), bits(static_cast<float>(face))},
                         {bits(static_cast<float>(4 * face + 1))}});
    check(
        cases,
        {.text = "s_load_dwordx8 s[28:35], s[8:9], 0; s_load_dwordx4 s[36:39], s[8:9], 8",
         .resources =
             R"(, {"kind": "sampled_image", "at": [8, 0], "words": [0, 473956352, 16385, 2952794028, 0, 40960, 0, 0], "set": 0, "binding": 2},
                             {"kind": "sampler", "at": [8, 32], "set": 0, "binding": 3})"},
        [](Job& job) {
            Floats data(24);
            for (size_t i = 0; i < data.size(); ++i) data[i] = static_cast<float>(i);
            job.sampled_image(
                0, 2,
                {VK_FORMAT_R32_SFLOAT, {2, 2, 1}, VK_IMAGE_VIEW_TYPE_CUBE, 6, 1, VK_SAMPLE_COUNT_1_BIT, blob(data)});
            job.bind(0, 3, job.sampler());
        });
}

TEST(Gcn, TexelsAndTheirBits) {
    // Both images have two signed bytes a texel. The first, 2 by 2, has a second level.
    check(
        {{"image_load_pck v8, v[0:1], s[28:35] dmask:1; image_load_pck_sgn v9, v[0:1], s[28:35] dmask:1",
          {1, 0},
          {0xfe03, 0xfffffe03}},
         {"image_load_mip_pck v8, v[0:2], s[28:35] dmask:1; image_load_mip_pck_sgn v9, v[0:2], s[28:35] dmask:1",
          {0, 0, 1},
          {0x8009, 0xffff8009}},
         {"image_load_mip v8, v[0:2], s[28:35] dmask:1; image_load_mip v9, v[3:5], s[28:35] dmask:1",
          {1, 0, 1, 0, 0, 2},
          {0, 0}},
         {"image_get_resinfo v[8:11], v0, s[28:35] dmask:15", {1}, {1, 1, 1, 2}},
         {"image_store_pck v3, v[0:1], s[36:43] dmask:1; image_load v[8:9], v[0:1], s[36:43] dmask:3",
          {0, 0, 0, 0xff05},
          {5, ~0U}},
         {"image_store_mip_pck v3, v[0:2], s[36:43] dmask:1; image_load v[8:9], v[0:1], s[36:43] dmask:3",
          {0, 0, 0, 0x0607},
          {7, 6}},
         {"image_store_mip v3, v[0:2], s[36:43] dmask:2; image_store_mip v4, v[5:7], s[36:43] dmask:2; image_load "
          "v[8:9], v[0:1], s[36:43] dmask:3",
          {0, 0, 0, 8, 9, 0, 0, 1},
          {0, 8}}},
        {.text = "s_load_dwordx16 s[28:43], s[8:9], 0",
         .resources =
             R"(, {"kind": "sampled_image", "at": [8, 0], "words": [0, 338690048, 16385, 2415988652], "set": 0, "binding": 2},
                             {"kind": "storage_image", "at": [8, 32], "words": [0, 338690048, 0, 2415923116], "set": 0, "binding": 3})"},
        [](Job& job) {
            job.sampled_image(0, 2,
                              {.format = VK_FORMAT_R8G8_SINT,
                               .extent{2, 2, 1},
                               .levels = 2,
                               .data{1, 2, 3, 0xfe, 5, 6, 7, 8, 9, 0x80}});
            job.storage_image(0, 3, {VK_FORMAT_R8G8_SINT});
        });
}

// The view is R32_UINT, whatever the T# says, so the loads and stores beside an atomic convert for themselves.
TEST(Gcn, AnImageWithAtomicsIsViewedAsWords) {
    const auto on_image = [](const std::string& words, const std::vector<Case>& cases) {
        check(cases,
              {.text = "s_load_dwordx8 s[28:35], s[8:9], 0",
               .resources =
                   fmt::format(R"(, {{"kind": "storage_image", "at": [8, 0], {} "set": 0, "binding": 2}})", words)},
              [](Job& job) { job.storage_image(0, 2, {VK_FORMAT_R32_UINT}); });
    };
    const auto words_of = [](uint32_t data_format, uint32_t number_format) {
        return fmt::format(R"("words": [0, {}, 0, 2415923116],)", data_format << 20 | number_format << 26);
    };
    const Case floats{
        "image_store v2, v[0:1], s[28:35] dmask:1; v_mov_b32 v8, v3;"
        "image_atomic_fmax v8, v[0:1], s[28:35] dmask:1 glc; image_load v[9:10], v[0:1], s[28:35] dmask:9",
        {0, 0, bits(-3.0F), bits(-2.0F)},
        {bits(-3.0F), bits(-2.0F), bits(1.0F)}};
    on_image(words_of(4, 7), {floats});
    on_image("", {floats});
    on_image(words_of(10, 0),
             {{"image_store v[2:5], v[0:1], s[28:35] dmask:15; v_mov_b32 v8, v6;"
               "image_atomic_or v8, v[0:1], s[28:35] dmask:1 glc; image_load v[9:10], v[0:1], s[28:35] dmask:10;"
               "image_load_pck v11, v[0:1], s[28:35] dmask:1",
               {0, 0, bits(1.0F), 0, bits(0.2F), 0, 0xff00},
               {0x003300ff, bits(1.0F), 0, 0x0033ffff}},
              {"image_store_pck v2, v[0:1], s[28:35] dmask:1; image_load v8, v[0:1], s[28:35] dmask:8;"
               "image_load v9, v[3:4], s[28:35] dmask:8",
               {0, 0, 0xff000000, 1, 0},
               {bits(1.0F), 0}}});
    const Wave narrow{.text = "s_load_dwordx8 s[28:35], s[8:9], 0; image_atomic_add v0, v[0:1], s[28:35] dmask:1",
                      .resources = fmt::format(
                          R"(, {{"kind": "storage_image", "at": [8, 0], {} "set": 0, "binding": 2}})", words_of(2, 4))};
    EXPECT_THAT(refusal(narrow.code()), HasSubstr("atomics on 16-bit texels"));
}

}  // namespace
}  // namespace dragoman::test
