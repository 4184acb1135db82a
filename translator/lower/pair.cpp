#include "lower/pair.hpp"

namespace dragoman::ir {

Sum add_carrying(Ref x, Ref y, Ref carry) {
    if (x.constant()) std::swap(x, y);
    const Ref partial = x + y;
    const Ref first = partial.ult(y);
    if (carry == no) return {partial, first};
    const Ref sum = partial + carry.select(1, 0);
    return {sum, first | (carry & sum.eq(0))};
}

Sum subtract_borrowing(Ref x, Ref y, Ref borrow) {
    if (borrow == no) return {x - y, x.ult(y)};
    const Ref difference = x - y;
    return {difference - borrow.select(1, 0), x.ult(y).with(Op::Or, borrow & x.eq(y))};
}

Pair add(Pair x, Pair y) {
    const Sum low = add_carrying(x.low, y.low, x.low.builder->boolean(false));
    const Ref high = x.high + y.high;
    return {low.value, high + low.carry.select(1, 0)};
}

Pair select(Ref condition, Pair x, Pair y) {
    return {condition.select(x.low, y.low), condition.select(x.high, y.high)};
}

Ref funnel(Ref high, Ref low, Ref count) {
    if (count.constant() == 0) return low;
    const Ref kept = low >> count;
    return kept | (count.constant() ? high << (-count & 31) : high << 1 << (count ^ 31));
}

Pair shift_left(Pair x, Ref count) {
    const Ref within = count & 31;
    const Ref low = x.low << within;
    const Ref high = (x.high << within).with(Op::Or, x.low >> 1 >> (within ^ 31));
    return select((count & 32).ne(0), {x.low.builder->u32(0), low}, {low, high});
}

Pair shift_right(Pair x, Ref count, bool is_signed) {
    const Ref within = count & 31;
    const Ref high = is_signed ? x.high.sar(within) : x.high >> within;
    const Ref fill = is_signed ? x.high.sar(31) : x.low.builder->u32(0);
    const Ref low = funnel(x.high, x.low, within);
    return select((count & 32).ne(0), {high, fill}, {low, high});
}

Ref lowest_bit(Pair x) {
    Builder& b = *x.low.builder;
    const Ref low = b(Op::LowestBit, {x.low});
    return low.with(Op::UMin, b(Op::LowestBit, {x.high}) | 32);
}

Ref count_bits(Pair x) {
    Builder& b = *x.low.builder;
    const Ref low = b(Op::BitCount, {x.low});
    return low + b(Op::BitCount, {x.high});
}

Ref compare(uint32_t relation, Pair x, Pair y) {
    const Ref by_low = x.low.compare(relation & ~is_signed, y.low);
    return x.high.eq(y.high).select(
        by_low, relation == equal ? x.low.builder->boolean(false) : x.high.compare(relation, y.high));
}

}  // namespace dragoman::ir
