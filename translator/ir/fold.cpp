// Algebra: each rule gives the same bits for every input.
#include <algorithm>

#include "ir/builder.hpp"

namespace dragoman::ir {
namespace {

// The bits of a half as a 32-bit float's.
uint32_t widen_half(uint64_t half) {
    const uint32_t size = field(half, 0, 15);
    const uint32_t bits = size >= 0x7c00  ? 0x7f800000 | size << 13
                          : size >= 0x400 ? (size << 13) + 0x38000000
                                          : std::bit_cast<uint32_t>(static_cast<float>(size) * 0x1p-24F);
    return bits | field(half, 15, 1) << 31;
}

class Folder {
public:
    Folder(Builder& builder, Inst& folded)
        : b(builder), program(builder.program), inst(folded), x(b.ref(inst.args[0])), y(b.ref(inst.args[1])) {}

    Value by_operation();
    Value across_select();

private:
    bool is(Value value, Op op) const { return program.is(value, op); }
    Ref arg(Value value, size_t index) const { return b.ref(program[value].args[index]); }
    uint64_t all() const { return low_mask(width(x.type())); }
    uint64_t ones(Value value) const {
        const Inst& of = program[value];
        return of.type == Type::b32 ? of.ones : of.op == Op::Const ? of.constant() : low_mask(width(of.type));
    }
    // The constant in `op(something, constant)`.
    std::optional<uint64_t> step(Value value, Op op) const {
        return is(value, op) ? arg(value, 1).constant() : std::nullopt;
    }
    bool is_negative(Value value) const { return is(value, Op::ISub) && arg(value, 0).constant() == 0; }
    bool are_opposite(Value p, Value q) const {
        return (is(p, Op::Not) && arg(p, 0) == q) || (is(q, Op::Not) && arg(q, 0) == p);
    }
    // The other operand, if `value` is `op` of `part` and another.
    Ref rest(Value value, Op op, Value part) const {
        if (!is(value, op)) return {};
        return arg(value, 0) == part ? arg(value, 1) : arg(value, 1) == part ? arg(value, 0) : Ref{};
    }
    bool is_choice(Value value) const {
        return is(value, Op::Select) && is(arg(value, 1), Op::Const) && is(arg(value, 2), Op::Const);
    }
    Ref number(uint64_t bits) const { return b.constant(inst.type, bits); }
    Ref again(Op op, std::initializer_list<Value> args) const {
        return b.emit(op, inst.type, args, inst.imm, inst.flags);
    }

    Ref only_bits(Ref value, uint64_t wanted) const;
    Value add();
    Value subtract();
    Value bitwise();
    Value bitwise_pair(Ref p, Ref q);
    Value shift();
    Value field();
    Value select();
    Value compare();
    Value real();
    Value part();
    Value pack();

    Builder& b;
    Program& program;
    Inst& inst;
    Ref x;
    Ref y;
};

// A simpler value that agrees on the wanted bits, or none.
Ref Folder::only_bits(Ref value, uint64_t wanted) const {
    if (const auto mask = step(value, Op::And); mask && (wanted & ~*mask) == 0) return arg(value, 0);
    const bool is_sum = is(value, Op::IAdd) && (ones(arg(value, 0)) & ones(arg(value, 1))) == 0;
    if (is(value, Op::Or) || is(value, Op::Xor) || is_sum)
        for (size_t i = 0; i < 2; ++i)
            if ((ones(arg(value, i)) & wanted) == 0) return arg(value, 1 - i);
    return {};
}

Value Folder::add() {
    if (const auto k = y.constant()) {
        if (*k == 0) return x;
        if (const auto before = step(x, Op::IAdd)) return arg(x, 0) + (*before + *k);
    }
    for (const auto& [p, q] : {std::pair(x, y), std::pair(y, x)}) {
        if (is_negative(q)) return p - arg(q, 1);
        if (is(q, Op::ISub) && arg(q, 1) == p) return arg(q, 0);
    }
    return {};
}

Value Folder::subtract() {
    if (const auto k = y.constant()) return x + (0 - *k);
    if (x == y) return number(0);
    if (is_negative(y)) return x + arg(y, 1);
    if (is(x, Op::ISub) && arg(x, 0) == y) return -arg(x, 1);
    return rest(x, Op::IAdd, y);
}

// Rules in which q is made from p.
Value Folder::bitwise_pair(Ref p, Ref q) {
    if (inst.op == Op::Xor) {
        if (const Ref other = rest(q, Op::Xor, p)) return other;
        const Ref other = inst.type == Type::b1 ? rest(q, Op::And, p) : Ref{};
        return other ? p & ~other : Value{};
    }
    const Op dual = inst.op == Op::And ? Op::Or : Op::And;
    if (rest(q, inst.op, p)) return q;
    if (rest(q, dual, p)) return p;
    if (const Ref other = is(q, Op::Not) ? rest(arg(q, 0), inst.op, p) : Ref{}) return p.with(inst.op, ~other);
    for (size_t i = 0; i < 2 && is(p, dual); ++i)
        if (const Ref other = rest(q, dual, arg(p, i)); other && are_opposite(other, arg(p, 1 - i))) return arg(p, i);
    return {};
}

Value Folder::bitwise() {
    if (const auto k = y.constant()) {
        if (const auto before = step(x, inst.op)) return arg(x, 0).with(inst.op, y.with(inst.op, *before));
        if (inst.op == Op::Xor) return *k == 0 ? x : *k == all() ? ~x : Value{};
        if ((ones(x) & ~*k) == 0) return inst.op == Op::And ? x : y;
        if (*k == 0) return inst.op == Op::And ? y : x;
        const Ref simpler = inst.op == Op::And ? only_bits(x, *k) : Ref{};
        return simpler ? simpler & y : Value{};
    }
    if (x == y) return inst.op == Op::Xor ? number(0) : x;
    if (are_opposite(x, y)) return number(inst.op == Op::And ? 0 : all());
    // Two masks that stand for booleans.
    if (is_choice(x) && is_choice(y) && arg(x, 1) == arg(y, 1) && arg(x, 2) == arg(y, 2)) {
        if (arg(x, 2).constant() == 0) return arg(x, 0).with(inst.op, arg(y, 0)).pick(arg(x, 1), 0);
        if (arg(x, 1).constant() == 0) return (~arg(x, 0)).with(inst.op, ~arg(y, 0)).pick(arg(x, 2), 0);
    }
    const Value result = bitwise_pair(x, y);
    return result ? result : bitwise_pair(y, x);
}

Value Folder::shift() {
    const auto k = y.constant();
    const unsigned bits = width(inst.type);
    if (k == 0 || x.constant() == 0) return x;
    if (inst.op == Op::Sar && ones(x) >> (bits - 1) == 0) return x >> y;
    if (!k || *k >= bits) return {};
    if (const auto before = step(x, inst.op); before && *before + *k < bits)
        return arg(x, 0).with(inst.op, *before + *k);
    const Ref simpler = only_bits(x, inst.op == Op::Shl ? all() >> *k : all() << *k & all());
    if (simpler) return simpler.with(inst.op, y);
    const auto left = step(x, Op::Shl);
    if (inst.op != Op::Shr || !left || *left >= bits) return {};
    const Ref source = arg(x, 0);
    if (*left == *k) return source & all() >> *k;
    if ((ones(source) & ~(all() >> *left)) != 0) return {};
    return *left > *k ? source << (*left - *k) : source >> (*k - *left);
}

Value Folder::field() {
    const auto first = y.constant();
    const auto count = program.constant(inst.args[2]);
    if (count == 0) return number(0);
    if (!first || !count || *first + *count > 32) return {};
    const uint64_t wanted = low_mask(static_cast<unsigned>(*count)) << *first;
    if (*first + *count == 32) return inst.op == Op::UField ? x >> y : x.sar(y);
    if (inst.op == Op::UField && *first == 0) return x & wanted;
    if (const Ref simpler = only_bits(x, wanted)) return again(inst.op, {simpler, y, inst.args[2]});
    if (inst.op == Op::UField && ones(x) >> (*first + *count) == 0) return x >> y;
    return {};
}

Value Folder::select() {
    const Ref z = b.ref(inst.args[2]);
    if (x == yes || y == z || is(z, Op::Undef)) return y;
    if (x == no || is(y, Op::Undef)) return z;
    if (is(x, Op::Not)) return b.select(arg(x, 0), z, y);
    if (is(y, Op::Select) && arg(y, 0) == x) return b.select(x, arg(y, 1), z);
    if (is(z, Op::Select) && arg(z, 0) == x) return b.select(x, y, arg(z, 2));
    if (inst.type != Type::b1) return {};
    if (y == yes || y == x) return x | z;
    if (z == no || z == x) return x & y;
    if (y == no) return ~x & z;
    return z == yes ? ~x | y : Value{};
}

Value Folder::compare() {
    const uint32_t holds = inst.imm & (less | equal | greater);
    const uint32_t mirrored = (inst.imm & (equal | is_signed)) | (holds & less) << 2 | (holds & greater) >> 2;
    if (is(x, Op::Const)) return y.compare(mirrored, x);
    const bool is_equality = holds == equal || holds == (less | greater);
    if (is_equality) inst.imm = holds;
    uint32_t possible = x == y ? equal : less | equal | greater;
    if (const auto k = y.constant()) {
        if (*k & ~ones(x)) possible &= ~uint32_t{equal};
        if (!(inst.imm & is_signed) || (ones(x) | *k) <= all() >> 1) {
            if (*k == 0) possible &= ~uint32_t{less};
            if (*k >= ones(x)) possible &= ~uint32_t{greater};
        }
        if (is_equality && *k == 0 && (is(x, Op::ISub) || is(x, Op::Xor))) return arg(x, 0).compare(holds, arg(x, 1));
    }
    if ((holds & possible) == 0) return no;
    if ((holds & possible) == possible) return yes;
    if (x.type() == Type::b1 && is_equality) return holds == equal ? ~(x ^ y) : x ^ y;
    return {};
}

Value Folder::real() {
    switch (inst.op) {
        case Op::FNeg: return is(x, Op::FNeg) ? arg(x, 0) : Value{};
        case Op::FAbs: return is(x, Op::FNeg) || is(x, Op::FAbs) ? again(Op::FAbs, {arg(x, 0)}) : Value{};
        case Op::FAdd:
            if (is(y, Op::FNeg)) return again(Op::FSub, {x, arg(y, 0)});
            return is(x, Op::FNeg) ? again(Op::FSub, {y, arg(x, 0)}) : Value{};
        case Op::FSub: return is(y, Op::FNeg) ? again(Op::FAdd, {x, arg(y, 0)}) : Value{};
        case Op::FCmp: return inst.imm == 0 ? no : inst.imm == 15 ? yes : Value{};
        default:
            if (!is(x, Op::FNeg) || !(is(y, Op::FNeg) || is(y, Op::Const))) return {};
            if (inst.op == Op::FMul) return again(inst.op, {arg(x, 0), b(Op::FNeg, {y})});
            return again(inst.op, {arg(x, 0), b(Op::FNeg, {y}), inst.args[2]});
    }
}

Value Folder::part() {
    if (is(x, Op::Vector)) return program.operand(x, inst.imm);
    if (is(x, Op::Undef)) return b.undef(inst.type);
    if (!is(x, Op::Unpack)) return {};
    const Ref whole = arg(x, 0);
    if (const auto k = whole.constant()) return number(*k >> inst.imm * width(inst.type));
    if (is(whole, Op::Pack)) return arg(whole, inst.imm);
    if (is(whole, Op::ZeroExtend) && arg(whole, 0).type() == inst.type) return inst.imm ? number(0) : arg(whole, 0);
    return {};
}

// Two words that were made as the halves of one 64-bit value.
Value Folder::pack() {
    if (is(x, Op::Extract) && is(y, Op::Extract) && arg(x, 0) == arg(y, 0) && is(arg(x, 0), Op::Unpack) &&
        program[x].imm < program[y].imm)
        return arg(arg(x, 0), 0);
    if (inst.type != Type::b64) return {};
    if (const auto left = step(x, Op::Shl);
        left && *left < 32 && step(y, Op::Shr) == 32 - *left && arg(x, 0) == arg(y, 0))
        return arg(x, 0).resize(Type::b64) << arg(x, 1);
    // A sum whose carry, `low < addend ? 1 : 0`, goes into the high word.
    if (!is(x, Op::IAdd) || !is(y, Op::IAdd)) return {};
    for (size_t i = 0; i < 2; ++i) {
        const Ref carry = arg(y, i);
        if (!is_choice(carry) || arg(carry, 1).constant() != 1 || arg(carry, 2).constant() != 0) continue;
        const Ref test = arg(carry, 0);
        if (!is(test, Op::ICmp) || program[test].imm != less || arg(test, 0) != x) continue;
        const Ref other = rest(x, Op::IAdd, arg(test, 1));
        if (!other) continue;
        const Ref highs = arg(y, 1 - i);
        const bool is_sum = is(highs, Op::IAdd);
        // Either pairing gives the same sum, but only that of a shift with its overflow gets simpler.
        const Ref addend = arg(test, 1);
        const bool crossed = is_sum && (is(addend, Op::Shl) ? is(arg(highs, 0), Op::Shr)
                                                            : is(other, Op::Shl) && is(arg(highs, 1), Op::Shr));
        const Ref base = b.pack(other, is_sum ? arg(highs, crossed ? 1 : 0) : highs);
        return base + b.pack(addend, is_sum ? arg(highs, crossed ? 0 : 1) : b.u32(0));
    }
    return {};
}

// op(c ? k1 : k2, k) is a choice of two constants again. This is what turns a guest's masks back into booleans.
Value Folder::across_select() {
    if (inst.count == 0 || inst.count > 2 || !is_choice(x) || (y && !is(y, Op::Const))) return {};
    const auto side = [&](size_t index) {
        return evaluate(inst, x.type(), std::array{*arg(x, index).constant(), y ? *y.constant() : 0});
    };
    const auto if_true = side(1);
    const auto if_false = side(2);
    return if_true && if_false ? b.select(arg(x, 0), number(*if_true), number(*if_false)) : Value{};
}

Value Folder::by_operation() {
    switch (inst.op) {
        case Op::IAdd: return add();
        case Op::ISub: return subtract();
        case Op::IMul: {
            const auto k = y.constant();
            if (k == 0) return y;
            return k && std::has_single_bit(*k) ? x << std::countr_zero(*k) : Value{};
        }
        case Op::UMin: return x == y || y.constant() >= ones(x) ? x : Value{};
        case Op::And:
        case Op::Or:
        case Op::Xor: return bitwise();
        case Op::Not: return is(x, Op::Not) ? arg(x, 0) : Value{};
        case Op::Shl:
        case Op::Shr:
        case Op::Sar: return shift();
        case Op::UField:
        case Op::SField: return field();
        case Op::ZeroExtend:
            if (is(x, Op::Pack) && arg(x, 0).type() == inst.type) return arg(x, 0);
            return (is(x, Op::ZeroExtend) || is(x, Op::SignExtend)) && arg(x, 0).type() == inst.type &&
                           width(x.type()) > width(inst.type)
                       ? arg(x, 0)
                       : Value{};
        case Op::Select: return select();
        case Op::ICmp: return compare();
        case Op::FNeg:
        case Op::FAbs:
        case Op::FAdd:
        case Op::FSub:
        case Op::FMul:
        case Op::FFma:
        case Op::FCmp: return real();
        case Op::Extract: return part();
        case Op::ExtractAt: {
            const auto k = y.constant();
            return k && *k < components(x.type()) ? x[static_cast<unsigned>(*k)] : Value{};
        }
        case Op::Pack: return pack();
        case Op::UnpackHalves: {
            const auto k = x.constant();
            return k ? b.vector({b.u32(widen_half(*k & 0xffff)), b.u32(widen_half(*k >> 16))}) : Value{};
        }
        case Op::LoadConstant: {
            const auto k = y.constant();
            if (!k || !is(x, Op::Descriptor) || program.resource_of(x).kind != ResourceKind::constant_data) return {};
            const auto& data = program.resource_of(x).data;
            return number(*k < data.size() ? data[*k] : 0);
        }
        case Op::QuadSwap:
        case Op::QuadBroadcast:
        case Op::Any:
        case Op::All:
        case Op::ReadFirst:
        case Op::Shuffle: return is(x, Op::Const) ? x : Value{};
        default: return {};
    }
}

Value on_constants(Builder& b, const Inst& inst, std::span<const Value> args) {
    std::array<uint64_t, 4> operands{};
    if (args.size() > operands.size()) return {};
    for (size_t i = 0; i < args.size(); ++i) {
        if (!b.program.is(args[i], Op::Const)) return {};
        operands[i] = b.program[args[i]].constant();
    }
    const auto result = evaluate(inst, b.program[args[0]].type, operands);
    return result ? b.constant(inst.type, *result) : Value{};
}

// The vector whose components these are, in order.
Value whole_vector(const Program& program, Type type, std::span<const Value> parts) {
    const Value source = program[parts[0]].args[0];
    for (uint32_t i = 0; i < parts.size(); ++i)
        if (const Inst& part = program[parts[i]]; part.op != Op::Extract || part.imm != i || part.args[0] != source)
            return {};
    return program[source].type == type ? source : Value{};
}

}  // namespace

Value fold(Builder& b, Inst& inst, std::span<const Value> args) {
    const Program& program = b.program;
    if (args.empty()) return {};
    if (inst.op == Op::Vector) return whole_vector(program, inst.type, args);
    if (program.is(args[0], Op::Const))
        if (const Value result = on_constants(b, inst, args)) return result;
    if (inst.count > 3) return {};
    if (inst.effect() == Effect::commutes && !program.is(args[1], Op::Const) &&
        (program.is(args[0], Op::Const) || args[0].id > args[1].id))
        std::swap(inst.args[0], inst.args[1]);
    Folder folder(b, inst);
    if (program.is(args[0], Op::Select))
        if (const Value result = folder.across_select()) return result;
    return folder.by_operation();
}

}  // namespace dragoman::ir
