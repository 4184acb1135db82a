// Passes that make a program smaller.
#include "ir/known_bits.hpp"
#include "ir/possible_values.hpp"
#include "ir/text/text.hpp"
#include "text.hpp"

namespace dragoman::test {
namespace {

TEST(Simplify, FoldsAndSharesValues) {
    expect_rewrite(passes::simplify, R"(
        vertex
        @in = input number=uint
        @out = output number=uint
        B0:
            %x:b32 = LoadInput<@in>
            %a:b32 = IAdd %x, 3
            %b:b32 = IAdd 3, %x
            %zero:b32 = Xor %a, %b
            %sum:b32 = Or %zero, %a
            StoreOutput<@out> _, _, _, %sum
            return)",
                   R"(
        vertex
        @input0 = input number=uint
        @output0 = output number=uint
        B0:
            %0:b32 = LoadInput<@input0>
            %1:b32 = IAdd %0, 3
            StoreOutput<@output0> _, _, _, %1
            return)");
}

TEST(Simplify, BoundsAThreadsNumberOnlyByTheWorkgroupsThreeSides) {
    const auto program =
        ir::parse("compute workgroup_size=[4 8 2]\n@id = input builtin=LocalInvocationId\nB0:\nreturn");
    EXPECT_EQ(ir::possible_component(*program, 0, 1), 7U);
    EXPECT_EQ(ir::possible_component(*program, 0, 3), 0x7ffU);
}

TEST(PossibleValues, AreNotSoughtForEver) {
    const auto program = ir::parse("compute\nB0:\n%x:b32 = LaneId\n%y:b32 = And %x, 3\nreturn");
    const ir::Value last = program->blocks[0].body.last;
    EXPECT_THAT(ir::possible_values(*program, last, 0, 4), testing::Optional(testing::ElementsAre(0, 1, 2, 3)));
    program->search_steps = size_t{1} << 26;
    EXPECT_THAT([&] { ir::possible_values(*program, last, 0, 4); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("limit of 67108864 steps")));
}

TEST(Simplify, RemovesADecidedBranchAndItsPhi) {
    expect_rewrite(passes::simplify, R"(
        vertex
        @in = input number=uint
        @out = output number=uint
        B0:
            %c:b1 = ICmp<ult> 1, 2
            branch %c -> B1 B2
        B1:
            jump -> B3
        B2:
            jump -> B3
        B3:
            %x:b32 = Phi 10, 20
            StoreOutput<@out> _, _, _, %x
            return)",
                   R"(
        vertex
        @input0 = input number=uint
        @output0 = output number=uint
        B0:
            jump -> B1
        B1: from B0
            jump -> B2
        B2: from B1
            StoreOutput<@output0> _, _, _, 10
            return)");
}

TEST(Simplify, RemovesPhisThatOnlyFeedEachOther) {
    expect_rewrite(passes::simplify, R"(
        vertex
        @in = input number=uint
        @out = output number=uint
        B0:
            %x:b32 = LoadInput<@in>
            jump -> B1
        B1:
            %a:b32 = Phi %x, %b
            %b:b32 = Phi %x, %a
            %again:b1 = Elect
            branch %again -> B1 B2
        B2:
            StoreOutput<@out> _, _, _, %b
            return)",
                   R"(
        vertex
        @input0 = input number=uint
        @output0 = output number=uint
        B0:
            %0:b32 = LoadInput<@input0>
            jump -> B1
        B1: from B0 B1
            %1:b1 = Elect
            branch %1 -> B1 B2
        B2: from B1
            StoreOutput<@output0> _, _, _, %0
            return)");
}

TEST(DeadCode, GoesEvenRoundALoop) {
    const Pass pass = [](ir::Builder& b) { passes::eliminate_dead_code(b.program); };
    expect_rewrite(pass, R"(
        vertex
        @in = input number=uint
        @out = output number=uint
        B0:
            jump -> B1
        B1:
            %count:b32 = Phi 0, %next
            %next:b32 = IAdd %count, 1
            StoreOutput<@out> _, _, _, 5
            %again:b1 = Elect
            branch %again -> B1 B2
        B2:
            return)",
                   R"(
        vertex
        @input0 = input number=uint
        @output0 = output number=uint
        B0:
            jump -> B1
        B1: from B0 B1
            StoreOutput<@output0> _, _, _, 5
            %0:b1 = Elect
            branch %0 -> B1 B2
        B2: from B1
            return)");
}

}  // namespace
}  // namespace dragoman::test
