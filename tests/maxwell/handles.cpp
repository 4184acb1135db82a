// Resources that no state lists, bound as an emulator would: by what the reflection says of their places.
#include <numeric>

#include "assembler.hpp"
#include "support/moves.hpp"

namespace dragoman::maxwell {
namespace {

using test::Move;
using testing::ElementsAre;
using Kind = GuestResource::Kind;

// Bank 0 has buffer n's address and size at 16 + 16n. Bank 2 has texture n's handle, which is n, at 32 + 4n.
class Emulator {
public:
    Emulator() {
        for (uint32_t n = 0; n < test::move_resources; ++n) {
            const Words words = test::words_of_resource(n);
            const test::Buffer& buffer = buffers.emplace_back(job.buffer(test::blob(words)));
            std::memcpy(&banks[0][4 + 4 * n], &buffer.address, sizeof buffer.address);
            const auto texel = static_cast<float>(words[0]);
            textures.push_back(job.image({.format = VK_FORMAT_R32_SFLOAT, .data = test::blob({texel})}));
            banks[2][8 + n] = n;
        }
    }

    // R0 of each thread, whose number is in R1.
    Words run(const Translation& translation) {
        for (const Reflection::Descriptor& descriptor : translation.entry_points[0].descriptors) bind(descriptor);
        std::vector<Words> rows;
        for (uint32_t input = 0; input < test::move_inputs; ++input) rows.push_back({0, input});
        Words sums;
        for (const Words& row : maxwell::run(job, test::blob(translation.spirv), rows)) sums.push_back(row[0]);
        return sums;
    }

private:
    void bind(const Reflection::Descriptor& descriptor) {
        const auto& [type, set, binding, count, written, bytes, guest, read, view, number, multisampled, compared] =
            descriptor;
        const auto vulkans = static_cast<VkDescriptorType>(type);
        for (uint32_t i = 0; i < (count ? count : test::move_resources); ++i) {
            const uint32_t offset = guest.word.offset + i * guest.stride;
            if (guest.kind == Kind::uniform) job.uniform(set, binding, test::blob(banks.at(guest.word.bank)));
            if (guest.kind == Kind::storage && offset != 0)
                job.bind(set, binding, vulkans, buffers.at(offset / 16 - 1));
            if (guest.kind == Kind::texture)
                job.bind(set, binding, vulkans, textures.at(offset / 4 - 8), job.sampler());
            if (guest.kind == Kind::heap && type == DescriptorType::sampler) job.bind(set, binding, job.sampler());
            if (guest.kind == Kind::heap && type != DescriptorType::sampler)
                job.bind(set, binding, vulkans, textures[i]);
        }
    }

    test::Job job;
    std::array<std::array<uint32_t, 32>, 3> banks{};
    std::vector<test::Buffer> buffers;
    std::vector<test::Image> textures;
};

// A holder is two registers from R8 on, or for a handle the first of them. P0 to P3 are the input's bits.
class Writer {
public:
    explicit Writer(bool addresses) : are_addresses(addresses) {}

    std::string program(const std::vector<Move>& moves) {
        const std::string main = text_of(moves, 0);
        return fmt::format("R2P PR, R1, 15; {} BRA $end; {}", main, functions);
    }

private:
    std::string text_of(const std::vector<Move>& moves, unsigned depth) {
        std::string text;
        for (const Move& move : moves) text += move.kind > Move::use ? with_body(move, depth) : plain(move);
        return text;
    }

    std::string plain(const Move& move) const {
        const uint32_t to = 8 + 2 * move.to;
        const uint32_t from = 8 + 2 * move.from;
        const uint32_t bank = are_addresses ? 0 : 2;
        const uint32_t place = are_addresses ? 16 + 16 * move.from : 32 + 4 * move.from;
        const auto each_word = [&](std::string_view line) {
            const auto word = [&](uint32_t i) {
                return fmt::format(fmt::runtime(line), to + i, from + i, move.bit, bank, place + 4 * i, 8 + 4 * i);
            };
            return word(0) + (are_addresses ? word(1) : "");
        };
        switch (move.kind) {
            case Move::load: return each_word("MOV R{0}, c[{3}][{4}];");
            case Move::load_indexed:
                return fmt::format("SEL R2, RZ, {}, !P{};", are_addresses ? 16 : 4, move.bit) +
                       each_word("LDC R{0}, c[{3}][R2+{4}];");
            case Move::copy: return each_word("MOV R{0}, R{1};");
            case Move::select: return each_word(move.to % 2 ? "SEL R{0}, R{1}, R{0}, P{2};" : "@P{2} MOV R{0}, R{1};");
            case Move::park:
                if (move.bit == 0) return "S2R R2, SR_LANEID;" + each_word("SHFL.IDX PT, R{0}, R{1}, R2, 31;");
                return (move.bit == 1 ? "MOV R2, 8;" : "LOP.AND R2, R1, 8;") +
                       each_word("STL [R2+{5}], R{1}; LDL R{0}, [R2+{5}];");
            case Move::advance:
                return are_addresses ? fmt::format("IADD R{0}.CC, R{0}, 4; IADD.X R{1}, R{1}, RZ;", to, to + 1) : "";
            default:
                return fmt::format(fmt::runtime(are_addresses ? "LDG.E R2, [R{}];" : fetch), to) +
                       "ISCADD R0, R0, R0, 1; IADD R0, R0, R2;";
        }
    }

    std::string with_body(const Move& move, unsigned depth) {
        const unsigned label = labels++;
        const std::string body = text_of(move.body, depth + 1);
        if (move.kind == Move::branch) return fmt::format("@!P{1} BRA $l{0}; {2} l{0}: NOP;", label, move.bit, body);
        if (move.kind == Move::loop)
            return fmt::format("SEL R{3}, RZ, 1, !P{1}; l{0}: {2} IADD R{3}.CC, R{3}, -1; BRA CC.GE, $l{0};", label,
                               move.bit, body, 16 + depth);
        functions += fmt::format("l{}: {} RET;", label, body);
        return fmt::format("CAL $l{};", label);
    }

    static constexpr const char* fetch = "TLD.B.LZ R2, RZ, R{}, 0x0, 2D, 0x1; F2I.U32.F32 R2, R2;";
    bool are_addresses;
    unsigned labels = 0;
    std::string functions;
};

void expect_the_right_resources(bool are_addresses) {
    test::try_random_moves([&](const std::vector<Move>& moves) {
        const std::string text = Writer(are_addresses).program(moves);
        SCOPED_TRACE(text);
        const std::optional<Translation> translation = test::translation_or_refusal(kernel(text));
        if (!translation) return false;
        const Words sums = Emulator().run(*translation);
        for (uint32_t input = 0; input < sums.size(); ++input)
            EXPECT_EQ(sums[input], test::sum_of(moves, input, are_addresses)) << "for " << input;
        return true;
    });
}

TEST(MaxwellHandles, AnAddressThatIsMovedAboutReachesItsOwnBuffer) {
    NEEDS(test::gpu().v12.bufferDeviceAddress);
    expect_the_right_resources(true);
}

TEST(MaxwellHandles, AHandleThatIsMovedAboutReachesItsOwnTexture) { expect_the_right_resources(false); }

TEST(MaxwellHandles, OneThatComesFromNoBankIndexesAHeap) {
    NEEDS(test::gpu().v12.runtimeDescriptorArray);
    const Blob code = kernel("LOP.AND R8, R1, 3; TLD.B.LZ R0, RZ, R8, 0x0, 2D, 0x1; F2I.U32.F32 R0, R0;");
    const Words sums = Emulator().run(test::translation_or_refusal(code).value_or(Translation{}));
    EXPECT_THAT(std::span(sums).first(5), ElementsAre(1000, 2000, 3000, 4000, 1000));
}

std::vector<Reflection::Descriptor> descriptors_of(std::string_view body, std::string_view resources = "") {
    std::vector<Reflection::Descriptor> all = translate(kernel(body, resources), {}).entry_points[0].descriptors;
    std::erase_if(all, [](const Reflection::Descriptor& one) { return one.binding == 0; });
    std::ranges::sort(all, {}, &Reflection::Descriptor::binding);
    return all;
}

TEST(MaxwellHandles, FoundResourcesTakeFreeBindingsInTheOrderOfTheirPlaces) {
    const auto all = descriptors_of(
        "MOV R0, c[5][0x24]; TLD.LZ R1, RZ, 0xb, 2D, 0x1; TLD.LZ R2, RZ, 0x9, 2D, 0x1; TLD.LZ R3, RZ, 0xa, 2D, 0x1;"
        "TLD.LZ R30, RZ, 0x8, 2D, 0x1;",
        R"(, {"kind": "texture", "bank": 2, "offset": 40, "set": 0, "binding": 128},
             {"kind": "texture", "bank": 2, "offset": 44, "format": "R32_UINT"})");
    std::vector<std::array<uint32_t, 3>> places;
    for (const auto& one : all) places.push_back({one.binding, one.guest.word.bank, one.guest.word.offset});
    using Row = std::array<uint32_t, 3>;
    EXPECT_THAT(places,
                ElementsAre(Row{5, 5, GuestResource::absent}, Row{128, 2, 40}, Row{129, 2, 36}, Row{130, 2, 44}));
    EXPECT_EQ(all[0].bytes, 0x30U);
}

TEST(MaxwellHandles, TheReflectionHasASamplersWordAndItsShift) {
    const auto all =
        descriptors_of("MOV R8, c[3][8]; SHL R8, R8, 20; LOP.OR R8, R8, c[2][32]; TEX.B.LZ R0, R2, R8, 0x0, 2D, 0x1;");
    ASSERT_EQ(all.size(), 1U);
    EXPECT_EQ(all[0].guest.word, (GuestResource::BankWord{2, 32}));
    EXPECT_EQ(all[0].guest.sampler, (GuestResource::BankWord{3, 8, 20}));
}

}  // namespace
}  // namespace dragoman::maxwell
