#include "passes/word_pairs.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

Pair pick(Ref condition, Pair x, Pair y) { return {condition.pick(x.low, y.low), condition.pick(x.high, y.high)}; }

Pair negated_if(Ref condition, Pair x) {
    const Ref zero = condition.builder->u32(0);
    return pick(condition, compute_pair(Op::ISub, {zero, zero}, x), x);
}

// The bits that cross over move in two steps, since a word cannot be shifted by 32.
Pair shifted(Op op, Pair x, Ref count) {
    const Ref part = count & 31;
    const Ref is_far = (count & 32).ne(0);
    const Ref zero = count.builder->u32(0);
    const Ref rest = part ^ 31;
    if (op == Op::Shl) {
        const Ref crossing = x.low >> 1 >> rest;
        const Pair near{x.low << part, x.high << part | crossing};
        return pick(is_far, {zero, near.low}, near);
    }
    const Ref crossing = x.high << 1 << rest;
    const Pair near{x.low >> part | crossing, x.high.with(op, part)};
    return pick(is_far, {near.high, op == Op::Sar ? x.high.sar(31) : zero}, near);
}

}  // namespace

Pair compute_pair(Op op, Pair x, Pair y) {
    switch (op) {
        case Op::IAdd: {
            const Ref low = x.low + y.low;
            const Ref carry = low.ult(x.low).pick(1, 0);
            return {low, x.high + y.high + carry};
        }
        case Op::ISub: {
            const Ref borrow = x.low.ult(y.low).pick(1, 0);
            return {x.low - y.low, x.high - y.high - borrow};
        }
        case Op::IMul: {
            const std::array terms{x.low.with(Op::UMulHigh, y.low), x.low * y.high, x.high * y.low};
            return {x.low * y.low, terms[0] + terms[1] + terms[2]};
        }
        case Op::IAbs: return negated_if(x.high.slt(0), x);
        case Op::UMin: return pick(compare_pairs(less, x, y), x, y);
        case Op::UMax: return pick(compare_pairs(greater, x, y), x, y);
        case Op::SMin: return pick(compare_pairs(less | is_signed, x, y), x, y);
        case Op::SMax: return pick(compare_pairs(greater | is_signed, x, y), x, y);
        case Op::And:
        case Op::Or:
        case Op::Xor: return {x.low.with(op, y.low), x.high.with(op, y.high)};
        case Op::Not: return {~x.low, ~x.high};
        case Op::Shl:
        case Op::Shr:
        case Op::Sar: return shifted(op, x, y.low);
        default: return {};
    }
}

Ref compare_pairs(uint32_t relation, Pair x, Pair y) {
    const Ref by_low = x.low.compare(relation & ~uint32_t{is_signed}, y.low);
    return x.high.eq(y.high).pick(by_low, x.high.compare(relation, y.high));
}

Ref pair_to_float(Pair x, bool is_signed) {
    Builder& b = *x.low.builder;
    const Ref sign = x.high & (is_signed ? 0x80000000 : 0);
    x = negated_if(sign.ne(0), x);
    // The leading 32 bits, the last of which also says whether any were dropped.
    const Ref excess = b(Op::HighestBit, {x.high}) + 1;
    const Ref leading = shifted(Op::Shr, x, excess).low;
    const Ref differs = shifted(Op::Shl, {leading, b.u32(0)}, excess).low.ne(x.low);
    const Ref dropped = x.high.ne(0) & differs;
    const Ref rounded = b.emit(Op::UToF, Type::b32, {leading | dropped.pick(1, 0)});
    return (rounded + (excess << 23)) | sign;
}

Pair float_to_pair(Ref x, bool is_signed) {
    Builder& b = *x.builder;
    const Ref exponent = x.field(23, 8);
    // With its point above bit 63, the mantissa only ever moves down.
    const Ref distance = b.u32(127 + 63) - exponent;
    const Pair size = shifted(Op::Shr, {b.u32(0), x << 8 | 0x80000000}, distance);
    const Pair whole = pick(exponent.ult(127), {b.u32(0), b.u32(0)}, size);
    return is_signed ? negated_if(x.slt(0), whole) : whole;
}

}  // namespace dragoman::passes
