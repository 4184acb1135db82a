// Reductions across lanes.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::ir {

// The operand that leaves a reduction's result as it is.
Ref neutral(Builder& b, Combine combine, Type type, bool is_real);

}  // namespace dragoman::ir
