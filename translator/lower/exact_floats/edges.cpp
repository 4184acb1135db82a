#include "lower/exact_floats/edges.hpp"

#include <cmath>

#include "lower/exact_floats/soft_float.hpp"
#include "lower/floats.hpp"

namespace dragoman::floats {
namespace {

using namespace ir;

// A denormal beside a normal number compares as zero does, so only two tiny numbers need help.
Ref compare_with_denormals(uint32_t relation, Ref x, Ref y) {
    const Ref x_is_tiny = is_tiny(x);
    const Ref both = x_is_tiny & is_tiny(y);
    const Ref left = both.select(raised(x), x);
    return x.builder->fcmp(relation, left, both.select(raised(y), y));
}

// A function that turns a factor of its operand into a factor or a term of its result.
Ref on_scaled_operand(Op op, Ref x) {
    Builder& b = *x.builder;
    const int exponent = Format(x.type()).least_exponent;
    const Ref tiny = is_tiny(x);
    const Ref plain = b(op, {tiny.select(scaled_up(x), x)});
    if (op == Op::FLog2) return tiny.select(b(Op::FAdd, {plain, b.float_constant(x.type(), exponent)}), plain);
    const double factor = std::ldexp(1.0, op == Op::FSqrt ? exponent / 2 : -exponent / 2);
    return tiny.select(b(Op::FMul, {plain, b.float_constant(x.type(), factor)}), plain);
}

}  // namespace

Ref with_denormals(const Inst& inst, Ref x, Ref y) {
    Builder& b = *x.builder;
    const Format format(x.type());
    x = as_bits(x);
    if (y) y = as_bits(y);
    switch (inst.op) {
        case Op::FCmp: return compare_with_denormals(inst.imm, x, y);
        case Op::FMin:
        case Op::FMax: {
            const Ref wins = compare_with_denormals(inst.op == Op::FMin ? less : greater, x, y);
            return (wins | is_nan(y)).select(x, y);
        }
        case Op::FSaturate: {
            const Ref plain = b(Op::FSaturate, {x});
            return x.ult(format.least_normal).select(x, plain);
        }
        case Op::FFloor:
        case Op::FCeil: {
            const Ref normal = raised(x);
            return b(inst.op, {is_tiny(x).select(normal, x)});
        }
        case Op::FFract: {
            const Ref normal = raised(x);
            const Ref plain = b(Op::FFract, {is_tiny(x).select(normal, x)});
            return x.ult(format.least_normal).select(x, plain);
        }
        case Op::FDiv: return divide_any(x, y);
        case Op::FSqrt:
        case Op::FRsqrt:
        case Op::FLog2: return on_scaled_operand(inst.op, x);
        case Op::FExp2: {
            const Ref least = b.float_constant(x.type(), format.least_exponent);
            const Ref is_small = b.fcmp(less, x, least);
            const Ref power = b(Op::FExp2, {is_small.select(b(Op::FSub, {x, least}), x)});
            return is_small.select(scaled_down(power), power);
        }
        case Op::FRem: fail_at(inst.origin, "the remainder needs denormals, which the device lacks");
        default: {
            // The sine and its like are their own operand near zero.
            const Ref plain = b(inst.op, {x});
            return is_tiny(x).select(x, plain);
        }
    }
}

Ref with_ordered_zeros(Op op, Ref x, Ref y, Ref result) {
    if (op == Op::FSaturate) return magnitude(result);
    x = as_bits(x);
    y = as_bits(y);
    // Of two floats that differ in their sign alone, the one with that bit is the lesser.
    const Ref by_sign = op == Op::FMin ? x | y : x & y;
    return (x ^ y).eq(Format(x.type()).sign).select(by_sign, result);
}

Ref widen(Ref x, bool by_hand) {
    Builder& b = *x.builder;
    if (!by_hand) return b.emit(Op::FConvert, Type::b64, {x});
    x = as_bits(x);
    const Ref tiny = is_tiny(x);
    const Ref plain = b.emit(Op::FConvert, Type::b64, {tiny.select(scaled_up(x), x)});
    return tiny.select(b(Op::FMul, {plain, b.float_constant(Type::b64, 0x1p-126)}), plain);
}

Ref narrow(Ref x, Flags rounding, bool by_hand) {
    Builder& b = *x.builder;
    x = as_bits(x);
    const Ref sign = x.half(1) & 0x80000000;
    const Ref size = magnitude(x);
    Ref nearest = b.emit(Op::FConvert, Type::b32, {x});
    if (by_hand) {
        // The sum's last bit is worth 2^-149.
        const Ref small = b(Op::FAdd, {size, b.float_constant(Type::b64, 0x1p-97)}).half(0) | sign;
        nearest = b.fcmp(less, size, b.float_constant(Type::b64, 0x1p-126)).select(small, nearest);
    }
    if (rounding == 0) return nearest;
    // Magnitudes are in the order of their bits, whatever the host makes of denormals.
    const Ref back = widen(magnitude(nearest), by_hand);
    const Ref is_too_large = back.ugt(size);
    const Ref is_too_small = back.ult(size);
    const Ref directed = redirect(nearest, is_too_large, is_too_small, sign.ne(0), rounding);
    return is_nan(x).select(nearest, directed);
}

Ref unpack_halves_by_hand(Ref word) {
    Builder& b = *word.builder;
    const auto unpack = [&](unsigned index) {
        const Ref half = word >> 16 * index;
        const Ref size = b(Op::FMul, {b(Op::UToF, {half & 0x3ff}), b.f32(0x1p-24F)});
        const Ref small = size | (half & 0x8000) << 16;
        const Ref plain = from_half(word, index);
        return (half & 0x7c00).eq(0).select(small, plain);
    };
    return b.vector({unpack(0), unpack(1)});
}

Ref integer_to_float(Ref x, bool is_signed, Type type, Flags rounding) {
    Builder& b = *x.builder;
    const Ref is_negative = is_signed ? x.slt(0) : b.boolean(false);
    const Ref size = is_signed ? b(Op::IAbs, {x}) : x;
    const Ref nearest = b.emit(Op::UToF, type, {size});
    const Ref is_beyond =
        b.fcmp(greater | equal, nearest, b.float_constant(type, std::ldexp(1.0, static_cast<int>(width(x.type())))));
    const Ref back = b.emit(Op::FToU, x.type(), {is_beyond.select(0, nearest)});
    const Ref is_too_large = is_beyond | back.ugt(size);
    const Ref is_inexact = back.ne(size);
    const Ref is_too_small = ~is_too_large & is_inexact;
    const Ref result = redirect(nearest, is_too_large, is_too_small, is_negative, rounding);
    return is_negative.select(b(Op::FNeg, {result}), result);
}

Ref round_double(Op op, Ref x) {
    Builder& b = *x.builder;
    x = as_bits(x);
    if (op == Op::FRound) {
        // From 2^52 on, all doubles are whole.
        const Ref limit = b.float_constant(Type::b64, 0x1p52);
        const Ref size = b(Op::FAbs, {x});
        const Ref whole = b(Op::FSub, {b(Op::FAdd, {size, limit}), limit});
        const Ref rounded = whole | sign_bit(x);
        return b.fcmp(less, size, limit).select(rounded, x);
    }
    const Ref exponent = exponent_field(x);
    const Ref fraction = b.u64(low_mask(52)) >> (exponent - 1023).with(Op::UMin, 52);
    const Ref whole = x & ~exponent.ult(1023).select(b.u64(low_mask(63)), fraction);
    if (op == Op::FTrunc) return whole;
    const Ref is_negative = x.half(1).slt(0);
    const Ref is_cut = whole.ne(x);
    const Ref moves = is_cut & (op == Op::FFloor ? is_negative : ~is_negative);
    return moves.select(b(Op::FAdd, {whole, b.float_constant(Type::b64, op == Op::FFloor ? -1 : 1)}), whole);
}

}  // namespace dragoman::floats
