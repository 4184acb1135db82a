// Takes a value apart into table words, constants and choices.
#pragma once

#include "resources/trace.hpp"

namespace dragoman::resources {

// In place of a table, for a term that is a choice still. Its `index` is the chosen value.
inline constexpr uint32_t open_choice = ~0U;

// The unknown bits of a sum whose constant is not all that has been added.
inline constexpr uint32_t inexact = 1;

inline bool moves_between_lanes(ir::Op op) {
    using enum ir::Op;
    return op == Shuffle || op == ReadFirst || op == QuadSwap || op == QuadBroadcast || op == ReadLane || op == Uniform;
}

// Thrown where following a handle takes too long. It then counts as wholly unknown.
struct TooComplex {};

class Peeler {
public:
    Peeler(const ir::Program& program, const Tracer::Loads& loads, ir::Word& word)
        : program_(program), loads_(loads), word_(word) {}

    // Adds the value to the word, shifted left and then masked.
    void peel(ir::Value value, int32_t shift = 0, uint32_t mask = ~0U, unsigned depth = 0);
    void add(const ir::Term& term);

private:
    void add_constant(uint32_t bits, uint32_t mask);
    bool peel_sum(const ir::Inst& inst, int32_t shift, uint32_t mask, unsigned depth);
    bool peel_operation(ir::Value value, int32_t shift, uint32_t mask, unsigned depth);

    const ir::Program& program_;
    const Tracer::Loads& loads_;
    ir::Word& word_;
    unsigned steps_ = 0;
};

}  // namespace dragoman::resources
