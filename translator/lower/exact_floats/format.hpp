// The layout of IEEE floats, and reading it from a value.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::floats {

using ir::Flags;
using ir::Ref;
using ir::Type;
using ir::Value;

struct Format {
    explicit constexpr Format(Type type)
        : bits(ir::width(type)),
          fraction_bits(bits == 16   ? 10
                        : bits == 32 ? 23
                                     : 52),
          bias((1 << (bits - fraction_bits - 2)) - 1) {}

    unsigned bits;
    unsigned fraction_bits;
    int bias;
    int least_exponent = 1 - bias;  // of a normal number
    int infinite_field = 2 * bias + 1;

    // Bit patterns.
    uint64_t sign = uint64_t{1} << (bits - 1);
    uint64_t least_normal = uint64_t{1} << fraction_bits;
    uint64_t infinity = sign - least_normal;
    uint64_t one = power_of_two(0);
    constexpr uint64_t power_of_two(int exponent) const {
        return static_cast<uint64_t>(exponent + bias) << fraction_bits;
    }
};

// The same value, for code that is about to read its bits. A host may flush a denormal that it negates as a float.
Ref as_bits(Ref x);

Ref magnitude(Ref x);
Ref sign_bit(Ref x);
// Zero, or a denormal.
Ref is_tiny(Ref x);
// Neither infinite nor a NaN.
Ref is_finite(Ref x);

// A tiny number times 2^-least_exponent, which is below 1 and no denormal.
Ref scaled_up(Ref tiny);
// The other way, rounded to nearest, for a number whose magnitude is at most 1.
Ref scaled_down(Ref x);
// The least normal numbers in place of the denormals, in the same order.
Ref raised(Ref tiny);

}  // namespace dragoman::floats
