// Pairs of halves.
#include "lower/floats.hpp"
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

enum Swizzle : uint32_t { both, from_float, low_twice, high_twice };
enum Merge : uint32_t { pair, to_float, into_low, into_high };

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

}  // namespace

// `half` is `number` rounded, or `number` itself.
Ref Lifter::with_half_nan(Ref number, Ref half) { return is_nan(number).select(half_nan, half); }

Ref Lifter::packed_halves(Ref low, Ref high) {
    const Ref word = b.emit(Op::PackHalves, Type::b32, {b.vector({low, high})});
    const Ref first = with_half_nan(low, word & 0xffff);
    return first | with_half_nan(high, word >> 16) << 16;
}

struct Lifter::HalfOperands {
    Halves x;
    Halves y;
    Halves z;
    uint32_t zero_mode = 0;  // 1 for .FTZ, 2 for .FMZ

    Flags flags() const { return zero_mode != 0 ? flag::flush : 0; }
};

Lifter::Halves Lifter::halves(Ref word, uint32_t swizzle, bool negate, bool absolute) {
    if (swizzle == from_float) word = to_half(word, flag::to_zero | flag::flush);
    Halves parts;
    for (unsigned i = 0; i < 2; ++i) {
        const unsigned index = swizzle == both ? i : swizzle == high_twice;
        parts[i] = with_any_nan(word.half(index));
        if (absolute) parts[i] = b(Op::FAbs, {parts[i]});
        if (negate) parts[i] = b(Op::FNeg, {parts[i]});
    }
    return parts;
}

// Each form has its modifiers in other places.
Lifter::HalfOperands Lifter::half_operands() {
    const std::string_view name = at.row().name;
    const bool is_fma = name.starts_with("HFMA2");
    const bool is_product = name.starts_with("HMUL2");
    const bool is_wide = at.form == Form::none;
    const bool in_registers = at.form == Form::reg;
    HalfOperands in;
    if (is_fma || is_product) {
        in.zero_mode = bits(is_wide ? 55 : is_product ? 39 : in_registers ? 37 : 57, 2);
    } else {
        in.zero_mode = bits(name.starts_with("HSETP2")  ? 6
                            : name.starts_with("HSET2") ? (in_registers ? 50 : 54)
                            : is_wide                   ? 55
                                                        : 39,
                            1);
    }
    if (is_wide) {
        in.x = halves(reg(8), bits(53, 2), at.opcode == Opcode::HADD2_32I && bit(56), false);
        in.y = halves(wide_immediate(), both, false, false);
        if (is_fma) in.z = halves(reg(0), both, bit(52), false);
        return in;
    }
    in.x = halves(reg(8), bits(47, 2), !is_fma && at.opcode != Opcode::HMUL2 && bit(43), !is_fma && bit(44));
    switch (at.form) {
        case Form::reg: in.y = halves(reg(20), bits(28, 2), bit(31), !is_fma && bit(30)); break;
        case Form::bank:
            in.y = halves(bank_operand(), from_float, !is_product && bit(56),
                          !is_fma && at.opcode != Opcode::HSET2_c && bit(54));
            break;
        case Form::immediate:
            in.y = halves(b.u32(bits(20, 10) << 6 | bits(30, 9) << 22 | bits(56, 1) << 31), both, false, false);
            break;
        default: in.y = halves(reg(39), bits(53, 2), bit(56), false);
    }
    if (is_fma)
        in.z = halves(operand_c(),
                      in_registers                 ? bits(35, 2)
                      : at.form == Form::c_in_bank ? from_float
                                                   : bits(53, 2),
                      bit(in_registers ? 30 : 51), false);
    return in;
}

void Lifter::half_arithmetic(Op op) {
    HalfOperands in = half_operands();
    const bool saturates = at.opcode != Opcode::HFMA2_32I && bit(at.form == Form::reg ? 32 : 52);
    const Flags flags = in.flags();
    Halves out;
    for (size_t i = 0; i < 2; ++i) {
        if (in.zero_mode == 2) zero_wins(in.x[i], in.y[i], flags);
        out[i] = op == Op::FFma ? b(op, {in.x[i], in.y[i], in.z[i]}, flags) : b(op, {in.x[i], in.y[i]}, flags);
        out[i] = saturates ? b(Op::FSaturate, {out[i]}, flags) : with_half_nan(out[i], out[i]);
    }
    const uint32_t merge = at.form == Form::none ? pair : bits(49, 2);
    if (merge == to_float) return result(b.emit(Op::FConvert, Type::b32, {out[0]}));
    if (const unsigned kept = merge == into_low; merge != pair) out[kept] = reg(0).half(kept);
    result(b.pack(out[0], out[1]));
}

void Lifter::half_add() { half_arithmetic(Op::FAdd); }

void Lifter::half_multiply() { half_arithmetic(Op::FMul); }

void Lifter::half_fma() { half_arithmetic(Op::FFma); }

Lifter::Halves Lifter::half_tests(uint32_t relation) {
    const HalfOperands in = half_operands();
    const Ref other = predicate(39);
    Halves truths;
    for (size_t i = 0; i < 2; ++i)
        truths[i] = combined(b.fcmp(relation, in.x[i], in.y[i], in.flags()), other, bits(45, 2));
    return truths;
}

void Lifter::half_set() {
    const bool in_registers = at.form == Form::reg;
    const Halves truths = half_tests(bits(in_registers ? 35 : 49, 4));
    const uint32_t one = bit(in_registers ? 49 : 53) ? 0x3c00 : 0xffff;
    const Ref low = truths[0].select(one, 0);
    result(low | truths[1].select(one << 16, 0));
}

void Lifter::half_set_predicate() {
    const bool in_registers = at.form == Form::reg;
    Halves truths = half_tests(bits(in_registers ? 35 : 49, 4));
    if (bit(in_registers ? 49 : 53)) {
        truths[0] = truths[0] & truths[1];
        truths[1] = ~truths[0];
    }
    set_predicate(0, truths[1]);
    set_predicate(3, truths[0]);
}

}  // namespace dragoman::maxwell
