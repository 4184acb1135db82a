// Random ways in which code can move handles and addresses about, and what it then has to read through them.
//
// There are four resources. Word w of resource r holds 1000 * (r + 1) + w. A program has three holders, each with a
// resource and a word of it, and is steered by the bits of one input word.
#pragma once

#include "support/job.hpp"
#include "support/trials.hpp"
#include "translate/translate.hpp"

namespace dragoman::test {

struct Move {
    enum Kind : uint8_t {
        load,          // holder `to` gets resource `from`
        load_indexed,  // or the one after it, if the bit is set
        copy,          // it gets holder `from`
        select,        // if the bit is set
        park,          // it gets holder `from` by way of memory or a lane
        advance,       // it moves on by a word, if it is an address
        use,           // sum = 3 * sum + the word that it names
        branch,        // the body runs if the bit is set
        loop,          // the body runs once, or twice if the bit is set
        call,          // the body is a function
    };

    Kind kind;
    uint32_t to;
    uint32_t from;
    uint32_t bit;  // of the input, below 4
    std::vector<Move> body;
};

inline constexpr uint32_t move_resources = 4;
inline constexpr uint32_t move_inputs = 16;

// It starts by loading each holder, and ends by using each. Bodies nest at most two deep.
std::vector<Move> random_moves(Dice& dice);
uint32_t sum_of(const std::vector<Move>& moves, uint32_t input, bool are_addresses);
std::vector<uint32_t> words_of_resource(uint32_t resource);

// For the device in use. Nothing if the code is refused.
std::optional<Translation> translation_or_refusal(Bytes code);

// Of `rounds` programs, `is_translated` runs each. A few may be refused.
void try_random_moves(const std::function<bool(const std::vector<Move>&)>& is_translated);

}  // namespace dragoman::test
