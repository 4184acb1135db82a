// All 32 lanes of a warp, and their lockstep.
#include "assembler.hpp"
#include "translate/translate.hpp"

namespace dragoman::maxwell {
namespace {

// R0 is the thread's number, and is stored at the end. R1 is its word of shared memory.
Blob block_of(uint32_t threads, std::string_view body) {
    return shader(Stage::compute,
                  fmt::format(R"("block": [{}, 1, 1], "shared_size": 1024,
                                 "resources": [{{"kind": "storage", "bank": 0, "offset": 0, "set": 0, "binding": 0}}])",
                              threads),
                  assemble(fmt::format("S2R R20, SR_TID.X; MOV R0, R20; SHL R1, R20, 2; {} IADD R22.CC, R1, c[0][0];"
                                       "IADD.X R23, RZ, c[0][4]; STG.E [R22], R0; EXIT;",
                                       body)));
}

template <class Model>
void check(uint32_t threads, std::string_view body, Waves::Form form_on_eight, Model model) {
    const Blob code = block_of(threads, body);
    test::Job job;
    job.shader(Stage::compute, code);
    const test::Buffer out = job.storage(0, 0, Blob(size_t{4} * threads));
    job.dispatch();
    Words expected;
    for (uint32_t thread = 0; thread < threads; ++thread) expected.push_back(model(thread));
    EXPECT_EQ(out.read<uint32_t>(), expected) << body;
    const Host eight{.subgroup_size = 8, .min_subgroup_size = 8, .max_subgroup_size = 8};
    EXPECT_EQ(translate(code, eight).entry_points[0].waves.form, form_on_eight) << body;
}

using enum Waves::Form;

TEST(MaxwellWarps, VotesAndShufflesReachAllLanes) {
    check(40, "VOTE.ANY R0, PT, PT;", emulated, [](uint32_t thread) { return thread < 32 ? ~0U : 0xff; });
    check(64, "SHFL.UP PT, R0, R0, 11, 0;", emulated,
          [](uint32_t thread) { return thread - (thread % 32 < 11 ? 0 : 11); });
    check(64, "SHFL.BFLY PT, R0, R0, 3, 0x1f;", spread, [](uint32_t thread) { return thread ^ 3; });
    check(64, "S2R R0, SR_LTMASK;", none, [](uint32_t thread) { return (1U << thread % 32) - 1; });
    check(5, "VOTE.ANY R0, PT, PT;", subgroup, [](uint32_t) { return 31; });
}

TEST(MaxwellWarps, OnlyASumThatLeavesOutBarriersPaysForLockstep) {
    const auto sum = [](std::string_view barrier) {
        return fmt::format(
            "STS [R1], R0; MOV R2, 128; BAR.SYNC 0; round: SSY $joined; ISETP.GE.U32.AND P0, PT, R1, R2, PT; @P0 SYNC;"
            "IADD R3, R1, R2; LDS R3, [R3]; LDS R4, [R1]; IADD R4, R4, R3; STS [R1], R4; SYNC;"
            "joined: {} SHR.U32 R2, R2, 1; ISETP.GE.U32.AND P0, PT, R2, 4, PT; @P0 BRA $round; BAR.SYNC 0; LDS R0, "
            "[RZ];",
            barrier);
    };
    check(64, sum("BAR.SYNC 0;"), none, [](uint32_t) { return 63 * 32; });
    check(64, sum(""), emulated, [](uint32_t) { return 63 * 32; });
}

}  // namespace
}  // namespace dragoman::maxwell
