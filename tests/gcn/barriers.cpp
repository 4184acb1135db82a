// A barrier does not wait for the waves that have ended.
#include "wave.hpp"

namespace dragoman::test {
namespace {

TEST(GcnBarriers, WavesThatHaveEndedDoNotCount) {
    const Wave wave{R"(v_readfirstlane_b32 s20, v0; s_cmp_lt_u32 s20, 64; s_cbranch_scc0 stays; s_endpgm;
                       stays: v_lshlrev_b32 v1, 2, v0; ds_write_b32 v1, v0; s_barrier; v_xor_b32 v2, 0x300, v1;
                       ds_read_b32 v2, v2; s_waitcnt lgkmcnt(0); buffer_store_dword v2, v1, s[4:7], 0 offen)",
                    192};
    Words expected(192);
    for (uint32_t thread = 64; thread < 192; ++thread) expected[thread] = thread ^ 192;
    EXPECT_EQ(wave.run({}, 192), expected);
}

}  // namespace
}  // namespace dragoman::test
