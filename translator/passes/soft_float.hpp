// Float arithmetic with one rounding, in any direction, that asks of the host only what all hosts give.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::passes {

// x * y + z for 32-bit floats, by way of doubles. One of y and z may be absent. `by_hand`: the host may flush
// denormals.
ir::Ref soft_fma32(ir::Ref x, ir::Ref y, ir::Ref z, ir::Flags rounding, bool by_hand);

// The same for doubles, in integers.
ir::Ref soft_fma64(ir::Ref x, ir::Ref y, ir::Ref z, ir::Flags rounding);

ir::Ref widen(ir::Ref x, bool by_hand);
ir::Ref narrow(ir::Ref x, ir::Flags rounding, bool by_hand);

ir::Ref integer_to_float(ir::Ref x, bool is_signed, ir::Type type, ir::Flags rounding);

}  // namespace dragoman::passes
