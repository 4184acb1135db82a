// LLVM's own arithmetic, under Direct3D's rules, and its instructions on aggregates.
#include "dxil/decoder/bitstream.hpp"
#include "dxil/lift/lifter.hpp"
#include "lower/floats.hpp"

namespace dragoman::dxil {
namespace {

constexpr unsigned first_integer_predicate = 32;

[[gnu::always_inline]] inline Ref float_binary(Lifter& l, Ref x, Ref y) {
    static constexpr Op ops[] = {Op::FAdd, Op::FSub, Op::FMul, Op::Undef, Op::FDiv, Op::Undef, Op::FRem};
    const ir::Inst& first = l.b.program[x];
    const ir::Type type = first.type;
    const Op op = l.instruction->detail < std::size(ops) ? ops[l.instruction->detail] : Op::Undef;
    if (op == Op::Undef || type == b1) Lifter::mistyped();
    const bool negates =
        op == Op::FSub && first.op == Op::Const && first.constant() == uint64_t{1} << (ir::width(type) - 1);
    if (negates && l.denormal_flags(type) != ir::flag::flush) return l.b(Op::FNeg, {y}, l.denormal_flags(type));
    return l.float_operation(op, type, x, y);
}

// SPIR-V's division has undefined behaviour for 0, and for -1 if it overflows. Direct3D only leaves the value open.
Ref divide_signed(Op op, Ref dividend, Ref divisor) {
    const Ref is_trivial = (divisor + 1).ult(2);
    const Ref result = dividend.with(op, is_trivial.select(1, divisor));
    const Ref negated = op == Op::SDiv ? -dividend : result;
    return is_trivial.select(divisor.eq(0).select(~uint64_t{0}, negated), result);
}

Ref integer_binary(Binary kind, Ref x, Ref y) {
    const auto count = [&] {
        const unsigned last_bit = ir::width(y.type()) - 1;
        return y.type() == b32 && y.builder->program[y].nonzero_bits <= last_bit ? y : y & last_bit;
    };
    switch (kind) {
        case Binary::add: return x + y;
        case Binary::sub: return x - y;
        case Binary::mul: return x * y;
        case Binary::udiv: return divide_unsigned(Op::UDiv, x, y);
        case Binary::sdiv: return divide_signed(Op::SDiv, x, y);
        case Binary::urem: return divide_unsigned(Op::URem, x, y);
        case Binary::srem: return divide_signed(Op::SRem, x, y);
        case Binary::shl: return x << count();
        case Binary::lshr: return x >> count();
        case Binary::ashr: return x.sar(count());
        case Binary::bit_and: return x & y;
        case Binary::bit_or: return x | y;
        default: return x ^ y;
    }
}

[[gnu::always_inline]] inline Ref binary(Lifter& l, const Type& type, Ref x, Ref y) {
    const auto kind = static_cast<Binary>(l.instruction->detail);
    if (type.kind == Type::Kind::floating) return float_binary(l, x, y);
    if (x.type() != b1 || kind >= Binary::bit_and) return integer_binary(kind, x, y);
    if (kind > Binary::mul) fail("DXIL has no division or shift of booleans");
    return kind == Binary::mul ? x & y : x ^ y;
}

Ref compare(Lifter& l, Ref x, Ref y) {
    const unsigned predicate = l.instruction->detail;
    if (predicate < 16) {
        // LLVM's four bits are: equal, greater, less, unordered.
        if (predicate == 0 || predicate == 15) return l.b.boolean(predicate != 0);
        if (x.type() == b1) Lifter::mistyped();
        return l.b.fcmp((predicate & 3) << 1 | (predicate >> 2 & 1) | (predicate & ir::unordered), x, y,
                        l.denormal_flags(x.type()));
    }
    constexpr uint32_t orders[] = {ir::greater, ir::greater | ir::equal, ir::less, ir::less | ir::equal};
    const unsigned which = predicate - first_integer_predicate;
    if (which >= 10) corrupt("there is no such comparison");
    const bool is_signed = which >= 6;
    if (x.type() == b1 && which < 2) return which == 0 ? ~(x ^ y) : x ^ y;
    if (x.type() == b1) x = x.resize(b32, is_signed), y = y.resize(b32, is_signed);
    if (which < 2) return which == 0 ? x.eq(y) : x.ne(y);
    return x.compare(orders[(which - 2) % 4] | (is_signed ? ir::is_signed : 0U), y);
}

Ref cast(Lifter& l, const Type& type, Ref x) {
    const auto kind = static_cast<Cast>(l.instruction->detail);
    const ir::Type to = l.scalar_type(type);
    const bool is_signed = kind == Cast::sext || kind == Cast::fptosi || kind == Cast::sitofp;
    switch (kind) {
        case Cast::trunc:
        case Cast::zext:
        case Cast::sext: return x.resize(to, is_signed);
        case Cast::fptoui:
        case Cast::fptosi:
            if (x.type() == b1) Lifter::mistyped();
            return ir::to_integer(x, to == b1 ? b32 : to, is_signed).resize(to);
        case Cast::uitofp:
        case Cast::sitofp:
            if (to == b1) Lifter::mistyped();
            if (x.type() == b1) return x.select(l.b.float_constant(to, is_signed ? -1 : 1), 0);
            return l.b.emit(is_signed ? Op::SToF : Op::UToF, to, {x});
        case Cast::fptrunc:
        case Cast::fpext:
            if (to == b1 || x.type() == b1) Lifter::mistyped();
            if (x.type() == to) return x;
            return l.b.emit(Op::FConvert, to, {x}, 0, l.denormal_flags(std::min(to, x.type())));
        case Cast::bitcast: return x;
        default: fail("DXIL has no casts between pointers and integers");
    }
}

// `operand(n)` gives a scalar, or the same member of each vector.
template <class Operand>
Ref compute(Lifter& l, const Type& type, const Operand& operand) {
    const Ref x = operand(0);
    switch (l.instruction->code) {
        case Code::binary: return binary(l, type, x, l.typed(operand(1), x.type()));
        case Code::compare: return compare(l, x, l.typed(operand(1), x.type()));
        case Code::cast: return cast(l, type, x);
        default: {
            const Ref if_true = operand(1);
            const Ref condition = l.typed(x, b1);
            return l.b.select(condition, if_true, l.typed(operand(2), if_true.type()));
        }
    }
}

void compute_composite(Lifter& l, const Type& type) {
    const Code code = l.instruction->code;
    if (code == Code::cast && type.kind == Type::Kind::pointer)
        return l.give(l.get(l.operands[0], Slot::Kind::pointer));
    if (code == Code::select && l.get(l.operands[1]).kind >= Slot::Kind::pointer) {
        Slot chosen = l.get(l.operands[1]);
        const Slot other = l.get(l.operands[2], chosen.kind);
        if (chosen.object != other.object) Lifter::mixes_objects();
        chosen.non_uniform |= other.non_uniform;
        const Ref first = l.use(chosen.value);
        chosen.value = l.arg(0, b1).select(first, l.use(other.value));
        return l.give(chosen);
    }
    if (code != Code::select &&
        (type.kind != Type::Kind::vector || l.module.type_of(l.operands[0]).leaves != type.leaves))
        Lifter::mistyped();
    const Slot result = l.new_aggregate(type.leaves);
    for (uint32_t member = 0; member < type.leaves; ++member) {
        const Ref value = compute(l, code == Code::select ? type : l.module.types[type.element], [&](size_t index) {
            return l.leaf(l.operands[index], l.module.type_of(l.operands[index]).bits != 0 ? 0 : member);
        });
        l.leaves[result.object + member] = value;
    }
    l.give(result);
}

// Where the member that a list of indices names begins, among the leaves.
uint32_t first_leaf(Lifter& l, uint32_t type, std::span<const uint32_t> indices) {
    const Module& module = l.module;
    uint64_t first = 0;
    for (const uint32_t index : indices) {
        const Type& whole = module.types[type];
        type = module.member_type(type, index);
        if (whole.kind != Type::Kind::structure) {
            if (index >= whole.length) corrupt("an array has no such member");
            first += uint64_t{index} * module.types[type].leaves;
            continue;
        }
        l.spend(index);
        for (const uint32_t member : module.list(whole.members).first(index)) first += module.types[member].leaves;
    }
    return static_cast<uint32_t>(first);
}

}  // namespace

Ref divide_unsigned(Op op, Ref dividend, Ref divisor) {
    if (divisor.constant().value_or(0) != 0) return dividend.with(op, divisor);
    // In SPIR-V, dividing by zero is undefined behaviour even if the result is not used.
    const Ref result = dividend.with(op, divisor.with(Op::UMax, 1));
    return divisor.eq(0).select(low_mask(ir::width(result.type())), result);
}

// Most of a shader is such runs, so they have a loop of their own.
uint32_t lift_float_binaries(Lifter& l, uint32_t at, uint32_t end) {
    const Instruction* instruction = &l.module.instructions[at];
    const uint32_t* const lists = l.module.lists.data();
    do {
        l.b.origin = at;
        l.instruction = instruction;
        const uint32_t* const operands = lists + instruction->operands.first;
        const Ref x = l.scalar(operands[0]);
        l.give_unchecked(float_binary(l, x, l.typed(l.scalar(operands[1]), x.type())));
        ++instruction;
    } while (++at < end && instruction->code == Code::binary && instruction->on_floats);
    return at;
}

void lift_arithmetic(Lifter& l) {
    const Type& type = l.module.type_of(l.instruction->result);
    if (type.bits == 0) return compute_composite(l, type);
    l.give_unchecked(
        l.typed(compute(l, type, [&](size_t index) { return l.scalar(l.operands[index]); }), l.scalar_type(type)));
}

void lift_aggregate(Lifter& l) {
    const Code code = l.instruction->code;
    const uint32_t whole = l.operands[0];
    const uint32_t whole_type = l.module.values[whole].type;
    const uint32_t length = l.module.types[whole_type].leaves;
    const Type& type = l.result_type();
    if (code == Code::extract_value && type.bits != 0)
        return l.give(l.leaf(whole, first_leaf(l, whole_type, l.operands.subspan(1))));
    if (code == Code::extract_element) {
        const Ref index = l.number(1);
        if (const auto known = index.constant())
            return l.give(l.leaf(whole, *known < length ? static_cast<uint32_t>(*known) : 0));
        l.spend(length);
        Ref chosen = l.leaf(whole, 0);
        for (uint32_t i = 1; i < length; ++i)
            chosen = index.eq(i).select(l.typed(l.leaf(whole, i), chosen.type()), chosen);
        return l.give(chosen);
    }

    const Slot result = l.new_aggregate(type.leaves);
    const uint32_t first = code == Code::extract_value  ? first_leaf(l, whole_type, l.operands.subspan(1))
                           : code == Code::insert_value ? first_leaf(l, whole_type, l.operands.subspan(2))
                                                        : 0;
    for (uint32_t i = 0; i < type.leaves; ++i) {
        Ref member;
        if (code == Code::extract_value) {
            member = l.leaf(whole, first + i);
        } else if (code == Code::insert_value) {
            const bool is_new = i - first < l.module.type_of(l.operands[1]).leaves;
            member = is_new ? l.leaf(l.operands[1], i - first) : l.leaf(whole, i);
        } else if (code == Code::insert_element) {
            const Ref old = l.leaf(whole, i);
            const Ref inserted = l.arg(1, old.type());
            member = l.number(2).eq(i).select(inserted, old);
        } else {
            const auto source = static_cast<uint32_t>(l.leaf(l.operands[2], i).constant().value_or(none));
            member = source < length ? l.leaf(whole, source) : l.leaf(l.operands[1], source - length);
        }
        l.leaves[result.object + i] = member;
    }
    l.give(result);
}

}  // namespace dragoman::dxil
