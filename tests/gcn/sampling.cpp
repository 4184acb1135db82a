// What Vulkan's samplers cannot do: gathers at a level, offsets on cubes, loads from cubes and forced degamma.
#include <cmath>
#include <numeric>

#include "wave.hpp"

namespace dragoman::test {
namespace {

using testing::HasSubstr;
using Floats = std::vector<float>;

constexpr uint32_t d2 = 9, cube = 11;
constexpr uint32_t one_float = 4 << 20 | 7 << 26, one_uint = 4 << 20 | 4 << 26, four_bytes = 10 << 20;

struct Descriptors {
    uint32_t type = d2;
    uint32_t format = one_float;
    uint32_t levels = 1;
    uint32_t dst_sel = 07654;
    std::array<uint32_t, 3> sampler{0, 15 << 20, 1 << 26};  // all levels, and the nearest of them
    std::string binding = R"(, "set": 0, "binding": 2)";

    // The T# is in s[28:35], and the S# in s[36:39].
    Wave wave() const {
        return {.text = "s_load_dwordx8 s[28:35], s[8:9], 0; s_load_dwordx4 s[36:39], s[8:9], 8",
                .resources = fmt::format(
                    R"(, {{"kind": "sampled_image", "at": [8, 0], "words": [0, {}, 0, {}, 0, {}, 0, 0]{}}},
                         {{"kind": "sampler", "at": [8, 32], "words": [{}, {}, {}, 0], "set": 0, "binding": 3}})",
                    format, type << 28 | (levels - 1) << 16 | dst_sel, type == cube ? 5 << 13 : 0, binding, sampler[0],
                    sampler[1], sampler[2])};
    }
};

std::function<void(Job&)> binds(const ImageInfo& image, const SamplerInfo& sampler = {}) {
    return [=](Job& job) {
        job.sampled_image(0, 2, image);
        job.bind(0, 3, job.sampler(sampler));
    };
}

// Each texel is its number, counted through the layers and then the levels.
template <class T>
ImageInfo numbered(ImageInfo image) {
    std::vector<T> texels(byte_size(image) / 4);
    std::iota(texels.begin(), texels.end(), T{});
    image.data = blob(texels);
    return image;
}

Words words_of(const Floats& numbers) { return elements<uint32_t>(blob(numbers)); }

// The first word is an offset.
Words moved(int x, int y, const Floats& numbers) {
    Words words = words_of(numbers);
    words.insert(words.begin(), static_cast<uint32_t>((x & 63) | (y & 63) << 8));
    return words;
}

TEST(Gcn, ALodWarningHasItsWordAndIsNeverGiven) {
    check({{"v_mov_b32 v9, 7; image_sample_lz v8, v[0:1], s[28:35], s[36:39] dmask:1 lwe", words_of({0.9F, 0.9F}),
            words_of({3, 0})}},
          Descriptors{}.wave(), binds(numbered<float>({.format = VK_FORMAT_R32_SFLOAT, .extent{2, 2, 1}})));
}

TEST(Gcn, AGatherAtAnyLevel) {
    // Level 1 starts at 64, and level 2 at 80.
    const ImageInfo image = numbered<float>({.format = VK_FORMAT_R32_SFLOAT, .extent{8, 8, 1}, .levels = 3});
    const std::string gather = "image_gather4_l v[8:11], v[0:2], s[28:35], s[36:39] dmask:1";
    for (const VkFilter filter : {VK_FILTER_NEAREST, VK_FILTER_LINEAR})
        check({{gather, words_of({0.5, 0.5, 0}), words_of({35, 36, 28, 27})},
               {gather, words_of({0.4F, 0.7F, 1.2F}), words_of({77, 78, 74, 73})},
               {gather, words_of({0.5, 0.5, 9}), words_of({82, 83, 81, 80})},
               {gather, words_of({0, 0.5, 1}), words_of({72, 72, 68, 68})},
               {"image_gather4_l_o v[8:11], v[0:3], s[28:35], s[36:39] dmask:1", moved(1, -1, {0.5, 0.5, 1}),
                words_of({70, 71, 67, 66})}},
              Descriptors{.levels = 3}.wave(), binds(image, {filter, VK_SAMPLER_MIPMAP_MODE_LINEAR}));
    check({{gather, words_of({0, 0.5, 1}), words_of({75, 72, 68, 71})}}, Descriptors{.levels = 3}.wave(),
          binds(image, {.address = VK_SAMPLER_ADDRESS_MODE_REPEAT}));
    // MAX_LOD is 1.
    check({{gather, words_of({0.5, 0.5, 2}), words_of({73, 74, 70, 69})}},
          Descriptors{.levels = 3, .sampler{0, 1 << 20, 1 << 26}}.wave(), binds(image));
    // Integers start at the texel that the point lies in.
    check({{gather, words_of({0.3F, 0.3F, 1}), {73, 74, 70, 69}}}, Descriptors{.format = one_uint, .levels = 3}.wave(),
          binds(numbered<uint32_t>({.format = VK_FORMAT_R32_UINT, .extent{8, 8, 1}, .levels = 3})));
}

TEST(Gcn, AnOffsetMovesAPointOnItsCubesFace) {
    // Level 1 starts at 96.
    const ImageInfo image = numbered<float>({VK_FORMAT_R32_SFLOAT, {4, 4, 1}, VK_IMAGE_VIEW_TYPE_CUBE, 6, 2});
    std::vector<Case> cases;
    for (const float face : {0.0F, 3.0F, 5.0F}) {
        const float first = 16 * face;
        const float second = 96 + 4 * face;
        cases.push_back({"image_sample_lz_o v8, v[0:3], s[28:35], s[36:39] dmask:1", moved(2, -1, {1.375, 1.625, face}),
                         words_of({first + 7})});
        cases.push_back({"image_sample_l_o v8, v[0:4], s[28:35], s[36:39] dmask:1", moved(1, 0, {1.1F, 1.75, face, 1}),
                         words_of({second + 3})});
        cases.push_back({"image_sample_d_o v8, v[0:7], s[28:35], s[36:39] dmask:1",
                         moved(1, 0, {0.5, 0, 0, 0.5, 1.1F, 1.75, face}), words_of({second + 3})});
        cases.push_back({"image_gather4_lz_o v[8:11], v[0:3], s[28:35], s[36:39] dmask:1",
                         moved(1, 0, {1.5, 1.5, face}), words_of({first + 10, first + 11, first + 7, first + 6})});
        cases.push_back({"image_gather4_l v[8:11], v[0:3], s[28:35], s[36:39] dmask:1", words_of({1.5, 1.5, face, 1}),
                         words_of({second + 2, second + 3, second + 1, second})});
    }
    check(cases, Descriptors{.type = cube, .levels = 2}.wave(), binds(image));
}

TEST(Gcn, LoadsSeeACubeAsAnArrayOfFaces) {
    const Case load{"image_load v8, v[0:2], s[28:35] dmask:1 da", {1, 0, 4}, words_of({17})};
    check({load}, Descriptors{.type = cube, .binding = ""}.wave(), [](Job& job) {
        job.sampled_image(0, 128, numbered<float>({VK_FORMAT_R32_SFLOAT, {2, 2, 1}, VK_IMAGE_VIEW_TYPE_2D_ARRAY, 6}));
    });
    Wave bound = Descriptors{.type = cube}.wave();
    bound.text += ";" + load.text;
    EXPECT_THAT(refusal(bound.code()), HasSubstr("or without a binding"));
}

TEST(Gcn, AWordAfterTheTexelReportsResidency) {
    NEEDS(gpu().v10.shaderResourceResidency && gpu().v10.sparseResidencyImage2D);
    const std::string load = "image_load v[8:9], v[0:1], s[28:35] dmask:1 tfe";
    check({{load, {1, 1}, {bits(5), 0}}, {load + "; v_mov_b32 v8, 0", {sparse_tile, 1}, {0, 1}}}, Descriptors{}.wave(),
          binds(half_resident()));
}

float light(double code) {
    const double unit = code / 255;
    return static_cast<float>(unit <= 0.04045 ? unit / 12.92 : std::pow((unit + 0.055) / 1.055, 2.4));
}

TEST(Gcn, ForcedDegammaConvertsTexelsBeforeTheyAreBlended) {
    constexpr uint32_t degamma = 1 << 20, ulps = 256;
    const ImageInfo image{.format = VK_FORMAT_R8G8B8A8_UNORM,
                          .extent{2, 2, 1},
                          .levels = 2,
                          .data{40, 8, 200, 51, 240, 8, 100, 102, 80, 8, 0, 51, 160, 8, 0, 102, 128, 8, 0, 255}};
    const std::string sample = "image_sample_l v[8:11], v[0:2], s[28:35], s[36:39] dmask:15";
    Descriptors descriptors{.format = four_bytes, .levels = 2, .sampler{degamma, 15 << 20, 1 << 26}};
    check({{sample, words_of({0.25, 0.25, 0}), words_of({light(40), light(8), light(200), 0.2F}), ulps},
           {"image_gather4_lz v[8:11], v[0:1], s[28:35], s[36:39] dmask:1", words_of({0.5, 0.5}),
            words_of({light(80), light(160), light(240), light(40)}), ulps},
           {"image_load v8, v[0:1], s[28:35] dmask:1", {}, words_of({40 / 255.0F}), ulps}},
          descriptors.wave(), binds(image));

    // The curve goes by a channel's place in memory, and only a UNORM image gets it.
    descriptors.dst_sel = 04567;
    check({{sample, words_of({0.25, 0.25, 0}), words_of({40 / 255.0F, light(8), light(200), light(51)}), ulps}},
          descriptors.wave(), binds(image));
    check({{sample, words_of({0.25, 0.25, 0}), words_of({40 / 255.0F}), ulps}},
          Descriptors{.format = four_bytes | 9 << 26, .sampler = descriptors.sampler}.wave(), binds(image));

    descriptors.dst_sel = 07654;
    descriptors.sampler[2] = 1 << 20 | 1 << 22 | 2 << 26;
    const float mean = (light(40) + light(240) + light(80) + light(160)) / 4;
    check({{sample, words_of({0.375, 0.25, 0}),
            words_of({0.75F * light(40) + 0.25F * light(240), light(8), 0.75F * light(200) + 0.25F * light(100), 0.25}),
            ulps},
           {sample, words_of({0.5, 0.5, 0.25}), words_of({0.75F * mean + 0.25F * light(128)}), ulps}},
          descriptors.wave(), binds(image, {VK_FILTER_LINEAR, VK_SAMPLER_MIPMAP_MODE_LINEAR}));
}

}  // namespace
}  // namespace dragoman::test
