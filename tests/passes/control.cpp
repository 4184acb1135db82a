// Passes that change the graph, or order what is in it.
#include "text.hpp"

namespace dragoman::test {
namespace {

TEST(FormBranches, MovesWhatOnlyAGuardedEffectNeedsUnderItsBranch) {
    expect_rewrite(passes::form_branches, R"(
        vertex
        @in = input number=uint
        @out = output number=uint
        B0:
            %x:b32 = LoadInput<@in>
            %c:b1 = ICmp<ult> %x, 7
            %square:b32 = IMul %x, %x
            StoreOutput<@out> _, _, _, %square if %c
            return)",
                   R"(
        vertex
        @input0 = input number=uint
        @output0 = output number=uint
        B0:
            %0:b32 = LoadInput<@input0>
            %1:b1 = ICmp<ult> %0, 7
            branch %1 -> B1 B2
        B1: from B0
            %2:b32 = IMul %0, %0
            StoreOutput<@output0> _, _, _, %2
            jump -> B2
        B2: from B0 B1
            return)");
}

TEST(Structurize, GivesALoopItsMergeAndContinueBlocks) {
    expect_rewrite(on_host(passes::structurize), R"(
        vertex
        @in = input number=uint
        @out = output number=uint
        B0:
            %limit:b32 = LoadInput<@in>
            jump -> B1
        B1:
            %count:b32 = Phi 0, %next
            %next:b32 = IAdd %count, 1
            %again:b1 = ICmp<ult> %next, %limit
            branch %again -> B1 B2
        B2:
            StoreOutput<@out> _, _, _, %next
            return)",
                   R"(
        vertex
        @input0 = input number=uint
        @output0 = output number=uint
        B0:
            %0:b32 = LoadInput<@input0>
            jump -> B1
        B1: from B0 B2 merge=3 continue=2
            %1:b32 = Phi 0, %2
            jump -> B4
        B4: from B1
            %2:b32 = IAdd %1, 1
            %3:b1 = ICmp<ult> %2, %0
            branch %3 -> B2 B3
        B2: from B4
            jump -> B1
        B3: from B4
            StoreOutput<@output0> _, _, _, %2
            return)");
}

TEST(ConvergeBarriers, MovesABarrierOutOfABranchThatPartsTheThreads) {
    expect_rewrite(passes::converge_barriers, R"(
        compute workgroup_size=[64 1 1] wave_size=32
        @index = input builtin=LocalInvocationIndex number=uint
        @words = shared size=4
        B0:
            %i:b32 = LoadInput<@index>
            %works:b1 = ICmp<ult> %i, 40
            branch %works -> B1 B2
        B1:
            Barrier<wait shared>
            %memory:descriptor = Descriptor<@words>
            Store %memory, 0, %i
            jump -> B2
        B2:
            return)",
                   R"(
        compute workgroup_size=[64 1 1] wave_size=32
        @shared = shared size=4
        @LocalInvocationIndex = input builtin=LocalInvocationIndex number=uint
        B0:
            %0:b32 = LoadInput<@LocalInvocationIndex>
            %1:b1 = ICmp<ult> %0, 40
            branch %1 -> B1 B2
        B1: from B0
            jump -> B3
        B3: from B1
            jump -> B4
        B4: from B3
            jump -> B5
        B2: from B0
            jump -> B5
        B5: from B4 B2
            %2:b32 = Phi 3, 2
            Barrier<wait shared>
            switch %2 [3] -> B6 B7
        B7: from B5
            %3:descriptor = Descriptor<@shared>
            Store %3, 0, %0
            jump -> B6
        B6: from B7 B5
            return)");
}

TEST(OrderPatch, PutsABarrierBetweenAStoreAndAnotherLanesLoad) {
    expect_rewrite(passes::order_patch, R"(
        tess_control output_vertices=3 wave_size=32
        @lane = input builtin=InvocationId number=sint
        @point = output vertices=3
        @centre = output location=1 patch
        B0:
            %own:b32 = LoadInput<@lane>
            StoreOutput<@point> %own, _, _, 1.0
            %second:b32 = LoadOutput<@point> 1
            StoreOutput<@centre> _, _, _, %second
            return)",
                   R"(
        tess_control output_vertices=3 wave_size=32
        @InvocationId = input builtin=InvocationId number=sint
        @output0 = output vertices=3
        @output1 = output location=1 patch
        B0:
            %0:b32 = LoadInput<@InvocationId>
            StoreOutput<@output0> %0, _, _, 1.0
            Barrier<wait>
            %1:b32 = LoadOutput<@output0> 1
            StoreOutput<@output1> _, _, _, %1
            return)");
}

TEST(PlaceInterlock, SurroundsABranchWithOrderedAccesses) {
    const Pass pass = [](ir::Builder& b) { passes::place_interlock(b.program); };
    expect_rewrite(pass, R"(
        fragment
        @words = storage_buffer ordered
        B0:
            %memory:descriptor = Descriptor<@words>
            %c:b1 = IsHelper
            branch %c -> B2 B1
        B1:
            Store %memory, 0, 1
            jump -> B2
        B2:
            return)",
                   R"(
        fragment
        @storage_buffer0 = storage_buffer ordered
        B0:
            %0:descriptor = Descriptor<@storage_buffer0>
            %1:b1 = IsHelper
            BeginInterlock
            branch %1 -> B1 B2
        B2: from B0
            Store %0, 0, 1
            jump -> B1
        B1: from B0 B2
            EndInterlock
            return)");
}

}  // namespace
}  // namespace dragoman::test
