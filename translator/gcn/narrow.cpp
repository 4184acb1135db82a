// A write under a mask is a select, and one in a skipped region a phi, of the new value and the register's old one.
// Code that reads the register mostly runs on a known side of that choice. Seeing so keeps dead values from staying in
// use.
#include <algorithm>

#include "gcn/lifter.hpp"

namespace dragoman::gcn {
namespace {

constexpr unsigned deepest_choice = 6;

}  // namespace

bool Lifter::implies(Value premise, Value condition, bool truth, unsigned depth) const {
    if (premise == condition) return truth;
    const ir::Inst& inst = program[premise];
    const ir::Inst& asked = program[condition];
    if (inst.op == Op::Not && inst.args[0] == condition) return !truth;
    if (asked.op == Op::Not && asked.args[0] == premise) return !truth;
    if (depth > 3) return false;
    if (inst.op == Op::And &&
        (implies(inst.args[0], condition, truth, depth + 1) || implies(inst.args[1], condition, truth, depth + 1)))
        return true;
    return !truth && asked.op == Op::And && premise != ir::yes &&
           (implies(premise, asked.args[0], false, depth + 2) || implies(premise, asked.args[1], false, depth + 2));
}

// The condition without what is known of it.
Value Lifter::decide(Value condition, Value premise, BlockId to) {
    const auto plain = [&](Value part) {
        if (premise != ir::yes && implies(premise, part, true)) return ir::yes;
        if (premise != ir::yes && implies(premise, part, false)) return ir::no;
        return b.known(part, b.block(), to);
    };
    const Value whole = plain(condition);
    if (!program.is(whole, Op::And)) return whole;
    const Value first = plain(arg(whole, 0));
    const Value second = plain(arg(whole, 1));
    return first == ir::no || second == ir::yes ? first : second == ir::no || first == ir::yes ? second : whole;
}

// The other side's operands become undefined.
Value Lifter::narrow_phi(Value phi, Value condition, bool truth, unsigned depth) {
    const uint32_t which = truth ? aspect::if_true : aspect::if_false;
    if (const Value known = find_aspect(phi, which)) return known;
    const BlockId block = program[phi].block;
    const auto& sources = program.blocks[block].predecessors;
    Value result = phi;
    for (size_t edge = 0; edge < sources.size() && depth < deepest_choice; ++edge) {
        if (b.known(condition, sources[edge], block) != (truth ? ir::no : ir::yes) ||
            program.is(arg(phi, edge), Op::Undef))
            continue;
        const Value undefined = b.undef(program[phi].type);
        if (result == phi) {
            result = b.phi(program[phi].type, block);
            std::ranges::copy(program.operands(program[phi]), program.operands(program[result]).begin());
            note(result).slot = note(phi).slot;
        }
        program.operands(program[result])[edge] = undefined;
    }
    add_aspect(phi, {.which = which, .value = result});
    return result;
}

Value Lifter::narrow(Value value, Value premise, BlockId to, unsigned depth) {
    for (; depth < deepest_choice && program.is(value, Op::Select); ++depth) {
        const auto [condition, if_true, if_false] = program[value].args;
        const Value left = decide(condition, premise, to);
        if (left == condition) return value;
        if (!program.is(left, Op::Const)) {
            const Value first = narrow(if_true, premise, to, depth + 2);
            return b.select(left, first, narrow(if_false, premise, to, depth + 1));
        }
        value = left == ir::yes ? if_true : if_false;
    }
    if (!program.is(value, Op::Phi) || flow.blocks[program[value].block].is_header) return value;
    const ir::Block& fork = program.blocks[program.dominators.parent(program[value].block)];
    if (fork.exit != ir::Exit::branch) return value;
    const bool is_negated = program.is(fork.condition, Op::Not);
    const Value went = decide(is_negated ? arg(fork.condition, 0) : fork.condition, premise, to);
    if (!program.is(went, Op::Const)) return value;
    // What is the same on all the ways that are left needs no phi.
    const Value narrowed = narrow_phi(value, fork.condition, (went == ir::yes) != is_negated, depth);
    Value only;
    for (const Value incoming : program.operands(program[narrowed]))
        if (!program.is(incoming, Op::Undef)) only = only && only != incoming ? narrowed : incoming;
    if (!only || only == narrowed) return narrowed;
    const bool is_before =
        program.is(only, Op::Const) || program.dominators.dominates(program[only].block, program[value].block);
    return is_before ? narrow(only, premise, to, depth + 1) : narrowed;
}

}  // namespace dragoman::gcn
