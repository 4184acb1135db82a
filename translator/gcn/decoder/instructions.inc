// GFX7's instructions: ROW(name, encoding, opcode, shape, family, action).
// The shape has a letter for the result and for each source:
//   1 2 b B T Q O X   bits: a byte, two, then 1, 2, 3, 4, 8 and 16 words      h f d   half, float and double
//   m   a mask of lanes      s   an SGPR that a vector instruction writes      -   nothing
//   k   the 16-bit immediate      j   the same as a branch's distance      l   the word after the instruction
//   H u i   the Pro's half, unsigned and signed 16 bits, in either half of a register      x   a float or such a half
// The family names the function that lifts it. The action is what that function needs to know beyond the name.
// clang-format off

// Scalar arithmetic
ROW(s_add_u32, sop2, 0, "bbb", scalar, none)
ROW(s_sub_u32, sop2, 1, "bbb", scalar, none)
ROW(s_add_i32, sop2, 2, "bbb", scalar, none)
ROW(s_sub_i32, sop2, 3, "bbb", scalar, none)
ROW(s_addc_u32, sop2, 4, "bbb", scalar, none)
ROW(s_subb_u32, sop2, 5, "bbb", scalar, none)
ROW(s_min_i32, sop2, 6, "bbb", scalar, smin)
ROW(s_min_u32, sop2, 7, "bbb", scalar, umin)
ROW(s_max_i32, sop2, 8, "bbb", scalar, smax)
ROW(s_max_u32, sop2, 9, "bbb", scalar, umax)
ROW(s_cselect_b32, sop2, 10, "bbb", scalar, none)
ROW(s_cselect_b64, sop2, 11, "BBB", mask, none)
ROW(s_and_b32, sop2, 14, "bbb", scalar, and_)
ROW(s_and_b64, sop2, 15, "BBB", mask, and_)
ROW(s_or_b32, sop2, 16, "bbb", scalar, or_)
ROW(s_or_b64, sop2, 17, "BBB", mask, or_)
ROW(s_xor_b32, sop2, 18, "bbb", scalar, xor_)
ROW(s_xor_b64, sop2, 19, "BBB", mask, xor_)
ROW(s_andn2_b32, sop2, 20, "bbb", scalar, andn2)
ROW(s_andn2_b64, sop2, 21, "BBB", mask, andn2)
ROW(s_orn2_b32, sop2, 22, "bbb", scalar, orn2)
ROW(s_orn2_b64, sop2, 23, "BBB", mask, orn2)
ROW(s_nand_b32, sop2, 24, "bbb", scalar, nand)
ROW(s_nand_b64, sop2, 25, "BBB", mask, nand)
ROW(s_nor_b32, sop2, 26, "bbb", scalar, nor)
ROW(s_nor_b64, sop2, 27, "BBB", mask, nor)
ROW(s_xnor_b32, sop2, 28, "bbb", scalar, xnor)
ROW(s_xnor_b64, sop2, 29, "BBB", mask, xnor)
ROW(s_lshl_b32, sop2, 30, "bbb", scalar, none)
ROW(s_lshl_b64, sop2, 31, "BBb", scalar, none)
ROW(s_lshr_b32, sop2, 32, "bbb", scalar, none)
ROW(s_lshr_b64, sop2, 33, "BBb", scalar, none)
ROW(s_ashr_i32, sop2, 34, "bbb", scalar, none)
ROW(s_ashr_i64, sop2, 35, "BBb", scalar, none)
ROW(s_bfm_b32, sop2, 36, "bbb", scalar, none)
ROW(s_bfm_b64, sop2, 37, "Bbb", scalar, none)
ROW(s_mul_i32, sop2, 38, "bbb", scalar, none)
ROW(s_bfe_u32, sop2, 39, "bbb", scalar, none)
ROW(s_bfe_i32, sop2, 40, "bbb", scalar, none)
ROW(s_bfe_u64, sop2, 41, "BBb", scalar, none)
ROW(s_bfe_i64, sop2, 42, "BBb", scalar, none)
ROW(s_cbranch_g_fork, sop2, 43, "-BB", flow, none)
ROW(s_absdiff_i32, sop2, 44, "bbb", scalar, none)
ROW(s_movk_i32, sopk, 0, "bk", scalar, none)
ROW(s_cmovk_i32, sopk, 2, "bk", scalar, none)
ROW(s_cmpk_eq_i32, sopk, 3, "-bk", scalar_compare, none)
ROW(s_cmpk_lg_i32, sopk, 4, "-bk", scalar_compare, none)
ROW(s_cmpk_gt_i32, sopk, 5, "-bk", scalar_compare, none)
ROW(s_cmpk_ge_i32, sopk, 6, "-bk", scalar_compare, none)
ROW(s_cmpk_lt_i32, sopk, 7, "-bk", scalar_compare, none)
ROW(s_cmpk_le_i32, sopk, 8, "-bk", scalar_compare, none)
ROW(s_cmpk_eq_u32, sopk, 9, "-bk", scalar_compare, none)
ROW(s_cmpk_lg_u32, sopk, 10, "-bk", scalar_compare, none)
ROW(s_cmpk_gt_u32, sopk, 11, "-bk", scalar_compare, none)
ROW(s_cmpk_ge_u32, sopk, 12, "-bk", scalar_compare, none)
ROW(s_cmpk_lt_u32, sopk, 13, "-bk", scalar_compare, none)
ROW(s_cmpk_le_u32, sopk, 14, "-bk", scalar_compare, none)
ROW(s_addk_i32, sopk, 15, "bk", scalar, none)
ROW(s_mulk_i32, sopk, 16, "bk", scalar, none)
ROW(s_cbranch_i_fork, sopk, 17, "-Bj", flow, none)
ROW(s_getreg_b32, sopk, 18, "bk", system, none)
ROW(s_setreg_b32, sopk, 19, "-kb", system, none)
ROW(s_setreg_imm32_b32, sopk, 21, "-kl", system, none)
ROW(s_mov_b32, sop1, 3, "bb", scalar, none)
ROW(s_mov_b64, sop1, 4, "BB", mask, none)
ROW(s_cmov_b32, sop1, 5, "bb", scalar, none)
ROW(s_cmov_b64, sop1, 6, "BB", mask, none)
ROW(s_not_b32, sop1, 7, "bb", scalar, none)
ROW(s_not_b64, sop1, 8, "BB", mask, none)
ROW(s_wqm_b32, sop1, 9, "bb", scalar, none)
ROW(s_wqm_b64, sop1, 10, "BB", mask, none)
ROW(s_brev_b32, sop1, 11, "bb", scalar, none)
ROW(s_brev_b64, sop1, 12, "BB", scalar, none)
ROW(s_bcnt0_i32_b32, sop1, 13, "bb", scalar, none)
ROW(s_bcnt0_i32_b64, sop1, 14, "bB", scalar, none)
ROW(s_bcnt1_i32_b32, sop1, 15, "bb", scalar, none)
ROW(s_bcnt1_i32_b64, sop1, 16, "bB", scalar, none)
ROW(s_ff0_i32_b32, sop1, 17, "bb", scalar, none)
ROW(s_ff0_i32_b64, sop1, 18, "bB", scalar, none)
ROW(s_ff1_i32_b32, sop1, 19, "bb", scalar, none)
ROW(s_ff1_i32_b64, sop1, 20, "bB", scalar, none)
ROW(s_flbit_i32_b32, sop1, 21, "bb", scalar, none)
ROW(s_flbit_i32_b64, sop1, 22, "bB", scalar, none)
ROW(s_flbit_i32, sop1, 23, "bb", scalar, none)
ROW(s_flbit_i32_i64, sop1, 24, "bB", scalar, none)
ROW(s_sext_i32_i8, sop1, 25, "bb", scalar, none)
ROW(s_sext_i32_i16, sop1, 26, "bb", scalar, none)
ROW(s_bitset0_b32, sop1, 27, "bb", scalar, none)
ROW(s_bitset0_b64, sop1, 28, "Bb", scalar, none)
ROW(s_bitset1_b32, sop1, 29, "bb", scalar, none)
ROW(s_bitset1_b64, sop1, 30, "Bb", scalar, none)
ROW(s_getpc_b64, sop1, 31, "B", flow, none)
ROW(s_setpc_b64, sop1, 32, "-B", flow, none)
ROW(s_swappc_b64, sop1, 33, "BB", flow, none)
ROW(s_rfe_b64, sop1, 34, "-B", refused, traps)
ROW(s_and_saveexec_b64, sop1, 36, "BB", mask, and_)
ROW(s_or_saveexec_b64, sop1, 37, "BB", mask, or_)
ROW(s_xor_saveexec_b64, sop1, 38, "BB", mask, xor_)
ROW(s_andn2_saveexec_b64, sop1, 39, "BB", mask, andn2)
ROW(s_orn2_saveexec_b64, sop1, 40, "BB", mask, orn2)
ROW(s_nand_saveexec_b64, sop1, 41, "BB", mask, nand)
ROW(s_nor_saveexec_b64, sop1, 42, "BB", mask, nor)
ROW(s_xnor_saveexec_b64, sop1, 43, "BB", mask, xnor)
ROW(s_quadmask_b32, sop1, 44, "bb", scalar, none)
ROW(s_quadmask_b64, sop1, 45, "BB", scalar, none)
ROW(s_movrels_b32, sop1, 46, "bb", relative, none)
ROW(s_movrels_b64, sop1, 47, "BB", relative, none)
ROW(s_movreld_b32, sop1, 48, "bb", relative, none)
ROW(s_movreld_b64, sop1, 49, "BB", relative, none)
ROW(s_cbranch_join, sop1, 50, "-b", flow, none)
ROW(s_abs_i32, sop1, 52, "bb", scalar, none)
ROW(s_cmp_eq_i32, sopc, 0, "-bb", scalar_compare, none)
ROW(s_cmp_lg_i32, sopc, 1, "-bb", scalar_compare, none)
ROW(s_cmp_gt_i32, sopc, 2, "-bb", scalar_compare, none)
ROW(s_cmp_ge_i32, sopc, 3, "-bb", scalar_compare, none)
ROW(s_cmp_lt_i32, sopc, 4, "-bb", scalar_compare, none)
ROW(s_cmp_le_i32, sopc, 5, "-bb", scalar_compare, none)
ROW(s_cmp_eq_u32, sopc, 6, "-bb", scalar_compare, none)
ROW(s_cmp_lg_u32, sopc, 7, "-bb", scalar_compare, none)
ROW(s_cmp_gt_u32, sopc, 8, "-bb", scalar_compare, none)
ROW(s_cmp_ge_u32, sopc, 9, "-bb", scalar_compare, none)
ROW(s_cmp_lt_u32, sopc, 10, "-bb", scalar_compare, none)
ROW(s_cmp_le_u32, sopc, 11, "-bb", scalar_compare, none)
ROW(s_bitcmp0_b32, sopc, 12, "-bb", scalar, none)
ROW(s_bitcmp1_b32, sopc, 13, "-bb", scalar, none)
ROW(s_bitcmp0_b64, sopc, 14, "-Bb", scalar, none)
ROW(s_bitcmp1_b64, sopc, 15, "-Bb", scalar, none)
ROW(s_setvskip, sopc, 16, "-bb", system, none)

// Program control
ROW(s_nop, sopp, 0, "-k", hint, none)
ROW(s_endpgm, sopp, 1, "-", flow, none)
ROW(s_branch, sopp, 2, "-j", flow, none)
ROW(s_cbranch_scc0, sopp, 4, "-j", flow, none)
ROW(s_cbranch_scc1, sopp, 5, "-j", flow, none)
ROW(s_cbranch_vccz, sopp, 6, "-j", flow, none)
ROW(s_cbranch_vccnz, sopp, 7, "-j", flow, none)
ROW(s_cbranch_execz, sopp, 8, "-j", flow, none)
ROW(s_cbranch_execnz, sopp, 9, "-j", flow, none)
ROW(s_barrier, sopp, 10, "-", system, none)
ROW(s_setkill, sopp, 11, "-k", refused, traps)
ROW(s_waitcnt, sopp, 12, "-k", hint, none)
ROW(s_sethalt, sopp, 13, "-k", refused, traps)
ROW(s_sleep, sopp, 14, "-k", hint, none)
ROW(s_setprio, sopp, 15, "-k", hint, none)
ROW(s_sendmsg, sopp, 16, "-k", system, none)
ROW(s_sendmsghalt, sopp, 17, "-k", refused, traps)
ROW(s_trap, sopp, 18, "-k", system, none)
ROW(s_icache_inv, sopp, 19, "-", hint, none)
ROW(s_incperflevel, sopp, 20, "-k", hint, none)
ROW(s_decperflevel, sopp, 21, "-k", hint, none)
ROW(s_ttracedata, sopp, 22, "-", hint, none)
ROW(s_cbranch_cdbgsys, sopp, 23, "-j", flow, none)
ROW(s_cbranch_cdbguser, sopp, 24, "-j", flow, none)
ROW(s_cbranch_cdbgsys_or_user, sopp, 25, "-j", flow, none)
ROW(s_cbranch_cdbgsys_and_user, sopp, 26, "-j", flow, none)

// Scalar memory
ROW(s_load_dword, smrd, 0, "bB", scalar_load, none)
ROW(s_load_dwordx2, smrd, 1, "BB", scalar_load, none)
ROW(s_load_dwordx4, smrd, 2, "QB", scalar_load, none)
ROW(s_load_dwordx8, smrd, 3, "OB", scalar_load, none)
ROW(s_load_dwordx16, smrd, 4, "XB", scalar_load, none)
ROW(s_buffer_load_dword, smrd, 8, "bQ", scalar_load, none)
ROW(s_buffer_load_dwordx2, smrd, 9, "BQ", scalar_load, none)
ROW(s_buffer_load_dwordx4, smrd, 10, "QQ", scalar_load, none)
ROW(s_buffer_load_dwordx8, smrd, 11, "OQ", scalar_load, none)
ROW(s_buffer_load_dwordx16, smrd, 12, "XQ", scalar_load, none)
ROW(s_dcache_inv_vol, smrd, 29, "-", hint, none)
ROW(s_memtime, smrd, 30, "B", system, none)
ROW(s_dcache_inv, smrd, 31, "-", hint, none)

// Vector arithmetic. VOP3 also encodes the compares at 0, VOP2 at 256 and VOP1 at 384.
ROW(v_cndmask_b32, vop2, 0, "bffm", integer, none)
ROW(v_readlane_b32, vop2, 1, "sbb", lanes, none)
ROW(v_writelane_b32, vop2, 2, "bbb", lanes, none)
ROW(v_add_f32, vop2, 3, "fff", floating, none)
ROW(v_sub_f32, vop2, 4, "fff", floating, none)
ROW(v_subrev_f32, vop2, 5, "fff", floating, none)
ROW(v_mac_legacy_f32, vop2, 6, "fff", floating, none)
ROW(v_mul_legacy_f32, vop2, 7, "fff", floating, none)
ROW(v_mul_f32, vop2, 8, "fff", floating, none)
ROW(v_mul_i32_i24, vop2, 9, "bbb", integer, none)
ROW(v_mul_hi_i32_i24, vop2, 10, "bbb", integer, none)
ROW(v_mul_u32_u24, vop2, 11, "bbb", integer, none)
ROW(v_mul_hi_u32_u24, vop2, 12, "bbb", integer, none)
ROW(v_min_legacy_f32, vop2, 13, "fff", floating, none)
ROW(v_max_legacy_f32, vop2, 14, "fff", floating, none)
ROW(v_min_f32, vop2, 15, "fff", floating, none)
ROW(v_max_f32, vop2, 16, "fff", floating, none)
ROW(v_min_i32, vop2, 17, "bbb", integer, smin)
ROW(v_max_i32, vop2, 18, "bbb", integer, smax)
ROW(v_min_u32, vop2, 19, "bbb", integer, umin)
ROW(v_max_u32, vop2, 20, "bbb", integer, umax)
ROW(v_lshr_b32, vop2, 21, "bbb", integer, none)
ROW(v_lshrrev_b32, vop2, 22, "bbb", integer, none)
ROW(v_ashr_i32, vop2, 23, "bbb", integer, none)
ROW(v_ashrrev_i32, vop2, 24, "bbb", integer, none)
ROW(v_lshl_b32, vop2, 25, "bbb", integer, none)
ROW(v_lshlrev_b32, vop2, 26, "bbb", integer, none)
ROW(v_and_b32, vop2, 27, "bbb", integer, and_)
ROW(v_or_b32, vop2, 28, "bbb", integer, or_)
ROW(v_xor_b32, vop2, 29, "bbb", integer, xor_)
ROW(v_bfm_b32, vop2, 30, "bbb", integer, none)
ROW(v_mac_f32, vop2, 31, "fff", floating, none)
ROW(v_madmk_f32, vop2, 32, "fflf", floating, none)
ROW(v_madak_f32, vop2, 33, "fffl", floating, none)
ROW(v_bcnt_u32_b32, vop2, 34, "bbb", integer, none)
ROW(v_mbcnt_lo_u32_b32, vop2, 35, "bbb", lanes, none)
ROW(v_mbcnt_hi_u32_b32, vop2, 36, "bbb", lanes, none)
ROW(v_add_i32, vop2, 37, "bbb", integer, carry)
ROW(v_sub_i32, vop2, 38, "bbb", integer, carry)
ROW(v_subrev_i32, vop2, 39, "bbb", integer, carry)
ROW(v_addc_u32, vop2, 40, "bbbm", integer, carry)
ROW(v_subb_u32, vop2, 41, "bbbm", integer, carry)
ROW(v_subbrev_u32, vop2, 42, "bbbm", integer, carry)
ROW(v_ldexp_f32, vop2, 43, "ffb", floating, none)
ROW(v_cvt_pkaccum_u8_f32, vop2, 44, "bfb", convert, none)
ROW(v_cvt_pknorm_i16_f32, vop2, 45, "bff", convert, none)
ROW(v_cvt_pknorm_u16_f32, vop2, 46, "bff", convert, none)
ROW(v_cvt_pkrtz_f16_f32, vop2, 47, "bff", convert, none)
ROW(v_cvt_pk_u16_u32, vop2, 48, "bbb", convert, none)
ROW(v_cvt_pk_i16_i32, vop2, 49, "bbb", convert, none)
ROW(v_nop, vop1, 0, "-", hint, none)
ROW(v_mov_b32, vop1, 1, "bb", integer, none)
ROW(v_readfirstlane_b32, vop1, 2, "sb", lanes, none)
ROW(v_cvt_i32_f64, vop1, 3, "bd", convert, none)
ROW(v_cvt_f64_i32, vop1, 4, "db", convert, none)
ROW(v_cvt_f32_i32, vop1, 5, "fb", convert, none)
ROW(v_cvt_f32_u32, vop1, 6, "fb", convert, none)
ROW(v_cvt_u32_f32, vop1, 7, "bf", convert, none)
ROW(v_cvt_i32_f32, vop1, 8, "bf", convert, none)
ROW(v_cvt_f16_f32, vop1, 10, "hf", convert, none)
ROW(v_cvt_f32_f16, vop1, 11, "fh", convert, none)
ROW(v_cvt_rpi_i32_f32, vop1, 12, "bf", convert, none)
ROW(v_cvt_flr_i32_f32, vop1, 13, "bf", convert, none)
ROW(v_cvt_off_f32_i4, vop1, 14, "fb", convert, none)
ROW(v_cvt_f32_f64, vop1, 15, "fd", convert, none)
ROW(v_cvt_f64_f32, vop1, 16, "df", convert, none)
ROW(v_cvt_f32_ubyte0, vop1, 17, "fb", convert, none)
ROW(v_cvt_f32_ubyte1, vop1, 18, "fb", convert, none)
ROW(v_cvt_f32_ubyte2, vop1, 19, "fb", convert, none)
ROW(v_cvt_f32_ubyte3, vop1, 20, "fb", convert, none)
ROW(v_cvt_u32_f64, vop1, 21, "bd", convert, none)
ROW(v_cvt_f64_u32, vop1, 22, "db", convert, none)
ROW(v_trunc_f64, vop1, 23, "dd", floating, none)
ROW(v_ceil_f64, vop1, 24, "dd", floating, none)
ROW(v_rndne_f64, vop1, 25, "dd", floating, none)
ROW(v_floor_f64, vop1, 26, "dd", floating, none)
ROW(v_fract_f32, vop1, 32, "ff", floating, none)
ROW(v_trunc_f32, vop1, 33, "ff", floating, none)
ROW(v_ceil_f32, vop1, 34, "ff", floating, none)
ROW(v_rndne_f32, vop1, 35, "ff", floating, none)
ROW(v_floor_f32, vop1, 36, "ff", floating, none)
ROW(v_exp_f32, vop1, 37, "ff", floating, none)
ROW(v_log_clamp_f32, vop1, 38, "ff", floating, none)
ROW(v_log_f32, vop1, 39, "ff", floating, none)
ROW(v_rcp_clamp_f32, vop1, 40, "ff", floating, none)
ROW(v_rcp_legacy_f32, vop1, 41, "ff", floating, none)
ROW(v_rcp_f32, vop1, 42, "ff", floating, none)
ROW(v_rcp_iflag_f32, vop1, 43, "ff", floating, none)
ROW(v_rsq_clamp_f32, vop1, 44, "ff", floating, none)
ROW(v_rsq_legacy_f32, vop1, 45, "ff", floating, none)
ROW(v_rsq_f32, vop1, 46, "ff", floating, none)
ROW(v_rcp_f64, vop1, 47, "dd", floating, none)
ROW(v_rcp_clamp_f64, vop1, 48, "dd", floating, none)
ROW(v_rsq_f64, vop1, 49, "dd", floating, none)
ROW(v_rsq_clamp_f64, vop1, 50, "dd", floating, none)
ROW(v_sqrt_f32, vop1, 51, "ff", floating, none)
ROW(v_sqrt_f64, vop1, 52, "dd", floating, none)
ROW(v_sin_f32, vop1, 53, "ff", floating, none)
ROW(v_cos_f32, vop1, 54, "ff", floating, none)
ROW(v_not_b32, vop1, 55, "bb", integer, none)
ROW(v_bfrev_b32, vop1, 56, "bb", integer, none)
ROW(v_ffbh_u32, vop1, 57, "bb", integer, none)
ROW(v_ffbl_b32, vop1, 58, "bb", integer, none)
ROW(v_ffbh_i32, vop1, 59, "bb", integer, none)
ROW(v_frexp_exp_i32_f64, vop1, 60, "bd", floating, none)
ROW(v_frexp_mant_f64, vop1, 61, "dd", floating, none)
ROW(v_fract_f64, vop1, 62, "dd", floating, none)
ROW(v_frexp_exp_i32_f32, vop1, 63, "bf", floating, none)
ROW(v_frexp_mant_f32, vop1, 64, "ff", floating, none)
ROW(v_clrexcp, vop1, 65, "-", hint, none)
ROW(v_movreld_b32, vop1, 66, "bb", relative, none)
ROW(v_movrels_b32, vop1, 67, "bb", relative, none)
ROW(v_movrelsd_b32, vop1, 68, "bb", relative, none)
ROW(v_log_legacy_f32, vop1, 69, "ff", floating, none)
ROW(v_exp_legacy_f32, vop1, 70, "ff", floating, none)
ROW(v_mad_legacy_f32, vop3, 320, "ffff", floating, none)
ROW(v_mad_f32, vop3, 321, "ffff", floating, none)
ROW(v_mad_i32_i24, vop3, 322, "bbbb", integer, none)
ROW(v_mad_u32_u24, vop3, 323, "bbbb", integer, none)
ROW(v_cubeid_f32, vop3, 324, "ffff", cube, none)
ROW(v_cubesc_f32, vop3, 325, "ffff", cube, none)
ROW(v_cubetc_f32, vop3, 326, "ffff", cube, none)
ROW(v_cubema_f32, vop3, 327, "ffff", cube, none)
ROW(v_bfe_u32, vop3, 328, "bbbb", integer, none)
ROW(v_bfe_i32, vop3, 329, "bbbb", integer, none)
ROW(v_bfi_b32, vop3, 330, "bbbb", integer, none)
ROW(v_fma_f32, vop3, 331, "ffff", floating, none)
ROW(v_fma_f64, vop3, 332, "dddd", floating, none)
ROW(v_lerp_u8, vop3, 333, "bbbb", integer, none)
ROW(v_alignbit_b32, vop3, 334, "bbbb", integer, none)
ROW(v_alignbyte_b32, vop3, 335, "bbbb", integer, none)
ROW(v_mullit_f32, vop3, 336, "ffff", floating, none)
ROW(v_min3_f32, vop3, 337, "ffff", floating, none)
ROW(v_min3_i32, vop3, 338, "bbbb", integer, smin)
ROW(v_min3_u32, vop3, 339, "bbbb", integer, umin)
ROW(v_max3_f32, vop3, 340, "ffff", floating, none)
ROW(v_max3_i32, vop3, 341, "bbbb", integer, smax)
ROW(v_max3_u32, vop3, 342, "bbbb", integer, umax)
ROW(v_med3_f32, vop3, 343, "ffff", floating, none)
ROW(v_med3_i32, vop3, 344, "bbbb", integer, none)
ROW(v_med3_u32, vop3, 345, "bbbb", integer, none)
ROW(v_sad_u8, vop3, 346, "bbbb", integer, none)
ROW(v_sad_hi_u8, vop3, 347, "bbbb", integer, none)
ROW(v_sad_u16, vop3, 348, "bbbb", integer, none)
ROW(v_sad_u32, vop3, 349, "bbbb", integer, none)
ROW(v_cvt_pk_u8_f32, vop3, 350, "bfbb", convert, none)
ROW(v_div_fixup_f32, vop3, 351, "ffff", division, none)
ROW(v_div_fixup_f64, vop3, 352, "dddd", division, none)
ROW(v_lshl_b64, vop3, 353, "BBb", integer, none)
ROW(v_lshr_b64, vop3, 354, "BBb", integer, none)
ROW(v_ashr_i64, vop3, 355, "BBb", integer, none)
ROW(v_add_f64, vop3, 356, "ddd", floating, none)
ROW(v_mul_f64, vop3, 357, "ddd", floating, none)
ROW(v_min_f64, vop3, 358, "ddd", floating, none)
ROW(v_max_f64, vop3, 359, "ddd", floating, none)
ROW(v_ldexp_f64, vop3, 360, "ddb", floating, none)
ROW(v_mul_lo_u32, vop3, 361, "bbb", integer, none)
ROW(v_mul_hi_u32, vop3, 362, "bbb", integer, none)
ROW(v_mul_lo_i32, vop3, 363, "bbb", integer, none)
ROW(v_mul_hi_i32, vop3, 364, "bbb", integer, none)
ROW(v_div_scale_f32, vop3, 365, "ffff", division, carry)
ROW(v_div_scale_f64, vop3, 366, "dddd", division, carry)
ROW(v_div_fmas_f32, vop3, 367, "ffff", division, none)
ROW(v_div_fmas_f64, vop3, 368, "dddd", division, none)
ROW(v_msad_u8, vop3, 369, "bbbb", integer, none)
ROW(v_qsad_pk_u16_u8, vop3, 370, "BBbB", integer, none)
ROW(v_mqsad_pk_u16_u8, vop3, 371, "BBbB", integer, none)
ROW(v_trig_preop_f64, vop3, 372, "ddb", division, none)
ROW(v_mqsad_u32_u8, vop3, 373, "QBbQ", integer, none)
ROW(v_mad_u64_u32, vop3, 374, "BbbB", integer, carry)
ROW(v_mad_i64_i32, vop3, 375, "BbbB", integer, carry)

// Compares. The opcode's low bits are the outcomes that give true: less, equal, greater, unordered.
#define COMPARE(prefix, test, type, opcode, shape) ROW(prefix##_##test##_##type, vopc, opcode, shape, compare, none)
#define ORDERED(p, t, n, s, ne, all) \
    COMPARE(p, f, t, n, s) COMPARE(p, lt, t, n + 1, s) COMPARE(p, eq, t, n + 2, s) COMPARE(p, le, t, n + 3, s) \
    COMPARE(p, gt, t, n + 4, s) COMPARE(p, ne, t, n + 5, s) COMPARE(p, ge, t, n + 6, s) COMPARE(p, all, t, n + 7, s)
#define FLOATS(p, t, n, s) ORDERED(p, t, n, s, lg, o) \
    COMPARE(p, u, t, n + 8, s) COMPARE(p, nge, t, n + 9, s) COMPARE(p, nlg, t, n + 10, s) \
    COMPARE(p, ngt, t, n + 11, s) COMPARE(p, nle, t, n + 12, s) COMPARE(p, neq, t, n + 13, s) \
    COMPARE(p, nlt, t, n + 14, s) COMPARE(p, tru, t, n + 15, s)
#define COMPARES(plain, signalling, n) \
    FLOATS(plain, f32, n, "mff") FLOATS(plain, f64, n + 32, "mdd") \
    FLOATS(signalling, f32, n + 64, "mff") FLOATS(signalling, f64, n + 96, "mdd") \
    ORDERED(plain, i32, n + 128, "mbb", ne, t) COMPARE(plain, class, f32, n + 136, "mfb") \
    ORDERED(plain, i64, n + 160, "mBB", ne, t) COMPARE(plain, class, f64, n + 168, "mdb") \
    ORDERED(plain, u32, n + 192, "mbb", ne, t) ORDERED(plain, u64, n + 224, "mBB", ne, t)
COMPARES(v_cmp, v_cmps, 0)
COMPARES(v_cmpx, v_cmpsx, 16)

// The PS4 Pro's additions. Its tenth VOP3 opcode bit gives the numbers from 768 on.
ROW(v_add_f16, vop2, 50, "HHH", floating, none)
ROW(v_sub_f16, vop2, 51, "HHH", floating, none)
ROW(v_subrev_f16, vop2, 52, "HHH", floating, none)
ROW(v_mul_f16, vop2, 53, "HHH", floating, none)
ROW(v_max_f16, vop2, 57, "HHH", floating, fmax)
ROW(v_min_f16, vop2, 58, "HHH", floating, fmin)
ROW(v_ldexp_f16, vop2, 59, "HHi", floating, none)
ROW(v_rcp_f16, vop1, 84, "HH", floating, none)
ROW(v_sqrt_f16, vop1, 85, "HH", floating, none)
ROW(v_mad_f16, vop3, 833, "HHHH", floating, none)
ROW(v_min3_f16, vop3, 849, "HHHH", floating, fmin)
ROW(v_max3_f16, vop3, 852, "HHHH", floating, fmax)
ROW(v_med3_f16, vop3, 855, "HHHH", floating, fmin)
ROW(v_sub_co_u32, vop3, 784, "bbb", pro_integer, carry)
ROW(v_add_nc_u16, vop3, 771, "uuu", pro_integer, none)
ROW(v_lshrrev_b16, vop3, 775, "uuu", pro_integer, none)
ROW(v_ashrrev_i16, vop3, 776, "iui", pro_integer, none)
ROW(v_add_nc_i16, vop3, 781, "iii", pro_integer, none)
ROW(v_sub_nc_i16, vop3, 782, "iii", pro_integer, none)
ROW(v_lshlrev_b16, vop3, 788, "uuu", pro_integer, none)
ROW(v_mad_i16, vop3, 862, "iiii", pro_integer, none)
ROW(v_lshl_add_u32, vop3, 838, "bbbb", pro_integer, none)
ROW(v_add_lshl_u32, vop3, 839, "bbbb", pro_integer, none)
ROW(v_add3_u32, vop3, 877, "bbbb", pro_integer, none)
ROW(v_lshl_or_b32, vop3, 879, "bbbb", pro_integer, none)
ROW(v_and_or_b32, vop3, 881, "bbbb", pro_integer, none)
ROW(v_or3_b32, vop3, 882, "bbbb", pro_integer, none)
ROW(v_pk_mad_i16, vop3p, 0, "iiii", packed, none)
ROW(v_pk_mul_lo_u16, vop3p, 1, "uuu", packed, none)
ROW(v_pk_add_i16, vop3p, 2, "iii", packed, none)
ROW(v_pk_sub_i16, vop3p, 3, "iii", packed, none)
ROW(v_pk_lshlrev_b16, vop3p, 4, "uuu", packed, none)
ROW(v_pk_lshrrev_b16, vop3p, 5, "uuu", packed, none)
ROW(v_pk_ashrrev_i16, vop3p, 6, "iui", packed, none)
ROW(v_pk_max_i16, vop3p, 7, "iii", packed, smax)
ROW(v_pk_min_i16, vop3p, 8, "iii", packed, smin)
ROW(v_pk_mad_u16, vop3p, 9, "uuuu", packed, none)
ROW(v_pk_add_u16, vop3p, 10, "uuu", packed, none)
ROW(v_pk_sub_u16, vop3p, 11, "uuu", packed, none)
ROW(v_pk_max_u16, vop3p, 12, "uuu", packed, umax)
ROW(v_pk_min_u16, vop3p, 13, "uuu", packed, umin)
ROW(v_pk_fma_f16, vop3p, 14, "HHHH", packed, none)
ROW(v_pk_add_f16, vop3p, 15, "HHH", packed, none)
ROW(v_pk_mul_f16, vop3p, 16, "HHH", packed, none)
ROW(v_pk_min_f16, vop3p, 17, "HHH", packed, fmin)
ROW(v_pk_max_f16, vop3p, 18, "HHH", packed, fmax)
ROW(v_mad_mix_f32, vop3p, 32, "fxxx", floating, none)
ROW(v_mad_mixlo_f16, vop3p, 33, "Hxxx", floating, none)
ROW(v_mad_mixhi_f16, vop3p, 34, "Hxxx", floating, none)
#define SHORTS(t, n, s) \
    COMPARE(v_cmp, lt, t, n + 1, s) COMPARE(v_cmp, eq, t, n + 2, s) COMPARE(v_cmp, le, t, n + 3, s) \
    COMPARE(v_cmp, gt, t, n + 4, s) COMPARE(v_cmp, ne, t, n + 5, s) COMPARE(v_cmp, ge, t, n + 6, s)
SHORTS(i16, 136, "mii")
SHORTS(u16, 168, "muu")
ORDERED(v_cmp, f16, 200, "mHH", lg, o)

// Interpolation and export
ROW(v_interp_p1_f32, vintrp, 0, "bb", interpolate, none)
ROW(v_interp_p2_f32, vintrp, 1, "bb", interpolate, none)
ROW(v_interp_mov_f32, vintrp, 2, "bb", interpolate, none)
ROW(exp, exp, 0, "-", export_, none)

// LDS. The shape is the result and the two data operands.
#define LDS_ARITHMETIC(form, bits, n, shape, family) \
    ROW(ds_add##form##u##bits, ds, n, shape, family, add) \
    ROW(ds_sub##form##u##bits, ds, n + 1, shape, family, sub) \
    ROW(ds_rsub##form##u##bits, ds, n + 2, shape, family, rsub) \
    ROW(ds_inc##form##u##bits, ds, n + 3, shape, family, inc) \
    ROW(ds_dec##form##u##bits, ds, n + 4, shape, family, dec) \
    ROW(ds_min##form##i##bits, ds, n + 5, shape, family, smin) \
    ROW(ds_max##form##i##bits, ds, n + 6, shape, family, smax) \
    ROW(ds_min##form##u##bits, ds, n + 7, shape, family, umin) \
    ROW(ds_max##form##u##bits, ds, n + 8, shape, family, umax) \
    ROW(ds_and##form##b##bits, ds, n + 9, shape, family, and_) \
    ROW(ds_or##form##b##bits, ds, n + 10, shape, family, or_) \
    ROW(ds_xor##form##b##bits, ds, n + 11, shape, family, xor_) \
    ROW(ds_min##form##f##bits, ds, n + 18, shape, family, fmin) \
    ROW(ds_max##form##f##bits, ds, n + 19, shape, family, fmax)
#define LDS_ATOMICS(form, bits, n, result, data) LDS_ARITHMETIC(form, bits, n, result data, lds) \
    ROW(ds_mskor##form##b##bits, ds, n + 12, result data data, lds, mskor) \
    ROW(ds_cmpst##form##b##bits, ds, n + 16, result data data, lds, cmpswap) \
    ROW(ds_cmpst##form##f##bits, ds, n + 17, result data data, lds, fcmpswap)
#define LDS(bits, n, one, two) \
    LDS_ATOMICS(_, bits, n, "-", one) LDS_ATOMICS(_rtn_, bits, n + 32, one, one) \
    LDS_ARITHMETIC(_src2_, bits, n + 128, "-", lds) \
    ROW(ds_write_b##bits, ds, n + 13, "-" one, lds, store) \
    ROW(ds_write2_b##bits, ds, n + 14, "-" one one, lds_pair, store) \
    ROW(ds_write2st64_b##bits, ds, n + 15, "-" one one, lds_pair64, store) \
    ROW(ds_wrxchg_rtn_b##bits, ds, n + 45, one one, lds, swap) \
    ROW(ds_wrxchg2_rtn_b##bits, ds, n + 46, two one one, lds_pair, swap) \
    ROW(ds_wrxchg2st64_rtn_b##bits, ds, n + 47, two one one, lds_pair64, swap) \
    ROW(ds_read_b##bits, ds, n + 54, one, lds, load) \
    ROW(ds_read2_b##bits, ds, n + 55, two, lds_pair, load) \
    ROW(ds_read2st64_b##bits, ds, n + 56, two, lds_pair64, load) \
    ROW(ds_write_src2_b##bits, ds, n + 141, "-", lds, store)
LDS(32, 0, "b", "B")
LDS(64, 64, "B", "Q")
ROW(ds_nop, ds, 20, "-", hint, none)
ROW(ds_gws_sema_release_all, ds, 24, "-", refused, gds)
ROW(ds_gws_init, ds, 25, "-", refused, gds)
ROW(ds_gws_sema_v, ds, 26, "-", refused, gds)
ROW(ds_gws_sema_br, ds, 27, "-", refused, gds)
ROW(ds_gws_sema_p, ds, 28, "-", refused, gds)
ROW(ds_gws_barrier, ds, 29, "-", refused, gds)
ROW(ds_write_b8, ds, 30, "-1", lds, store)
ROW(ds_write_b16, ds, 31, "-2", lds, store)
ROW(ds_wrap_rtn_b32, ds, 52, "bbb", lds, wrap)
ROW(ds_swizzle_b32, ds, 53, "b", lanes, none)
ROW(ds_read_i8, ds, 57, "1", lds, load_signed)
ROW(ds_read_u8, ds, 58, "1", lds, load)
ROW(ds_read_i16, ds, 59, "2", lds, load_signed)
ROW(ds_read_u16, ds, 60, "2", lds, load)
ROW(ds_consume, ds, 61, "b", lds, sub)
ROW(ds_append, ds, 62, "b", lds, add)
ROW(ds_ordered_count, ds, 63, "b", refused, gds)
ROW(ds_condxchg32_rtn_b64, ds, 126, "BB", lds, condxchg)
ROW(ds_write_b96, ds, 222, "-T", lds, store)
ROW(ds_write_b128, ds, 223, "-Q", lds, store)
ROW(ds_read_b96, ds, 254, "T", lds, load)
ROW(ds_read_b128, ds, 255, "Q", lds, load)

// Buffers and flat addresses. The shape is the data in memory.
#define FORMATTED(prefix, encoding, verb, n) \
    ROW(prefix##_##verb##_format_x, encoding, n, "b", formatted, verb) \
    ROW(prefix##_##verb##_format_xy, encoding, n + 1, "B", formatted, verb) \
    ROW(prefix##_##verb##_format_xyz, encoding, n + 2, "T", formatted, verb) \
    ROW(prefix##_##verb##_format_xyzw, encoding, n + 3, "Q", formatted, verb)
#define DWORDS(prefix, encoding, verb, n) \
    ROW(prefix##_##verb##_dword, encoding, n, "b", prefix, verb) \
    ROW(prefix##_##verb##_dwordx2, encoding, n + 1, "B", prefix, verb) \
    ROW(prefix##_##verb##_dwordx4, encoding, n + 2, "Q", prefix, verb) \
    ROW(prefix##_##verb##_dwordx3, encoding, n + 3, "T", prefix, verb)
#define ATOMICS(prefix, suffix, encoding, n, shape) \
    ROW(prefix##_atomic_swap##suffix, encoding, n, shape, prefix, swap) \
    ROW(prefix##_atomic_cmpswap##suffix, encoding, n + 1, shape, prefix, cmpswap) \
    ROW(prefix##_atomic_add##suffix, encoding, n + 2, shape, prefix, add) \
    ROW(prefix##_atomic_sub##suffix, encoding, n + 3, shape, prefix, sub) \
    ROW(prefix##_atomic_smin##suffix, encoding, n + 5, shape, prefix, smin) \
    ROW(prefix##_atomic_umin##suffix, encoding, n + 6, shape, prefix, umin) \
    ROW(prefix##_atomic_smax##suffix, encoding, n + 7, shape, prefix, smax) \
    ROW(prefix##_atomic_umax##suffix, encoding, n + 8, shape, prefix, umax) \
    ROW(prefix##_atomic_and##suffix, encoding, n + 9, shape, prefix, and_) \
    ROW(prefix##_atomic_or##suffix, encoding, n + 10, shape, prefix, or_) \
    ROW(prefix##_atomic_xor##suffix, encoding, n + 11, shape, prefix, xor_) \
    ROW(prefix##_atomic_inc##suffix, encoding, n + 12, shape, prefix, inc) \
    ROW(prefix##_atomic_dec##suffix, encoding, n + 13, shape, prefix, dec) \
    ROW(prefix##_atomic_fcmpswap##suffix, encoding, n + 14, shape, prefix, fcmpswap) \
    ROW(prefix##_atomic_fmin##suffix, encoding, n + 15, shape, prefix, fmin) \
    ROW(prefix##_atomic_fmax##suffix, encoding, n + 16, shape, prefix, fmax)
#define MEMORY(prefix, encoding) \
    ROW(prefix##_load_ubyte, encoding, 8, "1", prefix, load) \
    ROW(prefix##_load_sbyte, encoding, 9, "1", prefix, load_signed) \
    ROW(prefix##_load_ushort, encoding, 10, "2", prefix, load) \
    ROW(prefix##_load_sshort, encoding, 11, "2", prefix, load_signed) \
    ROW(prefix##_store_byte, encoding, 24, "1", prefix, store) \
    ROW(prefix##_store_short, encoding, 26, "2", prefix, store) \
    DWORDS(prefix, encoding, load, 12) DWORDS(prefix, encoding, store, 28) \
    ATOMICS(prefix, , encoding, 48, "b") ATOMICS(prefix, _x2, encoding, 80, "B")
FORMATTED(buffer, mubuf, load, 0)
FORMATTED(buffer, mubuf, store, 4)
FORMATTED(tbuffer, mtbuf, load, 0)
FORMATTED(tbuffer, mtbuf, store, 4)
MEMORY(buffer, mubuf)
MEMORY(flat, flat)
ROW(buffer_wbinvl1_vol, mubuf, 112, "-", system, none)
ROW(buffer_wbinvl1, mubuf, 113, "-", system, none)

// Images. The low bits of a sample's opcode say which operands it has.
#define GATHERS(prefix, suffix, n) \
    ROW(prefix##suffix, mimg, n, "-", sample, none) \
    ROW(prefix##_cl##suffix, mimg, n + 1, "-", sample, none) \
    ROW(prefix##_l##suffix, mimg, n + 4, "-", sample, none) \
    ROW(prefix##_b##suffix, mimg, n + 5, "-", sample, none) \
    ROW(prefix##_b_cl##suffix, mimg, n + 6, "-", sample, none) \
    ROW(prefix##_lz##suffix, mimg, n + 7, "-", sample, none)
#define SAMPLES(compare, suffix, n, coarse) \
    GATHERS(image_sample##compare, suffix, n) GATHERS(image_gather4##compare, suffix, n + 32) \
    ROW(image_sample##compare##_d##suffix, mimg, n + 2, "-", sample, none) \
    ROW(image_sample##compare##_d_cl##suffix, mimg, n + 3, "-", sample, none) \
    ROW(image_sample##compare##_cd##suffix, mimg, coarse, "-", sample, none) \
    ROW(image_sample##compare##_cd_cl##suffix, mimg, coarse + 1, "-", sample, none)
SAMPLES(, , 32, 104)
SAMPLES(_c, , 40, 106)
SAMPLES(, _o, 48, 108)
SAMPLES(_c, _o, 56, 110)
ATOMICS(image, , mimg, 15, "b")
ROW(image_load, mimg, 0, "-", image, load)
ROW(image_load_mip, mimg, 1, "-", image, load)
ROW(image_load_pck, mimg, 2, "-", image, load)
ROW(image_load_pck_sgn, mimg, 3, "-", image, load_signed)
ROW(image_load_mip_pck, mimg, 4, "-", image, load)
ROW(image_load_mip_pck_sgn, mimg, 5, "-", image, load_signed)
ROW(image_store, mimg, 8, "-", image, store)
ROW(image_store_mip, mimg, 9, "-", image, store)
ROW(image_store_pck, mimg, 10, "-", image, store)
ROW(image_store_mip_pck, mimg, 11, "-", image, store)
ROW(image_get_resinfo, mimg, 14, "-", image, none)
ROW(image_get_lod, mimg, 96, "-", sample, none)

#undef COMPARE
#undef ORDERED
#undef FLOATS
#undef COMPARES
#undef SHORTS
#undef LDS_ARITHMETIC
#undef LDS_ATOMICS
#undef LDS
#undef FORMATTED
#undef DWORDS
#undef ATOMICS
#undef MEMORY
#undef GATHERS
#undef SAMPLES
