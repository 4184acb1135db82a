// The printer, the parser and the verifier.
#include "ir/text/text.hpp"

namespace dragoman::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string complaint(std::string_view body) {
    try {
        ir::parse(fmt::format("compute\n@words = shared size=16\nB0:\n{}\nreturn", body));
    } catch (const Error& error) {
        return error.what();
    }
    return "";
}

TEST(Text, HasNamesForComparisonsFlagsAndBuiltIns) {
    const std::string text = ir::print(*ir::parse(R"(
        fragment "two\20words"
        @id = input builtin=SampleId number=sint
        @colour = output location=3
        B0:
            %id:b32 = LoadInput<@id>
            %is_first:b1 = ICmp<slt> %id, -1
            %twice:b32 = FMul %id, 0x40000000 {4}  ; a comment
            StoreOutput<@colour> _, _, _, %twice if %is_first
            return)"));
    EXPECT_THAT(
        text, AllOf(HasSubstr("fragment \"two\\20words\""), HasSubstr("LoadInput<@SampleId>"), HasSubstr("ICmp<slt> %"),
                    HasSubstr(", -1\n"), HasSubstr(", 2.0 {flush}"), HasSubstr("@output3 = output location=3")));
    EXPECT_EQ(ir::print(*ir::parse(ir::print(*ir::parse(text)))).size(), ir::print(*ir::parse(text)).size());
}

TEST(Text, KeepsEveryBitOfAConstant) {
    for (const uint32_t bits : {0x80000000U, 0x7fc00001U, 0x00000001U, 0x3dcccccdU, 0xff800000U, 0x7f7fffffU}) {
        const std::string text = fmt::format("compute\nB0:\n%x:b32 = FNeg {}\nreturn", bits);
        const auto program = ir::parse(ir::print(*ir::parse(text)));
        EXPECT_EQ(program->constant(program->operand(program->blocks[0].body.first, 0)), bits);
    }
}

TEST(Text, NamesTheLineOfAMistake) {
    EXPECT_THAT(complaint("%x:b32 = Frobnicate 1"), HasSubstr("line 4 of the IR has \"Frobnicate\""));
    EXPECT_THAT(complaint("%x:b32 = IAdd %y, 1"), HasSubstr("a value that is defined"));
    EXPECT_THAT(complaint("%x:b33 = IAdd 1, 1"), HasSubstr("a type"));
    EXPECT_THAT(complaint("%x:b32 = LaneId\n%x:b32 = LaneId"), HasSubstr("a new name"));
    EXPECT_THAT(complaint("%x:b32 = Load 1:descriptor, 0"), HasSubstr("cannot be a descriptor"));
    EXPECT_THAT(complaint("%x:b1 = Not 1.5:b1"), HasSubstr("cannot be a b1"));
    EXPECT_THAT(complaint("%x:b32 = Alias %x"), HasSubstr("an operation"));
    EXPECT_THAT(complaint("%x:b32 = Extract<77> 1"), HasSubstr("immediate that means nothing"));
    EXPECT_THAT(complaint("jump -> B1\nB1: from B0 B2\n%x:b32 = Phi 1, 2, 3"), HasSubstr("one operand for each"));
}

TEST(Verifier, HoldsEachInstructionAgainstItsRow) {
    EXPECT_EQ(complaint("%x:b32 = IAdd 1, 2"), "");
    EXPECT_THAT(complaint("%x:b32 = IAdd 1"), HasSubstr("lacks an operand"));
    EXPECT_THAT(complaint("%x:b32 = IAdd 1, 2, 3"), HasSubstr("too many operands"));
    EXPECT_THAT(complaint("%x:b32 = IAdd 1, 2:b64"), HasSubstr("operand of the wrong type"));
    EXPECT_THAT(complaint("%x:b32 = Load 1, 2"), HasSubstr("operand of the wrong type"));
    EXPECT_THAT(complaint("%x:b32 = ICmp<eq> 1, 2"), HasSubstr("result of the wrong type"));
    EXPECT_THAT(complaint("%x:b32 = IAdd 1, 2 {4}"), HasSubstr("flag that means nothing"));
    EXPECT_THAT(complaint("%x:descriptor = Descriptor<7>"), HasSubstr("immediate that means nothing"));
    EXPECT_THAT(complaint("Barrier<wait> if 1"), HasSubstr("guard that is no boolean"));
    EXPECT_THAT(complaint("return\nB1: merge=0\n%x:b32 = LoadInput<7>"), HasSubstr("immediate that means nothing"));
}

TEST(Verifier, WantsADefinitionBeforeEachUse) {
    EXPECT_THAT(complaint("%x:b32 = IAdd %y, 1\n%y:b32 = LaneId"), HasSubstr("undefined operand"));
    EXPECT_THAT(complaint("%c:b1 = Elect\nbranch %c -> B1 B2\nB1:\n%y:b32 = LaneId\njump -> B2\nB2:\n%x:b32 = Not %y"),
                HasSubstr("undefined operand"));
}

TEST(Verifier, NoticesAPhiThatAPassHasNotKeptUp) {
    const auto program = ir::parse("compute\nB0:\njump -> B1\nB1:\n%x:b32 = Phi 1\nreturn");
    program->blocks[1].predecessors.push_back(1);
    EXPECT_THAT([&] { ir::verify(*program); }, testing::ThrowsMessage<Error>(HasSubstr("no phi of its block")));
}

}  // namespace
}  // namespace dragoman::test
