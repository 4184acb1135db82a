#include <algorithm>

#include "models.hpp"

namespace dragoman::maxwell {
namespace {

const Words edges{0,      1,      5,          31,         32,         40,         64,        0x0804,
                  0x141c, 0xffff, 0x8001007f, 0x7fffffff, 0x80000000, 0xfedc9a78, 0xffffffff};

int64_t s(uint32_t word) { return static_cast<int32_t>(word); }
uint64_t u(uint32_t word) { return word; }
uint64_t pair(uint32_t low, uint32_t high) { return u(high) << 32 | low; }
int64_t part(uint32_t word, unsigned first, unsigned count) { return sign_extend(word >> first, count); }
int64_t clamped(int64_t number, int64_t least = INT32_MIN, int64_t most = INT32_MAX) {
    return std::clamp(number, least, most);
}
uint32_t mask(bool truth) { return truth ? ~0U : 0; }

// As P2R gives them: zero, sign, carry, overflow.
uint32_t flags(uint64_t unsigned_sum, int64_t signed_sum) {
    const auto word = static_cast<uint32_t>(unsigned_sum);
    return (word == 0 ? 1 : 0) | word >> 31 << 1 | (unsigned_sum >> 32 ? 4 : 0) | (signed_sum != s(word) ? 8 : 0);
}

// Bit by bit, as PTX defines bfe and bfi.
uint32_t extracted(uint32_t word, uint32_t control, bool is_signed) {
    const uint32_t first = control & 255;
    const uint32_t count = control >> 8 & 255;
    const uint32_t sign = is_signed && count != 0 ? word >> std::min(first + count - 1, 31U) & 1 : 0;
    uint32_t result = 0;
    for (uint32_t i = 0; i < 32; ++i) result |= (i < count && first + i < 32 ? word >> (first + i) & 1 : sign) << i;
    return result;
}

uint32_t inserted(uint32_t value, uint32_t control, uint32_t base) {
    for (uint32_t i = 0, at = control & 255; i < (control >> 8 & 255) && at < 32; ++i, ++at)
        base = (base & ~(1U << at)) | (value >> i & 1) << at;
    return base;
}

uint32_t permuted(uint32_t low, uint32_t selector, uint32_t high) {
    uint32_t result = 0;
    for (uint32_t i = 0; i < 4; ++i) {
        const uint32_t byte = field(pair(low, high), 8 * field(selector, 4 * i, 3), 8);
        result |= (selector >> 4 * i & 8 ? (byte & 128 ? 255 : 0) : byte) << 8 * i;
    }
    return result;
}

uint32_t reversed(uint32_t word) {
    uint32_t result = 0;
    for (int i = 0; i < 32; ++i) result = result << 1 | (word >> i & 1);
    return result;
}

TEST(MaxwellIntegers, Sums) {
    check({MODEL("IADD.SAT R0, R1, -R2;", clamped(s(a) - s(b))), MODEL("IADD.PO R0, R1, R2;", a + b + 1),
           MODEL("IADD32I.PO R0, R1, 0x12345678;", a + 0x12345679), MODEL("IADD32I R0, -R1, 7;", 7 - a),
           MODEL("IADD RZ.CC, R1, R2; P2R R0, CC, RZ, 15;", flags(u(a) + b, s(a) + s(b))),
           MODEL("IADD RZ.CC, R1, -R2; P2R R0, CC, RZ, 15;", flags(u(a) + ~b + 1, s(a) - s(b))),
           MODEL("IADD RZ.CC, R1, -R2; IADD.X R0, R3, -R1;", (pair(a, c) - pair(b, a)) >> 32),
           MODEL("IADD RZ.CC, R1, R2; IADD.X RZ.CC, R2, R3; IADD.X R0, RZ, RZ;", (((u(a) + b) >> 32) + b + c) >> 32),
           MODEL("IADD3 R0, R1.H1, -R2.H0, R3;", (a >> 16) - (b & 0xffff) + c),
           MODEL("IADD3.LS R0, R1, R2, -R3;", ((a + b) << 16) - c),
           MODEL("IADD3.RS R0, R1, R2, R3;", ((u(a) + b) >> 16) + c),
           MODEL("IADD3 RZ.CC, R1, R2, R3; IADD3.X R0, RZ, RZ, RZ;", (u(a) + b + c) >> 32),
           MODEL("IADD3 RZ.CC, R1, -R2, R3; IADD3.X R0, RZ, -RZ, RZ;", (u(a) - b + c) >> 32),
           MODEL("ISCADD.PO R0, R1, R2, 3;", a * 8 + b + 1), MODEL("ISCADD32I R0, R1, -9, 4;", a * 16 - 9),
           MODEL("LEA RZ.CC, -R1, R2, 3; LEA.HI.X R0, -R1, RZ, R3, 3;", (b - (pair(a, c) << 3)) >> 32),
           MODEL("IMNMX.XHI RZ.CC, R1, R2, PT; IMNMX.U32.XMED RZ.CC, R2, R3, PT; IMNMX.U32.XLO R0, R3, R1, PT;",
                 std::tuple(s(a), b, c) < std::tuple(s(b), c, a) ? c : a),
           MODEL("ISETP.LT.AND P0, PT, R3, RZ, PT; IMNMX R0, R1, R2, P0;",
                 s(c) < 0 ? std::min(s(a), s(b)) : std::max(s(a), s(b)))},
          edges);
}

TEST(MaxwellIntegers, Products) {
    check({MODEL("IMUL.S32.U32.HI R0, R1, R2;", s(a) * static_cast<int64_t>(b) >> 32),
           MODEL("IMUL32I.U32.S32.HI R0, R1, -3;", static_cast<int64_t>(a) * -3 >> 32),
           MODEL("IMAD R0, -R1, R2, R3;", c - a * b), MODEL("IMAD.PO R0, R1, R2, R3;", a * b + c + 1),
           MODEL("IMAD RZ.CC, R1, R2, R3; IMAD.U32.U32.HI.X R0, R1, R2, RZ;", (u(a) * b + c) >> 32),
           MODEL("MOV R0, R3; IMAD32I R0, R1, 0x10001, -R0;", a * 0x10001 - c),
           MODEL("IMADSP.S16H1.U24.S24 R0, R1, R2, R3;", part(a, 16, 16) * (b & 0xffffff) + part(c, 0, 24)),
           MODEL("XMAD.S16.U16.CLO R0, R1.H1, R2, R3;", part(a, 16, 16) * (b & 0xffff) + (c & 0xffff)),
           MODEL("XMAD.PSL.MRG R0, R1, R2.H1, R3;", (c & 0xffff) | b << 16),
           MODEL("IADD RZ.CC, R1, R2; XMAD.X R0, R1, R2, R3;", (a & 0xffff) * (b & 0xffff) + c + ((u(a) + b) >> 32))},
          edges);
}

TEST(MaxwellIntegers, ProductsInPartsInAnyOrder) {
    check({MODEL("XMAD.PSL R4, R1.H1, R2, R3; XMAD R4, R2, R1, R4; XMAD.PSL R0, R2.H1, R1, R4;", a * b + c),
           MODEL("XMAD.MRG R5, R1, R2.H1, RZ; XMAD.PSL.CBCC R4, R1.H1, R5.H1, R3; XMAD R0, R1, R2, R4;", a * b + c),
           // These only look like one.
           MODEL("XMAD R4, R1, R2, RZ; XMAD.PSL R4, R1.H1, R2, R4; XMAD.PSL R0, R1.H1, R2, R4;",
                 (a & 0xffff) * (b & 0xffff) + ((a >> 16) * b << 17)),
           MODEL("XMAD R4, R1, R2, RZ; XMAD.MRG R5, R1, R2.H1, R3; XMAD.PSL.CBCC R0, R1.H1, R5.H1, R4;",
                 a * b + (c << 16))},
          edges);
}

TEST(MaxwellIntegers, ShiftsAndFields) {
    check({MODEL("SHL R0, R1, R2;", b < 32 ? a << b : 0), MODEL("SHR R0, R1, R2;", s(a) >> std::min(b, 63U)),
           MODEL("SHR.U32.W.BREV R0, R1, R2;", reversed(a) >> b % 32),
           MODEL("SHF.L R0, R1, R2, R3;", pair(a, c) << std::min(b, 32U) >> 32),
           MODEL("SHF.R.W R0, R1, R2, R3;", pair(a, c) >> b % 32),
           MODEL("SHF.L.U64 R0, R1, R2, R3;", b < 64 ? pair(a, c) << b >> 32 : 0),
           MODEL("SHF.R.S64 R0, R1, R2, R3;", static_cast<int64_t>(pair(a, c)) >> std::min(b, 63U)),
           MODEL("SHF.R.W.U64.HI R0, R1, R2, R3;", pair(a, c) >> b % 64 >> 32),
           MODEL("BFE R0, R1, R2;", extracted(a, b, true)), MODEL("BFE.U32 R0, R1, R2;", extracted(a, b, false)),
           MODEL("BFI R0, R1, R2, R3;", inserted(a, b, c)),
           MODEL("FLO.SH R0, ~R1;", a == 0 || a == ~0U ? -1 : std::countl_zero(s(a) < 0 ? ~a : a)),
           MODEL("POPC R0, ~R1;", 32 - std::popcount(a)), MODEL("PRMT R0, R1, R2, R3;", permuted(a, b, c)),
           MODEL("PRMT.F4E R0, R1, R2, R3;", pair(a, c) >> 8 * (b % 4)),
           MODEL("LOP.XOR.Z P0, RZ, ~R1, R2; SEL R0, R3, 9, P0;", ~a == b ? c : 9),
           MODEL("LOP32I.OR R0, ~R1, 0xf0.INV;", ~a | ~0xf0U)},
          edges);
}

TEST(MaxwellIntegers, EveryLookUpTable) {
    // With these operands, each byte of the result is the table itself.
    std::string body;
    for (uint32_t table = 0; table < 256; ++table)
        body += fmt::format("LOP3.LUT R4, R1, R2, R3, {}; LOP32I.XOR R4, R4, {}; LOP.OR R0, R0, R4; IADD R5, R5, 1;",
                            table, table * 0x01010101);
    const Words result = run(body, {{0, 0xf0f0f0f0, 0xcccccccc, 0xaaaaaaaa}})[0];
    EXPECT_EQ(result[0], 0U);
    EXPECT_EQ(result[5], 256U);
}

TEST(MaxwellIntegers, Conversions) {
    check({MODEL("I2I.S8.S32.SAT R0, -R1;", clamped(-s(a), -128, 127)),
           MODEL("I2I.U16.S16.SAT R0, R1.H1;", clamped(part(a, 16, 16), 0, 65535)),
           MODEL("I2I.S32.S32.SAT R0, |R1|;", clamped(std::abs(s(a)))), MODEL("I2I.S8.S32 R0, R1;", a & 0xff),
           MODEL("I2I.S16.U8 R0, -R1.B3;", (0 - (a >> 24)) & 0xffff),
           MODEL("I2F.F32.S8 R0, |R1.B3|;", bits(static_cast<float>(static_cast<int8_t>(std::abs(part(a, 24, 8)))))),
           MODEL("I2F.F32.S16 R0, -R1.H1;", bits(static_cast<float>(static_cast<int16_t>(-part(a, 16, 16))))),
           MODEL("I2F.F32.S32 R0, -R1;", bits(static_cast<float>(s(0 - a))))},
          edges);
    NEEDS(test::gpu().v10.shaderInt64);
    EXPECT_THAT(run("I2F.F32.S64 R0, -3; I2F.F32.S64 R1, |R2|;", {{0, 0, 0, 0x80000000}})[0],
                testing::ElementsAre(bits(-0x3p32F), bits(-0x1p63F), 0, 0x80000000, 0, 0, 0, 0));
}

TEST(MaxwellIntegers, AThreeWaySumKeepsBothCarries) {
    check({MODEL("IADD3 RZ.CC, R1, R2, R3; P2R R0, CC, RZ, 12;", (u(a) + b) >> 32 << 3 | (u(a + b) + c) >> 32 << 2),
           MODEL("IADD3 RZ.CC, -R1, -R2, R3; IADD3.X R0, -RZ, -RZ, RZ;", (u(c) - a - b) >> 32),
           MODEL("IADD3 RZ.CC, R1, R2, R3; IADD3.X RZ.CC, R3, R1, R2; IADD3.X R0, RZ, RZ, RZ;",
                 (((u(a) + b + c) >> 32) + a + b + c) >> 32)},
          edges);
}

// The flags are in R3, and need not be those of any subtraction.
TEST(MaxwellIntegers, ExtendedComparisonsGoOnWithTheDifference) {
    static constexpr auto is_zero = [](uint32_t a, uint32_t b, uint32_t c) { return a + ~b + c / 4 % 2 == 0 && c % 2; };
    static constexpr auto is_less = [](int64_t a, int64_t b, uint32_t c) { return a - b - 1 + c / 4 % 2 < 0; };
    check({MODEL("R2P CC, R3, 15; ISET.EQ.X.AND R0, R1, R2, PT;", mask(is_zero(a, b, c))),
           MODEL("R2P CC, R3, 15; ISET.NE.U32.X.AND R0, R1, R2, PT;", mask(!is_zero(a, b, c))),
           MODEL("R2P CC, R3, 15; ISET.GE.U32.X.AND R0, R1, R2, PT;", mask(!is_less(a, b, c))),
           MODEL("R2P CC, R3, 15; ISETP.GT.X.AND P0, PT, R1, R2, PT; SEL R0, RZ, -1, !P0;",
                 mask(!is_less(s(a), s(b), c) && !is_zero(a, b, c)))},
          {0, 1, 4, 5, 0x7fffffff, 0x80000000, 0xffffffff});
}

TEST(MaxwellIntegers, TestsEveryStateOfTheFlags) {
    // A bit for each state: zero counts 1, sign 2, carry 4 and overflow 8.
    const std::map<std::string, uint32_t> tables{
        {"LT", 0xbb44},  {"EQ", 0x2222},     {"LE", 0x3366},  {"GT", 0x4411},  {"NE", 0x5555},
        {"GE", 0xcc33},  {"NUM", 0x7777},    {"NAN", 0x8888}, {"LTU", 0x33cc}, {"EQU", 0xaaaa},
        {"LEU", 0xbbee}, {"GTU", 0xcc99},    {"NEU", 0xdddd}, {"GEU", 0x44bb}, {"CSM_TA", 0},
        {"CSM_TR", 0},   {"CSM_MX", 0xffff}, {"FCSM_TA", 0},  {"FCSM_TR", 0},  {"FCSM_MX", 0xffff}};
    std::vector<Words> states;
    for (uint32_t state = 0; state < 16; ++state) states.push_back({0, state});
    for (const auto& [name, expected] : tables) {
        uint32_t table = 0;
        for (const Words& row : run(fmt::format("R2P CC, R1, 15; CSET.{}.AND R0, CC, PT;", name), states))
            table |= (row[0] & 1) << row[1];
        EXPECT_EQ(table, expected) << name;
    }
}

TEST(MaxwellIntegers, Predicates) {
    check({MODEL("IADD RZ.CC, R1, -R2; ISET.LE.X.AND R0, R3, R1, PT;",
                 mask(static_cast<int64_t>(pair(a, c)) <= static_cast<int64_t>(pair(b, a)))),
           MODEL("IADD RZ.CC, R1, -R2; CSET.GT.AND R0, CC, PT;", mask(s(a) > s(b) && a - b != 0)),
           MODEL("IADD RZ.CC, R1, -R2; CSET.BF.LS.AND R0, CC, PT;", a <= b ? bits(1) : 0),
           MODEL("IADD RZ.CC, R1, R2; CSETP.OFT.XOR PT, P1, CC, PT; SEL R0, R3, RZ, P1;",
                 s(a) + s(b) != s(a + b) ? c : 0),
           MODEL("R2P PR, R1, 0x7f; R2P PR, R2.B1, R3; P2R.B2 R0, PR, R1, 0x3f;",
                 (a & ~0x3f0000U) | (((a & ~c) | (b >> 8 & c)) & 0x3f) << 16),
           MODEL("R2P CC, R1, 15; CSET.RLE.AND R0, CC, PT;", mask(a & 3)),
           MODEL("R2P PR, R1, 7; PSET.XOR.OR R0, P0, !P1, P2;", mask((a & 1) == (a >> 1 & 1) || a & 4)),
           MODEL("R2P PR, R1, 7; PSETP.OR.XOR P3, P4, P0, P1, P2; P2R R0, PR, RZ, 0x18;",
                 ((a | a >> 1) ^ a >> 2) % 2 << 3 | ((~a | a >> 1) ^ a >> 2) % 2 << 4),
           MODEL("ICMP.LE R0, R1, R2, R3;", s(c) <= 0 ? a : b)},
          edges);
}

TEST(MaxwellIntegers, Video) {
    NEEDS(test::gpu().v10.shaderInt64);
    check({MODEL("VADD.S32.U16.SAT R0, -R1, R2.H1, RZ;", clamped((b >> 16) - s(a))),
           MODEL("VADD.UD.U8.U8.PO.SAT.MRG_8B2 R0, R1.B3, R2, R3;",
                 (c & 0xff00ffff) | std::min((a >> 24) + b % 256 + 1, 255U) << 16),
           MODEL("VABSDIFF.S16.S16.MAX R0, R1, -7, R3;", std::max<int64_t>(std::abs(part(a, 0, 16) + 7), c)),
           MODEL("VMNMX.U32.U32.MX.MIN R0, R1, R2, R3;", std::min(s(std::max(a, b)), s(c))),
           MODEL("VMNMX.U32.S32.MRG_16L R0, R1, R2, R3;", (c & 0xffff0000) | (std::min<int64_t>(a, s(b)) & 0xffff)),
           MODEL("VSHL.UD.U32.U32.SAT R0, R1, R2, RZ;", std::min<uint64_t>(u(a) << std::min(b, 32U), UINT32_MAX)),
           MODEL("VSHR.S16.U8.W.ACC R0, R1.H1, R2, R3;", (part(a, 16, 16) >> b % 32) + c),
           MODEL("VABSDIFF4.ACC R0, R1, -2, R3;", c + std::abs(part(a, 0, 8) + 2) + std::abs(part(a, 8, 8) + 2) +
                                                      std::abs(part(a, 16, 8) + 2) + std::abs(part(a, 24, 8) + 2)),
           MODEL("VSET.GE.S32.U32.ACC R0, R1, R2, R3;", c + (s(a) >= b ? 1 : 0)),
           MODEL("VSETP.GT.S8.U16.AND P0, PT, R1.B2, R2, PT; SEL R0, R3, 9, P0;", part(a, 16, 8) > b % 65536 ? c : 9),
           MODEL("VMAD.SHR_15.SAT R0, R1, R2, -R3;", clamped((s(a) * s(b) - s(c)) >> 15)),
           MODEL("VMAD.U32.U32.PO.SHR_7 R0, R1, R2, R3;", (u(a) * b + c + 1) >> 7),
           MODEL("VABSDIFF4.S8.U8.Y R0, R1.3333, R2, R3;",
                 (c & 0xffff00ff) | (std::abs(part(a, 24, 8) - field(b, 8, 8)) & 255) << 8)},
          edges);
}

}  // namespace
}  // namespace dragoman::maxwell
