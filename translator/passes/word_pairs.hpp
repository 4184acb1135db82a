// The IR's operations on 64-bit integers that are held in two words.
#pragma once

#include "lower/pair.hpp"

namespace dragoman::passes {

using ir::Pair;

// An empty pair for an operation that has no short form, such as a division.
Pair compute_pair(ir::Op op, Pair x, Pair y);

// To a 32-bit float, rounded to nearest even.
ir::Ref pair_to_float(Pair x, bool is_signed);

// From a 32-bit float, toward zero; any value out of range.
Pair float_to_pair(ir::Ref x, bool is_signed);

}  // namespace dragoman::passes
