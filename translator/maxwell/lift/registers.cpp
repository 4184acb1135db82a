#include "maxwell/lift/registers.hpp"

namespace dragoman::maxwell {

using namespace ir;

Ref Registers::get_pair(uint32_t number) {
    const Ref low = get(number);
    return b.pack(low, get(number + 1));
}

void Registers::set_pair(uint32_t number, Ref value) {
    set(number, value.half(0));
    set(number + 1, value.half(1));
}

Ref Registers::other_bits(const Input& source) {
    return source.kind == Input::Kind::bank ? banks.read(b, {source.bank, source.value}) : b.u32(source.value);
}

// An immediate is the high word, and so is an odd word of a bank.
Ref Registers::bits_of_pair(const Input& source) {
    if (source.kind == Input::Kind::reg) return get_pair(source.value);
    const Ref first = other_bits(source);
    if (source.kind == Input::Kind::immediate || source.value % 8 != 0) return b.pack(zero, first);
    return b.pack(first, banks.read(b, {source.bank, source.value + 4}));
}

Ref Registers::integer(const Part& part) {
    if (part.bit_count == 64) return bits_of_pair(part.source);
    const Ref word = bits(part.source);
    return part.bit_count == 32 ? word : word.field(part.first_bit, part.bit_count, part.is_signed);
}

Ref Registers::get(Predicate predicate) {
    if (predicate.number == pt) return b.boolean(!predicate.negated);
    const Ref plain = b.read(variable::first_predicate + predicate.number, Type::b1);
    return predicate.negated ? ~plain : plain;
}

void Registers::set_flags(Value is_zero, Value is_negative, Value carry, Value overflow) {
    b.write(variable::zero_flag, is_zero);
    b.write(variable::sign_flag, is_negative);
    b.write(variable::carry_flag, carry);
    b.write(variable::overflow_flag, overflow);
}

void Registers::set_integer(Dest to, Ref value, bool extends) {
    if (to.sets_flags) {
        const Ref was_zero = extends ? flag(variable::zero_flag) : b.boolean(true);
        const Ref is_zero = was_zero & value.eq(0);
        set_flags(is_zero, value.slt(0));
    }
    set(to.reg, value);
}

void Registers::set_rare_float(Dest to, Ref value, bool saturates) {
    if (saturates)
        value = b(Op::FSaturate, {value},
                  info(b.program[value].op).is_float ? b.program[value].flags & ir::flag::flush : 0);
    if (to.sets_flags) {
        const Ref none = b.constant(value.type(), 0);
        const Ref is_zero = b.fcmp(equal | unordered, value, none);
        set_flags(is_zero, b.fcmp(less | unordered, value, none));
    }
    value.type() == Type::b64 ? set_pair(to.reg, value) : set(to.reg, value);
}

Ref Registers::test_flags(uint32_t test) {
    if (test == 0 || test == always) return b.boolean(test != 0);
    // The tests that also hold for a NaN are the opposites of those that do not.
    if (test >= unordered && test < always) return ~test_flags(always - test);
    const Ref z = flag(variable::zero_flag);
    const Ref s = flag(variable::sign_flag);
    const Ref o = flag(variable::overflow_flag);
    const Ref c = flag(variable::carry_flag);
    switch (test) {
        // A NaN sets both zero and sign, which no number does.
        case less: return (s & ~z) ^ o;
        case equal: return z & ~s;
        case less | equal: return s ^ (z | o);
        case greater: return ~(z | (s ^ o));
        case less | greater: return ~z;
        case greater | equal: return ~(s ^ o);
        case less | equal | greater: return ~(z & s);
        case 0x10: return ~o;
        case 0x11: return ~c;
        case 0x12: return ~s;
        case 0x13: return z | ~c;
        case 0x14: return c & ~z;
        case 0x15: return s;
        case 0x16: return c;
        case 0x17: return o;
        // After VOTE.VTG, the CSM_ and FCSM_ tests ask whether the clipper accepts all of the warp's primitives (TA),
        // rejects all (TR) or neither (MX). The code may skip work in the first two cases, so the third always serves.
        case 0x1a:
        case 0x1d: return b.boolean(true);
        case 0x1e: return s | z;
        case 0x1f: return ~(s | z);
        default: return b.boolean(false);
    }
}

}  // namespace dragoman::maxwell
