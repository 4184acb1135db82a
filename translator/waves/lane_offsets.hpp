// How an integer differs between the threads of a workgroup, to show that an index gives each lane a cell of its own.
//
// A value is described as
//
//     value in thread t  =  common + offsets[t]   (modulo 2^bits)
//
// where `common` is a sum of multiples of values that are the same in all threads and at all times. Time counts because
// in a loop one lane's cell may be its neighbour's in the next round. So thread + 64 * round has the offsets 0, 1, 2
// ... and 6 bits, while thread + round has no bits, and nothing is known of it.
#pragma once

#include <map>

#include "ir/program.hpp"

namespace dragoman::waves {

class LaneOffsets {
public:
    // The workgroup's size must be known, and `is_written` says by resource what the shader writes.
    LaneOffsets(const ir::Program& program, std::vector<uint8_t> is_written);

    // `value >> shift`. The value may be a vector of coordinates, or none for 0.
    struct Index {
        ir::Value value;
        uint32_t shift = 0;
    };
    // Whether x + distance in one lane may equal y in another lane of its wave.
    bool may_collide(Index x, int64_t distance, Index y);

private:
    struct Form {
        std::vector<uint32_t> offsets;  // by thread
        uint32_t bits = 32;
        std::map<uint32_t, uint32_t> common;  // factors, by value

        bool is_known() const { return bits == 32 && common.empty(); }
        bool is_invariant() const;
    };

    const Form& form_of(ir::Value value, unsigned depth = 0);
    std::optional<Form> derive(ir::Value value, unsigned depth);
    std::optional<Form> of_input(ir::Value value, ir::Value input, uint32_t axis) const;
    std::optional<Form> of_counter(ir::Value phi, unsigned depth);
    std::optional<Form> of_arithmetic(ir::Value value, unsigned depth);
    std::optional<Form> evaluated(const ir::Inst& inst);
    static Form sum(Form form, const Form& other, uint32_t factor);
    std::optional<Form> shifted_right(Form form, uint32_t shift);
    Form constant(uint32_t number) const { return {std::vector<uint32_t>(threads_, number)}; }
    Form symbol(ir::Value value) const { return {std::vector<uint32_t>(threads_), 32, {{value.id, 1}}}; }
    bool compare(Index x, int64_t distance, Index y);

    const ir::Program& program_;
    std::vector<uint8_t> is_written_;
    uint32_t threads_;
    std::map<uint32_t, Form> forms_;  // by value
    std::map<std::pair<std::map<uint32_t, uint32_t>, uint32_t>, size_t> quotients_;
    std::map<std::array<int64_t, 5>, bool> answers_;
};

}  // namespace dragoman::waves
