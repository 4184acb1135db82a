#include "passes/ssa_repair.hpp"

#include <algorithm>

namespace dragoman::passes {

using namespace ir;

void SsaRepair::expect_new_edges(BlockId block) {
    const auto [entry, is_new] = old_phis_.try_emplace(block);
    if (!is_new) return;
    const auto& sources = program_.blocks[block].predecessors;
    for (const Value phi : program_.each(program_.blocks[block].phis)) {
        OldPhi& old = entry->second.emplace_back(OldPhi{phi, {}});
        for (size_t i = 0; i < sources.size(); ++i) old.operands.emplace_back(sources[i], program_.operand(phi, i));
    }
    // It is out of the way until run().
    program_.blocks[block].phis = {};
}

void SsaRepair::redirect(BlockId from, BlockId target, BlockId instead) {
    expect_new_edges(target);
    std::ranges::replace(program_.blocks[from].successors, target, instead);
    std::erase(program_.blocks[target].predecessors, from);
    program_.blocks[instead].predecessors.push_back(from);
}

// The value as it can be had in the block.
Value SsaRepair::reach(Builder& b, Value value, BlockId block) {
    const Inst inst = program_[value];
    if (inst.op == Op::Const || inst.op == Op::Undef || program_.dominators.dominates(inst.block, block)) return value;
    // No phi can hold a descriptor, and a vector of constants has to stay one.
    if (inst.op == Op::Descriptor || inst.op == Op::Vector) {
        std::vector<Value> args(program_.operands(inst).begin(), program_.operands(inst).end());
        for (Value& arg : args) arg = reach(b, arg, block);
        const Value copy = program_.make(inst, args);
        program_.append(program_.blocks[block].body, block, copy);
        return copy;
    }
    const auto [entry, is_new] = variables_.try_emplace(value.id, variable_count_);
    if (is_new) b.variables.write(variable_count_++, inst.block, value);
    return b.variables.read(entry->second, inst.type, block);
}

void SsaRepair::run() {
    Builder b(program_);
    std::vector<Value> phis;
    for (const BlockId id : program_.order) {
        for (const Value phi : program_.each(program_.blocks[id].phis)) phis.push_back(phi);
    }
    const auto mend = [&](Value user, size_t index, BlockId block) {
        const Value value = reach(b, program_.operand(user, index), block);
        program_.operands(program_[user])[index] = value;
    };
    for (const BlockId id : program_.order) {
        Block& block = program_.blocks[id];
        for (Value value = std::exchange(block.body, {}).first, next; value; value = next) {
            next = program_[value].next;
            for (size_t i = 0; i < program_[value].count; ++i) mend(value, i, id);
            program_.append(block.body, id, value);
        }
        block.condition = reach(b, block.condition, id);
    }
    for (const Value phi : phis)
        for (size_t i = 0; i < program_[phi].count; ++i)
            mend(phi, i, program_.blocks[program_[phi].block].predecessors[i]);

    // An old phi's operands travel in a variable, from the old predecessors to the new ones.
    for (const auto& [id, olds] : old_phis_)
        for (const OldPhi& old : olds) {
            const uint32_t variable = variable_count_++;
            for (const auto& [source, value] : old.operands)
                b.variables.write(variable, source, reach(b, value, source));
            std::vector<Value> args;
            for (const BlockId source : program_.blocks[id].predecessors)
                args.push_back(b.variables.read(variable, program_[old.phi].type, source));
            const Value rebuilt = program_.make(Inst(program_[old.phi]), args);
            program_[old.phi] = program_[rebuilt];
            program_.append(program_.blocks[id].phis, id, old.phi);
        }
    b.finish();
}

}  // namespace dragoman::passes
