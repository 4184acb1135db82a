// Buffers, textures and the places that an envelope gives them.
#include "check/validate.hpp"
#include "shaders.hpp"
#include "translate/translate.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;

std::string floats_of(const std::string& loaded) {
    std::string text;
    for (int i = 0; i < 4; ++i)
        text += fmt::format("; %f{0} f32 extractvalue {1} {0}; put {2} %f{0} f32", i, loaded, 4 * i);
    return text;
}

std::vector<float> as_floats(const Words& words) { return elements<float>(blob(words)); }

TEST(DxilResources, RootDescriptorsAreAddressesInPushConstants) {
    NEEDS(gpu().v12.bufferDeviceAddress && gpu().v10.shaderInt64);
    const Compute sums{.body = R"(
        %scale Handle CreateHandle i8:2 0 0 i1:0; %row {i32 i32 i32 i32} CBufferLoadLegacy %scale 1; %k i32 extractvalue %row 2
        %r i32 mul %b %k; put 4 %r; %old i32 AtomicBinOp %out 0 0 i32:undef i32:undef %a)",
                       .threads = "2 1 1",
                       .all_resources = resources(srv(0), uav(0), cbuffer(0, 32))};
    Job job;
    job.shader(Stage::compute, envelope(R"({"resources": [{"class": "t", "register": 0, "address": 8},
        {"class": "u", "register": 0, "address": 16}, {"class": "b", "register": 0, "address": 24}]})",
                                        sums.code()));
    const Buffer out = job.buffer(Blob(24));
    job.push(8, blob({job.buffer(blob({1, 2, 0, 0, 30, 4, 0, 0})).address, out.address,
                      job.buffer(blob({0, 0, 0, 0, 0, 0, 100, 0})).address}));
    job.dispatch();
    EXPECT_THAT(out.read<uint32_t>(), ElementsAre(31, 200, 0, 0, 0, 400));
}

TEST(DxilResources, TablesAndRootConstantsShareThePushConstants) {
    NEEDS(gpu().v12.runtimeDescriptorArray);
    const Compute scaled{.body = R"(
        %scale Handle CreateHandle i8:2 0 0 i1:0; %row {i32 i32 i32 i32} CBufferLoadLegacy %scale 0; %k i32 extractvalue %row 1
        %r i32 mul %a %k; put 0 %r)",
                         .threads = "1 1 1",
                         .all_resources = resources(srv(0), uav(0), cbuffer(0, 8))};
    Job job;
    job.shader(Stage::compute, envelope(R"({"heaps": {"storage_buffer": {"set": 1, "binding": 2}}, "resources": [
        {"class": "t", "register": 0, "table": 4, "offset": 1}, {"class": "u", "register": 0, "set": 0, "binding": 7},
        {"class": "b", "register": 0, "push": 8}]})",
                                        scaled.code()));
    for (const int first : {1, 2, 3}) job.storage(1, 2, blob({first, 0, 0, 0}));
    const Buffer out = job.storage(0, 7, Blob(4));
    job.push(4, blob({1, 0, 100}));
    job.dispatch();
    EXPECT_THAT(out.read<uint32_t>(), ElementsAre(300));
}

TEST(DxilResources, AStructuresIndexDoesNotWrapAround) {
    NEEDS(gpu().has("VK_EXT_robustness2"));
    const Compute load{.body = R"(
        %rows Handle CreateHandle i8:0 1 1 i1:0; %row Four<i32> RawBufferLoad %rows %a 0 i8:15 4
        %p i32 extractvalue %row 1; %q i32 extractvalue %row 3; put 0 %p; put 4 %q)",
                       .all_resources = resources(srv(0) + srv(1, structured_buffer, 16), uav(0))};
    Job job;
    job.storage(0, 129, blob({1, 2, 3, 4, 5, 6, 7, 8}));
    EXPECT_EQ(load.run({1, 0, 0, 0, 0x10000001, 0, 0, 0}, job), (Words{6, 8, 0, 0, 0, 0, 0, 0}));
}

TEST(DxilResources, EachLaneWritesItsOwnBuffer) {
    const Compute scatter{.body = R"(
        %register i32 add %a 1; %own Handle CreateHandle i8:1 1 %register i1:1
        %old i32 AtomicBinOp %own 0 0 i32:undef i32:undef %b)",
                          .all_resources = resources(srv(0), uav(0) + uav(1, raw_buffer, 0, "null", 2))};
    Job job;
    const Buffer first = job.storage(0, 257, Blob(4));
    const Buffer second = job.storage(0, 257, Blob(4));
    scatter.run({1, 1, 0, 0, 0, 20, 0, 0, 1, 300, 0, 0}, job);
    EXPECT_THAT(first.read<uint32_t>(), ElementsAre(20));
    EXPECT_THAT(second.read<uint32_t>(), ElementsAre(301));
}

TEST(DxilResources, AnImageOfFloatsIsExchangedByItsBits) {
    const Compute swap{.body = R"(
        %image Handle CreateHandle i8:1 1 1 i1:0; TextureStore %image 0 0 i32:undef 1.5 1.5 1.5 1.5 i8:15
        %old i32 AtomicCompareExchange %image 0 0 i32:undef %a %b; put 0 %old)",
                       .threads = "1 1 1",
                       .all_resources = resources(srv(0), uav(0) + uav(1, texture_2d, type_float))};
    Job job;
    const Image image = job.storage_image(0, 257, {.format = VK_FORMAT_R32_UINT});
    EXPECT_EQ(swap.run({bits(1.5F), bits(4)}, job), (Words{bits(1.5F), 0}));
    EXPECT_THAT(job.read<float>(image), ElementsAre(4));
}

TEST(DxilResources, AnImageOfOneComponentMayHaveANarrowView) {
    const Compute read{.body = R"(
        %image Handle CreateHandle i8:1 1 1 i1:0
        %texel Four<f32> TextureLoad %image i32:undef 0 0 i32:undef i32:undef i32:undef i32:undef
        %red f32 extractvalue %texel 0; put 0 %red f32)",
                       .threads = "1 1 1",
                       .all_resources = resources(srv(0), uav(0) + uav(1, texture_2d, type_float))};
    Host host;
    const auto declared = [&] { return disassemble_spirv(translate(read.code(), host).spirv); };
    EXPECT_THAT(declared(), testing::HasSubstr("2 Unknown"));
    host.features.remove(Feature::shaderStorageImageReadWithoutFormat);
    host.features.remove(Feature::VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT);
    EXPECT_THAT(declared(), testing::HasSubstr("2 R32f"));
}

TEST(DxilResources, TexelsOf64BitsAreTwoWordsToLoadsAndStores) {
    NEEDS(gpu().has(VK_EXT_SHADER_IMAGE_ATOMIC_INT64_EXTENSION_NAME));
    const Compute sum{
        .body = R"(
        %image Handle CreateHandle i8:1 1 1 i1:0; TextureStore %image 0 0 i32:undef %a %b %a %b i8:15
        %old i64 AtomicBinOp %image 0 0 0 i32:undef i64:3
        %texel Four<i32> TextureLoad %image i32:undef 0 0 i32:undef i32:undef i32:undef i32:undef
        %low i32 extractvalue %texel 0; %high i32 extractvalue %texel 1; put 0 %low; put 4 %high)",
        .threads = "1 1 1",
        .all_resources = resources(srv(0), uav(0) + R"({ 1 null "" 0 1 1 2 i1:0 i1:0 i1:0 { 0 5 3 1 } })")};
    Job job;
    job.storage_image(0, 257, {.format = VK_FORMAT_R64_UINT});
    EXPECT_EQ(sum.run({~0U, 7}, job), (Words{2, 8}));
}

class DxilTextures : public testing::Test {
protected:
    // Four by four texels that hold their number, and a second level that holds 100.
    std::vector<float> run(const std::string& body, const Words& inputs, const std::string& threads = "1 1 1") {
        std::vector<float> texels(20, 100);
        for (size_t i = 0; i < 16; ++i) texels[i] = static_cast<float>(i);
        Job job;
        job.sampled_image(0, 129,
                          {.format = VK_FORMAT_R32_SFLOAT, .extent = {4, 4, 1}, .levels = 2, .data = blob(texels)});
        job.bind(0, 384, job.sampler());
        const Compute code{.body = "%t Handle CreateHandle i8:0 1 1 i1:0; %s Handle CreateHandle i8:3 0 0 i1:0;" + body,
                           .threads = threads,
                           .all_resources = resources(srv(0) + srv(1, texture_2d, type_float), uav(0), "", sampler(0))};
        return as_floats(code.run(inputs, job));
    }
};

TEST_F(DxilTextures, OffsetsMayVaryAndHaveFourBits) {
    EXPECT_THAT(
        run("%r Four<f32> SampleLevel %t %s 0.375 0.375 f32:undef f32:undef %a %b i32:undef 0.0" + floats_of("%r"),
            {15, 2, 0, 0}),
        ElementsAre(12, 0, 0, 1));
}

TEST_F(DxilTextures, AComputeShaderTakesTheLevelFromItsQuad) {
    const std::string body = R"(
        %u f32 bitcast %a; %r Four<f32> SampleBias %t %s %u 0.1 f32:undef f32:undef 0 0 i32:undef BIAS f32:undef
        %f f32 extractvalue %r 0; put 0 %f f32)";
    const Words a_texel_apart{bits(0.125F), 0, 0, 0, bits(0.375F), 0, 0, 0, bits(0.125F), 0, 0, 0, bits(0.375F)};
    const auto with_bias = [&](const char* bias) { return std::string(body).replace(body.find("BIAS"), 4, bias); };
    EXPECT_EQ(run(with_bias("0.0"), a_texel_apart, "2 2 1")[4], 1);
    EXPECT_EQ(run(with_bias("1.0"), a_texel_apart, "2 2 1")[4], 100);
}

TEST_F(DxilTextures, ALevelThatDoesNotExistHasNoSize) {
    const std::string body = R"(
        %r {i32 i32 i32 i32} GetDimensions %t %a; %w i32 extractvalue %r 0; %n i32 extractvalue %r 3
        %fw f32 uitofp %w; %fn f32 uitofp %n; put 0 %fw f32; put 4 %fn f32)";
    EXPECT_THAT(run(body, {1, 0, 0, 0, 2, 0}, "2 1 1"), ElementsAre(2, 2, 0, 0, 0, 2));
}

}  // namespace
}  // namespace dragoman::test
