// Passes on accesses to memory.
#include "text.hpp"

namespace dragoman::test {
namespace {

TEST(CheckBounds, GuardsAStoreAndZeroesALoad) {
    expect_rewrite(on_host(passes::check_bounds), R"(
        compute
        @in = input number=uint
        @out = output number=uint
        @words = shared size=64
        B0:
            %i:b32 = LoadInput<@in>
            %memory:descriptor = Descriptor<@words>
            Store %memory, %i, 1
            %word:b32 = Load %memory, %i
            StoreOutput<@out> _, _, _, %word
            return)",
                   R"(
        compute
        @shared = shared size=64
        @input0 = input number=uint
        @output0 = output number=uint
        B0:
            %0:b32 = LoadInput<@input0>
            %1:descriptor = Descriptor<@shared>
            %2:b1 = ICmp<ult> %0, 16
            Store %1, %0, 1 if %2
            %3:b32 = Select %2, %0, 0
            %4:b32 = Load %1, %3
            %5:b32 = Select %2, %4, 0
            StoreOutput<@output0> _, _, _, %5
            return)");
}

TEST(CheckBounds, SendsAStrayStoreToASpareWordOfScratch) {
    expect_rewrite(on_host(passes::check_bounds), R"(
        vertex
        @in = input number=uint
        @words = scratch size=64
        B0:
            %i:b32 = LoadInput<@in>
            %memory:descriptor = Descriptor<@words>
            Store %memory, %i, 1
            return)",
                   R"(
        vertex
        @in = input number=uint
        @words = scratch size=68
        B0:
            %i:b32 = LoadInput<@in>
            %memory:descriptor = Descriptor<@words>
            %clamped:b32 = UMin %i, 16
            Store %memory, %clamped, 1
            return)");
}

TEST(CheckBounds, LeavesADifferenceThatCannotWrap) {
    expect_unchanged(on_host(passes::check_bounds), R"(
        vertex
        @in = input number=uint
        @words = scratch size=64
        B0:
            %reach:b32 = LoadInput<@in>
            %own:b32 = And %reach, 15
            %is_inside:b1 = ICmp<uge> %own, %reach
            %i:b32 = ISub %own, %reach
            %memory:descriptor = Descriptor<@words>
            Store %memory, %i, 1 if %is_inside
            return)");
}

TEST(CheckBounds, LeavesAnIndexThatABranchHasBounded) {
    expect_unchanged(on_host(passes::check_bounds), R"(
        vertex
        @in = input number=uint
        @words = scratch size=40
        B0:
            %i:b32 = LoadInput<@in>
            %is_inside:b1 = ICmp<ult> %i, 10
            branch %is_inside -> B1 B2
        B1:
            %memory:descriptor = Descriptor<@words>
            Store %memory, %i, 1
            jump -> B2
        B2:
            return)");
}

TEST(ExpandAtomics, MakesALoopOfOneThatVulkanLacks) {
    expect_rewrite(passes::expand_atomics, R"(
        compute workgroup_size=[64 1 1]
        @words = shared size=4
        B0:
            %memory:descriptor = Descriptor<@words>
            %old:b32 = Atomic<reverse_subtract> %memory, 0, 9
            return)",
                   R"(
        compute workgroup_size=[64 1 1]
        @shared = shared size=4
        B0:
            %0:descriptor = Descriptor<@shared>
            jump -> B1
        B1: from B0 B1
            %1:b32 = Phi 0, %2
            %3:b32 = ISub 9, %1
            %2:b32 = Atomic<compare_exchange> %0, 0, %3, %1
            %4:b1 = ICmp<eq> %2, %1
            branch %4 -> B2 B1
        B2: from B1
            return)");
}

TEST(FindSharedWrites, MarksBuffersThatMayBeOne) {
    const Pass pass = [](ir::Builder& b) { passes::find_shared_writes(b.program); };
    expect_rewrite(pass, R"(
        compute workgroup_size=[1 1 1]
        @source = storage_buffer
        @target = storage_buffer binding=1
        B0:
            %from:descriptor = Descriptor<@source>
            %to:descriptor = Descriptor<@target>
            %word:b32 = Load %from, 0
            Store %to, 0, %word
            return)",
                   R"(
        compute workgroup_size=[1 1 1]
        @storage_buffer0 = storage_buffer aliased
        @storage_buffer1 = storage_buffer binding=1 aliased
        B0:
            %0:descriptor = Descriptor<@storage_buffer0>
            %1:descriptor = Descriptor<@storage_buffer1>
            %2:b32 = Load %0, 0
            Store %1, 0, %2
            return)");
}

TEST(UnrollDescriptors, AnArrayThatTheHostCannotIndexIsAccessedElementByElement) {
    expect_rewrite(on_host(passes::unroll_descriptors, {Feature::shaderStorageBufferArrayDynamicIndexing}), R"(
        vertex
        @in = input number=uint
        @out = output number=uint
        @buffers = storage_buffer count=2
        B0:
            %i:b32 = LoadInput<@in>
            %memory:descriptor = Descriptor<@buffers> %i
            %word:b32 = Load %memory, 0
            StoreOutput<@out> _, _, _, %word
            return)",
                   R"(
        vertex
        @buffers = storage_buffer count=2
        @in = input number=uint
        @out = output number=uint
        B0:
            %i:b32 = LoadInput<@in>
            %is_first:b1 = ICmp<eq> %i, 0
            %first:descriptor = Descriptor<@buffers> 0
            %a:b32 = Load %first, 0 if %is_first
            %is_second:b1 = ICmp<eq> %i, 1
            %second:descriptor = Descriptor<@buffers> 1
            %b:b32 = Load %second, 0 if %is_second
            %word:b32 = Select %is_second, %b, %a
            StoreOutput<@out> _, _, _, %word
            return)");
}

TEST(SerializeDescriptors, LoopsOverTheIndicesOfTheLanes) {
    const Pass pass = on_host(passes::serialize_descriptors, {Feature::shaderStorageBufferArrayNonUniformIndexing});
    expect_rewrite(pass, R"(
        vertex
        @in = input number=uint
        @buffers = storage_buffer count=4
        B0:
            %i:b32 = LoadInput<@in>
            %memory:descriptor = Descriptor<@buffers> %i {non_uniform}
            Store %memory, 0, 1
            return)",
                   R"(
        vertex
        @storage_buffer0 = storage_buffer count=4
        @input0 = input number=uint
        B0:
            %0:b32 = LoadInput<@input0>
            jump -> B1
        B1: from B0 B1
            %1:b32 = ReadFirst %0
            %2:b1 = ICmp<eq> %0, %1
            %3:descriptor = Descriptor<@storage_buffer0> %1
            Store %3, 0, 1 if %2
            branch %2 -> B2 B1
        B2: from B1
            return)");
}

}  // namespace
}  // namespace dragoman::test
