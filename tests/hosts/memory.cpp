// What Vulkan has to be told about memory, and what it leaves undefined for helper lanes.
#include "lower/memory.hpp"
#include "lower/images.hpp"
#include "support/built.hpp"

namespace dragoman::test {
namespace {

using namespace ir;
using testing::ElementsAre;

Ref buffer(Builder& b, uint32_t binding, bool is_constant = false) {
    return b.descriptor(
        b.program.add({.kind = ResourceKind::storage_buffer, .binding = binding, .is_constant = is_constant}));
}

TEST(Memory, TwoBindingsMayBeOneBuffer) {
    const auto copy = [](bool is_constant) {
        return translate_built(Stage::compute, host_of(gpu()), [=](Builder& b) {
            b.program.modes.workgroup_size = {1, 1, 1};
            const Ref from = buffer(b, 0, is_constant);
            const Ref to = buffer(b, 1);
            for (const uint32_t offset : {0, 4}) {
                const Ref word = load(b, from, b.u32(0)) + 1;
                store(b, to, b.u32(offset), word);
            }
        });
    };
    EXPECT_EQ(occurrences(copy(false), "Aliased"), 2);
    EXPECT_EQ(occurrences(copy(false), "NonWritable"), 0);
    EXPECT_EQ(occurrences(copy(true), "Aliased"), 0);
    EXPECT_EQ(occurrences(copy(true), "NonWritable"), 1);

    Job job;
    job.shader(Stage::compute, blob(copy(false).spirv));
    const Buffer both = job.storage(0, 0, blob<uint32_t>({5, 0}));
    job.bind(0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, both);
    job.dispatch();
    EXPECT_THAT(both.read<uint32_t>(), ElementsAre(6, 7));
}

TEST(Memory, IsCoherentWhereItIsHandedOverAtABarrier) {
    const auto coherent = [](bool writes_first) {
        const Translation kernel = translate_built(Stage::compute, {}, [=](Builder& b) {
            const Ref memory = buffer(b, 0);
            const Ref own = b.input(Builtin::LocalInvocationIndex) << 2;
            if (writes_first) store(b, memory, own, own);
            b.emit(Op::Barrier, Type::none, {}, wait | buffers);
            store(b, memory, own, load(b, memory, own ^ 4));
        });
        return occurrences(kernel, "Coherent");
    };
    EXPECT_EQ(coherent(true), 1);
    EXPECT_EQ(coherent(false), 0);
}

TEST(Memory, AtAnAddressCanBeCoherentToo) {
    const Translation kernel = translate_built(Stage::compute, host_of(gpu()), [](Builder& b) {
        const Ref given = buffer(b, 0, true);
        const Ref low = load(b, given, b.u32(0));
        const Ref address = b.pack(low, load(b, given, b.u32(4)));
        store(b, b.descriptor(b.program.add({.kind = ResourceKind::global, .coherent = true})), address + 4, b.u32(9));
    });
    EXPECT_EQ(occurrences(kernel, "Coherent"), 1);
    Job job;
    job.shader(Stage::compute, blob(kernel.spirv));
    const Buffer target = job.buffer(Blob(8));
    job.storage(0, 0, blob({target.address}));
    job.dispatch();
    EXPECT_THAT(target.read<uint32_t>(), ElementsAre(0, 9));
}

TEST(Memory, AnImageIsReadWithoutAFormatWhereFormatsAllowIt) {
    const auto read = [](const Host& host) {
        return translate_built(Stage::compute, host, [](Builder& b) {
            const Ref image = b.descriptor(b.program.add({.kind = ResourceKind::image, .binding = 1}));
            const Ref texel = fetch(b, {.image = image, .coordinates = b.vector({b.u32(0), b.u32(0)})})[0];
            store(b, buffer(b, 0), b.u32(0), texel);
        });
    };
    Host host;
    host.features.remove(Feature::shaderStorageImageReadWithoutFormat);
    EXPECT_TRUE(read(host).entry_points[0].features.has(Feature::KHR_format_feature_flags2));
    host.features.remove(Feature::VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT);
    EXPECT_THROW(read(host), Error);
}

// Of four pixels, the second discards itself between two counts. The others show how x changes within their quad.
TEST(HelperLanes, StoreNothingLeaveTheirLoopsAndFeedDerivatives) {
    for (const bool can_demote : {true, false}) {
        Host host = host_of(gpu());
        if (!can_demote) host.features.remove(Feature::shaderDemoteToHelperInvocation);
        const Translation shader = translate_built(Stage::fragment, host, [](Builder& b) {
            const Ref counters = buffer(b, 0);
            const Ref x = b.input(Builtin::FragCoord)[0];
            const auto count = [&](uint32_t offset) {
                atomic(b, counters, b.u32(offset), AtomicOp::increment, b.u32(100));
            };
            count(0);
            b.set_guard(b.fcmp(equal, x, b.f32(1.5F)));
            b.emit(Op::Demote, Type::none);
            b.set_guard(yes);
            count(4);
            const Ref slope = b.emit(Op::Derivative, Type::b32, {b(Op::FMul, {x, x})}, 2);
            b.output(b.program.add(Varying{.output = true}), slope);
        });
        EXPECT_EQ(occurrences(shader, "OpKill"), can_demote ? 0 : 1);
        // Lavapipe ends an endless loop by itself, so only the module shows that helpers are let out.
        EXPECT_EQ(occurrences(shader, can_demote ? "OpIsHelperInvocation" : "BuiltIn HelperInvocation"),
                  can_demote ? 2 : 1);
        Job job;
        job.shader(Stage::fragment, blob(shader.spirv));
        const Buffer counters = job.storage(0, 0, Blob(8));
        const Image target = job.target({.format = VK_FORMAT_R32_SFLOAT, .extent{4, 1, 1}});
        job.draw();
        EXPECT_THAT(counters.read<uint32_t>(), ElementsAre(4, 3));
        EXPECT_THAT(job.read<float>(target), ElementsAre(2, 0, 6, 6));
    }
}

}  // namespace
}  // namespace dragoman::test
