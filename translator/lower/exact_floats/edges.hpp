// The edges of float operations other than sums and products, spelled out for a host that does not give them.
#pragma once

#include "lower/exact_floats/format.hpp"

namespace dragoman::floats {

// A comparison, minimum, root, logarithm and so on, for a host that may flush the denormals that the guest keeps.
Ref with_denormals(const ir::Inst& inst, Ref x, Ref y);

// Makes -0 the lesser of the two zeros, in the result of FMin, FMax or FSaturate.
Ref with_ordered_zeros(ir::Op op, Ref x, Ref y, Ref result);

// Between 32-bit floats and doubles. `by_hand`: the host may flush denormals that the guest keeps.
Ref widen(Ref x, bool by_hand);
Ref narrow(Ref x, Flags rounding, bool by_hand);

// Both halves of a word as floats, for a host that may flush those that are denormals.
Ref unpack_halves_by_hand(Ref word);

Ref integer_to_float(Ref x, bool is_signed, Type type, Flags rounding);

// FRound, FFloor, FCeil or FTrunc of a double, for Trait::misrounds_doubles.
Ref round_double(ir::Op op, Ref x);

}  // namespace dragoman::floats
