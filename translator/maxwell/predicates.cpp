// The condition code, comparisons and predicates.
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {

using namespace ir;

void Lifter::set_flags(Value is_zero, Value is_negative, Value carry, Value overflow) {
    b.write(zero_flag, is_zero);
    b.write(sign_flag, is_negative);
    b.write(carry_flag, carry);
    b.write(overflow_flag, overflow);
}

void Lifter::integer_result(Ref value, unsigned cc, bool extends) {
    if (bit(cc)) {
        const Ref is_zero = extends ? test_flag(zero_flag) : b.boolean(true);
        const Ref all_zero = is_zero & value.eq(0);
        set_flags(all_zero, value.slt(0));
    }
    result(value);
}

Ref Lifter::flags_test(uint32_t test) {
    if (test == 0 || test == 15) return b.boolean(test != 0);
    // The tests that also hold for a NaN are the opposites of those that do not.
    if (test >= unordered && test < 15) return ~flags_test(15 - test);
    const Ref z = test_flag(zero_flag);
    const Ref s = test_flag(sign_flag);
    const Ref o = test_flag(overflow_flag);
    const Ref c = test_flag(carry_flag);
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

Ref Lifter::combined(Ref left, Ref right, uint32_t how) {
    if (how == 0 && right == yes) return left;
    return left.with(std::array{Op::And, Op::Or, Op::Xor}[how], right);
}

void Lifter::set_both(Ref truth) {
    const Ref other = predicate(39);
    if (bits(0, 3) != pt) set_predicate(0, combined(~truth, other, bits(45, 2)));
    set_predicate(3, combined(truth, other, bits(45, 2)));
}

void Lifter::set_mask(Ref truth, bool as_float) {
    integer_result(combined(truth, predicate(39), bits(45, 2)).select(as_float ? 0x3f800000 : ~0U, 0));
}

Ref Lifter::integer_test(Ref x, Ref y) {
    const uint32_t holds = bits(49, 3);
    const uint32_t sign = bit(48) ? uint32_t{is_signed} : 0;
    if (!bit(43) || holds == 0 || holds == (less | equal | greater)) return x.compare(holds | sign, y);
    // .X goes on with the subtraction of the lower words, which left a carry unless it borrowed.
    const Ref borrows = ~test_flag(carry_flag);
    const Ref is_less = x.eq(y).select(borrows, x.compare(less | sign, y));
    const Ref was_equal = test_flag(zero_flag);
    const Ref is_equal = x.eq(y + borrows.select(1, 0)) & was_equal;
    // The tests that hold for `greater` are the opposites of those that do not.
    const uint32_t tested = holds & greater ? ~holds : holds;
    const Ref truth = !(tested & equal) ? is_less : tested & less ? is_less | is_equal : is_equal;
    return holds & greater ? ~truth : truth;
}

void Lifter::integer_set_predicate() {
    const Ref x = reg(8);
    set_both(integer_test(x, integer_b()));
}

void Lifter::integer_set() {
    const Ref x = reg(8);
    set_mask(integer_test(x, integer_b()), bit(44));
}

void Lifter::integer_choose() {
    const Ref truth = operand_c().compare(bits(49, 3) | (bit(48) ? uint32_t{is_signed} : 0), 0);
    const Ref x = reg(8);
    result(b.select(truth, x, integer_b()));
}

void Lifter::float_set_predicate() {
    const Ref x = with_sign(reg(8), 43, 7);
    set_both(b.fcmp(bits(48, 4), x, with_sign(float_b(), 6, 44), bit(47) ? flag::flush : 0));
}

void Lifter::float_set() {
    const Ref x = with_sign(reg(8), 43, 54);
    set_mask(b.fcmp(bits(48, 4), x, with_sign(float_b(), 53, 44), bit(55) ? flag::flush : 0), bit(52));
}

void Lifter::float_choose() {
    const Ref truth = b.fcmp(bits(48, 4), operand_c(), zero, bit(47) ? flag::flush : 0);
    const Ref x = reg(8);
    result(b.select(truth, x, float_b()));
}

void Lifter::double_set_predicate() {
    const Ref x = with_sign(get_pair(bits(8, 8)), 43, 7);
    set_both(b.fcmp(bits(48, 4), x, with_sign(double_b(), 6, 44)));
}

void Lifter::double_set() {
    const Ref x = with_sign(get_pair(bits(8, 8)), 43, 54);
    set_mask(b.fcmp(bits(48, 4), x, with_sign(double_b(), 53, 44)), bit(52));
}

Ref Lifter::predicates_test() {
    const Ref first = predicate(12);
    return combined(first, predicate(29), bits(24, 2));
}

void Lifter::predicates_set_predicate() {
    // The second result negates only the first operand.
    const Ref first = predicate(12);
    const Ref second = predicate(29);
    const Ref third = predicate(39);
    set_predicate(0, combined(combined(~first, second, bits(24, 2)), third, bits(45, 2)));
    set_predicate(3, combined(combined(first, second, bits(24, 2)), third, bits(45, 2)));
}

void Lifter::predicates_set() { set_mask(predicates_test(), bit(44)); }

void Lifter::flags_set_predicate() { set_both(flags_test(bits(8, 5))); }

void Lifter::flags_set() { set_mask(flags_test(bits(8, 5)), bit(44)); }

void Lifter::predicates_to_register() {
    const uint32_t shift = 8 * bits(41, 2);
    const Ref mask = (integer_b() & 0xff) << shift;
    Ref all = zero;
    for (uint32_t i = 0; i < (bit(40) ? 4U : 7U); ++i)
        all = all | b.read((bit(40) ? zero_flag : first_predicate) + i, Type::b1).select(1U << (shift + i), 0);
    const Ref kept = reg(8).with(Op::And, ~mask);
    result(kept | (all & mask));
}

void Lifter::register_to_predicates() {
    const Ref source = reg(8);
    const Ref mask = integer_b();
    for (uint32_t i = 0; i < (bit(40) ? 4U : 7U); ++i) {
        const uint32_t variable = (bit(40) ? zero_flag : first_predicate) + i;
        const Ref wanted = (mask & 1U << i).ne(0);
        const Ref value = (source & 1U << (8 * bits(41, 2) + i)).ne(0);
        b.write(variable, wanted.select(value, b.read(variable, Type::b1)));
    }
}

}  // namespace dragoman::maxwell
