#include "passes/ssa_repair.hpp"

#include <algorithm>

namespace dragoman::passes {
namespace {

using namespace ir;

// No phi can hold a descriptor, and a vector of constants has to stay one. Each user gets its own.
bool is_made_again(const Inst& inst) { return inst.op == Op::Descriptor || inst.op == Op::Vector; }

}  // namespace

void SsaRepair::expect_new_edges(BlockId block) {
    const auto [entry, is_new] = old_blocks_.try_emplace(block);
    if (!is_new) return;
    Block& now = program_.blocks[block];
    entry->second.sources.assign(now.predecessors.begin(), now.predecessors.end());
    for (const Value phi : program_.each(std::exchange(now.phis, {}))) entry->second.phis.push_back(phi);
}

BlockId SsaRepair::redirect(BlockId from, BlockId target) {
    expect_new_edges(target);
    const BlockId start = program_.add_block();
    std::ranges::replace(program_.blocks[from].successors, target, start);
    std::erase(program_.blocks[target].predecessors, from);
    program_.blocks[start].predecessors.push_back(from);
    detours_.push_back({start, target});
    return start;
}

bool SsaRepair::is_at_hand(Value value, BlockId block) const {
    const Inst& inst = program_[value];
    return inst.op == Op::Const || inst.op == Op::Undef || program_.dominators.dominates(inst.block, block);
}

void SsaRepair::note_use(Value value, BlockId block) {
    if (is_at_hand(value, block)) return;
    if (!is_made_again(program_[value])) return far_uses_[value.id].push_back(block);
    for (const Value arg : program_.operands(program_[value])) note_use(arg, block);
}

// Detours may share their way, on which every value would seem to be needed by all of them, and take a register. So a
// variable is undefined at the start of a detour whose target has no use for it.
void SsaRepair::define_variables(Builder& b) {
    std::vector<uint32_t> live_at(program_.blocks.size());  // the last value that was found live on entry
    for (auto& [id, work] : far_uses_) {
        const Value value{id};
        const BlockId home = program_[value].block;
        while (!work.empty()) {
            const BlockId block = work.back();
            work.pop_back();
            if (block == home || std::exchange(live_at[block], id) == id) continue;
            const auto old = old_blocks_.find(block);
            const auto sources = old != old_blocks_.end()
                                     ? std::span<const BlockId>(old->second.sources)
                                     : std::span<const BlockId>(program_.blocks[block].predecessors);
            work.insert(work.end(), sources.begin(), sources.end());
        }
        const uint32_t variable = variables_[id] = variable_count_++;
        b.variables.write(variable, home, value);
        for (const Detour& detour : detours_)
            if (live_at[detour.target] != id) b.variables.write(variable, detour.start, b.undef(program_[value].type));
    }
}

// The value as it can be had in the block.
Value SsaRepair::reach(Builder& b, Value value, BlockId block) {
    if (is_at_hand(value, block)) return value;
    const Inst inst = program_[value];
    if (!is_made_again(inst)) return b.variables.read(variables_.at(value.id), inst.type, block);
    std::vector<Value> args(program_.operands(inst).begin(), program_.operands(inst).end());
    for (Value& arg : args) arg = reach(b, arg, block);
    const Value copy = program_.make(inst, args);
    program_.append(program_.blocks[block].body, block, copy);
    return copy;
}

// Its operands travel in a variable, from the old predecessors to the new ones.
void SsaRepair::rebuild_phi(Builder& b, Value phi, BlockId block) {
    const Type type = program_[phi].type;
    const uint32_t variable = variable_count_++;
    const std::vector<BlockId>& sources = old_blocks_.at(block).sources;
    for (size_t i = 0; i < sources.size(); ++i)
        b.variables.write(variable, sources[i], reach(b, program_.operand(phi, i), sources[i]));
    for (const Detour& detour : detours_)
        if (detour.target != block) b.variables.write(variable, detour.start, b.undef(type));
    std::vector<Value> args;
    for (const BlockId source : program_.blocks[block].predecessors)
        args.push_back(b.variables.read(variable, type, source));
    const Value rebuilt = program_.make(Inst(program_[phi]), args);
    program_[phi] = program_[rebuilt];
    program_.append(program_.blocks[block].phis, block, phi);
}

void SsaRepair::run() {
    std::vector<Value> phis;  // those that keep their edges
    for (const BlockId id : program_.order) {
        const Block& block = program_.blocks[id];
        for (const Value phi : program_.each(block.phis)) {
            phis.push_back(phi);
            for (size_t i = 0; i < block.predecessors.size(); ++i)
                note_use(program_.operand(phi, i), block.predecessors[i]);
        }
        for (const Value value : program_.each(block.body))
            for (const Value arg : program_.operands(program_[value])) note_use(arg, id);
        note_use(block.condition, id);
    }
    for (const auto& [id, old] : old_blocks_)
        for (const Value phi : old.phis)
            for (size_t i = 0; i < old.sources.size(); ++i) note_use(program_.operand(phi, i), old.sources[i]);

    Builder b(program_);
    define_variables(b);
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
    for (const auto& [id, old] : old_blocks_)
        for (const Value phi : old.phis) rebuild_phi(b, phi, id);
    b.finish();
}

}  // namespace dragoman::passes
