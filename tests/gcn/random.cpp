// Random programs give the same bits however they are translated.
#include "gcn/decoder/isa.hpp"
#include "support/trials.hpp"
#include "wave.hpp"

namespace dragoman::test {
namespace {

// Any instruction on integers. Numbers are in v0 to v7 and s20 to s27, and masks in VCC and s[30:33].
std::string from_the_table(Dice& dice) {
    using gcn::Family;
    for (;;) {
        const gcn::OpcodeInfo& row = gcn::rows[dice.below(gcn::rows.size())];
        const std::string_view name = row.text;
        const std::string_view shape = row.shape.data();
        const bool is_scalar = row.family == Family::scalar || row.family == Family::scalar_compare;
        const bool compares = row.family == Family::compare && name.starts_with("v_cmp_") && dice.below(3) == 0;
        if (!(is_scalar || compares || row.family == Family::integer) ||
            shape.find_first_not_of("bBmk-") != std::string_view::npos || name.find("qsad") != std::string_view::npos)
            continue;
        constexpr std::string_view mask = "<vcc|s[30:31]|s[32:33]>";
        std::string line = fmt::format("{}{} ", name, is_scalar || row.encoding == gcn::Encoding::vop3 ? "" : "_e64");
        for (size_t i = 0; i < shape.size(); ++i) {
            const bool is_constant = i > 0 && dice.below(3) == 0 && row.encoding != gcn::Encoding::sopk;
            if (shape[i] == '-') continue;
            line += shape[i] == 'm'   ? mask
                    : shape[i] == 'k' ? "<0|1|255|0x7fff>"
                    : is_constant     ? "<0|1|-1|?|8|16|24|31|32|63>"
                    : shape[i] == 'B' ? (is_scalar ? "s[<20:21|22:23|24:25|26:27>]" : "v[<0:1|1:2|2:3|4:5|6:7>]")
                                      : (is_scalar ? "s2?" : "v?");
            if (i == 0 && row.action == gcn::Action::carry) line += fmt::format(", {}", mask);
            line += i + 1 < shape.size() ? ", " : "";
        }
        return dice.fill(line) + ";";
    }
}

// v8 to v11 hold floats, which reach the integers only in ways that do not show a NaN's bits.
constexpr std::array patterns{
    "<v_mov_b32 v?|s_mov_b32 s2?>, #;",
    "v_<mov_b32 v?, s2?|and_b32 v?, #, v?|or_b32 v?, #, v?|xor_b32 v?, s2?, v?>;",
    "v_cndmask_b32_e64 v?, <v?|0|-1>, <v?|1|0>, <vcc|s[30:31]|s[32:33]>;",
    "s_<and|or|xor|andn2|orn2>_b64 <vcc|s[30:31]>, <vcc|s[30:31]|exec>, <vcc|s[32:33]>; s_cmp_lt_u32 s2?, s2?;",
    "v_add_i32 v0, vcc, v?, v?; v_addc_u32 v1, vcc, <0|v?>, v?, vcc;",
    "v_cvt_f32_ubyte<0|1> v<8|9|10|11>, v?;",
    "v_<add|sub|mul>_f32_e64 v<8|9|10|11>, <|->v<8|9|10|11>, <-v8|-v9|v10|v11|0.5|-1.0|1.0><| clamp>;",
    "v_cmp_<lt|eq|ge|neq|u>_f32_e64 <vcc|s[30:31]>, <|->v<8|9|10|11>, v<8|9|10|11>;",
    "v_cvt_<i|u>32_f32 v?, v<8|9|10|11>;",
};

std::string random_run(Dice& dice) {
    std::string text;
    for (int i = 0; i < 10; ++i)
        text += dice.below(3) ? from_the_table(dice) : dice.fill(patterns[dice.below(patterns.size())]);
    return text;
}

// One part runs under a mask and one may be skipped. The second half repeats for up to four turns, by wave or by lane,
// and a function is called from inside and outside that loop.
std::string random_program(Dice& dice) {
    const bool by_lane = dice.below(2) != 0;
    std::string text = "s_getpc_b64 s[36:37]; s_branch main;" + random_run(dice) + "s_setpc_b64 s[38:39];";
    text +=
        "main: s_add_u32 s36, s36, 4; v_lshlrev_b32 v20, 5, v0; buffer_load_dwordx4 v[0:3], v20, s[0:3], 0 offen;"
        "buffer_load_dwordx4 v[4:7], v20, s[0:3], 0 offen offset:16; s_buffer_load_dwordx8 s[20:27], s[0:3], 0;"
        "v_cmp_lt_u32 vcc, v0, v1; v_cmp_lt_i32_e64 s[30:31], v2, v3; v_cmp_lt_u32_e64 s[32:33], v4, v5;"
        "s_cmp_lt_u32 s20, s21;";
    for (int i = 0; i < 4; ++i) text += fmt::format("v_cvt_f32_ubyte0 v{}, v{};", 8 + i, i);
    for (int i = 0; i < 8; ++i) text += fmt::format("v_mov_b32 v{}, 0;", 30 + i);
    for (int part = 0; part < 4; ++part) {
        if (part == 1) text += "s_and_saveexec_b64 s[34:35], vcc; s_cmp_lt_u32 s20, s21;";
        if (part == 2) text += "s_mov_b64 s[40:41], exec; v_and_b32 v14, 3, v3; s_and_b32 s42, s23, 3; again:";
        if (part == 3) text += "s_cbranch_scc1 past3;";
        text += random_run(dice) + (part == 0 || part == 2 ? "s_swappc_b64 s[38:39], s[36:37];" : "");
        if (part == 1) text += "s_mov_b64 exec, s[34:35];";
        // Keeps what is there from being overwritten unseen.
        text += fmt::format("past{}: v_cndmask_b32_e64 v12, 0, 1, vcc;", part);
        for (int i = 0; i < 8; ++i)
            text += fmt::format("v_sad_u32 v13, s2{0}, v12, v{0}; v_sad_u32 v3{0}, v13, 0, v3{0};", i);
    }
    text += by_lane ? "v_add_i32 v14, s[42:43], -1, v14; v_cmpx_le_i32 s[42:43], 0, v14; s_cbranch_execnz again;"
                    : "s_sub_u32 s42, s42, 1; s_cbranch_scc0 again;";
    return text +
           "s_mov_b64 exec, s[40:41]; buffer_store_dwordx4 v[30:33], v20, s[4:7], 0 offen;"
           "buffer_store_dwordx4 v[34:37], v20, s[4:7], 0 offen offset:16";
}

TEST(GcnRandom, ProgramsGiveTheSameBitsHoweverTheyAreTranslated) {
    NEEDS(gpu().v10.shaderInt64);
    Dice dice;
    for (uint64_t left = rounds(6); left > 0 && !HasFailure(); --left) {
        const Wave wave{.text = random_program(dice), .threads = 32};
        SCOPED_TRACE(wave.text);
        expect_same_bits(wave.code(), dice.words(size_t{8} * wave.threads), 0, 1);
    }
}

}  // namespace
}  // namespace dragoman::test
