// Vector float arithmetic.
//
// Halves are computed as 32-bit floats and rounded again as they are written. A float has more than twice a half's
// digits, so for one sum, product, quotient or root the second rounding gives what a single one would.
#include <cfloat>
#include <cmath>
#include <numbers>

#include "gcn/lift/lifter.hpp"
#include "gcn/lift/sub_dwords.hpp"
#include "lower/floats.hpp"

namespace dragoman::gcn {
namespace {

using ir::flag::flush;

class FloatOperation {
public:
    explicit FloatOperation(Lifter& lifter)
        : l(lifter),
          b(lifter.b),
          x(l.src(0)),
          y(l.in->row().shape[2] ? l.src(1) : Ref{}),
          z(l.in->row().shape[3] ? l.src(2) : Ref{}),
          type(x.type()),
          flags(l.in->row().shape[1] == 'H' ? l.half_flags() : l.float_flags(type)),
          exact(flags & flush) {}

    Ref result();

private:
    Ref number(double value) { return b.float_constant(type, value); }
    double largest() const { return type == Type::b64 ? DBL_MAX : FLT_MAX; }
    Ref holds(uint32_t relation, Ref p, Ref q) { return b.fcmp(relation, p, q, exact); }

    Ref legacy_product(Ref p, Ref q, Flags how);
    Ref legacy_multiply_add(Ref addend) {
        return b(Op::FAdd, {legacy_product(x, y, flags | flush), addend}, flags | flush);
    }
    Ref min_or_max(Op op, Ref p, Ref q);
    Ref median();
    Ref fraction();
    Ref sine_or_cosine(Op op);
    // On 32 bits, these take denormals for zero in any mode.
    Ref transcendental(Op op) { return b(op, {x}, type == Type::b64 ? exact : flush); }
    Ref reciprocal() { return b(Op::FDiv, {number(1), x}, type == Type::b64 ? exact : flush); }
    Ref for_infinity(Ref value, double size);
    Ref frexp(bool wants_exponent);
    Ref fused_for_half();

    Lifter& l;
    Builder& b;
    Ref x;
    Ref y;
    Ref z;
    Type type;
    Flags flags;
    Flags exact;  // for what does not round
};

Ref FloatOperation::legacy_product(Ref p, Ref q, Flags how) {
    const Ref first = b.fcmp(ir::equal, p, number(0), how & flush);
    const Ref either = first | b.fcmp(ir::equal, q, number(0), how & flush);
    return either.select(0, b(Op::FMul, {p, q}, how));
}

Ref FloatOperation::min_or_max(Op op, Ref p, Ref q) {
    Ref value = b(op, {p, q}, exact);
    // In IEEE mode a signalling NaN is not passed over. Arithmetic makes none.
    for (const Ref side : {q, p}) {
        const ir::OpInfo& maker = ir::info(inst_of(side).op);
        const bool is_computed = maker.result == 'f' && maker.is_float && !is(side, Op::FNeg) && !is(side, Op::FAbs);
        if (!field(l.mode(), FloatMode::ieee_bit, 1) || is_computed) continue;
        const Ref lacks_quiet_bit = (ir::high_word(side) & ir::quiet_bit(type)).eq(0);
        const Ref signals = lacks_quiet_bit & ir::is_nan(side);
        value = signals.select(ir::quieted(side), value);
    }
    return value;
}

// With a NaN among the three, the least of the others.
Ref FloatOperation::median() {
    if (y.constant() && z.constant()) std::swap(x, z);
    if (x.constant() && z.constant()) std::swap(y, z);
    const Ref low = min_or_max(Op::FMin, x, y);
    const Ref raised = min_or_max(Op::FMax, low, z);
    const Ref middle = min_or_max(Op::FMin, min_or_max(Op::FMax, x, y), raised);
    const Ref has_nan = holds(ir::unordered, x, y);
    return has_nan == ir::no ? middle : has_nan.select(min_or_max(Op::FMin, low, z), middle);
}

Ref FloatOperation::fraction() {
    const Ref part = b(Op::FFract, {x}, exact);
    const Ref below_one = type == Type::b64 ? b.u64(0x3fefffffffffffff) : b.u32(0x3f7fffff);
    return holds(ir::equal, part, number(1)).select(below_one, part);
}

// The angle is in turns. Past 256 of them, it counts as 0.
Ref FloatOperation::sine_or_cosine(Op op) {
    constexpr Flags any = ir::flag::relaxed;
    const bool is_reduced = is(x, Op::Select) && is(arg(x, 2), Op::FFract) && arg(x, 1).constant() == 0x3f7fffff &&
                            is(arg(x, 0), Op::FCmp) && l.program[arg(x, 0)].imm == ir::equal &&
                            arg(arg(x, 0), 0) == arg(x, 2) && arg(arg(x, 0), 1) == number(1);
    Ref turns = is_reduced ? arg(x, 2) : b(Op::FSub, {x, b(Op::FRound, {x}, flush)}, flush);
    if (!is_reduced) {
        const Ref is_far = b.fcmp(ir::greater, b(Op::FAbs, {x}), number(256), any);
        turns = is_far.select(b(Op::FSub, {x, x}, flush), turns);
    }
    return b(op, {b(Op::FMul, {turns, number(2 * std::numbers::pi)}, flush)}, flush);
}

// Puts that size, with the same sign, in place of an infinity.
Ref FloatOperation::for_infinity(Ref value, double size) {
    const Ref finite = holds(ir::less, value, number(0)).select(number(-size), number(size));
    return holds(ir::equal, b(Op::FAbs, {value}), number(INFINITY)).select(finite, value);
}

// Zero, infinity and NaN are their own mantissa, with the exponent 0.
Ref FloatOperation::frexp(bool wants_exponent) {
    const bool wide = type == Type::b64;
    const uint32_t top = wide ? 0x7ff : 0xff;
    const unsigned first = wide ? 20 : 23;
    const Ref is_small = exponent_field(x).eq(0);
    // The integer in a denormal's bits, converted, is the same number scaled into the normal range.
    Ref normal = exact ? ir::flush_denormal(x) : x;
    if (!exact) {
        const Ref word = ir::high_word(x);
        Ref size = b.emit(Op::UToF, type, {word & 0x7fffffff});
        if (wide) size = b(Op::FAdd, {b(Op::FMul, {size, number(0x1p32)}), b.emit(Op::UToF, type, {x.half(0)})});
        const Ref is_negative = word.slt(0);
        normal = is_small.select(is_negative.select(b(Op::FNeg, {size}), size), x);
    }
    const Ref exponent = exponent_field(normal);
    const Ref is_ordinary = (exponent - 1).ult(top - 1);
    const uint32_t bias = top / 2 - 1;
    if (wants_exponent) return is_ordinary.select(exponent - is_small.select(bias + (wide ? 1074 : 149), bias), 0);
    const Ref high = ir::high_word(normal);
    const Ref scaled = is_ordinary.select((high & ~(top << first)) | bias << first, high);
    return ir::with_high_word(normal, scaled);
}

// The product of two halves is exact. Their sum with a third is rounded to odd, which keeps it off the ties of the
// rounding to a half that follows. Two roundings in one direction need no such care.
Ref FloatOperation::fused_for_half() {
    const Ref product = b(Op::FMul, {x, y}, exact);
    const Ref sum = b(Op::FAdd, {product, z}, flags);
    if (flags & ir::flag::rounding) return sum;
    // Knuth's two-sum.
    const auto minus = [&](Ref p, Ref q) { return b(Op::FSub, {p, q}, exact); };
    const Ref from_addend = minus(sum, product);
    const Ref product_error = minus(product, minus(sum, from_addend));
    const Ref error = b(Op::FAdd, {product_error, minus(z, from_addend)}, exact);
    const Ref toward_zero = sum - ((sum ^ error) >> 31);
    const Ref odd = toward_zero | 1;
    return holds(ir::less | ir::greater, error, number(0)).select(odd, sum);
}

Ref FloatOperation::result() {
    switch (l.in->name) {
        case Name::v_add_f16:
        case Name::v_pk_add_f16:
        case Name::v_add_f64: return b(Op::FAdd, {x, y}, flags);
        case Name::v_subrev_f32: std::swap(x, y); [[fallthrough]];
        case Name::v_sub_f32: {
            const Ref derivative = derivative_in(x, y);
            return derivative ? derivative : b(Op::FSub, {x, y}, flags);
        }
        case Name::v_sub_f16: return b(Op::FSub, {x, y}, flags);
        case Name::v_subrev_f16: return b(Op::FSub, {y, x}, flags);
        case Name::v_mul_f16:
        case Name::v_pk_mul_f16:
        case Name::v_mul_f64: return b(Op::FMul, {x, y}, flags);
        case Name::v_mul_legacy_f32: return legacy_product(x, y, flags);
        case Name::v_mac_legacy_f32: return legacy_multiply_add(l.read(l.in->result));
        case Name::v_mad_legacy_f32: return legacy_multiply_add(z);
        case Name::v_fma_f32:
        case Name::v_fma_f64: return b(Op::FFma, {x, y, z}, flags);
        case Name::v_pk_fma_f16: return fused_for_half();
        case Name::v_mad_f16: {
            // As in v_mad_f32, the product is rounded and flushed.
            const Ref product = flush_half(ir::to_half(b(Op::FMul, {x, y}, exact), flags));
            return b(Op::FAdd, {ir::from_half(product), z}, flags);
        }
        case Name::v_mad_mix_f32:
        case Name::v_mad_mixlo_f16:
        case Name::v_mad_mixhi_f16: return b(Op::FAdd, {b(Op::FMul, {x, y}, flags | flush), z}, flags | flush);
        case Name::v_mullit_f32: {
            const Ref is_lit = holds(ir::greater, z, number(0));
            const Ref counts = is_lit & holds(ir::greater, y, number(-largest()));
            return counts.select(legacy_product(x, y, flags), number(-largest()));
        }
        case Name::v_min_legacy_f32: return holds(ir::less, x, y).select(x, y);
        case Name::v_max_legacy_f32: return holds(ir::greater | ir::equal, x, y).select(x, y);
        case Name::v_min_f16:
        case Name::v_pk_min_f16:
        case Name::v_min_f32:
        case Name::v_min_f64: return min_or_max(Op::FMin, x, y);
        case Name::v_max_f16:
        case Name::v_pk_max_f16:
        case Name::v_max_f32:
        case Name::v_max_f64: return min_or_max(Op::FMax, x, y);
        case Name::v_min3_f16:
        case Name::v_min3_f32: return min_or_max(Op::FMin, min_or_max(Op::FMin, x, y), z);
        case Name::v_max3_f16:
        case Name::v_max3_f32: return min_or_max(Op::FMax, min_or_max(Op::FMax, x, y), z);
        case Name::v_med3_f16:
        case Name::v_med3_f32: return median();
        // Beyond these powers every half overflows or vanishes, and within them the product is exact.
        case Name::v_ldexp_f16: return b(Op::FMul, {x, (y.with(Op::SMax, -64).with(Op::SMin, 64) + 127) << 23}, exact);
        case Name::v_ldexp_f32:
        case Name::v_ldexp_f64: return scale_by_power(x, y, flags);
        case Name::v_trunc_f32:
        case Name::v_trunc_f64: return b(Op::FTrunc, {x}, exact);
        case Name::v_ceil_f32:
        case Name::v_ceil_f64: return b(Op::FCeil, {x}, exact);
        case Name::v_rndne_f32:
        case Name::v_rndne_f64: return b(Op::FRound, {x}, exact);
        case Name::v_floor_f32:
        case Name::v_floor_f64: return b(Op::FFloor, {x}, exact);
        case Name::v_fract_f32:
        case Name::v_fract_f64: return fraction();
        case Name::v_exp_f32:
        case Name::v_exp_legacy_f32: return transcendental(Op::FExp2);
        case Name::v_log_f32:
        case Name::v_log_legacy_f32: return transcendental(Op::FLog2);
        case Name::v_log_clamp_f32: return for_infinity(transcendental(Op::FLog2), largest());
        case Name::v_rcp_f16:
        case Name::v_rcp_f32:
        case Name::v_rcp_iflag_f32:
        case Name::v_rcp_f64: return reciprocal();
        case Name::v_rcp_clamp_f32:
        case Name::v_rcp_clamp_f64: return for_infinity(reciprocal(), largest());
        case Name::v_rcp_legacy_f32: return for_infinity(reciprocal(), 0);
        case Name::v_rsq_f32:
        case Name::v_rsq_f64: return transcendental(Op::FRsqrt);
        case Name::v_rsq_clamp_f32:
        case Name::v_rsq_clamp_f64: return for_infinity(transcendental(Op::FRsqrt), largest());
        case Name::v_rsq_legacy_f32: return for_infinity(transcendental(Op::FRsqrt), 0);
        case Name::v_sqrt_f16:
        case Name::v_sqrt_f32:
        case Name::v_sqrt_f64: return transcendental(Op::FSqrt);
        case Name::v_sin_f32: return sine_or_cosine(Op::FSin);
        case Name::v_cos_f32: return sine_or_cosine(Op::FCos);
        default: return frexp(l.in->row().shape[0] == 'b');
    }
}

bool is_product_or_sum(Name name) {
    return name == Name::v_mul_f32 || name == Name::v_mac_f32 || name == Name::v_add_f32 || name == Name::v_mad_f32 ||
           name == Name::v_madak_f32 || name == Name::v_madmk_f32;
}

// Most of a shader is these. The product of a multiply-add is rounded, and denormals are flushed in any mode.
Ref product_or_sum(Lifter& l) {
    const Name name = l.in->name;
    const Flags flags = l.float_flags(Type::b32);
    const Value x = l.src(0);
    const Value y = l.src(1);
    if (name == Name::v_mul_f32 || name == Name::v_add_f32)
        return l.b.emit(name == Name::v_mul_f32 ? Op::FMul : Op::FAdd, Type::b32, {x, y}, 0, flags);
    const Value addend = name == Name::v_mac_f32 ? l.read(l.in->result) : l.src(2);
    // A directed rounding is kept even in a colour.
    if (flags & ir::flag::rounding) return l.b(Op::FAdd, {l.b(Op::FMul, {x, y}, flags | flush), addend}, flags | flush);
    return l.b.emit(Op::FFma, Type::b32, {x, y, addend}, ir::rounds_twice, flags | flush);
}

}  // namespace

// In up to three steps, of which only the last can round.
Ref scale_by_power(Ref x, Ref exponent, Flags flags) {
    Builder& b = *x.builder;
    const bool wide = x.type() == Type::b64;
    const int most = wide ? 1023 : 127;
    const int down = 1 - most + (wide ? 53 : 24);
    const auto multiply = [&](Ref power) {
        const Ref word = (power + most) << (wide ? 20 : 23);
        x = b(Op::FMul, {x, wide ? b.pack(b.u32(0), word) : word}, flags);
    };
    for (int step = 0; step < 2; ++step) {
        const Ref if_not_large = exponent.slt(1 - most).select(down, 0);
        const Ref part = exponent.sgt(most).select(most, if_not_large);
        if (part.constant() == 0) break;
        multiply(part);
        exponent = exponent - part;
    }
    multiply(exponent.with(Op::SMax, 1 - most).with(Op::SMin, most));
    return x;
}

Ref float_result(Lifter& l) { return FloatOperation(l).result(); }

void lift_float(Lifter& l) { l.put(is_product_or_sum(l.in->name) ? product_or_sum(l) : float_result(l)); }

}  // namespace dragoman::gcn
