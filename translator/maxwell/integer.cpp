// Integer sums.
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {

using namespace ir;

// The adder takes the complement of a negated operand, and a carry of 1 with it. With .X the carry is the flag instead.
Ref Lifter::sum(Addend x, Addend y, SumOptions options) {
    const bool plus_one = x.negated && y.negated;
    if (plus_one) x.negated = y.negated = false;
    if (x.negated) std::swap(x, y);
    const Ref carry_in = options.extends ? test_flag(carry_flag) : b.boolean(plus_one || y.negated);
    const bool subtracts = y.negated && !options.extends;
    const auto second = [&] { return y.negated ? ~y.value : y.value; };
    Ref total = subtracts ? x.value - y.value : x.value + second();
    if (!subtracts && carry_in != no) total = total + carry_in.select(1, 0);
    if (!options.sets_flags && !options.saturates) return total;

    const Ref first_changed = x.value ^ total;
    const Ref overflow = (first_changed & (second() ^ total)).slt(0);
    const Ref wrapped = total;
    if (options.saturates) total = overflow.select(x.value.sar(31) ^ 0x7fffffff, total);
    if (!options.sets_flags) return total;
    Ref carry = subtracts ? x.value.compare(greater | equal, y.value) : wrapped.ult(x.value);
    if (!subtracts && carry_in != no) carry = carry | (carry_in & wrapped.eq(x.value));
    Ref is_zero = total.eq(0);
    if (options.extends) is_zero = is_zero & test_flag(zero_flag);
    set_flags(is_zero, total.slt(0), carry, overflow);
    return total;
}

void Lifter::add() {
    const Ref x = reg(8);
    result(sum({x, bit(49)}, {integer_b(), bit(48)}, {bit(43), bit(47), bit(50)}));
}

void Lifter::add_wide() {
    const Ref x = reg(8);
    result(sum({x, bit(56)}, {wide_immediate(), bit(55)}, {bit(53), bit(52), bit(54)}));
}

// IADD3 is two adders in a row. That of A + B keeps its carry in the overflow flag, and the one that adds C in the
// carry flag. With .X each takes its own carry in again.
void Lifter::add_three() {
    const bool in_registers = at.form == Form::reg;
    const bool extends = bit(48);
    const uint32_t shift = in_registers ? bits(37, 2) : 0;
    const auto part = [&](Ref value, unsigned first) {
        const uint32_t half = in_registers ? bits(first, 2) : 0;
        return half == 0 ? value : value.field(16 * (half - 1), 16);
    };
    // The sum so far, and what the present adder has carried beyond 32 bits.
    Ref total = zero;
    Ref carries = zero;
    const bool counts = bit(47) || shift == 1;
    const auto take = [&](Ref value, bool negated) {
        const Ref before = total;
        const bool subtracts = negated && !extends;
        total = subtracts ? total - value : total + (negated ? ~value : value);
        if (counts)
            carries = carries + (subtracts ? before.compare(greater | equal, value) : total.ult(before)).select(1, 0);
    };
    take(part(reg(8), 35), bit(51));
    take(part(integer_b(), 33), bit(50));
    if (extends) take(test_flag(overflow_flag).select(1, 0), false);
    if (shift == 1) total = (total >> 16).insert(carries - (bits(51, 1) + bits(50, 1)), 16, 16);
    if (shift == 2) total = total << 16;
    const Ref first_carries = shift == 0 ? carries : zero;
    // -0 - 0 carries twice, and leaves the second adder room for one of them.
    carries = bit(51) && bit(50) ? first_carries >> 1 : zero;
    take(part(reg(39), 31), bit(49));
    if (extends) take(test_flag(carry_flag).select(1, 0), false);
    integer_result(total, 47, extends);
    if (!bit(47)) return;
    b.write(overflow_flag, first_carries.ne(0));
    b.write(carry_flag, carries.ne(0));
}

void Lifter::scaled_add() {
    const Ref x = reg(8) << bits(39, 5);
    result(sum({x, bit(49)}, {integer_b(), bit(48)}, {.sets_flags = bit(47)}));
}

void Lifter::scaled_add_wide() {
    const Ref x = reg(8) << bits(53, 5);
    result(sum({x}, {wide_immediate()}, {.sets_flags = bit(52)}));
}

// The predicate tells LD and ST early which window an address is in. They look for themselves here.
void Lifter::address_low() {
    const Ref x = reg(8) << bits(39, 5);
    result(sum({x, bit(45)}, {integer_b()}, {bit(46), bit(47)}));
    set_predicate(48, yes);
}

void Lifter::address_high() {
    const bool in_registers = at.form == Form::reg;
    const Ref low = reg(8);
    const Ref high = reg(39);
    const Ref x = funnel_left(low, high, b.u32(bits(in_registers ? 28 : 51, 5)));
    result(sum({x, bit(in_registers ? 37 : 56)}, {integer_b()}, {bit(in_registers ? 38 : 57), bit(47)}));
    set_predicate(48, yes);
}

void Lifter::extreme() {
    const Ref x = reg(8);
    const Ref y = integer_b();
    const Ref least = predicate(39);
    const uint32_t place = bits(43, 2);
    if (place == 0) {
        const auto with = [&](bool is_least) {
            return x.with(bit(48) ? (is_least ? Op::SMin : Op::SMax) : is_least ? Op::UMin : Op::UMax, y);
        };
        if (const auto known = least.constant()) return integer_result(with(*known != 0));
        const Ref smaller = with(true);
        return integer_result(least.select(smaller, with(false)));
    }
    // From the highest word down, the condition code says whether there was a tie so far, and if not, which was less.
    const Ref was_tie = place == 3 ? b.boolean(true) : test_flag(zero_flag);
    const Ref is_less_here = place == 3 && bit(48) ? x.slt(y) : x.ult(y);
    const Ref is_less = was_tie.select(is_less_here, test_flag(sign_flag));
    result((is_less ^ least).select(y, x));
    if (bit(47)) set_flags(was_tie & x.eq(y), is_less);
}

}  // namespace dragoman::maxwell
