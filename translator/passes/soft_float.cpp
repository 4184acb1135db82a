#include "passes/soft_float.hpp"

#include <cmath>

#include "ir/floats.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

constexpr uint64_t sign64 = uint64_t{1} << 63;
constexpr uint64_t infinity64 = uint64_t{0x7ff} << 52;

// Whether a directed rounding makes a number of this sign larger in size.
Ref rounds_away(Ref is_negative, Flags rounding) {
    return rounding == flag::down ? is_negative
           : rounding == flag::up ? ~is_negative
                                  : is_negative.builder->boolean(false);
}

// From the nearest float to the neighbour that a directed rounding gives.
Ref redirect(Ref nearest, Ref is_too_large, Ref is_too_small, Ref away) {
    const Ref smaller = nearest - (is_too_large & ~away).resize(nearest.type());
    return smaller + (is_too_small & away).resize(nearest.type());
}

// The exact zero of a sum is -0 when rounding down, unless both terms are +0.
Ref zero_of_sum(Ref first, Ref second, Flags rounding) {
    return (rounding == flag::down ? first | second : first & second) & uint64_t{1} << (width(first.type()) - 1);
}

Ref leading_zeros(Ref x) {
    Builder& b = *x.builder;
    const Ref high = x.half(1);
    const Ref in_high = high.ne(0);
    const Ref top = b(Op::HighestBit, {in_high.pick(high, x.half(0))});
    return in_high.pick(31, 63) - top;
}

// An unsigned number of 128 bits.
struct Wide {
    Ref high;
    Ref low;

    static Wide pick(Ref condition, const Wide& a, const Wide& b) {
        return {condition.pick(a.high, b.high), condition.pick(a.low, b.low)};
    }
    Wide operator+(const Wide& other) const {
        const Ref sum = low + other.low;
        const Ref upper = high + other.high;
        return {upper + sum.ult(low).resize(Type::b64), sum};
    }
    Wide operator-() const {
        const Ref upper = ~high;
        return {upper + low.eq(0).resize(Type::b64), -low};
    }
    // The lowest bit also says whether anything was shifted out.
    Wide shifted_right(Ref count) const {
        const Ref limited = count.with(Op::UMin, 127);
        const Ref is_far = limited.ugt(63);
        const Ref by = (limited & 63).resize(Type::b64);
        const Wide moved = pick(is_far, {high.builder->u64(0), high}, *this);
        const Ref rest = by ^ 63;
        const Ref lost_word = is_far & low.ne(0);
        const Ref lost = lost_word | (moved.low << 1 << rest).ne(0);
        const Ref own = moved.low >> by;
        const Ref lower = own | moved.high << 1 << rest;
        return {moved.high >> by, lower | lost.resize(Type::b64)};
    }
};

// mantissa * 2^exponent, with the mantissa's highest bit at 52 unless it is 0.
struct Parts {
    Ref mantissa;
    Ref exponent;

    explicit Parts(Ref x) {
        const Ref biased = x.half(1).field(20, 11);
        const Ref fraction = x & low_mask(52);
        const Ref raw = fraction | biased.ne(0).resize(Type::b64) << 52;
        const Ref shift = leading_zeros(raw) - 11;
        mantissa = raw << shift.resize(Type::b64);
        exponent = biased.with(Op::UMax, 1) - 1075;
        exponent = exponent - shift;
    }
};

// Of two numbers below 2^63.
Wide multiply(Ref x, Ref y) {
    const std::array a{x & 0xffffffff, x >> 32};
    const std::array b{y & 0xffffffff, y >> 32};
    const Ref first = a[0] * b[1];
    const Ref middle = first + a[1] * b[0];
    const auto outer = Wide{a[1] * b[1], a[0] * b[0]};
    return outer + Wide{middle >> 32, middle << 32};
}

// The double nearest to size * 2^exponent in the given direction, without its sign. The size is not 0.
Ref round_to_double(const Wide& size, Ref exponent, Ref is_negative, Flags rounding) {
    Builder& b = *exponent.builder;
    const Ref is_short = size.high.eq(0);
    const Ref zeros = leading_zeros(is_short.pick(size.low, size.high));
    const Ref top = is_short.pick(63, 127) - zeros;
    const Ref biased = (exponent + top + 1023).with(Op::SMax, 1);
    // Keeps the result's bits, and two below them.
    const Ref excess = biased - 1077 - exponent;
    const Ref grown = size.low << (-excess & 63).resize(Type::b64);
    const Ref kept = excess.slt(0).pick(grown, size.shifted_right(excess).low);
    const Ref away = rounding == 0 ? b.boolean(true) : rounds_away(is_negative, rounding);
    const Ref push = rounding == 0 ? (kept >> 2 & 1) + 1 : away.pick(b.u64(3), 0);
    const Ref scale = (biased.with(Op::SMin, 2047) - 1).resize(Type::b64) << 52;
    return (scale + ((kept + push) >> 2)).with(Op::UMin, away.pick(b.u64(infinity64), infinity64 - 1));
}

}  // namespace

Ref widen(Ref x, bool by_hand) {
    Builder& b = *x.builder;
    const Ref plain = b.emit(Op::FConvert, Type::b64, {x});
    if (!by_hand) return plain;
    const Ref unit = b.pack(b.u32(0), (x & 0x80000000) | 0x36a00000);  // 2^-149, with the sign
    const Ref small = b(Op::FMul, {b.emit(Op::UToF, Type::b64, {x & 0x7fffff}), unit});
    return (x & 0x7f800000).eq(0).pick(small, plain);
}

Ref narrow(Ref x, Flags rounding, bool by_hand) {
    Builder& b = *x.builder;
    const Ref size = b(Op::FAbs, {x});
    const Ref sign = x.half(1) & 0x80000000;
    Ref nearest = b.emit(Op::FConvert, Type::b32, {x});
    if (by_hand) {
        // The sum's last bit is worth 2^-149.
        const Ref small = b(Op::FAdd, {size, b.real(Type::b64, 0x1p-97)}).half(0) | sign;
        nearest = b.fcmp(less, size, b.real(Type::b64, 0x1p-126)).pick(small, nearest);
    }
    if (rounding == 0) return nearest;
    const Ref back = widen(nearest & 0x7fffffff, by_hand);
    const Ref is_too_large = b.fcmp(greater, back, size);
    const Ref is_too_small = b.fcmp(less, back, size);
    return redirect(nearest, is_too_large, is_too_small, rounds_away(sign.ne(0), rounding));
}

Ref integer_to_float(Ref x, bool is_signed, Type type, Flags rounding) {
    Builder& b = *x.builder;
    const Ref is_negative = is_signed ? x.slt(0) : b.boolean(false);
    const Ref size = is_signed ? b(Op::IAbs, {x}) : x;
    const Ref nearest = b.emit(Op::UToF, type, {size});
    const Ref is_beyond =
        b.fcmp(greater | equal, nearest, b.real(type, std::ldexp(1.0, static_cast<int>(width(x.type())))));
    const Ref back = b.emit(Op::FToU, x.type(), {is_beyond.pick(0, nearest)});
    const Ref is_too_large = is_beyond | back.ugt(size);
    const Ref is_inexact = back.ne(size);
    const Ref is_too_small = ~is_too_large & is_inexact;
    const Ref result = redirect(nearest, is_too_large, is_too_small, rounds_away(is_negative, rounding));
    return is_negative.pick(b(Op::FNeg, {result}), result);
}

// The product of two floats is exact in a double, and a sum that is rounded to odd can be rounded again.
Ref soft_fma32(Ref x, Ref y, Ref z, Flags rounding, bool by_hand) {
    Builder& b = *x.builder;
    Ref product = widen(x, by_hand);
    if (y) product = b(Op::FMul, {product, widen(y, by_hand)});
    if (!z) return narrow(product, rounding, by_hand);
    const Ref addend = widen(z, by_hand);
    Ref total = b(Op::FAdd, {product, addend});
    if (!y && rounding == 0) return narrow(total, rounding, by_hand);
    const Ref lost = sum_error(product, addend, total, 0);
    const Ref odd = (total - ((total ^ lost) >> 63)) | 1;
    total = b.fcmp(less | greater, lost, b.u64(0)).pick(odd, total);
    if (rounding == flag::down) {
        const Ref is_zero = b.fcmp(equal, total, b.u64(0));
        total = is_zero.pick(zero_of_sum(product, addend, rounding), total);
    }
    return narrow(total, rounding, by_hand);
}

Ref soft_fma64(Ref x, Ref y, Ref z, Flags rounding) {
    Builder& b = *x.builder;
    if (!y) y = b.real(Type::b64, 1);
    if (!z) z = b.u64(rounding == flag::down ? 0 : sign64);
    const std::array sizes{x & ~sign64, y & ~sign64, z & ~sign64};
    const std::array parts{Parts(x), Parts(y), Parts(z)};
    const Ref product_sign = (x ^ y) & sign64;
    const Ref addend_sign = z & sign64;

    // Both terms get their highest bit at 124, or the product at 125.
    const Ref first_factor = parts[0].mantissa << 10;
    const Wide product = multiply(first_factor, parts[1].mantissa << 10);
    const Wide addend{parts[2].mantissa << 8, b.u64(0)};
    const Ref product_exponent = parts[0].exponent + parts[1].exponent - 20;
    const Ref has_no_addend = sizes[2].eq(0);
    const Ref addend_exponent = has_no_addend.pick(-4096, parts[2].exponent - 72);
    const Ref product_leads = product_exponent.sgt(addend_exponent);
    const Wide leading = Wide::pick(product_leads, product, addend);
    const Wide trailing =
        Wide::pick(product_leads, addend, product).shifted_right(b(Op::IAbs, {product_exponent - addend_exponent}));
    const Ref subtracts = product_sign.ne(addend_sign);
    const Wide total = leading + Wide::pick(subtracts, -trailing, trailing);
    const Ref flips = total.high.slt(0);
    const Ref leading_sign = product_leads.pick(product_sign, addend_sign);
    const Ref sign = leading_sign ^ flips.pick(b.u64(sign64), 0);
    const Wide size = Wide::pick(flips, -total, total);
    const Ref exponent = product_exponent.with(Op::SMax, addend_exponent);
    const Ref rounded = sign | round_to_double(size, exponent, sign.ne(0), rounding);

    const Ref exact_zero = zero_of_sum(product_sign, addend_sign, rounding);
    Ref result = (size.high | size.low).eq(0).pick(exact_zero, rounded);
    const Ref has_no_product = sizes[0].with(Op::UMin, sizes[1]).eq(0);
    const Ref only_addend = has_no_addend.pick(exact_zero, z);
    result = has_no_product.pick(only_addend, result);
    const Ref largest = sizes[0].with(Op::UMax, sizes[1]);
    const Ref is_infinite = largest.eq(infinity64);
    const Ref adds_infinity = sizes[2].eq(infinity64);
    const Ref infinite_product = product_sign | infinity64;
    result = is_infinite.pick(infinite_product, adds_infinity.pick(z, result));
    const Ref is_undefined = is_infinite & (has_no_product | (adds_infinity & subtracts));
    return (is_undefined | largest.with(Op::UMax, sizes[2]).ugt(infinity64))
        .pick(infinity64 | uint64_t{1} << 51, result);
}

}  // namespace dragoman::passes
