// The steps that lower masks of lanes.
#include "text.hpp"
#include "waves/exec.hpp"

namespace dragoman::test {
namespace {

TEST(ForwardLanes, LetsAReadMeetTheWriteBeyondAPhi) {
    const Pass pass = [](ir::Builder& b) {
        passes::simplify(b);
        waves::forward_lanes(b);
        passes::simplify(b);
    };
    expect_rewrite(pass, R"(
        vertex wave_size=64
        @in = input number=uint
        @out = output number=uint
        B0:
            %x:b32 = LoadInput<@in>
            %parked:b32 = WriteLane<5> %x, 77
            jump -> B1
        B1:
            %register:b32 = Phi %parked, %other
            %other:b32 = WriteLane<6> %register, 88
            %again:b1 = Elect
            branch %again -> B1 B2
        B2:
            %back:b32 = ReadLane %other, 5
            StoreOutput<@out> _, _, _, %back
            return)",
                   R"(
        vertex wave_size=64
        @input0 = input number=uint
        @output0 = output number=uint
        B0:
            jump -> B1
        B1: from B0 B1
            %0:b1 = Elect
            branch %0 -> B1 B2
        B2: from B1
            StoreOutput<@output0> _, _, _, 77
            return)");
}

TEST(Masks, AVoteInAWaveOfOneIsTheLanesOwnBit) {
    const Pass pass = [](ir::Builder& b) { waves::Masks(b.program).lower(b); };
    expect_rewrite(pass, R"(
        vertex wave_size=64
        @in = input number=uint
        @out = output number=uint
        B0:
            %x:b32 = LoadInput<@in>
            %c:b1 = ICmp<ult> %x, 7
            %any:b1 = Vote %c
            StoreOutput<@out> _, _, _, 1 if %any
            return)",
                   R"(
        vertex wave_size=64
        @input0 = input number=uint
        @output0 = output number=uint
        B0:
            %0:b32 = LoadInput<@input0>
            %1:b1 = ICmp<ult> %0, 7
            StoreOutput<@output0> _, _, _, 1 if %1
            return)");
}

TEST(Masks, AVoteInAWholeWaveIsTheSubgroups) {
    const Pass pass = [](ir::Builder& b) { waves::Masks(b.program).lower(b); };
    expect_rewrite(pass, R"(
        vertex wave_size=64 exec_form=whole_wave has_fixed_lanes
        @in = input number=uint
        @out = output number=uint
        B0:
            %x:b32 = LoadInput<@in>
            %c:b1 = ICmp<ult> %x, 7
            %any:b1 = Vote %c
            StoreOutput<@out> _, _, _, 1 if %any
            return)",
                   R"(
        vertex wave_size=64 exec_form=whole_wave has_fixed_lanes
        @input0 = input number=uint
        @output0 = output number=uint
        B0:
            %0:b32 = LoadInput<@input0>
            %1:b1 = ICmp<ult> %0, 7
            %2:b1 = Any %1
            StoreOutput<@output0> _, _, _, 1 if %2
            return)");
}

}  // namespace
}  // namespace dragoman::test
