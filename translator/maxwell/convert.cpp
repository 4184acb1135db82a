// Conversions. A size field is the logarithm of a number of bytes; the result's is at bit 8, the source's at bit 10.
#include "lower/floats.hpp"
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {

using namespace ir;

// A half is given as a float.
Ref Lifter::float_source() {
    const uint32_t size = bits(10, 2);
    if (size == 1)
        return with_sign(from_half(at.form == Form::immediate ? b.u32(bits(20, 16)) : integer_b(),
                                   at.form != Form::immediate && bit(41)),
                         45, 49);
    return with_sign(size == 3 ? double_b() : float_b(), 45, 49);
}

Ref Lifter::integer_source(bool is_signed) {
    const uint32_t size = bits(10, 2);
    if (size < 2) return integer_b().field(8 * bits(41, 2), 8 << size, is_signed);
    if (size == 2) return integer_b();
    // An immediate is the high word.
    return at.form == Form::immediate ? b.pack(zero, integer_b()) : double_b();
}

void Lifter::converted_result(Ref value, Flags flags, bool saturates) {
    if (bits(8, 2) != 1) return float_result(value, saturates, bit(47));
    const Ref half =
        saturates ? to_half(b(Op::FSaturate, {value}), flags) : with_half_nan(value, to_half(value, flags));
    if (bit(47)) float_result(from_half(half), false, true);
    result(half);
}

void Lifter::float_to_float() {
    const uint32_t to = bits(8, 2);
    const uint32_t from = bits(10, 2);
    // .FTZ is for 32-bit floats alone, and has no effect with a double on the other side.
    const Flags flush = bit(44) && from == 2 && to != 3 ? flag::flush : 0;
    const auto flags = static_cast<Flags>(bits(39, 2) | flush);
    Ref value = float_source();
    if (to == from) {
        if (bit(42)) value = round_whole(value, flags);
        if (!bit(42) && flush) value = flush_denormal(value);
    } else if (to == 3) {
        value = b.emit(Op::FConvert, Type::b64, {value});
    } else if (from == 3 && to == 2) {
        value = b.emit(Op::FConvert, Type::b32, {value}, 0, flags);
    } else if (from == 3) {
        // Rounded to odd, so that the second rounding is right.
        const Ref cut = b.emit(Op::FConvert, Type::b32, {value}, 0, flag::to_zero);
        value = cut | b.fcmp(less | greater, b.emit(Op::FConvert, Type::b64, {cut}), value).select(1, 0);
    }
    converted_result(value, flags, bit(50));
}

void Lifter::float_to_integer() {
    const uint32_t size = bits(8, 2);
    const bool is_signed = bit(12);
    const auto flags = static_cast<Flags>(bits(39, 2) | (bit(44) && bits(10, 2) == 2 ? flag::flush : 0));
    const Ref source = float_source();
    Ref value = to_integer(bits(39, 2) == flag::to_zero ? source : round_whole(source, flags),
                           size == 3 ? Type::b64 : Type::b32, is_signed);
    const uint64_t top = uint64_t{1} << ((8 << size) - 1);
    if (size < 2)
        value = is_signed ? value.with(Op::SMin, top - 1).with(Op::SMax, 0 - top) : value.with(Op::UMin, 2 * top - 1);
    // With 64 bits on either side, a NaN gives the top bit of a word or of two.
    if (size == 3 || (size == 2 && source.type() == Type::b64)) value = is_nan(source).select(top, value);
    if (size != 3) return integer_result(value);
    put_pair(bits(0, 8), value);
    if (!bit(47)) return;
    const Ref is_zero = value.eq(0);
    set_flags(is_zero, value.slt(0));
}

void Lifter::integer_to_float() {
    const bool is_signed = bit(13);
    const uint32_t size = bits(10, 2);
    Ref source = integer_source(is_signed);
    // A signed source changes its sign within its own size, so the least number stays what it is.
    if (is_signed && (bit(49) || bit(45))) {
        if (bit(49)) source = b(Op::IAbs, {source});
        if (bit(45)) source = -source;
        if (size < 2) source = source.field(0, 8 << size, true);
    }
    // An unsigned one changes it after the conversion, which swaps up and down.
    const bool negates = !is_signed && bit(45);
    const auto rounding = static_cast<Flags>(bits(39, 2));
    const Flags before_sign = negates && rounding % 3 != 0 ? rounding ^ 3 : rounding;
    const Type type = bits(8, 2) == 3 ? Type::b64 : Type::b32;
    const bool is_exact = size < (type == Type::b64 ? 3 : 2);
    Ref value = b.emit(is_signed ? Op::SToF : Op::UToF, type, {source}, 0, is_exact ? 0 : before_sign);
    if (negates) {
        const Ref negated = b(Op::FNeg, {value});
        value = source.eq(0).select(value, negated);
    }
    converted_result(value, rounding, false);
}

void Lifter::integer_to_integer() {
    const bool from_signed = bit(13);
    const bool to_signed = bit(12);
    const uint32_t size = 8U << bits(8, 2);
    const Ref source = integer_source(from_signed);
    const Ref was_negative = from_signed ? source.slt(0) : b.boolean(false);
    const Ref magnitude = from_signed ? b(Op::IAbs, {source}) : source;
    Ref value = bit(49) ? magnitude : source;
    if (bit(45)) value = -value;
    if (bit(50)) {
        const Ref is_negative = (bit(49) ? b.boolean(false) : was_negative) ^ b.boolean(bit(45));
        const uint64_t most = low_mask(size - to_signed);
        const Ref below = to_signed ? -magnitude.with(Op::UMin, most + 1) : zero;
        value = is_negative.select(below, magnitude.with(Op::UMin, most));
    }
    // Only .SAT fills the upper bits with the sign.
    integer_result(value.field(0, size, to_signed && bit(50)));
}

}  // namespace dragoman::maxwell
