// What the builder knows of each operation. Private to this room.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::ir {

struct Rule {
    // An equal value that is simpler than the instruction, or none.
    Value (*apply)(Builder& b, Head head, Value x, Value y, Value z) = nullptr;
    // The bits that a 32-bit result may have set, where that can be told.
    uint32_t (*nonzero_bits)(const Program& program, Head head, Value x, Value y, Value z) = nullptr;
};
using Rules = std::array<Rule, op_table.size()>;

// All of them, or only the few without which a front end cannot work.
const Rules& rules(bool optimises);

// The same for a vector, and for an instruction with more than three operands.
Value fold_many(Builder& b, Head head, std::span<const Value> args);

}  // namespace dragoman::ir
