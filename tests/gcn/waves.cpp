// All 64 lanes of a wave: those that are in use, those that the code turns on, and their lockstep.
#include <numeric>

#include "translate/translate.hpp"
#include "wave.hpp"

namespace dragoman::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::Not;

// Adds up v4 over all lanes into s20. Those that are off count as 1000.
std::string sum_of_lanes() {
    std::string text = "s_or_saveexec_b64 s[22:23], -1; v_mov_b32 v6, 1000; v_cndmask_b32_e64 v5, v6, v4, s[22:23];";
    for (int step = 1; step < 32; step *= 2)
        text += fmt::format("ds_swizzle_b32 v6, v5 offset:swizzle(SWAP, {}); v_add_i32 v5, vcc, v5, v6;", step);
    return text +
           "v_readlane_b32 s20, v5, 0; v_readlane_b32 s21, v5, 63; s_add_u32 s20, s20, s21; s_mov_b64 exec, s[22:23];";
}

TEST(GcnWaves, IdleLanesOfTheLastWaveTakePart) {
    for (const uint32_t threads : {3U, 64U, 100U}) {
        const Wave wave{"v_mov_b32 v4, v0;" + sum_of_lanes() +
                            "v_mov_b32 v1, s20; v_lshlrev_b32 v0, 2, v0; buffer_store_dword v1, v0, s[4:7], 0 offen",
                        threads};
        Words expected(threads + 1);
        for (uint32_t thread = 0; thread < threads; ++thread)
            for (uint32_t other = thread & ~63U; other <= (thread | 63); ++other)
                expected[thread] += other < threads ? other : 1000;
        EXPECT_EQ(wave.run({}, threads + 1), expected);
    }
}

// Each leaves in s20 what does not depend on how many lanes are in use.
const std::array<std::pair<std::string, float>, 3> whatever_the_wave{{
    {"v_mov_b32 v4, 1001;" + sum_of_lanes() + "s_bcnt1_i32_b64 s21, exec; s_sub_u32 s20, s20, s21;", 64000},
    {"s_or_saveexec_b64 s[22:23], -1; v_mbcnt_lo_u32_b32_e64 v4, -1, 0; v_mbcnt_hi_u32_b32 v4, -1, v4;"
     "v_cmp_gt_u32 vcc, 41, v4; s_bcnt1_i32_b64 s20, vcc; s_mov_b64 exec, s[22:23];",
     41},
    // A loop in the idle lanes, each of which goes round as often as its number says.
    {"s_or_saveexec_b64 s[22:23], -1; v_mbcnt_lo_u32_b32_e64 v4, -1, 0; v_mov_b32 v5, 0;"
     "1: v_add_i32 v5, vcc, 1, v5; v_cmpx_lt_u32 vcc, v5, v4; s_cbranch_execnz 1b;"
     "s_mov_b64 exec, s[22:23]; v_readlane_b32 s20, v5, 17;",
     17},
}};

TEST(GcnWaves, IdleLanesOfAPixelShaderTakePart) {
    Host compute_only = host_of(gpu());
    compute_only.subgroup_stages = 1U << static_cast<unsigned>(Stage::compute);
    for (const auto& [text, expected] : whatever_the_wave)
        for (const bool has_quads : {false, true}) {
            // With quads, the first channel is the change of the position's x from left to right.
            const std::string first = has_quads
                                          ? "s_mov_b64 s[30:31], exec; s_wqm_b64 exec, exec;"
                                            "ds_swizzle_b32 v8, v2 offset:0x80f5; ds_swizzle_b32 v9, v2 offset:0x80a0;"
                                            "v_sub_f32 v8, v8, v9; s_mov_b64 exec, s[30:31];"
                                          : "v_mov_b32 v8, 1.0;";
            const Blob code =
                enveloped("fragment",
                          first + text + "v_cvt_f32_u32 v9, s20; v_mul_f32 v8, v8, v9; exp mrt0 v8, v8, v8, v8 done vm",
                          R"("SPI_PS_INPUT_ENA": 258, "SPI_SHADER_COL_FORMAT": 9)");
            for (const Blob& shader : {code, blob(translate(code, compute_only).spirv)}) {
                Job job;
                job.shader(Stage::fragment, shader);
                const Image target = job.target({.extent{5, 3, 1}});
                job.draw();
                EXPECT_THAT(job.read<float>(target), Each(expected)) << text << has_quads;
            }
        }
}

TEST(GcnWaves, IdleLanesOfAVertexShaderTakePart) {
    for (const auto& [text, expected] : whatever_the_wave) {
        Job job;
        job.shader(Stage::vertex,
                   enveloped("vertex", text + "v_mov_b32 v1, 0; v_mov_b32 v2, 1.0; exp pos0 v1, v1, v1, v2 done;"
                                              "v_cvt_f32_u32 v8, s20; exp param0 v8, v8, v8, v8"));
        job.shader(Stage::fragment, glsl(Stage::fragment, R"(
            layout(location = 0) in vec4 v; layout(location = 0) out vec4 c; void main() { c = v; })"));
        const Image target = job.target();
        job.draw({.vertices = 1, .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST});
        EXPECT_THAT(job.read<float>(target), Each(expected)) << text;
    }
}

// The words that 64 threads leave, and the layer's word on the form. v1 is 4 times the thread's number, and v2 4 times
// that of the thread opposite.
std::pair<Words, std::string> in_lockstep(const std::string& text) {
    gpu().take_messages();
    const Words words = Wave{"v_lshlrev_b32 v1, 2, v0; v_xor_b32 v2, 252, v1;" + text, 64}.run({}, 64);
    return {words, gpu().take_messages()};
}

TEST(GcnWaves, OneWaveNeedsNoBarrier) {
    NEEDS(gpu().subgroup_size < 64);
    Words reversed(64);
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    const std::string keep = "buffer_store_dword v3, v1, s[4:7], 0 offen;";
    const auto check = [&](const std::string& text, const Words& expected, const char* form) {
        const auto [words, log] = in_lockstep(text);
        EXPECT_EQ(words, expected) << text;
        EXPECT_THAT(log, HasSubstr(fmt::format("waves of main: {}, 64 lanes", form))) << text;
    };
    check("ds_write_b32 v1, v0; ds_read_b32 v3, v2;" + keep, reversed, "spread");
    check("ds_write_b32 v1, v0; ds_write_b32 v2, v0; ds_read_b32 v3, v1;" + keep, reversed, "spread");
    check("buffer_store_dword v0, v1, s[4:7], 0 offen; buffer_load_dword v3, v2, s[4:7], 0 offen;" + keep, reversed,
          "spread");
    // Under a branch that the last thread does not take.
    reversed.front() = reversed.back() = 0;
    check(
        "v_mov_b32 v3, 0; ds_write_b32 v1, v3; v_cmpx_ne_u32 vcc, 63, v0; s_cbranch_execz 1f; ds_write_b32 v1, v0;"
        "ds_read_b32 v3, v2;" +
            keep + "1:",
        reversed, "emulated");
}

TEST(GcnWaves, ALaneSeesWhoseWriteToACellWon) {
    // Each pair of threads writes one cell, under a branch that the last does not take, and then the odd one alone.
    const auto [words, log] = in_lockstep(
        "v_and_b32 v2, 248, v1; v_mov_b32 v3, 1; ds_write_b32 v2, v3; v_cmpx_ne_u32 vcc, 63, v0; s_cbranch_execz 1f;"
        "v_mov_b32 v3, 2; ds_write_b32 v2, v3; v_and_b32 v4, 1, v0; v_cmp_eq_u32 vcc, 1, v4; s_and_saveexec_b64 "
        "s[20:21], vcc;"
        "ds_write_b32 v2, v0; s_mov_b64 exec, s[20:21]; ds_read_b32 v3, v2; buffer_store_dword v3, v1, s[4:7], 0 "
        "offen; 1:");
    Words expected(62);
    for (uint32_t thread = 0; thread < 62; ++thread) expected[thread] = thread | 1;
    expected.insert(expected.end(), {2, 0});
    EXPECT_EQ(words, expected);
}

TEST(GcnWaves, TheSameIndexIsNotTakenForALanesOwnCell) {
    // Threads n and n + 32 share a cell. The upper ones write it, and all read it.
    const auto [shared, _] = in_lockstep(
        "v_and_b32 v2, 124, v1; v_cmp_lt_u32 vcc, 31, v0; s_and_saveexec_b64 s[20:21], vcc;"
        "buffer_store_dword v0, v2, s[4:7], 0 offen; s_mov_b64 exec, s[20:21];"
        "buffer_load_dword v3, v2, s[4:7], 0 offen; v_add_i32 v3, vcc, 100, v3; buffer_store_dword v3, v1, s[4:7], 0 "
        "offen");
    Words expected(64);
    for (uint32_t thread = 0; thread < 64; ++thread) expected[thread] = 132 + thread % 32;
    EXPECT_EQ(shared, expected);

    // In each round a thread takes over its neighbour's cell, and appends its own number to what that holds.
    const Wave moving{
        "v_lshlrev_b32 v1, 2, v0; s_buffer_load_dword s20, s[0:3], 0; 1: buffer_load_dword v3, v1, s[4:7], 0 offen;"
        "v_lshlrev_b32 v3, 8, v3; v_or_b32 v3, v0, v3; buffer_store_dword v3, v1, s[4:7], 0 offen;"
        "v_add_i32 v1, vcc, 4, v1; s_sub_u32 s20, s20, 1; s_cbranch_scc0 1b",
        64};
    expected.assign(66, 0);
    for (uint32_t round = 0; round < 3; ++round)
        for (uint32_t thread = 0; thread < 64; ++thread)
            expected[thread + round] = expected[thread + round] << 8 | thread;
    EXPECT_EQ(moving.run({2}, 66), expected);
}

TEST(GcnWaves, AnIndexThatTheCodeReplacesByZeroIsNoRangeCheck) {
    // The last thread writes cell 0. The lower half read that, and the others an odd cell.
    const auto [words, _] = in_lockstep(
        "v_cmp_eq_u32 vcc, 63, v0; s_and_saveexec_b64 s[20:21], vcc; buffer_store_dword v0, off, s[4:7], 0;"
        "s_mov_b64 exec, s[20:21]; v_cmp_lt_u32 vcc, 31, v0; v_or_b32 v2, 4, v1; v_cndmask_b32 v2, 0, v2, vcc;"
        "buffer_load_dword v3, v2, s[4:7], 0 offen; buffer_store_dword v3, v1, s[4:7], 0 offen");
    Words expected(32, 63);
    expected.resize(64);
    EXPECT_EQ(words, expected);
}

TEST(GcnWaves, EachWaveOfAWorkgroupIsInLockstep) {
    const Wave reversing{
        "v_lshlrev_b32 v1, 2, v0; v_xor_b32 v2, 252, v1; buffer_store_dword v0, v1, s[4:7], 0 offen;"
        "buffer_load_dword v3, v2, s[4:7], 0 offen; buffer_store_dword v3, v1, s[4:7], 0 offen",
        128};
    Words expected(128);
    for (uint32_t thread = 0; thread < 128; ++thread) expected[thread] = thread ^ 63;
    EXPECT_EQ(reversing.run({}, 128), expected);
}

TEST(GcnWaves, TheFirstArmOfABranchRunsBeforeTheSecond) {
    for (const uint32_t writers : {0U, 32U}) {
        const auto [words, _] = in_lockstep(fmt::format(
            "v_and_b32 v4, 32, v0; v_cmp_eq_u32 vcc, {}, v4; s_and_saveexec_b64 s[20:21], vcc; s_cbranch_execz 1f;"
            "ds_write_b32 v1, v0; 1: s_andn2_b64 exec, s[20:21], exec; s_cbranch_execz 2f;"
            "ds_read_b32 v3, v2; buffer_store_dword v3, v1, s[4:7], 0 offen; 2:",
            writers));
        Words expected(64);
        for (uint32_t thread = 0; thread < 64; ++thread) expected[thread] = (thread & 32) == writers ? 0 : 63 - thread;
        EXPECT_EQ(words, expected) << writers;
    }
}

TEST(GcnWaves, CellsThatProvablyDifferPayNothing) {
    NEEDS(gpu().subgroup_size < 64);
    // Records of 12 bytes after a base that is known only at run time, and a loop that steps by the whole wave.
    const Wave records{
        "s_buffer_load_dwordx2 s[20:21], s[0:3], 0; s_lshl_b32 s20, s20, 2; v_mul_u32_u24 v1, 12, v0;"
        "1: buffer_load_dword v3, v1, s[4:7], s20 offen; v_add_i32 v3, vcc, v0, v3;"
        "buffer_store_dword v3, v1, s[4:7], s20 offen; buffer_store_dword v3, v1, s[4:7], s20 offen offset:4;"
        "s_add_u32 s20, s20, 0x400; s_sub_u32 s21, s21, 1; s_cbranch_scc0 1b",
        64};
    Words expected(512);
    for (uint32_t round = 0; round < 2; ++round)
        for (uint32_t thread = 0; thread < 64; ++thread)
            expected[1 + 256 * round + 3 * thread] = expected[2 + 256 * round + 3 * thread] = thread;
    gpu().take_messages();
    EXPECT_EQ(records.run({1, 1}, 512), expected);
    EXPECT_THAT(gpu().take_messages(), testing::AllOf(HasSubstr("translated"), Not(HasSubstr("waves"))));
}

TEST(GcnWaves, LanesThatKeepToThemselvesPayNothing) {
    NEEDS(gpu().subgroup_size < 64);
    const auto [words, log] = in_lockstep(
        "buffer_load_dword v3, v1, s[4:7], 0 offen; ds_write_b32 v1, v3; ds_add_u32 v1, v0; ds_read_b32 v3, v1;"
        "buffer_store_dword v3, v1, s[4:7], 0 offen");
    Words numbers(64);
    std::iota(numbers.begin(), numbers.end(), 0);
    EXPECT_EQ(words, numbers);
    EXPECT_THAT(log, testing::AllOf(HasSubstr("translated"), Not(HasSubstr("waves"))));
}

}  // namespace
}  // namespace dragoman::test
