#include <algorithm>

#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

// Finds the phis that only ever hold one other value, also where they feed each other in a cycle: all are first taken
// to hold nothing, and then what reaches them, until nothing changes.
class PhiValues {
public:
    explicit PhiValues(Program& target) : program(target) {
        for (const BlockId id : program.order)
            for (const Value phi : program.each(program.blocks[id].phis)) phis.push_back(phi);
    }

    // Gives those that it has replaced.
    PodVector<Value> remove_needless(const Builder& b) {
        PodVector<Value> replaced;
        if (phis.empty()) return replaced;
        holds.extend(program.insts.size());
        for (const Value phi : phis) holds[phi.id] = {};
        constexpr int most_rounds = 32;
        for (int round = 0; improve(); ++round) {
            if (round < most_rounds) continue;
            // What has not settled cannot be trusted.
            for (const Value phi : phis) holds[phi.id] = phi;
            break;
        }
        for (const BlockId id : program.order) {
            List& list = program.blocks[id].phis;
            for (Value phi = std::exchange(list, {}).first, next; phi; phi = next) {
                next = program[phi].next;
                Value value = holds[phi.id] ? holds[phi.id] : phi;
                if (value == phi && program[phi].type == Type::b1) value = by_branches(b, phi);
                if (value == phi) {
                    program.append(list, id, phi);
                } else {
                    program.replace(replaced.push_back(phi), value);
                }
            }
        }
        return replaced;
    }

private:
    Value held(Value value) const {
        value = program.resolve(value);
        return program.is(value, Op::Phi) ? holds[value.id] : value;
    }

    bool improve() {
        bool changed = false;
        size_t left = 0;
        for (const Value phi : phis) {
            Value only;
            Value undefined;
            for (const Value arg : program.operands(program[phi])) {
                const Value value = held(arg);
                if (!value || value == only) continue;
                if (program.is(value, Op::Undef)) {
                    undefined = value;
                } else {
                    only = only ? phi : value;
                }
            }
            if (only && only != phi && !is_before(only, program[phi].block)) only = phi;
            if (!only) only = undefined;
            changed |= std::exchange(holds[phi.id], only) != only;
            // One that is needed is not looked at again.
            if (only != phi) phis[left++] = phi;
        }
        phis.resize(left);
        return changed && left != 0;
    }

    bool is_before(Value value, BlockId block) const {
        const Inst& inst = program[value];
        return inst.op == Op::Const || (inst.block != block && program.dominators.dominates(inst.block, block));
    }

    // A boolean that the branch of every edge into its block decides the same way.
    Value by_branches(const Builder& b, Value phi) const {
        const BlockId block = program[phi].block;
        const auto args = program.operands(program[phi]);
        Value only;
        for (size_t i = 0; i < args.size(); ++i) {
            const Value value = b.known(program.resolve(args[i]), program.blocks[block].predecessors[i], block);
            if ((value != yes && value != no) || (only && only != value)) return phi;
            only = value;
        }
        return only;
    }

    Program& program;
    PodVector<Value> phis;
    PodVector<Value> holds;  // by phi
};

bool remove_decided_branches(Program& program) {
    bool changed = false;
    for (const BlockId id : program.order) {
        Block& block = program.blocks[id];
        if (!block.is_conditional()) continue;
        const auto decided = program.constant(program.resolve(block.condition));
        if (!decided && !std::ranges::all_of(block.successors, [&](BlockId to) { return to == block.successors[0]; }))
            continue;
        size_t taken = decided == 0 ? 1 : 0;
        if (block.exit == Exit::switch_) {
            const auto found = std::ranges::find(block.cases, decided.value_or(0));
            taken = found == block.cases.end() ? 0 : static_cast<size_t>(found - block.cases.begin()) + 1;
        }
        block.successors = {block.successors[taken]};
        block.cases.clear();
        block.exit = Exit::jump;
        block.condition = {};
        changed = true;
    }
    if (changed) program.analyse();
    return changed;
}

}  // namespace

void simplify(Builder& b) {
    Program& program = b.program;
    // Each round is sound by itself, so stopping early only leaves the program larger.
    for (int round = 0; round < 8; ++round) {
        const bool has_fewer_edges = remove_decided_branches(program);
        const bool was_dirty = program.is_dirty;
        const PodVector<Value> replaced = PhiValues(program).remove_needless(b);
        if (!program.is_dirty) return;
        if (was_dirty || has_fewer_edges) {
            b.rewrite([&](Value value) { return b.refold(value); });
        } else {
            b.refold_users(replaced);
        }
        program.is_dirty = false;
    }
}

}  // namespace dragoman::passes
