// What the shader has to do to a texel's channels, in buffers, storage images and colour targets.
#include "wave.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Floats = std::vector<float>;

// A third buffer, in s[28:31], with these bytes. Gives them as they are afterwards.
Blob on_buffer(const Blob& bytes, const std::vector<Case>& cases) {
    Blob after;
    Buffer buffer;
    check(cases,
          {.text = "s_load_dwordx4 s[28:31], s[8:9], 0",
           .resources = R"(, {"kind": "buffer", "at": [8, 0], "set": 0, "binding": 2})"},
          [&](Job& job) {
              buffer = job.storage(0, 2, bytes);
              job.at_end([&] { after = blob(buffer.bytes); });
          });
    return after;
}

std::string typed(const char* instruction, const char* layout, const char* number) {
    return fmt::format("{}, v0, s[28:31], 0 format:[BUF_DATA_FORMAT_{},BUF_NUM_FORMAT_{}] offen;", instruction, layout,
                       number);
}

TEST(Gcn, AnElementNeedsOnlyItsChannelsAligned) {
    const Blob counting{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    on_buffer(
        counting,
        {{typed("tbuffer_load_format_xy v[8:9]", "8_8", "UINT"), {3}, {3, 4}},
         {typed("tbuffer_load_format_xyzw v[8:11]", "8_8_8_8", "UINT"), {1}, {1, 2, 3, 4}},
         {typed("tbuffer_load_format_xyzw v[8:11]", "8_8_8_8", "UINT"), {12}, {12, 13, 14, 15}},
         {typed("tbuffer_load_format_xy v[8:9]", "16_16", "UINT"), {6}, {0x0706, 0x0908}},
         {typed("tbuffer_load_format_xyzw v[8:11]", "16_16_16_16", "UINT"), {2}, {0x0302, 0x0504, 0x0706, 0x0908}}});
    EXPECT_THAT(
        on_buffer(counting, {{typed("tbuffer_store_format_xy v[1:2]", "8_8", "UINT"), {3, 30, 40}},
                             {typed("tbuffer_store_format_xyzw v[1:4]", "16_16_16_16", "UINT"), {6, 60, 70, 80, 90}}}),
        ElementsAre(0, 1, 2, 30, 40, 5, 60, 0, 70, 0, 80, 0, 90, 0, 14, 15));
}

TEST(Gcn, TheSignedNormWithoutAZero) {
    on_buffer({0x80, 0xff, 0, 0x7f}, {{typed("tbuffer_load_format_xyzw v[8:11]", "8_8_8_8", "SNORM_OGL"),
                                       {0},
                                       {bits(-1.0F), bits(-1 / 255.0F), bits(1 / 255.0F), bits(1.0F)}}});
    EXPECT_THAT(on_buffer(Blob(4), {{typed("tbuffer_store_format_xyzw v[1:4]", "8_8_8_8", "SNORM_OGL"),
                                     {0, bits(-2.0F), bits(-0.001F), bits(21.9F / 255), bits(1.0F)}}}),
                ElementsAre(0x80, 0xff, 10, 0x7f));
}

// A T# of 2D unsigned integers, in s[28:35].
Wave with_image(uint32_t data_format, uint32_t dst_sel, uint32_t last_level = 0, const char* more = "") {
    return {.text = "s_load_dwordx8 s[28:35], s[8:9], 0",
            .resources = fmt::format(
                R"(, {{"kind": "storage_image", "at": [8, 0], "words": [0, {}, 0, {}], {} "set": 0, "binding": 2}})",
                data_format << 20 | 4 << 26, 9U << 28 | last_level << 16 | dst_sel, more)};
}

TEST(Gcn, AStorageImageAppliesDstSel) {
    const auto bind = [](Job& job) { job.storage_image(0, 2, {.format = VK_FORMAT_R8G8B8A8_UINT, .data{1, 2, 3, 4}}); };
    const std::string load = "image_load v[8:11], v[0:1], s[28:35] dmask:15";
    const std::string load_bits = "image_load_pck v8, v[0:1], s[28:35] dmask:1";
    // Memory has alpha, red, green and blue.
    check({{load, {}, {2, 3, 4, 1}},
           {"image_store v[2:5], v[0:1], s[28:35] dmask:15;" + load_bits, {0, 0, 5, 6, 7, 8}, {0x07060508}},
           {"image_store v[2:3], v[0:1], s[28:35] dmask:9;" + load_bits, {0, 0, 5, 6}, {0x0506}}},
          with_image(10, 04765), bind);
    check({{load, {}, {3, 3, 0, 1}}, {load, {1}, {0, 0, 0, 0}}}, with_image(10, 01066), bind);
}

TEST(Gcn, AStorageImageHasAViewForEachLevel) {
    const std::string store_and_load =
        "image_store_mip v3, v[0:2], s[28:35] dmask:1; image_load_mip v8, v[0:2], s[28:35] dmask:1";
    Wave wave = with_image(4, 07654, 2, R"("count": 3,)");
    // What follows the T# in its table is no part of it.
    wave.resources += R"(, {"kind": "memory", "at": [8], "set": 0, "binding": 3})";
    check({{store_and_load, {1, 1, 0, 10}, {10}},
           {store_and_load, {1, 1, 1, 11}, {11}},
           {store_and_load, {0, 0, 2, 12}, {12}},
           {store_and_load, {2, 0, 1, 13}, {0}},
           {store_and_load, {0, 0, 3, 14}, {0}},
           {"image_load v8, v[0:1], s[28:35] dmask:1; image_load_mip v9, v[2:4], s[28:35] dmask:1",
            {1, 1, 0, 0, 2},
            {10, 12}},
           {"image_get_resinfo v[8:11], v0, s[28:35] dmask:15", {1}, {2, 2, 1, 3}},
           {"s_load_dword s36, s[8:9], 8; v_mov_b32 v8, s36", {}, {77}}},
          wave, [](Job& job) {
              for (const uint32_t size : {4U, 2U, 1U}) job.storage_image(0, 2, {VK_FORMAT_R32_UINT, {size, size, 1}});
              job.storage(0, 3, blob(Words(9, 77)));
          });
    Wave one_view = with_image(4, 07654, 2);
    one_view.text += "; v_mov_b32 v1, 0; v_mov_b32 v2, 1; image_store_mip v0, v[0:2], s[28:35] dmask:1";
    EXPECT_THAT(refusal(one_view.code()), HasSubstr("no view of level 1"));
}

TEST(Gcn, CompSwapOrdersAColoursChannels) {
    const auto stored = [](uint32_t layout, uint32_t swap, VkFormat format) {
        Job job;
        job.shader(Stage::fragment,
                   enveloped("fragment",
                             "v_mov_b32 v0, 1.0; v_mov_b32 v1, 2.0; v_mov_b32 v2, 3.0; v_mov_b32 v3, 4.0;"
                             "exp mrt0 v0, v1, v2, v3 done vm",
                             fmt::format(R"("SPI_SHADER_COL_FORMAT": 9, "CB_COLOR0_INFO": {})",
                                         layout << 2 | 7 << 8 | swap << 11)));
        const Image target = job.target({format});
        job.draw();
        return job.read<float>(target);
    };
    const std::array<Floats, 4> of_two{{{1, 2}, {1, 4}, {2, 1}, {4, 1}}};
    const std::array<Floats, 4> of_four{{{1, 2, 3, 4}, {1, 2, 3, 4}, {4, 3, 2, 1}, {4, 1, 2, 3}}};
    for (uint32_t swap = 0; swap < 4; ++swap) {
        EXPECT_THAT(stored(4, swap, VK_FORMAT_R32_SFLOAT), ElementsAre(1 + swap));
        EXPECT_EQ(stored(11, swap, VK_FORMAT_R32G32_SFLOAT), of_two[swap]);
        EXPECT_EQ(stored(14, swap, VK_FORMAT_R32G32B32A32_SFLOAT), of_four[swap]);
    }
}

}  // namespace
}  // namespace dragoman::test
