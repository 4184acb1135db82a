#include "passes/word_pairs.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

Pair negated_if(Ref condition, Pair x) {
    const Ref zero = condition.builder->u32(0);
    return select(condition, compute_pair(Op::ISub, {zero, zero}, x), x);
}

}  // namespace

Pair compute_pair(Op op, Pair x, Pair y) {
    switch (op) {
        case Op::IAdd: return add(x, y);
        case Op::ISub: {
            const Ref borrow = x.low.ult(y.low).select(1, 0);
            return {x.low - y.low, x.high - y.high - borrow};
        }
        case Op::IMul: {
            const std::array terms{x.low.with(Op::UMulHigh, y.low), x.low * y.high, x.high * y.low};
            return {x.low * y.low, terms[0] + terms[1] + terms[2]};
        }
        case Op::IAbs: return negated_if(x.high.slt(0), x);
        case Op::UMin: return select(compare(less, x, y), x, y);
        case Op::UMax: return select(compare(greater, x, y), x, y);
        case Op::SMin: return select(compare(less | is_signed, x, y), x, y);
        case Op::SMax: return select(compare(greater | is_signed, x, y), x, y);
        case Op::And:
        case Op::Or:
        case Op::Xor: return {x.low.with(op, y.low), x.high.with(op, y.high)};
        case Op::Not: return {~x.low, ~x.high};
        case Op::Shl: return shift_left(x, y.low);
        case Op::Shr:
        case Op::Sar: return shift_right(x, y.low, op == Op::Sar);
        default: return {};
    }
}

Ref pair_to_float(Pair x, bool is_signed) {
    Builder& b = *x.low.builder;
    const Ref sign = x.high & (is_signed ? 0x80000000 : 0);
    x = negated_if(sign.ne(0), x);
    // The leading 32 bits, the last of which also says whether any were dropped.
    const Ref excess = b(Op::HighestBit, {x.high}) + 1;
    const Ref leading = shift_right(x, excess, false).low;
    const Ref differs = shift_left({leading, b.u32(0)}, excess).low.ne(x.low);
    const Ref dropped = x.high.ne(0) & differs;
    const Ref rounded = b.emit(Op::UToF, Type::b32, {leading | dropped.select(1, 0)});
    return (rounded + (excess << 23)) | sign;
}

Pair float_to_pair(Ref x, bool is_signed) {
    Builder& b = *x.builder;
    const Ref exponent = x.field(23, 8);
    // With its point above bit 63, the mantissa only ever moves down.
    const Ref distance = b.u32(127 + 63) - exponent;
    const Pair size = shift_right({b.u32(0), x << 8 | 0x80000000}, distance, false);
    const Pair whole = select(exponent.ult(127), {b.u32(0), b.u32(0)}, size);
    return is_signed ? negated_if(x.slt(0), whole) : whole;
}

}  // namespace dragoman::passes
