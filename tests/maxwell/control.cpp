#include "base/base64.hpp"

#include "assembler.hpp"
#include "translate/translate.hpp"

namespace dragoman::maxwell {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// R0 for R1 = 0, 1, 2 and so on.
Words for_each_input(const Blob& code, uint32_t count) {
    std::vector<Words> rows;
    for (uint32_t i = 0; i < count; ++i) rows.push_back({0, i});
    test::Job job;
    Words results;
    for (const Words& row : run(job, code, rows)) results.push_back(row[0]);
    return results;
}
Words for_each_input(std::string_view body, uint32_t count) { return for_each_input(kernel(body), count); }

// The offset of the body's nth instruction: kernel() puts seven before it.
uint32_t at(uint32_t index) { return (index + 7) / 3 * 32 + (index + 7) % 3 * 8 + 8; }

TEST(MaxwellControl, BranchesOnTheConditionCodeAlone) {
    EXPECT_THAT(for_each_input("IADD RZ.CC, R1, -2; BRA CC.LT, $end; MOV R0, 7;", 4), ElementsAre(0, 0, 7, 7));
}

TEST(MaxwellControl, NegatesThePredicateButNotTheConditionCode) {
    EXPECT_THAT(for_each_input("R2P PR, R1, 1; IADD RZ.CC, R1, -2; @!P0 BRA CC.GE, $end; MOV R0, 7;", 4),
                ElementsAre(7, 7, 0, 7));
}

TEST(MaxwellControl, FindsCodeAfterAnExit) {
    EXPECT_THAT(for_each_input("R2P PR, R1, 1; @P0 BRA $later; EXIT; later: MOV R0, 7;", 2), ElementsAre(0, 7));
}

TEST(MaxwellControl, AbsoluteTargetsCountFromTheCodeRegion) {
    const Blob library = assemble("IADD R0, R1, 10; LEPC R2; IADD R0, R0, R2; RET;");
    const std::string keys =
        fmt::format(R"(, "address": 4096, "libraries": [{{"address": 64, "data": "{}"}}])", to_base64(library));
    const std::string body = fmt::format("JCAL 64; R2P PR, R1, 1; @P0 JMP {}; MOV R0, 5; NOP;", 4096 + at(4));
    EXPECT_THAT(for_each_input(kernel(body, "", keys), 2), ElementsAre(5, 1 + 10 + 64 + 16));
    EXPECT_THAT(test::refusal(kernel(body, "", R"(, "address": 4096)")),
                AllOf(HasSubstr("JCAL"), HasSubstr("libraries")));
}

TEST(MaxwellControl, IgnoresStaleBytesAfterTheProgram) {
    Blob code = assemble("EXIT;");
    const auto module = [&] { return translate(shader(Stage::compute, R"("block": [1, 1, 1])", code), {}).spirv; };
    const auto clean = module();
    code.insert(code.end(), 1001, 0xff);
    EXPECT_EQ(module(), clean);
}

TEST(MaxwellControl, BreaksAndContinuesThroughTheStack) {
    // The sum of the odd numbers up to R1.
    EXPECT_THAT(for_each_input(R"(PBK $end;
                                  loop: PCNT $loop; SSY $add;
                                  IADD R2, R2, 1; ISETP.GT.AND P0, PT, R2, R1, PT; @P0 BRK;
                                  R2P PR, R2, 1; @!P0 CONT; SYNC;
                                  add: IADD R0, R0, R2; CONT;)",
                               6),
                ElementsAre(0, 1, 1, 4, 4, 9));
}

TEST(MaxwellControl, CallsAndReturns) {
    EXPECT_THAT(for_each_input(R"(CAL $twice; JCAL $twice; BRA $end;
                                  twice: CAL $once;
                                  once: ISETP.GE.AND P0, PT, R0, R1, PT; @P0 RET; IADD R0, R0, 1; RET;)",
                               6),
                ElementsAre(0, 1, 2, 3, 4, 4));
}

TEST(MaxwellControl, ExitsAndLongJumpsToWhatWasPushed) {
    EXPECT_THAT(for_each_input(R"(PEXIT $end; PLONGJMP $caught; R2P PR, R1, 3; CAL $thrower; MOV R0, 1; EXIT;
                                  thrower: @P0 LONGJMP; @P1 EXIT; RET;
                                  caught: MOV R0, 2; EXIT;)",
                               3),
                ElementsAre(1, 2, 0));
}

TEST(MaxwellControl, RunsALoopWithTwoEntries) {
    EXPECT_THAT(for_each_input(R"(R2P PR, R1, 1; @P0 BRA $second;
                                  first: IADD R0, R0, 100;
                                  second: IADD R0, R0, 1; IADD R1.CC, R1, -2; JMP CC.GE, $first;)",
                               4),
                ElementsAre(101, 1, 202, 102));
}

TEST(MaxwellControl, FindsAJumpTableBehindARangeCheck) {
    const Blob code =
        kernel(R"(ISETP.GT.U32.AND P0, PT, R1, 2, PT; @P0 BRA $end; IMUL R2, R1, 4; LDC R2, c[1][R2+16]; JMX R2;
                                IADD R0, R0, 1; IADD R0, R0, 10; IADD R0, R0, 100;)",
               "", R"(, "constants": [)" + constants(1, 16, {at(7), at(5), at(6), 0xdeadbeef}) + "]");
    EXPECT_THAT(for_each_input(code, 4), ElementsAre(100, 111, 110, 0));
}

TEST(MaxwellControl, FindsTargetsThatAreComputedAndThoseThatTheyLeadTo) {
    const std::string body = fmt::format(
        "MOV R2, {}; R2P PR, R1, 1; again: @P0 JMX R2; BRA $end; IADD R0, R0, 1; LEPC R2; IADD R2, R2, {}; BRA $again; "
        "IADD R0, R0, 10;",
        at(4), at(8) - at(5));
    EXPECT_THAT(for_each_input(body, 2), ElementsAre(0, 11));
}

TEST(MaxwellControl, TakesAUniformBranchOnlyIfAllLanesWould) {
    EXPECT_THAT(for_each_input("R2P PR, R1, 1; @P0 BRA.U $end; MOV R0, 7;", 2), ElementsAre(7, 7));
}

TEST(MaxwellControl, NamesWhatItCannotFollow) {
    EXPECT_THAT(test::refusal(kernel("BRX R1;")),
                AllOf(HasSubstr("Maxwell, offset 0x50 (BRX R1)"), HasSubstr("targets cannot be worked out")));
    EXPECT_THAT(test::refusal(kernel("SYNC;")), HasSubstr("holds no SSY"));
    EXPECT_THAT(test::refusal(kernel("self: CAL $self;")), HasSubstr("recursive"));
    EXPECT_THAT(test::refusal(kernel("BRA 0x10000;")), HasSubstr("control goes to 0x10000"));
    EXPECT_THAT(test::refusal(kernel("BPT.INT 0x1;")), AllOf(HasSubstr("BPT.INT"), HasSubstr("debugger")));
    EXPECT_THAT(test::refusal(kernel("S2R R0, SR_ORDERING_TICKET;")), HasSubstr("SR_ORDERING_TICKET"));
    EXPECT_THAT(test::refusal(shader(Stage::compute, R"("block": [1, 1, 1])", test::blob<uint64_t>({0, ~uint64_t{0}}))),
                HasSubstr("offset 0x8 (.word 0xffffffffffffffff): unknown instruction"));
    EXPECT_THAT(test::refusal(shader(Stage::compute, R"("block": [1, 1, 1])", assemble("NOP; NOP; NOP;"))),
                HasSubstr("offset"));
    EXPECT_THAT(for_each_input("NOP; DEPBAR; VOTE.VTG.R 0x0; CCTLL.IVALL; CCTLT.IVALL; IDE.EN 0x0; MOV R0, 7;", 1),
                ElementsAre(7));
}

TEST(MaxwellControl, ATrapEndsItsThread) {
    const auto rows = run("MOV R0, 5; R2P PR, R1, 1; @!P0 BRA $end; BPT.TRAP 0x1;", {{9, 0}, {9, 1}});
    EXPECT_EQ(rows[0][0], 5U);
    EXPECT_EQ(rows[1][0], 9U);
}

}  // namespace
}  // namespace dragoman::maxwell
