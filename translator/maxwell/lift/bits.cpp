// Moves, logic, shifts and bit fields.
#include "maxwell/lift/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

// A function of two words, by its truth table: bit 2x + y.
Ref of_two(uint32_t table, Ref x, Ref y) {
    if (table & 1) return ~of_two(table ^ 15, x, y);
    switch (table >> 1) {
        case 0: return x.builder->u32(0);
        case 1: return ~x & y;
        case 2: return x & ~y;
        case 3: return x ^ y;
        case 4: return x & y;
        case 5: return y;
        case 6: return x;
        default: return x | y;
    }
}

// Of three, by bit 4x + 2y + z. Mostly one of them only joins a function of the other two.
Ref of_three(uint32_t table, std::array<Ref, 3> in) {
    for (int turn = 0;; ++turn) {
        const uint32_t when_set = table >> 4;
        const uint32_t when_clear = table & 15;
        const auto rest = [&](uint32_t part) { return of_two(part, in[1], in[2]); };
        if (when_set == when_clear) return rest(when_set);
        if (when_set == (when_clear ^ 15)) return in[0] ^ rest(when_clear);
        if (when_set == 15) return in[0] | rest(when_clear);
        if (when_clear == 0) return in[0] & rest(when_set);
        if (turn == 2) {
            const Ref base = rest(when_clear);
            return base ^ (in[0] & rest(when_set ^ when_clear));
        }
        uint32_t turned = 0;
        for (uint32_t i = 0; i < 8; ++i) turned |= (table >> i & 1) << ((i << 1 & 6) | i >> 2);
        table = turned;
        in = {in[1], in[2], in[0]};
    }
}

Ref funnel_right(Ref low, Ref high, Ref count) {
    const Ref own = low >> count;
    const Ref doubled = high << 1;
    return own | doubled << (count ^ 31);
}

// Which of the eight bytes goes to each place, a digit each, for a mode and the low two bits of the selector.
constexpr std::array<std::array<uint16_t, 4>, 6> byte_orders{{
    {0x3210, 0x4321, 0x5432, 0x6543},
    {0x5670, 0x6701, 0x7012, 0x0123},
    {0x0000, 0x1111, 0x2222, 0x3333},
    {0x3210, 0x3211, 0x3222, 0x3333},
    {0x0000, 0x1110, 0x2210, 0x3210},
    {0x1010, 0x3232, 0x1010, 0x3232},
}};

template <class Fields>
void move(Lifter& l, const Fields& in) {
    const Ref value = l.bits(in.b);
    if (in.quad_lanes == 15) return l.set(in.to.reg, value);
    const Ref moves = (l.b.u32(in.quad_lanes) >> quad_lane(l.b) & 1).ne(0);
    l.set(in.to.reg, moves.select(value, l.get(in.to.reg)));
}

template <class Fields>
void set_tested(Lifter& l, const Fields& in, Ref value) {
    using enum PredicateTest;
    if (in.tested != pt)
        l.set_predicate(in.tested, in.test == is_zero       ? value.eq(0)
                                   : in.test == is_not_zero ? value.ne(0)
                                                            : l.b.boolean(in.test == PredicateTest::always));
    l.set_integer(in.to, value, in.extends);
}

template <class Fields>
Ref shift_count(Lifter& l, const Fields& in) {
    if (in.extends) l.refuse("what .X shifts in is not documented");
    return in.wraps ? l.bits(in.count) & 31 : l.bits(in.count);
}

template <class Fields>
Ref maybe_reversed(Lifter& l, const Fields& in) {
    return in.reverses ? l.b(Op::BitReverse, {l.bits(in.a)}) : l.bits(in.a);
}

// The first bit is in the operand's low byte, and the count in the next. The field is cut off at the top of the word.
std::pair<Ref, Ref> field_of(Lifter& l, const Input& operand, uint32_t last_start) {
    const Ref control = l.bits(operand);
    const Ref wanted = control.field(8, 8);
    const Ref first = (control & 0xff).with(Op::UMin, last_start);
    return {first, wanted.with(Op::UMin, l.b.u32(32) - first)};
}

}  // namespace

Ref funnel_left(Ref low, Ref high, Ref count) {
    const Ref own = high << count;
    const Ref halved = low >> 1;
    return own | halved >> (count ^ 31);
}

void lift(Lifter& l, const op::MOV& in) { move(l, in); }

void lift(Lifter& l, const op::MOV32I& in) { move(l, in); }

void lift(Lifter& l, const op::SEL& in) {
    const Ref x = l.bits(in.a);
    const Ref y = l.bits(in.b);
    l.set(in.to.reg, l.get(in.takes_a).select(x, y));
}

void lift(Lifter& l, const op::LEPC& in) { l.set(in.to.reg, l.b.u32(address_of_offset(l.shader, l.b.origin))); }

void lift(Lifter& l, const op::LOP& in) {
    const Ref x = l.integer(in.a);
    set_tested(l, in, combined(x, l.integer(in.b), in.operation));
}

void lift(Lifter& l, const op::LOP32I& in) {
    const Ref x = l.integer(in.a);
    l.set_integer(in.to, combined(x, l.integer(in.b), in.operation), in.extends);
}

void lift(Lifter& l, const op::LOP3& in) {
    set_tested(l, in, of_three(in.table, {l.bits(in.a), l.bits(in.b), l.bits(in.c)}));
}

void lift(Lifter& l, const op::SHL& in) {
    const Ref x = l.bits(in.a);
    const Ref count = shift_count(l, in);
    const Ref shifted = x << count;
    l.set_integer(in.to, count.ult(32).select(shifted, 0));
}

void lift(Lifter& l, const op::SHR& in) {
    const Ref x = maybe_reversed(l, in);
    const Ref count = shift_count(l, in);
    if (in.is_signed) return l.set_integer(in.to, x.sar(count.with(Op::UMin, 31)));
    const Ref shifted = x >> count;
    l.set_integer(in.to, count.ult(32).select(shifted, 0));
}

void lift(Lifter& l, const op::SHF& in) {
    const uint32_t limit = in.type == op::SHF::b32 ? 32 : 64;
    const Ref given = l.bits(in.count);
    const Ref count = in.wraps ? given & (limit - 1) : given.with(Op::UMin, limit);
    const Ref within = count & 31;
    const Ref in_first = count.ult(32);
    const Ref in_second = count.ult(64);
    const Ref low = l.bits(in.low);
    const Ref high = l.bits(in.high);
    const Ref fill = !in.is_left && in.type == op::SHF::s64 ? high.sar(31) : l.zero;
    // The words from the one that the result starts in on, in the direction that bits come from.
    std::array words = in.is_left ? std::array{high, low, fill} : std::array{low, high, fill};
    if (!in.is_left && in.gives_high) words = {high, fill, fill};
    const Ref near = in_first.select(words[0], in_second.select(words[1], fill));
    const Ref far = in_first.select(words[1], fill);
    l.set_integer(in.to, in.is_left ? funnel_left(far, near, within) : funnel_right(near, far, within), in.extends);
}

void lift(Lifter& l, const op::BFE& in) {
    const Ref x = maybe_reversed(l, in);
    // A signed field that starts past the top is the sign.
    const auto [first, count] = field_of(l, in.field, in.is_signed ? 31 : 32);
    l.set_integer(in.to, x.field(first, count, in.is_signed));
}

void lift(Lifter& l, const op::BFI& in) {
    const Ref x = l.bits(in.a);
    const auto [first, count] = field_of(l, in.field, 32);
    l.set_integer(in.to, l.bits(in.base).insert(x, first, count));
}

void lift(Lifter& l, const op::FLO& in) {
    const Ref place = l.b(in.is_signed ? Op::HighestSigned : Op::HighestBit, {l.integer(in.b)});
    if (!in.from_top) return l.set_integer(in.to, place);
    const Ref from_top = place ^ 31;
    l.set_integer(in.to, place.slt(0).select(place, from_top));
}

void lift(Lifter& l, const op::POPC& in) { l.set(in.to.reg, l.b(Op::BitCount, {l.integer(in.b)})); }

void lift(Lifter& l, const op::PRMT& in) {
    const Ref low = l.bits(in.low);
    Ref selector = l.bits(in.selector);
    const Ref high = l.bits(in.high);
    if (in.mode != 0) {
        const auto& orders = byte_orders[in.mode - 1];
        const Ref first = (selector & 1) << 4;
        selector =
            (selector & 2).ne(0).select(orders[2] | orders[3] << 16, orders[0] | orders[1] << 16).field(first, 16);
    }
    Ref value = l.zero;
    for (uint32_t place = 0; place < 4; ++place) {
        const Ref digit = selector.field(4 * place, 4);
        const Ref word = (digit & 4).ne(0).select(high, low);
        const Ref byte = word.field((digit & 3) << 3, 8);
        const Ref spreads_sign = (digit & 8).ne(0);
        value = value | (spreads_sign == no ? byte : spreads_sign.select(byte.ugt(127).select(255, 0), byte))
                            << 8 * place;
    }
    l.set(in.to.reg, value);
}

}  // namespace dragoman::maxwell
