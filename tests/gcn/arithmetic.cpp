// Scalar and vector arithmetic on edge values. The results are worked out from AMD's Sea Islands manual.
#include <cfloat>
#include <cmath>

#include "wave.hpp"

namespace dragoman::test {
namespace {

constexpr uint32_t ones = 0xffffffff, sign = 0x80000000, nan = 0x7fc00000, inf = 0x7f800000, one = bits(1);

// s[12:13] start as inputs 4 and 5, and SCC as input 6. They are the results.
Case scalar(const std::string& text, Words inputs, Words expected) {
    return {"s_mov_b64 s[12:13], s[24:25]; s_cmp_lg_u32 s26, 0;" + text +
                "; v_mov_b32 v8, s12; v_mov_b32 v9, s13; v_mov_b32 v10, src_scc",
            std::move(inputs), std::move(expected)};
}

TEST(Gcn, ScalarArithmetic) {
    check({
        scalar("s_nand_b64 s[12:13], s[20:21], s[22:23]", {ones, 3, ones, 1}, {0, ~1U, 1}),
        scalar("s_nand_b64 s[12:13], s[20:21], s[22:23]", {ones, ones, ones, ones, 0, 0, 1}, {0, 0, 0}),
        scalar("s_nor_b32 s12, s20, s21", {0xf0, 0x0f}, {~0xffU, 0, 1}),
        scalar("s_add_i32 s12, s20, 1", {~sign}, {sign, 0, 1}),
        scalar("s_add_i32 s12, s20, -1", {sign}, {~sign, 0, 1}),
        scalar("s_add_i32 s12, s20, s21", {ones, 1, 0, 0, 0, 0, 1}, {0, 0, 0}),
        scalar("s_sub_i32 s12, s20, s21", {0, sign}, {sign, 0, 1}),
        scalar("s_addc_u32 s12, s20, s21", {ones, 0, 0, 0, 0, 0, 1}, {0, 0, 1}),
        scalar("s_subb_u32 s12, s20, s21", {5, 5, 0, 0, 0, 0, 1}, {ones, 0, 1}),
        scalar("s_bfe_u32 s12, s20, s21", {0xabcd1234, 28 | 40 << 16}, {0xa, 0, 1}),
        scalar("s_bfe_i32 s12, s20, s21", {ones, 4}, {0, 0, 0}),
        scalar("s_bfe_u64 s[12:13], s[20:21], s22", {0x80000000, 0xffff1234, 31 | 17 << 16}, {0x2469, 0, 1}),
        scalar("s_bfe_u64 s[12:13], s[20:21], s22", {1, 2, 64 << 16}, {1, 2, 1}),
        scalar("s_bfe_u64 s[12:13], s[20:21], s22", {1, 2, 0}, {0, 0, 0}),
        scalar("s_bfe_i64 s[12:13], s[20:21], s22", {0, 0x80, 32 | 8 << 16}, {~0x7fU, ones, 1}),
        scalar("s_bfm_b64 s[12:13], s20, s21", {36, 24}, {0xff000000, 0x0fffffff, 0}),
        scalar("s_ashr_i64 s[12:13], s[20:21], s22", {0, sign, 64 + 63}, {ones, ones, 1}),
        scalar("s_lshl_b64 s[12:13], s[20:21], s22", {0x80000001, 0, 0}, {0x80000001, 0, 1}),
        scalar("s_cmov_b64 s[12:13], s[20:21]", {1, 2, 0, 0, 3, 4, 0}, {3, 4, 0}),
        scalar("s_cmov_b64 s[12:13], s[20:21]", {1, 2, 0, 0, 3, 4, 1}, {1, 2, 1}),
        scalar("s_mov_b64 s[12:13], 0x80000000", {}, {sign, 0}),
        scalar("s_mov_b64 s[12:13], -2", {}, {~1U, ones}),
        scalar("s_mov_b64 s[12:13], 0.5", {}, {0, high(0.5)}),
        scalar("s_bcnt0_i32_b64 s12, s[20:21]", {ones, 0xf}, {28, 0, 1}),
        scalar("s_ff0_i32_b64 s12, s[20:21]", {ones, 7}, {35}),
        scalar("s_ff0_i32_b64 s12, s[20:21]", {ones, ones}, {ones}),
        scalar("s_flbit_i32_b64 s12, s[20:21]", {1, 0}, {63}),
        scalar("s_flbit_i32_i64 s12, s[20:21]", {0x7fffffff, ones}, {32}),
        scalar("s_flbit_i32_i64 s12, s[20:21]", {ones, ones}, {ones}),
        scalar("s_flbit_i32_i64 s12, s[20:21]", {0, 0x40000000}, {1}),
        scalar("s_bitset0_b64 s[12:13], s20", {64 + 33, 0, 0, 0, ones, ones}, {ones, ~2U}),
        scalar("s_bitset1_b64 s[12:13], s20", {31}, {sign, 0}),
        scalar("s_bitcmp0_b64 s[20:21], s22", {ones, ~4U, 34}, {0, 0, 1}),
        scalar("s_bitcmp1_b64 s[20:21], s22", {ones, ~4U, 34, 0, 0, 0, 1}, {0, 0, 0}),
        scalar("s_quadmask_b64 s[12:13], s[20:21]", {0x80000010, 0x00200001}, {0x2182, 0, 1}),
        scalar("s_wqm_b64 s[12:13], s[20:21]", {0x80000010, 0x200}, {0xf00000f0, 0xf00, 1}),
        scalar("s_mov_b32 m0, s20; s_movrels_b64 s[12:13], s[20:21]", {2, 0, 7, 8}, {7, 8}),
        scalar("s_mov_b32 m0, s20; s_movreld_b32 s12, s21", {1, 9, 0, 0, 5}, {5, 9}),
        scalar("s_mov_b32 m0, 2; s_movreld_b64 s[10:11], s[20:21]", {6, 7}, {6, 7}),
        scalar("s_getreg_b32 s12, hwreg(HW_REG_MODE, 4, 6)", {}, {0x1c}),
        scalar(
            "s_mov_b32 s12, 2; s_setreg_b32 hwreg(HW_REG_MODE, 2, 2), s12; s_getreg_b32 s13, hwreg(HW_REG_MODE, 0, 8)",
            {}, {2, 0xc8}),
        scalar("s_nop 1; s_sleep 1; s_icache_inv; s_incperflevel 1; s_decperflevel 1; s_ttracedata; s_dcache_inv;"
               "s_dcache_inv_vol; v_nop; v_clrexcp; ds_nop; buffer_wbinvl1; s_cbranch_cdbgsys 4; s_cbranch_cdbguser 3;"
               "s_cbranch_cdbgsys_or_user 2; s_cbranch_cdbgsys_and_user 1; s_mov_b32 s12, 3",
               {}, {3}),
    });
}

TEST(Gcn, ScalarComparisons) {
    std::vector<Case> cases;
    for (const uint32_t x : {0xfffffff0U, 0xfff0U, 0U})
        for (const char* type : {"i32", "u32"}) {
            // The immediate is extended as the type says.
            const int64_t left = type[0] == 'i' ? int64_t{static_cast<int32_t>(x)} : x;
            const int64_t right = type[0] == 'i' ? -16 : 0xfff0;
            for (const auto& [name, holds] : {std::pair("eq", left == right),
                                              {"lg", left != right},
                                              {"gt", left > right},
                                              {"ge", left >= right},
                                              {"lt", left < right},
                                              {"le", left <= right}})
                cases.push_back({fmt::format("s_cmpk_{0}_{1} s20, 0xfff0; v_mov_b32 v8, src_scc;"
                                             "s_cmp_{0}_{1} s20, s21; v_mov_b32 v9, src_scc",
                                             name, type),
                                 {x, static_cast<uint32_t>(right)},
                                 {holds, holds}});
        }
    check(cases);
}

TEST(Gcn, VectorIntegers) {
    check({
        {"v_ashr_i32 v8, v0, v1", {sign, 32 + 4}, {0xf8000000}},
        {"v_bfe_i32 v8, v0, v1, v2", {sign, 28, 20}, {~7U}},
        {"v_bfe_u32 v8, v0, v1, v2", {ones, 0, 32}, {0}},
        {"v_alignbit_b32 v8, v0, v1, v2", {1, 2, 32}, {2}},
        {"v_ffbh_i32 v8, v0; v_ffbh_u32 v9, v1; v_ffbl_b32 v10, v1", {ones, 0}, {ones, ones, ones}},
        {"v_mul_hi_i32_i24 v8, v0, v1", {0x800000, 0x7f7fffff}, {0xffffc000}},
        {"v_lerp_u8 v8, v0, v1, v2", {0xff01ff00, 0xff020001, 0x01010000}, {0xff027f00}},
        {"v_msad_u8 v8, v0, v1, v2", {0x10203040, 0x00ff0001, 5}, {0xdf + 0x3f + 5}},
        {"v_qsad_pk_u16_u8 v[8:9], v[0:1], v2, v[3:4]",
         {0x04030201, 0x08070605, 0x01010100, 0x0001fff9, 0x01000010},
         {0x000c0000, 0x0113001f}},
        {"v_mqsad_pk_u16_u8 v[8:9], v[0:1], v2, v[3:4]",
         {0x04030201, 0x08070605, 0x01010100},
         {0x00090006, 0x000f000c}},
        {"v_mqsad_u32_u8 v[8:11], v[0:1], v2, v[4:7]",
         {0x04030201, 0x08070605, 0x01010100, 0, 0x10000, 1, 2, 3},
         {0x10006, 10, 14, 18}},
        {"v_mad_u64_u32 v[8:9], vcc, v0, v1, v[2:3]; v_cndmask_b32_e64 v10, 0, 1, vcc",
         {ones, ones, ones, 1},
         {0, 0, 1}},
        {"v_mad_i64_i32 v[8:9], vcc, v0, v1, v[2:3]; v_cndmask_b32_e64 v10, 0, 1, vcc",
         {ones, 2, 1, 0},
         {ones, ones, 1}},
        {"v_lshr_b64 v[8:9], v[0:1], v2", {0, sign, 32}, {sign, 0}},
        {"s_mov_b32 m0, s20; v_movrels_b32 v8, v1", {2, 5, 6, 7}, {7}},
    });
}

TEST(Gcn, LegacyFloatsAndModifiers) {
    check({
        {"v_mul_legacy_f32 v8, v0, v1; v_mul_legacy_f32 v9, v2, v0", {sign, inf, nan}, {0, 0}},
        {"v_mad_legacy_f32 v8, v0, v1, v2; v_mov_b32 v9, v2; v_mac_legacy_f32 v9, v1, v0", {0, inf, one}, {one, one}},
        {"v_mov_b32 v8, v2; v_mac_legacy_f32 v8, v0, v1", {bits(2), bits(3), one}, {bits(7)}},
        // The legacy forms give the second operand if either is a NaN, and the others give the number.
        {"v_min_legacy_f32 v8, v0, v1; v_min_legacy_f32 v9, v1, v0; v_max_legacy_f32 v10, v0, v1; v_max_legacy_f32 "
         "v11, v1, v0",
         {nan, one},
         {one, nan, one, nan}},
        {"v_min_f32 v8, v0, v1; v_min_f32 v9, v1, v0; v_max_f32 v10, v0, v1; v_max_f32 v11, v1, v0",
         {nan, one},
         {one, one, one, one}},
        {"v_med3_f32 v8, v0, v1, v2; v_med3_f32 v9, v1, v2, v0; v_med3_f32 v10, v0, 2.0, 1.0",
         {nan, bits(3), bits(2)},
         {bits(2), bits(2), one}},
        // The product is rounded before the sum.
        {"v_mad_f32 v8, v0, v0, v1", {0x3f800001, 0xbf800002}, {0}},
        {"v_mullit_f32 v8, v0, v1, v2; v_mullit_f32 v9, v0, v1, v3; v_mullit_f32 v10, v0, v4, v2; v_mullit_f32 v11, "
         "v3, v5, v2",
         {bits(2), bits(3), one, 0, sign | inf, inf},
         {bits(6), bits(-FLT_MAX), bits(-FLT_MAX), 0}},
        {"v_rcp_legacy_f32 v8, v0; v_rcp_legacy_f32 v9, v1; v_rcp_clamp_f32 v10, v2",
         {0, bits(4), sign},
         {0, bits(0.25F), bits(-FLT_MAX)}},
        {"v_log_legacy_f32 v8, v0; v_exp_legacy_f32 v9, v0", {bits(8)}, {bits(3), bits(256)}, 2},
        {"v_sin_f32 v8, v0; v_cos_f32 v9, v1", {bits(100.25F), bits(300.5F)}, {one, one}, 4},
        {"v_fract_f32 v8, v0", {bits(-1e-20F)}, {one - 1}},
        {"v_ldexp_f32 v8, v0, v1; v_ldexp_f32 v9, v2, v3; v_ldexp_f32 v10, v2, v4",
         {bits(0x1p-100F), 220, bits(0x1p100F), ~219U, ~sign},
         {bits(0x1p120F), bits(0x1p-120F), inf}},
        {"v_frexp_mant_f32 v8, v0; v_frexp_exp_i32_f32 v9, v0; v_frexp_mant_f32 v10, v1; v_frexp_exp_i32_f32 v11, v1",
         {bits(-6), inf},
         {bits(-0.75F), 3, inf, 0}},
        {"v_add_f32_e64 v8, v0, v1 clamp; v_add_f32_e64 v9, -|v1|, v1 clamp; v_mul_f32_e64 v10, v1, v1 div:2",
         {nan, bits(3)},
         {0, 0, bits(4.5F)}},
        {"v_cndmask_b32_e64 v8, v1, -v0, exec; v_cndmask_b32_e64 v9, v1, |v1|, exec", {0, sign | inf}, {sign, inf}},
    });
    // Without DX10_CLAMP a NaN passes, and in IEEE mode the output modifier does nothing.
    check({{"v_add_f32_e64 v8, v0, v1 clamp; v_cmp_u_f32 vcc, v8, v8; v_cndmask_b32_e64 v8, 0, 1, vcc;"
            "v_add_f32_e64 v9, v1, v1 clamp; v_add_f32_e64 v10, v1, v1 mul:4; v_min_f32 v11, v2, v1",
            {nan, bits(3), inf + 1},
            {1, one, bits(6), nan + 1}}},
          {.rsrc1 = 0x8c0000});
}

TEST(Gcn, Conversions) {
    check({
        {"v_cvt_pkrtz_f16_f32 v8, v0, v1; v_cvt_pkrtz_f16_f32 v9, v2, v3",
         {0x3f803fff, bits(-1e9F), bits(0x1.fp-24F), inf},
         {0xfbff3c01, 0x7c000001}},
        {"v_cvt_f16_f32 v8, v0; v_cvt_f16_f32 v9, v1", {0x3f803000, bits(65520)}, {0x3c02, 0x7c00}},
        {"v_cvt_f32_f16_e64 v8, -v0", {0xffff0001}, {bits(-0x1p-24F)}},
        {"v_cvt_i32_f32 v8, v0; v_cvt_i32_f32 v9, v1; v_cvt_u32_f32 v10, v2",
         {nan, bits(3e9F), bits(-1)},
         {0, ~sign, 0}},
        {"v_cvt_rpi_i32_f32 v8, v0; v_cvt_rpi_i32_f32 v9, v1", {bits(-2.5F), 0x3effffff}, {~1U, 0}},
        {"v_cvt_pk_u8_f32 v8, v0, v1, v2; v_cvt_pk_u8_f32 v9, v3, 0, v2",
         {bits(300), 6, 0x11223344, bits(-4)},
         {0x11ff3344, 0x11223300}},
        {"v_mov_b32 v8, v2; v_cvt_pkaccum_u8_f32_e64 v8, v0, v1", {bits(17), 3, 0x11223344}, {0x11223344}},
        {"v_mov_b32 v8, v2; v_cvt_pkaccum_u8_f32_e64 v8, v0, v1", {bits(2), 1, 0x11223344}, {0x11220244}},
        {"v_cvt_pknorm_i16_f32 v8, v0, v1; v_cvt_pknorm_u16_f32 v9, v0, v2",
         {nan, bits(-2), bits(2)},
         {0x80010000, 0xffff0000}},
    });
}

TEST(Gcn, Doubles) {
    NEEDS(gpu().v10.shaderFloat64);
    check({
        {"v_rcp_clamp_f64 v[8:9], v[0:1]; v_rsq_clamp_f64 v[10:11], v[2:3]",
         {0, sign, 0, 0},
         {ones, high(-DBL_MAX), ones, high(DBL_MAX)}},
        {"v_rsq_f64 v[8:9], v[0:1]; v_sqrt_f64 v[10:11], v[0:1]", {0, high(16)}, {0, high(0.25), 0, high(4)}},
        {"v_frexp_mant_f64 v[8:9], v[0:1]; v_frexp_exp_i32_f64 v10, v[0:1]", {3, sign}, {0, high(-0.75), ~1071U}},
        {"v_rcp_f64 v[8:9], 0x40100000", {}, {0, high(0.25)}},
        // 2/pi is 0x0.a2f9836e4e441529fc2757d1f534dd...
        {"v_trig_preop_f64 v[8:9], v[0:1], 0; v_trig_preop_f64 v[10:11], v[0:1], 1",
         {0, high(1)},
         {low(0x0.a2f9836e4e441p0), high(0x0.a2f9836e4e441p0), low(0x0.529fc2757d1f5p-52),
          high(0x0.529fc2757d1f5p-52)}},
        {"v_trig_preop_f64 v[8:9], v[0:1], 0",
         {0, high(0x1p58)},
         {low(0x0.2f9836e4e4415p-4), high(0x0.2f9836e4e4415p-4)}},
    });
}

TEST(Gcn, DivisionAtTheEdges) {
    const std::string divide =
        "v_div_scale_f32 v2, vcc, v1, v1, v0; v_div_scale_f32 v3, vcc, v0, v1, v0; v_rcp_f32 v4, v2; v_mul_f32 v5, v3, "
        "v4;"
        "v_fma_f32 v6, -v2, v5, v3; v_div_fmas_f32 v5, v6, v4, v5; v_div_fixup_f32 v8, v5, v1, v0";
    std::vector<Case> cases;
    for (const auto& [x, y] : {std::pair(0x1.8p120F, 0x1p-5F),
                               {0x1p120F, 0x1p-20F},
                               {0x1.8p127F, 0x1p127F},
                               {0x1p-110F, -0x1p-3F},
                               {0x1p-120F, 0x1p120F},
                               {-1.0F, 0.0F},
                               {0.0F, -3.0F},
                               {5.0F, INFINITY},
                               {3.0F, 0x1p127F}})
        cases.push_back({divide, {bits(x), bits(y)}, {bits(x / y)}});
    cases.push_back({divide, {0, 0}, {0xffc00000}});
    check(cases);
}

// Each test gives a bit, for every pair of operands.
void check_comparisons(const std::string& type, const std::vector<std::string>& tests, const Words& pair,
                       unsigned outcome) {
    const bool wide = pair.size() == 4;
    std::vector<Case> cases;
    for (const std::string prefix : {"v_cmp", "v_cmpx", "v_cmps", "v_cmpsx"}) {
        if (type[0] != 'f' && prefix.size() > 5 && prefix[5] == 's') continue;
        Case made{"v_mov_b32 v8, 0; v_mov_b32 v9, 0; s_mov_b64 s[12:13], exec", pair, {0, 0}};
        for (uint32_t i = 0; i < tests.size(); ++i) {
            made.text += fmt::format(
                "; {}_{}_{} vcc, {}; v_or_b32 v9, {}, v9; s_mov_b64 exec, vcc; v_or_b32 v8, {}, v8; s_mov_b64 exec, "
                "s[12:13]",
                prefix, tests[i], type, wide ? "v[0:1], v[2:3]" : "v0, v1", 1U << i, 1U << i);
            made.expected[0] |= (i >> outcome & 1) << i;
            made.expected[1] |= (prefix.back() == 'x' ? i >> outcome & 1 : 1) << i;
        }
        cases.push_back(made);
    }
    check(cases);
}

TEST(Gcn, Comparisons) {
    NEEDS(gpu().v10.shaderFloat64);
    enum : unsigned { less, equal, greater, unordered };
    const std::vector<std::string> floats{"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                          "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
    const std::vector<std::string> integers{"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};
    for (const auto& [x, y, outcome] :
         {std::tuple(-1.0F, 1.0F, less), {0.0F, -0.0F, equal}, {INFINITY, 1.0F, greater}, {1.0F, NAN, unordered}}) {
        check_comparisons("f32", floats, {bits(x), bits(y)}, outcome);
        check_comparisons("f64", floats, {low(x), high(x), low(y), high(y)}, outcome);
    }
    for (const std::string type : {"i", "u"}) {
        check_comparisons(type + "32", integers, {sign, 1}, type == "i" ? less : greater);
        check_comparisons(type + "32", integers, {7, 7}, equal);
        check_comparisons(type + "64", integers, {0, sign, 1, 0}, type == "i" ? less : greater);
        check_comparisons(type + "64", integers, {sign, 5, 1, 5}, greater);
        check_comparisons(type + "64", integers, {3, 5, 3, 5}, equal);
    }
}

TEST(Gcn, Classes) {
    NEEDS(gpu().v10.shaderFloat64);
    const Words singles{inf + 1, nan, sign | inf, bits(-1), sign | 1, sign, 0, 0x7fffff, 0x800000, inf};
    const Words highs{0x7ff00000, 0x7ff80000, 0xfff00000, high(-1), sign, sign, 0, 0xfffff, 0x100000, 0x7ff00000};
    std::vector<Case> cases;
    for (uint32_t i = 0; i < singles.size(); ++i)
        cases.push_back(
            {"v_cmp_class_f32 vcc, v0, v1; v_cndmask_b32_e64 v8, 0, 1, vcc; v_cmp_class_f64 vcc, v[4:5], v1;"
             "v_cndmask_b32_e64 v9, 0, 1, vcc; v_mov_b32 v10, 0; v_mov_b32 v11, 0; s_mov_b64 s[12:13], exec;"
             "v_cmpx_class_f32 vcc, v0, v2; v_mov_b32 v10, 1; s_mov_b64 exec, s[12:13];"
             "v_cmpx_class_f64 vcc, v[4:5], v2; v_mov_b32 v11, 1; s_mov_b64 exec, s[12:13]",
             {singles[i], 1U << i, ~(1U << i), 0, i == 0 || i == 4, highs[i]},
             {1, 1, 0, 0}});
    check(cases);
}

}  // namespace
}  // namespace dragoman::test
