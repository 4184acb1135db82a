#include "waves/simulation.hpp"

#include <algorithm>
#include <set>

#include "lower/lanes.hpp"

namespace dragoman::waves {

using namespace ir;
using flow::nowhere;

Simulation::Simulation(const Program& program, const Divergence& divergence)
    : program_(program),
      divergence_(divergence),
      phis_(program.blocks.size()),
      steps_(program.blocks.size()),
      values_(program.insts.size()) {
    choose_steps();
    for (; thread_ < thread_count(program.modes) && steps_left_ > 0; ++thread_) run_thread();
    for (auto& [access, touches] : touches_) {
        for (Touch& touch : touches.known) touch.barriers *= counts_barriers_;
        std::ranges::sort(touches.known);
    }
}

bool Simulation::may_meet(Value first, Value second) const {
    if (steps_left_ <= 0) return true;
    if (!touches_.contains(first.id) || !touches_.contains(second.id)) return false;
    const Touches& ours = touches_.at(first.id);
    const Touches& theirs = touches_.at(second.id);
    const uint32_t last_lane = program_.modes.wave_size - 1;
    const auto is_shared = [&](const Touch& touch) {
        const auto before = [&](uint32_t thread) {
            return std::ranges::lower_bound(theirs.known, Touch{touch.barriers, touch.cell, thread});
        };
        return before(touch.thread & ~last_lane) != before(touch.thread) ||
               before(touch.thread + 1) != before((touch.thread | last_lane) + 1);
    };
    return ours.anywhere || theirs.anywhere || std::ranges::any_of(ours.known, is_shared);
}

bool Simulation::is_access(const Inst& inst) const {
    return (inst.op == Op::Load || inst.op == Op::Store || inst.op == Op::Atomic) &&
           program_.resource_of(program_.operands(inst)[0]).kind == ResourceKind::shared;
}

// The accesses and barriers, and what their addresses, their guards and the branches are made of.
void Simulation::choose_steps() {
    std::vector<Value> work;
    for (const BlockId id : program_.order) {
        work.push_back(program_.blocks[id].condition);
        for (const Value value : program_.each(program_.blocks[id].body))
            if (is_access(program_[value]))
                work.insert(work.end(), {program_.operand(value, 1), program_.guard_of(program_[value])});
    }
    std::vector<uint8_t> matters(program_.insts.size());
    while (!work.empty()) {
        const Value value = work.back();
        work.pop_back();
        const Inst& inst = program_[value];
        if (!inst.is_pure() || info(inst.op).result == 'f' || std::exchange(matters[value.id], 1)) continue;
        work.insert(work.end(), program_.operands(inst).begin(), program_.operands(inst).end());
    }
    for (const BlockId id : program_.order) {
        for (const Value phi : program_.each(program_.blocks[id].phis))
            if (matters[phi.id]) phis_[id].push_back(phi);
        for (const Value value : program_.each(program_.blocks[id].body))
            if (matters[value.id] || is_access(program_[value]) || program_.is(value, Op::Barrier))
                steps_[id].push_back(value);
    }
}

Simulation::Known Simulation::of(Value value) const {
    return program_.is(value, Op::Const) ? program_.constant(value) : values_[value.id];
}

Simulation::Known Simulation::thread_number(Value input, uint32_t axis) const {
    if (!program_.is(input, Op::LoadInput)) return {};
    switch (program_.varyings[program_[input].imm].builtin) {
        case Builtin::LocalInvocationId: return local_id(program_.modes, thread_, axis);
        case Builtin::WorkgroupSize: return program_.modes.workgroup_size[axis];
        default: return {};
    }
}

Simulation::Known Simulation::compute(const Inst& inst) const {
    const auto args = program_.operands(inst);
    switch (inst.op) {
        case Op::LaneId: return thread_ % program_.modes.wave_size;
        case Op::LoadInput:
            return program_.varyings[inst.imm].builtin == Builtin::LocalInvocationIndex ? Known(thread_) : Known();
        case Op::Extract: return thread_number(args[0], inst.imm);
        case Op::Select: return of(args[0]) ? of(args[of(args[0]) == 1 ? 1 : 2]) : Known();
        case Op::And:
            if (of(args[0]) == 0 || of(args[1]) == 0) return 0;
            break;
        default: break;
    }
    std::array<uint64_t, 4> operands{};
    if (args.empty() || args.size() > operands.size()) return {};
    for (size_t i = 0; i < args.size(); ++i) {
        const Known known = of(args[i]);
        if (!known) return {};
        operands[i] = *known;
    }
    return evaluate(inst, program_[args[0]].type, operands);
}

// From `nowhere` if it is not known from where.
void Simulation::enter(BlockId block, BlockId from) {
    const auto& sources = program_.blocks[block].predecessors;
    const auto edge = static_cast<size_t>(std::ranges::find(sources, from) - sources.begin());
    at_once_.clear();
    for (const Value phi : phis_[block])
        at_once_.push_back(from == nowhere ? Known() : of(program_.operand(phi, edge)));
    for (size_t i = 0; i < at_once_.size(); ++i) values_[phis_[block][i].id] = at_once_[i];
    steps_left_ -= std::ssize(at_once_) + std::ssize(sources) + std::ssize(program_.blocks[block].successors);
}

void Simulation::run_body(BlockId block, bool is_sure) {
    steps_left_ -= std::ssize(steps_[block]);
    for (const Value value : steps_[block]) {
        const Inst& inst = program_[value];
        if (inst.is_pure()) {
            values_[value.id] = compute(inst);
        } else if (inst.op == Op::Barrier) {
            if (!(inst.imm & wait)) continue;
            counts_barriers_ &= is_sure && !(inst.flags & flag::guarded);
            ++barriers_;
        } else if (of(program_.guard_of(inst)) != 0) {
            Touches& touches = touches_[value.id];
            if (const Known cell = of(program_.operand(value, 1)))
                touches.known.push_back({barriers_, static_cast<uint32_t>(*cell), thread_});
            else
                touches.anywhere = true;
        }
    }
}

// Each block once. Without its phis, what is known in it holds however often it really runs.
void Simulation::run_all_ways(BlockId fork) {
    const auto [known, is_new] = ways_.try_emplace(fork);
    std::vector<BlockId>& blocks = known->second;
    std::set<BlockId> seen{divergence_.rejoin(fork)};
    for (size_t next = 0; is_new && next <= blocks.size(); ++next)
        for (const BlockId target : program_.blocks[next == 0 ? fork : blocks[next - 1]].successors)
            if (seen.insert(target).second) blocks.push_back(target);
    if (is_new) std::ranges::sort(blocks, {}, [&](BlockId id) { return program_.dominators.rank(id); });
    for (const BlockId block : blocks) {
        enter(block, nowhere);
        run_body(block, false);
    }
}

void Simulation::run_thread() {
    barriers_ = 0;
    for (BlockId at = 0, from = nowhere; at != nowhere && steps_left_ > 0;) {
        enter(at, from);
        run_body(at, true);
        const Block& block = program_.blocks[at];
        if (block.successors.empty()) return;
        const Known condition = block.exit == Exit::jump ? 1 : of(block.condition);
        if (!condition) {
            run_all_ways(at);
            at = divergence_.rejoin(at);
            from = nowhere;
            continue;
        }
        const auto found = std::ranges::find(block.cases, *condition);
        const size_t side = block.exit != Exit::switch_  ? *condition == 0
                            : found == block.cases.end() ? 0
                                                         : static_cast<size_t>(found - block.cases.begin()) + 1;
        from = std::exchange(at, block.successors[side]);
    }
}

}  // namespace dragoman::waves
