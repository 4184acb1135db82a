// Sums, products and multiply-adds with one rounding, in any direction. They ask of the host only sums and products
// of normal numbers, of the same width and rounded to nearest.
#pragma once

#include "lower/exact_floats/format.hpp"

namespace dragoman::floats {

// x * y + z, of 32-bit floats or doubles. One of y and z may be absent.
struct MultiplyAdd {
    Ref x;
    Ref y;
    Ref z;
    Flags rounding = 0;
    bool host_fuses = false;

    // The host's own operation is right, but for denormals.
    bool is_native() const { return rounding == 0 && (host_fuses || !y || !z); }
    // Whether infinities and overflow can spoil compute_ordinary(). The error of a fused product is right even then.
    bool may_overflow() const { return !is_native() && !(host_fuses && !z); }
};

// Right if x * y and z are whole multiples of the least normal number, and the result that it gives is finite.
Ref compute_ordinary(const MultiplyAdd& terms);

// Right for all operands, denormals included, in about a hundred instructions.
Ref compute_any(const MultiplyAdd& terms);

// For a value that need not be exact: rounds in the right direction, but loses what the host loses of tiny numbers.
Ref compute_roughly(const MultiplyAdd& terms);

// A sum that can be rounded again to fewer digits without harm: if it is inexact, its last bit is odd.
Ref sum_to_odd(Ref x, Ref y);

// The host's quotient, where the operands and the result may be denormals.
Ref divide_any(Ref dividend, Ref divisor);

// From the nearest float to the neighbour that a directed rounding gives. The two booleans compare magnitudes.
Ref redirect(Ref nearest, Ref is_too_large, Ref is_too_small, Ref is_negative, Flags rounding);

}  // namespace dragoman::floats
