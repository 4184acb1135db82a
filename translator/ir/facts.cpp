// What the builder knows from the branches above a block, and from its guard.
//
// A write under a guard is a select, and one in a skipped block a phi, of the new value and the register's old one.
// Code that reads the register mostly runs on a known side of that choice:
//
//     r = c ? x : old
//     if (c) use r          this is `use x`, and `old` is dead
#include <algorithm>

#include "ir/builder.hpp"

namespace dragoman::ir {
namespace {

constexpr unsigned deepest_choice = 6;

}  // namespace

void Builder::learn(Value condition, bool truth, unsigned depth) {
    const Inst& inst = program[condition];
    if (inst.op == Op::Const || depth > 6) return;
    if (inst.op == Op::Not) return learn(inst.args[0], !truth, depth + 1);
    if (condition.id >= newest_fact_.size()) newest_fact_.resize(condition.id + 1);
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
        const Value condition = inverse ? program[source.condition].args[0] : source.condition;
        const bool holds = (source.successors[0] == to) != inverse;
        if (plain == condition) return holds != negated ? yes : no;
        if (holds && implies(condition, plain, true)) return negated ? no : yes;
    }
    // Only the newest few are looked at, which keeps a much-tested value from making this quadratic.
    uint32_t at = plain.id < newest_fact_.size() ? newest_fact_[plain.id] : 0;
    for (int left = 6; at != 0 && left > 0; at = facts_[at - 1].older, --left)
        if (program.dominators.dominates(facts_[at - 1].block, from)) return facts_[at - 1].truth != negated ? yes : no;
    return value;
}

bool Builder::are_opposite(Value x, Value y) const {
    return (program.is(x, Op::Not) && program[x].args[0] == y) || (program.is(y, Op::Not) && program[y].args[0] == x);
}

bool Builder::implies(Value premise, Value condition, bool truth, unsigned depth) const {
    if (premise == condition) return truth;
    if (are_opposite(premise, condition)) return !truth;
    if (depth > 3) return false;
    const auto either = [&](const Inst& both, auto test) {
        return both.op == Op::And && (test(both.args[0]) || test(both.args[1]));
    };
    return either(program[premise], [&](Value part) { return implies(part, condition, truth, depth + 1); }) ||
           (!truth && either(program[condition], [&](Value part) { return implies(premise, part, false, depth + 2); }));
}

Value Builder::decide(Value condition, Value premise, BlockId to) const {
    const auto plain = [&](Value part) {
        if (premise != yes && implies(premise, part, true)) return yes;
        if (premise != yes && implies(premise, part, false)) return no;
        return known(part, block_, to);
    };
    const Value whole = plain(condition);
    if (!program.is(whole, Op::And)) return whole;
    const Value first = plain(program[whole].args[0]);
    const Value second = plain(program[whole].args[1]);
    return first == no || second == yes ? first : second == no || first == yes ? second : whole;
}

// The phi with those of its operands undefined that come from the other side of the branch before it.
Value Builder::one_side_of(Value phi, Value condition, bool truth) {
    const auto [known_side, is_new] = sides_.try_emplace(uint64_t{phi.id} << 1 | truth, phi);
    if (!is_new) return known_side->second;
    const Inst whole = program[phi];
    const auto& sources = program.blocks[whole.block].predecessors;
    Value side = phi;
    for (size_t edge = 0; edge < sources.size(); ++edge) {
        if (known(condition, sources[edge], whole.block) != (truth ? no : yes)) continue;
        if (program.is(program.operand(phi, edge), Op::Undef)) continue;
        const Value undefined = undef(whole.type);
        if (side == phi) {
            side = add_phi(program, whole.block, whole.type, whole.origin);
            program[side].flags = whole.flags;
            std::ranges::copy(program.operands(program[phi]), program.operands(program[side]).begin());
        }
        program.operands(program[side])[edge] = undefined;
    }
    return known_side->second = side;
}

Value Builder::narrow_phi(Value phi, Value premise, BlockId to, unsigned depth) {
    const BlockId block = program[phi].block;
    const Block& fork = program.blocks[program.dominators.parent(block)];
    if (fork.exit != Exit::branch || !fork.condition || depth >= deepest_choice) return phi;
    // Its value follows from the way that the wave went, not from this lane's.
    if (program[phi].flags & flag::uniform) return phi;
    const bool is_negated = program.is(fork.condition, Op::Not);
    const Value went = decide(is_negated ? program[fork.condition].args[0] : fork.condition, premise, to);
    if (!program.is(went, Op::Const) || program.is_loop_header(block)) return phi;
    // What is the same on all the ways that are left needs no phi.
    const Value side = one_side_of(phi, fork.condition, (went == yes) != is_negated);
    Value only;
    for (const Value incoming : program.operands(program[side]))
        if (!program.is(incoming, Op::Undef)) only = only && only != incoming ? side : incoming;
    if (!only || only == side || !program.is_available(only, block)) return side;
    return narrow(only, premise, to, depth + 1);
}

Value Builder::narrow(Value value, Value premise, BlockId to, unsigned depth) {
    for (; depth < deepest_choice && program.is(value, Op::Select); ++depth) {
        const auto [condition, if_true, if_false] = program[value].args;
        const Value left = decide(condition, premise, to);
        if (left == condition) return value;
        if (!program.is(left, Op::Const)) {
            const Value first = narrow(if_true, premise, to, depth + 2);
            return select(left, first, narrow(if_false, premise, to, depth + 1));
        }
        value = left == yes ? if_true : if_false;
    }
    return program.is(value, Op::Phi) ? narrow_phi(value, premise, to, depth) : value;
}

Value Builder::on_edge(Value value, BlockId from, BlockId to) {
    if (program.is(value, Op::Select) || program.is(value, Op::Phi)) {
        const Detour detour(*this, from);
        value = narrow(value, yes, to);
    }
    return program[value].type == Type::b1 ? known(value, from, to) : value;
}

Value Builder::join_booleans(BlockId block, std::span<const Value> incoming) {
    const auto& sources = program.blocks[block].predecessors;
    const auto is_on_all_edges = [&](Value candidate, bool negated) {
        if (!program.is_available(candidate, block)) return false;
        for (size_t edge = 0; edge < sources.size(); ++edge) {
            if (program.is(incoming[edge], Op::Undef)) continue;
            const Value given = known(incoming[edge], sources[edge], block);
            const Value expected = known(candidate, sources[edge], block);
            const bool are_constant = program.is(given, Op::Const) && program.is(expected, Op::Const);
            if (negated ? !are_constant || given == expected : given != expected) return false;
        }
        return true;
    };
    const auto variable = std::ranges::find_if(incoming, [&](Value value) { return program[value].count != 0; });
    for (const Value candidate : {yes, no, variable == incoming.end() ? yes : *variable})
        if (is_on_all_edges(candidate, false)) return candidate;

    const BlockId above = program.dominators.parent(block);
    if (program.blocks[above].exit != Exit::branch || program.is_loop_header(block)) return {};
    const Value condition = program.resolve(program.blocks[above].condition);
    if (is_on_all_edges(condition, false)) return condition;
    if (!is_on_all_edges(condition, true)) return {};
    const Detour detour(*this, above);
    return ~ref(condition);
}

}  // namespace dragoman::ir
