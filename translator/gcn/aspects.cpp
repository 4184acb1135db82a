// A register's bits are not all that is asked of it: an SGPR pair may be read as a mask, and a VGPR lane by lane. Such
// an aspect is worked out when first asked for, back through the phis and selects to where the value was made.
#include <algorithm>

#include "gcn/lifter.hpp"

namespace dragoman::gcn {
namespace {

constexpr unsigned deepest_aspect = 24;
constexpr uint32_t most_parked_steps = 1U << 26;
constexpr unsigned select_depth = 6;  // what a select counts for, as nothing is remembered of it

}  // namespace

Lifter::Use Lifter::use_of(Value word, unsigned depth) {
    const ir::Inst& inst = program[word];
    switch (inst.op) {
        case Op::Undef: return Use::either;
        case Op::Const: return inst.constant() == 0 || inst.constant() == UINT32_MAX ? Use::either : Use::integer;
        case Op::Phi: return note(word).use;
        case Op::Select:
            return depth < 3 ? std::max(use_of(inst.args[1], depth + 1), use_of(inst.args[2], depth + 1))
                             : Use::integer;
        default:
            if (is(word, Guest::wave_value) && depth < 8) return use_of(inst.args[0], depth + 1);
            return is(word, Guest::half) ? Use::mask : Use::integer;
    }
}

// Only `mine` is of two words. Either of them may be absent, if the lane is known to be in the other.
Value Lifter::aspect_of(uint32_t which, Value low, Value high, unsigned depth) {
    if (which == aspect::mine && is(low, Guest::half) && is(high, Guest::half) && arg(low, 0) == arg(high, 0) &&
        detail(low) < detail(high))
        return arg(low, 0);
    // A mask's bits are each lane's own, whichever way the lane came.
    bool diverged = false;
    for (Value* word : {&low, &high})
        for (; is(*word, Guest::wave_value); diverged = true) *word = arg(*word, 0);
    while (which < aspect::mine && is(low, Guest::parked)) {
        if (detail(low) == which) return arg(low, 1);
        if (++parked_steps_ > most_parked_steps)
            refuse("finding what is parked in lanes takes more than the limit of {} steps", most_parked_steps);
        low = arg(low, 0);
    }
    const Value lead = low ? low : high;
    const ir::Inst inst = program[lead];
    if (inst.op == Op::Undef && (!low || !high || low == high))
        return which == aspect::mine ? ir::no : which == aspect::idle ? b.u32(0) : lead;
    const bool is_pair = low && high;
    if (is(lead, Guest::half) && !is_pair) {
        if (which == aspect::idle) return inst.args[1];
        if (which == aspect::mine && detail(lead) == (low ? 0 : 1)) return inst.args[0];
    }
    if (which == aspect::mine && inst.op == Op::Const && use_of(lead) == Use::either && (!is_pair || low == high))
        return b.boolean(inst.constant() != 0);

    if (inst.op == Op::Phi && (!is_pair || (program.is(high, Op::Phi) && program[high].block == inst.block))) {
        const Value value = aspect_of_phi(which, lead, low, high, depth);
        return diverged && which == aspect::mine && !program.is(value, Op::Const) && is_uniform(value)
                   ? guest(Guest::lane_value, Type::b1, {value})
                   : value;
    }
    if (inst.op == Op::Select && depth < deepest_aspect && (which >= aspect::mine || is_uniform(inst.args[0])) &&
        (!is_pair || (program.is(high, Op::Select) && arg(high, 0) == inst.args[0]))) {
        const auto side = [&](size_t index) {
            return aspect_of(which, low ? arg(low, index) : low, high ? arg(high, index) : high, depth + select_depth);
        };
        const Value if_true = side(1);
        return b.select(inst.args[0], if_true, side(2));
    }
    if (which == aspect::idle) return lead;
    if (which != aspect::mine) return guest(Guest::lane, Type::b32, {lead, b.u32(which)});
    if (!is_pair) return (b.ref(lead) >> (lane_id() & 31) & 1).ne(0);
    const Value in_low = aspect_of(which, low, {}, depth + 1);
    return lane_id().ult(32).select(in_low, aspect_of(which, {}, high, depth + 1));
}

Value Lifter::aspect_on_edge(const Aspect& aspect, BlockId block, size_t edge, unsigned depth) {
    const BlockId here = b.block();
    const BlockId from = program.blocks[block].predecessors[edge];
    const auto incoming = [&](Value phi) { return phi ? program.operand(phi, edge) : phi; };
    b.move_to(from);
    const auto low = incoming(aspect.low);
    const Value value = aspect_of(aspect.which, low, incoming(aspect.high), depth + 1);
    b.move_to(here);
    return aspect.which == aspect::mine ? b.known(value, from, block) : value;
}

Value Lifter::find_aspect(Value phi, uint32_t which, Value low, Value high) {
    for (uint32_t at = note(phi).aspects; at != 0; at = aspects_[at - 1].older)
        if (const Aspect& known = aspects_[at - 1]; known.which == which && known.low == low && known.high == high)
            return known.value;
    return {};
}

void Lifter::add_aspect(Value phi, Aspect aspect) {
    aspect.older = std::exchange(note(phi).aspects, size32(aspects_) + 1);
    aspects_.push_back(aspect);
}

// The condition of the branch before a join, or its opposite, if that is what the booleans on the ways in are.
Value Lifter::branch_of(BlockId block, std::span<const Value> incoming) {
    const ir::Block& fork = program.blocks[program.dominators.parent(block)];
    if (fork.exit != ir::Exit::branch || incoming.empty()) return {};
    bool same = true;
    bool opposite = true;
    for (size_t edge = 0; edge < incoming.size(); ++edge) {
        const Value went = b.known(fork.condition, program.blocks[block].predecessors[edge], block);
        if (!program.is(went, Op::Const) || !program.is(incoming[edge], Op::Const)) return {};
        (went == incoming[edge] ? opposite : same) = false;
    }
    if (!opposite) return same ? fork.condition : Value{};
    const BlockId here = b.block();
    b.move_to(program.dominators.parent(block));
    const Value result = ~b.ref(fork.condition);
    b.move_to(here);
    return result;
}

Value Lifter::aspect_of_phi(uint32_t which, Value phi, Value low, Value high, unsigned depth) {
    if (const Value known = find_aspect(phi, which, low, high)) return known;
    const BlockId block = program[phi].block;
    const auto& sources = program.blocks[block].predecessors;
    const bool is_header = flow.blocks[block].is_header;
    const Type type = which == aspect::mine ? Type::b1 : Type::b32;
    Aspect made{which, low, high};

    std::vector<Value> incoming(depth < deepest_aspect ? sources.size() : 0);
    bool differ = incoming.empty();
    Use use = incoming.empty() ? Use::integer : Use::either;
    for (size_t edge = 0; edge < incoming.size(); ++edge) {
        if (is_back_edge(sources[edge], block)) continue;
        const Value value = incoming[edge] = aspect_on_edge(made, block, edge, depth);
        differ |= made.value && made.value != value;
        made.value = value;
        if (which < aspect::mine) use = std::max(use, use_of(value));
    }
    // A loop is taken to keep this lane on, other lanes as they are, and what is parked where it is.
    if (is_header && !differ)
        differ = plan.loops == Plan::Loops::given_up || !may_assume(block, note(phi).slot, which) ||
                 (which == aspect::mine && made.value != ir::yes) ||
                 (which == aspect::idle && made.value != b.u32(0)) || program.is(made.value, Op::Undef);
    // Mostly such a mask is what an SGPR happened to hold, and of no account. lower() sees whether it is.
    if (is_header && !differ && which == aspect::idle && !plan.trusts_all_masks &&
        flow.loops[flow.blocks[block].loop].given_integers.has(note(phi).slot))
        differ = doubts_masks_ = true;
    if (const Value chosen = differ && !is_header && which == aspect::mine ? branch_of(block, incoming) : Value{}) {
        made.value = chosen;
    } else if (differ) {
        const auto comes_together = [&](BlockId from) {
            return is_back_edge(from, block) ||
                   (!blocks_[from].splits && blocks_[from].region == blocks_[block].region);
        };
        const bool joins_evenly = which == aspect::mine && std::ranges::all_of(sources, comes_together);
        const bool uniform =
            which != aspect::mine || (joins_evenly && !is_header && !incoming.empty() &&
                                      std::ranges::all_of(incoming, [&](Value value) { return is_uniform(value); }));
        made.value = b.phi(type, block);
        note(made.value) = {.use = use, .uniform = uniform, .joins_evenly = joins_evenly};
        std::ranges::copy(incoming, program.operands(program[made.value]).begin());
    }
    add_aspect(phi, made);
    if (is_header || incoming.empty()) open_aspects_.emplace_back(size32(aspects_) - 1, phi);
    return made.value;
}

// Fills in what was not there yet or lay too deep, and checks what was taken for granted of the loops.
void Lifter::finish_aspects() {
    // In order, as one may be of the phi that an earlier one made.
    for (size_t next = 0; next < open_aspects_.size(); ++next) {
        const Aspect aspect = aspects_[open_aspects_[next].first];
        const Value of = open_aspects_[next].second;
        const BlockId block = program[of].block;
        const auto& sources = program.blocks[block].predecessors;
        const bool is_phi = program.is(aspect.value, Op::Phi) && program[aspect.value].block == block;
        for (size_t edge = 0; edge < sources.size(); ++edge) {
            if (is_phi ? program.operand(aspect.value, edge) != Value{} : !is_back_edge(sources[edge], block)) continue;
            const Value value = is_taken(sources[edge], block) ? aspect_on_edge(aspect, block, edge, 0) : aspect.value;
            if (is_phi)
                program.operands(program[aspect.value])[edge] = value;
            else if (value != aspect.value)
                disprove(block, note(of).slot, aspect.which);
        }
    }
}

}  // namespace dragoman::gcn
