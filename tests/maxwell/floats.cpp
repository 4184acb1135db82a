// The models are the processor's own arithmetic, in the rounding mode that the instruction names.
#include <cfenv>

#include "models.hpp"

namespace dragoman::maxwell {
namespace {

float f(uint32_t word) { return std::bit_cast<float>(word); }
double d(uint32_t low, uint32_t high) { return std::bit_cast<double>(uint64_t{high} << 32 | low); }
uint32_t folded(double number) {
    const auto all = std::bit_cast<uint64_t>(number);
    return std::isnan(number) ? 0 : static_cast<uint32_t>(all) * 3 + static_cast<uint32_t>(all >> 32);
}
float flushed(float number) { return std::fpclassify(number) == FP_SUBNORMAL ? std::copysign(0.0F, number) : number; }
float saturated(float number) { return number > 0 ? std::min(number, 1.0F) : 0; }

template <class Work>
auto rounding(int mode, Work work) {
    std::fesetround(mode);
    const volatile auto result = work();
    std::fesetround(FE_TONEAREST);
    return result;
}
#define ROUNDED(mode, ...) rounding(mode, [&] { return __VA_ARGS__; })

double from_half(uint32_t half) {
    const int exponent = static_cast<int>(half >> 10 & 31);
    const double size = exponent == 31 ? (half & 1023 ? NAN : INFINITY)
                                       : std::ldexp((half & 1023) + (exponent ? 1024 : 0), std::max(exponent, 1) - 25);
    return half & 0x8000 ? -size : size;
}

// By search among all halves, with infinity standing at 65536.
uint32_t to_half(double number, int mode = FE_TONEAREST) {
    const uint32_t sign = std::signbit(number) ? 0x8000 : 0;
    const double size = std::fabs(number);
    if (!std::isfinite(size)) return std::isnan(size) ? 0x7fff : sign | 0x7c00;
    uint32_t below = 0;
    for (uint32_t step = 0x4000; step != 0; step /= 2)
        below += below + step < 0x7c00 && from_half(below + step) <= size ? step : 0;
    const double middle = (from_half(below) + std::min(from_half(below + 1), 65536.0)) / 2;
    const bool goes_up = mode == FE_TONEAREST ? size > middle || (size == middle && below % 2 == 1)
                                              : size != from_half(below) && mode == (sign ? FE_DOWNWARD : FE_UPWARD);
    return sign | (below + (goes_up ? 1 : 0));
}

bool same_float(uint32_t x, uint32_t y) { return x == y || (std::isnan(f(x)) && std::isnan(f(y))); }
bool same_number(uint32_t x, uint32_t y) { return same_float(x, y) || f(x) == f(y); }

const Words ordinary{0,          0x80000000, bits(1),    bits(-1.5F), bits(2.5F), 0x3f800001, 0xbf7fffff,
                     0x33800000, 0x4f000000, 0xcf000001, 0x7f800000,  0xff800000, 0x7fc00000};
const Words extreme{0,          0x80000000, 1,          0x807fffff, 0x00800000, 0x00ffffff, 0x1f800001, 0x33000001,
                    0x387fe000, bits(0.5F), 0xbf800001, 0x477ff000, 0x7f7fffff, 0xff800000, 0x7fc00000};

TEST(MaxwellFloats, ZeroTimesAnythingIsZeroWithFmz) {
    check({MODEL("FMUL.FMZ R0, R1, R2;", f(a) == 0 || f(b) == 0 ? 0 : bits(f(a) * f(b))),
           MODEL("FMUL32I.FMZ R0, R1, 0;", 0),
           MODEL("FFMA.FMZ R0, R1, R2, R3;", bits(f(a) == 0 || f(b) == 0 ? 0 + f(c) : std::fma(f(a), f(b), f(c))))},
          {0, 0x80000000, bits(2), bits(-3), 0x7f800000, 0xff800000, 0x7fc00000}, same_float);
}

TEST(MaxwellFloats, Modifiers) {
    check({MODEL("FADD.SAT R0, -|R1|, R2;", bits(saturated(f(b) - std::fabs(f(a))))),
           MODEL("FADD32I R0, |R1|, -2.5;", bits(std::fabs(f(a)) - 2.5F)),
           MODEL("FMUL.D8 R0, R1, -R2;", bits(f(a) / 8 * -f(b))),
           MODEL("MOV R0, R3; FFMA32I R0, -R1, 2, -R0;", bits(std::fma(-f(a), 2.0F, -f(c)))),
           MODEL("FMNMX R0, R1, -R2, !PT;", bits(std::fmax(f(a), -f(b)))),
           MODEL("FCMP.LTU R0, R1, R2, R3;", f(c) >= 0 ? b : a),
           MODEL("FSET.BF.NUM.AND R0, R1, R2, PT;", bits(std::isunordered(f(a), f(b)) ? 0 : 1)),
           MODEL("FADD RZ.CC, R1, -R2; CSET.BF.LEU.AND R0, CC, PT;", bits(f(a) - f(b) > 0 ? 0 : 1)),
           MODEL("F2F.F32.F32.SAT R0, -R1;", bits(saturated(-f(a))))},
          ordinary, same_number);
}

TEST(MaxwellFloats, ToIntegers) {
    check({MODEL("F2I.S32.F32 R0, R1;",
                 std::isnan(f(a)) ? 0 : std::llrint(std::clamp<double>(f(a), INT32_MIN, INT32_MAX))),
           MODEL("F2I.U32.F32.CEIL R0, -R1;", f(a) < 0 ? std::min<double>(std::ceil(-f(a)), UINT32_MAX) : 0),
           MODEL("F2I.S16.F32.FLOOR R0, |R1|;", std::isnan(f(a)) ? 0 : std::min(std::floor(std::fabs(f(a))), 32767.0F)),
           MODEL("F2I.U16.F16.TRUNC R0, R1.H1;", from_half(a >> 16) > 0 ? std::min(from_half(a >> 16), 65535.0) : 0)},
          ordinary);
}

TEST(MaxwellFloats, Roundings) {
    NEEDS(test::gpu().v10.shaderFloat64);
    check({MODEL("FADD.RM R0, R1, R2;", bits(ROUNDED(FE_DOWNWARD, f(a) + f(b)))),
           MODEL("FMUL.RP R0, R1, R2;", bits(ROUNDED(FE_UPWARD, f(a) * f(b)))),
           MODEL("FFMA R0, R1, R2, R3;", bits(std::fma(f(a), f(b), f(c)))),
           MODEL("FFMA.RZ R0, R1, R2, R3;", bits(ROUNDED(FE_TOWARDZERO, std::fma(f(a), f(b), f(c))))),
           MODEL("FFMA.RM R0, R1, R2, -R3;", bits(ROUNDED(FE_DOWNWARD, std::fma(f(a), f(b), -f(c))))),
           MODEL("FADD.FTZ R0, R1, R2;", bits(flushed(flushed(f(a)) + flushed(f(b))))),
           MODEL("FSET.BF.LT.AND R0, R1, R2, PT;", bits(f(a) < f(b) ? 1 : 0)),
           MODEL("FSET.BF.EQ.FTZ.AND R0, R1, R2, PT;", bits(flushed(f(a)) == flushed(f(b)) ? 1 : 0)),
           MODEL("F2F.F32.F32.CEIL R0, R1;", bits(std::ceil(f(a)))),
           MODEL("F2F.F32.F64.RP R0, R2;", bits(ROUNDED(FE_UPWARD, static_cast<float>(d(b, c))))),
           MODEL("I2F.F32.S32.RM R0, R1;", bits(ROUNDED(FE_DOWNWARD, static_cast<float>(static_cast<int32_t>(a))))),
           MODEL("I2F.F32.U32.RP R0, -R1;", bits(ROUNDED(FE_UPWARD, static_cast<float>(-int64_t{a})))),
           MODEL("I2F.F32.U64.RZ R0, R2;", bits(ROUNDED(FE_TOWARDZERO, static_cast<float>(uint64_t{c} << 32 | b))))},
          extreme, same_float);
}

// The operands are (R1, R1), (R2, R3) and (R3, R2), and the result is folded into a word.
#define DOUBLES(code)                                      \
    "MOV R4, R1; MOV R5, R1; MOV R6, R3; MOV R7, R2;" code \
    "IMAD R0, R4, 3, R5; DSETP.NAN.AND P0, PT, R4, R4, PT; @P0 MOV R0, RZ;"

TEST(MaxwellFloats, Doubles) {
    NEEDS(test::gpu().v10.shaderFloat64);
    check(
        {MODEL(DOUBLES("DFMA R4, R4, R2, R6;"), folded(std::fma(d(a, a), d(b, c), d(c, b)))),
         MODEL(DOUBLES("DFMA.RM R4, R4, -R2, R6;"), folded(ROUNDED(FE_DOWNWARD, std::fma(d(a, a), -d(b, c), d(c, b))))),
         MODEL(DOUBLES("DADD.RP R4, R4, -|R2|;"), folded(ROUNDED(FE_UPWARD, d(a, a) - std::fabs(d(b, c))))),
         MODEL(DOUBLES("DMUL.RZ R4, R4, R2;"), folded(ROUNDED(FE_TOWARDZERO, d(a, a) * d(b, c)))),
         MODEL(DOUBLES("F2F.F64.F64.ROUND R4, R2;"), folded(std::nearbyint(d(b, c)))),
         MODEL(DOUBLES("I2F.F64.S64.RP R4, R2;"),
               folded(ROUNDED(FE_UPWARD, static_cast<double>(std::bit_cast<int64_t>(d(b, c)))))),
         MODEL("F2I.S32.F64.TRUNC R0, R2;",
               std::isnan(d(b, c)) ? INT32_MIN
                                   : static_cast<int32_t>(std::clamp<double>(d(b, c), INT32_MIN, INT32_MAX)))},
        {0, 1, 0x80000000, 0x800fffff, 0x00100000, 0x1ff00001, 0x3ca00000, 0x3ff00000, 0xbfefffff, 0x40040000,
         0x43300001, 0x7fefffff, 0xfff00000, 0xffffffff});
}

TEST(MaxwellFloats, NoFlushingBesideADouble) {
    NEEDS(test::gpu().v10.shaderFloat64);
    check({MODEL("F2F.FTZ.F64.F32 R4, R1; F2F.FTZ.F32.F64 R0, R4;", a)}, extreme, same_float);
    check({MODEL("F2I.S16.F64 R0, R2;", 0)}, {0, 0x7ff80000});
}

TEST(MaxwellFloats, ToHalves) {
    NEEDS(test::gpu().v10.shaderFloat64);
    check(
        {MODEL("F2F.F16.F32 R0, R1;", to_half(f(a))), MODEL("F2F.F16.F32.RZ R0, R1;", to_half(f(a), FE_TOWARDZERO)),
         MODEL("F2F.F16.F32.RM R0, -R1;", to_half(-f(a), FE_DOWNWARD)), MODEL("F2F.F16.F64 R0, R2;", to_half(d(b, c))),
         MODEL("I2F.F16.S16.RP R0, R1;", to_half(static_cast<int16_t>(a), FE_UPWARD)),
         MODEL("F2F.F16.F16.FLOOR R0, R1.H1;", to_half(std::floor(from_half(a >> 16))))},
        extreme);
}

double low(uint32_t word) { return from_half(word & 0xffff); }
double high(uint32_t word) { return from_half(word >> 16); }
uint32_t both(double first, double second) { return to_half(first) | to_half(second) << 16; }

const std::vector<Model> on_halves{
    MODEL("HADD2 R0, -R1, |R2.H1_H1|;", both(std::fabs(high(b)) - low(a), std::fabs(high(b)) - high(a))),
    MODEL("MOV R0, R3; HADD2.MRG_H1 R0, R1, 2, -0.5;", (c & 0xffff) | to_half(high(a) + 2) << 16),
    MODEL("HADD2_32I R0, -R1.H0_H0, 3, 0.25;", both(0.25 - low(a), 3 - low(a))),
    MODEL("HMUL2.F32 R0, R1, -R2; F2F.F16.F32 R0, R0;", to_half(low(a) * -low(b))),
    MODEL("HMUL2.FMZ R0, R1, RZ;", 0),
    MODEL("HMUL2.SAT R0, |R1|, 0.5, 4;", both(saturated(static_cast<float>(std::fabs(low(a)) * 4)),
                                              saturated(static_cast<float>(std::fabs(high(a)) / 2)))),
    MODEL("HMUL2_32I R0, R1, -2, 2;", both(low(a) * 2, high(a) * -2)),
    MODEL("HFMA2 R0, R1, 2, 1, -R3.H0_H0;", both(low(a) - low(c), high(a) * 2 - low(c))),
    MODEL("MOV R0, R3; HFMA2_32I R0, R1, 1, 2, R0;", both(low(a) * 2 + low(c), high(a) + high(c))),
    MODEL("HSET2.BF.LT.AND R0, R1, R2, PT;", both(low(a) < low(b), high(a) < high(b))),
    MODEL("HSETP2.NEU.H_AND.AND P0, P1, R1, R2, PT; P2R R0, PR, RZ, 3;",
          low(a) != low(b) && high(a) != high(b) ? 1 : 2)};

TEST(MaxwellFloats, PairsOfHalves) { check(on_halves, {0, 0x3c00bc00, 0x42003800, 0x7c004500, 0x7e00fc00}); }

TEST(MaxwellFloats, PairsOfHalvesAtTheEdges) {
    std::vector<Model> models = on_halves;
    models.push_back(MODEL("HFMA2 R0, R1, R2, R3;", both(low(a) * low(b) + low(c), high(a) * high(b) + high(c))));
    models.push_back(MODEL("HADD2 R0, R1.F32, RZ;", both(from_half(to_half(f(a), FE_TOWARDZERO)) + 0.0,
                                                         from_half(to_half(f(a), FE_TOWARDZERO)) + 0.0)));
    check(models, {0, 0x00018001, 0x03ff0400, 0x3c01bbff, 0x3e003c01, 0x10001001, 0x7bff6801, 0x7c004500, 0x7e00fc00});
}

}  // namespace
}  // namespace dragoman::maxwell
