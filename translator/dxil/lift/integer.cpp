// Operations on integers and on bits.
#include "dxil/lift/lifter.hpp"

namespace dragoman::dxil {
namespace {

Ref reverse_bits(Ref x) {
    ir::Builder& b = *x.builder;
    if (x.type() == b16) return (b(Op::BitReverse, {x.resize(b32)}) >> 16).resize(b16);
    if (x.type() == b32) return b(Op::BitReverse, {x});
    const Ref low = b(Op::BitReverse, {x.half(1)});
    return b.pack(low, b(Op::BitReverse, {x.half(0)}));
}

// These give 32 bits, and -1 if they find no bit.
Ref scan_bits(Op op, Ref x) {
    ir::Builder& b = *x.builder;
    if (x.type() != b64) return b(op, {x.resize(b32, op == Op::HighestSigned)});
    if (op == Op::HighestSigned) {
        x = x ^ x.sar(63);
        op = Op::HighestBit;
    }
    const Ref low = b(op, {x.half(0)});
    const Ref high = b(op, {x.half(1)});
    if (op == Op::BitCount) return low + high;
    return low.with(op == Op::LowestBit ? Op::UMin : Op::SMax, high | 32);
}

Ref first_from_top(Op op, Ref x) {
    const Ref bit = scan_bits(op, x);
    const Ref missing = bit.eq(none);
    return missing.select(none, x.builder->u32(ir::width(x.type()) - 1) - bit);
}

// Direct3D masks both to five bits, and a field ends with the word.
std::pair<Ref, Ref> first_and_count(Lifter& l) {
    const Ref first = l.word(1) & 31;
    const Ref count = l.word(0) & 31;
    return {first, count.with(Op::UMin, l.b.u32(32) - first)};
}

Ref masked_sum_of_differences(Ref reference, Ref source, Ref sum) {
    for (unsigned first = 0; first < 32; first += 8) {
        const Ref wanted = reference.field(first, 8);
        const Ref difference = (*sum.builder)(Op::IAbs, {wanted - source.field(first, 8)});
        sum = sum + wanted.eq(0).select(0, difference);
    }
    return sum;
}

Ref pack_bytes(Lifter& l) {
    const uint32_t mode = l.literal(0, 2);  // truncate, clamp to unsigned, clamp to signed
    Ref packed = l.b.u32(0);
    for (unsigned i = 0; i < 4; ++i) {
        Ref part = l.number(1 + i).resize(b32, true);
        if (mode != 0) part = part.with(Op::SMax, l.b.u32(mode == 1 ? 0 : -128U)).with(Op::SMin, mode == 1 ? 255 : 127);
        packed = i == 0 ? part : packed.insert(part, 8 * i, 8);
    }
    return packed;
}

void lift_with_several_results(Lifter& l) {
    if (l.opcode == Opcode::SplitDouble) return l.give({l.arg(0, b64).half(0), l.arg(0).half(1)});
    const Ref y = l.word(1);
    if (l.opcode == Opcode::Unpack4x8) {
        const ir::Type type = l.scalar_type(l.overload());
        if (type == b1) Lifter::mistyped();
        const auto byte = [&](unsigned i) { return y.field(8 * i, 8, l.literal(0, 1)).resize(type); };
        return l.give({byte(0), byte(1), byte(2), byte(3)});
    }
    const Ref x = l.word(0);
    switch (l.opcode) {
        case Opcode::IMul: return l.give({x.with(Op::SMulHigh, y), x * y});
        case Opcode::UMul: return l.give({x.with(Op::UMulHigh, y), x * y});
        case Opcode::UDiv: return l.give({divide_unsigned(Op::UDiv, x, y), divide_unsigned(Op::URem, x, y)});
        case Opcode::UAddc: return l.give({x + y, (x + y).ult(x)});
        default: return l.give({x - y, x.ult(y)});
    }
}

Ref reduce_vector(Lifter& l) {
    const uint32_t length = l.module.type_of(l.operands[0]).leaves;
    l.spend(length);
    Ref result = l.leaf(l.operands[0], 0);
    for (uint32_t i = 1; i < length; ++i)
        result = result.with(l.opcode == Opcode::VectorReduceAnd ? Op::And : Op::Or,
                             l.typed(l.leaf(l.operands[0], i), result.type()));
    return result;
}

Ref compute(Lifter& l) {
    if (l.opcode == Opcode::VectorReduceAnd || l.opcode == Opcode::VectorReduceOr) return reduce_vector(l);
    if (l.opcode == Opcode::Pack4x8) return pack_bytes(l);
    const Ref x = l.number(0);
    const auto like = [&](size_t index) { return l.arg(index, x.type()); };
    switch (l.opcode) {
        case Opcode::Bfrev: return reverse_bits(x);
        case Opcode::Countbits: return scan_bits(Op::BitCount, x);
        case Opcode::FirstbitLo: return scan_bits(Op::LowestBit, x);
        case Opcode::FirstbitHi: return first_from_top(Op::HighestBit, x);
        case Opcode::FirstbitSHi: return first_from_top(Op::HighestSigned, x);
        case Opcode::IMax: return x.with(Op::SMax, like(1));
        case Opcode::IMin: return x.with(Op::SMin, like(1));
        case Opcode::UMax: return x.with(Op::UMax, like(1));
        case Opcode::UMin: return x.with(Op::UMin, like(1));
        case Opcode::IMad:
        case Opcode::UMad: {
            const Ref product = x * like(1);
            return product + like(2);
        }
        case Opcode::Msad: {
            const Ref source = l.word(1);
            const Ref reference = l.typed(x, b32);
            return masked_sum_of_differences(reference, source, l.word(2));
        }
        case Opcode::Ibfe:
        case Opcode::Ubfe: {
            const auto [first, count] = first_and_count(l);
            return l.word(2).field(first, count, l.opcode == Opcode::Ibfe);
        }
        case Opcode::Bfi: {
            const auto [first, count] = first_and_count(l);
            return l.word(3).insert(l.word(2), first, count);
        }
        case Opcode::MakeDouble: return l.b.emit(Op::Pack, b64, {l.typed(x, b32), l.word(1)});
        case Opcode::Dot4AddI8Packed:
        case Opcode::Dot4AddU8Packed: {
            const bool is_signed = l.opcode == Opcode::Dot4AddI8Packed;
            Ref sum = l.typed(x, b32);
            if (l.shader.host.has(Feature::shaderIntegerDotProduct))
                return sum + l.b(is_signed ? Op::SDotBytes : Op::UDotBytes, {l.word(1), l.word(2)});
            for (unsigned first = 0; first < 32; first += 8) {
                const Ref factor = l.word(1).field(first, 8, is_signed);
                sum = sum + factor * l.word(2).field(first, 8, is_signed);
            }
            return sum;
        }
        default: return x;  // a bitcast
    }
}

}  // namespace

void lift_integer(Lifter& l) {
    const bool several = (l.opcode >= Opcode::IMul && l.opcode <= Opcode::USubb) || l.opcode == Opcode::SplitDouble ||
                         l.opcode == Opcode::Unpack4x8;
    several ? lift_with_several_results(l) : l.give(compute(l));
}

}  // namespace dragoman::dxil
