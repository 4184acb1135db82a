// Pairs of halves. They are computed as halves where the host has those and may treat denormals as it likes, and
// otherwise as floats, rounded by hand.
#include "ir/floats.hpp"
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

enum Swizzle : uint32_t { both, from_float, low_twice, high_twice };
enum Merge : uint32_t { pair, to_float, into_low, into_high };

constexpr uint32_t half_nan = 0x7fff;  // the only one that the hardware makes

// A sum whose second rounding, to a half, gives what one would have: if it is inexact, its last bit is odd.
Ref odd_sum(Ref x, Ref y) {
    Builder& b = *x.builder;
    const Ref total = b(Op::FAdd, {x, y}, flag::flush);
    const Ref lost = sum_error(x, y, total, flag::flush);
    const Ref inexact = b.fcmp(less | greater, lost, b.u32(0), flag::flush);
    return inexact.pick((total - ((total ^ lost) >> 31)) | 1, total);
}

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
Ref Lifter::with_half_nan(Ref number, Ref half) { return is_nan(number).pick(half_nan, half); }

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
};

Lifter::Halves Lifter::halves(Ref word, uint32_t swizzle, bool negate, bool absolute, bool flush) {
    const bool is_native = host.has(Feature::shaderFloat16) && !wants_exact_floats(program, host);
    if (swizzle == from_float) word = to_half(word, flag::to_zero | flag::flush);
    Halves parts;
    for (unsigned i = 0; i < 2; ++i) {
        const unsigned index = swizzle == both ? i : swizzle == high_twice;
        Ref source = word;
        if (flush && !is_native) {
            const Ref is_small = (word & 0x7c00U << 16 * index).eq(0);
            source = is_small.pick(word & 0x80008000, word);
        }
        parts[i] = is_native ? with_any_nan(source.half(index)) : from_half(source, index);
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
    const bool flush = in.zero_mode != 0;
    if (is_wide) {
        in.x = halves(reg(8), bits(53, 2), at.opcode == Opcode::HADD2_32I && bit(56), false, flush);
        in.y = halves(wide_immediate(), both, false, false, flush);
        if (is_fma) in.z = halves(reg(0), both, bit(52), false, flush);
        return in;
    }
    in.x = halves(reg(8), bits(47, 2), !is_fma && at.opcode != Opcode::HMUL2 && bit(43), !is_fma && bit(44), flush);
    switch (at.form) {
        case Form::reg: in.y = halves(reg(20), bits(28, 2), bit(31), !is_fma && bit(30), flush); break;
        case Form::bank:
            in.y = halves(bank_operand(), from_float, !is_product && bit(56),
                          !is_fma && at.opcode != Opcode::HSET2_c && bit(54), flush);
            break;
        case Form::immediate:
            in.y = halves(b.u32(bits(20, 10) << 6 | bits(30, 9) << 22 | bits(56, 1) << 31), both, false, false, flush);
            break;
        default: in.y = halves(reg(39), bits(53, 2), bit(56), false, flush);
    }
    if (is_fma)
        in.z = halves(operand_c(),
                      in_registers                 ? bits(35, 2)
                      : at.form == Form::c_in_bank ? from_float
                                                   : bits(53, 2),
                      bit(in_registers ? 30 : 51), false, flush);
    return in;
}

void Lifter::half_arithmetic(Op op) {
    HalfOperands in = half_operands();
    const bool is_native = in.x[0].type() == Type::b16;
    const bool saturates = at.opcode != Opcode::HFMA2_32I && bit(at.form == Form::reg ? 32 : 52);
    // As floats, halves and their products are no denormals.
    const Flags flags = !is_native || in.zero_mode != 0 ? flag::flush : 0;
    Halves out;
    for (size_t i = 0; i < 2; ++i) {
        if (in.zero_mode == 2) zero_wins(in.x[i], in.y[i], flags);
        Ref value = op != Op::FFma ? b(op, {in.x[i], in.y[i]}, flags)
                    : is_native    ? b(op, {in.x[i], in.y[i], in.z[i]}, flags)
                                   : odd_sum(b(Op::FMul, {in.x[i], in.y[i]}, flags), in.z[i]);
        if (saturates) value = b(Op::FSaturate, {value}, flags);
        const Ref number = value;
        if (!is_native) value = to_half(value);
        if (!is_native && in.zero_mode != 0) {
            const Ref sign = value & 0x8000;
            value = (value & 0x7c00).eq(0).pick(sign, value);
        }
        out[i] = saturates ? value : with_half_nan(number, value);
    }
    const uint32_t merge = at.form == Form::none ? pair : bits(49, 2);
    if (merge == to_float) return result(is_native ? b.emit(Op::FConvert, Type::b32, {out[0]}) : from_half(out[0]));
    if (const unsigned kept = merge == into_low; merge != pair)
        out[kept] = is_native ? reg(0).half(kept) : reg(0).field(16 * kept, 16);
    result(is_native ? b.pack(out[0], out[1]) : out[0] | out[1] << 16);
}

void Lifter::half_add() { half_arithmetic(Op::FAdd); }

void Lifter::half_multiply() { half_arithmetic(Op::FMul); }

void Lifter::half_fma() { half_arithmetic(Op::FFma); }

Lifter::Halves Lifter::half_tests(uint32_t relation) {
    const HalfOperands in = half_operands();
    const Ref other = predicate(39);
    Halves truths;
    for (size_t i = 0; i < 2; ++i)
        truths[i] = combined(b.fcmp(relation, in.x[i], in.y[i], flag::flush), other, bits(45, 2));
    return truths;
}

void Lifter::half_set() {
    const bool in_registers = at.form == Form::reg;
    const Halves truths = half_tests(bits(in_registers ? 35 : 49, 4));
    const uint32_t one = bit(in_registers ? 49 : 53) ? 0x3c00 : 0xffff;
    const Ref low = truths[0].pick(one, 0);
    result(low | truths[1].pick(one << 16, 0));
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
