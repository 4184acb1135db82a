// A reduction and a scan across the guest's wave, against the same across the host's subgroup in GLSL. All take the
// same number of elements through the same number of rounds, so the GLSL has the smaller job: its sums are shorter.
#include <ctime>

#include "dxil/shaders.hpp"
#include "gcn/wave.hpp"
#include "maxwell/assembler.hpp"

namespace dragoman::test {
namespace {

constexpr uint32_t rounds = 200;

// In each round, x becomes the sum or the running sum of x ^ thread.
Blob in_glsl(bool scans, bool shuffles) {
    std::string sum = scans ? "x = subgroupInclusiveAdd(x);" : "x = subgroupAdd(x);";
    if (shuffles) sum.clear();
    for (uint32_t step = 1; shuffles && step < gpu().subgroup_size; step *= 2)
        sum += fmt::format(
            fmt::runtime(scans
                             ? "{{ uint y = subgroupShuffleUp(x, {0}); x += gl_SubgroupInvocationID >= {0} ? y : 0; }}"
                             : "x += subgroupShuffleXor(x, {0});"),
            step);
    return glsl(Stage::compute, fmt::format(R"(
        #extension GL_KHR_shader_subgroup_arithmetic : require
        #extension GL_KHR_shader_subgroup_shuffle : require
        #extension GL_KHR_shader_subgroup_shuffle_relative : require
        layout(local_size_x = 64) in;
        layout(binding = 1) buffer Out {{ uint words[]; }};
        void main() {{
            uint thread = gl_LocalInvocationIndex, x = 0;
            for (uint round = 0; round < {}; ++round) {{ x ^= thread; {} }}
            words[thread] = x;
        }})",
                                            rounds, sum));
}

Blob in_maxwell(bool scans) {
    std::string sum;
    for (uint32_t step = 1; step < 32; step *= 2)
        sum += fmt::format(fmt::runtime(scans ? "SHFL.UP P1, R3, R0, {}, 0; @P1 IADD R0, R0, R3;"
                                              : "SHFL.BFLY PT, R3, R0, {}, 0x1f; IADD R0, R0, R3;"),
                           step);
    return maxwell::shader(
        Stage::compute,
        R"("block": [64, 1, 1], "resources": [{"kind": "storage", "bank": 0, "offset": 0, "set": 0, "binding": 1}])",
        maxwell::assemble(fmt::format("S2R R1, SR_TID.X; MOV R0, RZ; MOV R2, RZ; round: LOP.XOR R0, R0, R1; {}"
                                      "IADD R2, R2, 1; ISETP.LT.U32.AND P0, PT, R2, {}, PT; @P0 BRA $round;"
                                      "ISCADD R4.CC, R1, c[0][0], 2; IADD.X R5, RZ, c[0][4]; STG.E [R4], R0; EXIT;",
                                      sum, rounds)));
}

// The scan is Sklansky's: the upper half of each run of lanes adds the last sum of the lower.
Blob in_gcn(bool scans) {
    std::string sum;
    for (uint32_t step = 1; step < 32; step *= 2) {
        const uint32_t upper = ~0U / ((1U << step) + 1) << step;
        sum += scans ? fmt::format("ds_swizzle_b32 v2, v1 offset:{0}; s_mov_b32 exec_lo, {1}; s_mov_b32 exec_hi, {1};",
                                   (32 - 2 * step) | (step - 1) << 5, upper)
                     : fmt::format("ds_swizzle_b32 v2, v1 offset:swizzle(SWAP, {});", step);
        sum += "v_add_i32 v1, vcc, v1, v2; s_mov_b64 exec, -1;";
    }
    sum += "v_readlane_b32 s21, v1, 31;";
    sum += scans ? "s_mov_b32 exec_lo, 0; v_add_i32 v1, vcc, s21, v1; s_mov_b64 exec, -1;"
                 : "v_readlane_b32 s22, v1, 63; s_add_u32 s21, s21, s22; v_mov_b32 v1, s21;";
    return Wave{fmt::format("v_mov_b32 v1, 0; s_mov_b32 s20, 0; 1: v_xor_b32 v1, v1, v0; {} s_add_u32 s20, s20, 1;"
                            "s_cmpk_lt_u32 s20, {}; s_cbranch_scc1 1b; v_lshlrev_b32 v0, 2, v0;"
                            "buffer_store_dword v1, v0, s[4:7], 0 offen",
                            sum, rounds),
                64}
        .code();
}

Blob in_dxil(bool scans) {
    return Compute{.body = fmt::format(R"(
        br loop
        loop:; %round i32 phi 0 entry %next loop; %x i32 phi 0 entry %sum loop; %y i32 xor %x %i
        {}; %next i32 add %round 1; %again i1 icmp ult %next {}; br %again loop end
        end:; put 0 %sum)",
                                       scans ? "%below i32 WavePrefixOp %y i8:0 i8:1; %sum i32 add %below %y"
                                             : "%sum i32 WaveActiveOp %y i8:0 i8:1",
                                       rounds),
                   .threads = "64 1 1",
                   .properties = "11 { 64 }"}
        .code();
}

Words expected(bool scans, uint32_t lanes) {
    Words x(64);
    for (uint32_t round = 0; round < rounds; ++round)
        for (uint32_t thread = 0, sum = 0; thread < 64; ++thread) {
            x[thread] = sum = (thread % lanes ? sum : 0) + (x[thread] ^ thread);
            if (!scans && (thread + 1) % lanes == 0) std::fill_n(&x[thread + 1 - lanes], lanes, sum);
        }
    return x;
}

// Processor time in ms for a dispatch, the best of several, without the driver's compilation.
double measure(const Blob& code, bool scans, uint32_t lanes, size_t stride = 1) {
    Job job;
    job.shader(Stage::compute, code);
    job.storage(0, 128, Blob(1024));
    const Buffer out = job.storage(0, stride == 1 ? 1 : 256, Blob(1024));
    double best = HUGE_VAL;
    job.create_compute = [&](const VkComputePipelineCreateInfo& info) {
        VkPipeline pipeline{};
        gpu().check(vkCreateComputePipelines(gpu().device, nullptr, 1, &info, nullptr, &pipeline));
        const Job::Bound bound = job.make_sets();
        for (int run = 0; run < 6; ++run) {
            const std::clock_t start = std::clock();
            gpu().submit([&](VkCommandBuffer commands) {
                vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
                job.bind_sets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, bound);
                vkCmdDispatch(commands, 4096, 1, 1);
            });
            best = std::min(best, 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
        }
        return pipeline;
    };
    job.dispatch();
    const Words words = out.read<uint32_t>();
    const Words wanted = expected(scans, lanes);
    for (size_t thread = 0; thread < 64; ++thread) EXPECT_EQ(words[stride * thread], wanted[thread]);
    return best;
}

TEST(Benchmark, Waves) {
    for (const bool scans : {false, true}) {
        const double built_in = measure(in_glsl(scans, false), scans, gpu().subgroup_size);
        const double shuffled = measure(in_glsl(scans, true), scans, gpu().subgroup_size);
        fmt::print("{} on subgroups of {}: GLSL's own takes {:.1f} ms, and one of shuffles {:.1f} ms\n",
                   scans ? "scan" : "reduction", gpu().subgroup_size, built_in, shuffled);
        const auto report = [&](const char* guest, double time) {
            fmt::print("  {:<20}{:7.1f} ms, {:.2f} times the faster\n", guest, time,
                       time / std::min(built_in, shuffled));
        };
        report("Maxwell, 32 lanes", measure(in_maxwell(scans), scans, 32));
        report("GCN, 64 lanes", measure(in_gcn(scans), scans, 64));
        report("DXIL, 64 lanes", measure(in_dxil(scans), scans, 64, 4));
    }
}

}  // namespace
}  // namespace dragoman::test
