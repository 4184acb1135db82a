// Bounds on 32-bit integers, from their operations, from the conditions under which they are used, and from loops.
#pragma once

#include "ir/program.hpp"

namespace dragoman::ir {

// The most that the value can be, read without a sign, in that block and where `guard` is true.
uint32_t upper_bound(const Program& program, Value value, BlockId block, Value guard);

}  // namespace dragoman::ir
