// Conversions.
#include "lower/floats.hpp"
#include "maxwell/lift/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

// A half is given as a float.
Ref float_of(Lifter& l, const Part& part) {
    if (part.bit_count == 16)
        return l.with_signs(from_half(l.bits(part.source), part.first_bit != 0), part.source.signs);
    return part.bit_count == 64 ? l.float64(part.source) : l.float32(part.source);
}

void set_converted(Lifter& l, Dest to, NumberType type, Ref value, Flags flags, bool saturates) {
    if (type.bytes != 2) return l.set_float(to, value, saturates);
    const Ref half =
        saturates ? to_half(l.b(Op::FSaturate, {value}), flags) : with_half_nan(value, to_half(value, flags));
    if (to.sets_flags) l.set_float(to, from_half(half));
    l.set(to.reg, half);
}

}  // namespace

void lift(Lifter& l, const op::F2F& in) {
    Builder& b = l.b;
    const uint32_t to = in.result.bytes;
    const uint32_t from = in.given.bytes;
    // .FTZ is for 32-bit floats alone, and has no effect with a double on the other side.
    const Denormal denormals = from == 4 && to != 8 ? in.denormals : Denormal::keep;
    const Flags flags = float_flags(denormals, in.round);
    Ref value = float_of(l, in.b);
    if (to == from) {
        if (in.to_whole) value = round_whole(value, flags);
        if (!in.to_whole && denormals != Denormal::keep) value = flush_denormal(value);
    } else if (to == 8) {
        value = b.emit(Op::FConvert, Type::b64, {value});
    } else if (from == 8 && to == 4) {
        value = b.emit(Op::FConvert, Type::b32, {value}, 0, flags);
    } else if (from == 8) {
        // Rounded to odd, so that the second rounding is right.
        const Ref cut = b.emit(Op::FConvert, Type::b32, {value}, 0, flag::to_zero);
        value = cut | b.fcmp(less | greater, b.emit(Op::FConvert, Type::b64, {cut}), value).select(1, 0);
    }
    set_converted(l, in.to, in.result, value, flags, in.saturates);
}

void lift(Lifter& l, const op::F2I& in) {
    const auto [bytes, is_signed] = in.result;
    const Flags flags = float_flags(in.given.bytes == 4 ? in.denormals : Denormal::keep, in.round);
    const Ref source = float_of(l, in.b);
    Ref value = to_integer(in.round == Round::to_zero ? source : round_whole(source, flags),
                           bytes == 8 ? Type::b64 : Type::b32, is_signed);
    const uint64_t top = uint64_t{1} << (8 * bytes - 1);
    if (bytes < 4)
        value = is_signed ? value.with(Op::SMin, top - 1).with(Op::SMax, 0 - top) : value.with(Op::UMin, 2 * top - 1);
    // With 64 bits on either side, a NaN gives the top bit of a word or of two.
    if (bytes == 8 || (bytes == 4 && source.type() == Type::b64)) value = is_nan(source).select(top, value);
    if (bytes != 8) return l.set_integer(in.to, value);
    l.set_pair(in.to.reg, value);
    if (!in.to.sets_flags) return;
    const Ref is_zero = value.eq(0);
    l.set_flags(is_zero, value.slt(0));
}

void lift(Lifter& l, const op::I2F& in) {
    Builder& b = l.b;
    const auto [bytes, is_signed] = in.given;
    const Signs signs = in.b.source.signs;
    Ref source = l.integer(in.b);
    // A signed source changes its sign within its own size, so the least number stays what it is.
    if (is_signed && (signs.absolute || signs.negated)) {
        if (signs.absolute) source = b(Op::IAbs, {source});
        if (signs.negated) source = -source;
        if (bytes < 4) source = source.field(0, 8 * bytes, true);
    }
    // An unsigned one changes it after the conversion, which swaps up and down.
    const bool negates = !is_signed && signs.negated;
    const Round opposite = in.round == Round::up ? Round::down : in.round == Round::down ? Round::up : in.round;
    const Type type = in.result.bytes == 8 ? Type::b64 : Type::b32;
    const bool is_exact = 8 * bytes < width(type);
    const Flags flags = is_exact ? 0 : float_flags(Denormal::keep, negates ? opposite : in.round);
    Ref value = b.emit(is_signed ? Op::SToF : Op::UToF, type, {source}, 0, flags);
    if (negates) {
        const Ref negated = b(Op::FNeg, {value});
        value = source.eq(0).select(value, negated);
    }
    set_converted(l, in.to, in.result, value, float_flags(Denormal::keep, in.round), false);
}

void lift(Lifter& l, const op::I2I& in) {
    Builder& b = l.b;
    const Signs signs = in.b.source.signs;
    const uint32_t size = 8 * in.result.bytes;
    const Ref source = l.integer(in.b);
    const Ref was_negative = in.given.is_signed ? source.slt(0) : b.boolean(false);
    const Ref magnitude = in.given.is_signed ? b(Op::IAbs, {source}) : source;
    Ref value = signs.absolute ? magnitude : source;
    if (signs.negated) value = -value;
    if (in.saturates) {
        const Ref is_negative = (signs.absolute ? b.boolean(false) : was_negative) ^ b.boolean(signs.negated);
        const uint64_t most = low_mask(size - in.result.is_signed);
        const Ref below = in.result.is_signed ? -magnitude.with(Op::UMin, most + 1) : l.zero;
        value = is_negative.select(below, magnitude.with(Op::UMin, most));
    }
    // Only .SAT fills the upper bits with the sign.
    l.set_integer(in.to, value.field(0, size, in.result.is_signed && in.saturates));
}

}  // namespace dragoman::maxwell
