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
    PodVector<Value> remove_needless(Builder& b) {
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
                if (value == phi && program[phi].type == Type::b1 && !(program[phi].flags & flag::uniform))
                    value = by_branches(b, phi);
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
    // Logic is followed where one operand decides it, so that `x = x & y` round a loop is seen to keep a 0.
    Value held(Value value, unsigned depth = 0) const {
        value = program.resolve(value);
        const Inst& inst = program[value];
        if (inst.op == Op::Phi) return holds[value.id];
        if ((inst.op != Op::And && inst.op != Op::Or) || inst.type == Type::b32 || depth == 4) return value;
        const std::array parts{held(inst.args[0], depth + 1), held(inst.args[1], depth + 1)};
        const uint64_t deciding = inst.op == Op::And ? 0 : low_mask(width(inst.type));
        for (size_t i = 0; i < 2; ++i)
            if (program.constant(parts[i]) == deciding) return parts[i];
        if (!parts[0] || !parts[1]) return {};
        for (size_t i = 0; i < 2; ++i)
            if (program.constant(parts[i]) == (deciding ^ low_mask(width(inst.type)))) return parts[1 - i];
        return value;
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
            if (only && only != phi && !program.is_available(only, program[phi].block)) only = phi;
            if (!only) only = undefined;
            changed |= std::exchange(holds[phi.id], only) != only;
            // One that is needed is not looked at again.
            if (only != phi) phis[left++] = phi;
        }
        phis.resize(left);
        return changed && left != 0;
    }

    Value by_branches(Builder& b, Value phi) const {
        std::vector<Value> incoming;
        for (const Value arg : program.operands(program[phi])) incoming.push_back(program.resolve(arg));
        const Value plain = b.join_booleans(program[phi].block, incoming);
        return plain ? plain : phi;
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
