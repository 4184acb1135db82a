// Geometry, tessellation and stream-out, GDS, and LDS outside compute shaders. The suites have the common forms.
#include <fmt/ranges.h>

#include "wave.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

constexpr uint32_t user_sgprs(uint32_t count) { return count << 1; }
// RSRC2_VS with stream-out to the buffers that have a bit.
constexpr uint32_t streaming_to(uint32_t buffers) { return 1U << 12 | buffers << 8; }

constexpr Draw points(uint32_t count) { return {count, VK_PRIMITIVE_TOPOLOGY_POINT_LIST}; }

Blob with_state(std::string_view stage, const std::string& text, std::string_view state) {
    return envelope(fmt::format(R"({{"isa": "gcn", "stage": "{}", {}}})", stage, state), assemble(text));
}

class GcnStages : public testing::Test {
protected:
    GcnStages() {
        job.shader(Stage::fragment,
                   glsl(Stage::fragment, "layout(location = 0) out vec4 c; void main() { c = vec4(0); }"));
        job.target();
    }
    void SetUp() override { NEEDS(gpu().has(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME)); }

    Job job;
};

// As compilers write it, with the SGPRs from s4 on: lanes past the count are off, and v20 is the vertex's number in the
// buffers.
const std::string start_of_stream_out =
    "s_bfe_u32 s20, s4, 0x70010; v_mbcnt_lo_u32_b32 v20, -1, 0; v_mbcnt_hi_u32_b32 v20, -1, v20;"
    "v_cmp_gt_u32 vcc, s20, v20; s_and_saveexec_b64 s[22:23], vcc; v_add_i32 v20, vcc, s5, v20;";

// v21 is the vertex's place, for a buffer with that offset and that stride.
std::string place_in(std::string_view offset, uint32_t stride) {
    return fmt::format("s_lshl_b32 s21, {}, 2; v_mad_u32_u24 v21, v20, {}, s21;", offset, stride);
}

// It streams out these words of `values`, from v8 on, and exports no position of note.
std::string streamed(const std::string& values, uint32_t words) {
    std::string text = values + ";" + start_of_stream_out + place_in("s6", 4 * words);
    for (uint32_t i = 0; i < words; ++i)
        text += fmt::format("buffer_store_dword v{}, v21, s[0:3], 0 offen offset:{} glc slc;", 8 + i, 4 * i);
    return text + "s_mov_b64 exec, s[22:23]; exp pos0 v8, v8, v8, v8 done";
}

std::string streaming_registers(uint32_t words) {
    return fmt::format(R"("SPI_SHADER_PGM_RSRC2_VS": {}, "VGT_STRMOUT_VTX_STRIDE_0": {})",
                       user_sgprs(4) | streaming_to(1), words);
}

TEST_F(GcnStages, AVertexShaderStreamsOutToTwoBuffers) {
    const std::string text = "v_add_i32 v1, vcc, 10, v0; v_lshlrev_b32 v2, 4, v0; v_not_b32 v3, v0;" +
                             start_of_stream_out + place_in("s6", 12) +
                             "buffer_store_dwordx2 v[1:2], v21, s[0:3], 0 offen offset:4 glc slc;" + place_in("s7", 4) +
                             "tbuffer_store_format_x v3, v21, s[0:3], dfmt:4, nfmt:4, 0 offen glc slc;"
                             "s_mov_b64 exec, s[22:23]; exp pos0 v0, v0, v0, v0 done; exp param0 v0, v0, v0, v0";
    const std::string registers =
        fmt::format(R"("SPI_SHADER_PGM_RSRC2_VS": {}, "VGT_STRMOUT_VTX_STRIDE_0": 3, "VGT_STRMOUT_VTX_STRIDE_2": 1)",
                    user_sgprs(4) | streaming_to(0b101));
    job.shader(Stage::vertex, enveloped("vertex", text, registers));
    EXPECT_THAT(job.capture(points(3), {9, 1, 3}),
                ElementsAre(ElementsAre(0, 10, 0, 0, 11, 16, 0, 12, 32), ElementsAre(0), ElementsAre(~0U, ~1U, ~2U)));

    EXPECT_THAT(spirv_text(enveloped("vertex", text, registers + R"(, "VGT_STRMOUT_CONFIG": 0)")),
                testing::Not(HasSubstr("Xfb")));
}

TEST(GcnStageRefusals, StreamOutBeyondItsVertex) {
    EXPECT_THAT(refusal(enveloped("vertex", streamed("v_mov_b32 v8, 0; v_mov_b32 v9, 0", 2), streaming_registers(1))),
                HasSubstr("VGT_STRMOUT_VTX_STRIDE_0"));
}

TEST_F(GcnStages, AVertexShaderKeepsAnArrayInLds) {
    job.shader(Stage::vertex,
               enveloped("vertex",
                         streamed("s_mov_b32 m0, -1; v_mov_b32 v1, 0; v_mov_b32 v2, 50; v_mov_b32 v3, 60;"
                                  "ds_write2_b32 v1, v2, v3 offset1:1; v_and_b32 v1, 1, v0; v_lshlrev_b32 v1, 2, v1;"
                                  "s_trap 1; ds_read_b32 v8, v1",
                                  1),
                         streaming_registers(1)));
    EXPECT_THAT(job.capture(points(3), {3}), ElementsAre(ElementsAre(50, 60, 50)));
}

// An ES that hands on 10 times its vertex's number.
Blob tens() {
    return enveloped("vertex", "v_mul_u32_u24 v1, 10, v0; buffer_store_dword v1, off, s[0:3], s4 glc slc",
                     R"("VGT_SHADER_STAGES_EN": 176, "SPI_SHADER_PGM_RSRC2_ES": 8, "VGT_ESGS_RING_ITEMSIZE": 1)",
                     R"({"kind": "esgs_ring", "at": [0]})");
}

// It takes points, and has that value in v8. The ES-GS ring is s[0:3], the GS-VS ring s[4:7], a table s[8:9] and the
// offset s10.
Blob geometry_shader(const std::string& text, const std::string& copy, std::string_view registers,
                     std::string_view resources = "") {
    return with_state(
        "geometry",
        "v_lshlrev_b32 v0, 2, v0; buffer_load_dword v8, v0, s[0:3], 0 offen glc slc;" + text +
            ";s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)",
        fmt::format(
            R"("registers": {{"VGT_SHADER_STAGES_EN": 176, "VGT_GS_MODE": 3, "VGT_PRIMITIVE_TYPE": 1, "VGT_ESGS_RING_ITEMSIZE": 1, {}}},
                       "resources": [{{"kind": "esgs_ring", "at": [0]}}, {{"kind": "gsvs_ring", "at": [4], "words": [0, 2148007936, 64, 11173804]}}{}],
                       "copy_shader": [{}])",
            registers, resources, fmt::join(elements<uint32_t>(assemble(copy)), ",")));
}

const std::string load_from_ring = "v_lshlrev_b32 v0, 2, v0; buffer_load_dword v8, v0, s[0:3], 0 offen glc slc";

TEST_F(GcnStages, ASecondStreamGoesToItsOwnBuffer) {
    // Two vertices for stream 0 and, from odd primitives, one for stream 1, whose V# the code moves past the first's.
    const std::string text =
        "buffer_store_dword v8, off, s[4:7], s10 glc slc; s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0);"
        "v_add_i32 v9, vcc, 1, v8; buffer_store_dword v9, off, s[4:7], s10 offset:4 glc slc; s_sendmsg sendmsg(MSG_GS, "
        "GS_OP_EMIT, 0);"
        "s_add_u32 s4, s4, 512; s_addc_u32 s5, s5, 0; v_and_b32 v2, 1, v2; v_cmpx_ne_u32 vcc, 0, v2;"
        "v_add_i32 v9, vcc, 5, v8; buffer_store_dword v9, off, s[4:7], s10 glc slc; s_sendmsg sendmsg(MSG_GS, "
        "GS_OP_EMIT, 1)";
    const std::string store = "buffer_store_dword v8, v21, s[0:3], 0 offen glc slc; s_mov_b64 exec, s[22:23];";
    const std::string copy = load_from_ring + "; s_bfe_u32 s24, s4, 0x20018;" + start_of_stream_out +
                             "s_cmp_eq_u32 s24, 1; s_cbranch_scc1 1f;" + place_in("s6", 4) + store +
                             "exp pos0 v8, v8, v8, v8 done; s_endpgm; 1:" + place_in("s7", 4) + store;
    job.shader(Stage::vertex, tens());
    job.shader(Stage::geometry,
               geometry_shader(
                   text, copy,
                   fmt::format(R"("SPI_SHADER_PGM_RSRC2_GS": 20, "VGT_GS_MAX_VERT_OUT": 2, "VGT_GSVS_RING_ITEMSIZE": 4,
                   "VGT_GSVS_RING_OFFSET_1": 2, "SPI_SHADER_PGM_RSRC2_VS": {}, "VGT_STRMOUT_CONFIG": 3, "VGT_STRMOUT_BUFFER_CONFIG": 33,
                   "VGT_STRMOUT_VTX_STRIDE_0": 1, "VGT_STRMOUT_VTX_STRIDE_1": 1)",
                               user_sgprs(4) | streaming_to(0b11))));
    EXPECT_THAT(job.capture(points(4), {8, 3}),
                ElementsAre(ElementsAre(0, 1, 10, 11, 20, 21, 30, 31), ElementsAre(15, 35, 0)));
}

TEST(GcnStreams, TheExportsBelongToTheOneThatIsRasterized) {
    const Blob code = geometry_shader(
        "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 2)", streamed(load_from_ring, 1),
        streaming_registers(1) +
            R"(, "SPI_SHADER_PGM_RSRC2_GS": 20, "VGT_GS_MAX_VERT_OUT": 1, "VGT_GSVS_RING_ITEMSIZE": 1, "VGT_STRMOUT_CONFIG": 33)");
    EXPECT_THAT(spirv_text(code), HasSubstr("Stream 2"));
}

TEST_F(GcnStages, CutsEndStripsAndVerticesPastTheMostAreLost) {
    std::string text;
    for (uint32_t i = 0; i < 6; ++i)
        text += fmt::format(
            "v_add_i32 v9, vcc, {}, v8; buffer_store_dword v9, off, s[4:7], s10 offset:{} glc slc; s_sendmsg "
            "sendmsg(MSG_GS, {}, 0);",
            i + 1, 4 * i, i == 2 ? "GS_OP_EMIT_CUT" : "GS_OP_EMIT");
    job.shader(Stage::vertex, tens());
    job.shader(
        Stage::geometry,
        geometry_shader(
            text, streamed(load_from_ring, 1),
            streaming_registers(1) +
                R"(, "SPI_SHADER_PGM_RSRC2_GS": 20, "VGT_GS_OUT_PRIM_TYPE": 1, "VGT_GS_MAX_VERT_OUT": 5, "VGT_GSVS_RING_ITEMSIZE": 5)"));
    EXPECT_THAT(job.capture(points(1), {8}), ElementsAre(ElementsAre(1, 2, 2, 3, 4, 5, 0, 0)));
}

TEST_F(GcnStages, AGeometryShaderHasTexturesAndScratch) {
    // Scratch has the two texels, and the primitive's number chooses one.
    const std::string text =
        "s_load_dwordx8 s[16:23], s[8:9], 0; s_load_dwordx2 s[24:25], s[8:9], 8; s_mov_b32 s26, -1; s_mov_b32 s27, "
        "0xe8f000;"
        "v_mov_b32 v11, 0; v_mov_b32 v10, 0; image_load v12, v[10:11], s[16:23] dmask:1 unorm;"
        "v_mov_b32 v10, 1; image_load v13, v[10:11], s[16:23] dmask:1 unorm; buffer_store_dwordx2 v[12:13], off, "
        "s[24:27], s12;"
        "v_lshlrev_b32 v2, 2, v2; buffer_load_dword v9, v2, s[24:27], s12 offen; v_cvt_u32_f32 v9, v9; v_add_i32 v9, "
        "vcc, v8, v9;"
        "buffer_store_dword v9, off, s[4:7], s10 glc slc; s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)";
    job.shader(Stage::vertex, tens());
    job.shader(
        Stage::geometry,
        geometry_shader(
            text, streamed(load_from_ring, 1),
            streaming_registers(1) +
                R"(, "SPI_SHADER_PGM_RSRC2_GS": 21, "SPI_TMPRING_SIZE": 4096, "VGT_GS_MAX_VERT_OUT": 1, "VGT_GSVS_RING_ITEMSIZE": 1)",
            R"(, {"kind": "scratch", "at": [8, 32]})"));
    job.sampled_image(2, 128, {.format = VK_FORMAT_R32_SFLOAT, .extent{2, 1, 1}, .data = blob({3.0F, 7.0F})});
    EXPECT_THAT(job.capture(points(2), {2}), ElementsAre(ElementsAre(3, 17)));
}

// Each of four invocations stores one word of the same vector of constants, which no barrier follows.
TEST_F(GcnStages, AHullShadersInvocationsShareThePatchsConstants) {
    const auto stage = [](std::string_view name, const std::string& text, std::string_view registers,
                          std::string_view resources = "") {
        return with_state(
            name, "s_mov_b32 m0, -1;" + text,
            fmt::format(
                R"("registers": {{"VGT_SHADER_STAGES_EN": 69, "VGT_LS_HS_CONFIG": 66561, "VGT_TF_PARAM": 0, {}}}, "resources": [{}],
                "patch_layout": {{"input": {{"size": 4, "lds": [0, 16, 16]}}, "output": {{"size": 0, "lds": [64, 0, 16]}}, "patch": {{"size": 16, "lds": [64, 0, 16]}}}})",
                registers, resources));
    };
    job.shader(Stage::vertex,
               stage("vertex", "v_lshlrev_b32 v1, 4, v1; v_mad_u32_u24 v0, v0, v0, 1; ds_write_b32 v1, v0",
                     R"("SPI_SHADER_PGM_RSRC1_LS": 19660800)"));
    job.shader(Stage::tess_control, stage("tess_control",
                                          "v_bfe_u32 v2, v1, 8, 5; v_sub_i32 v3, vcc, 3, v2; v_lshlrev_b32 v3, 4, v3; "
                                          "ds_read_b32 v4, v3; v_lshlrev_b32 v3, 2, v2; ds_write_b32 v3, v4 offset:64;"
                                          "v_cmpx_eq_u32 vcc, 0, v2; ds_read_b32 v5, v3 offset:76; v_cvt_f32_u32 v4, "
                                          "v5; v_mov_b32 v5, 1.0; buffer_store_dwordx2 v[4:5], off, s[0:3], s4",
                                          R"("SPI_SHADER_PGM_RSRC2_HS": 8)", R"({"kind": "factor_ring", "at": [0]})"));
    job.shader(Stage::tess_eval,
               stage("tess_eval", streamed("v_lshlrev_b32 v2, 4, v2; ds_read_b128 v[8:11], v2 offset:64", 4),
                     streaming_registers(4)));
    // The last constant is the line's number of segments: 1, so it has two points.
    EXPECT_THAT(job.capture({.vertices = 4, .topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST, .patch = 4}, {12}),
                ElementsAre(ElementsAre(10, 5, 2, 1, 10, 5, 2, 1, 0, 0, 0, 0)));
}

// M0 has the base in its high half and the size in its low one.
TEST(Gcn, GdsKeepsCountersAndAtomicsWithinItsWindow) {
    const Wave wave{
        "s_mov_b32 m0, 0x80010; v_mov_b32 v1, 0; ds_append v2 gds; ds_consume v3 offset:4 gds; ds_max_u32 v1, v0 "
        "offset:8 gds;"
        "v_mov_b32 v4, 2; ds_add_rtn_u32 v5, v1, v4 offset:12 gds; ds_write_b32 v1, v4 offset:16 gds; v_lshlrev_b32 "
        "v0, 2, v0;"
        "buffer_store_dword v5, v0, s[4:7], 0 offen; buffer_store_dword v2, v0, s[4:7], 0 offen offset:12;"
        "buffer_store_dword v3, v0, s[4:7], 0 offen offset:24",
        3};
    const Words results = wave.run({}, 9, [&](Job& job) {
        const Buffer gds = job.storage(0, 512, blob({1, 1, 40, 50, 1, 100, 1}));
        job.dispatch();
        EXPECT_THAT(gds.read<uint32_t>(), ElementsAre(1, 1, 43, 47, 2, 106, 1));
    });
    EXPECT_THAT(Words(results.begin(), results.begin() + 3), UnorderedElementsAre(106, 108, 110));
    EXPECT_THAT(Words(results.begin() + 3, results.end()), ElementsAre(43, 43, 43, 47, 47, 47));
}

}  // namespace
}  // namespace dragoman::test
