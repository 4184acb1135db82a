// Attributes by hand: P10 and P20, values by vertex, the pull model and defaults.
#include <spirv/unified1/spirv.hpp>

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

// The code leaves a colour in v8 to v11. It gets the perspective I and J in v0 and v1, the pull model in v2 to v4, and
// the linear I and J in v5 and v6.
Blob colour_from(const std::string& text, uint32_t input_cntl = 0) {
    return enveloped(
        "fragment",
        "v_mov_b32 v8, 0; v_mov_b32 v9, 0; v_mov_b32 v10, 0; v_mov_b32 v11, 0;" + text +
            "; exp mrt0 v8, v9, v10, v11 done vm",
        fmt::format(R"("SPI_PS_INPUT_ENA": 42, "SPI_SHADER_COL_FORMAT": 9, "SPI_PS_INPUT_CNTL_0": {})", input_cntl));
}

// A triangle whose W are 1, 2 and 4. The one pixel's weights on the screen are 1/2, 1/4 and 1/4, so with perspective
// they are 8/11, 2/11 and 1/11. Each of param0 to param2 is what one vertex has: x is 3, 5 and 14, and y is 7 at all.
// param3 and param4 are 1 in the vertex's own channel.
Blob triangle() {
    return enveloped(
        "vertex",
        "v_and_b32 v1, 1, v0; v_lshrrev_b32 v2, 1, v0; v_lshlrev_b32_e64 v3, v0, 1; v_cvt_f32_u32 v1, v1;"
        "v_cvt_f32_u32 v2, v2; v_cvt_f32_u32 v3, v3; v_mad_f32 v4, v1, 4.0, -1.0; v_mad_f32 v5, v2, 4.0, -1.0;"
        "v_mul_f32 v4, v4, v3; v_mul_f32 v5, v5, v3; v_mov_b32 v6, 0; exp pos0 v4, v5, v6, v3 done;"
        "v_mov_b32 v7, 7.0; v_mov_b32 v8, 3.0; v_mov_b32 v9, 5.0; v_mov_b32 v10, 14.0;"
        "exp param0 v8, v7, v6, v6; exp param1 v9, v7, v6, v6; exp param2 v10, v7, v6, v6;"
        "v_sub_f32 v11, 1.0, v1; v_sub_f32 v11, v11, v2; exp param3 v11, v1, v2, v6; exp param4 v11, v1, v2, v6");
}

// Lavapipe has no barycentrics. This leaves a module's code as it is, and declares them and the values by vertex as
// the ordinary inputs that triangle() writes.
Words with_plain_inputs(const Words& module) {
    constexpr size_t header_words = 5;
    Words result(module.begin(), module.begin() + header_words);
    const auto decorate = [&](uint32_t id, const Words& decoration) {
        result.insert(result.end(), {(2 + size32(decoration)) << 16 | spv::OpDecorate, id});
        result.insert(result.end(), decoration.begin(), decoration.end());
    };
    for (size_t at = header_words; at < module.size(); at += module[at] >> 16) {
        const auto inst = std::span(module).subspan(at, module[at] >> 16);
        const uint32_t op = inst[0] & 0xffff;
        const bool is_builtin = op == spv::OpDecorate && inst[2] == spv::DecorationBuiltIn;
        if (is_builtin && inst[3] == spv::BuiltInBaryCoordKHR) {
            decorate(inst[1], {spv::DecorationLocation, 3});
        } else if (is_builtin && inst[3] == spv::BuiltInBaryCoordNoPerspKHR) {
            decorate(inst[1], {spv::DecorationLocation, 4});
            decorate(inst[1], {spv::DecorationNoPerspective});
        } else if (op == spv::OpDecorate && inst[2] == spv::DecorationPerVertexKHR) {
            decorate(inst[1], {spv::DecorationFlat});
        } else if (op != spv::OpExtension &&
                   (op != spv::OpCapability || inst[1] != spv::CapabilityFragmentBarycentricKHR)) {
            result.insert(result.end(), inst.begin(), inst.end());
        }
    }
    return result;
}

Floats draw_pixel(const Blob& shader) {
    Job job;
    job.shader(Stage::vertex, triangle());
    job.shader(Stage::fragment, shader);
    const Image target = job.target();
    job.draw();
    return job.read<float>(target);
}

struct ByHand {
    Blob shader;
    Floats colour;
};

std::vector<ByHand> shaders_by_hand() {
    constexpr uint32_t passed_through = 0x420;
    const std::string parameters =
        "v_interp_mov_f32 v8, p0, attr0.x; v_interp_mov_f32 v9, p10, attr0.x; v_interp_mov_f32 v10, p20, attr0.x;"
        "v_interp_mov_f32 v11, p10, attr0.y";
    const std::string plain = "v_interp_p1_f32 v8, v0, attr0.x; v_interp_p2_f32 v8, v1, attr0.x;";
    return {
        {colour_from(parameters), {3, 2, 11, 0}},
        {colour_from(parameters, passed_through), {3, 5, 14, 7}},
        {colour_from(plain, passed_through), {3 + 24 / 11.0F, 0, 0, 0}},
        {colour_from("v_mov_b32 v8, v0; v_mov_b32 v9, v1; v_mov_b32 v10, v5; v_add_f32 v11, v5, v6"),
         {2 / 11.0F, 1 / 11.0F, 0.25, 0.5}},
        {colour_from("v_mov_b32 v8, v2; v_mov_b32 v9, v3; v_mov_b32 v10, v4"), {0.125, 0.0625, 0.6875, 0}},
        {colour_from("v_rcp_f32 v4, v4; v_mul_f32 v0, v2, v4; v_mul_f32 v1, v3, v4;" + plain), {48 / 11.0F, 0, 0, 0}},
        {colour_from("v_mov_b32 v0, 0.5; v_mov_b32 v1, 2.0;" + plain), {26, 0, 0, 0}},
        // One channel with perspective, without, and at the first vertex.
        {colour_from(plain + "v_interp_p1_f32 v9, v5, attr0.x; v_interp_p2_f32 v9, v6, attr0.x;"
                             "v_interp_mov_f32 v10, p0, attr0.x"),
         {48 / 11.0F, 6.25, 3, 0}},
        // Each half by itself.
        {colour_from("v_interp_p1_f32 v8, v0, attr0.x; v_mov_b32 v9, 2.0; v_interp_p2_f32 v9, v1, attr0.x"),
         {37 / 11.0F, 3, 0, 0}}};
}

TEST(Gcn, InterpolationByHandGivesTheHardwaresSums) {
    for (const auto& [shader, colour] : shaders_by_hand()) {
        const Words module = translate(shader, {}, {.verify = true}).spirv;
        validate(module);
        EXPECT_THAT(draw_pixel(blob(with_plain_inputs(module))), Pointwise(FloatNear(1e-5F), colour))
            << disassemble_spirv(module);
    }
}

TEST(Gcn, InterpolationByHandNamesTheFeatureThatItNeeds) {
    Host host;
    host.features.remove(Feature::fragmentShaderBarycentric);
    for (const ByHand& by_hand : shaders_by_hand())
        EXPECT_THAT([&] { translate(by_hand.shader, host); },
                    testing::ThrowsMessage<Error>(HasSubstr("needs fragmentShaderBarycentric")));
}

// scripts/on-chip has such devices.
TEST(Gcn, InterpolationByHandCompilesWhereThereAreBarycentrics) {
    NEEDS(gpu().has("VK_KHR_fragment_shader_barycentric"));
    for (const ByHand& by_hand : shaders_by_hand()) {
        Job job;
        job.shader(Stage::vertex, triangle());
        job.shader(Stage::fragment, by_hand.shader);
        job.attach({});
        EXPECT_NE(job.graphics_pipeline({}).handle, VkPipeline{});
    }
}

TEST(Gcn, EqualValuesInterpolateExactly) {
    const Blob shader = colour_from(
        "v_interp_p1_f32 v8, v0, attr0.y; v_interp_p2_f32 v8, v1, attr0.y;"
        "v_interp_p1_f32 v9, v5, attr0.z; v_interp_p2_f32 v9, v6, attr0.z");
    Host host;
    EXPECT_THAT(disassemble_spirv(translate(shader, host).spirv), Not(HasSubstr("PerVertexKHR")));
    host.traits.remove(Trait::interpolates_differences);
    const Words module = translate(shader, host).spirv;
    EXPECT_THAT(disassemble_spirv(module), testing::AllOf(HasSubstr("PerVertexKHR"), HasSubstr("NoContraction")));
    EXPECT_THAT(draw_pixel(blob(with_plain_inputs(module))), ElementsAre(7, 0, 0, 0));
}

TEST(Gcn, AnAttributeThatNothingExportsReadsItsDefault) {
    constexpr uint32_t unexported = 9, flat = 1 << 10;
    std::string text;
    for (int i = 0; i < 4; ++i)
        text +=
            fmt::format("v_interp_p1_f32 v{0}, v0, attr0.{1}; v_interp_p2_f32 v{0}, v1, attr0.{1};", 8 + i, "xyzw"[i]);
    const std::array<Floats, 4> defaults{{{0, 0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1, 0}, {1, 1, 1, 1}}};
    for (uint32_t i = 0; i < defaults.size(); ++i)
        for (const uint32_t mode : {0U, flat})
            EXPECT_EQ(draw_pixel(colour_from(text, unexported | i << 8 | mode)), defaults[i]) << i;
}

}  // namespace
}  // namespace dragoman::test
