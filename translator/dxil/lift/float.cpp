// Operations on floats.
#include "dxil/lift/lifter.hpp"
#include "lower/floats.hpp"

namespace dragoman::dxil {
namespace {

// By the bits, which no driver's fast arithmetic can argue away.
Ref classify(Opcode opcode, Ref x) {
    const unsigned width = ir::width(x.type());
    const uint64_t smallest_normal = uint64_t{1} << (width == 16 ? 10 : width == 32 ? 23 : 52);
    const uint64_t infinity = low_mask(width - 1) & ~(smallest_normal - 1);
    const Ref size = x & low_mask(width - 1);
    switch (opcode) {
        case Opcode::IsNaN: return size.ugt(infinity);
        case Opcode::IsInf: return size.eq(infinity);
        case Opcode::IsFinite: return size.ult(infinity);
        default: return (size - smallest_normal).ult(infinity - smallest_normal);
    }
}

Ref multiply_add(Lifter& l, Ref x, Ref y, Ref z) {
    const ir::Flags flags = l.float_flags(x.type());
    if (flags & ir::flag::reorder) return l.b(Op::FFma, {x, y, z}, flags);
    return l.b(Op::FAdd, {l.b(Op::FMul, {x, y}, flags), z}, flags);
}

// The factors of one side, and then those of the other.
Ref dot(Lifter& l, std::span<const ir::Value> parts) {
    const size_t count = parts.size() / 2;
    const ir::Type type = l.b.program[parts[0]].type;
    for (const ir::Value part : parts) l.typed(l.b.ref(part), type);
    if (type == b1) Lifter::mistyped();
    const ir::Flags flags = l.float_flags(type);
    if ((flags & ir::flag::relaxed) == ir::flag::relaxed && count >= 2 && count <= 4) {
        const Ref left = l.b.vector(parts.first(count));
        return l.b.emit(Op::FDot, type, {left, l.b.vector(parts.subspan(count))}, 0, flags);
    }
    Ref sum = l.b(Op::FMul, {parts[0], parts[count]}, flags);
    for (size_t i = 1; i < count; ++i) sum = multiply_add(l, l.b.ref(parts[i]), l.b.ref(parts[count + i]), sum);
    return sum;
}

Ref dot_of_scalars(Lifter& l) {
    std::array<ir::Value, 8> parts;
    for (size_t i = 0; i < l.operands.size(); ++i) parts[i] = l.arg(i);
    return dot(l, std::span(parts).first(l.operands.size()));
}

Ref dot_of_vectors(Lifter& l) {
    const uint32_t length = std::max(l.module.type_of(l.operands[0]).leaves, 1U);
    l.spend(length);
    std::vector<ir::Value> parts;
    for (const uint32_t operand : l.operands)
        for (uint32_t i = 0; i < length; ++i) parts.push_back(l.leaf(operand, i));
    return dot(l, parts);
}

Ref compute_float(Lifter& l) {
    ir::Builder& b = l.b;
    const Ref x = l.number(0);
    const auto unary = [&](Op op) { return l.float_operation(op, x.type(), x); };
    const auto single = [&](Op op) {
        if (x.type() == b64) Lifter::mistyped();
        return unary(op);
    };
    switch (l.opcode) {
        case Opcode::FAbs: return b(Op::FAbs, {x}, l.denormal_flags(x.type()) & ir::flag::any_denormals);
        case Opcode::Saturate: return unary(Op::FSaturate);
        case Opcode::Cos: return single(Op::FCos);
        case Opcode::Sin: return single(Op::FSin);
        case Opcode::Tan: return single(Op::FTan);
        case Opcode::Acos: return single(Op::FAcos);
        case Opcode::Asin: return single(Op::FAsin);
        case Opcode::Atan: return single(Op::FAtan);
        case Opcode::Hcos: return single(Op::FCosh);
        case Opcode::Hsin: return single(Op::FSinh);
        case Opcode::Htan: return single(Op::FTanh);
        case Opcode::Exp: return single(Op::FExp2);
        case Opcode::Log: return single(Op::FLog2);
        case Opcode::Frc: return unary(Op::FFract);
        case Opcode::Sqrt: return unary(Op::FSqrt);
        case Opcode::Rsqrt: return unary(Op::FRsqrt);
        case Opcode::Round_ne: return unary(Op::FRound);
        case Opcode::Round_ni: return unary(Op::FFloor);
        case Opcode::Round_pi: return unary(Op::FCeil);
        case Opcode::Round_z: return unary(Op::FTrunc);
        case Opcode::FMax: return l.float_operation(Op::FMax, x.type(), x, l.arg(1, x.type()));
        case Opcode::FMin: return l.float_operation(Op::FMin, x.type(), x, l.arg(1, x.type()));
        case Opcode::FMad: {
            const Ref y = l.arg(1, x.type());
            return multiply_add(l, x, y, l.arg(2, x.type()));
        }
        case Opcode::Fma: return b(Op::FFma, {x, l.arg(1, x.type()), l.arg(2, x.type())});
        case Opcode::Dot2:
        case Opcode::Dot3:
        case Opcode::Dot4: return dot_of_scalars(l);
        case Opcode::Dot2AddHalf: {
            const auto factor = [&](size_t index) { return l.widen(l.number(index), {Type::Kind::floating}, false); };
            const std::array parts{factor(1), factor(2), factor(3), factor(4)};
            return multiply_add(l, parts[1], parts[3], multiply_add(l, parts[0], parts[2], l.typed(x, b32)));
        }
        case Opcode::DerivCoarseX: return derivative(l, x, false, false);
        case Opcode::DerivCoarseY: return derivative(l, x, true, false);
        case Opcode::DerivFineX: return derivative(l, x, false, true);
        case Opcode::DerivFineY: return derivative(l, x, true, true);
        case Opcode::LegacyF32ToF16: return ir::to_half(l.typed(x, b32), ir::flag::to_zero);
        case Opcode::LegacyF16ToF32: return ir::from_half(l.typed(x, b32));
        case Opcode::LegacyDoubleToFloat: return b.emit(Op::FConvert, b32, {l.typed(x, b64)}, 0, l.denormal_flags(b32));
        case Opcode::LegacyDoubleToSInt32: return ir::to_integer(x, b32, true);
        case Opcode::LegacyDoubleToUInt32: return ir::to_integer(x, b32, false);
        default: return classify(l.opcode, x);
    }
}

}  // namespace

void lift_float(Lifter& l) { l.give(l.opcode == Opcode::FDot ? dot_of_vectors(l) : compute_float(l)); }

}  // namespace dragoman::dxil
