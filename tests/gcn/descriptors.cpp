// Resources that no state lists, bound as an emulator would: by what the reflection says of their places.
#include "support/moves.hpp"
#include "wave.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The table in s[8:9] has buffer n's V# at 16n, and a pointer to its words at 64 + 8n. A holder is four SGPRs from s24
// on, or for a pointer the first two of them. The input is the workgroup's number, in s16.
class Writer {
public:
    explicit Writer(bool addresses) : are_addresses(addresses) {}

    std::string program(const std::vector<Move>& moves) {
        return fmt::format(
            "s_mov_b32 s20, 0; {} v_mov_b32 v1, s20; s_lshl_b32 s21, s16, 2; buffer_store_dword v1, off, s[4:7], s21",
            text_of(moves, 0));
    }

private:
    std::string text_of(const std::vector<Move>& moves, unsigned depth) {
        std::string text;
        for (const Move& move : moves) text += move.kind > Move::use ? with_body(move, depth) : plain(move);
        return text;
    }

    std::string plain(const Move& move) const {
        const uint32_t words = are_addresses ? 2 : 4;
        const uint32_t to = 24 + 4 * move.to;
        const uint32_t place = (are_addresses ? 64 : 0) + 4 * words * move.from;
        const std::string whole = fmt::format("s[{}:{}]", to, to + words - 1);
        const std::string test = fmt::format("s_bitcmp1_b32 s16, {};", move.bit);
        const auto each_word = [&](std::string_view line) {
            std::string text;
            for (uint32_t i = 0; i < words; ++i)
                text += fmt::format(fmt::runtime(line), to + i, 24 + 4 * move.from + i, 8 * move.bit + i);
            return text;
        };
        switch (move.kind) {
            case Move::load: return fmt::format("s_load_dwordx{} {}, s[8:9], {};", words, whole, place / 4);
            case Move::load_indexed:
                return fmt::format("s_bfe_u32 s21, s16, {}; s_mul_i32 s21, s21, {}; s_add_u32 s21, s21, {};",
                                   1 << 16 | move.bit, 4 * words, place) +
                       fmt::format("s_load_dwordx{} {}, s[8:9], s21;", words, whole);
            case Move::copy: return each_word("s_mov_b32 s{0}, s{1};");
            case Move::select:
                return test + each_word(move.to % 2 ? "s_cselect_b32 s{0}, s{1}, s{0};" : "s_cmov_b32 s{0}, s{1};");
            case Move::park:
                if (move.bit == 0) return each_word("v_mov_b32 v2, s{1}; v_readfirstlane_b32 s{0}, v2;");
                return each_word("v_writelane_b32 v30, s{1}, {2};") + each_word("v_readlane_b32 s{0}, v30, {2};");
            case Move::advance:
                return are_addresses ? fmt::format("s_add_u32 s{0}, s{0}, 4; s_addc_u32 s{1}, s{1}, 0;", to, to + 1)
                                     : "";
            default:
                return fmt::format("s_{}load_dword s21, {}, 0; s_mul_i32 s20, s20, 3; s_add_u32 s20, s20, s21;",
                                   are_addresses ? "" : "buffer_", whole);
        }
    }

    std::string with_body(const Move& move, unsigned depth) {
        const unsigned label = labels++;
        const std::string body = text_of(move.body, depth + 1);
        const uint32_t own = 40 + 4 * depth;
        if (move.kind == Move::branch)
            return fmt::format("s_bitcmp1_b32 s16, {1}; s_cbranch_scc0 l{0}; {2} l{0}:", label, move.bit, body);
        if (move.kind == Move::loop)
            return fmt::format("s_bfe_u32 s{3}, s16, {1}; l{0}: {2} s_sub_u32 s{3}, s{3}, 1; s_cbranch_scc0 l{0};",
                               label, 1 << 16 | move.bit, body, own);
        const std::string start = fmt::format("s[{}:{}]", own, own + 1);
        const std::string back = fmt::format("s[{}:{}]", own + 2, own + 3);
        return fmt::format(
            "s_getpc_b64 {1}; s_branch l{0}; {3} s_setpc_b64 {2}; l{0}: s_add_u32 s{4}, s{4}, 4; s_swappc_b64 {2}, "
            "{1};",
            label, start, back, body, own);
    }

    bool are_addresses;
    unsigned labels = 0;
};

Words run(const Translation& translation) {
    Job job;
    job.shader(Stage::compute, blob(translation.spirv));
    const Buffer sums = job.storage(0, 1, Blob(size_t{4} * move_inputs));
    for (const auto& [type, set, binding, count, written, bytes, guest, read, view, number, multisampled, compared] :
         translation.entry_points[0].descriptors)
        for (uint32_t i = 0; i < count && guest.at[0] == 8; ++i) {
            // The table itself, where the code keeps a pointer's word that it never uses.
            if (guest.at.size() == 1) {
                job.storage(set, binding, Blob(128, 0x55));
                continue;
            }
            const uint32_t offset = guest.at[1] + i * guest.stride;
            const bool is_pointer = guest.kind == GuestResource::Kind::memory;
            job.storage(set, binding, blob(words_of_resource(is_pointer ? (offset - 64) / 8 : offset / 16)));
        }
    job.dispatch(move_inputs);
    return sums.read<uint32_t>();
}

void expect_the_right_resources(bool are_addresses) {
    try_random_moves([&](const std::vector<Move>& moves) {
        const Wave wave{Writer(are_addresses).program(moves)};
        SCOPED_TRACE(wave.text);
        const std::optional<Translation> translation = translation_or_refusal(wave.code());
        if (!translation) return false;
        const Words sums = run(*translation);
        for (uint32_t input = 0; input < sums.size(); ++input)
            EXPECT_EQ(sums[input], sum_of(moves, input, are_addresses)) << "for " << input;
        return true;
    });
}

TEST(GcnDescriptors, OneThatIsMovedAboutReachesItsOwnBuffer) { expect_the_right_resources(false); }

TEST(GcnDescriptors, APointerThatIsMovedAboutReachesItsOwnMemory) { expect_the_right_resources(true); }

// But for the buffer in s[4:7], where v8 is stored.
std::vector<Reflection::Descriptor> descriptors_of(const std::string& text, const std::string& resources = "") {
    const Wave wave{.text = text + "; buffer_store_dword v8, off, s[4:7], 0", .resources = resources};
    std::vector<Reflection::Descriptor> all = translate(wave.code(), {}).entry_points[0].descriptors;
    std::erase_if(all, [](const Reflection::Descriptor& one) { return one.guest.at == Words{4}; });
    std::ranges::sort(all, {}, &Reflection::Descriptor::binding);
    return all;
}

TEST(GcnDescriptors, OneInAConstantBufferIsFoundBehindIt) {
    const auto all = descriptors_of(
        "s_load_dwordx4 s[24:27], s[8:9], 4; s_buffer_load_dwordx4 s[28:31], s[24:27], 8;"
        "buffer_load_dword v8, off, s[28:31], 0");
    ASSERT_EQ(all.size(), 1U);
    EXPECT_THAT(all[0].guest.at, ElementsAre(8, 16, 32));
    EXPECT_EQ(all[0].binding, 128U);
}

TEST(GcnDescriptors, PlainDataInATableIsFoundWithItsExtent) {
    const auto all = descriptors_of("s_load_dword s20, s[8:9], 5; v_mov_b32 v8, s20");
    ASSERT_EQ(all.size(), 1U);
    EXPECT_EQ(all[0].guest.kind, GuestResource::Kind::memory);
    EXPECT_THAT(all[0].guest.at, ElementsAre(8));
    EXPECT_EQ(all[0].bytes, 24U);
}

TEST(GcnDescriptors, IndexedDataBeforeAnArrayIsNotItsWords) {
    const auto all = descriptors_of(
        "s_and_b32 s20, s16, 1; s_lshl_b32 s20, s20, 4; s_load_dword s21, s[8:9], s20; v_mov_b32 v8, s21",
        R"(, {"kind": "buffer", "at": [8, 64], "count": 2, "words": [4096, 0, 16, 0], "set": 0, "binding": 2})");
    ASSERT_EQ(all.size(), 1U);
    EXPECT_EQ(all[0].guest.kind, GuestResource::Kind::memory);
}

const std::string sample = "image_sample_lz v8, v[0:1], s[24:31], s[32:35] dmask:1";

TEST(GcnDescriptors, ASamplerMadeOfConstantsHasItsWordsInTheReflection) {
    const auto all = descriptors_of(
        "s_load_dwordx8 s[24:31], s[8:9], 0; s_mov_b32 s32, 0x92; s_mov_b32 s33, 0; s_mov_b32 s34, 0x500000;"
        "s_mov_b32 s35, 0;" +
        sample);
    ASSERT_EQ(all.size(), 2U);
    EXPECT_EQ(all[1].binding, 640U);
    EXPECT_THAT(all[1].guest.words, ElementsAre(0x92, 0, 0x500000, 0));
}

TEST(GcnDescriptors, ASamplerThatTheCodeChangesIsAnotherOne) {
    const std::string text =
        "s_load_dwordx8 s[24:31], s[8:9], 0; s_load_dwordx4 s[32:35], s[8:9], 8; s_or_b32 s32, s32, 2;" + sample;
    const auto all = descriptors_of(text, R"(, {"kind": "sampler", "at": [8, 32], "words": [16, 1, 2, 3]})");
    ASSERT_EQ(all.size(), 2U);
    EXPECT_THAT(all[1].guest.words, ElementsAre(18, 1, 2, 3));
    EXPECT_THAT([&] { descriptors_of(text); }, testing::ThrowsMessage<Error>(HasSubstr("changes the descriptor")));
}

}  // namespace
}  // namespace dragoman::test
