#include "lower/floats.hpp"

#include <cmath>

namespace dragoman::ir {
namespace {

// A pixel's place, as it is or rounded, fits any integer of 32 bits.
bool is_pixel_place(const Program& program, Value value) {
    if (const Inst& inst = program[value]; inst.family() == Family::to_whole) value = inst.args[0];
    if (!program.is(value, Op::Extract) || program[value].imm > 1) return false;
    const Inst& load = program[program[value].args[0]];
    return load.op == Op::LoadInput && program.varyings[load.imm].builtin == Builtin::FragCoord;
}

}  // namespace

Ref to_integer(Ref x, Type type, bool is_signed) {
    Builder& b = *x.builder;
    constexpr Flags any = flag::relaxed;  // a denormal comes out as 0 either way
    if (x.type() == Type::b16) x = b.emit(Op::FConvert, Type::b32, {x}, 0, any);
    if (type == Type::b32 && b.program.optimises && is_pixel_place(b.program, x))
        return b.emit(is_signed ? Op::FToS : Op::FToU, type, {x});
    const unsigned digits = width(type) - is_signed;
    const double limit = std::ldexp(1.0, static_cast<int>(digits));
    const Ref floored = b(Op::FMax, {x, b.float_constant(x.type(), is_signed ? -limit : 0)}, any);
    const Ref converted = b.emit(is_signed ? Op::FToS : Op::FToU, type, {floored});
    const Ref fits = b.fcmp(less, x, b.float_constant(x.type(), limit), any);
    const Ref largest = b.constant(type, low_mask(digits));
    if (!is_signed)
        return b.fcmp(greater | equal, x, b.float_constant(x.type(), limit), any).select(largest, converted);
    return fits.select(converted, b.fcmp(unordered, x, x, any).select(0, largest));
}

Ref round_whole(Ref x, Flags flags) {
    static constexpr std::array ops{Op::FRound, Op::FFloor, Op::FCeil, Op::FTrunc};
    return (*x.builder)(ops[flags & flag::rounding], {x}, static_cast<Flags>(flags & ~flag::rounding));
}

Ref flush_denormal(Ref x) {
    // GPUs compare a magnitude in one instruction. Whether the host flushes it first makes no difference.
    if (Builder& b = *x.builder; x.type() == Type::b32 && !x.constant())
        return b.fcmp(less, b(Op::FAbs, {x}, flag::relaxed), b.f32(0x1p-126F), flag::relaxed).select(x & 0x80000000, x);
    if (x.type() != Type::b64) {
        const bool is_half = x.type() == Type::b16;
        return (x & (is_half ? 0x7c00 : 0x7f800000)).eq(0).select(x & (is_half ? 0x8000 : 0x80000000), x);
    }
    const Ref high = x.half(1);
    return (high & 0x7ff00000).eq(0).select(x.builder->pack(x.builder->u32(0), high & 0x80000000), x);
}

Ref to_half(Ref x, Flags flags) {
    return x.constant() ? to_half_by_hand(x, flags) : x.builder->emit(Op::ToHalf, Type::b32, {x}, 0, flags);
}

Ref to_half_by_hand(Ref x, Flags flags) {
    Builder& b = *x.builder;
    if (flags & flag::flush && (flags & flag::rounding) % 3 != 0) x = flush_denormal(x);
    const Ref size = x & 0x7fffffff;
    // Lined up so that the half's bits lie above bit 13. For a denormal half, bit 0 also says that more was shifted
    // out.
    const Ref leading_one = size.with(Op::UMin, 0x800000) & 0x800000;
    const Ref mantissa = (size & 0x7fffff) | leading_one;
    const Ref shift = (b.u32(113) - (size >> 23)).with(Op::UMin, 31);
    const Ref kept = mantissa >> shift;
    const Ref small = kept | (kept << shift).ne(mantissa).select(1, 0);
    const Ref lined_up = size.ult(0x38800000).select(small, size - 0x38000000);

    const Flags mode = flags & flag::rounding;
    const Ref negative = x.slt(0);
    const Ref away = mode == flag::down ? negative : mode == flag::up ? ~negative : b.boolean(mode == 0);
    const Ref push = mode == 0 ? lined_up.field(13, 1) + 0xfff : away.select(0x1fff, 0);
    const Ref finite = ((lined_up + push) >> 13).with(Op::UMin, away.select(0x7c00, 0x7bff));
    const Ref result = size.ult(0x7f800000).select(finite, size.eq(0x7f800000).select(0x7c00, 0x7e00));
    return result | (x >> 16 & 0x8000);
}

Ref from_half(Ref word, unsigned index) {
    return word.builder->emit(Op::UnpackHalves, vector_of(Type::b32, 2), {word})[index];
}

void zero_wins(Ref& a, Ref& b, Flags flags) {
    Builder& builder = *a.builder;
    const Ref zero = builder.constant(a.type(), 0);
    const Ref first = builder.fcmp(equal, a, zero, flags);
    const Ref either = first | builder.fcmp(equal, b, zero, flags);
    a = either.select(zero, a);
    b = either.select(zero, b);
}

}  // namespace dragoman::ir
