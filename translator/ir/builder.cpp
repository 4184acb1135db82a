#include "ir/builder.hpp"

#include <algorithm>
#include <cmath>

namespace dragoman::ir {
namespace {

constexpr size_t most_arguments = 15;

std::array<uint64_t, 3> identity(const Inst& inst) {
    static_assert(offsetof(Inst, pool) == 24);
    std::array<uint64_t, 3> words;
    std::memcpy(words.data(), &inst, sizeof words);
    return words;
}

}  // namespace

Builder::Builder(Program& target) : program(target), variables_(*this) {
    shared_.slots.resize(256);
    constants_.slots.resize(256);
    program.analyse();
}

[[gnu::always_inline]] inline Value& Builder::find(Table& table, const Inst& inst, std::span<const Value> args) {
    constexpr uint64_t odd = 0x9e3779b97f4a7c15;
    const auto words = identity(inst);
    uint64_t hash = ((words[0] * odd + words[1]) * odd >> 17 ^ words[2]) * odd;
    if (inst.count > 3)
        for (const Value arg : args) hash = (hash + arg.id) * odd;
    const size_t mask = table.slots.size() - 1;
    for (size_t at = hash >> 40;; ++at) {
        Value& slot = table.slots[at & mask];
        if (!slot) return slot;
        const Inst& other = program[slot];
        const auto theirs = identity(other);
        if (theirs[2] == words[2] && theirs[1] == words[1] && theirs[0] == words[0] &&
            (inst.count <= 3 || std::ranges::equal(args, program.operands(other))))
            return slot;
    }
}

void Builder::grow(Table& table) {
    const std::vector<Value> old = std::exchange(table.slots, std::vector<Value>(table.slots.size() * 8));
    for (const Value value : old)
        if (value) find(table, program[value], program.operands(program[value])) = value;
}

Value Builder::leaf(Op op, Type type, uint64_t bits) {
    const auto low = static_cast<uint32_t>(bits);
    const Inst inst{.op = op,
                    .type = type,
                    .args{Value{low}, Value{static_cast<uint32_t>(bits >> 32)}},
                    .ones = op == Op::Const ? low : ~0U};
    Value& slot = find(constants_, inst, {});
    if (slot) return slot;
    const Value made = slot = program.make(inst, {});
    if (++constants_.used * size_t{2} > constants_.slots.size()) grow(constants_);
    return made;
}

Ref Builder::constant(Type type, uint64_t bits) {
    return ref(type == Type::b1 ? (bits & 1 ? yes : no) : leaf(Op::Const, type, bits & low_mask(width(type))));
}

Ref Builder::undef(Type type) { return ref(leaf(Op::Undef, type, 0)); }

Ref Builder::real(Type type, double number) {
    if (type == Type::b64) return u64(std::bit_cast<uint64_t>(number));
    const auto bits = std::bit_cast<uint32_t>(static_cast<float>(number));
    if (type == Type::b32) return u32(bits);
    const double size = std::fabs(number);
    uint32_t half = ((bits & 0x7fffffff) - 0x38000000) >> 13;
    if (size < 0x1p-14) half = static_cast<uint32_t>(size * 0x1p24);
    if (!(size <= 65504)) half = std::isnan(number) ? 0x7e00 : 0x7c00;
    return constant(type, half | (bits >> 16 & 0x8000));
}

// Gives an equal instruction that dominates the current block. Without one, adds this one, unless it exists.
[[gnu::always_inline]] inline Value Builder::share(const Inst& inst, std::span<const Value> args, Value existing) {
    Value* slot = nullptr;
    if (inst.effect() <= Effect::lookup) {
        slot = &find(shared_, inst, args);
        if (*slot && program.dominators.dominates(program[*slot].block, block_)) return *slot;
    }
    Value value = existing;
    if (!existing) {
        // Within the capacity, the program is also within its limit, or not far past it.
        value = {size32(program.insts)};
        if (inst.count <= 3 && program.insts.size() < program.insts.capacity()) {
            program.insts.push_back(inst);
        } else {
            program.make(inst, args);
        }
        List& body = program.blocks[block_].body;
        (body.last ? program[body.last].next : body.first) = value;
        body.last = value;
        program.insts.back().block = block_;
    }
    if (slot && !std::exchange(*slot, value) && ++shared_.used * size_t{2} > shared_.slots.size()) grow(shared_);
    return value;
}

Ref Builder::emit(Op op, Type type, std::span<const Value> args, uint32_t imm, Flags flags) {
    if (args.size() >= most_arguments) fail("internal: {} has too many operands", info(op).name);
    Inst inst{.op = op, .type = type, .flags = flags, .imm = imm, .count = size32(args), .origin = origin};
    std::array<Value, most_arguments> many;
    if (guard_ != yes) [[unlikely]] {
        const Effect effect = inst.effect();
        const auto is_fixed = [&](Value arg) {
            return !arg || program.is(arg, Op::Const) || (program.is(arg, Op::Descriptor) && !program[arg].args[0]);
        };
        const bool guarded =
            effect > Effect::lookup || (effect == Effect::lookup && !std::ranges::all_of(args, is_fixed));
        program.blocks[block_].guarded_work += guarded ? 64 : 1;
        if (guarded) {
            if (guard_ == no) return undef(type);
            std::ranges::copy(args, many.begin());
            many[inst.count++] = guard_;
            inst.flags |= flag::guarded;
            args = {many.data(), inst.count};
        }
    }
    // The caller's operands may lie in the program, which moves as it grows.
    Value* own = inst.count <= 3 ? inst.args.data() : many.data();
    if (args.size() == 2) {
        own[0] = args[0];
        own[1] = args[1];
    } else if (args.size() == 1) {
        own[0] = args[0];
    } else if (own != args.data()) {
        std::ranges::copy(args, own);
    }
    return ref(place(inst, {own, inst.count}, {}));
}

[[gnu::always_inline]] inline Value Builder::place(Inst& inst, std::span<const Value> args, Value existing) {
    // Rules build through emit(), so a chain of them could recurse as deep as the input goes.
    if (folding_depth_ < 12) {
        ++folding_depth_;
        const Value simpler = fold(*this, inst, args);
        --folding_depth_;
        if (simpler) return simpler;
    }
    if (inst.type == Type::b32 && info(inst.op).result != 'f') {
        inst.ones = possible_ones(program, inst);
        if (inst.ones == 0) return u32(0);
    }
    if (existing) program[existing] = inst;
    return share(inst, args, existing);
}

Value Builder::refold(Value value) {
    Inst inst = program[value];
    if (inst.flags & flag::guarded && program.is(guard_, Op::Const))
        return emit(inst.op, inst.type, program.operands(inst).first(inst.count - 1), inst.imm,
                    static_cast<Flags>(inst.flags & ~flag::guarded));
    if (inst.count <= 3) return place(inst, {inst.args.data(), inst.count}, value);
    std::array<Value, most_arguments> many;
    std::ranges::copy(program.operands(inst), many.begin());
    return place(inst, {many.data(), inst.count}, value);
}

Ref Builder::pack(Value low, Value high) {
    return emit(Op::Pack, program[low].type == Type::b16 ? Type::b32 : Type::b64, {low, high});
}

Ref Builder::vector(std::span<const Value> parts) {
    return parts.size() == 1 ? ref(parts[0])
                             : emit(Op::Vector, vector_of(program[parts[0]].type, size32(parts)), parts);
}

Ref Builder::input(uint32_t varying, Value vertex, Value element) {
    return emit(Op::LoadInput, program.varyings[varying].type, {vertex, element}, varying);
}

void Builder::enter(BlockId block) {
    block_ = block;
    guard_ = yes;
    const auto& sources = program.blocks[block].predecessors;
    if (sources.size() != 1) return;
    const Block& source = program.blocks[sources[0]];
    if (source.exit == Exit::branch && source.condition &&
        (source.successors[0] == block) != (source.successors[1] == block))
        learn(source.condition, source.successors[0] == block, 0);
}

void Builder::learn(Value condition, bool truth, unsigned depth) {
    const Inst& inst = program[condition];
    if (inst.op == Op::Const || depth > 6) return;
    if (inst.op == Op::Not) return learn(inst.args[0], !truth, depth + 1);
    if (condition.id >= newest_fact_.size()) newest_fact_.resize(program.insts.size() * 2);
    facts_.push_back({block_, truth, newest_fact_[condition.id]});
    newest_fact_[condition.id] = size32(facts_);
    if (inst.op != (truth ? Op::And : Op::Or)) return;
    learn(inst.args[0], truth, depth + 1);
    learn(inst.args[1], truth, depth + 1);
}

Value Builder::known(Value value, BlockId from, BlockId to) const {
    const bool negated = program.is(value, Op::Not);
    const Value plain = negated ? program[value].args[0] : value;
    if (const Block& source = program.blocks[from];
        to != flow::nowhere && source.exit == Exit::branch && source.successors[0] != source.successors[1]) {
        const bool inverse = program.is(source.condition, Op::Not);
        if (plain == (inverse ? program[source.condition].args[0] : source.condition))
            return (source.successors[0] == to) == (negated == inverse) ? yes : no;
    }
    // Only the newest few are looked at, which keeps a much-tested value from making this quadratic.
    uint32_t at = plain.id < newest_fact_.size() ? newest_fact_[plain.id] : 0;
    for (int left = 6; at != 0 && left > 0; at = facts_[at - 1].older, --left)
        if (program.dominators.dominates(facts_[at - 1].block, from)) return facts_[at - 1].truth != negated ? yes : no;
    return value;
}

Value Builder::known(Value value) const { return known(value, block_, flow::nowhere); }

Ref Builder::read(uint32_t variable, Type type) {
    Value value = variables_.read(variable, type, block_);
    if (const Inst& inst = program[value]; inst.op == Op::Select) {
        const Value condition = known(inst.args[0]);
        if (condition == yes || inst.args[0] == guard_) {
            value = inst.args[1];
        } else if (condition == no || (program.is(guard_, Op::Not) && program[guard_].args[0] == inst.args[0])) {
            value = inst.args[2];
        }
    }
    return ref(type == Type::b1 ? known(value) : value);
}

void Builder::write(uint32_t variable, Value value) {
    if (guard_ != yes) value = select(guard_, value, variables_.read(variable, program[value].type, block_));
    variables_.write(variable, block_, value);
}

}  // namespace dragoman::ir
