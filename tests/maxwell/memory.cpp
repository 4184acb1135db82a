#include <numeric>

#include "graphics.hpp"
#include "translate/translate.hpp"

namespace dragoman::maxwell {
namespace {

using testing::_;
using testing::ElementsAre;

constexpr std::string_view two_buffers = R"(, {"kind": "storage", "bank": 0, "offset": 16, "set": 0, "binding": 1},
                                              {"kind": "storage", "bank": 0, "offset": 32, "set": 0, "binding": 2})";

Words column(const std::vector<Words>& rows, size_t index = 0) {
    Words words;
    for (const Words& row : rows) words.push_back(row[index]);
    return words;
}

// R0 for R1 = 0 and 1, with the buffers {10, 11} and {20, 21, 22}.
Words from_two_buffers(std::string_view body) {
    test::Job job;
    job.storage(0, 1, test::blob({10, 11}));
    job.storage(0, 2, test::blob({20, 21, 22}));
    return column(run(job, kernel(body, two_buffers), {{0, 0}, {0, 1}}));
}

TEST(MaxwellMemory, FollowsAnAddressThroughASelect) {
    EXPECT_THAT(from_two_buffers("R2P PR, R1, 1; MOV R4, c[0][16]; MOV R5, c[0][20]; @P0 MOV R4, c[0][32]; @P0 MOV R5, "
                                 "c[0][36]; LDG.E R0, [R4+4];"),
                ElementsAre(11, 21));
}

TEST(MaxwellMemory, FollowsAnAddressRoundALoop) {
    EXPECT_THAT(from_two_buffers(R"(LDC.64 R4, c[0][32]; IADD R4.CC, R4, 8; IADD.X R5, R5, RZ;
                                    loop: LDG.E R2, [R4]; IADD R0, R0, R2; IADD R4.CC, R4, -4; IADD.X R5, R5, -1;
                                    IADD R1.CC, R1, -1; BRA CC.GE, $loop;)"),
                ElementsAre(22, 43));
}

TEST(MaxwellMemory, FollowsAnAddressThroughLocalMemory) {
    NEEDS(test::gpu().v12.bufferDeviceAddress);
    EXPECT_THAT(from_two_buffers("LDC.64 R4, c[0][16]; LDC.64 R6, c[0][32]; STL.128 [RZ], R4; LOP.AND R1, R1, 1; SHL "
                                 "R2, R1, 3; LDL.64 R4, [R2]; LDG.E R0, [R4];"),
                ElementsAre(10, 20));
}

TEST(MaxwellMemory, IndexesATableOfBuffers) {
    EXPECT_THAT(from_two_buffers("SHL R2, R1, 4; LDC.64 R4, c[0][R2+16]; LDG.E R0, [R4];"), ElementsAre(10, 20));
    EXPECT_THAT(from_two_buffers("LOP.AND R2, R1, 1; SHL R2, R2, 4; LDC R0, c[0][R2+24];"), ElementsAre(8, 12));
}

TEST(MaxwellMemory, TakesAnyOtherAddressAsTheDevices) {
    NEEDS(test::gpu().v12.bufferDeviceAddress);
    test::Job job;
    const test::Buffer other = job.buffer(test::blob({5, 0x1234ff80}));
    const Words row{0, 0, field(other.address, 0, 32), field(other.address, 32, 32)};
    const auto results =
        run(job, kernel("ISETP.EQ.AND P0, PT, R20, RZ, PT; @!P0 EXIT; LDG.E.S8 P1, R0, [R2+4]; ST.E.U16 [R2+2], R0;"),
            {row});
    EXPECT_EQ(results[0][0], 0xffffff80);
    EXPECT_EQ(other.read<uint32_t>()[0], 0xff800005);
}

// On lavapipe 26, this needs the workaround for Trait::loads_for_idle_lanes.
TEST(MaxwellMemory, DoesNotFollowAPointerThatNoThreadUses) {
    NEEDS(test::gpu().v12.bufferDeviceAddress);
    test::Job job;
    job.uniform(0, 3, test::blob({0, 0x5500, 0, 0}));
    // The shift keeps the address from being that of a bound buffer.
    const Blob code = kernel(R"(MOV R0, 7; MOV R4, c[3][0]; MOV R5, c[3][4]; SHR R4, R4, 1; SHR R5, R5, 1;
                                ISETP.NE.AND P0, PT, RZ, c[3][8], PT; @P0 LDG.E R0, [R4];)");
    EXPECT_EQ(run(job, code, {{0}})[0][0], 7U);
}

TEST(MaxwellMemory, ReachesTheWindowsByGenericAddresses) {
    const auto rows =
        run(R"(S2R R4, SR_SWINLO; S2R R6, SR_LWINLO; ISCADD R4, R20, R4, 2; ST [R4], R1; STL [8], R2; R2P PR, R20, 1;
                             SEL R4, R4, R6, P0; @!P0 IADD R4, R4, 8; LD R0, [R4];)",
            {{0, 1, 2}, {0, 3, 4}});
    EXPECT_THAT(column(rows), ElementsAre(2, 3));
}

TEST(MaxwellMemory, ReadsConstantsAtAnyIndexAndSize) {
    test::Job job;
    job.uniform(0, 1, test::blob({1, 2, 3, 4}));
    const Blob code =
        kernel("LDC.S16 R0, c[1][R1+2]; LDC.IS R4, c[1][R2]; MOV R5, c[2][4];",
               R"(, {"kind": "uniform", "bank": 2, "set": 0, "binding": 1})",
               R"(, "constants": [)" + constants(1, 0, {0x80001234, 0x00057fff}) + "," + constants(2, 4, {99}) + "]");
    const auto rows = run(job, code, {{0, 0, 4}, {0, 2, 0x10008}, {0, 4, 0x10004}});
    EXPECT_THAT(column(rows), ElementsAre(0xffff8000, 0x7fff, 5));
    EXPECT_THAT(column(rows, 4), ElementsAre(0x57fff, 3, 99));
    EXPECT_THAT(column(rows, 5), ElementsAre(99, 99, 99));
}

TEST(MaxwellMemory, ABankThatIsNotBoundReadsAsZero) {
    test::Job job;
    const Blob code = kernel("LDC.IL R0, c[1][R1]; MOV32I R2, 0x20000; LDC.IS R2, c[1][R2];", "",
                             R"(, "constants": [)" + constants(1, 0, {5}) + "," + constants(3, 0, {6}) + "]");
    const auto rows = run(job, code, {{0, 0}, {0, 0x10000}});
    EXPECT_THAT(column(rows), ElementsAre(5, 0));
    EXPECT_THAT(column(rows, 2), ElementsAre(6, 6));
}

// A DKSH file of one program. A compute shader has a block of one thread, and a tess eval shader takes triangles.
Blob dksh(uint32_t deko3d_stage, const Blob& code) {
    Words header{0x48534b44, 24, 256, 256, 24, 1, deko3d_stage, 0, 8, 0, 0, 0, 1, 1, 1};
    header.resize(64);
    Blob file = test::blob(header);
    file.insert(file.end(), code.begin(), code.end());
    file.resize(512);
    return file;
}

TEST(MaxwellMemory, TheFifthSetFollowsTheFourthOnADeviceWithFour) {
    const Blob file =
        dksh(4, with_header(Stage::tess_eval, {{writes(0x70), 1}}, "MOV R0, c[3][0]; AST a[0x70], R0; EXIT;"));
    const auto place_with = [&](int64_t sets) {
        Host host;
        host.limits[Limit::maxBoundDescriptorSets] = sets;
        const Reflection::Descriptor buffer = translate(file, host).entry_points[0].descriptors.at(0);
        return std::pair(buffer.set, buffer.binding);
    };
    EXPECT_THAT(place_with(5), testing::Pair(4, 1));
    EXPECT_THAT(place_with(4), testing::Pair(3, 1025));
}

TEST(MaxwellMemory, AFileThatChoosesItsBankNeedsTheBanksListed) {
    const Blob file = dksh(5, assemble("MOV R0, c[2][0]; LDC.IL R0, c[2][R0]; EXIT;"));
    EXPECT_THAT(test::refusal(file), testing::HasSubstr("chooses a uniform buffer at run time"));
    EXPECT_EQ(test::refusal(shader(Stage::compute,
                                   R"("resources": [{"kind": "uniform", "bank": 3, "set": 0, "binding": 1}])", file)),
              "");
}

TEST(MaxwellMemory, MemoryOfSizeZeroReadsAsZero) {
    test::Job job;
    job.shader(
        Stage::compute,
        shader(
            Stage::compute,
            R"("block": [1, 1, 1], "resources": [{"kind": "storage", "bank": 0, "offset": 0, "set": 0, "binding": 0}])",
            assemble(R"(MOV R0, 7; STL [RZ], R0; STS [RZ], R0; ATOMS.ADD R2, [RZ], R0; LDS R1, [RZ]; LDL R0, [RZ];
                                  S2R R3, SR_AFFINITY; MOV R4, c[0][0]; MOV R5, c[0][4];
                                  CCTL.E.IVALL; STG.E.128 [R4], R0; EXIT;)")));
    const test::Buffer out = job.storage(0, 0, Blob(16, 0xff));
    job.dispatch();
    EXPECT_THAT(out.read<uint32_t>(), ElementsAre(0, 0, 0, 0));
}

TEST(MaxwellMemory, ABarrierWithoutACountIgnoresR0) {
    const auto rows = run("SHL R2, R20, 2; STS [R2], R20; MOV R0, 3; BAR.SYNC RZ, R0; LOP.XOR R2, R2, 4; LDS R0, [R2];",
                          std::vector<Words>(4));
    EXPECT_THAT(column(rows), ElementsAre(1, 0, 3, 2));
}

TEST(MaxwellMemory, GivesBothHalvesAFloatFromABank) {
    test::Job job;
    const Blob code = kernel("HADD2 R0, R1, c[1][0]; HFMA2 R2, R1, R1, -c[1][0]; LDC.IL R3, c[1][R3+4];", "",
                             R"(, "constants": [)" + constants(1, 0, {bits(2), 7}) + "]");
    EXPECT_THAT(run(job, code, {{0, 0x40003c00}})[0], ElementsAre(0x44004200, _, 0x4000bc00, 7, _, _, _, _));
}

TEST(MaxwellMemory, AtomicsThatVulkanLacks) {
    // Each thread has its own words: the last two of its row. R0 is what it found there.
    const auto rows = [](std::string_view atomic, const Words& row) {
        return run(fmt::format("{} LDG.E.CV.64 R6, [R22+24];", atomic), {row})[0];
    };
    EXPECT_THAT(rows("ATOM.E.ADD.F16x2.FTZ.RN R0, [R22+24], R2;", {0, 0, 0x3c004000, 0, 0, 0, 0x4000bc00}),
                ElementsAre(0x4000bc00, _, _, _, _, _, 0x42003c00, _));
    EXPECT_THAT(rows("ATOM.E.MAX.F16x2.FTZ.RN R0, [R22+24], R2;", {0, 0, 0x3c004000, 0, 0, 0, 0x4000bc00})[6],
                0x40004000U);
    EXPECT_THAT(rows("ATOM.E.CAS R0, [R22+24], RZ, R2;", {0, 0, 9})[6], 9U);
    EXPECT_THAT(rows("ATOM.E.CAS R0, [R22+24], R2, RZ;", {0, 0, 9, 0, 0, 0, 9})[6], 0U);
    EXPECT_THAT(rows("IADD R22, R22, 24; ATOM.E.XOR P2, R0, [R22], R2; IADD R22, R22, -24; SEL R1, RZ, 1, P2;",
                     {0, 0, 9, 0, 0, 0, 3}),
                ElementsAre(3, 1, _, _, _, _, 10, _));
    EXPECT_THAT(rows("RED.E.DEC [R22+24], R2;", {0, 0, 9, 0, 0, 0, 0})[6], 9U);
    EXPECT_THAT(rows("RED.E.INC [R22+24], R2;", {0, 0, 9, 0, 0, 0, 9})[6], 0U);
    // The hardware lacks these too.
    EXPECT_THAT(rows("ATOM.E.INC.S32 R0, [R22+24], R2;", {0, 0, 9, 0, 0, 0, 5}), ElementsAre(5, _, _, _, _, _, 5, _));
    NEEDS(test::gpu().v12.shaderBufferInt64Atomics);
    EXPECT_EQ(rows("RED.E.ADD.S64 [R22+24], R2;", {0, 0, 9, 0, 0, 0, 5})[6], 5U);
    EXPECT_THAT(rows("ATOM.E.MIN.S64 R0, [R22+24], R2;", {0, 0, 1, 0x80000000, 0, 0, 2, 3}),
                ElementsAre(2, 3, _, _, _, _, 1, 0x80000000));
}

TEST(MaxwellMemory, CompareAndStoreSucceedsForOneThread) {
    const auto rows =
        run("STS [RZ], RZ; BAR.SYNC 0; IADD R3, R20, 1; ATOMS.CAST R0, [RZ], R2, R3;", std::vector<Words>(8));
    const Words stored = column(rows);
    EXPECT_EQ(std::accumulate(stored.begin(), stored.end(), 0U), 1U);
}

TEST(MaxwellMemory, AGenericAddressMayBeKnownNotToBeGlobal) {
    EXPECT_THAT(run("STL [0x8], R1; S2R R4, SR_LWINLO; LD R0, [R4+0x8];", {{0, 77}})[0][0], 77);
}

TEST(MaxwellMemory, AByteMayBeTheFirstThatIsStoredInALocalWord) {
    const auto rows = run("LOP.AND R4, R1, 7; STL.U8 [R4], R2; LDL.U8 R0, [R4];", {{0, 1, 0x1a5}, {0, 6, 0x25a}});
    EXPECT_THAT(column(rows), testing::ElementsAre(0xa5, 0x5a));
}

TEST(MaxwellMemory, BarriersReduceOverTheBlock) {
    const auto rows = run(R"(ISETP.LT.AND P0, PT, R20, 3, PT; BAR.RED.POPC 0, P0; B2R.RESULT R0;
                             BAR.RED.AND 0, P0; B2R.RESULT RZ, P1; BAR.RED.OR 0, P0; B2R.RESULT RZ, P2; P2R R1, PR, RZ, 6;
                             S2R R2, SR_NTID; CS2R R3, SR_SMEMSZ;)",
                          std::vector<Words>(8));
    EXPECT_THAT(rows, testing::Each(ElementsAre(3, 4, 8, 256, _, _, _, _)));
}

}  // namespace
}  // namespace dragoman::maxwell
