#include "lower/exact_floats/lowering.hpp"

#include <algorithm>

#include "lower/exact_floats/edges.hpp"
#include "lower/floats.hpp"

namespace dragoman::floats {
namespace {

using namespace ir;

bool is_multiply_add(Op op) { return info(op).family == Family::rounded; }

bool is_min_or_max(Op op) { return op == Op::FMin || op == Op::FMax || op == Op::FSaturate; }

bool keeps_denormals(const Inst& inst) { return !(inst.flags & (flag::flush | flag::any_denormals)); }

bool must_fuse(const Inst& inst) { return inst.op == Op::FFma && !(inst.flags & flag::reorder); }

Ref word_of(Ref half) { return half.builder->pack(half, half.builder->constant(Type::b16, 0)); }

}  // namespace

bool Lowering::needs_region(const Inst& inst) const {
    if (!is_multiply_add(inst.op) || (inst.type != Type::b32 && inst.type != Type::b64)) return false;
    const Unit& unit = units.of(inst.type);
    return !unit.rounds(inst.flags & flag::rounding) || (must_fuse(inst) && !unit.fuses) ||
           (keeps_denormals(inst) && !unit.keeps_denormals() && grains.meets_denormals(inst));
}

Value Lowering::flushed(const Inst& inst, Operands operands, size_t index) {
    if (!(inst.flags & flag::flush) || grains.is_normal(inst.args[index])) return operands[index];
    return flush_denormal(b.ref(operands[index]));
}

MultiplyAdd Lowering::terms_of(const Inst& inst, Operands operands) {
    MultiplyAdd terms{.x = b.ref(flushed(inst, operands, 0)),
                      .rounding = static_cast<Flags>(inst.flags & flag::rounding),
                      .host_fuses = units.of(inst.type).fuses};
    const Ref second = b.ref(flushed(inst, operands, 1));
    (inst.op == Op::FMul || inst.op == Op::FFma ? terms.y : terms.z) =
        inst.op == Op::FSub ? b(Op::FNeg, {second}) : second;
    if (inst.op == Op::FFma) terms.z = b.ref(flushed(inst, operands, 2));
    return terms;
}

// Whether a driver might pass an operand on untouched.
bool Lowering::may_be_folded_away(const Inst& inst) const {
    const Format format(program[inst.args[0]].type);
    const bool multiplies = inst.op != Op::FAdd && inst.op != Op::FSub;
    return is_min_or_max(inst.op) || std::ranges::any_of(program.operands(inst), [&](Value arg) {
               const uint64_t size = program.constant(arg).value_or(format.infinity) & (format.sign - 1);
               return size == 0 || (multiplies && size == format.one);
           });
}

bool Lowering::flushes_by_hand(const Inst& inst, Type type) const {
    if (!(inst.flags & flag::flush) || !grains.meets_denormals(inst)) return false;
    // A driver may compute with a constant itself, and never flushes then.
    const auto is_denormal_constant = [&](Value arg) { return program.is(arg, Op::Const) && !grains.is_normal(arg); };
    if (std::ranges::any_of(program.operands(inst), is_denormal_constant)) return true;
    // The order of zeros is told from the operands' bits.
    if (is_min_or_max(inst.op) && !host.has(Trait::orders_zeros)) return true;
    switch (units.of(inst.op == Op::FConvert ? Type::b32 : type).denormals) {
        case Unit::Denormals::flushed: return type == Type::b16 && !units.has_halves;
        case Unit::Denormals::flushed_unasked: return inst.op != Op::FCmp && may_be_folded_away(inst);
        default: return true;
    }
}

Value Lowering::lower(const Inst& inst, Operands operands, bool exact) {
    const Type type = float_type(program, inst);
    if (type == Type::none || inst.op == Op::FDot || inst.op == Op::PackHalves) return {};
    if (inst.op == Op::ToHalf) return round_to_half(b.ref(operands[0]), inst.flags);
    if (inst.op == Op::UnpackHalves)
        return exact && !units.of(Type::b16).keeps_denormals() ? unpack_halves(b.ref(operands[0])) : Value{};
    if (!exact || !flushes_by_hand(inst, type)) return lower_flushed(inst, operands, exact);

    std::array<Value, 3> normal;
    for (size_t i = 0; i < operands.size(); ++i) normal[i] = flushed(inst, operands, i);
    operands = std::span(normal).first(operands.size());
    Value result = lower_flushed(inst, operands, exact);
    if (!result) result = as_it_is(inst, operands);
    const bool may_be_denormal = is_multiply_add(inst.op) || inst.op == Op::FDiv || inst.op == Op::FRem ||
                                 inst.op == Op::FExp2 || (inst.op == Op::FConvert && inst.type == Type::b32);
    return may_be_denormal ? flush_denormal(b.ref(result)) : result;
}

// All but the flushing.
Value Lowering::lower_flushed(const Inst& inst, Operands operands, bool exact) {
    const Ref x = b.ref(operands[0]);
    const Ref y = operands.size() > 1 ? b.ref(operands[1]) : Ref{};
    const Flags rounding = inst.flags & flag::rounding;
    if (inst.op == Op::FConvert) return convert(inst, x, exact);
    if (inst.op == Op::UToF || inst.op == Op::SToF)
        return units.of(inst.type).rounds(rounding) ? Value{}
                                                    : integer_to_float(x, inst.op == Op::SToF, inst.type, rounding);

    const Unit& unit = units.of(x.type());
    if (is_multiply_add(inst.op) && !unit.rounds(rounding)) {
        if (x.type() == Type::b16) fail_at(inst.origin, "16-bit arithmetic can only round to nearest");
        Inst unflushed = inst;
        unflushed.flags = rounding;
        return compute_roughly(terms_of(unflushed, operands));
    }
    if (x.type() == Type::b64 && inst.family() == Family::to_whole && host.has(Trait::misrounds_doubles))
        return round_double(inst.op, x);
    if (!exact) return {};

    const bool loses_denormals = keeps_denormals(inst) && !unit.keeps_denormals() && grains.meets_denormals(inst);
    Value result;
    if (x.type() == Type::b16 && (loses_denormals || (must_fuse(inst) && !(unit.fuses && units.has_halves)))) {
        result = lower_halves(inst, operands);
    } else if (loses_denormals) {
        result = with_denormals(inst, x, y);
    }
    const auto may_be_zero = [&](Value arg) { return !b.ref(arg).constant() || magnitude(b.ref(arg)).constant() == 0; };
    const bool hides_order = is_min_or_max(inst.op) && !(inst.flags & (flag::reorder | flag::any_denormals)) &&
                             (result || !host.has(Trait::orders_zeros)) && std::ranges::all_of(operands, may_be_zero);
    if (hides_order) return with_ordered_zeros(inst.op, x, y, result ? b.ref(result) : as_it_is(inst, operands));
    return result;
}

// A float has more than twice a half's digits, so rounding a second time gives what rounding once would. That does
// not hold for a multiply-add, whose sum is therefore rounded to odd.
Value Lowering::lower_halves(const Inst& inst, Operands operands) {
    std::array<Value, 3> floats;
    for (size_t i = 0; i < operands.size(); ++i) floats[i] = unpack_halves(word_of(as_bits(b.ref(operands[i]))))[0];
    const Ref result = inst.op == Op::FFma ? sum_to_odd(b(Op::FMul, {floats[0], floats[1]}), b.ref(floats[2]))
                                           : b.emit(inst.op, inst.type == Type::b16 ? Type::b32 : inst.type,
                                                    std::span(floats).first(operands.size()), inst.imm);
    return inst.type == Type::b16 ? to_half_by_hand(result).half(0) : result;
}

Value Lowering::convert(const Inst& inst, Ref x, bool exact) {
    const Flags rounding = inst.flags & flag::rounding;
    const bool keeps = exact && keeps_denormals(inst);
    if (x.type() == Type::b16) {
        if (!keeps || units.of(Type::b16).keeps_denormals()) return {};
        const Ref single = unpack_halves(word_of(as_bits(x)))[0];
        return inst.type == Type::b32 ? single : widen(single, false);
    }
    if (inst.type == Type::b16) {
        if (!keeps && rounding == 0) return {};
        if (x.type() == Type::b64) {
            // Rounded to odd, so that the second rounding is right.
            const Ref cut = narrow(x, flag::to_zero, false);
            x = cut | b.fcmp(less | greater, widen(cut, false), x).select(1, 0);
        }
        return round_to_half(x, rounding).half(0);
    }
    const Unit& unit = units.of(Type::b32);
    const bool by_hand = keeps && !unit.keeps_denormals() && grains.meets_denormals(inst);
    if (inst.type == Type::b64) return by_hand ? widen(x, true) : Value{};
    return by_hand || !unit.rounds(rounding) ? narrow(x, rounding, by_hand) : Value{};
}

Ref Lowering::round_to_half(Ref x, Flags flags) {
    const Unit& unit = units.of(Type::b16);
    const Flags rounding = flags & flag::rounding;
    if (unit.keeps_denormals() && unit.rounding != Rounding::any && unit.rounds(rounding))
        return word_of(b.emit(Op::FConvert, Type::b16, {x}));
    if (!unit.keeps_denormals() || rounding != flag::to_zero) return to_half_by_hand(x, flags);
    // The host gives one of the two neighbours.
    const Ref half = b.emit(Op::PackHalves, Type::b32, {b.vector({x, b.f32(0)})});
    const Ref size = b(Op::FAbs, {from_half(half)});
    return half - b.fcmp(greater, size, b(Op::FAbs, {x})).select(1, 0);
}

Ref Lowering::unpack_halves(Ref word) {
    if (!units.of(Type::b16).keeps_denormals()) return unpack_halves_by_hand(word);
    return b.emit(Op::UnpackHalves, vector_of(Type::b32, 2), {word});
}

}  // namespace dragoman::floats
