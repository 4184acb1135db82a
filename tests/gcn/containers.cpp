// The PS4's binaries and HSA code objects.
#include "container/elf.hpp"
#include "gcn/decoder/isa.hpp"
#include "orbis.hpp"
#include "support/samples.hpp"
#include "translate/translate.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Gcn, OrbisInItsThreeForms) {
    // Constant buffer 3 is in s[0:3]. Extended user data, through s[4:5], points to a table of read-write resources.
    const Words slots{2 | 3 << 8, 0x1b | 4 << 16, 0x19 | 18 << 16};
    const Blob code = orbis_code(
        "s_buffer_load_dword s6, s[0:3], 1; s_load_dwordx2 s[8:9], s[4:5], 2; s_load_dwordx4 s[8:11], s[8:9], 16;"
        "v_lshlrev_b32 v1, 2, v0; v_add_i32 v0, vcc, s6, v0; buffer_store_dword v0, v1, s[8:11], 0 offen",
        4, slots);
    const Blob headed = with_header(code, 4, {0x2c0000, 6 << 1, 2, 1, 1, slots[0], slots[1], slots[2]}, 3);
    const Blob file = joined({Blob(36, 1), headed, Blob(40, 2)});
    const Blob wrapped = envelope(
        R"({"registers": {"COMPUTE_NUM_THREAD_X": 2, "COMPUTE_NUM_THREAD_Y": 1, "COMPUTE_NUM_THREAD_Z": 1}})", code);
    for (const Blob& form : {headed, file, wrapped}) {
        Job job;
        job.shader(Stage::compute, form);
        job.storage(0, 3, blob({0, 40}));
        const Buffer output = job.storage(0, 256 + 2, Blob(8));
        job.dispatch();
        EXPECT_THAT(output.read<uint32_t>(), ElementsAre(40, 41));
    }
    EXPECT_THAT(refusal(code), HasSubstr("COMPUTE_NUM_THREAD_X"));
    EXPECT_THAT(refusal(orbis_code("", 6, {})), HasSubstr("copy shader"));
    EXPECT_THAT(refusal(Bytes(headed).first(headed.size() - 8)), HasSubstr("truncated"));
}

TEST(Gcn, FetchShadersAndVertexAttributes) {
    const Blob code = orbis_code("s_swappc_b64 s[0:1], s[0:1]; exp pos0 v4, v5, v6, v7 done; exp param0 v8, v8, v8, v8",
                                 1, {0x12, 0x17 | 2 << 16});
    const Blob vertex = with_header(
        code, 1, {0x2c0000, 4 << 1, 0, 4, 0, 2, 0x12, 0x17 | 2 << 16, 1 | 4 << 8 | 4 << 16, 3 | 8 << 8 | 1 << 16}, 2);
    const Blob pixel = orbis_code(
        "s_mov_b32 m0, s0; v_interp_p1_f32 v2, v0, attr0.x; v_interp_p2_f32 v2, v1, attr0.x;"
        "v_cvt_pkrtz_f16_f32 v2, v2, v2; exp mrt0 v2, v2, v2, v2 done compr vm",
        0, {});
    const Blob positions = blob({-1.0F, -1.0F, 3.0F, -1.0F, -1.0F, 3.0F});
    const Words fetch = elements<uint32_t>(
        assemble("s_load_dwordx4 s[8:11], s[2:3], 0; buffer_load_format_xyzw v[4:7], v0, s[8:11], 0 idxen;"
                 "v_mov_b32 v8, 2.0; s_setpc_b64 s[0:1]"));
    std::string words;
    for (const uint32_t word : fetch) words += fmt::format("{}{}", words.empty() ? "" : ", ", word);
    for (const bool has_fetch_shader : {false, true}) {
        Job job;
        job.shader(Stage::fragment, pixel);
        if (has_fetch_shader) {
            job.shader(Stage::vertex,
                       envelope(fmt::format(R"({{"resources": [{{"kind": "code", "at": [0], "words": [{}]}},
                {{"kind": "buffer", "at": [2, 0], "words": [0, 524288, 3, {}], "set": 0, "binding": 9}}]}})",
                                            words, 01054 | 7 << 12 | 11 << 15),
                                vertex));
            job.storage(0, 9, positions);
        } else {
            job.shader(Stage::vertex, vertex);
            job.attribute(1, VK_FORMAT_R32G32_SFLOAT, positions);
            job.attribute(3, VK_FORMAT_R32_SFLOAT, blob({2.0F, 2.0F, 2.0F}));
        }
        const Image target = job.target();
        job.draw();
        EXPECT_THAT(job.read<float>(target), ElementsAre(2, 2, 2, 2));
    }
}

TEST(Gcn, Kernels) {
    NEEDS(gpu().v12.bufferDeviceAddress && gpu().v10.shaderInt64);
    EXPECT_THAT(elements<uint32_t>(run_kernel("gcn/kernels.hsaco", "calls", 1)),
                ElementsAre(1 + 3, 2 * 2 + 5, 3 + 7, 4 * 4 + 2, 0));
    EXPECT_THAT(elements<uint32_t>(run_kernel("gcn/kernels.hsaco", "spaces", 10)), ElementsAre(11, 22, 13, 24, 0));
    EXPECT_THAT(run_kernel("gcn/kernels.hsaco", "unaligned", 0x04030201),
                ElementsAre(0, 1, 2, 3, 4, 2, 2, 3, 4, 3, 2, 3, 4, 4, 2, 3, 4, 0, 0, 0));
}

// No compiler makes such a V#, so the code is put in place of a fixture's.
TEST(Gcn, FourWordsThroughAVSharpIntoMissingLdsAreZeros) {
    NEEDS(gpu().v12.bufferDeviceAddress && gpu().v10.shaderInt64);
    const Blob code = assemble(R"(
        s_load_dwordx2 s[0:1], s[4:5], 0
        s_mov_b32 s20, 0; s_mov_b32 s21, 0xfdb0; s_mov_b32 s22, 64; s_mov_b32 s23, 0
        buffer_load_dwordx4 v[4:7], off, s[20:23], 0
        v_mov_b32 v0, s0; v_mov_b32 v1, s1
        flat_store_dwordx4 v[0:1], v[4:7])");
    Blob file = fixture("gcn/kernels.hsaco");
    const Elf elf(file);
    const Elf::Section& text = *elf.find(".text");
    for (const auto& [name, symbol] : elf.symbols(*elf.find(".dynsym")))
        if (name == "unaligned")
            std::ranges::copy(code, &file[text.header.sh_offset + symbol.st_value - text.header.sh_addr]);

    Job job;
    job.shader(Stage::compute, file, "unaligned");
    job.specialize({1, 1, 1});
    const Buffer output = job.buffer(blob({1U, 2U, 3U, 4U, 5U}));
    job.uniform(0, 0, blob({output.address, uint64_t{0}}));
    job.dispatch();
    EXPECT_THAT(output.read<uint32_t>(), ElementsAre(0, 0, 0, 0, 5));
}

TEST(Gcn, KernelsOfOneModuleHaveTheirOwnWorkgroups) {
    NEEDS(gpu().v12.bufferDeviceAddress && gpu().v10.shaderInt64 && gpu().v13.maintenance4);
    for (const auto& [entry, first, second] : {std::tuple("count_lanes", 64U, 6U), {"count_threads", 70, 70}}) {
        Job job;
        job.shader(Stage::compute, fixture("gcn/waves.hsaco"), entry);
        job.specialize({7, 10, 1});
        const Buffer output = job.buffer(Blob(size_t{4} * 71));
        job.uniform(0, 0, blob({output.address}));
        job.dispatch();
        Words expected(64, first);
        expected.resize(70, second);
        expected.push_back(0);
        EXPECT_EQ(output.read<uint32_t>(), expected) << entry;
    }
}

TEST(Gcn, SuchKernelsGoWithoutFullSubgroupsOnlyWhereThoseAreRejected) {
    Host host;
    const auto asks = [&] {
        return std::ranges::any_of(translate(fixture("gcn/waves.hsaco"), host).entry_points,
                                   [](const Reflection& entry) { return entry.waves.full_subgroups; });
    };
    EXPECT_TRUE(asks());
    host.traits.add(Trait::misreads_workgroup_ids);
    EXPECT_FALSE(asks());
}

TEST(Gcn, DisassemblyAssemblesBack) {
    const Ran ran = shell(test::quoted(source_path("scripts/gcn-round-trip")) + " --command " +
                          test::quoted(build_path("bin/dragoman")));
    EXPECT_EQ(ran.status, 0) << ran.text;
    EXPECT_THAT(ran.text, HasSubstr(fmt::format("{} instructions", gcn::rows.size())));
}

// The manual's table is made here. When the instruction table changes, this test prints the new one.
TEST(Gcn, TheManualHasTheCoverageTable) {
    constexpr std::array encodings{"SOP2", "SOPK",  "SOP1",   "SOPC", "SOPP",  "SMRD",  "VOP2", "VOP1", "VOPC",
                                   "VOP3", "VOP3P", "VINTRP", "DS",   "MUBUF", "MTBUF", "MIMG", "FLAT", "EXP"};
    std::string table = "| encoding | instructions | translated | refused |\n| --- | --- | --- | --- |\n";
    size_t translated = 0;
    for (size_t encoding = 0; encoding < encodings.size(); ++encoding) {
        size_t all = 0;
        const size_t before = translated;
        std::string refused;
        for (const gcn::OpcodeInfo& row : gcn::rows) {
            if (static_cast<size_t>(row.encoding) != encoding) continue;
            ++all;
            if (row.family == gcn::Family::refused)
                refused += fmt::format("{} `{}`", refused.empty() ? "" : ",", row.text);
            else
                ++translated;
        }
        table += fmt::format("| {} | {} | {} |{} |\n", encodings[encoding], all, translated - before, refused);
    }
    table += fmt::format("| all | {} | {} | {} |\n", gcn::rows.size(), translated, gcn::rows.size() - translated);
    EXPECT_TRUE(shell("cat " + test::quoted(source_path("docs/reference/gcn.md"))).text.find(table) !=
                std::string::npos)
        << table;
}

}  // namespace
}  // namespace dragoman::test
