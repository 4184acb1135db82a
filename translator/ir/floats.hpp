// Float operations whose edges Vulkan leaves open, spelled out.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::ir {

inline Ref is_nan(Ref x) { return x.builder->fcmp(unordered, x, x); }

// Whether roundings and denormals that the host lacks are to be emulated.
inline bool wants_exact_floats(const Program& program, const Host& host) {
    return host.exact_floats == ExactFloats::always ||
           (host.exact_floats == ExactFloats::kernels && program.modes.kernel);
}

// What `total`, the rounded sum of x and y, lacks of the exact one (Knuth's TwoSum).
Ref sum_error(Ref x, Ref y, Ref total, Flags flags);

// Toward zero and saturating, with 0 for a NaN.
Ref to_integer(Ref x, Type type, bool is_signed);

// To a whole number, in the direction that the flags give.
Ref round_whole(Ref x, Flags flags);

// A zero of the same sign for a denormal.
Ref flush_denormal(Ref x);

// A 32-bit float as a half in the low bits of a word, rounded as the flags say. Needs no 16-bit type.
Ref to_half(Ref x, Flags flags = 0);
// A word's low (0) or high (1) half, as a 32-bit float.
Ref from_half(Ref word, unsigned index = 0);

// For the multiplications in which zero times anything is +0: replaces both factors with +0 if either is a zero.
void zero_wins(Ref& a, Ref& b, Flags flags);

}  // namespace dragoman::ir
