// Floats and doubles. The rounding fields count as ir::Flags do: to nearest, down, up, toward zero.
#include "lower/floats.hpp"
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

Flags float_flags(uint32_t rounding, bool flushes) {
    return static_cast<Flags>(rounding | (flushes ? flag::flush : 0U));
}

std::pair<Ref, Ref> with_zero_winning(Ref x, Ref y, Flags flags) {
    zero_wins(x, y, flags);
    return {x, y};
}

}  // namespace

void Lifter::rare_float_result(Ref value, bool saturates, bool sets_flags) {
    if (saturates) value = b(Op::FSaturate, {value}, program[value].flags & flag::flush);
    if (sets_flags) {
        const Ref none = b.constant(value.type(), 0);
        const Ref is_zero = b.fcmp(equal | unordered, value, none);
        set_flags(is_zero, b.fcmp(less | unordered, value, none));
    }
    if (value.type() == Type::b64) return put_pair(bits(0, 8), value);
    result(value);
}

void Lifter::float_add() {
    const Ref x = with_sign(reg(8), 48, 46);
    float_result(b(Op::FAdd, {x, with_sign(float_b(), 45, 49)}, float_flags(bits(39, 2), bit(44))), bit(50), bit(47));
}

void Lifter::float_add_wide() {
    const Ref x = with_sign(reg(8), 56, 54);
    float_result(b(Op::FAdd, {x, with_sign(wide_immediate(), 53, 57)}, float_flags(0, bit(55))), false, bit(52));
}

// The mode is 1 for .FTZ, and 2 for .FMZ, which flushes too.
[[gnu::always_inline]] inline Ref Lifter::multiplied(Ref x, Ref y, Value addend, uint32_t zero_mode, Flags rounding) {
    const Flags flags = float_flags(rounding, zero_mode != 0);
    if (zero_mode == 2) std::tie(x, y) = with_zero_winning(x, y, flags);
    return addend ? b(Op::FFma, {x, y, addend}, flags) : b(Op::FMul, {x, y}, flags);
}

void Lifter::float_multiply() {
    static constexpr std::array scales{1.0F, 0.5F, 0.25F, 0.125F, 8.0F, 4.0F, 2.0F};
    Ref x = reg(8);
    if (const uint32_t scale = bits(41, 3); scale != 0)
        x = b(Op::FMul, {x, b.f32(scales[scale])}, float_flags(0, bits(44, 2) != 0));
    float_result(multiplied(x, with_sign(float_b(), 48), {}, bits(44, 2), float_flags(bits(39, 2), false)), bit(50),
                 bit(47));
}

void Lifter::float_multiply_wide() {
    const Ref x = reg(8);
    float_result(multiplied(x, wide_immediate(), {}, bits(53, 2), 0), bit(55), bit(52));
}

void Lifter::float_fma() {
    const Ref x = reg(8);
    const Ref y = with_sign(float_b(), 48);
    float_result(multiplied(x, y, with_sign(operand_c(), 49), bits(53, 2), float_flags(bits(51, 2), false)), bit(50),
                 bit(47));
}

void Lifter::float_fma_wide() {
    const Ref x = reg(8);
    const Ref y = with_sign(wide_immediate(), 56);
    float_result(multiplied(x, y, with_sign(reg(0), 57), bits(53, 2), 0), bit(55), bit(52));
}

Ref Lifter::float_extreme_of(Ref x, Ref y, Flags flags) {
    const Ref least = predicate(39);
    if (const auto known = least.constant()) return b(*known ? Op::FMin : Op::FMax, {x, y}, flags);
    const Ref smaller = b(Op::FMin, {x, y}, flags);
    return least.select(smaller, b(Op::FMax, {x, y}, flags));
}

void Lifter::float_extreme() {
    const Ref x = with_sign(reg(8), 48, 46);
    float_result(float_extreme_of(x, with_sign(float_b(), 45, 49), float_flags(0, bit(44))), false, bit(47));
}

// It asks whether a division needs the slow path, which is right for all operands.
void Lifter::check_division() { set_predicate(3, yes); }

// Only MUFU reads the reduced form, and the host's functions reduce for themselves.
void Lifter::reduce_range() { result(with_sign(float_b(), 45, 49)); }

void Lifter::function() {
    static constexpr std::array ops{Op::FCos,   Op::FSin, Op::FExp2,  Op::FLog2, Op::FDiv,
                                    Op::FRsqrt, Op::FDiv, Op::FRsqrt, Op::FSqrt};
    const uint32_t which = bits(20, 4);
    const bool on_high_word = which == 6 || which == 7;
    const Ref x = with_sign(on_high_word ? b.pack(zero, reg(8)) : reg(8), 48, 46);
    const Ref value = ops[which] == Op::FDiv ? b(Op::FDiv, {b.float_constant(x.type(), 1), x}, flag::flush)
                                             : b(ops[which], {x}, flag::flush);
    if (on_high_word) return result(value.half(1));
    float_result(value, bit(50), false);
}

// Each lane of a quad has two bits, the first lane the highest: a + b, b - a, a - b or b.
void Lifter::swizzled_add() {
    const Ref x = reg(8);
    const Ref y = reg(20);
    const uint32_t pattern = bits(28, 8);
    // A lane's neighbour and the lane itself, taken from each other in the same direction, are a derivative.
    for (const auto& [other, own, sign] : {std::tuple(x, y, 0U), std::tuple(y, x, 0xffU)}) {
        const Inst swap = program[other];
        if (swap.op != Op::QuadSwap || swap.args[0] != own || swap.imm == 3 || bits(39, 2) != 0) continue;
        const uint32_t difference = pattern ^ sign ^ (swap.imm == 1 ? 0x99 : 0xa5);
        if (difference != 0 && difference != 0xff) continue;
        const Ref slope = b.emit(Op::Derivative, Type::b32, {own}, 2 | (swap.imm - 1));
        return float_result(difference == 0 ? slope : b(Op::FNeg, {slope}), false, bit(47));
    }
    const Ref how = b.u32(pattern) >> ((quad_lane() ^ 3) << 1) & 3;
    const Ref first = x ^ how.eq(1).select(0x80000000, 0);
    const Ref second = y ^ how.eq(2).select(0x80000000, 0);
    float_result(b(Op::FAdd, {how.eq(3).select(zero, first), second}, float_flags(bits(39, 2), bit(44))), false,
                 bit(47));
}

void Lifter::double_add() {
    const Ref x = with_sign(get_pair(bits(8, 8)), 48, 46);
    float_result(b(Op::FAdd, {x, with_sign(double_b(), 45, 49)}, float_flags(bits(39, 2), false)), false, bit(47));
}

void Lifter::double_multiply() {
    const Ref x = get_pair(bits(8, 8));
    float_result(b(Op::FMul, {x, with_sign(double_b(), 48)}, float_flags(bits(39, 2), false)), false, bit(47));
}

void Lifter::double_fma() {
    const Ref x = get_pair(bits(8, 8));
    float_result(
        b(Op::FFma, {x, with_sign(double_b(), 48), with_sign(double_c(), 49)}, float_flags(bits(50, 2), false)), false,
        bit(47));
}

void Lifter::double_extreme() {
    const Ref x = with_sign(get_pair(bits(8, 8)), 48, 46);
    float_result(float_extreme_of(x, with_sign(double_b(), 45, 49), 0), false, bit(47));
}

}  // namespace dragoman::maxwell
