// The few values that an index or a branch's target can have.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::ir {

// All that a value can be in a block of a simplified program, sorted: from constants, constant data, masks, clamps and
// the comparisons that lead there. Nothing if that is more than `limit` values, or cannot be told.
// An Error once the searches in one program have taken too long together.
std::optional<std::vector<uint64_t>> possible_values(const Program& program, Value value, BlockId block, size_t limit);

}  // namespace dragoman::ir
