#include "ir/builder.hpp"

#include <algorithm>
#include <cmath>

#include "ir/fold.hpp"

namespace dragoman::ir {
namespace {

constexpr size_t most_arguments = 24;

Effect effect_of(Head head) { return info(head.op).effect; }

}  // namespace

Builder::Builder(Program& target) : program(target), rules_(rules(target.optimises).data()) {
    program.shared.reserve(program, 256);
    program.constants.reserve(program, 128);
    next_epoch();
    program.analyse();
}

void Builder::next_epoch() {
    if (++program.epoch != 0) return;
    // Old marks are about to look new.
    for (Inst& inst : program.insts) inst.epoch = 0;
    program.epoch = 1;
}

Value Builder::leaf(Op op, Type type, uint64_t bits) {
    const Head head{op, type};
    const Value low{static_cast<uint32_t>(bits)};
    const Value high{static_cast<uint32_t>(bits >> 32)};
    Value& slot = program.constants.find(CseTable::hash(head, low, high, {}), [&](Value known) {
        return program[known].constant() == bits && Head::of(program[known]) == head;
    });
    if (slot) return slot;
    const Value made = slot =
        program.make({.op = op, .type = type, .args{low, high}, .nonzero_bits = op == Op::Const ? low.id : ~0U});
    program.constants.added(program);
    return made;
}

Value Builder::word(uint32_t bits) {
    const Value value = leaf(Op::Const, Type::b32, bits);
    if (bits < program.small_numbers.size()) program.small_numbers[bits] = value;
    return value;
}

Value Builder::number(Type type, uint64_t bits) {
    if (type == Type::b32) return u32(static_cast<uint32_t>(bits));
    return type == Type::b1 ? (bits & 1 ? yes : no) : leaf(Op::Const, type, bits & low_mask(width(type)));
}

Ref Builder::float_constant(Type type, double number) {
    if (type == Type::b64) return u64(std::bit_cast<uint64_t>(number));
    const auto bits = std::bit_cast<uint32_t>(static_cast<float>(number));
    if (type == Type::b32) return u32(bits);
    const double size = std::fabs(number);
    uint32_t half = ((bits & 0x7fffffff) - 0x38000000) >> 13;
    if (size < 0x1p-14) half = static_cast<uint32_t>(size * 0x1p24);
    if (!(size <= 65504)) half = std::isnan(number) ? 0x7e00 : 0x7c00;
    return constant(type, half | (bits >> 16 & 0x8000));
}

[[gnu::always_inline]] inline bool Builder::is_at_hand(Value value) const {
    return program[value].epoch == program.epoch && program.dominators.dominates(program[value].block, block_);
}

// Gives an equal instruction that dominates the current block. Without one, adds this one, or puts it in the place of
// the one that exists.
[[gnu::always_inline]] inline Value Builder::place(Head head, Value x, Value y, Value z, uint32_t count,
                                                   Value existing) {
    uint32_t nonzero_bits = ~0U;
    if (const auto possible = rules_[static_cast<size_t>(head.op)].nonzero_bits; possible && head.type == Type::b32) {
        nonzero_bits = possible(program, head, x, y, z);
        if (nonzero_bits == 0) return u32(0);
    }
    Value unshared = yes;
    Value* slot = &unshared;
    if (info(head.op).is_function) {
        slot = &program.shared.find(CseTable::hash(head, x, y, z), [&](Value known) {
            const Inst& other = program[known];
            if (Head::of(other) != head || other.args[2] != z || other.count != count) return false;
            return (other.args[0] == x && other.args[1] == y) ||
                   (other.args[0] == y && other.args[1] == x && effect_of(head) == Effect::commutes);
        });
        if (*slot && is_at_hand(*slot)) return *slot;
    }
    const Value value = existing ? existing : program.make_blank();
    Inst& inst = program[value];
    head.write(inst, program.epoch);
    inst.count = count;
    inst.args = {x, y, z};
    inst.nonzero_bits = nonzero_bits;
    if (!existing) {
        inst.pool = inst.uses = 0;
        inst.origin = origin;
        program.append(program.blocks[block_].body, block_, value);
    }
    if (!std::exchange(*slot, value)) program.shared.added(program);
    return value;
}

// May put a constant operand second.
[[gnu::always_inline]] inline Value Builder::fold(Head head, Value& x, Value& y, Value z) {
    if (program.is(x, Op::Const) && effect_of(head) == Effect::commutes && !program.is(y, Op::Const)) std::swap(x, y);
    // Rules build, so a chain of them could recurse as deep as the input goes.
    if (folding_depth_ == 12) return {};
    ++folding_depth_;
    const Value simpler = rules_[static_cast<size_t>(head.op)].apply(*this, head, x, y, z);
    --folding_depth_;
    return simpler;
}

Value Builder::build_folded(Head head, Value x, Value y, Value z, uint32_t count) {
    const Value simpler = fold(head, x, y, z);
    return simpler ? simpler : place(head, x, y, z, count, {});
}

Value Builder::build(Head head, Value x, Value y, Value z, uint32_t count) {
    if (guard_ != yes) {
        if (!info(head.op).is_function || effect_of(head) == Effect::lookup)
            return build(head, std::span<const Value>(std::array{x, y, z}).first(count));
        ++program.blocks[block_].guarded_work;
    }
    return build_folded(head, x, y, z, count);
}

Value Builder::build(Head head, std::span<const Value> args) {
    if (args.size() >= most_arguments) fail("internal: {} has too many operands", info(head.op).name);
    // The caller's operands may lie in the program, which moves as it grows.
    std::array<Value, most_arguments> own{};
    uint32_t count = 0;
    for (const Value arg : args) own[count++] = arg;
    if (guard_ != yes) {
        const Effect effect = effect_of(head);
        const auto is_fixed = [&](Value arg) {
            return !arg || program.is(arg, Op::Const) || (program.is(arg, Op::Descriptor) && !program[arg].args[0]);
        };
        const bool guarded =
            !info(head.op).is_function || (effect == Effect::lookup && !std::ranges::all_of(args, is_fixed));
        program.blocks[block_].guarded_work += guarded ? 64 : 1;
        if (guarded) {
            if (guard_ == no) return undef(head.type);
            own[count++] = guard_;
            head.flags |= flag::guarded;
        }
    }
    return count <= 3 ? build_folded(head, own[0], own[1], own[2], count) : build_many(head, {own.data(), count}, {});
}

Value Builder::build_many(Head head, std::span<const Value> args, Value existing) {
    if (const Value simpler = fold_many(*this, head, args)) return simpler;
    Value unshared = yes;
    Value* slot = &unshared;
    if (info(head.op).is_function) {
        slot = &program.shared.find(CseTable::hash(head, args), [&](Value known) {
            return Head::of(program[known]) == head && std::ranges::equal(args, program.operands(program[known]));
        });
        if (*slot && is_at_hand(*slot)) return *slot;
    }
    const Value value = existing ? existing : program.make({.origin = origin}, args);
    head.write(program[value], program.epoch);
    if (!existing) program.append(program.blocks[block_].body, block_, value);
    if (!std::exchange(*slot, value)) program.shared.added(program);
    return value;
}

Value Builder::binary(Op op, Value x, Operand y) {
    const Type type = program[x].type;
    if (!y.value && y.bits == 0 && (op == Op::IAdd || op == Op::Shl || op == Op::Shr)) return x;
    return build({op, type, 0, 0}, x, operand(y, type), {}, 2);
}

Value Builder::compare(uint32_t relation, Value x, Operand y) {
    return build({Op::ICmp, Type::b1, 0, relation}, x, operand(y, program[x].type), {}, 2);
}

Value Builder::select_of(Value condition, Operand if_true, Operand if_false) {
    const Value typed = if_true.value ? if_true.value : if_false.value;
    const Type type = typed ? program[typed].type : Type::b32;
    return emit(Op::Select, type, {condition, operand(if_true, type), operand(if_false, type)});
}

Value Builder::refold(Value value) {
    const Inst& inst = program[value];
    const Head head = Head::of(inst);
    const uint32_t count = inst.count;
    if (inst.flags & flag::guarded && program.is(guard_, Op::Const))
        return emit(inst.op, inst.type, program.unguarded(inst), inst.imm, inst.own_flags());
    if (count > 3) {
        std::array<Value, most_arguments> own;
        std::ranges::copy(program.operands(inst), own.begin());
        return build_many(head, {own.data(), count}, value);
    }
    auto [x, y, z] = inst.args;
    const Value simpler = fold(head, x, y, z);
    return simpler ? simpler : place(head, x, y, z, count, value);
}

Ref Builder::pack(Value low, Value high) {
    return emit(Op::Pack, program[low].type == Type::b16 ? Type::b32 : Type::b64, {low, high});
}

Ref Builder::vector(std::span<const Value> parts) {
    return parts.size() == 1 ? ref(parts[0])
                             : emit(Op::Vector, vector_of(program[parts[0]].type, size32(parts)), parts);
}

Ref Builder::run_time(const RunTimeValue& value, Ref element) {
    const auto number = static_cast<uint32_t>(std::ranges::find(program.values, value) - program.values.begin());
    if (number == program.values.size()) program.values.push_back(value);
    return emit(Op::RunTime, Type::b32, {value.count > 1 ? element.with(Op::UMin, value.count - 1) : Value{}}, number);
}

Ref Builder::input(uint32_t varying, Value vertex, Value element) {
    return emit(Op::LoadInput, program.varyings[varying].type, {vertex, element}, varying);
}

void Builder::enter(BlockId block) {
    block_ = block;
    guard_ = yes;
    const Block* only = nullptr;
    for (const BlockId source : program.blocks[block].predecessors) {
        if (!program.has_edge(source, block)) continue;
        if (only) return;
        only = &program.blocks[source];
    }
    if (only && program.optimises && only->exit == Exit::branch && only->condition &&
        (only->successors[0] == block) != (only->successors[1] == block))
        learn(only->condition, only->successors[0] == block, 0);
}

bool Builder::enter_if_reached(BlockId block) {
    // In a loop with several entries, a block may yet get a way in from a later one.
    const auto leads_here = [&](BlockId source) {
        return program.has_edge(source, block) && !program.dominators.dominates(block, source);
    };
    if (block == 0 || std::ranges::any_of(program.blocks[block].predecessors, leads_here)) {
        enter(block);
        return true;
    }
    program.blocks[block].successors.clear();
    program.blocks[block].exit = Exit::unreachable;
    return false;
}

void Builder::branch_on(Value condition) {
    Block& block = program.blocks[block_];
    if (!program.is(condition, Op::Const)) return set_condition(condition);
    block.successors = {block.successors[condition == yes ? 0 : 1]};
    block.exit = Exit::jump;
}

}  // namespace dragoman::ir
