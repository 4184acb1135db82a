// Random programs give the same bits however they are translated.
#include <regex>

#include "assembler.hpp"
#include "maxwell/decoder/isa.hpp"
#include "support/trials.hpp"
#include "translate/translate.hpp"

namespace dragoman::maxwell {
namespace {

using test::Dice;

// Any encoding of any instruction on integers and predicates, with its registers among R0 to R7.
std::string from_the_table(Dice& dice) {
    static const std::regex on_integers(
        "I(ADD|SCADD|MNMX|MUL|MAD|SET|CMP|2I).*|LEA|XMAD|MOV.*|SEL|LOP.*|SH[LRF]|BF[EI]|"
        "FLO|POPC|PRMT|[PC]SETP?|P2R|R2P|V(ADD|ABSDIFF|MNMX|SH[LR]|SETP?)");
    static const std::regex any_register("R[0-9]+");
    for (;;) {
        const OpcodeInfo& row = opcodes()[1 + dice.below(opcodes().size() - 1)];
        const auto [form, mask, opcode] = row.encodings.list()[dice.below(row.encodings.count)];
        if (form == Form::bank || form == Form::c_in_bank ||
            !std::regex_match(std::string(row.mnemonic()), on_integers))
            continue;
        uint64_t word = dice.engine();
        if (dice.below(2)) word &= dice.engine() & (dice.engine() | 0xffffffff);  // few modifiers
        if (form == Form::immediate) word = (word & ~(low_mask(19) << 20)) | (dice.word() & low_mask(19)) << 20;
        if (dice.below(4)) word = (word & ~uint64_t{0xf0000}) | pt << 16;
        const Instruction instruction = decode((word & ~(uint64_t{mask} << 48)) | uint64_t{opcode} << 48, 8);
        if (instruction.opcode == Opcode::invalid || &instruction.info() != &row) continue;
        const std::string line = dice.fill(std::regex_replace(text_of(instruction), any_register, "R?")) + ";";
        try {
            translate(kernel(line), {});
            return line;
        } catch (const Error&) {
            continue;  // a modifier that is refused
        }
    }
}

// R8 to R11 hold floats, which reach the integers only in ways that do not show a NaN's bits.
constexpr std::array patterns{
    "MOV32I R?, #;",
    "MOV R?, <RZ|R?>;",
    "IADD R?.CC, R?, <R?|-R?>; IADD.X R?, R?, <R?|RZ>;",
    "<SHL|SHR|SHR.U32> R?, R?, <0|1|8|16|24|31>;",
    "LOP32I.<AND|OR|XOR> R?, R?, #;",
    "XMAD R12, R0, R1, RZ; XMAD.MRG R13, R0, R1.H1, RZ; XMAD.PSL.CBCC R?, R0.H1, R13.H1, R12;",
    "I2F.F32.S16 R<8|9|10|11>, R?;",
    "<|@P0 |@!P1 >FADD<|.SAT> R<8|9|10|11>, <|->R<8|9|10|11>, <|->R<8|9|10|11>;",
    "<|@P0 |@!P1 >FMUL R<8|9|10|11>, R<8|9|10|11>, <-R8|-R9|R10|R11|0.5|-1|1>;",
    "FSETP.<LT|EQ|GE|NEU|NAN>.<AND|OR> P<0|1|2>, PT, <|->R<8|9|10|11>, R<8|9|10|11>, P<0|1|2>;",
    "F2I.S32.F32<|.TRUNC|.FLOOR> R?, <|->R<8|9|10|11>;",
};

std::string random_run(Dice& dice) {
    std::string text;
    for (int i = 0; i < 10; ++i)
        text += dice.below(3) ? from_the_table(dice) : dice.fill(patterns[dice.below(patterns.size())]);
    return text;
}

// Every other part may be skipped. The second half repeats for up to four turns, by lane, and calls a function twice.
std::string random_program(Dice& dice) {
    std::string text =
        "BRA $main; function:" + random_run(dice) + dice.fill("@<|!>P<0|1|2> RET;") + random_run(dice) + "RET;";
    text += "main: R2P PR, R0, 127; IADD RZ.CC, R1, R2;";
    for (int i = 0; i < 4; ++i) text += fmt::format("I2F.F32.S16 R{}, R{};", 8 + i, i);
    for (int part = 0; part < 4; ++part) {
        if (part == 2) text += "LOP32I.AND R14, R3, 3; again:";
        if (part % 2) text += dice.fill(fmt::format("@<|!>P<0|1|2> BRA $past{};", part));
        text += random_run(dice) + (part == 1 || part == 2 ? "CAL $function;" : "");
        // Keeps what is there from being overwritten unseen.
        text += fmt::format("past{}: P2R R12, PR, RZ, 127; P2R.B1 R12, CC, R12, 15;", part);
        for (int i = 0; i < 8; ++i)
            text += fmt::format("IADD3 R{0}, R{1}, {2}, R12;", 30 + i, i, part ? fmt::format("R{}", 30 + i) : "RZ");
    }
    text += "IADD32I R14, R14, -1; ISETP.GE.AND P6, PT, R14, RZ, PT; @P6 BRA $again;";
    for (int i = 0; i < 8; ++i) text += fmt::format("MOV R{}, R{};", i, 30 + i);
    return text;
}

TEST(MaxwellRandom, ProgramsGiveTheSameBitsHoweverTheyAreTranslated) {
    NEEDS(test::gpu().v10.shaderInt64);
    Dice dice;
    for (uint64_t left = test::rounds(6); left > 0 && !HasFailure(); --left) {
        const std::string text = random_program(dice);
        SCOPED_TRACE(text);
        const Words input = dice.words(size_t{8} * 64);
        test::expect_same_bits(kernel(text), [&](const Blob& spirv) {
            test::Job job;
            job.shader(Stage::compute, spirv);
            const test::Buffer rows = job.storage(0, 0, test::blob(input));
            job.dispatch(8);
            return rows.read<uint32_t>();
        });
    }
}

}  // namespace
}  // namespace dragoman::maxwell
