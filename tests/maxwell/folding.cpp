// Code that the builder rewrites, or leaves unmade until it is read, next to code that only looks like it.
#include <cmath>

#include "models.hpp"

namespace dragoman::maxwell {
namespace {

const Words numbers{0, 1, 3, 0xffff, 0x10001, 0x0fffffff, 0x3fffffff, 0x80000000, 0xfedc9a78, 0xffffffff};

TEST(MaxwellFolding, ShiftsOfSumsWrapAround) {
    check({MODEL("ISCADD R4, R1, 12, 4; SHR.U32 R0, R4, 2;", ((a << 4) + 12) >> 2),
           MODEL("ISCADD R4, R1, 16, 4; SHR.U32 R0, R4, 2;", ((a << 4) + 16) >> 2),
           MODEL("ISCADD R4, R1, 132, 4; SHR.U32 R0, R4, 4;", ((a << 4) + 132) >> 4),
           MODEL("ISCADD R4, R1, 132, 4; SHR.U32 R0, R4, 2;", ((a << 4) + 132) >> 2),
           MODEL("ISCADD R4, R1, 7, 1; SHR.U32 R0, R4, 2;", ((a << 1) + 7) >> 2),
           MODEL("ISCADD R4, R1, -3, 2; SHR.U32 R0, R4, 2;", ((a << 2) - 3) >> 2),
           MODEL("LOP.AND R4, R1, 0xfffc; IADD R4, R4, 41; SHR.U32 R0, R4, 2;", ((a & 0xfffc) + 41) >> 2),
           MODEL("LOP.AND R4, R1, 0xfffe; IADD R4, R4, 42; SHR.U32 R0, R4, 2;", ((a & 0xfffe) + 42) >> 2),
           MODEL("LOP.AND R4, R1, 0xfffc; IADD R4, R4, -4; SHR.U32 R0, R4, 2;", ((a & 0xfffc) - 4) >> 2),
           MODEL("IADD R4, R1, R1; IADD R4, R4, R4; SHR.U32 R0, R4, 1;", (4 * a) >> 1),
           MODEL("IADD RZ.CC, R1, R1; IADD.X R0, R2, R2;", 2 * b + (a >> 31))},
          numbers);
}

TEST(MaxwellFolding, ChoicesWithinChoices) {
    check({MODEL("ISET.LT.U32.AND R4, R1, R2, PT; ICMP.NE.U32 R0, R4, RZ, R3;", c != 0 && a < b ? ~0U : 0),
           MODEL("ISET.LT.U32.AND R4, R1, R2, PT; MOV R5, -1; ICMP.NE.U32 R0, R5, R4, R3;", c != 0 || a < b ? ~0U : 0),
           MODEL("ISET.LT.U32.AND R4, R1, R2, PT; ICMP.NE.U32 R0, RZ, R4, R3;", c == 0 && a < b ? ~0U : 0)},
          numbers);
}

TEST(MaxwellFolding, OnlyWhatCommutesIsSharedInEitherOrder) {
    check({MODEL("IADD R4, R1, -R2; IADD R5, R2, -R1; LOP.OR R0, R4, R5;", (a - b) | (b - a)),
           MODEL("IMUL R4, R1, R2; IMUL R5, R2, R1; IADD3 R0, R4, R5, R3;", 2 * a * b + c)},
          numbers);
}

TEST(MaxwellFolding, RootsOfSums) {
    const auto real = [](uint32_t bits) { return std::bit_cast<float>(bits); };
    const auto word = [](float number) { return std::bit_cast<uint32_t>(number); };
    const auto root = [&](float sum) { return word(std::sqrt(std::fabs(sum))); };
    check({{"FMUL R4, R1, R1; FFMA R4, R2, R2, R4; MUFU.SQRT R0, |R4|;",
            [&](uint32_t a, uint32_t b, uint32_t) { return root(real(a) * real(a) + real(b) * real(b)); }},
           {"FMUL R4, R1, R3; FFMA R4, R2, R2, R4; MUFU.SQRT R0, |R4|;",
            [&](uint32_t a, uint32_t b, uint32_t c) { return root(real(a) * real(c) + real(b) * real(b)); }},
           {"FMUL R4, R1, R1; FFMA R4, R2, R3, R4; MUFU.SQRT R0, |R4|;",
            [&](uint32_t a, uint32_t b, uint32_t c) { return root(real(a) * real(a) + real(b) * real(c)); }}},
          {word(0), word(-0.0F), word(3), word(-4), word(12)},
          [](uint32_t found, uint32_t expected) { return found - expected + 4 <= 8; });
}

TEST(MaxwellFolding, PartsOfProductsThatAreReadLater) {
    const char* const after_a_branch = R"(XMAD R4, R1, R2, R3; XMAD.MRG R5, R1, R2.H1, RZ; R2P PR, R3, 1;
                                          @P0 BRA $joined; XMAD.PSL.CBCC R4, R1.H1, R5.H1, R4;
                                          joined: MOV R0, R4;)";
    const char* const in_a_loop = R"(XMAD.MRG R5, R1, R2.H1, RZ; MOV R4, R3; MOV R6, 3;
                                     again: XMAD.PSL.CBCC R4, R1.H1, R5.H1, R4; XMAD R4, R1, R2, R4;
                                     XMAD R4, R6, R6, R4; IADD R6, R6, -1; ISETP.NE.AND P0, PT, R6, RZ, PT;
                                     @P0 BRA $again; MOV R0, R4;)";
    check({MODEL(after_a_branch, c & 1 ? (a & 0xffff) * (b & 0xffff) + c : a * b + c),
           MODEL(in_a_loop, 3 * a * b + c + 14),
           MODEL("XMAD R0, R1, R2, RZ; MOV R1, RZ; R2P PR, R3, 1; @P0 XMAD R0, R2, R2, R0;",
                 (a & 0xffff) * (b & 0xffff) + (c & 1 ? (b & 0xffff) * (b & 0xffff) : 0)),
           MODEL("XMAD R4, R1, R2, RZ; XMAD R0, R4, R4, R4;",
                 (a * b & 0xffff) * (a * b & 0xffff) + (a & 0xffff) * (b & 0xffff))},
          numbers);
}

TEST(MaxwellFolding, APartThatCancelsOutStaysInItsBranch) {
    // R7 is R3 again, as the low term of R1 * R2 on top of R6. The product after the branch has no R6.
    const char* const code = R"(ISETP.EQ.AND P0, PT, R3, RZ, PT; @P0 BRA $joined;
                                XMAD R5, R1, R2, RZ; IADD R6, R3, -R5; XMAD R7, R1, R2, R6; MOV R0, R7;
                                joined: XMAD.PSL R4, R1.H1, R2, R3; XMAD.PSL R4, R1, R2.H1, R4; IADD R0, R0, R4;)";
    check({MODEL(code, 2 * c + a * b - (a & 0xffff) * (b & 0xffff))}, numbers);
}

TEST(MaxwellFolding, LoopsKeepWhatWideResultsWrite) {
    // R5 is read before the conversion writes it, as the high word of 2.0 and then of 1.0.
    const char* const code = R"(MOV R5, R1; MOV R6, 2;
                                again: IADD R0, R0, R5; I2F.F64.S32 R4, R6; IADD R6, R6, -1;
                                ISETP.GE.AND P0, PT, R6, RZ, PT; @P0 BRA $again;)";
    check({MODEL(code, a + 0x40000000 + 0x3ff00000)}, {0, 7});
}

}  // namespace
}  // namespace dragoman::maxwell
