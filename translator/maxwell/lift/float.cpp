// Floats and doubles.
#include "lower/floats.hpp"
#include "maxwell/lift/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

Ref multiplied(Builder& b, Ref x, Ref y, Value addend, Denormal denormals, Round round = Round::nearest) {
    const Flags flags = float_flags(denormals, round);
    if (denormals == Denormal::flush_and_zero_wins) zero_wins(x, y, flags);
    return addend ? b(Op::FFma, {x, y, addend}, flags) : b(Op::FMul, {x, y}, flags);
}

Ref least_or_most(Ref least, Ref x, Ref y, Flags flags) {
    Builder& b = *x.builder;
    if (const auto known = least.constant()) return b(*known ? Op::FMin : Op::FMax, {x, y}, flags);
    const Ref smaller = b(Op::FMin, {x, y}, flags);
    return least.select(smaller, b(Op::FMax, {x, y}, flags));
}

// What a lane of FSWZADD computes.
enum Sum : uint32_t { a_plus_b, b_minus_a, a_minus_b, just_b };

// A lane's neighbour and the lane itself, taken from each other in the same direction in all lanes, are a derivative.
Ref derivative_of(Builder& b, const op::FSWZADD& in, Ref other, Ref own, bool other_is_a) {
    const Inst swap = b.program[other];
    if (swap.op != Op::QuadSwap || swap.args[0] != own || swap.imm == 3 || in.round != Round::nearest) return {};
    const auto is_slope = [&](bool negated) {
        for (uint32_t lane = 0; lane < 4; ++lane) {
            const bool other_minus_own = ((lane & swap.imm) == 0) != negated;
            if (in.by_lane[lane] != (other_minus_own == other_is_a ? a_minus_b : b_minus_a)) return false;
        }
        return true;
    };
    if (!is_slope(false) && !is_slope(true)) return {};
    const Ref slope = b.emit(Op::Derivative, Type::b32, {own}, 2 | (swap.imm - 1));
    return is_slope(false) ? slope : b(Op::FNeg, {slope});
}

}  // namespace

void lift(Lifter& l, const op::FADD& in) {
    l.set_float(in.to, l.b(Op::FAdd, {l.float32(in.a), l.float32(in.b)}, float_flags(in.denormals, in.round)),
                in.saturates);
}

void lift(Lifter& l, const op::FADD32I& in) {
    l.set_float(in.to, l.b(Op::FAdd, {l.float32(in.a), l.float32(in.b)}, float_flags(in.denormals)));
}

void lift(Lifter& l, const op::FMUL& in) {
    static constexpr std::array scales{1.0F, 0.5F, 0.25F, 0.125F, 8.0F, 4.0F, 2.0F};
    Ref x = l.float32(in.a);
    if (in.scale != 0) x = l.b(Op::FMul, {x, l.b.f32(scales[in.scale])}, float_flags(in.denormals));
    l.set_float(in.to, multiplied(l.b, x, l.float32(in.b), {}, in.denormals, in.round), in.saturates);
}

void lift(Lifter& l, const op::FMUL32I& in) {
    const Ref x = l.float32(in.a);
    l.set_float(in.to, multiplied(l.b, x, l.float32(in.b), {}, in.denormals), in.saturates);
}

void lift(Lifter& l, const op::FFMA& in) {
    const Ref x = l.float32(in.a);
    const Ref y = l.float32(in.b);
    l.set_float(in.to, multiplied(l.b, x, y, l.float32(in.c), in.denormals, in.round), in.saturates);
}

void lift(Lifter& l, const op::FFMA32I& in) {
    const Ref x = l.bits(in.a);
    const Ref y = l.with_signs(l.bits(in.b), in.a.signs);  // the sign folds into the constant
    l.set_float(in.to, multiplied(l.b, x, y, l.float32(in.c), in.denormals), in.saturates);
}

void lift(Lifter& l, const op::FMNMX& in) {
    const Ref x = l.float32(in.a);
    const Ref y = l.float32(in.b);
    l.set_float(in.to, least_or_most(l.get(in.least), x, y, float_flags(in.denormals)));
}

// It asks whether a division needs the slow path, which is right for all operands.
void lift(Lifter& l, const op::FCHK& in) { l.set_predicate(in.to, yes); }

// Only MUFU reads the reduced form, and the host's functions reduce for themselves.
void lift(Lifter& l, const op::RRO& in) { l.set(in.to.reg, l.float32(in.b)); }

void lift(Lifter& l, const op::MUFU& in) {
    static constexpr std::array ops{Op::FCos,   Op::FSin, Op::FExp2,  Op::FLog2, Op::FDiv,
                                    Op::FRsqrt, Op::FDiv, Op::FRsqrt, Op::FSqrt};
    Builder& b = l.b;
    const bool on_high_word = in.function == op::MUFU::rcp64h || in.function == op::MUFU::rsq64h;
    const Ref x = l.with_signs(on_high_word ? b.pack(l.zero, l.bits(in.a)) : l.bits(in.a), in.a.signs);
    const Op op = ops[in.function];
    const Ref value = op == Op::FDiv ? b(op, {b.float_constant(x.type(), 1), x}, flag::flush) : b(op, {x}, flag::flush);
    on_high_word ? l.set(in.to.reg, value.half(1)) : l.set_float(in.to, value, in.saturates);
}

void lift(Lifter& l, const op::FSWZADD& in) {
    Builder& b = l.b;
    const Ref x = l.bits(in.a);
    const Ref y = l.bits(in.b);
    if (const Ref slope = derivative_of(b, in, x, y, true)) return l.set_float(in.to, slope);
    if (const Ref slope = derivative_of(b, in, y, x, false)) return l.set_float(in.to, slope);
    uint32_t pattern = 0;
    for (uint32_t lane = 0; lane < 4; ++lane) pattern |= in.by_lane[lane] << 2 * lane;
    const Ref how = b.u32(pattern) >> (quad_lane(b) << 1) & 3;
    const Ref first = x ^ how.eq(uint32_t{b_minus_a}).select(0x80000000, 0);
    const Ref second = y ^ how.eq(uint32_t{a_minus_b}).select(0x80000000, 0);
    l.set_float(in.to, b(Op::FAdd, {how.eq(uint32_t{just_b}).select(l.zero, first), second},
                         float_flags(in.denormals, in.round)));
}

void lift(Lifter& l, const op::DADD& in) {
    l.set_float(in.to, l.b(Op::FAdd, {l.float64(in.a), l.float64(in.b)}, float_flags(Denormal::keep, in.round)));
}

void lift(Lifter& l, const op::DMUL& in) {
    l.set_float(in.to, l.b(Op::FMul, {l.float64(in.a), l.float64(in.b)}, float_flags(Denormal::keep, in.round)));
}

void lift(Lifter& l, const op::DFMA& in) {
    const Flags flags = float_flags(Denormal::keep, in.round);
    l.set_float(in.to, l.b(Op::FFma, {l.float64(in.a), l.float64(in.b), l.float64(in.c)}, flags));
}

void lift(Lifter& l, const op::DMNMX& in) {
    const Ref x = l.float64(in.a);
    const Ref y = l.float64(in.b);
    l.set_float(in.to, least_or_most(l.get(in.least), x, y, 0));
}

}  // namespace dragoman::maxwell
