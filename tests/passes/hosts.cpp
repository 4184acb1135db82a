// Passes that supply what a host lacks.
#include "text.hpp"

namespace dragoman::test {
namespace {

TEST(FitOffsets, MovesAnOffsetPastTheLimitIntoTheCoordinates) {
    expect_rewrite(on_host(passes::fit_offsets), R"(
        vertex
        @place = input
        @colour = output type=b32x4
        @row = combined dim=1d
        B0:
            %x:b32 = LoadInput<@place>
            %image:descriptor = Descriptor<@row>
            %texel:b32x4 = SampleLod %image, _, %x, _, 0.0, _, _, _, 20
            StoreOutput<@colour> _, _, _, %texel
            return)",
                   R"(
        vertex
        @combined0 = combined dim=1d
        @input0 = input
        @output0 = output type=b32x4
        B0:
            %0:b32 = LoadInput<@input0>
            %1:descriptor = Descriptor<@combined0>
            %2:b32 = FRound 0.0
            %3:b32 = FToU %2
            %4:b32 = ImageLevels %1
            %5:b32 = IAdd %4, -1
            %6:b32 = UMin %3, %5
            %7:b32 = ImageSize %1, %6
            %8:b32 = UToF %7
            %9:b32 = FDiv 20.0, %8
            %10:b32 = FAdd %0, %9
            %11:b32x4 = SampleLod %1, _, %10, _, 0.0
            StoreOutput<@output0> _, _, _, %11
            return)");
}

TEST(SpreadAddresses, AddsAZeroThatDependsOnTheLane) {
    Host host;
    host.traits.add(Trait::loads_for_idle_lanes);
    expect_rewrite([&](ir::Builder& b) { passes::spread_addresses(b, host); }, R"(
        fragment
        @anywhere = global
        @colour = output
        B0:
            %memory:descriptor = Descriptor<@anywhere>
            %word:b32 = Load %memory, 4096:b64
            StoreOutput<@colour> _, _, _, %word
            return)",
                   R"(
        fragment
        @anywhere = global
        @colour = output
        @lane = input builtin=SubgroupLocalInvocationId number=uint
        B0:
            %memory:descriptor = Descriptor<@anywhere>
            %lane:b32 = LoadInput<@lane>
            %below:b32 = IAdd %lane, -200
            %sign:b32 = Shr %below, 31
            %zero:b32 = Xor %sign, 1
            %wide:b64 = ZeroExtend %zero
            %address:b64 = Or %wide, 4096:b64
            %word:b32 = Load %memory, %address
            StoreOutput<@colour> _, _, _, %word
            return)");
}

TEST(LowerDemote, KillsAtTheEnd) {
    const Pass pass = on_host(passes::lower_demote, {Feature::shaderDemoteToHelperInvocation});
    expect_rewrite(pass, R"(
        fragment
        @is_front = input builtin=FrontFacing type=b1
        @words = storage_buffer
        B0:
            %c:b1 = LoadInput<@is_front>
            Demote if %c
            %memory:descriptor = Descriptor<@words>
            Store %memory, 0, 5
            return)",
                   R"(
        fragment
        @storage_buffer0 = storage_buffer
        @scratch = scratch size=4 data=[0]
        @FrontFacing = input builtin=FrontFacing type=b1
        B0:
            %0:b1 = LoadInput<@FrontFacing>
            %1:descriptor = Descriptor<@scratch>
            Store %1, 0, 1 if %0
            %2:descriptor = Descriptor<@storage_buffer0>
            %3:b32 = Load %1, 0
            %4:b1 = ICmp<ne> %3, 0
            %5:b1 = Not %4
            Store %2, 0, 5 if %5
            %6:descriptor = Descriptor<@scratch>
            %7:b32 = Load %6, 0
            %8:b1 = ICmp<ne> %7, 0
            branch %8 -> B1 B2
        B1: from B0
            Kill
            return
        B2: from B0
            return)");
}

TEST(LowerWidths, AddsInTwoWords) {
    const Pass pass = on_host(passes::lower_widths, {Feature::shaderInt64});
    expect_rewrite(pass, R"(
        vertex
        @in = input number=uint
        @out = output number=uint
        B0:
            %x:b32 = LoadInput<@in>
            %wide:b64 = Pack %x, 7
            %sum:b64 = IAdd %wide, 5:b64
            %words:b32x2 = Unpack %sum
            %high:b32 = Extract<1> %words
            StoreOutput<@out> _, _, _, %high
            return)",
                   R"(
        vertex
        @input0 = input number=uint
        @output0 = output number=uint
        B0:
            %0:b32 = LoadInput<@input0>
            %1:b32 = IAdd %0, 5
            %2:b1 = ICmp<ult> %1, 5
            %3:b32 = Select %2, 8, 7
            StoreOutput<@output0> _, _, _, %3
            return)");
}

TEST(FitFloats, AsksForTheHostsModeWhereItHasOne) {
    const Pass pass = [](ir::Builder& b) {
        Host host{.traits{}};
        host.features.add(Feature::shaderDenormFlushToZeroFloat32);
        passes::fit_floats(b, host);
    };
    expect_rewrite(pass, R"(
        vertex
        @in = input number=uint
        @out = output number=uint
        B0:
            %x:b32 = LoadInput<@in>
            %square:b32 = FMul %x, %x {flush}
            StoreOutput<@out> _, _, _, %square
            return)",
                   R"(
        vertex f32.denormals=flush
        @input0 = input number=uint
        @output0 = output number=uint
        B0:
            %0:b32 = LoadInput<@input0>
            %1:b32 = FMul %0, %0 {flush}
            StoreOutput<@output0> _, _, _, %1
            return)");
}

TEST(FitFloats, FlushesByHandOnlyWhatIsKeptAsData) {
    const Pass pass = [](ir::Builder& b) { passes::fit_floats(b, {.features{}, .traits{}}); };
    expect_rewrite(pass, R"(
        vertex
        @in = input number=uint
        @out = output number=uint
        @colour = output location=1
        B0:
            %x:b32 = LoadInput<@in>
            %floor:b32 = FFloor %x {flush}
            StoreOutput<@out> _, _, _, %floor
            %ceiling:b32 = FCeil %x {flush}
            StoreOutput<@colour> _, _, _, %ceiling
            return)",
                   R"(
        vertex
        @input0 = input number=uint
        @output0 = output number=uint
        @output1 = output location=1
        B0:
            %0:b32 = LoadInput<@input0>
            %1:b32 = FAbs %0 {relaxed}
            %2:b1 = FCmp<lt> %1, 1.1754944e-38 {relaxed}
            %3:b32 = And %0, 0x80000000
            %4:b32 = Select %2, %3, %0
            %5:b32 = FFloor %4 {flush}
            StoreOutput<@output0> _, _, _, %5
            %6:b32 = FCeil %0 {flush}
            StoreOutput<@output1> _, _, _, %6
            return)");
}

TEST(FitFloats, SplitsAMultiplyAddThatRoundsTwiceOnlyWhereItIsKeptAsData) {
    const Pass pass = [](ir::Builder& b) { passes::fit_floats(b, {.features{}, .kept_denormals = 32}); };
    expect_rewrite(pass, R"(
        fragment
        @in = input
        @bits = output number=uint
        @colour = output location=1
        B0:
            %x:b32 = LoadInput<@in>
            %kept:b32 = FFma<2> %x, %x, 1.0
            StoreOutput<@bits> _, _, _, %kept
            %shown:b32 = FFma<2> %x, %x, 2.0
            StoreOutput<@colour> _, _, _, %shown
            return)",
                   R"(
        fragment
        @in = input
        @bits = output number=uint
        @colour = output location=1
        B0:
            %x:b32 = LoadInput<@in>
            %product:b32 = FMul %x, %x
            %kept:b32 = FAdd %product, 1.0
            StoreOutput<@bits> _, _, _, %kept
            %shown:b32 = FFma<2> %x, %x, 2.0
            StoreOutput<@colour> _, _, _, %shown
            return)");
}

TEST(FitLanes, ReducesEachWaveOfAWiderSubgroupOutsideAWorkgroup) {
    const Pass pass = [](ir::Builder& b) {
        passes::fit_lanes(b, {.subgroup_size = 64, .min_subgroup_size = 64, .max_subgroup_size = 64});
    };
    expect_rewrite(pass, R"(
        vertex wave_size=32
        @in = input number=uint
        @out = output number=uint
        B0:
            %x:b32 = LoadInput<@in>
            %sum:b32 = IReduce<add> %x
            StoreOutput<@out> _, _, _, %sum
            return)",
                   R"(
        vertex wave_size=32 waves.form=split waves.lanes=32
        @input0 = input number=uint
        @output0 = output number=uint
        @SubgroupLocalInvocationId = input builtin=SubgroupLocalInvocationId number=uint
        B0:
            %x:b32 = LoadInput<@input0>
            %lane:b32 = LoadInput<@SubgroupLocalInvocationId>
            %base:b32 = And %lane, -32
            %in_first:b1 = ICmp<eq> %base, 0
            %of_first:b32 = Select %in_first, %x, 0
            %first:b32 = IReduce<add> %of_first
            %in_second:b1 = ICmp<eq> %base, 32
            %of_second:b32 = Select %in_second, %x, 0
            %second:b32 = IReduce<add> %of_second
            %sum:b32 = Select %in_second, %second, %first
            StoreOutput<@output0> _, _, _, %sum
            return)");
}

TEST(FitLanes, KeepsAShuffleInItsOwnWaveOfAWiderSubgroup) {
    const Pass pass = [](ir::Builder& b) {
        passes::fit_lanes(b, {.subgroup_size = 64, .min_subgroup_size = 64, .max_subgroup_size = 64});
    };
    expect_rewrite(pass, R"(
        vertex wave_size=32
        @in = input number=uint
        @out = output number=uint
        B0:
            %x:b32 = LoadInput<@in>
            %other:b32 = Shuffle %x, 3
            StoreOutput<@out> _, _, _, %other
            return)",
                   R"(
        vertex wave_size=32 waves.form=split waves.lanes=32
        @input0 = input number=uint
        @output0 = output number=uint
        @SubgroupLocalInvocationId = input builtin=SubgroupLocalInvocationId number=uint
        B0:
            %0:b32 = LoadInput<@input0>
            %1:b32 = LoadInput<@SubgroupLocalInvocationId>
            %2:b32 = And %1, -32
            %3:b32 = Or %2, 3
            %4:b32 = Shuffle %0, %3
            StoreOutput<@output0> _, _, _, %4
            return)");
}

TEST(FitInterface, GivesAnUnwrittenComponentItsDefault) {
    const Pass pass = [](ir::Builder& b) { passes::fit_interface(b.program, {.unwritten{2, 3}}); };
    expect_rewrite(pass, R"(
        fragment
        @in = input type=b32x4
        @colour = output type=b32x4
        B0:
            %all:b32x4 = LoadInput<@in>
            StoreOutput<@colour> _, _, _, %all
            return)",
                   R"(
        fragment
        @input0 = input type=b32x4
        @output0 = output type=b32x4
        @input0.2 = input type=b32x2
        B0:
            %0:b32x2 = LoadInput<@input0.2>
            %1:b32 = Extract %0
            %2:b32 = Extract<1> %0
            %3:b32x4 = Vector %1, %2, 0, 1.0
            StoreOutput<@output0> _, _, _, %3
            return)");
}

}  // namespace
}  // namespace dragoman::test
