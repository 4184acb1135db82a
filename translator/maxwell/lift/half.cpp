// Pairs of halves.
#include "lower/floats.hpp"
#include "maxwell/lift/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;
using HalfPair = std::array<Ref, 2>;

constexpr uint32_t half_nan = 0x7fff;  // the only one that the hardware makes

// Arithmetic treats all NaNs alike, so a chain of halves pays for with_half_nan() only at its end.
Ref with_any_nan(Ref half) {
    Builder& b = *half.builder;
    const Inst select = b.program[half];
    if (select.op != Op::Select || b.program.constant(select.args[1]) != half_nan) return half;
    const Inst& test = b.program[select.args[0]];
    const bool tests_nan =
        test.op == Op::FCmp && test.imm == unordered && test.args[0] == select.args[2] && test.args[1] == test.args[0];
    return tests_nan ? b.ref(select.args[2]) : half;
}

HalfPair halves_of(Lifter& l, const Halves& operand) {
    Ref word = l.bits(operand.source);
    if (operand.swizzle == Swizzle::from_float) word = to_half(word, flag::to_zero | flag::flush);
    HalfPair parts;
    for (unsigned i = 0; i < 2; ++i) {
        const unsigned index = operand.swizzle == Swizzle::both ? i : operand.swizzle == Swizzle::high_twice;
        parts[i] = l.with_signs(with_any_nan(word.half(index)), operand.source.signs);
    }
    return parts;
}

struct HalfResult {
    Dest to;
    Denormal denormals;
    bool saturates = false;
    Merge merge = Merge::pair;
};

void compute(Lifter& l, Op op, const HalfResult& result, std::initializer_list<Halves> operands) {
    Builder& b = l.b;
    std::array<HalfPair, 3> in;
    for (size_t i = 0; i < operands.size(); ++i) in[i] = halves_of(l, operands.begin()[i]);
    auto& [x, y, z] = in;
    const Flags flags = float_flags(result.denormals);
    HalfPair out;
    for (size_t i = 0; i < 2; ++i) {
        if (result.denormals == Denormal::flush_and_zero_wins) zero_wins(x[i], y[i], flags);
        out[i] = op == Op::FFma ? b(op, {x[i], y[i], z[i]}, flags) : b(op, {x[i], y[i]}, flags);
        out[i] = result.saturates ? b(Op::FSaturate, {out[i]}, flags) : with_half_nan(out[i], out[i]);
    }
    if (result.merge == Merge::to_float) return l.set(result.to.reg, b.emit(Op::FConvert, Type::b32, {out[0]}));
    if (const unsigned kept = result.merge == Merge::into_low; result.merge != Merge::pair)
        out[kept] = l.get(result.to.reg).half(kept);
    l.set(result.to.reg, b.pack(out[0], out[1]));
}

template <class Fields>
HalfPair compare_halves(Lifter& l, const Fields& in) {
    const HalfPair x = halves_of(l, in.a);
    const HalfPair y = halves_of(l, in.b);
    const Ref other = l.get(in.other);
    HalfPair truths;
    for (size_t i = 0; i < 2; ++i)
        truths[i] = combined(l.b.fcmp(in.relation, x[i], y[i], float_flags(in.denormals)), other, in.join);
    return truths;
}

}  // namespace

Ref with_half_nan(Ref number, Ref half) { return is_nan(number).select(half_nan, half); }

Ref packed_halves(Ref low, Ref high) {
    Builder& b = *low.builder;
    const Ref word = b.emit(Op::PackHalves, Type::b32, {b.vector({low, high})});
    const Ref first = with_half_nan(low, word & 0xffff);
    return first | with_half_nan(high, word >> 16) << 16;
}

void lift(Lifter& l, const op::HADD2& in) {
    compute(l, Op::FAdd, {in.to, in.denormals, in.saturates, in.merge}, {in.a, in.b});
}

void lift(Lifter& l, const op::HADD2_32I& in) {
    compute(l, Op::FAdd, {in.to, in.denormals, in.saturates}, {in.a, in.b});
}

void lift(Lifter& l, const op::HMUL2& in) {
    compute(l, Op::FMul, {in.to, in.denormals, in.saturates, in.merge}, {in.a, in.b});
}

void lift(Lifter& l, const op::HMUL2_32I& in) {
    compute(l, Op::FMul, {in.to, in.denormals, in.saturates}, {in.a, in.b});
}

void lift(Lifter& l, const op::HFMA2& in) {
    compute(l, Op::FFma, {in.to, in.denormals, in.saturates, in.merge}, {in.a, in.b, in.c});
}

void lift(Lifter& l, const op::HFMA2_32I& in) { compute(l, Op::FFma, {in.to, in.denormals}, {in.a, in.b, in.c}); }

void lift(Lifter& l, const op::HSET2& in) {
    const HalfPair truths = compare_halves(l, in);
    const uint32_t one = in.as_float ? 0x3c00 : 0xffff;
    const Ref low = truths[0].select(one, 0);
    l.set(in.to.reg, low | truths[1].select(one << 16, 0));
}

void lift(Lifter& l, const op::HSETP2& in) {
    HalfPair truths = compare_halves(l, in);
    if (in.joins_halves) {
        truths[0] = truths[0] & truths[1];
        truths[1] = ~truths[0];
    }
    l.set_predicate(in.to_high, truths[1]);
    l.set_predicate(in.to_low, truths[0]);
}

}  // namespace dragoman::maxwell
