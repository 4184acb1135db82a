// Algebra: each rule gives the same bits for every input.
#include "ir/fold.hpp"

#include "ir/known_bits.hpp"

namespace dragoman::ir {
namespace {

// The bits of a half as a 32-bit float's.
Inst inst_of(Head head) { return {.op = head.op, .type = head.type, .flags = head.flags, .imm = head.imm}; }

class Folder {
public:
    Folder(Builder& builder, Head folded, Value first, Value second, Value third)
        : b(builder), program(builder.program), head(folded), x(b.ref(first)), y(b.ref(second)), z(b.ref(third)) {}

    Value on_constants() const;
    Value across_select() const;
    Value nothing() const { return {}; }
    Value add() const;
    Value subtract() const;
    Value multiply() const;
    Value least() const { return x == y || y.constant() >= nonzero_bits(x) ? x : Ref{}; }
    Value bitwise() const;
    Value undo() const { return is(x, head.op) ? arg(x, 0) : Value{}; }
    Value shift() const;
    Value field() const;
    Value resize() const;
    Value decided_select() const { return x == yes ? y : x == no ? z : Ref{}; }
    Value select() const;
    Value compare() const;
    Value floating() const;
    Value root() const;
    Value vector() const;
    Value part() const;
    Value part_at() const;
    Value pack() const;
    Value unpack_halves() const;
    Value load_constant() const;
    Value raw_result() const { return is(x, Op::Undef) ? b.undef(head.type) : Ref{}; }
    Value mask_word() const {
        // A bit that the branches have decided is only this lane's, until all lanes take them together.
        if (program.modes.has_fixed_lanes && program.modes.exec_form == ExecForm::one_lane) return {};
        return is(x, Op::Const) && y.constant() == (x == yes ? UINT32_MAX : 0) ? y : Ref{};
    }
    Value of_mask() const;
    Value vote() const { return is(x, Op::Const) || is(x, Op::Vote) || is(x, head.op) ? x : Ref{}; }
    Value read_lane() const;
    Value across_lanes() const { return is(x, Op::Const) ? x : Ref{}; }

private:
    bool is(Value value, Op op) const { return program.is(value, op); }
    Ref arg(Value value, size_t index) const { return b.ref(program[value].args[index]); }
    uint64_t all() const { return low_mask(width(x.type())); }
    uint64_t nonzero_bits(Value value) const {
        const Inst& of = program[value];
        return of.type == Type::b32 ? of.nonzero_bits : of.op == Op::Const ? of.constant() : low_mask(width(of.type));
    }
    // The constant in `op(something, constant)`.
    std::optional<uint64_t> step(Value value, Op op) const {
        return is(value, op) ? arg(value, 1).constant() : std::nullopt;
    }
    bool is_negative(Value value) const { return is(value, Op::ISub) && arg(value, 0).constant() == 0; }
    // The other operand, if `value` is `op` of `part` and another.
    Ref rest(Value value, Op op, Value part) const {
        if (!is(value, op)) return {};
        return arg(value, 0) == part ? arg(value, 1) : arg(value, 1) == part ? arg(value, 0) : Ref{};
    }
    bool is_choice(Value value) const {
        return is(value, Op::Select) && is(arg(value, 1), Op::Const) && is(arg(value, 2), Op::Const);
    }
    Ref number(uint64_t bits) const { return b.constant(head.type, bits); }
    Ref again(Op op, std::initializer_list<Value> args) const {
        return b.emit(op, head.type, args, head.imm, head.flags);
    }

    Ref only_bits(Ref value, uint64_t wanted) const;
    Value bitwise_pair(Ref p, Ref q) const;
    Value shifted_sum(Ref base, uint64_t addend, uint64_t count) const;

    Builder& b;
    Program& program;
    Head head;
    Ref x;
    Ref y;
    Ref z;
};

// A simpler value that agrees on the wanted bits, or none.
[[gnu::always_inline]] inline Ref Folder::only_bits(Ref value, uint64_t wanted) const {
    if (const auto mask = step(value, Op::And); mask && (wanted & ~*mask) == 0) return arg(value, 0);
    const bool is_sum = is(value, Op::IAdd) && (nonzero_bits(arg(value, 0)) & nonzero_bits(arg(value, 1))) == 0;
    if (is(value, Op::Or) || is(value, Op::Xor) || is_sum)
        for (size_t i = 0; i < 2; ++i)
            if ((nonzero_bits(arg(value, i)) & wanted) == 0) return arg(value, 1 - i);
    return {};
}

Value Folder::add() const {
    if (const auto k = y.constant()) {
        if (*k == 0) return x;
        if (const auto before = step(x, Op::IAdd)) return arg(x, 0) + (*before + *k);
    }
    if (x == y) return x << 1;
    if (is(y, Op::ISub) && (is_negative(y) || arg(y, 1) == x)) return is_negative(y) ? x - arg(y, 1) : arg(y, 0);
    if (is(x, Op::ISub) && (is_negative(x) || arg(x, 1) == y)) return is_negative(x) ? y - arg(x, 1) : arg(x, 0);
    return {};
}

Value Folder::subtract() const {
    if (const auto k = y.constant()) return x + (0 - *k);
    if (x == y) return number(0);
    if (is_negative(y)) return x + arg(y, 1);
    if (is(x, Op::ISub) && arg(x, 0) == y) return -arg(x, 1);
    return rest(x, Op::IAdd, y);
}

// Rules in which q is made from p.
[[gnu::always_inline]] inline Value Folder::bitwise_pair(Ref p, Ref q) const {
    if (head.op == Op::Xor) {
        if (const Ref other = rest(q, Op::Xor, p)) return other;
        const Ref other = head.type == Type::b1 ? rest(q, Op::And, p) : Ref{};
        return other ? p & ~other : Value{};
    }
    const Op dual = head.op == Op::And ? Op::Or : Op::And;
    if (rest(q, head.op, p)) return q;
    if (rest(q, dual, p)) return p;
    if (const Ref other = is(q, Op::Not) ? rest(arg(q, 0), head.op, p) : Ref{}) return p.with(head.op, ~other);
    for (size_t i = 0; i < 2 && is(p, dual); ++i)
        if (const Ref other = rest(q, dual, arg(p, i)); other && b.are_opposite(other, arg(p, 1 - i))) return arg(p, i);
    return {};
}

Value Folder::bitwise() const {
    if (const auto k = y.constant()) {
        if (const auto before = step(x, head.op)) return arg(x, 0).with(head.op, y.with(head.op, *before));
        if (head.op == Op::Xor) return *k == 0 ? x : *k == all() ? ~x : Ref{};
        if ((nonzero_bits(x) & ~*k) == 0) return head.op == Op::And ? x : y;
        if (*k == 0) return head.op == Op::And ? y : x;
        const Ref simpler = head.op == Op::And ? only_bits(x, *k) : Ref{};
        return simpler ? simpler & y : Value{};
    }
    if (x == y) return head.op == Op::Xor ? number(0) : x;
    if (b.are_opposite(x, y)) return number(head.op == Op::And ? 0 : all());
    // Two masks that stand for booleans.
    if (is_choice(x) && is_choice(y) && arg(x, 1) == arg(y, 1) && arg(x, 2) == arg(y, 2)) {
        if (arg(x, 2).constant() == 0) return arg(x, 0).with(head.op, arg(y, 0)).select(arg(x, 1), 0);
        if (arg(x, 1).constant() == 0) return (~arg(x, 0)).with(head.op, ~arg(y, 0)).select(arg(x, 2), 0);
    }
    const Value result = bitwise_pair(x, y);
    return result ? result : bitwise_pair(y, x);
}

// (base + addend) >> count. The words of one record then share the shift of its address.
Value Folder::shifted_sum(Ref base, uint64_t addend, uint64_t count) const {
    const uint64_t set = nonzero_bits(base);
    const uint64_t within = addend & (set ^ (set - 1)) >> 1;  // below all of the base's bits, so it carries nothing
    const bool is_aligned = (set & low_mask(static_cast<unsigned>(count))) == 0;
    if (within == addend || (is_aligned && addend <= all() - set)) return (base >> count) + (addend >> count);
    return within != 0 && within >> count == 0 ? (base + (addend - within)) >> count : Ref{};
}

Value Folder::shift() const {
    const auto k = y.constant();
    const unsigned bits = width(head.type);
    if (k == 0 || x.constant() == 0) return x;
    if (head.op == Op::Sar && nonzero_bits(x) >> (bits - 1) == 0) return x >> y;
    if (!k || *k >= bits) return {};
    if (const auto before = step(x, head.op); before && *before + *k < bits)
        return arg(x, 0).with(head.op, *before + *k);
    const Ref simpler = only_bits(x, head.op == Op::Shl ? all() >> *k : all() << *k & all());
    if (simpler) return simpler.with(head.op, y);
    if (head.op != Op::Shr) return {};
    if (const auto addend = step(x, Op::IAdd)) return shifted_sum(arg(x, 0), *addend, *k);
    const auto left = step(x, Op::Shl);
    if (!left || *left >= bits) return {};
    const Ref source = arg(x, 0);
    if (*left == *k) return source & all() >> *k;
    if ((nonzero_bits(source) & ~(all() >> *left)) != 0) return {};
    return *left > *k ? source << (*left - *k) : source >> (*k - *left);
}

Value Folder::field() const {
    const auto first = y.constant();
    const auto count = z.constant();
    if (count == 0) return number(0);
    if (!first || !count || *first + *count > 32) return {};
    const uint64_t wanted = low_mask(static_cast<unsigned>(*count)) << *first;
    if (*first + *count == 32) return head.op == Op::UField ? x >> y : x.sar(y);
    if (head.op == Op::UField && *first == 0) return x & wanted;
    if (const Ref simpler = only_bits(x, wanted)) return again(head.op, {simpler, y, z});
    if (head.op == Op::UField && nonzero_bits(x) >> (*first + *count) == 0) return x >> y;
    return {};
}

Value Folder::select() const {
    if (x == yes || y == z || is(z, Op::Undef)) return y;
    if (x == no || is(y, Op::Undef)) return z;
    if (is(x, Op::Not)) return b.select(arg(x, 0), z, y);
    if (is(y, Op::Select) && arg(y, 0) == x) return b.select(x, arg(y, 1), z);
    if (is(z, Op::Select) && arg(z, 0) == x) return b.select(x, y, arg(z, 2));
    if (is_choice(y) && arg(y, 2) == z) return b.select(x & arg(y, 0), arg(y, 1), z);
    if (is_choice(z) && arg(z, 1) == y) return b.select(x | arg(z, 0), y, arg(z, 2));
    if (head.type != Type::b1) return {};
    if (y == yes || y == x) return x | z;
    if (z == no || z == x) return x & y;
    if (y == no) return ~x & z;
    return z == yes ? ~x | y : Value{};
}

Value Folder::compare() const {
    const uint32_t holds = head.imm & (less | equal | greater);
    if (is(x, Op::Const)) return y.compare(with_operands_swapped(head.imm), x);
    const bool is_equality = holds == equal || holds == (less | greater);
    if (is_equality && head.imm != holds) return x.compare(holds, y);
    uint32_t possible = x == y ? equal : less | equal | greater;
    if (const auto k = y.constant()) {
        if (*k & ~nonzero_bits(x)) possible &= ~uint32_t{equal};
        if (!(head.imm & is_signed) || (nonzero_bits(x) | *k) <= all() >> 1) {
            if (*k == 0) possible &= ~uint32_t{less};
            if (*k >= nonzero_bits(x)) possible &= ~uint32_t{greater};
        }
        // A single bit is compared with 0, so that the tests of its two values are each other's negation.
        if (is_equality && x.type() == Type::b32 && *k == nonzero_bits(x) && std::has_single_bit(*k))
            return ~x.compare(holds, 0);
        if (is_equality && *k == 0 && (is(x, Op::ISub) || is(x, Op::Xor))) return arg(x, 0).compare(holds, arg(x, 1));
    }
    if ((holds & possible) == 0) return no;
    if ((holds & possible) == possible) return yes;
    // Two masks that stand for booleans.
    if (is_equality && is_choice(x) && is_choice(y) && arg(x, 1) == arg(y, 1) && arg(x, 2) == arg(y, 2))
        return arg(x, 0).compare(holds, arg(y, 0));
    if (x.type() == Type::b1 && is_equality) return holds == equal ? ~(x ^ y) : x ^ y;
    return {};
}

Value Folder::floating() const {
    switch (head.op) {
        case Op::FAbs: return is(x, Op::FNeg) || is(x, Op::FAbs) ? again(Op::FAbs, {arg(x, 0)}) : Value{};
        case Op::FAdd:
            if (is(y, Op::FNeg)) return again(Op::FSub, {x, arg(y, 0)});
            return is(x, Op::FNeg) ? again(Op::FSub, {y, arg(x, 0)}) : Value{};
        case Op::FSub: return is(y, Op::FNeg) ? again(Op::FAdd, {x, arg(y, 0)}) : Value{};
        case Op::FCmp: return head.imm == 0 ? no : head.imm == 15 ? yes : Value{};
        default:
            if (!is(x, Op::FNeg) || !(is(y, Op::FNeg) || is(y, Op::Const))) return {};
            if (head.op == Op::FMul) return again(head.op, {arg(x, 0), b(Op::FNeg, {y})});
            return again(head.op, {arg(x, 0), b(Op::FNeg, {y}), z});
    }
}

// The absolute value of a sum of squares differs from it only in the sign of a NaN, which a root does not keep.
Value Folder::root() const {
    if (!is(x, Op::FAbs)) return {};
    Ref term = arg(x, 0);
    for (int terms = 1; terms < 4 && is(term, Op::FFma) && arg(term, 0) == arg(term, 1); ++terms) term = arg(term, 2);
    return is(term, Op::FMul) && arg(term, 0) == arg(term, 1) ? again(head.op, {arg(x, 0)}) : Value{};
}

Value Folder::part() const {
    if (is(x, Op::Vector)) return program.operand(x, head.imm);
    if (is(x, Op::Undef)) return b.undef(head.type);
    if (!is(x, Op::Unpack)) return {};
    const Ref whole = arg(x, 0);
    if (const auto k = whole.constant()) return number(*k >> head.imm * width(head.type));
    if (is(whole, Op::Pack)) return arg(whole, head.imm);
    if (is_choice(whole)) {
        const Ref if_true = arg(whole, 1).half(head.imm);
        return arg(whole, 0).select(if_true, arg(whole, 2).half(head.imm));
    }
    if (is(whole, Op::ZeroExtend) && arg(whole, 0).type() == head.type) return head.imm ? number(0) : arg(whole, 0);
    return {};
}

// Two words that were made as the halves of one 64-bit value.
Value Folder::pack() const {
    if (is(x, Op::Extract) && is(y, Op::Extract) && arg(x, 0) == arg(y, 0) && is(arg(x, 0), Op::Unpack) &&
        program[x].imm < program[y].imm)
        return arg(arg(x, 0), 0);
    if (head.type != Type::b64) return {};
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
Value Folder::across_select() const {
    if (z || !is_choice(x)) return {};
    const auto side = [&](size_t index) {
        return evaluate(inst_of(head), x.type(), std::array{*arg(x, index).constant(), y ? *y.constant() : 0});
    };
    const auto if_true = side(1);
    const auto if_false = side(2);
    return if_true && if_false ? b.emit(Op::Select, head.type, {arg(x, 0), number(*if_true), number(*if_false)})
                               : Value{};
}

Value Folder::on_constants() const {
    if (z && !is(z, Op::Const)) return {};
    const auto result = evaluate(inst_of(head), x.type(),
                                 std::array{program[x].constant(), program[y].constant(), program[z].constant()});
    return result ? number(*result) : Value{};
}

Value Folder::multiply() const {
    const auto k = y.constant();
    if (k == 0) return y;
    return k && std::has_single_bit(*k) ? x << std::countr_zero(*k) : Value{};
}

Value Folder::resize() const {
    if (is(x, Op::Pack) && arg(x, 0).type() == head.type) return arg(x, 0);
    const bool was_extended = (is(x, Op::ZeroExtend) || is(x, Op::SignExtend)) && arg(x, 0).type() == head.type;
    return was_extended && width(x.type()) > width(head.type) ? arg(x, 0) : Value{};
}

Value Folder::vector() const {
    const std::array<Value, 3> parts{x, y, z};
    return fold_many(b, head, std::span(parts).first(components(head.type)));
}

Value Folder::part_at() const {
    const auto k = y.constant();
    return k && *k < components(x.type()) ? x[static_cast<unsigned>(*k)] : Value{};
}

Value Folder::unpack_halves() const {
    const auto k = x.constant();
    return k ? b.vector({b.u32(widen_half(*k & 0xffff)), b.u32(widen_half(*k >> 16))}) : Value{};
}

Value Folder::load_constant() const {
    const auto k = y.constant();
    if (!k || !is(x, Op::Descriptor) || program.resource_of(x).kind != ResourceKind::constant_data) return {};
    const auto& data = program.resource_of(x).data;
    return number(*k < data.size() ? data[*k] : 0);
}

// OwnBit or IdleBits, of two words that were made from a mask, or that are the same in all lanes.
Value Folder::of_mask() const {
    const bool is_bit = head.op == Op::OwnBit;
    if (is(x, Op::MaskWord) && is(y, Op::MaskWord) && arg(x, 0) == arg(y, 0) && program[x].imm < program[y].imm)
        return is_bit ? arg(x, 0) : b.pack(arg(x, 1), arg(y, 1));
    if (is(x, Op::Undef) && is(y, Op::Undef)) return number(0);
    const auto is_word = [&](Ref word, uint32_t which) { return is(word, Op::MaskWord) && program[word].imm == which; };
    if (x != y && (is_word(x, 0) || is_word(y, 1))) {
        const auto idle = [&](Ref word, uint32_t which) { return is_word(word, which) ? arg(word, 1) : word; };
        if (!is_bit) {
            const Ref low = idle(x, 0);
            return b.pack(low, idle(y, 1));
        }
        const auto own = [&](Ref word, uint32_t which) {
            return is_word(word, which) ? arg(word, 0) : again(Op::OwnBit, {word, word});
        };
        const Ref is_low_lane = again(Op::OwnBit, {b.u32(~0U), b.u32(0)});
        const Ref low = own(x, 0);
        return is_low_lane.select(low, own(y, 1));
    }
    if (x == y && is_choice(x)) {
        const Ref if_true = again(head.op, {arg(x, 1), arg(x, 1)});
        return arg(x, 0).select(if_true, again(head.op, {arg(x, 2), arg(x, 2)}));
    }
    if (!is(x, Op::Const) || !is(y, Op::Const)) return {};
    if (!is_bit) return b.pack(x, y);
    return x == y && (x.constant() == 0 || x.constant() == UINT32_MAX) ? b.boolean(x.constant() != 0) : Ref{};
}

// Compilers spill scalars to the lanes of a vector register.
Value Folder::read_lane() const {
    constexpr uint32_t most_steps = 1U << 26;
    const auto lane = y.constant();
    Ref source = x;
    for (; lane && is(source, Op::WriteLane); source = arg(source, 0)) {
        if (program[source].imm == lane) return arg(source, 1);
        if (++b.program.lane_steps > most_steps)
            fail_at(b.origin, "finding what is parked in lanes takes more than the limit of {} steps", most_steps);
    }
    if (is(source, Op::Undef)) return source;
    return source == x ? Ref{} : again(Op::ReadLane, {source, y});
}

// The second operand is absent or constant.
[[gnu::noinline]] Value on_known(Builder& b, Head head, Value x, Value y, Value z) {
    const Folder folder(b, head, x, y, z);
    if (b.program.is(x, Op::Const)) return folder.on_constants();
    return b.program.optimises ? folder.across_select() : Value{};
}

template <Value (Folder::*rule)() const>
Value by(Builder& b, Head head, Value x, Value y, Value z) {
    if ((b.program.is(x, Op::Const) || b.program.is(x, Op::Select)) && (!y || b.program.is(y, Op::Const)))
        if (const Value result = on_known(b, head, x, y, z)) return result;
    return (Folder(b, head, x, y, z).*rule)();
}

template <Op... ops>
constexpr void add_known_bits(Rules& table) {
    ((table[static_cast<size_t>(ops)].nonzero_bits = nonzero_bits_of<ops>), ...);
}

constexpr Rules make_rules(bool optimises) {
    using enum Op;
    using Ops = std::initializer_list<Op>;
    Rules table;
    table.fill({by<&Folder::nothing>});
    const auto rule = [&](Ops ops, auto apply) {
        for (const Op op : ops) table[static_cast<size_t>(op)].apply = apply;
    };
    rule({Select}, by<&Folder::decided_select>);
    rule({Extract}, by<&Folder::part>);
    rule({ExtractAt}, by<&Folder::part_at>);
    rule({LoadConstant}, by<&Folder::load_constant>);
    // SPIR-V has no such comparisons as `never` and `always`.
    rule({ICmp}, by<&Folder::compare>);
    rule({FCmp}, by<&Folder::floating>);
    rule({RawResult}, by<&Folder::raw_result>);
    rule({MaskWord}, by<&Folder::mask_word>);
    rule({OwnBit, IdleBits}, by<&Folder::of_mask>);
    rule({Vote, QuadAny}, by<&Folder::vote>);
    rule({ReadLane}, by<&Folder::read_lane>);
    if (!optimises) return table;

    rule({IAdd}, by<&Folder::add>);
    rule({ISub}, by<&Folder::subtract>);
    rule({IMul}, by<&Folder::multiply>);
    rule({UMin}, by<&Folder::least>);
    rule({And, Or, Xor}, by<&Folder::bitwise>);
    rule({Not, FNeg}, by<&Folder::undo>);
    rule({Shl, Shr, Sar}, by<&Folder::shift>);
    rule({UField, SField}, by<&Folder::field>);
    rule({ZeroExtend}, by<&Folder::resize>);
    rule({Select}, by<&Folder::select>);
    rule({FAbs, FAdd, FSub, FMul, FFma}, by<&Folder::floating>);
    rule({FSqrt, FRsqrt}, by<&Folder::root>);
    rule({Vector}, by<&Folder::vector>);
    rule({Pack}, by<&Folder::pack>);
    rule({UnpackHalves}, by<&Folder::unpack_halves>);
    rule({QuadSwap, QuadBroadcast, Uniform, Any, All, ReadFirst, Shuffle}, by<&Folder::across_lanes>);
    add_known_bits<And, Or, Xor, UMax, SMin, SMax, UMin, Select, IAdd, ISub, IMul, Shl, Shr, UField, BitCount, ToHalf,
                   ZeroExtend, LaneId, LoadInput, Extract>(table);
    return table;
}

}  // namespace

const Rules& rules(bool optimises) {
    static constexpr std::array both{make_rules(false), make_rules(true)};
    return both[optimises];
}

Value fold_many(Builder& b, Head head, std::span<const Value> args) {
    const Program& program = b.program;
    if (head.op == Op::Vector) {
        // The vector whose components these are, in order.
        const Value source = program[args[0]].args[0];
        for (uint32_t i = 0; i < args.size(); ++i)
            if (const Inst& part = program[args[i]]; part.op != Op::Extract || part.imm != i || part.args[0] != source)
                return {};
        return program[source].type == head.type ? source : Value{};
    }
    if (head.op != Op::Insert || !(program.optimises || program.is(args[0], Op::Const))) return {};
    const auto field = program.constant(args[1]);
    const auto first = program.constant(args[2]);
    const auto count = program.constant(args[3]);
    if (!field || !first || !count) return {};
    if (*first + *count > 32) return b.u32(0);
    // As logic, the other rules can take the field out again.
    const uint64_t mask = low_mask(static_cast<unsigned>(*count)) << *first;
    return (b.ref(args[0]) & ~mask) | (*field << *first & mask);
}

}  // namespace dragoman::ir
