// EXEC, branches, calls, and the form that a wave takes.
#include "wave.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// Four lanes, each with its input in v1, which store v2.
Wave four(const std::string& text) {
    return {
        "v_lshlrev_b32 v9, 2, v0; buffer_load_dword v1, v9, s[0:3], 0 offen; v_mov_b32 v2, 0; s_mov_b64 s[30:31], "
        "exec;" +
            text + "; s_mov_b64 exec, s[30:31]; buffer_store_dword v2, v9, s[4:7], 0 offen",
        4};
}

struct Flow {
    std::string text;
    Words expected;  // for the inputs 3, 0, 2, 0
    bool needs_subgroup;
};

TEST(Gcn, Exec) {
    const std::vector<Flow> flows{
        // A write under EXEC with no branch.
        {"v_cmpx_ne_u32 vcc, 0, v1; v_mov_b32 v2, 7", {7, 0, 7, 0}, false},
        // Scalar instructions run whatever EXEC is, unless a branch skips them for the whole wave.
        {"s_mov_b64 exec, 0; s_mov_b32 s12, 5; s_mov_b64 exec, s[30:31]; v_mov_b32 v2, s12", {5, 5, 5, 5}, false},
        {"s_mov_b32 s12, 1; v_cmpx_eq_u32 vcc, 2, v1; s_cbranch_execz 1f; s_mov_b32 s12, 5; 1: s_mov_b64 exec, "
         "s[30:31]; v_mov_b32 v2, s12",
         {5, 5, 5, 5},
         true},
        {"s_mov_b32 s12, 0; 1: s_add_u32 s12, s12, 1; v_cmpx_gt_u32 vcc, v1, s12; s_cbranch_execnz 1b; s_mov_b64 exec, "
         "s[30:31]; v_mov_b32 v2, s12",
         {3, 3, 3, 3},
         true},
        {"s_mov_b32 s12, 0; 1: s_add_u32 s12, s12, 1; v_mov_b32 v2, s12; v_cmpx_gt_u32 vcc, v1, s12; s_cbranch_execnz "
         "1b",
         {3, 1, 2, 1},
         false},
        // A mask used as an integer, and an integer as a mask.
        {"v_cmp_ne_u32 vcc, 0, v1; s_mul_i32 s12, vcc_lo, 3; v_mov_b32 v2, s12", {15, 15, 15, 15}, true},
        {"s_mov_b64 exec, 6; v_mov_b32 v2, 7", {0, 7, 7, 0}, false},
        {"v_cmp_ne_u32 vcc, 0, v1; s_lshl_b64 exec, vcc, 1; v_mov_b32 v2, 7", {0, 7, 0, 7}, true},
        {"v_cmp_ne_u32 vcc, 0, v1; s_not_b64 vcc, vcc; v_mov_b32 v2, vcc_lo", {~5U, ~5U, ~5U, ~5U}, true},
        // Votes.
        {"v_cmp_eq_u32 vcc, 2, v1; s_cbranch_vccz 1f; v_mov_b32 v2, 7; 1:", {7, 7, 7, 7}, true},
        {"v_cmp_eq_u32 vcc, 2, v1; s_and_b64 vcc, vcc, exec; s_cselect_b32 s12, 7, 8; v_mov_b32 v2, s12",
         {7, 7, 7, 7},
         true},
        {"v_cmp_eq_u32_e64 vcc, s10, 0; s_cbranch_vccz 1f; v_mov_b32 v2, 7; 1:", {7, 7, 7, 7}, false},
        {"v_cmpx_eq_u32 vcc, 0, v1; v_readfirstlane_b32 s12, v0; s_mov_b64 exec, s[30:31]; v_mov_b32 v2, s12",
         {1, 1, 1, 1},
         true},
        {"s_mov_b32 s12, 0; 1: s_add_u32 s12, s12, 1; v_mov_b32 v3, s12; v_cmpx_gt_u32 vcc, v1, s12; s_cbranch_execnz "
         "1b;"
         "s_mov_b64 exec, s[30:31]; v_readfirstlane_b32 s12, v3; v_mov_b32 v2, s12",
         {3, 3, 3, 3},
         true},
        {"v_mbcnt_lo_u32_b32_e64 v2, -1, 0; v_mbcnt_hi_u32_b32 v2, -1, v2", {0, 1, 2, 3}, false},
        {"v_writelane_b32 v2, 9, 2", {0, 0, 9, 0}, false},
        // The first operand is the mask 0101, and EXEC is 0011.
        {"v_cmp_ne_u32 vcc, 0, v1; s_mov_b64 exec, 3; s_orn2_saveexec_b64 s[12:13], vcc; v_mov_b32 v2, 7",
         {7, 0, 7, 7},
         false},
        {"v_cmp_ne_u32 vcc, 0, v1; s_mov_b64 exec, 3; s_nand_saveexec_b64 s[12:13], vcc; v_mov_b32 v2, 7",
         {0, 7, 7, 7},
         false},
        {"v_cmp_ne_u32 vcc, 0, v1; s_mov_b64 exec, 3; s_nor_saveexec_b64 s[12:13], vcc; v_mov_b32 v2, 7",
         {0, 0, 0, 7},
         false},
        {"v_cmp_ne_u32 vcc, 0, v1; s_mov_b64 exec, 3; s_xnor_saveexec_b64 s[12:13], vcc; v_mov_b32 v2, 7; s_mov_b64 "
         "exec, s[12:13];"
         "v_add_i32 v2, vcc, 1, v2",
         {8, 1, 0, 7},
         false},
        {"s_setvskip 2, 1; v_mov_b32 v2, 7; s_setvskip 2, 0; v_add_i32 v2, vcc, 1, v2", {1, 1, 1, 1}, false},
        {"v_cmp_ne_u32 vcc, 0, v1; s_mov_b32 s12, 0; s_cbranch_i_fork vcc, 1f; v_mov_b32 v2, 8; s_branch 2f; 1: "
         "v_mov_b32 v2, 7; 2: s_cbranch_join s12",
         {7, 8, 7, 8},
         false},
        {"v_cmp_ne_u32 vcc, 0, v1; s_mov_b32 s12, 0; s_getpc_b64 s[14:15]; s_add_u32 s14, s14, 16; s_cbranch_g_fork "
         "vcc, s[14:15];"
         "v_mov_b32 v2, 8; s_branch 2f; v_mov_b32 v2, 7; 2: s_cbranch_join s12",
         {7, 8, 7, 8},
         false},
        // Flags that are first read after a join, after their operands have changed, or in a loop's next turn.
        {"v_add_i32 v3, vcc, -3, v1; s_cmp_eq_u32 s10, 0; v_mov_b32 v1, 0; s_cbranch_scc1 1f;"
         "v_sub_i32 v3, vcc, v1, v0; 1: v_cndmask_b32_e64 v2, 4, 5, vcc",
         {5, 4, 4, 4},
         false},
        {"v_add_i32 v3, vcc, -3, v1; s_cmp_lg_u32 s10, 0; s_cbranch_scc1 1f;"
         "v_subrev_i32 v3, vcc, v0, v1; 1: v_cndmask_b32_e64 v2, 4, 5, vcc",
         {4, 5, 4, 5},
         false},
        {"s_mov_b32 s12, -2; s_add_u32 s13, s10, 0; 1: s_cselect_b32 s13, 10, 1; v_add_i32 v2, vcc, s13, v2;"
         "s_cbranch_scc1 2f; s_add_u32 s12, s12, 1; s_branch 1b; 2:",
         {12, 12, 12, 12},
         false},
        // A mask that is all or nothing in each turn of a loop is no vote. One that lanes differ in is.
        {"s_mov_b64 vcc, 0; 1: s_and_b64 s[12:13], vcc, exec; v_add_i32_e64 v2, s[14:15], 1, v2; s_mov_b64 vcc, -1;"
         "s_cselect_b32 s12, 1, 0; s_cmp_eq_u32 s12, 0; s_cbranch_scc1 1b",
         {2, 2, 2, 2},
         false},
        {"s_mov_b64 vcc, 0; 1: s_and_b64 s[12:13], vcc, exec; v_add_i32_e64 v2, s[14:15], 1, v2;"
         "v_cmp_lt_u32 vcc, v2, v1; s_cselect_b32 s12, 1, 0; s_cmp_eq_u32 s12, 0; s_cbranch_scc1 1b",
         {2, 2, 2, 2},
         true},
        // What every turn of a loop computes alike does not depend on the turn in which a lane left.
        {"1: s_add_u32 s12, s10, 5; v_add_i32 v2, vcc, 1, v2; v_cmpx_lt_u32 vcc, v2, v1; s_cbranch_execnz 1b;"
         "s_mov_b64 exec, s[30:31]; v_add_i32 v2, vcc, s12, v2",
         {8, 6, 7, 6},
         false},
        // An all-or-nothing mask, taken out of a loop that lanes leave in different turns.
        {"s_mov_b64 s[12:13], 0; 1: v_add_i32 v2, vcc, 1, v2; v_cmpx_lt_u32 vcc, v2, v1; s_cbranch_execz 2f;"
         "s_mov_b64 s[12:13], -1; s_branch 1b; 2: s_and_b64 exec, s[12:13], s[30:31]; s_cselect_b32 s12, 7, 8;"
         "s_mov_b64 exec, s[30:31]; v_mov_b32 v2, s12",
         {7, 7, 7, 7},
         true},
        // The lanes that are still in a loop, in SGPRs that hold an integer in between.
        {"s_mov_b64 s[12:13], exec; 1: s_mov_b64 s[14:15], s[12:13]; s_mov_b32 s12, 1; s_mov_b64 exec, s[14:15];"
         "v_add_i32 v2, vcc, s12, v2; v_cmp_ge_u32 vcc, v2, v1; s_andn2_b64 s[12:13], s[14:15], vcc;"
         "s_mov_b64 exec, s[12:13]; s_cbranch_scc1 1b",
         {3, 1, 2, 1},
         false},
        // One function from two places, which ends in a jump to another.
        {"s_getpc_b64 s[14:15]; 0: s_add_u32 s14, s14, 1f - 0b; s_swappc_b64 s[12:13], s[14:15]; s_swappc_b64 "
         "s[12:13], s[14:15]; s_branch 3f;"
         "1: v_add_i32 v2, vcc, v1, v2; s_getpc_b64 s[16:17]; 0: s_add_u32 s16, s16, 2f - 0b; s_setpc_b64 s[16:17];"
         "2: v_add_i32 v2, vcc, 1, v2; s_setpc_b64 s[12:13]; 3:",
         {8, 2, 6, 2},
         false},
    };
    for (const Flow& flow : flows) {
        const Wave wave = four(flow.text);
        EXPECT_EQ(wave.run({3, 0, 2, 0}, 4), flow.expected) << flow.text;
        EXPECT_EQ(spirv_text(wave.code()).find("GroupNonUniform") != std::string::npos, flow.needs_subgroup)
            << flow.text;
    }
}

TEST(Gcn, VertexShadersNeedNoSubgroup) {
    const std::string text =
        spirv_text(enveloped("vertex",
                             "v_cmp_lt_u32 vcc, 1, v0; s_bcnt1_i32_b64 s0, vcc; v_readfirstlane_b32 s1, v0; "
                             "s_ff1_i32_b64 s2, exec; v_readlane_b32 s2, v0, s2;"
                             "v_mbcnt_lo_u32_b32_e64 v1, exec_lo, 0; v_add_i32 v1, vcc, s0, v1; v_mov_b32 v2, s1; "
                             "v_mov_b32 v3, s2; exp pos0 v0, v1, v2, v3 done"));
    EXPECT_THAT(text, HasSubstr("Position"));
    EXPECT_THAT(text, Not(HasSubstr("GroupNonUniform")));
}

TEST(Gcn, Clock) {
    const Wave wave{
        "s_memtime s[12:13]; s_memtime s[14:15]; v_mov_b32 v0, s14; v_mov_b32 v1, s15; v_cmp_le_u64 vcc, s[12:13], "
        "v[0:1];"
        "v_cndmask_b32_e64 v0, 0, 1, vcc; buffer_store_dword v0, off, s[4:7], 0"};
    EXPECT_THAT(spirv_text(wave.code()), HasSubstr("OpReadClockKHR"));
    NEEDS(gpu().has("VK_KHR_shader_clock"));
    EXPECT_THAT(wave.run({}, 1), ElementsAre(1));
}

TEST(Gcn, RefusalsNameTheInstruction) {
    const std::vector<std::pair<std::string, std::string>> refusals{
        {"s_sethalt 1", "GCN, offset 0x4 (s_sethalt 0x1): Vulkan has no traps"},
        {"s_setkill 1", "traps"},
        {"s_rfe_b64 s[0:1]", "traps"},
        {"s_mov_b32 ttmp0, 1", "trap handler"},
        {"s_sendmsg 2", "no such message"},
        {"s_sendmsghalt 2", "halts"},
        {"ds_gws_barrier v0 gds", "wait for another"},
        {"ds_ordered_count v0, v0 gds", "order them"},
        {"s_getreg_b32 s0, hwreg(HW_REG_HW_ID)", "MODE"},
        {"s_setreg_b32 hwreg(HW_REG_MODE), s10; v_add_f32 v0, v0, v0", "float mode"},
        {".long 0xbe80fe00", "offset 0x4 (.long 0xbe80fe00): unknown"},
        {"s_branch 100", "leaves the code"},
        {"s_branch 1; s_endpgm; s_nop 0; .long 0xe0000000 ; .end", "truncated"},
        {"s_setpc_b64 s[10:11]", "targets"},
        {"1: s_getpc_b64 s[14:15]; s_sub_u32 s14, s14, 4; s_swappc_b64 s[12:13], s[14:15]", "recursion"},
        {"s_mul_i32 s12, s12, s13; buffer_store_dword v0, off, s[12:15], 0", "the V# cannot be traced"},
        {"buffer_store_dword v0, v0, s[4:7], 0 idxen", "stride"},
        {"buffer_store_format_x v0, off, s[4:7], 0", "format"},
        {"v_mov_b32 v0, s6; buffer_store_dword v0, off, s[4:7], 0", "computes with the descriptor at [4]"},
        {"exp pos0 v0, v0, v0, v0", "no exports"},
    };
    for (const auto& [text, reason] : refusals) EXPECT_THAT(refusal(Wave{text, 2}.code()), HasSubstr(reason)) << text;
    EXPECT_THAT(refusal(enveloped("vertex", "s_trap 1", R"("SPI_SHADER_PGM_RSRC2_VS": 64)")),
                HasSubstr("trap handlers"));
    EXPECT_THAT(refusal(enveloped("geometry", "")), HasSubstr("copy_shader"));
    EXPECT_THAT(refusal(enveloped("vertex", "", R"("COMPUTE_PGM_RSRC1": 0)")),
                HasSubstr("unknown key \"COMPUTE_PGM_RSRC1\""));
}

}  // namespace
}  // namespace dragoman::test
