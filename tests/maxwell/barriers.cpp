// Barriers that only some threads reach, and those that a tess control shader leaves out.
#include <algorithm>

#include "assembler.hpp"
#include "support/trials.hpp"
#include "translate/translate.hpp"

namespace dragoman::maxwell {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr uint32_t threads = 96;

// R0 and R20 start as the thread's number, and R1 is the address of its word of shared memory, which holds 0.
// `$done` stores R0 and exits.
Blob block(std::string_view body) {
    return shader(Stage::compute,
                  fmt::format(R"("block": [{}, 1, 1], "shared_size": 1024,
                                 "resources": [{{"kind": "storage", "bank": 0, "offset": 0, "set": 0, "binding": 0}}])",
                              threads),
                  assemble(fmt::format(R"(S2R R20, SR_TID.X; MOV R0, R20; SHL R1, R20, 2; STS [R1], RZ; BAR.SYNC 0; {}
                                          done: IADD R22.CC, R1, c[0][0]; IADD.X R23, RZ, c[0][4]; STG.E [R22], R0; EXIT;)",
                                       body)));
}

Words results_of(const Blob& code) {
    test::Job job;
    job.shader(Stage::compute, code);
    const test::Buffer out = job.storage(0, 0, Blob(size_t{4} * threads));
    job.dispatch();
    return out.read<uint32_t>();
}

template <class Model>
void check(std::string_view body, Model model) {
    Words expected;
    for (uint32_t thread = 0; thread < threads; ++thread) expected.push_back(model(thread));
    EXPECT_EQ(results_of(block(body)), expected) << body;
}

// How deep in selections and loops each of the module's barriers for the workgroup stands.
std::vector<size_t> barrier_depths(const Blob& code) {
    constexpr uint32_t label = 248, selection_merge = 247, loop_merge = 246, control_barrier = 224, constant = 43;
    constexpr uint32_t workgroup_scope = 2;
    const std::vector<uint32_t> spirv = translate(code, {}).spirv;
    std::vector<uint32_t> open;
    std::map<uint32_t, uint32_t> constants;
    std::vector<size_t> depths;
    for (size_t at = 5; at < spirv.size(); at += spirv[at] >> 16) {
        const uint32_t op = spirv[at] & 0xffff;
        if (op == selection_merge || op == loop_merge) open.push_back(spirv[at + 1]);
        if (op == label) std::erase(open, spirv[at + 1]);
        if (op == constant) constants[spirv[at + 2]] = spirv[at + 3];
        if (op == control_barrier && constants[spirv[at + 1]] == workgroup_scope) depths.push_back(open.size());
    }
    return depths;
}

TEST(MaxwellBarriers, ThreadsThatHaveLeftDoNotCount) {
    const std::string_view body = R"(ISETP.LT.AND P0, PT, R20, 40, PT; @P0 EXIT; STS [R1], R20; BAR.SYNC 0;
                                     IADD R2, -R1, 540; LDS R0, [R2]; BAR.RED.POPC 0, PT; B2R.RESULT R3; IADD R0, R0, R3;)";
    check(body, [](uint32_t thread) { return thread < 40 ? 0 : 135 - thread + 56; });
    EXPECT_THAT(barrier_depths(block(body)), Each(0));
}

TEST(MaxwellBarriers, WarpsMayMeetAtDifferentInstructions) {
    const std::string_view body = R"(ISETP.LT.AND P0, PT, R20, 32, PT; @P0 BRA $reader;
                                     STS [R1], R20; BAR.SYNC 0; BAR.SYNC 0; LDS R0, [RZ]; BRA $done;
                                     reader: BAR.SYNC 0; LDS R0, [R1+128]; STS [R1], R0; BAR.SYNC 0;)";
    check(body, [](uint32_t thread) { return thread < 32 ? thread + 32 : 32; });
    EXPECT_THAT(barrier_depths(block(body)), Each(0));
}

// The first warp's barrier stands before the store in the code, and meets the one after it.
TEST(MaxwellBarriers, AWarpThatSkipsOneMeetsTheOthersAtItsNext) {
    for (const std::string_view code :
         {"@P0 BAR.SYNC 0; @P0 LDS R0, [R1+128]; @!P0 STS [R1], R20; @!P0 BAR.SYNC 0;",
          "@!P0 BRA $other; BAR.SYNC 0; LDS R0, [R1+128]; other: @P0 BRA $done; STS [R1], R20; BAR.SYNC 0;"}) {
        const std::string body = fmt::format("ISETP.LT.AND P0, PT, R20, 32, PT; {}", code);
        check(body, [](uint32_t thread) { return thread < 32 ? thread + 32 : thread; });
        EXPECT_THAT(barrier_depths(block(body)), Each(testing::Le(1)));
    }
}

// Thread n goes round n / 16 + 1 times, and each time adds what the last thread has just stored.
TEST(MaxwellBarriers, ThreadsMayLeaveALoopOneAfterTheOther) {
    const std::string_view body = R"(MOV R0, RZ; MOV R2, RZ;
        again: IADD R2, R2, 16; STS [R1], R2; BAR.SYNC 0; LDS R3, [380]; IADD R0, R0, R3; BAR.SYNC 0;
               ISETP.LE.AND P0, PT, R2, R20, PT; @P0 BRA $again;)";
    check(body, [](uint32_t thread) { return 8 * (thread / 16 + 1) * (thread / 16 + 2); });
    EXPECT_THAT(barrier_depths(block(body)), ElementsAre(0, 1, 1));
}

TEST(MaxwellBarriers, AWarpStillVotesTogetherAfterOne) {
    check(R"(ISETP.GE.AND P0, PT, R20, 40, PT; @P0 EXIT; MOV R2, RZ;
             again: BAR.SYNC 0; VOTE.ANY R0, PT, PT; IADD R2, R2, 32; ISETP.LE.AND P0, PT, R2, R20, PT; @P0 BRA $again;)",
          [](uint32_t thread) { return thread < 32   ? ~0U
                                       : thread < 40 ? 0xff
                                                     : 0; });
}

// Wherever the barriers go, each thread has to compute what it does without them.
TEST(MaxwellBarriers, LeaveAnyGraphItsOwnResults) {
    test::Dice dice;
    for (uint64_t round = 0; round < test::rounds(12); ++round) {
        const bool only_exits = round % 3 == 2;
        std::string with = "MOV R2, 1; MOV R3, 2; MOV R9, RZ;";
        std::string without = with;
        for (int label = 0; label < 8; ++label) {
            const std::string before =
                dice.fill(fmt::format("L{}: IMAD R<2|3>, R<0|2|3>, 5, R<2|3|20>; R2P PR, R<2|3|9|20>, 15;", label));
            const std::string barrier =
                dice.fill(only_exits ? "<BAR.SYNC 0;|NOP;>" : "<BAR.SYNC 0;|@P2 BAR.SYNC 0;|NOP;|NOP;>");
            const std::string after = dice.fill(
                fmt::format("IADD R0, R0, R<2|3>; IADD R9, R9, 1; ISETP.LT.AND P1, PT, R9, 20, <P0|P3|PT>; @P1 <BRA "
                            "$L{}|BRA $done|NOP>;",
                            only_exits       ? "8"
                            : round % 3 == 0 ? "?"
                                             : std::to_string(std::min<size_t>(label + 1 + dice.below(3), 8))));
            with += before + barrier + after;
            without += before + after;
        }
        EXPECT_EQ(results_of(block(with + "L8: NOP;")), results_of(block(without + "L8: NOP;"))) << with;
    }
}

TEST(MaxwellBarriers, MayBeMany) {
    const std::string steps = test::repeated("LDS R2, [R1]; BAR.SYNC 0; IADD R0, R0, R2;", 1000);
    EXPECT_EQ(test::confined(block("R2P PR, R20, 1; @P0 EXIT;" + steps), Validation::linear), "translated");
    EXPECT_EQ(test::confined(block("again:" + steps + "R2P PR, R0, 1; @P0 BRA $again;"), Validation::linear),
              "translated");
}

// Runs `body` in a patch of four, with the lane's number in R1, and gives the four words of the patch at 0x20.
std::vector<float> patch_after(std::string_view body, std::vector<size_t>* depths = nullptr) {
    const Blob control = shader(
        Stage::tess_control, R"("resources": [{"kind": "storage", "bank": 0, "offset": 0, "set": 0, "binding": 0}])",
        with_header(Stage::tess_control, {{56, 12}, {88, 4}, {400 + 0x80 / 4, 1}},
                    fmt::format(R"(S2R R1, SR_LANEID; MOV32I R4, 0x3f800000; MOV R5, R4; MOV R6, R4;
                                                           MOV R7, R4; AST.P.128 a[RZ], R4; AST.P.64 a[0x10], R4; {} EXIT;)",
                                body)));
    if (depths) *depths = barrier_depths(control);
    test::Job job;
    job.shader(Stage::vertex, test::glsl(Stage::vertex, "void main() {}"));
    job.shader(Stage::tess_control, control);
    job.storage(0, 0, Blob(16));
    job.shader(Stage::tess_eval,
               test::glsl(Stage::tess_eval, R"(layout(quads) in; layout(location = 29) patch in vec4 p;
        layout(location = 0) out vec4 v;
        void main() { gl_Position = vec4(gl_TessCoord.xy * 2 - 1, 0, 1); v = vec4(floatBitsToUint(p)); })"));
    job.shader(
        Stage::fragment,
        test::glsl(Stage::fragment,
                   "layout(location = 0) flat in vec4 v; layout(location = 0) out vec4 c; void main() { c = v; }"));
    const test::Image target = job.target();
    job.draw({.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST});
    return job.read<float>(target);
}

TEST(MaxwellPatches, TheFirstLaneAloneNeedsNoBarrierInItsBranch) {
    NEEDS(test::gpu().v10.tessellationShader);
    std::vector<size_t> depths;
    EXPECT_THAT(patch_after(R"(IADD R2, R1, 10; AST a[0x80], R2; ISETP.NE.AND P0, PT, R1, RZ, PT; @P0 EXIT; MOV R3, RZ;
                               again: ALD.O R2, a[0x80], R3; SHL R4, R3, 2; AST.P a[R4+0x20], R2; IADD R3, R3, 1;
                               ISETP.LT.AND P0, PT, R3, 4, PT; @P0 BRA $again;)",
                            &depths),
                ElementsAre(10, 11, 12, 13));
    EXPECT_THAT(depths, ElementsAre(0));
}

TEST(MaxwellPatches, LanesRunInStepWithinABranch) {
    NEEDS(test::gpu().v10.tessellationShader);
    std::vector<size_t> depths;
    EXPECT_THAT(patch_after(R"(SHL R4, R1, 2; AST.P a[R4+0x20], RZ; ISETP.LT.AND P0, PT, R1, 2, PT; @P0 EXIT;
                               IADD R2, R1, 10; AST a[0x80], R2; LOP.XOR R3, R1, 1; ALD.O R2, a[0x80], R3; AST.P a[R4+0x20], R2;)",
                            &depths),
                ElementsAre(0, 0, 13, 12));
    EXPECT_THAT(depths, testing::AllOf(testing::Not(testing::IsEmpty()), Each(0)));
}

TEST(MaxwellPatches, LanesSeeWhatOthersStoreInABuffer) {
    NEEDS(test::gpu().v10.tessellationShader && test::gpu().v10.vertexPipelineStoresAndAtomics);
    std::vector<size_t> depths;
    EXPECT_THAT(
        patch_after(R"(SHL R2, R1, 2; MOV R4, c[0][0]; MOV R5, c[0][4]; IADD R6, R4, R2; MOV R7, R5; STG.E [R6], R1;
                               LOP.XOR R6, R6, 4; LDG.E R3, [R6]; AST.P a[R2+0x20], R3;)",
                    &depths),
        ElementsAre(1, 0, 3, 2));
    EXPECT_THAT(depths, testing::Not(testing::IsEmpty()));
}

// Lane n goes round n + 1 times, and each time adds the last lane's value to its own.
TEST(MaxwellPatches, LanesRunInStepWithinALoop) {
    NEEDS(test::gpu().v10.tessellationShader);
    std::vector<size_t> depths;
    EXPECT_THAT(patch_after(R"(MOV R2, 1; MOV R3, 3; MOV R5, R1; AST a[0x80], R2;
                               again: ALD.O R6, a[0x80], R3; IADD R2, R2, R6; AST a[0x80], R2; IADD R5.CC, R5, -1; BRA CC.GE, $again;
                               SHL R4, R1, 2; AST.P a[R4+0x20], R2;)",
                            &depths),
                ElementsAre(2, 4, 8, 16));
    EXPECT_EQ(std::ranges::max(depths), 1U);
}

}  // namespace
}  // namespace dragoman::maxwell
