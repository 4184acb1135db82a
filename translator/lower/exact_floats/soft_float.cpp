// The rounding error of a sum or a product is itself a float, and a few more operations give it exactly. So the true
// x * y + z is known as a sum of floats, from which follow the nearest float and the side on which the truth lies.
// That holds only while nothing underflows or overflows. compute_any() therefore takes the exponents out first, and
// puts them back in integer arithmetic.
#include "lower/exact_floats/soft_float.hpp"

#include "lower/floats.hpp"

namespace dragoman::floats {
namespace {

using namespace ir;

struct Rounded {
    Ref nearest;
    Ref error;  // has the sign of the true value minus `nearest`, and is zero only if they are equal

    Ref is_inexact() const {
        return nearest.builder->fcmp(less | greater, error, nearest.builder->float_constant(error.type(), 0));
    }
    // The true value has the smaller magnitude, unless it is exact.
    Ref errs_outward() const { return (nearest ^ error).slt(0); }
};

// Whether a directed rounding makes a number of this sign larger in magnitude.
Ref rounds_away(Ref is_negative, Flags rounding) {
    return rounding == flag::down ? is_negative
           : rounding == flag::up ? ~is_negative
                                  : is_negative.builder->boolean(false);
}

Ref fused(Ref x, Ref y, Ref z) { return x.builder->emit(Op::FFma, x.type(), {x, y, z}, host_fuses); }

// Without a fused multiply-add, each factor is cut in two halves whose products are exact (Dekker).
Ref product_error(const MultiplyAdd& terms, Ref product) {
    Builder& b = *product.builder;
    if (terms.host_fuses) return fused(terms.x, terms.y, b(Op::FNeg, {product}));
    const auto halves = [&](Ref factor) {
        // A double's 53 digits only make two halves of 26 if the cut rounds.
        const Ref high = factor.type() == Type::b64 ? (factor + (1 << 26)) & ~low_mask(27) : factor & ~low_mask(12);
        return std::array{high, b(Op::FSub, {factor, high})};
    };
    const std::array xs = halves(terms.x);
    const std::array ys = halves(terms.y);
    Ref error = b(Op::FNeg, {product});
    for (const Ref x : xs)
        for (const Ref y : ys)
            if (x.constant() != 0 && y.constant() != 0) error = b(Op::FFma, {x, y, error});
    return error;
}

// Knuth's TwoSum.
Rounded rounded_sum(Ref x, Ref y) {
    Builder& b = *x.builder;
    const Ref sum = b(Op::FAdd, {x, y});
    const Ref from_y = b(Op::FSub, {sum, x});
    const Ref from_x = b(Op::FSub, {sum, from_y});
    return {sum, b(Op::FAdd, {b(Op::FSub, {x, from_x}), b(Op::FSub, {y, from_y})})};
}

// A multiply-add is the sum of a large term and two errors. Those are added first and rounded to odd, which keeps the
// last sum from rounding a second time (Boldo and Melquiond).
Rounded round_to_nearest(const MultiplyAdd& terms) {
    Builder& b = *terms.x.builder;
    if (!terms.y) return rounded_sum(terms.x, terms.z);
    const Ref product = b(Op::FMul, {terms.x, terms.y});
    const auto is_power_of_two = [](Ref factor) {
        return factor.constant() && (*factor.constant() & (Format(factor.type()).least_normal - 1)) == 0;
    };
    if (terms.z && (is_power_of_two(terms.x) || is_power_of_two(terms.y))) return rounded_sum(product, terms.z);
    const Ref low_product = product_error(terms, product);
    if (!terms.z) return {product, low_product};
    const Rounded sum = rounded_sum(product, terms.z);
    const Ref rest = sum_to_odd(sum.error, low_product);
    Rounded total = rounded_sum(sum.nearest, rest);
    if (terms.host_fuses) {
        total.nearest = fused(terms.x, terms.y, terms.z);
    } else {
        // Adding +0 would take the sign of a -0.
        total.nearest = b.fcmp(equal, rest, b.float_constant(rest.type(), 0)).select(sum.nearest, total.nearest);
    }
    return total;
}

// As the host has it. Right for infinities, NaNs and, but for rounding down, the sign of an exact zero.
Ref compute_plainly(const MultiplyAdd& terms) {
    Builder& b = *terms.x.builder;
    if (!terms.y) return b(Op::FAdd, {terms.x, terms.z});
    if (!terms.z) return b(Op::FMul, {terms.x, terms.y});
    return terms.host_fuses ? fused(terms.x, terms.y, terms.z) : b(Op::FFma, {terms.x, terms.y, terms.z});
}

// Rounded down, a sum that is exactly zero is -0, unless both terms are +0.
Ref with_signed_zero(const MultiplyAdd& terms, Ref nearest, Ref result) {
    if (terms.rounding != flag::down || !terms.z) return result;
    Builder& b = *result.builder;
    const Ref zero = sign_bit((terms.y ? terms.x ^ terms.y : terms.x) | terms.z);
    return b.fcmp(equal, nearest, b.float_constant(nearest.type(), 0)).select(zero, result);
}

// mantissa * 2^exponent, with the mantissa's magnitude in [1, 2). Zero, infinity and NaN are their own mantissa.
struct Normalized {
    static constexpr int exponent_of_zero = -8192;  // below that of any product of other numbers

    Ref mantissa;
    Ref exponent;

    explicit Normalized(Ref x) {
        const Format format(x.type());
        const Ref tiny = is_tiny(x);
        const Ref normal = tiny.select(scaled_up(x), x);
        const Ref field = exponent_field(normal);
        const Ref is_ordinary = (field - 1).ult(format.infinite_field - 1);
        mantissa = is_ordinary.select((normal & ~format.infinity) | format.one, x);
        const Ref unbiased = field - tiny.select(format.bias - format.least_exponent, format.bias);
        exponent = field.eq(0).select(exponent_of_zero, unbiased);
    }
};

// x * 2^exponent, for an exponent of at most 0. A term far below the other only tells which way to round, so it is
// not made smaller than that takes.
Ref aligned(Ref x, Ref exponent) {
    const Format format(x.type());
    const int farthest = -2 * static_cast<int>(format.fraction_bits + 2);
    const Ref field = exponent.with(Op::SMax, farthest) + format.bias;
    return (*x.builder)(Op::FMul, {x, field.resize(x.type()) << format.fraction_bits});
}

// The true value times 2^exponent, rounded. `value.nearest` is a normal number.
Ref scale_and_round(const Rounded& value, Ref exponent, Flags rounding) {
    Builder& b = *exponent.builder;
    const Type type = value.nearest.type();
    const Format format(type);
    const Ref field = exponent_field(value.nearest) + exponent;

    // Two more digits hold the side on which the true value lies. A denormal result loses further ones.
    const Ref digits = ((value.nearest & (format.least_normal - 1)) | format.least_normal) << 2;
    const Ref side = value.errs_outward().select(b.constant(type, ~uint64_t{0}), 1);
    const Ref extended = digits + value.is_inexact().select(side, 0);
    const Ref lost = (b.u32(3) - field).with(Op::SMax, 2).with(Op::SMin, format.fraction_bits + 5).resize(type);
    const Ref lost_mask = (b.constant(type, 1) << lost) - 1;

    const Ref away = rounding == 0 ? b.boolean(true) : rounds_away(value.nearest.slt(0), rounding);
    const Ref is_odd = extended >> lost & 1;
    const Ref push = rounding == 0 ? (lost_mask >> 1) + is_odd : away.select(lost_mask, 0);
    // The leading 1 is added into the exponent's field, as is a carry out of the fraction.
    const Ref base = (field.with(Op::SMax, 1).with(Op::SMin, format.infinite_field) - 1).resize(type);
    const Ref fraction = (extended + push) >> lost;
    const Ref size = (base << format.fraction_bits) + fraction;
    const Ref bounded = size.with(Op::UMin, away.select(b.constant(type, format.infinity), format.infinity - 1));
    return bounded | sign_bit(value.nearest);
}

// Neither zero, infinite nor a NaN, of a number that is no denormal.
Ref is_ordinary(Ref x) { return (exponent_field(x) - 1).ult(Format(x.type()).infinite_field - 1); }

}  // namespace

Ref redirect(Ref nearest, Ref is_too_large, Ref is_too_small, Ref is_negative, Flags rounding) {
    const Ref away = rounds_away(is_negative, rounding);
    const Ref smaller = nearest - (is_too_large & ~away).resize(nearest.type());
    return smaller + (is_too_small & away).resize(nearest.type());
}

Ref sum_to_odd(Ref x, Ref y) {
    const Rounded sum = rounded_sum(x, y);
    const Ref toward_zero = sum.nearest - ((sum.nearest ^ sum.error) >> (width(x.type()) - 1));
    const Ref odd = toward_zero | 1;
    return sum.is_inexact().select(odd, sum.nearest);
}

Ref compute_ordinary(const MultiplyAdd& terms) {
    if (terms.is_native()) return compute_plainly(terms);
    const Rounded value = round_to_nearest(terms);
    if (terms.rounding == 0) return value.nearest;
    const Ref is_inexact = value.is_inexact();
    const Ref outward = value.errs_outward();
    const Ref is_too_large = is_inexact & outward;
    const Ref is_too_small = is_inexact & ~outward;
    const Ref directed = redirect(value.nearest, is_too_large, is_too_small, value.nearest.slt(0), terms.rounding);
    const Ref result = with_signed_zero(terms, value.nearest, directed);
    return terms.may_overflow() ? is_finite(value.error).select(result, value.error) : result;
}

Ref compute_roughly(const MultiplyAdd& terms) {
    Builder& b = *terms.x.builder;
    const Ref result = compute_ordinary(terms);
    if (!terms.may_overflow()) return result;
    const Ref plain = compute_plainly(terms);
    Ref overflows = ~is_finite(plain);
    for (const Ref term : {terms.x, terms.y, terms.z})
        if (term) overflows = overflows & is_finite(term);
    const Ref bounded = redirect(plain, overflows, b.boolean(false), plain.slt(0), terms.rounding);
    return is_finite(result).select(result, bounded);
}

Ref compute_any(const MultiplyAdd& terms) {
    MultiplyAdd scaled = terms;
    const Normalized x(as_bits(terms.x));
    scaled.x = x.mantissa;
    Ref exponent = x.exponent;
    if (terms.y) {
        const Normalized y(as_bits(terms.y));
        scaled.y = y.mantissa;
        exponent = exponent + y.exponent;
    }
    if (terms.z) {
        const Normalized z(as_bits(terms.z));
        const Ref larger = exponent.with(Op::SMax, z.exponent);
        scaled.x = aligned(scaled.x, exponent - larger);
        scaled.z = aligned(z.mantissa, z.exponent - larger);
        exponent = larger;
    }
    const Rounded value = round_to_nearest(scaled);
    const Ref special = with_signed_zero(scaled, value.nearest, compute_plainly(scaled));
    const Ref rounded = scale_and_round(value, exponent, terms.rounding);
    return is_ordinary(value.nearest).select(rounded, special);
}

Ref divide_any(Ref dividend, Ref divisor) {
    Builder& b = *dividend.builder;
    const Normalized x(as_bits(dividend));
    const Normalized y(as_bits(divisor));
    const Ref quotient = b(Op::FDiv, {x.mantissa, y.mantissa});
    const Ref scaled = scale_and_round({quotient, b.float_constant(quotient.type(), 0)}, x.exponent - y.exponent, 0);
    return is_ordinary(quotient).select(scaled, quotient);
}

}  // namespace dragoman::floats
