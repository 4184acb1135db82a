// The PS4 Pro's instructions on edge values. The results are worked out from AMD's GFX9 manual.
#include "pro.hpp"

#include <cmath>

#include "support/trials.hpp"

namespace dragoman::test::pro {
namespace {

constexpr uint32_t old = 0xdeadbeef, old_high = 0xdead0000;

// v8 starts as `old`.
Case gives(uint32_t expected, const std::string& text, Words inputs) {
    return {"v_mov_b32 v8, 0xdeadbeef;" + text, std::move(inputs), {expected}};
}

// Of an instruction that writes the low half.
Case gives_half(uint32_t expected, const std::string& text, Words inputs) {
    return gives(old_high | expected, text, std::move(inputs));
}

const std::string vcc_to_v8 = "v_cndmask_b32_e64 v8, 0, 1, vcc";

TEST(GcnPro, ThreeIntegerOperands) {
    check({
        gives(0x35, vop3(838), {0x10000003, 32 + 4, 5}),  // v_lshl_add_u32
        gives(0x50, vop3(839), {0x10000003, 2, 32 + 4}),  // v_add_lshl_u32
        gives(6, vop3(877), {0xffffffff, 3, 4}),          // v_add3_u32
        gives(0x31, vop3(879), {3, 32 + 4, 0x11}),        // v_lshl_or_b32
        gives(0x0f1, vop3(881), {0xff0, 0x0ff, 0x11}),    // v_and_or_b32
        gives(0x137, vop3(882), {0x103, 0x16, 0x22}),     // v_or3_b32
        gives(6, vop3(877, {.clamp = 1, .omod = 1}), {0xffffffff, 3, 4}),
        gives(0x80000007, vop3(882, {.abs = 1, .neg = 2}), {0x80000001, 2, 4}),
        gives(7, vop3(882, {.abs = 1, .neg = 2}), {0x80000001, 0x80000002, 4}),
        // v_sub_co_u32
        {vop3(784, {.carry = 30}) + "v_cndmask_b32_e64 v9, 0, 1, s[30:31]", {2, 5}, {~2U, 1}},
        {vop3(784, {.carry = vcc}) + "v_cndmask_b32_e64 v9, 0, 1, vcc", {5, 5}, {0, 0}},
    });
}

TEST(GcnPro, ClampSaturatesIntegers) {
    const Fields carrying{.clamp = 1, .carry = vcc};
    const Fields clamped{.clamp = 1};
    check({
        {vop3(293, carrying) + "v_cndmask_b32_e64 v9, 0, 1, vcc", {0xfffffff0, 0x20}, {0xffffffff, 1}},  // v_add_i32
        gives(0x80000001, vop3(293, carrying), {0x7fffffff, 2}),
        gives(0, vop3(294, carrying), {2, 5}),  // v_sub_i32
        gives(3, vop3(295, carrying), {2, 5}),  // v_subrev_i32
        gives(0, vop3(784, carrying), {2, 5}),
        gives(0x80000000, vop3(265, clamped), {0x800000, 0x7fffff}),  // v_mul_i32_i24
        gives(0xffffffff, vop3(267, clamped), {0x10000, 0x10000}),    // v_mul_u32_u24
        gives(0x7fffffff, vop3(322, clamped), {2, 3, 0x7ffffffc}),    // v_mad_i32_i24
        gives(0x7fffffff, vop3(322, clamped), {0x8000, 0x10000, 0xffffffff}),
        gives(~9U, vop3(322, clamped), {0xfffffe, 3, ~3U}),
        gives(0xffffffff, vop3(323, clamped), {2, 3, 0xfffffffc}),  // v_mad_u32_u24
        gives(10, vop3(323, clamped), {2, 3, 4}),
    });
}

TEST(GcnPro, ShortIntegers) {
    const Fields clamped{.clamp = 1};
    check({
        gives_half(1, vop3(771), {0x1ffff, 0x50002}),  // v_add_nc_u16
        gives_half(0xffff, vop3(771, clamped), {0xffff, 2}),
        gives(0x0006beef, vop3(771, {.op_sel = 11}), {0x1ffff, 0x50002}),
        gives_half(0x0800, vop3(775), {16 + 4, 0xffff8000}),  // v_lshrrev_b16
        gives_half(0xf800, vop3(776), {16 + 4, 0x8000}),      // v_ashrrev_i16
        gives_half(0x2340, vop3(788), {16 + 4, 0x1234}),      // v_lshlrev_b16
        gives_half(0x8000, vop3(781), {0x7fff, 1}),           // v_add_nc_i16
        gives_half(0x7fff, vop3(781, clamped), {0x7fff, 1}),
        gives_half(0x7fff, vop3(782), {0x8000, 1}),  // v_sub_nc_i16
        gives_half(0x8000, vop3(782, clamped), {0x8000, 1}),
        gives_half(0xffff, vop3(862, {.op_sel = 4}), {0xfffe, 3, 0x50000}),  // v_mad_i16
        gives_half(0x8000, vop3(862, clamped), {0xff00, 0x100, 5}),
        gives_half(4, vop3(781, {.b = minus_one}), {5}),
    });
}

TEST(GcnPro, PackedIntegers) {
    const Fields clamped{.clamp = 1};
    check({
        gives(0xffff0001, vop3p(0), {0xfffe0100, 0x00030100, 0x00050001}),  // v_pk_mad_i16
        gives(0xffff7fff, vop3p(0, clamped), {0xfffe0100, 0x00030100, 0x00050001}),
        gives(0x00060001, vop3p(1), {0x0002ffff, 0x0003ffff}),  // v_pk_mul_lo_u16
        gives(0x80000000, vop3p(2), {0x7fffffff, 0x00010001}),  // v_pk_add_i16
        gives(0x7fff0000, vop3p(2, clamped), {0x7fffffff, 0x00010001}),
        gives(0x7fffffff, vop3p(3), {0x80000000, 0x00010001}),  // v_pk_sub_i16
        gives(0x8000ffff, vop3p(3, clamped), {0x80000000, 0x00010001}),
        gives(0x00020010, vop3p(4), {0x00110004, 0x80018001}),              // v_pk_lshlrev_b16
        gives(0x40000800, vop3p(5), {0x00110004, 0x80018001}),              // v_pk_lshrrev_b16
        gives(0xc0000400, vop3p(6), {0x00110004, 0x80014001}),              // v_pk_ashrrev_i16
        gives(0x00010003, vop3p(7), {0xffff0003, 0x00018000}),              // v_pk_max_i16
        gives(0xffff8000, vop3p(8), {0xffff0003, 0x00018000}),              // v_pk_min_i16
        gives(0x000b0000, vop3p(9), {0x0002ffff, 0x0003ffff, 0x0005ffff}),  // v_pk_mad_u16
        gives(0x000bffff, vop3p(9, clamped), {0x0002ffff, 0x0003ffff, 0x0005ffff}),
        gives(0x00030001, vop3p(10), {0x0001ffff, 0x00020002}),  // v_pk_add_u16
        gives(0x0003ffff, vop3p(10, clamped), {0x0001ffff, 0x00020002}),
        gives(0x0003ffff, vop3p(11), {0x00050001, 0x00020002}),  // v_pk_sub_u16
        gives(0x00030000, vop3p(11, clamped), {0x00050001, 0x00020002}),
        gives(0xffff8000, vop3p(12), {0xffff0003, 0x00018000}),  // v_pk_max_u16
        gives(0x00010003, vop3p(13), {0xffff0003, 0x00018000}),  // v_pk_min_u16
        gives(0x00120021, vop3p(10, {.op_sel = 1, .op_sel_hi = 2}), {0x00010002, 0x00100020}),
        gives(0x00040006, vop3p(10, {.b = minus_one}), {0x00050007}),
        // The result's register is a source of both halves.
        gives(0xbeefdead, vop3p(10, {.a = v(8), .b = zero, .op_sel = 1, .op_sel_hi = 0}), {}),
    });
}

// 0x3800 is 0.5, 0x3c00 1, 0x3e00 1.5, 0x4000 2, 0x4200 3, 0x4400 4, 0x7c00 infinity and 0x7e00 a NaN.
TEST(GcnPro, Halves) {
    check({
        gives_half(0x4200, plain(vop2(50)), {0x12343c00, 0x56784000}),  // v_add_f16
        gives_half(0xbc00, plain(vop2(51)), {0x3c00, 0x4000}),          // v_sub_f16
        gives_half(0x3c00, plain(vop2(52)), {0x3c00, 0x4000}),          // v_subrev_f16
        gives_half(0x0002, plain(vop2(53)), {0x0003, 0x3800}),          // v_mul_f16
        gives_half(0x0000, plain(vop2(57)), {0x8000, 0x0000}),          // v_max_f16
        gives_half(0xc000, plain(vop2(57)), {0x7e00, 0xc000}),
        gives_half(0xc000, plain(vop2(58)), {0x3c00, 0xc000}),  // v_min_f16
        gives_half(0x0001, plain(vop2(59)), {0x3c00, 0xffe8}),  // v_ldexp_f16
        gives_half(0x7c00, plain(vop2(59)), {0x0001, 0x7fff}),
        gives_half(0x3555, plain(vop1(84)), {0x4200}),  // v_rcp_f16
        gives_half(0x7800, plain(vop1(84)), {0x0200}),
        gives_half(0x3da8, plain(vop1(85)), {0x4000}),  // v_sqrt_f16
        gives_half(0x4200, words(vop2(50) | 255 | uint64_t{0x4000} << 32), {0, 0x3c00}),
        // v_mad_f16: the product is a tie, and goes to 0x3e02 before 1.5 is taken from it.
        gives_half(0x1800, vop3(833), {0x3c01, 0x3e00, 0xbe00}),
        gives_half(0x0400, vop3(833), {0x0400, 0x3800, 0x0400}),
        gives_half(0xc000, vop3(849), {0x3c00, 0x7e00, 0xc000}),  // v_min3_f16
        gives_half(0x4200, vop3(852), {0x3c00, 0x4200, 0xc000}),  // v_max3_f16
        gives_half(0x3c00, vop3(855), {0x4200, 0xc000, 0x3c00}),  // v_med3_f16
        gives_half(0x3c00, vop3(855), {0x4200, 0x7e00, 0x3c00}),
        gives(0xbc00beef, vop3(306, {.abs = 1, .neg = 1, .op_sel = 9}), {0xc0000000, 0x3c00}),
        gives_half(0x3c00, vop3(306, {.clamp = 1}), {0x3800, 0x4000}),
        gives_half(0x3e00, vop3(306, {.b = one_half}), {0x3c00}),
        gives_half(0x3118, vop3(309, {.b = inverse_two_pi}), {0x3c00}),
        gives(0x3e22f983, vop3(385, {.a = inverse_two_pi}), {}),
        gives(bits(2), vop3(395, {.op_sel = 1}), {0x40003c00}),  // v_cvt_f32_f16
        gives(0x4000beef, vop3(394, {.op_sel = 8}), {bits(2)}),  // v_cvt_f16_f32
        gives(0x00004000, vop3(394), {bits(2)}),
        gives(bits(1), vop3(385, {.clamp = 1}), {bits(3)}),  // v_mov_b32
        gives(bits(-6), vop3(385, {.neg = 1, .omod = 1}), {bits(3)}),
    });
}

TEST(GcnPro, HalvesFollowTheModeOfDoubles) {
    constexpr uint32_t flushing = 0x230000, ieee = 0xac0000;
    check({gives_half(0x0400, plain(vop2(50)), {0x0400, 0x0001}), gives_half(0x8000, plain(vop2(53)), {0x8400, 0x3800}),
           gives_half(0x4600, vop3(306, {.omod = 1}), {0x3c00, 0x4000}),
           gives(1, plain(vopc(202)) + vcc_to_v8, {0x0001, 0x8000})},
          {.rsrc1 = flushing});
    // A signalling NaN is not passed over.
    check({gives(0x7e00, plain(vop2(58)) + "v_and_b32 v8, 0x7e00, v8", {0x7d00, 0x3c00}),
           gives_half(0x3c00, plain(vop2(58)), {0x7e00, 0x3c00})},
          {.rsrc1 = ieee});
}

TEST(GcnPro, PackedAndMixedHalves) {
    check({
        // v_pk_fma_f16: the low sum is just below a tie, and a float would round it onto that.
        gives(0x47003e01, vop3p(14), {0x40003c01, 0x42003e00, 0x3c008001}),
        gives(0xfc007c00, vop3p(14), {0x3c007c00, 0x3c003c00, 0xfc003c00}),
        gives(0x44003e00, vop3p(15), {0x3c003800, 0x42003c00}),  // v_pk_add_f16
        gives(0xc0003800, vop3p(15, {.neg = 1, .neg_hi = 2}), {0x3c003800, 0x42003c00}),
        gives(0x3c000000, vop3p(15, {.clamp = 1}), {0x3c00c000, 0x42003c00}),
        gives(0x3c003e00, vop3p(15, {.b = one_half}), {0x3c003c00}),
        gives(0x3e003e00, vop3p(15, {.b = one_half, .op_sel_hi = 1}), {0x3c003c00}),
        gives(0x4600b800, vop3p(16), {0x40003800, 0x4200bc00}),  // v_pk_mul_f16
        gives(0x4200bc00, vop3p(17), {0x7e003800, 0x4200bc00}),  // v_pk_min_f16
        gives(0x42003800, vop3p(18), {0x7e003800, 0x4200bc00}),  // v_pk_max_f16
        // v_mad_mix_f32, v_mad_mixlo_f16 and v_mad_mixhi_f16
        gives(bits(7), vop3p(32, {.op_sel_hi = 0}), {bits(2), bits(3), bits(1)}),
        gives(bits(5.5F), vop3p(32, {.op_sel = 1, .op_sel_hi = 5}), {0x40003c00, bits(3), 0x4400b800}),
        gives(bits(-5), vop3p(32, {.abs = 5, .neg = 1, .op_sel_hi = 1}), {0xc000, bits(3), bits(-1)}),
        gives_half(0x4700, vop3p(33, {.op_sel_hi = 2}), {bits(2), 0x4200, bits(1)}),
        gives(0x4700beef, vop3p(34, {.op_sel_hi = 2}), {bits(2), 0x4200, bits(1)}),
        gives(0x3c00beef, vop3p(34, {.op_sel_hi = 2, .clamp = 1}), {bits(2), 0x4200, bits(1)}),
    });
}

double value_of(uint32_t half) {
    const int exponent = static_cast<int>(half >> 10 & 31);
    const double size = std::ldexp((half & 1023) + (exponent ? 1024 : 0), std::max(exponent, 1) - 25);
    return half & 0x8000 ? -size : size;
}

// By a search among the halves, where 0x7c00 stands for 65536. The modes are: to nearest, up, down and toward zero.
uint32_t rounded(double exact, uint32_t mode) {
    const double size = std::abs(exact);
    uint32_t below = 0;
    while (below < 0x7bff && value_of(below + 1) <= size) ++below;
    const double middle = (value_of(below) + value_of(below + 1)) / 2;
    const bool goes_out = mode == 0 ? size > middle || (size == middle && below % 2 != 0)
                                    : size != value_of(below) && mode == (exact < 0 ? 2U : 1U);
    return (exact < 0 ? 0x8000U : 0U) | (below + goes_out);
}

TEST(GcnPro, HalvesRoundOnceInEachMode) {
    constexpr uint32_t threads = 128;
    Dice dice;
    for (uint32_t mode = 0; mode < 4; ++mode) {
        // Sizes below 16 keep each exact result within a double. None is zero, whose sign the model lacks.
        Words input(size_t{4} * threads);
        for (uint32_t& half : input)
            half = (1 + static_cast<uint32_t>(dice.below(0x4bff))) | (dice.below(2) ? 0x8000U : 0U);
        const Wave wave{.text = "v_lshlrev_b32 v20, 4, v0; buffer_load_dwordx4 v[0:3], v20, s[0:3], 0 offen;" +
                                vop3p(15, {.to = 8}) + vop3p(16, {.to = 9}) + vop3p(14, {.to = 10}) +
                                "buffer_store_dwordx3 v[8:10], v20, s[4:7], 0 offen",
                        .threads = threads,
                        .rsrc1 = 0x2c0000 | mode << 14};
        const Words output = wave.run(input, input.size());
        for (size_t at = 0; at < input.size(); at += 4) {
            const double x = value_of(input[at]), y = value_of(input[at + 1]), z = value_of(input[at + 2]);
            const std::array exact{x + y, x * y, x * y + z};
            for (size_t k = 0; k < exact.size(); ++k) {
                if (exact[k] == 0) continue;
                EXPECT_EQ(output[at + k] & 0xffff, rounded(exact[k], mode))
                    << fmt::format("mode {}, result {} of {}, {} and {}", mode, k, x, y, z);
            }
        }
    }
}

TEST(GcnPro, Compares) {
    // The first operand is less, equal, greater and unordered in turn. The high halves say the opposite.
    struct Kind {
        uint32_t opcode, first_test, last_test;
        Words inputs;
    };
    const std::vector<Kind> kinds{
        {136, 1, 6, {0x7fff8000, 1, 0x10005, 5, 0x80000001, 0xffff, 0, 0}},
        {168, 1, 6, {0x7fff0001, 0x8000, 0x10005, 5, 0xffff, 0x10001, 0, 0}},
        {200, 0, 7, {0x3c00c000, 0xbc00, 0x3c008000, 0, 0x0002, 0x3c000001, 0x7e00, 0}},
    };
    std::vector<Case> cases;
    for (const Kind& kind : kinds)
        for (uint32_t test = kind.first_test; test <= kind.last_test; ++test) {
            Case made{"", kind.inputs, {test & 1, test >> 1 & 1, test >> 2 & 1}};
            if (kind.first_test == 0) made.expected.push_back(0);
            for (uint32_t k = 0; k < made.expected.size(); ++k)
                made.text += vop3(kind.opcode + test, {.to = 30, .a = v(2 * k), .b = v(2 * k + 1)}) +
                             fmt::format("v_cndmask_b32_e64 v{}, 0, 1, s[30:31];", 8 + k);
            cases.push_back(made);
        }
    cases.push_back(gives(1, plain(vopc(137)) + vcc_to_v8, {0x8000, 1}));
    cases.push_back(gives(0, vop3(137, {.to = vcc, .op_sel = 1}) + vcc_to_v8, {0x7fff8000, 1}));
    check(cases);
}

TEST(GcnPro, SubDwordAddressing) {
    constexpr uint32_t move = vop1(1), word = 0x8192a3b4;
    std::vector<Case> cases;
    const Words read{0xb4, 0xa3, 0x92, 0x81, 0xa3b4, 0x8192, word};
    const Words extended{0xffffffb4, 0xffffffa3, 0xffffff92, 0xffffff81, 0xffffa3b4, 0xffff8192, word};
    const std::array<Words, 3> written{{
        {0x000000b4, 0x0000b400, 0x00b40000, 0xb4000000, 0x0000a3b4, 0xa3b40000, word},
        {0xffffffb4, 0xffffb400, 0xffb40000, 0xb4000000, 0xffffa3b4, 0xa3b40000, word},
        {0xdeadbeb4, 0xdeadb4ef, 0xdeb4beef, 0xb4adbeef, 0xdeada3b4, 0xa3b4beef, word},
    }};
    for (uint64_t part = byte0; part <= dword; ++part) {
        cases.push_back(gives(read[part], sdwa(move, {.a = part}), {word}));
        cases.push_back(gives(extended[part], sdwa(move, {.a = part + sext}), {word}));
        for (uint64_t rest = pad; rest <= preserve; ++rest)
            cases.push_back(gives(written[rest][part], sdwa(move, {.to = part, .rest = rest}), {word}));
    }
    check(cases);
    check({
        // v_add_i32, whose carry is that of the extended sources
        {sdwa(vop2(37), {.a = byte3, .b = word0 + sext}) + "v_cndmask_b32_e64 v9, 0, 1, vcc",
         {word, 0xffff},
         {0x80, 1}},
        gives(0xffffffff, sdwa(vop2(37), {.b = byte0, .clamp = 1}), {0xfffffff0, 0x120}),
        // v_or_b32 of s20 and s21, and of a constant
        gives(0x92a3, sdwa(vop2(28, 21), {.a = byte1 + scalar, .b = word1 + scalar, .first_source = 20}),
              {word, 0x92000000}),
        gives(0x1ff, sdwa(vop2(28), {.a = byte2 + scalar, .first_source = minus_one}), {0, 0x100}),
        gives(bits(163), sdwa(vop1(6), {.a = byte1}), {word}),                                    // v_cvt_f32_u32
        gives(bits(2), sdwa(vop1(11), {.a = word1}), {0x40003c00}),                               // v_cvt_f32_f16
        gives(0x4000beef, sdwa(vop1(10), {.to = word1, .rest = preserve}), {bits(2)}),            // v_cvt_f16_f32
        gives(bits(-2), sdwa(vop2(3), {.a = dword + negated, .b = dword + absolute, .omod = 1}),  // v_add_f32
              {bits(3), bits(-2)}),
        gives(bits(1), sdwa(vop2(3), {.clamp = 1}), {bits(3), bits(-1)}),
        gives(0x42000000, sdwa(vop2(50), {.to = word1, .a = word1, .b = word0 + negated}), {0x40000000, 0xbc00}),
        gives(0x00004200, sdwa(vop2(50), {}), {0x4000, 0x3c00}),
        {"v_mov_b32 v8, 1.0;" + sdwa(vop2(31), {.a = dword + negated}), {bits(2), bits(3)}, {bits(-5)}},  // v_mac_f32
        gives(0xa3, "s_mov_b64 vcc, -1;" + sdwa(vop2(0), {.b = byte1}), {0, word}),  // v_cndmask_b32
        // v_cmp_eq_u32, to VCC and to s[30:31]
        gives(1, sdwa(vopc(194), {.to = 0, .a = byte2, .b = byte0}) + vcc_to_v8, {word, 0x192}),
        gives(1,
              words(vopc(194) | 249 | uint64_t{0x80 | 30} << 40 | uint64_t{byte2} << 48) +
                  "v_cndmask_b32_e64 v8, 0, 1, s[30:31]",
              {word, 0x192}),
        // v_cmpx_eq_u32 turns the lane off.
        gives(old, sdwa(vopc(210), {.to = 0, .a = byte1, .b = byte0}) + "v_mov_b32 v8, 0; s_mov_b64 exec, 1",
              {word, 0xb4}),
    });
}

TEST(GcnPro, AHalfMayShareItsRegisterWithWhatWasI) {
    const std::string text =
        "s_mov_b32 m0, s0; v_interp_p1_f32 v2, v0, attr0.x; v_interp_p2_f32 v2, v1, attr0.x;"
        "v_cvt_f16_f32 v2, v2;" +
        vop3(309, {.to = 0, .a = v(2), .b = v(2)}) + "v_cvt_f32_f16 v3, v0; exp mrt0 v3, v3, v3, v3 done vm";
    const std::string spirv =
        spirv_text(enveloped("fragment", text, R"("SPI_PS_INPUT_ENA": 2, "SPI_SHADER_COL_FORMAT": 9)"));
    EXPECT_THAT(spirv, testing::HasSubstr("OpFMul"));
    EXPECT_THAT(spirv, testing::Not(testing::HasSubstr("BaryCoord")));
}

}  // namespace
}  // namespace dragoman::test::pro
