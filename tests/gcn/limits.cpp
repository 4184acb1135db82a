// Large and deep programs are translated, or refused by a limit's name, with little stack and memory.
#include "support/trials.hpp"
#include "wave.hpp"

namespace dragoman::test {
namespace {

using testing::HasSubstr;

std::string outcome(const std::string& text) {
    return confined(Wave{"s_buffer_load_dwordx2 s[20:21], s[0:3], 0; v_mov_b32 v1, s20;" + text +
                         ";v_add_i32 v1, vcc, s20, v1; buffer_store_dword v1, v0, s[4:7], 0 offen"}
                        .code());
}

// `{0}` is the number of the turn, `{1}` that of the turns that are left, and `{2}` another turn's.
std::string each(int count, std::string_view pattern) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, count - 1 - i, i * 7919 % count);
    return text;
}

std::string times(int count, std::string_view text) { return fmt::format(".rept {};{};.endr;", count, text); }

TEST(GcnLimits, ALongChainOfValues) {
    EXPECT_EQ(outcome(times(20'000, "s_mul_i32 s20, s20, s21; s_xor_b32 s20, s20, 5; v_xor_b32 v1, s20, v1")),
              "translated");
}

TEST(GcnLimits, ALongChainOfMasks) {
    const char* const step = "v_cmp_lt_u32 vcc, v1, v0; s_xor_b64 s[22:23], s[22:23], vcc; v_mul_lo_u32 v1, v1, v1";
    EXPECT_EQ(outcome("s_mov_b64 s[22:23], exec;" + times(10'000, step) + "v_cndmask_b32 v1, 0, v1, s[22:23]"),
              "translated");
}

TEST(GcnLimits, DeepSelections) {
    for (const int depth : {100, 5000})
        EXPECT_EQ(outcome(each(depth, "v_cmpx_lt_u32 vcc, v0, v1; s_cbranch_execz past{0}; v_mul_lo_u32 v1, v1, v1;") +
                          each(depth, "past{1}: s_mul_i32 s20, s20, s21;") + "s_mov_b64 exec, -1"),
                  "translated");
}

TEST(GcnLimits, DeepLoops) {
    EXPECT_EQ(outcome(each(300, "loop{0}: s_mul_i32 s20, s20, s21;") +
                      each(300, "s_add_u32 s20, s20, s21; s_cbranch_scc1 loop{1};")),
              "translated");
}

TEST(GcnLimits, TangledLoops) {
    EXPECT_EQ(outcome(each(500, "at{0}: s_add_u32 s20, s20, s21; s_cbranch_scc1 at{2};")), "translated");
}

TEST(GcnLimits, TooManyInstructions) {
    EXPECT_THAT(outcome(".fill 1100000, 4, 0x7e020301"), HasSubstr("limit of 1048576"));
}

TEST(GcnLimits, TooManyBytes) { EXPECT_THAT(outcome(".fill 4200000, 4, 0"), HasSubstr("limit of 16777216 bytes")); }

TEST(GcnLimits, TooManyBlocks) {
    EXPECT_THAT(outcome("s_cmp_lt_u32 s20, s21; .fill 270000, 4, 0xbf850000"), HasSubstr("limit of 262144 blocks"));
}

TEST(GcnLimits, CallsThatRecurse) {
    EXPECT_THAT(outcome("s_getpc_b64 s[22:23]; s_swappc_b64 s[24:25], s[22:23]"), HasSubstr("recursion"));
}

TEST(GcnLimits, AJumpToAnywhere) {
    EXPECT_THAT(
        outcome("s_getpc_b64 s[22:23]; s_and_b32 s20, s20, 0xffffc; s_add_u32 s22, s22, s20; s_setpc_b64 s[22:23]"),
        HasSubstr("limit of 4096"));
}

}  // namespace
}  // namespace dragoman::test
