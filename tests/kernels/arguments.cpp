// What a launch gives a kernel beside plain arguments: shared memory, a stack, images and samplers.
#include "launch.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;

std::string final_ir(Bytes code) {
    std::string text;
    translate(code, {}, {.print = [&](std::string_view, const std::string& after) { text = after; }});
    return text;
}

TEST_F(Kernels, DynamicSharedMemoryIsAsLargeAsItsConstantSays) {
    Launcher library(fixture(cubin));
    EXPECT_EQ(library.entry("swaps").dynamic_shared.at(0).constant, 3);
    EXPECT_THAT(library.run("swaps", 100, {404}), ElementsAre(405'020, 404'010, 405'040, 404'030));
    // The second thread's word is outside it.
    EXPECT_THAT(library.run("swaps", 100, {8}), ElementsAre(9'000, 8'010, 9'000, 8'030));
    EXPECT_THAT([&] { library.run("swaps", 1, {1 << 20}); }, throws("maxComputeSharedMemorySize"));
}

TEST_F(Kernels, DynamicSharedMemoryIsByDefaultWhatTheDeviceHasLeft) {
    Launcher library(fixture(cubin));
    const std::vector<uint32_t> words = library.run("swaps", 4000);
    EXPECT_EQ(words[0] % 1000, 20);
    EXPECT_GT(words[1] / 1000, 4 * 4000);
}

TEST_F(Kernels, EachLocalPointerHasItsOwnPart) {
    Launcher library(fixture(code_object));
    EXPECT_EQ(library.entry("swaps").dynamic_shared.at(1).argument, 16);
    EXPECT_THAT(library.run("swaps", 1000), ElementsAre(2020, 1010, 2040, 1030));
    EXPECT_THAT(library.run("swaps", 32, {132, 8}), ElementsAre(2020, 1010, 2040, 1030));
}

TEST_F(Kernels, AVolatilePairOfWordsIsOneAccess) {
    EXPECT_THAT(Launcher(fixture(cubin)).run("passes_pairs", 3), ElementsAre(3, 6, 6, 6));
    const std::string text = final_ir(envelope(R"({"entry": "passes_pairs"})", fixture(cubin)));
    EXPECT_THAT(text, testing::HasSubstr("b64 = Load "));
    EXPECT_THAT(text, testing::Not(testing::HasSubstr("b32 = Load ")));
}

TEST_F(Kernels, AFrameWhoseEndIsNotKnownGetsMoreThanTheGuestsRuntimeGives) {
    Launcher library(envelope(R"({"entry": "sums"})", fixture(code_object)));
    EXPECT_THAT(library.run("sums", 2000), ElementsAre(2'001'000, 2'003'001, 2'005'003, 2'007'006));
}

TEST_F(Kernels, FramesAddUpAlongCallsThroughPointers) {
    EXPECT_THAT(Launcher(fixture(code_object)).run("nests", 2), ElementsAre(2 + 20, 3 + 30, 4 + 40, 5 + 50));
    // The two arrays have 0x8b0 bytes.
    EXPECT_THAT(final_ir(envelope(R"({"entry": "nests"})", fixture(code_object))),
                testing::HasSubstr("scratch size=0x8c4\n"));
}

TEST_F(Kernels, TheStateMaySizeTheStack) {
    Launcher library(envelope(R"({"local_size": 512})", fixture(code_object)));
    EXPECT_THAT(library.run("sums", 97), ElementsAre(4753, 4851, 4950, 5050));
}

TEST_F(Kernels, AllocaTakesFromTheStackThatTheStateGives) {
    Launcher library(envelope(R"({"local_size": 64})", fixture(cubin)));
    EXPECT_THAT(library.run("allocates", 10), ElementsAre(81, 64, 49, 36));
}

TEST_F(Kernels, LanesMayChooseAmongImages) {
    Launcher library(fixture(code_object));
    for (uint32_t i = 0; i < 2; ++i)
        library.sampled_image(0, 128 + i, {.format = VK_FORMAT_R32_SFLOAT, .data = blob({i == 0 ? 3.0F : 5.0F})});
    EXPECT_THAT(library.run("chooses"), ElementsAre(5, 3, 5, 0));
}

TEST_F(Kernels, ImagesAndSamplersHaveBindings) {
    NEEDS(gpu().v10.shaderStorageImageWriteWithoutFormat);
    constexpr uint32_t normalized = 1, nearest = 0x10, linear = 0x20;
    const auto mirrored = [](uint32_t flags, float step) {
        Job job;
        job.shader(Stage::compute, fixture(code_object), "mirrors");
        job.specialize({2, 1, 1});
        job.uniform(0, 0, blob({0U, 0U, 0U, 0U, flags, 0U, bits(step), 0U}));
        ImageInfo info{.format = VK_FORMAT_R32_SFLOAT, .extent{4, 1, 1}};
        const Image result = job.storage_image(0, 256, info);
        info.data = blob({2.0F, 4.0F, 8.0F, 16.0F});
        job.sampled_image(0, 128, info);
        job.bind(0, 384, job.sampler({flags & linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST}));
        job.dispatch(2);
        return job.read<float>(result);
    };
    EXPECT_THAT(mirrored(nearest, 1), ElementsAre(16, 8, 4, 2));
    EXPECT_THAT(mirrored(nearest | normalized, 0.25F), ElementsAre(16, 8, 4, 2));
    EXPECT_THAT(mirrored(linear, 1), ElementsAre(12, 6, 3, 2));
}

TEST(KernelImages, HoldIntegersIfTheStateSays) {
    const Translation translation =
        translate(envelope(R"({"entry": "mirrors", "images": {"0": "uint"}})", fixture(code_object)), {});
    for (const Reflection::Descriptor& one : translation.entry_points.at(0).descriptors)
        EXPECT_EQ(one.number, one.type == DescriptorType::sampled_image ? Number::uint : Number::floating);
}

}  // namespace
}  // namespace dragoman::test
