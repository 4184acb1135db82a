// LDS, buffers, flat addresses, scratch, and the descriptors that lead to them.
#include "wave.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Atomic {
    std::string lds;     // with {} for the form and the width
    std::string buffer;  // also flat's and the images'
    // For 64 bits, the same numbers extended, or the same floats as doubles.
    double old, value, comparand, result;

    bool is_float() const { return lds.find("}f{") != std::string::npos; }
    bool has_comparand() const { return lds.starts_with("cmpst") || lds.starts_with("mskor"); }
    Words words(double number, bool wide) const {
        if (is_float()) return wide ? Words{low(number), high(number)} : Words{bits(static_cast<float>(number))};
        const auto whole = static_cast<uint64_t>(static_cast<int64_t>(number));
        return wide ? Words{static_cast<uint32_t>(whole), static_cast<uint32_t>(whole >> 32)}
                    : Words{static_cast<uint32_t>(whole)};
    }
    // The old contents in v0, the value in v2 and the comparand in v4. The results are what it gives and what it
    // leaves.
    Case make(const std::string& text, bool wide, bool gives_old) const {
        Case made{text};
        for (const double number : {old, value, comparand}) {
            for (const uint32_t word : words(number, wide)) made.inputs.push_back(word);
            if (!wide) made.inputs.push_back(0);
        }
        made.expected = words(result, wide);
        if (gives_old)
            for (const uint32_t word : words(old, wide)) made.expected.push_back(word);
        return made;
    }
};

const std::vector<Atomic> atomics{
    {"add{}u{}", "add", -1, 3, 0, 2},
    {"sub{}u{}", "sub", 1, 3, 0, -2},
    {"rsub{}u{}", "", 1, 3, 0, 2},
    {"inc{}u{}", "inc", 4, 4, 0, 0},
    {"inc{}u{}", "inc", 3, -1, 0, 4},
    {"dec{}u{}", "dec", 0, 7, 0, 7},
    {"dec{}u{}", "dec", 9, 7, 0, 7},
    {"dec{}u{}", "dec", 7, 7, 0, 6},
    {"min{}i{}", "smin", 1, -1, 0, -1},
    {"max{}i{}", "smax", -1, 1, 0, 1},
    {"min{}u{}", "umin", -1, 1, 0, 1},
    {"max{}u{}", "umax", 1, -1, 0, -1},
    {"and{}b{}", "and", 6, -5, 0, 2},
    {"or{}b{}", "or", 6, -8, 0, -2},
    {"xor{}b{}", "xor", 6, -1, 0, -7},
    {"mskor{}b{}", "", -1, 1, 7, -7},
    {"cmpst{}b{}", "cmpswap", 5, -1, 5, -1},
    {"cmpst{}b{}", "cmpswap", 5, -1, 6, 5},
    {"cmpst{}f{}", "fcmpswap", 0.0, 2, -0.0, 2},
    {"min{}f{}", "fmin", -1, -2, 0, -2},
    {"max{}f{}", "fmax", -2, -1, 0, -1},
    {"", "swap", 1, -2, 0, -2},
};

std::string registers(unsigned first, unsigned count) {
    return count == 1 ? fmt::format("v{}", first) : fmt::format("v[{}:{}]", first, first + count - 1);
}

void check_lds_atomics(bool wide) {
    const unsigned n = wide ? 2 : 1;
    std::vector<Case> cases;
    for (const Atomic& atomic : atomics)
        for (const std::string form : {"_", "_rtn_", "_src2_"}) {
            if (atomic.lds.empty() || (form == "_src2_" && atomic.has_comparand())) continue;
            std::string operation = "ds_" + fmt::format(fmt::runtime(atomic.lds), form, 32 * n) + " ";
            if (form == "_rtn_") operation += registers(8 + n, n) + ", ";
            operation += form == "_src2_"         ? "v20 offset:2"
                         : atomic.has_comparand() ? fmt::format("v20, {}, {}", registers(4, n), registers(2, n))
                                                  : "v20, " + registers(2, n);
            cases.push_back(atomic.make(
                fmt::format("ds_write_b128 v20, v[0:3]; {}; ds_read_b{} {}, v20", operation, 32 * n, registers(8, n)),
                wide, form == "_rtn_"));
        }
    check(cases, {"v_mov_b32 v20, 32"});
}

// Buffer 2 is at [8, 0], and its address is in s[10:11].
void check_memory_atomics(bool wide) {
    const unsigned n = wide ? 2 : 1;
    std::vector<Case> cases;
    for (const Atomic& atomic : atomics) {
        if (atomic.buffer.empty()) continue;
        const std::string name = atomic.buffer + (wide ? "_x2" : "");
        const std::string data = registers(8 + n, atomic.has_comparand() ? 2 * n : n);
        const std::string moves = wide ? "v_mov_b32 v10, v2; v_mov_b32 v11, v3; v_mov_b32 v12, v4; v_mov_b32 v13, v5"
                                       : "v_mov_b32 v9, v2; v_mov_b32 v10, v4";
        cases.push_back(atomic.make(
            fmt::format("buffer_store_dwordx2 v[0:1], off, s[28:31], 0; {}; buffer_atomic_{} {}, off, s[28:31], 0 glc;"
                        "buffer_load_dword{} {}, off, s[28:31], 0",
                        moves, name, data, wide ? "x2" : "", registers(8, n)),
            wide, true));
        cases.push_back(
            atomic.make(fmt::format("flat_store_dwordx2 v[20:21], v[0:1]; {}; flat_atomic_{} {}, v[20:21], {} glc;"
                                    "flat_load_dword{} {}, v[20:21]",
                                    moves, name, registers(8 + n, n), data, wide ? "x2" : "", registers(8, n)),
                        wide, true));
    }
    check(cases,
          {.text = "s_load_dwordx4 s[28:31], s[8:9], 0; v_mov_b32 v20, s10; v_mov_b32 v21, s11",
           .resources = R"(, {"kind": "buffer", "at": [8, 0], "set": 0, "binding": 2})"},
          [](Job& job) { job.push(40, blob({job.storage(0, 2, Blob(16)).address})); });
}

TEST(Gcn, Atomics) {
    check_lds_atomics(false);
    check_memory_atomics(false);
}

TEST(Gcn, WideAtomics) {
    NEEDS(gpu().v12.shaderSharedInt64Atomics && gpu().v12.shaderBufferInt64Atomics && gpu().v10.shaderFloat64);
    check_lds_atomics(true);
    check_memory_atomics(true);
    check({{"ds_write_b128 v20, v[0:3]; ds_wrxchg2_rtn_b64 v[8:11], v20, v[4:5], v[6:7] offset0:1; ds_read_b128 "
            "v[12:15], v20",
            {1, 2, 3, 4, 5, 6, 7, 8},
            {3, 4, 1, 2, 7, 8, 5, 6}},
           {"ds_write2st64_b64 v20, v[0:1], v[2:3] offset1:1; ds_wrxchg2st64_rtn_b64 v[8:11], v20, v[4:5], v[6:7] "
            "offset1:1;"
            "ds_read2st64_b64 v[12:15], v20 offset0:1",
            {1, 2, 3, 4, 5, 6, 7, 8},
            {1, 2, 3, 4, 7, 8, 5, 6}},
           {"ds_write_b128 v20, v[0:3]; ds_wrxchg_rtn_b64 v[8:9], v20, v[4:5] offset:8; ds_write_src2_b64 v20 "
            "offset:2; ds_read_b64 v[10:11], v20",
            {1, 2, 3, 4, 5, 6},
            {3, 4, 5, 6}}},
          {"v_mov_b32 v20, 32"});
}

TEST(Gcn, Lds) {
    check(
        {
            {"ds_write_b96 v20, v[0:2]; ds_read_b96 v[8:10], v20; ds_read_u8 v11, v20 offset:5",
             {1, 0x8000, 3},
             {1, 0x8000, 3, 0x80}},
            {"ds_write_b64 v20, v[0:1]; ds_wrxchg2_rtn_b32 v[8:9], v20, v2, v3 offset0:1; ds_read_b64 v[10:11], v20",
             {1, 2, 3, 4},
             {2, 1, 4, 3}},
            {"ds_write2st64_b32 v20, v0, v1 offset1:2; ds_wrxchg2st64_rtn_b32 v[8:9], v20, v2, v3 offset1:2; "
             "ds_read_b32 v10, v20 offset:512",
             {1, 2, 3, 4},
             {1, 2, 4}},
            // The distance is -1 word, in the address's high bits.
            {"ds_write_b64 v20, v[0:1]; ds_write_src2_b32 v2 offset:32768; ds_read_b32 v8, v20 offset:4",
             {7, 8, 0xfffe0024},
             {7}},
            {"ds_write_b32 v20, v0; ds_wrap_rtn_b32 v8, v20, v1, v2; ds_wrap_rtn_b32 v9, v20, v1, v2; ds_read_b32 v10, "
             "v20",
             {5, 4, 10},
             {5, 1, 11}},
            {"ds_write_b64 v20, v[0:1]; ds_condxchg32_rtn_b64 v[8:9], v20, v[2:3]; ds_read_b64 v[10:11], v20",
             {1, 2, 3, 0x80000004},
             {1, 2, 1, 4}},
            {"ds_write_b32 v20, v0; s_mov_b32 m0, s21; v_mov_b32 v8, src_lds_direct; s_mov_b32 m0, -1",
             {0x8100, 0x40021},
             {0xffffff81}},
            // Past the size, and past M0, reads give 0 and writes are dropped.
            {"ds_write_b32 v20, v0; ds_write_b32 v1, v2; ds_read_b32 v8, v1; ds_read_b32 v9, v20; s_mov_b32 m0, s23;"
             "ds_write_b32 v20, v2; ds_read_b32 v10, v20; s_mov_b32 m0, -1; ds_read_b32 v11, v20",
             {5, 1024 + 32, 6, 32},
             {0, 5, 0, 5}},
        },
        {"v_mov_b32 v20, 32"});
}

TEST(Gcn, AppendAndConsume) {
    const Wave wave{
        "v_lshlrev_b32 v1, 3, v0; v_mov_b32 v2, 10; v_mov_b32 v3, 0; ds_write_b32 v3, v2 offset:8; v_cmpx_ne_u32 vcc, "
        "0, v0;"
        "ds_append v4 offset:8; v_cmpx_ne_u32 vcc, 1, v0; ds_consume v2 offset:8; ds_read_b32 v5, v3 offset:8;"
        "v_add_i32 v4, vcc, v4, v2; buffer_store_dwordx2 v[4:5], v1, s[4:7], 0 offen",
        4};
    EXPECT_THAT(wave.run({}, 8), ElementsAre(0, 0, 0, 0, 10 + 13, 11, 10 + 13, 11));
}

// Binding 2 has records of 16 bytes. The V# for it is in s[28:31], with the fields of its last word given.
std::string with_format(uint32_t data, uint32_t number, uint32_t select = 07654) {
    return fmt::format("s_mov_b32 s31, {};", select | number << 12 | data << 15);
}

TEST(Gcn, BufferFormats) {
    const std::string fill = "buffer_store_dwordx4 v[0:3], off, s[28:31], 0;";
    const std::string dump = "; buffer_load_dwordx4 v[8:11], off, s[28:31], 0";
    const std::string clear = "buffer_store_dwordx4 v[4:7], off, s[28:31], 0;";
    const uint32_t one = bits(1);
    check(
        {
            {fill + with_format(5, 1) + "buffer_load_format_xy v[8:9], off, s[28:31], 0",
             {0x7fff8000},
             {bits(-1), one}},
            {fill + with_format(6, 7) + "buffer_load_format_xyz v[8:10], off, s[28:31], 0",
             {0x3c0 | 0x400 << 11 | 0x1c0U << 22},
             {one, bits(2), bits(0.5F)}},
            {fill + with_format(8, 5) + "buffer_load_format_xyzw v[8:11], off, s[28:31], 0",
             {2 | 0x3ff << 2 | 5U << 22},
             {~1U, ~0U, 0, 5}},
            {fill + with_format(10, 2, 01046) + "buffer_load_format_xyzw v[8:11], off, s[28:31], 0",
             {0x04030201},
             {bits(3), one, 0, one}},
            {fill + "tbuffer_load_format_x v8, off, s[28:31], 0 format:[BUF_DATA_FORMAT_8,BUF_NUM_FORMAT_SSCALED] "
                    "offset:1",
             {0xfe00},
             {bits(-2)}},
            {fill + "tbuffer_load_format_xyz v[8:10], off, s[28:31], 0 "
                    "format:[BUF_DATA_FORMAT_16_16,BUF_NUM_FORMAT_FLOAT]",
             {0xc0003c00},
             {one, bits(-2), 0}},
            {clear + with_format(1, 0) + "buffer_store_format_x v0, off, s[28:31], 0 offset:2" + dump,
             {bits(2), 0, 0, 0, 0x11111111},
             {0x11ff1111}},
            {clear + with_format(3, 5) + "buffer_store_format_xy v[0:1], off, s[28:31], 0" + dump,
             {300, ~4U},
             {0xfb7f}},
            {clear + with_format(13, 7) + "buffer_store_format_xyz v[0:2], off, s[28:31], 0" + dump,
             {1, 2, 3, 4, 0, 0, 0, 9},
             {1, 2, 3, 9}},
            {clear + with_format(10, 4, 07456) + "buffer_store_format_xyzw v[0:3], off, s[28:31], 0" + dump,
             {1, 2, 3, 4},
             {0x04010203}},
            {clear + "tbuffer_store_format_x v0, off, s[28:31], 0 format:[BUF_DATA_FORMAT_16,BUF_NUM_FORMAT_FLOAT]" +
                 dump,
             {one},
             {0x3c00}},
            {clear +
                 "tbuffer_store_format_xy v[0:1], off, s[28:31], 0 "
                 "format:[BUF_DATA_FORMAT_16_16,BUF_NUM_FORMAT_UNORM]" +
                 dump,
             {one, 0},
             {0xffff}},
            {clear +
                 "tbuffer_store_format_xyzw v[0:3], off, s[28:31], 0 "
                 "format:[BUF_DATA_FORMAT_2_10_10_10,BUF_NUM_FORMAT_UINT]" +
                 dump,
             {1, 2, 3, 2},
             {1 | 2 << 10 | 3 << 20 | 2U << 30}},
            // The third record is past the end, although the bound range has room for it.
            {"buffer_store_dwordx3 v[1:3], v0, s[28:31], 0 idxen; buffer_load_dwordx3 v[8:10], v0, s[28:31], 0 idxen",
             {1, 5, 6, 7},
             {5, 6, 7}},
            {"buffer_store_dword v1, v0, s[28:31], 0 idxen; buffer_load_dword v8, v0, s[28:31], 0 idxen;"
             "buffer_load_dword v9, v[2:3], s[28:31], 0 addr64",
             {2, 5, 32},
             {0, 0}},
            {fill + "s_mov_b32 m0, 64; buffer_load_dword off, s[28:31], 0 offset:4 lds; s_mov_b32 m0, -1; ds_read_b32 "
                    "v8, v2",
             {1, 2, 68},
             {2}},
            // Swizzled in runs of 8 records of dwords: record 1's second dword is at byte 36.
            {"s_bitset1_b32 s29, 31; s_mov_b32 s31, 0x80000; buffer_store_dword v1, v0, s[28:31], 0 idxen offset:4; "
             "s_bitset0_b32 s29, 31;"
             "buffer_load_dword v8, v[2:3], s[28:31], 0 addr64",
             {1, 77, 36},
             {77}},
        },
        {.text = "s_load_dwordx4 s[28:31], s[8:9], 0",
         .resources = R"(, {"kind": "buffer", "at": [8, 0], "words": [4096, 1048576, 2, 0], "set": 0, "binding": 2})"},
        [](Job& job) { job.storage(0, 2, Blob(64)); });
}

TEST(Gcn, ConstantsAreReadAcrossRowsAndUpToTheLastWord) {
    check({{"s_load_dwordx4 s[32:35], s[8:9], 0; s_buffer_load_dwordx8 s[40:47], s[32:35], 3;"
            "s_buffer_load_dword s48, s[32:35], 1; v_mov_b32 v8, s40; v_mov_b32 v9, s41; v_mov_b32 v10, s44;"
            "v_mov_b32 v11, s45; v_mov_b32 v12, s46; v_mov_b32 v13, s47; v_mov_b32 v14, s48",
            {},
            {13, 14, 17, 18, 19, 0, 11}}},
          {.resources = R"(, {"kind": "buffer", "at": [8, 0], "words": [0, 0, 40, 0], "set": 0, "binding": 2})"},
          [](Job& job) { job.storage(0, 2, blob(Words{10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21})); });
}

TEST(Gcn, RawBuffersAreCheckedWordByWord) {
    const Wave wave{
        "s_buffer_load_dwordx16 s[16:31], s[0:3], 0; v_mov_b32 v0, s16; v_mov_b32 v1, s30; v_mov_b32 v2, s31;"
        "buffer_load_dwordx2 v[3:4], off, s[0:3], s16; buffer_store_dwordx4 v[1:4], off, s[4:7], 0;"
        "buffer_store_dwordx2 v[0:1], off, s[4:7], 0 offset:16"};
    Words input(15, 9);
    input[0] = 56;
    EXPECT_THAT(wave.run(input, 5), ElementsAre(9, 0, 9, 0, 56));
}

TEST(Gcn, FlatAndPointersToPlainData) {
    check({{"flat_store_dwordx3 v[20:21], v[0:2]; flat_load_dwordx3 v[8:10], v[20:21]", {1, 2, 3}, {1, 2, 3}},
           {"s_load_dwordx2 s[12:13], s[8:9], 2; s_add_u32 s12, s12, s20; s_load_dword s14, s[12:13], 1; v_mov_b32 v8, "
            "s14",
            {8},
            {13}},
           {"s_load_dwordx2 s[12:13], s[8:9], 2; v_add_i32 v2, vcc, s12, v0; v_mov_b32 v3, s13; flat_load_dword v8, "
            "v[2:3]",
            {4},
            {11}},
           // A pointer that a loop moves along.
           {"s_load_dwordx2 s[12:13], s[8:9], 2; v_mov_b32 v8, 0; 1: s_load_dword s14, s[12:13], 0; v_add_i32 v8, vcc, "
            "s14, v8;"
            "s_add_u32 s12, s12, 4; s_addc_u32 s13, s13, 0; s_sub_u32 s20, s20, 1; s_cbranch_scc0 1b",
            {2},
            {33}}},
          {.text = "v_mov_b32 v20, s10; v_mov_b32 v21, s11",
           .resources = R"(, {"kind": "memory", "at": [8, 8], "set": 0, "binding": 2})"},
          [](Job& job) {
              job.push(40, blob({job.buffer(Blob(16)).address}));
              job.storage(0, 2, blob({10, 11, 12, 13}));
          });
}

TEST(Gcn, DescriptorsChosenAtRunTime) {
    const std::string load = "; buffer_load_dword v8, off, s[28:31], 0";
    const std::string by_select =
        "s_load_dwordx8 s[28:35], s[8:9], 0; s_cmp_eq_u32 s20, 0; s_cselect_b64 s[28:29], s[28:29], s[32:33];"
        "s_cselect_b64 s[30:31], s[30:31], s[34:35]" +
        load;
    const std::string by_branch =
        "s_load_dwordx4 s[28:31], s[8:9], 0; s_cmp_eq_u32 s20, 0; s_cbranch_scc1 1f; s_load_dwordx4 s[28:31], s[8:9], "
        "4; 1:" +
        load;
    const std::string parked =
        "s_load_dwordx4 s[28:31], s[8:9], 4; v_writelane_b32 v30, s28, 40; s_mov_b32 s28, 0; 1: v_writelane_b32 v30, "
        "s20, 2;"
        "v_readlane_b32 s28, v30, 40" +
        load + "; v_readlane_b32 s20, v30, 2; s_sub_u32 s20, s20, 1; s_cbranch_scc0 1b";
    check(
        {{by_select, {0}, {20}},
         {by_select, {1}, {30}},
         {by_branch, {0}, {20}},
         {by_branch, {1}, {30}},
         {parked, {2}, {30}}},
        {.resources =
             R"(, {"kind": "buffer", "at": [8, 0], "set": 0, "binding": 2}, {"kind": "buffer", "at": [8, 16], "set": 0, "binding": 3})"},
        [](Job& job) {
            job.storage(0, 2, blob({20}));
            job.storage(0, 3, blob({30}));
        });
}

TEST(Gcn, TablesIndexedAtRunTimeAreArrays) {
    const std::string text =
        "s_mul_i32 s12, s20, 48; s_add_u32 s12, s12, 16; s_load_dwordx4 s[28:31], s[8:9], s12; buffer_load_dword v8, "
        "off, s[28:31], 0";
    const auto bind = [](Job& job) {
        for (const int value : {20, 30, 40}) job.storage(0, 2, blob({value}));
    };
    check({{text, {0}, {20}},
           {text, {2}, {40}},
           {"s_load_dwordx4 s[28:31], s[8:9], 16; buffer_load_dword v8, off, s[28:31], 0", {}, {30}}},
          {.resources = R"(, {"kind": "buffer", "at": [8, 16], "count": 3, "stride": 48, "set": 0, "binding": 2})"},
          bind);
    EXPECT_THAT(refusal(Wave{"s_buffer_load_dword s20, s[0:3], 0;" + text}.code()), HasSubstr("\"count\""));
}

TEST(Gcn, ScratchIsEachLanesOwn) {
    const Wave wave{
        .text =
            "s_mov_b32 s10, -1; s_mov_b32 s11, 0xe00000; s_movk_i32 s12, 512; v_lshlrev_b32 v1, 2, v0;"
            "buffer_store_dword v0, off, s[8:11], s12; buffer_store_dword v1, v1, s[8:11], 0 offen offset:16;"
            "buffer_load_dword v2, off, s[8:11], 0 offset:8; buffer_load_dword v3, v1, s[8:11], s12 offen offset:8;"
            "v_add_i32 v2, vcc, v2, v3; buffer_store_dword v2, v1, s[4:7], 0 offen",
        .threads = 3,
        .resources = R"(, {"kind": "scratch", "at": [8], "words": [4096, 2147483648]})",
        .registers = R"(, "COMPUTE_TMPRING_SIZE": 8192)"};
    EXPECT_THAT(wave.run({}, 3), ElementsAre(0, 5, 10));
}

TEST(Gcn, ScratchIsNotForScalarLoads) {
    const Wave wave{.text = "s_buffer_load_dword s20, s[8:11], 0",
                    .resources = R"(, {"kind": "scratch", "at": [8]})",
                    .registers = R"(, "COMPUTE_TMPRING_SIZE": 8192)"};
    EXPECT_THAT(refusal(wave.code()), HasSubstr("cannot be read by a scalar load"));
}

TEST(Gcn, ImageAtomics) {
    std::vector<Case> cases;
    for (const Atomic& atomic : atomics)
        if (!atomic.buffer.empty())
            cases.push_back(atomic.make(
                fmt::format("image_store v0, v20, s[28:35] dmask:1 unorm; v_mov_b32 v9, v2; v_mov_b32 v10, v4; "
                            "image_atomic_{} {}, v20, s[28:35] "
                            "dmask:{} unorm glc; image_load v8, v20, s[28:35] dmask:1 unorm glc",
                            atomic.buffer, atomic.has_comparand() ? "v[9:10]" : "v9", atomic.has_comparand() ? 3 : 1),
                false, true));
    check(
        cases,
        {.text = "s_load_dwordx8 s[28:35], s[8:9], 0; v_mov_b32 v20, 0; v_mov_b32 v21, 0",
         .resources =
             R"(, {"kind": "storage_image", "at": [8, 0], "words": [0, 272629760, 0, 2415923116], "set": 0, "binding": 2})"},
        [](Job& job) { job.storage_image(0, 2, {VK_FORMAT_R32_UINT}); });
}

}  // namespace
}  // namespace dragoman::test
