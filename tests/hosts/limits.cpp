// What passes a limit of the device is lowered, or refused by the limit's name.
#include <numeric>

#include "base/driver.hpp"
#include "lower/images.hpp"
#include "support/built.hpp"
#include "support/samples.hpp"

namespace dragoman::test {
namespace {

using namespace ir;
using testing::HasSubstr;
using Body = std::function<void(Builder&)>;

// It translates for a host whose limit is `needed`, and is refused by name for one whose limit is one less.
void expect_needs(Limit limit, int64_t needed, Stage stage, const Body& body) {
    SCOPED_TRACE(name_of(limit));
    Host host;
    host.limits[limit] = needed;
    EXPECT_NO_THROW(translate_built(stage, host, body));
    host.limits[limit] = needed - 1;
    EXPECT_THAT([&] { translate_built(stage, host, body); }, testing::ThrowsMessage<Error>(HasSubstr(name_of(limit))));
}

Body writes(const Resource& resource) {
    return [=](Builder& b) {
        const Ref descriptor = b.descriptor(b.program.add(resource), resource.count == 1 ? Ref{} : b.u32(0));
        b.emit(Op::Store, Type::none, {descriptor, b.u32(0), b.u32(1)});
    };
}

Body declares(Varying varying, uint32_t output_vertices = 3) {
    varying.always = true;
    return [=](Builder& b) {
        b.program.add(varying);
        b.program.modes.output_vertices = output_vertices;
    };
}

TEST(Limits, OfMemoryAndDescriptors) {
    expect_needs(Limit::maxComputeSharedMemorySize, 49152, Stage::compute,
                 writes({.kind = ResourceKind::shared, .size = 49152}));
    expect_needs(Limit::maxBoundDescriptorSets, 7, Stage::compute,
                 writes({.kind = ResourceKind::storage_buffer, .set = 6}));
    expect_needs(Limit::maxPerStageDescriptorStorageBuffers, 40, Stage::compute,
                 writes({.kind = ResourceKind::storage_buffer, .count = 40}));
    expect_needs(Limit::maxPushConstantsSize, 192, Stage::vertex, [](Builder& b) {
        const Ref constants =
            b.descriptor(b.program.add({.kind = ResourceKind::push_constants, .binding = 128, .size = 64}));
        b.output(b.program.add(Varying{.output = true}), b.emit(Op::LoadConstant, Type::b32, {constants, b.u32(0)}));
    });
}

TEST(Limits, OfWorkgroups) {
    const Body large = [](Builder& b) { b.program.modes.workgroup_size = {2, 4, 128}; };
    expect_needs(Limit::maxComputeWorkGroupInvocations, 1024, Stage::compute, large);
    expect_needs(Limit::maxComputeWorkGroupSizeZ, 128, Stage::compute, large);
}

TEST(Limits, OfVaryings) {
    const Type four = vector_of(Type::b32, 4);
    expect_needs(Limit::maxVertexInputAttributes, 17, Stage::vertex, declares({.location = 16}));
    expect_needs(Limit::maxVertexOutputComponents, 120, Stage::vertex, [&](Builder& b) {
        declares({.output = true, .location = 28, .type = four})(b);
        b.program.varyings[b.program.builtin(Builtin::Position, true)].always = true;
    });
    expect_needs(Limit::maxFragmentInputComponents, 118, Stage::fragment, declares({.location = 29, .component = 1}));
    expect_needs(Limit::maxFragmentOutputAttachments, 5, Stage::fragment, declares({.output = true, .location = 4}));
    expect_needs(Limit::maxTessellationControlPerPatchOutputComponents, 120, Stage::tess_control,
                 declares({.output = true, .location = 29, .type = four, .patch = true}));
    expect_needs(Limit::maxGeometryOutputVertices, 300, Stage::geometry, declares({.output = true}, 300));
    expect_needs(Limit::maxGeometryTotalOutputComponents, 1200, Stage::geometry,
                 declares({.output = true, .type = four}, 300));
    expect_needs(Limit::maxTransformFeedbackBufferDataStride, 1024, Stage::vertex,
                 declares({.output = true, .feedback = Varying::Feedback{0, 0, 1024}}));
}

TEST(Limits, ATexelOffsetPastThemGoesIntoTheCoordinates) {
    Host host = host_of(gpu());
    host.limits[Limit::maxTexelGatherOffset] = 7;
    const Translation kernel = translate_built(Stage::compute, host, [](Builder& b) {
        const Ref texture = b.descriptor(b.program.add({.kind = ResourceKind::combined}));
        const Ref results = b.descriptor(b.program.add({.kind = ResourceKind::storage_buffer, .binding = 1}));
        uint32_t index = 0;
        for (const uint32_t offset : {7, 12}) {
            const ImageAccess access{.image = texture,
                                     .coordinates = b.vector({b.f32(0.75F / 32), b.f32(0.5F)}),
                                     .offset = b.vector({b.u32(offset), b.u32(0)})};
            for (const Ref texel : {sample(b, access, false), gather(b, access, 0)})
                b.emit(Op::Store, Type::none, {results, b.u32(index++), texel[0]});
        }
    });
    EXPECT_EQ(occurrences(kernel, "ConstOffset"), 2);
    Job job;
    job.shader(Stage::compute, blob(kernel.spirv));
    std::vector<float> texels(32);
    std::iota(texels.begin(), texels.end(), 0.0F);
    job.texture(0, 0, {.format = VK_FORMAT_R32_SFLOAT, .extent{32, 1, 1}, .data = blob(texels)});
    const Buffer results = job.storage(0, 1, Blob(16));
    job.dispatch();
    EXPECT_THAT(results.read<float>(), testing::ElementsAre(7, 7, 12, 12));
}

TEST(Limits, OnlyInputsForEachVertexCountInTessellation) {
    expect_needs(Limit::maxTessellationEvaluationInputComponents, 5, Stage::tess_eval, [](Builder& b) {
        b.program.add(Varying{.location = 1, .vertices = 32, .always = true});
        b.output(b.program.builtin(Builtin::PointSize, true), b.input(Builtin::TessCoord)[0]);
    });
}

Host host_for(const DriverIdentity& identity) {
    Host host;
    add_known_traits(host, identity);
    return host;
}

TEST(Traits, FollowTheDriverItsChipAndItsRelease) {
    const auto radv = [](const char* name) { return host_for({VK_DRIVER_ID_MESA_RADV, 0x1002, name}); };
    EXPECT_FALSE(radv("AMD Radeon RX 5700 XT (RADV NAVI10)").fuses_fma);
    EXPECT_FALSE(radv("AMD Radeon RX 580 Series (RADV POLARIS10)").fuses_fma);
    EXPECT_TRUE(radv("AMD Radeon RX 6800 (RADV NAVI21)").fuses_fma);
    EXPECT_FALSE(host_for({VK_DRIVER_ID_MESA_TURNIP}).fuses_fma);
    EXPECT_TRUE(host_for({VK_DRIVER_ID_NVIDIA_PROPRIETARY}).has(Trait::flushes_denormals));

    const auto lavapipe = [](const char* info) {
        return host_for({VK_DRIVER_ID_MESA_LLVMPIPE, VK_VENDOR_ID_MESA, "llvmpipe", info});
    };
    EXPECT_TRUE(lavapipe("Mesa 22.3.6 (LLVM 15.0.6)").kept_denormals & 32);
    EXPECT_FALSE(lavapipe("Mesa 25.0.7-2 (LLVM 19.1.7)").kept_denormals & 32);
    EXPECT_FALSE(lavapipe("Mesa 26.2.3 (LLVM 23.1.1)").has(Trait::loses_loop_values));

    const Host stranger = host_for({.driver_id = 1000});
    EXPECT_TRUE(stranger.traits.none());
    EXPECT_FALSE(stranger.fuses_fma);
}

}  // namespace
}  // namespace dragoman::test
