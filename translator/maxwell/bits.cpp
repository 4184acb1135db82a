// Moves, logic, shifts and bit fields.
#include "maxwell/lifter.hpp"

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

}  // namespace

Ref Lifter::in_lanes(Ref value, uint32_t quad_mask) {
    if (quad_mask == 15) return value;
    const Ref moves = (b.u32(quad_mask) >> quad_lane() & 1).ne(0);
    return moves.select(value, reg(0));
}

void Lifter::move() { result(in_lanes(integer_b(), bits(39, 4))); }

void Lifter::move_wide() { result(in_lanes(wide_immediate(), bits(12, 4))); }

void Lifter::select() {
    const Ref x = reg(8);
    const Ref y = integer_b();
    result(b.select(predicate(39), x, y));
}

void Lifter::own_address() { result(b.u32(address_of_offset(shader, at.offset))); }

Ref Lifter::logic_of(uint32_t how, Ref x, Ref y) { return how == 3 ? y : combined(x, y, how); }

void Lifter::set_logic_predicate(Ref value, uint32_t test) {
    if (bits(48, 3) != pt) set_predicate(48, test < 2 ? b.boolean(test == 1) : test == 2 ? value.eq(0) : value.ne(0));
}

void Lifter::logic() {
    const Ref x = bit(39) ? ~reg(8) : reg(8);
    const Ref value = logic_of(bits(41, 2), x, bit(40) ? ~integer_b() : integer_b());
    set_logic_predicate(value, bits(44, 2));
    integer_result(value, 47, bit(43));
}

void Lifter::logic_wide() {
    const Ref x = bit(55) ? ~reg(8) : reg(8);
    integer_result(logic_of(bits(53, 2), x, b.u32(bit(56) ? ~bits(20, 32) : bits(20, 32))), 52, bit(57));
}

void Lifter::logic_three() {
    const bool in_registers = at.form == Form::reg;
    const Ref value = of_three(bits(in_registers ? 28 : 48, 8), {reg(8), integer_b(), reg(39)});
    if (in_registers) set_logic_predicate(value, bits(36, 2));
    integer_result(value, 47, bit(in_registers ? 38 : at.form == Form::bank ? 56 : 57));
}

void Lifter::shift_left() {
    if (bit(43)) refuse("what .X shifts in is not documented");
    const Ref x = reg(8);
    const Ref count = bit(39) ? integer_b() & 31 : integer_b();
    const Ref shifted = x << count;
    integer_result(count.ult(32).select(shifted, 0));
}

void Lifter::shift_right() {
    if (bits(43, 2) != 0) refuse("what .X shifts in is not documented");
    const Ref x = bit(40) ? b(Op::BitReverse, {reg(8)}) : reg(8);
    const Ref count = bit(39) ? integer_b() & 31 : integer_b();
    if (bit(48)) return integer_result(x.sar(count.with(Op::UMin, 31)));
    const Ref shifted = x >> count;
    integer_result(count.ult(32).select(shifted, 0));
}

// The high word of the pair, shifted by less than 32.
Ref Lifter::funnel_left(Ref low, Ref high, Ref count) {
    const Ref own = high << count;
    const Ref halved = low >> 1;
    return own | halved >> (count ^ 31);
}

void Lifter::funnel_shift() {
    const uint32_t limit = bits(37, 2) == 0 ? 32 : 64;
    const Ref given = at.form == Form::immediate ? b.u32(bits(20, 6)) : reg(20);
    const Ref count = bit(50) ? given & (limit - 1) : given.with(Op::UMin, limit);
    const Ref within = count & 31;
    const Ref in_first = count.ult(32);
    const Ref in_second = count.ult(64);
    const Ref low = reg(8);
    const Ref high = reg(39);
    const bool is_left = at.opcode == Opcode::SHF_l;
    const Ref fill = !is_left && bits(37, 2) == 3 ? high.sar(31) : zero;
    // The words from the one that the result starts in on, in the direction that bits come from.
    std::array words = is_left ? std::array{high, low, fill} : std::array{low, high, fill};
    if (!is_left && bit(48)) words = {high, fill, fill};
    const Ref near = in_first.select(words[0], in_second.select(words[1], fill));
    const Ref far = in_first.select(words[1], fill);
    integer_result(is_left ? funnel_left(far, near, within) : funnel_right(near, far, within), 47, bit(49));
}

void Lifter::extract_field() {
    const Ref x = bit(40) ? b(Op::BitReverse, {reg(8)}) : reg(8);
    const Ref control = integer_b();
    const Ref wanted = control.field(8, 8);
    // A signed field that starts past the top is the sign.
    const Ref first = (control & 0xff).with(Op::UMin, bit(48) ? 31 : 32);
    integer_result(x.field(first, wanted.with(Op::UMin, b.u32(32) - first), bit(48)));
}

void Lifter::insert_field() {
    const Ref x = reg(8);
    const Ref control = integer_b();
    const Ref wanted = control.field(8, 8);
    const Ref first = (control & 0xff).with(Op::UMin, 32);
    const Ref count = wanted.with(Op::UMin, b.u32(32) - first);
    integer_result(operand_c().insert(x, first, count));
}

void Lifter::leading_one() {
    const Ref place = b(bit(48) ? Op::HighestSigned : Op::HighestBit, {bit(40) ? ~integer_b() : integer_b()});
    if (!bit(41)) return integer_result(place);
    const Ref from_top = place ^ 31;
    integer_result(place.slt(0).select(place, from_top));
}

void Lifter::count_ones() { result(b(Op::BitCount, {bit(40) ? ~integer_b() : integer_b()})); }

void Lifter::permute() {
    const Ref low = reg(8);
    Ref selector = integer_b();
    const Ref high = operand_c();
    if (const uint32_t mode = bits(48, 4); mode != 0) {
        const auto& orders = byte_orders[mode - 1];
        const Ref first = (selector & 1) << 4;
        selector =
            (selector & 2).ne(0).select(orders[2] | orders[3] << 16, orders[0] | orders[1] << 16).field(first, 16);
    }
    Ref value = zero;
    for (uint32_t place = 0; place < 4; ++place) {
        const Ref digit = selector.field(4 * place, 4);
        const Ref word = (digit & 4).ne(0).select(high, low);
        const Ref byte = word.field((digit & 3) << 3, 8);
        const Ref spreads_sign = (digit & 8).ne(0);
        value = value | (spreads_sign == no ? byte : spreads_sign.select(byte.ugt(127).select(255, 0), byte))
                            << 8 * place;
    }
    result(value);
}

}  // namespace dragoman::maxwell
