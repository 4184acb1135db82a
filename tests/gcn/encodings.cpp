// No bit of an encoding is ignored: each is reserved and refused, or has the meaning that docs/reference/gcn.md gives
// it.
#include <algorithm>

#include "gcn/decoder/isa.hpp"
#include "pro.hpp"
#include "support/moves.hpp"

namespace dragoman::test::pro {
namespace {

constexpr uint64_t range(unsigned first, unsigned last) { return low_mask(last - first + 1) << first; }
constexpr uint64_t bit(unsigned index) { return uint64_t{1} << index; }

// An instruction in a shader, where its bits can be changed.
class Specimen {
public:
    explicit Specimen(const std::string& text)
        : instruction_(assemble(text)),
          shader_(Wave{"buffer_load_dwordx4 v[0:3], off, s[0:3], 0; s_buffer_load_dwordx4 s[20:23], s[0:3], 4;"
                       "v_mov_b32 v8, v3; v_cmp_lt_u32 vcc, v2, v3;" +
                       text + "; v_cndmask_b32_e64 v9, 0, 1, vcc; buffer_store_dwordx2 v[8:9], off, s[4:7], 0"}
                      .code()),
          size_(gcn::decode(instruction_, 0).value().size),
          place_(std::ranges::search(shader_, std::span(instruction_).first(size_)).begin() - shader_.begin()) {}

    unsigned bit_count() const { return 8 * size_; }
    std::optional<std::string> text(uint64_t flipped) const {
        const auto in = gcn::decode(with(instruction_, 0, flipped), 0);
        return in ? std::optional(gcn::to_text(*in)) : std::nullopt;
    }
    Blob shader(uint64_t flipped) const { return with(shader_, place_, flipped); }

private:
    Blob with(Blob bytes, ptrdiff_t place, uint64_t flipped) const {
        for (unsigned i = 0; i < size_; ++i) *(bytes.begin() + place + i) ^= static_cast<uint8_t>(flipped >> 8 * i);
        return bytes;
    }

    Blob instruction_;
    Blob shader_;
    unsigned size_;
    ptrdiff_t place_;
};

TEST(GcnEncodings, EachBitIsDecodedOrRefused) {
    struct Sample {
        std::string text;
        uint64_t reserved = 0;
        uint64_t absent = 0;  // the fields of operands that this instruction lacks
    };
    const std::vector<Sample> samples{
        {"s_add_u32 s30, s20, 0x12345"},
        {"s_addk_i32 s30, 5"},
        {"s_not_b32 s30, s20"},
        {"s_cmp_eq_u32 s20, s21"},
        {"s_sleep 3"},
        {"s_buffer_load_dword s30, s[0:3], 7"},
        {"v_add_f32 v8, v0, v1"},
        {"v_floor_f32 v8, v0"},
        {"v_cmp_lt_f32 vcc, v0, v1"},
        {"v_fma_f32 v8, v0, v1, v2", range(12, 15)},
        {"v_addc_u32_e64 v8, s[30:31], v0, v1, s[32:33]", bit(16) | bit(63)},
        {vop3(849)},
        {vop3p(14), range(23, 25)},
        {sdwa(vop2(3), {.to = byte0, .a = byte0, .b = byte0}), bit(54) | bit(62)},
        {sdwa(vopc(1), {.to = 0, .a = byte0, .b = byte0}), bit(54) | bit(62), range(40, 46)},
        {"v_interp_p1_f32 v8, v0, attr1.y"},
        {"v_interp_mov_f32 v8, p0, attr1.y", bit(0) | range(2, 7)},
        {"ds_mskor_rtn_b32 v8, v0, v1, v2", bit(16)},
        {"buffer_load_dword v8, v0, s[0:3], 0 offen", bit(17) | bit(25) | bit(53)},
        {"tbuffer_load_format_x v8, v0, s[0:3], 0 offen", bit(53)},
        {"image_sample v[8:11], v[0:1], s[24:31], s[32:35] dmask:0xf", range(0, 7) | range(58, 63)},
        {"flat_atomic_add v8, v[0:1], v2 glc", range(0, 15) | bit(25) | range(48, 55)},
        {"exp param0 v0, v1, v2, v3", range(13, 25)},
    };
    for (const Sample& sample : samples) {
        const Specimen specimen(sample.text);
        for (unsigned index = 0; index < specimen.bit_count(); ++index) {
            SCOPED_TRACE(fmt::format("bit {} of {}", index, *specimen.text(0)));
            EXPECT_EQ(specimen.text(bit(index)) == specimen.text(0), (sample.absent & bit(index)) != 0);
            if (!(sample.reserved & bit(index))) continue;
            EXPECT_THAT(refusal(specimen.shader(bit(index))), testing::HasSubstr("reserved bits"));
        }
    }
}

// The modifiers that the decoder knows also have to reach the translation.
TEST(GcnEncodings, EachBitOfAVectorInstructionChangesTheModuleOrIsRefused) {
    constexpr uint64_t clamp = bit(11), omod = range(59, 60);
    constexpr uint64_t third_source = bit(10) | bit(14) | range(50, 58) | bit(63);
    constexpr uint64_t second_source = bit(9) | bit(13) | range(41, 49) | bit(62);
    const std::vector<std::pair<std::string, uint64_t>> without_effect{
        {"v_fma_f32 v8, v0, v1, v2", 0},
        {"v_fma_f64 v[8:9], v[0:1], v[2:3], v[1:2]", omod},  // their denormals are kept
        {"v_mov_b32_e64 v8, v0", second_source | third_source},
        {"v_cndmask_b32_e64 v8, v0, v1, vcc", 0},
        {"v_bfi_b32 v8, v0, v1, v2", clamp | omod},
        {"v_mad_u32_u24 v8, v0, v1, v2", omod | range(8, 9) | range(61, 62)},  // a factor has no bit 31
        {"v_cvt_pkrtz_f16_f32_e64 v8, v0, v1", third_source},
        {"v_cmp_lt_f32_e64 vcc, v0, v1", clamp | omod | third_source},
        {vop3(849), omod},
        {vop3(862), omod},
        {vop3p(14), 0},
        {vop3p(9), 0},
        {vop3p(32), 0},
        {sdwa(vop2(3), {.to = word1}), bit(51) | bit(59)},  // a whole word needs no extending
    };
    for (const auto& [text, inert] : without_effect) {
        const Specimen specimen(text);
        const auto original = translation_or_refusal(specimen.shader(0)).value().spirv;
        for (unsigned index = 0; index < specimen.bit_count(); ++index) {
            // These would make it another instruction, which may mean the same.
            if (index >= 16 && index < 32) continue;
            const auto changed = translation_or_refusal(specimen.shader(bit(index)));
            EXPECT_EQ(changed && changed->spirv == original, (inert & bit(index)) != 0)
                << "bit " << index << " of " << *specimen.text(0);
        }
    }
}

TEST(GcnEncodings, WhatHasNoKnownMeaningIsRefused) {
    constexpr uint32_t move = vop1(1), dpp = 250;
    for (const std::string& text : {
             vop3(512 + 1),
             vop3(768),
             vop3(512 + 385),
             vop3p(19),
             vop3p(15, {.b = 255}),
             vop3p(10, {.neg = 1}),
             vop3(771, {.abs = 1}),
             vop3(353, {.neg = 1}),  // signs of other integers
             vop3(287, {.neg = 4}),  // v_mac_f32
             vop3(451, {.neg = 1}),  // v_movrels_b32
             words(move | dpp | uint64_t{0xff0000e4} << 32),
             sdwa(move, {.to = 7}),
             sdwa(move, {.rest = 3}),
             sdwa(move, {.a = 7}),
             sdwa(move, {.a = dword + scalar, .first_source = 255}),
             sdwa(vop1(4), {}),              // v_cvt_f64_i32
             sdwa(vop1(2), {}),              // v_readfirstlane_b32
             sdwa(vop2(33), {}),             // v_madak_f32
             sdwa(vop2(31), {.to = word0}),  // v_mac_f32
         })
        EXPECT_THAT(refusal(Wave{text}.code()), testing::ContainsRegex("offset 0x4 .*unknown")) << text;
    for (const std::string& text : {vop3p(1, {.clamp = 1}), vop3(346, {.clamp = 1}), vop3(303, {.omod = 1})})
        EXPECT_THAT(refusal(Wave{text}.code()), testing::ContainsRegex("offset 0x4 \\(v_.*is not known")) << text;
}

}  // namespace
}  // namespace dragoman::test::pro
