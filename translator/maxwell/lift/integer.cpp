// Integer sums, products and extremes.
#include "maxwell/lift/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

Addend addend(Lifter& l, const Input& source) { return {l.bits(source), source.signs.negated}; }

template <class Fields>
Ref product(Lifter& l, const Fields& in) {
    const Ref x = l.bits(in.a);
    const Ref y = l.bits(in.b);
    if (!in.high) return x * y;
    if (in.signs.a == in.signs.b) return x.with(in.signs.a ? Op::SMulHigh : Op::UMulHigh, y);
    const Ref plain = x.with(Op::UMulHigh, y);
    return plain - (in.signs.a ? x.sar(31) & y : y.sar(31) & x);
}

template <class Fields>
void add(Lifter& l, const Fields& in) {
    const Addend x = addend(l, in.a);
    l.set(in.to.reg, sum(l, x, addend(l, in.b), {in.minus.plus_one, in.extends, in.to.sets_flags, in.saturates}));
}

// The predicate tells LD and ST early which window an address is in. They look for themselves here.
template <class Fields>
void add_to_address(Lifter& l, const Fields& in, Ref scaled) {
    l.set(in.to.reg, sum(l, {scaled, in.a.signs.negated}, addend(l, in.b),
                         {.extends = in.extends, .sets_flags = in.to.sets_flags}));
    l.set_predicate(in.window, yes);
}

}  // namespace

// The adder takes the complement of a negated operand, and a carry of 1 with it. With .X the carry is the flag instead.
Ref sum(Registers& l, Addend x, Addend y, SumOptions options) {
    if (x.negated) std::swap(x, y);
    const Ref carry_in = options.extends ? l.flag(variable::carry_flag) : l.b.boolean(options.plus_one || y.negated);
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
    if (options.extends) is_zero = is_zero & l.flag(variable::zero_flag);
    l.set_flags(is_zero, total.slt(0), carry, overflow);
    return total;
}

void lift(Lifter& l, const op::IADD& in) { add(l, in); }

void lift(Lifter& l, const op::IADD32I& in) { add(l, in); }

// IADD3 is two adders in a row. That of A + B keeps its carry in the overflow flag, and the one that adds C in the
// carry flag. With .X each takes its own carry in again.
void lift(Lifter& l, const op::IADD3& in) {
    // The sum so far, and what the present adder has carried beyond 32 bits.
    Ref total = l.zero;
    Ref carries = l.zero;
    const bool counts = in.to.sets_flags || in.shift == op::IADD3::right;
    const auto take = [&](Ref value, bool negated) {
        const Ref before = total;
        const bool subtracts = negated && !in.extends;
        total = subtracts ? total - value : total + (negated ? ~value : value);
        if (counts)
            carries = carries + (subtracts ? before.compare(greater | equal, value) : total.ult(before)).select(1, 0);
    };
    const uint32_t negated_count = uint32_t{in.a.source.signs.negated} + in.b.source.signs.negated;
    take(l.integer(in.a), in.a.source.signs.negated);
    take(l.integer(in.b), in.b.source.signs.negated);
    if (in.extends) take(l.flag(variable::overflow_flag).select(1, 0), false);
    if (in.shift == op::IADD3::right) {
        const Ref beyond = carries - negated_count;
        total = (total >> 16).insert(beyond, 16, 16);
    }
    if (in.shift == op::IADD3::left) total = total << 16;
    const Ref first_carries = in.shift == op::IADD3::none ? carries : l.zero;
    // -0 - 0 carries twice, and leaves the second adder room for one of them.
    carries = negated_count == 2 ? first_carries >> 1 : l.zero;
    take(l.integer(in.c), in.c.source.signs.negated);
    if (in.extends) take(l.flag(variable::carry_flag).select(1, 0), false);
    l.set_integer(in.to, total, in.extends);
    if (!in.to.sets_flags) return;
    l.b.write(variable::overflow_flag, first_carries.ne(0));
    l.b.write(variable::carry_flag, carries.ne(0));
}

void lift(Lifter& l, const op::ISCADD& in) {
    const Addend x{l.bits(in.a) << in.shift, in.minus.first};
    l.set(in.to.reg, sum(l, x, addend(l, in.b), {.plus_one = in.minus.plus_one, .sets_flags = in.to.sets_flags}));
}

void lift(Lifter& l, const op::ISCADD32I& in) {
    const Addend x{l.bits(in.a) << in.shift};
    l.set(in.to.reg, sum(l, x, addend(l, in.b), {.sets_flags = in.to.sets_flags}));
}

void lift(Lifter& l, const op::LEA& in) { add_to_address(l, in, l.bits(in.a) << in.shift); }

void lift(Lifter& l, const op::LEA_hi& in) {
    const Ref low = l.bits(in.a);
    const Ref high = l.bits(in.a_high);
    add_to_address(l, in, funnel_left(low, high, l.b.u32(in.shift)));
}

void lift(Lifter& l, const op::IMNMX& in) {
    const Ref x = l.bits(in.a);
    const Ref y = l.bits(in.b);
    const Ref least = l.get(in.least);
    if (in.word == op::IMNMX::only) {
        const auto with = [&](bool is_least) {
            return x.with(in.is_signed ? (is_least ? Op::SMin : Op::SMax) : is_least ? Op::UMin : Op::UMax, y);
        };
        if (const auto known = least.constant()) return l.set_integer(in.to, with(*known != 0));
        const Ref smaller = with(true);
        return l.set_integer(in.to, least.select(smaller, with(false)));
    }
    // From the highest word down, the condition code says whether there was a tie so far, and if not, which was less.
    const bool is_first = in.word == op::IMNMX::high;
    const Ref was_tie = is_first ? l.b.boolean(true) : l.flag(variable::zero_flag);
    const Ref is_less_here = is_first && in.is_signed ? x.slt(y) : x.ult(y);
    const Ref is_less = was_tie.select(is_less_here, l.flag(variable::sign_flag));
    l.set(in.to.reg, (is_less ^ least).select(y, x));
    if (in.to.sets_flags) l.set_flags(was_tie & x.eq(y), is_less);
}

void lift(Lifter& l, const op::IMUL& in) { l.set_integer(in.to, product(l, in)); }

void lift(Lifter& l, const op::IMUL32I& in) { l.set_integer(in.to, product(l, in)); }

void lift(Lifter& l, const op::IMAD& in) {
    const Addend x{product(l, in), in.minus.first};
    l.set(in.to.reg, sum(l, x, addend(l, in.c), {in.minus.plus_one, in.extends, in.to.sets_flags, in.saturates}));
}

void lift(Lifter& l, const op::IMAD32I& in) {
    const Addend x{product(l, in), in.minus.first};
    l.set(in.to.reg, sum(l, x, addend(l, in.c), {.plus_one = in.minus.plus_one, .sets_flags = in.to.sets_flags}));
}

void lift(Lifter& l, const op::IMADSP& in) {
    const auto part = [&](const Input& source, uint32_t type) {
        const uint32_t size = type / 2;
        return l.bits(source).field(size == 3 ? 16 : 0, std::array{32, 24, 16, 16}[size], type % 2 == 1);
    };
    const Ref x = part(in.a, in.a_type);
    const Ref y = part(in.b, in.b_type);
    const Ref z = part(in.c, in.c_type);
    l.set(in.to.reg, sum(l, {x * y}, {z}, {.sets_flags = in.to.sets_flags}));
}

void lift(Lifter& l, const op::XMAD& in) { l.products.lift(in); }

}  // namespace dragoman::maxwell
