#include "lower/exact_floats/format.hpp"

#include <cmath>

#include "lower/floats.hpp"

namespace dragoman::floats {

using namespace ir;

Ref as_bits(Ref x) {
    Builder& b = *x.builder;
    bool negates = false;
    bool drops_sign = false;
    for (; b.program.is(x, Op::FNeg) || b.program.is(x, Op::FAbs); x = b.ref(b.program[x].args[0])) {
        negates ^= b.program.is(x, Op::FNeg) && !drops_sign;
        drops_sign |= b.program.is(x, Op::FAbs);
    }
    if (drops_sign) x = magnitude(x);
    return negates ? x ^ Format(x.type()).sign : x;
}

Ref magnitude(Ref x) { return x & (Format(x.type()).sign - 1); }

Ref sign_bit(Ref x) { return x & Format(x.type()).sign; }

Ref is_tiny(Ref x) { return exponent_field(x).eq(0); }

Ref is_finite(Ref x) {
    Builder& b = *x.builder;
    return b.fcmp(less, b(Op::FAbs, {x}), b.float_constant(x.type(), INFINITY));
}

// Under the exponent of 1, the fraction counts in units of 2^-fraction_bits.
Ref scaled_up(Ref tiny) {
    Builder& b = *tiny.builder;
    const Ref one = b.float_constant(tiny.type(), 1);
    const Ref size = b(Op::FSub, {magnitude(tiny) | one, one});
    return size | sign_bit(tiny);
}

Ref scaled_down(Ref x) {
    Builder& b = *x.builder;
    const Ref one = b.float_constant(x.type(), 1);
    const Ref size = b(Op::FAdd, {b(Op::FAbs, {x}), one}) - one;
    return size | sign_bit(x);
}

Ref raised(Ref tiny) {
    const uint64_t least_normal = Format(tiny.type()).least_normal;
    const Ref larger = tiny | least_normal;
    // A driver may turn a test of the whole magnitude into a float comparison, which takes a denormal for zero.
    return (tiny & (least_normal - 1)).eq(0).select(tiny, larger);
}

}  // namespace dragoman::floats
