#include "support/moves.hpp"

#include <numeric>

namespace dragoman::test {
namespace {

constexpr uint32_t holder_count = 3;

std::vector<Move> random_body(Dice& dice, unsigned depth) {
    const auto below = [&](uint32_t count) { return static_cast<uint32_t>(dice.below(count)); };
    std::vector<Move> moves(depth == 0 ? 8 : 1 + below(3));
    for (Move& move : moves) {
        move.kind = static_cast<Move::Kind>(below(depth < 2 ? Move::call + 1 : Move::use + 1));
        move.to = below(holder_count);
        move.from = below(move.kind == Move::load ? move_resources : holder_count);
        move.bit = below(4);
        if (move.kind > Move::use) move.body = random_body(dice, depth + 1);
    }
    return moves;
}

struct Model {
    void run(const std::vector<Move>& moves) {
        for (const Move& move : moves) {
            const bool is_set = input >> move.bit & 1;
            uint32_t& holder = holders[move.to];
            switch (move.kind) {
                case Move::load: holder = words_of_resource(move.from)[0]; break;
                case Move::load_indexed: holder = words_of_resource(move.from + is_set)[0]; break;
                case Move::copy:
                case Move::park: holder = holders[move.from]; break;
                case Move::select: holder = is_set ? holders[move.from] : holder; break;
                case Move::advance: holder += are_addresses; break;
                case Move::use: sum = 3 * sum + holder; break;
                default:
                    const int times = move.kind == Move::call ? 1 : is_set + (move.kind == Move::loop);
                    for (int i = 0; i < times; ++i) run(move.body);
            }
        }
    }

    uint32_t input;
    bool are_addresses;
    std::array<uint32_t, holder_count> holders{};  // the word that each names
    uint32_t sum = 0;
};

}  // namespace

std::vector<Move> random_moves(Dice& dice) {
    std::vector<Move> moves = random_body(dice, 0);
    for (uint32_t holder = 0; holder < holder_count; ++holder) {
        moves.insert(moves.begin(), {Move::load, holder, holder});
        moves.push_back({Move::use, holder});
    }
    return moves;
}

uint32_t sum_of(const std::vector<Move>& moves, uint32_t input, bool are_addresses) {
    Model model{input, are_addresses};
    model.run(moves);
    return model.sum;
}

std::vector<uint32_t> words_of_resource(uint32_t resource) {
    std::vector<uint32_t> words(512);
    std::iota(words.begin(), words.end(), 1000 * (resource + 1));
    return words;
}

std::optional<Translation> translation_or_refusal(Bytes code) try {
    Host host = host_of(gpu());
    if (!gpu().v12.runtimeDescriptorArray)
        for (const Feature feature :
             {Feature::runtimeDescriptorArray, Feature::shaderSampledImageArrayNonUniformIndexing,
              Feature::shaderStorageBufferArrayNonUniformIndexing})
            host.features.remove(feature);
    return translate(code, host, {.verify = true});
} catch (const Error& error) {
    EXPECT_THAT(error.what(), testing::Not(testing::HasSubstr("internal")));
    return {};
}

void try_random_moves(const std::function<bool(const std::vector<Move>&)>& is_translated) {
    Dice dice;
    const uint64_t count = rounds(20);
    uint64_t refused = 0;
    for (uint64_t i = 0; i < count && !testing::Test::HasFailure(); ++i) refused += !is_translated(random_moves(dice));
    EXPECT_LE(refused, count / 10);
}

}  // namespace dragoman::test
