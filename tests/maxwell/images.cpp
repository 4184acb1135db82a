#include <numeric>

#include "assembler.hpp"

namespace dragoman::maxwell {
namespace {

using testing::_;
using testing::ElementsAre;
using testing::HasSubstr;

// Texel n, counted through layers and levels, is `first` + n.
test::ImageInfo counting(uint32_t first, test::ImageInfo info = {.extent{4, 4, 1}}) {
    const uint32_t first_level = info.extent.width * info.extent.height * info.layers;
    Words texels(first_level + (info.levels == 2 ? first_level / 4 : 0));
    std::iota(texels.begin(), texels.end(), first);
    info.format = VK_FORMAT_R32_UINT;
    info.data = test::blob(texels);
    return info;
}

std::string described(std::string_view kind, uint32_t offset, uint32_t binding, std::string_view more = "",
                      std::string_view format = "R32_UINT") {
    return fmt::format(R"(, {{"kind": "{}", "bank": 2, "offset": {}, "set": 0, "binding": {}, "format": "{}"{}}})",
                       kind, offset, binding, format, more);
}

Words with_texture(std::string_view body, const Words& row, const test::ImageInfo& info = counting(100)) {
    test::Job job;
    job.texture(0, 1, info);
    return run(job, kernel(body, described("texture", 32, 1)), {row})[0];
}

// The centre of a texel of the first level.
uint32_t centre(float index) { return bits((index + 0.5F) / 4); }

TEST(MaxwellTextures, TakeTheirHandleFromARegister) {
    EXPECT_THAT(with_texture(R"(MOV R8, c[2][32]; TEX.B.LZ R0, R2, R8, 0x0, 2D, 0x1; TLD.B.LZ R1, R4, R8, 0x0, 2D, 0x1;
                                MOV R9, RZ; TXQ.B R4, R8, TEX_HEADER_DIMENSION, 0x0, 0x9;
                                MOV R9, R2; MOV R10, R3; TXD.B R6, R8, R12, 0x0, 2D, 0x1;)",
                             {0, 0, centre(1), centre(2), 3, 0}),
                ElementsAre(109, 103, _, _, 4, 1, 109, _));
}

TEST(MaxwellTextures, ChooseAmongHandlesAtRunTime) {
    test::Job job;
    job.texture(0, 1, counting(100));
    job.texture(0, 2, counting(200));
    const Blob code = kernel(
        "MOV R8, c[2][32]; loop: TLD.B.LZ R2, RZ, R8, 0x0, 2D, 0x1; IADD R0, R0, R2; MOV R8, c[2][36]; IADD R1.CC, R1, "
        "-1; BRA CC.GE, $loop;",
        described("texture", 32, 1) + described("texture", 36, 2));
    const auto rows = run(job, code, {{0, 0}, {0, 2}});
    EXPECT_EQ(rows[0][0], 100U);
    EXPECT_EQ(rows[1][0], 500U);
}

TEST(MaxwellTextures, TellSamplersApartByTheirOwnWord) {
    test::Job job;
    job.texture(0, 1, counting(100));
    job.texture(0, 2, counting(100), {.address = VK_SAMPLER_ADDRESS_MODE_REPEAT});
    const Blob code = kernel(
        "R2P PR, R1, 1; MOV R8, c[2][64]; @P0 MOV R8, c[2][68]; LOP.OR R8, R8, c[2][32]; TEX.B.LZ R0, R2, R8, 0x0, 2D, "
        "0x1;",
        described("texture", 32, 1, R"(, "sampler": {"bank": 2, "offset": 64})") +
            described("texture", 32, 2, R"(, "sampler": {"bank": 2, "offset": 68})"));
    const auto rows = run(job, code, {{0, 0, centre(5)}, {0, 1, centre(5)}});
    EXPECT_EQ(rows[0][0], 103U);
    EXPECT_EQ(rows[1][0], 101U);
}

TEST(MaxwellTextures, IndexAnArrayOfDescriptors) {
    test::Job job;
    job.texture(0, 1, counting(100));
    job.texture(0, 1, counting(200));
    const Blob code =
        kernel("SHL R1, R1, 3; LDC R8, c[2][R1+32]; TLD.B.LZ R0, RZ, R8, 0x0, 2D, 0x1; TLD.LZ R1, RZ, 0xa, 2D, 0x1;",
               described("texture", 32, 1, R"(, "count": 2, "stride": 8)"));
    const auto rows = run(job, code, {{0, 0}, {0, 1}});
    EXPECT_THAT(rows, ElementsAre(ElementsAre(100, 200, _, _, _, _, _, _), ElementsAre(200, 200, _, _, _, _, _, _)));
}

TEST(MaxwellTextures, PutAComparisonIntoTheChannelsThatTheStateNames) {
    test::Job job;
    job.texture(0, 1, {.format = VK_FORMAT_D32_SFLOAT, .data = test::blob({0.5F})}, {.compare = VK_COMPARE_OP_LESS});
    const Blob code =
        kernel("TEX.LZ.DC R0, RZ, R1, 0x8, 2D, 0xf;",
               described("texture", 32, 1, R"(, "compared": ["zero", "one", "result", "result"])", "R32_SFLOAT"));
    const auto rows = run(job, code, {{0, bits(0.25F)}, {0, bits(0.75F)}});
    const uint32_t one = bits(1.0F);
    EXPECT_THAT(rows, ElementsAre(ElementsAre(0, one, one, one, _, _, _, _), ElementsAre(0, one, 0, 0, _, _, _, _)));
}

TEST(MaxwellTextures, Gather) {
    NEEDS(test::gpu().v10.shaderImageGatherExtended);
    EXPECT_THAT(with_texture("TLD4.R.AOFFI R4, R2, R1, 0x8, 2D, 0xf;", {0, 0x3f01, bits(0.5F), bits(0.5F)}),
                ElementsAre(_, _, _, _, 106, 107, 103, 102));
    EXPECT_THAT(with_texture("TLD4.R.PTP R4, R2, R0, 0x8, 2D, 0xf;", {0x00010000, 0x02023f3f, bits(0.5F), bits(0.5F)}),
                ElementsAre(_, _, _, _, 105, 106, 100, 115));
    EXPECT_THAT(with_texture("MOV R8, c[2][32]; TLD4.R.B R4, R2, R8, 0x0, 2D, 0x6;", {0, 0, bits(0.5F), bits(0.5F)}),
                ElementsAre(_, _, _, _, 110, 106, 0, 0));
}

// TLD4's last result is the texel at the footprint's origin.
TEST(MaxwellTextures, GatherRoundsToA256thOfATexel) {
    const auto origin = [](float texels) {
        return with_texture("TLD4.R R0, R2, 0x8, 2D, 0x8;", {0, 0, bits(texels / 4), bits(texels / 4)})[0];
    };
    EXPECT_EQ(origin(1.5F - 1.0F / 1024), 105U);
    EXPECT_EQ(origin(1.5F - 3.0F / 1024), 100U);

    std::vector<Words> directions;
    Words expected;
    for (const auto& [texels, texel] : {std::pair(1.5F - 1.0F / 1024, 5U), std::pair(1.5F - 3.0F / 1024, 0U)}) {
        const uint32_t up = bits(texels - 2);
        const uint32_t down = bits(2 - texels);
        directions.insert(directions.end(), {{bits(2), down, down},
                                             {bits(-2), down, up},
                                             {up, bits(2), up},
                                             {up, bits(-2), down},
                                             {up, down, bits(2)},
                                             {down, down, bits(-2)}});
        for (uint32_t face = 0; face < 6; ++face) expected.push_back(16 * face + texel);
    }
    test::Job job;
    job.texture(0, 1, counting(0, {.extent{4, 4, 1}, .type = VK_IMAGE_VIEW_TYPE_CUBE, .layers = 6}));
    const auto rows = run(job, kernel("TLD4.R R0, R0, 0x8, CUBE, 0x8;", described("texture", 32, 1)), directions);
    for (size_t i = 0; i < rows.size(); ++i) EXPECT_EQ(rows[i][0], expected[i]) << i;
}

TEST(MaxwellTextures, CoordinatesMayCountTexels) {
    test::Job job;
    job.texture(0, 1, counting(0, {.extent{41, 4, 1}}));
    const Blob code = kernel("TEX.LZ R0, R2, 0x8, 2D, 0x1; TLD4.R R1, R2, 0x8, 2D, 0x8; TXD R4, R2, R4, 0x8, 2D, 0x1;",
                             described("texture", 32, 1, R"(, "normalized": false)"));
    std::vector<Words> places;
    for (uint32_t x = 1; x < 41; ++x) places.push_back({0, 0, bits(static_cast<float>(x)), bits(2.5F)});
    const auto rows = run(job, code, places);
    for (uint32_t x = 1; x < 41; ++x) EXPECT_THAT(rows[x - 1], ElementsAre(82 + x, 81 + x, _, _, 82 + x, _, _, _));
}

TEST(MaxwellTextures, GiveZerosForAnotherDimension) {
    const auto first_word = [](std::string_view body) {
        test::Job job;
        job.texture(0, 1, counting(100));
        return run(job, kernel(body, described("texture", 32, 1, R"(, "type": "2d")")), {{7}})[0][0];
    };
    EXPECT_EQ(first_word("TEX.LZ R0, R4, 0x8, ARRAY_2D, 0x1;"), 100U);
    for (const char* body : {"TEX.LZ R0, R4, 0x8, 3D, 0x1;", "TEXS.LZ RZ, R0, R4, 0x8, 1D, R;",
                             "TLD4.R R0, R4, 0x8, CUBE, 0x1;", "TXD R0, R4, R4, 0x8, 1D, 0x1;"})
        EXPECT_EQ(first_word(body), 0U) << body;
}

TEST(MaxwellTextures, MeasureZeroForWhatIsNotThere) {
    const auto measured = [](uint32_t level) {
        return with_texture("TXQ R4, R0, TEX_HEADER_DIMENSION, 0x8, 0xf;", {level},
                            counting(0, {.extent{4, 4, 1}, .levels = 2}));
    };
    EXPECT_THAT(measured(1), ElementsAre(_, _, _, _, 2, 2, 0, 2));
    EXPECT_THAT(measured(2), ElementsAre(_, _, _, _, 0, 0, 0, 2));
    EXPECT_THAT(measured(~0U), ElementsAre(_, _, _, _, 0, 0, 0, 2));
}

TEST(MaxwellTextures, OffsetsClampsAndLevels) {
    const test::ImageInfo levels = counting(100, {.extent{4, 4, 1}, .levels = 2});
    EXPECT_EQ(
        with_texture("TEX.LL.AOFFI R0, R2, R4, 0x8, 2D, 0x1;", {0, 0, centre(0), centre(3), bits(1), 0xf1}, levels)[0],
        117U);
    EXPECT_EQ(with_texture("TEX.LB R0, R2, R4, 0x8, 2D, 0x1;", {0, 0, 0, 0, bits(1)}, levels)[0], 100U);
    EXPECT_EQ(with_texture("TEX.LC R0, R1, 0x8, 2D, 0x1;", {0, 256 << 16, centre(3), centre(3)}, levels)[0], 119U);
    EXPECT_EQ(with_texture("TLD.LL.AOFFI.CL R0, R2, R4, 0x8, 2D, 0x1;", {0, 0, 1, 0, 1, 0xf3}, levels)[0], 117U);
    const test::ImageInfo layers = counting(100, {.extent{4, 4, 1}, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .layers = 2});
    EXPECT_THAT(with_texture("TXQ R4, RZ, TEX_HEADER_DIMENSION, 0x8, 0x4; TLDS.LZ RZ, R0, R1, R2, 0x8, ARRAY_2D, R;",
                             {0, 1, 2, 3}, layers),
                ElementsAre(130, _, _, _, 2, _, _, _));
}

TEST(MaxwellTextures, GiveHalves) {
    test::Job job;
    job.texture(0, 1, {.data = test::blob({1.0F, -NAN, -0.5F, 0.0F})});
    const Blob code =
        kernel("TEXS.F16.LZ R1, R0, RZ, 0x8, 2D, RGB;", described("texture", 32, 1, "", "R32G32B32A32_SFLOAT"));
    EXPECT_THAT(run(job, code, {{}})[0], ElementsAre(0x7fff3c00, 0xb800, _, _, _, _, _, _));
}

TEST(MaxwellTextures, ReadSamples) {
    test::Job job;
    const test::Image image = job.target({.samples = VK_SAMPLE_COUNT_4_BIT});
    job.shader(
        Stage::fragment,
        shader(Stage::fragment, R"("per_sample": true)",
               with_header(
                   Stage::fragment, {{14, 1}, {576, 15}},
                   "PIXLD.MY_INDEX R0, [RZ]; I2F.F32.U32 R0, R0; PIXLD.COVMASK R1, [RZ]; I2F.F32.U32 R1, R1; EXIT;")));
    job.draw();
    test::Job reader;
    reader.bind(0, 1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, image, reader.sampler());
    const Blob code = kernel("TLD.LZ.MS R2, RZ, R1, 0x8, 2D, 0x3; TXQ R0, RZ, TEX_HEADER_TEXTURE_TYPE, 0x8, 0x4;",
                             described("texture", 32, 1, "", "R32G32B32A32_SFLOAT"));
    EXPECT_THAT(run(reader, code, {{0, 3}})[0], ElementsAre(4, _, bits(3), bits(8), _, _, _, _));
}

TEST(MaxwellTextures, ReportResidency) {
    NEEDS(test::gpu().v10.shaderResourceResidency && test::gpu().v10.sparseResidencyImage2D);
    test::ImageInfo image = test::half_resident();
    image.format = VK_FORMAT_R32_UINT;
    constexpr std::string_view fetch = "TLD.LZ P0, R0, R2, 0x8, 2D, 0x1; SEL R1, RZ, 7, P0;";
    EXPECT_THAT(with_texture(fetch, {0, 0, 1, 1}, image), ElementsAre(bits(5), 7, _, _, _, _, _, _));
    EXPECT_EQ(with_texture(fetch, {0, 0, test::sparse_tile, 1}, image)[1], 0);
}

TEST(MaxwellSurfaces, MoveRawBitsThroughTheFormat) {
    test::Job job;
    const test::Image image = job.storage_image(
        0, 1, {.format = VK_FORMAT_R8G8B8A8_UNORM, .extent{2, 1, 1}, .data = test::blob({0x80ff0001U, 0U})});
    const Blob code =
        kernel(R"(ISETP.EQ.AND P0, PT, R20, RZ, PT; @!P0 EXIT; SULD.D.2D.IGN R0, [R6], 0x8; SULD.P.2D.GB R4, [R6], 0x8;
                                MOV R8, c[2][32]; SUST.D.BA.2D.IGN [R2], R1, R8;)",
               described("image", 32, 1, "", "R8G8B8A8_UNORM"));
    EXPECT_THAT(run(job, code, {{0, 0x12fe7f03, 4}})[0], ElementsAre(0x80ff0001, _, _, _, 0, bits(1), _, _));
    EXPECT_THAT(job.read<uint32_t>(image), ElementsAre(0x80ff0001, 0x12fe7f03));
}

TEST(MaxwellSurfaces, Atomics) {
    test::Job job;
    const test::Image image =
        job.storage_image(0, 1, counting(0, {.extent{2, 1, 1}, .type = VK_IMAGE_VIEW_TYPE_1D_ARRAY, .layers = 2}));
    const Blob code =
        kernel(R"(MOV R8, c[2][32]; MOV R4, 1; MOV R5, 1; MOV R6, 5; MOV R7, 9; SURED.D.1D_ARRAY.ADD.IGN [R2], R6, R8;
                                SUATOM.D.1D_ARRAY.INC.IGN RZ, [R4], R6, R8; MOV R10, 9; MOV R11, RZ; MOV R6, 1; SUATOM.D.1D_ARRAY.CAS RZ, [R10], R6, R8;)",
               described("image", 32, 1));
    run(job, code, {{}});
    EXPECT_THAT(job.read<uint32_t>(image), ElementsAre(40, 9, 2, 5));
}

}  // namespace
}  // namespace dragoman::maxwell
