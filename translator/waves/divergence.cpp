// All is first taken to be the same in every lane, and then what varies spreads until nothing changes.
#include "waves/divergence.hpp"

#include <algorithm>

#include "lower/lanes.hpp"

namespace dragoman::waves {

using namespace ir;
using flow::nowhere;

Divergence::Divergence(const Program& program, Among among)
    : program_(program),
      among_(among),
      varies_(program.insts.size()),
      is_written_(program.resources.size()),
      post_dominators_(program.edges),
      region_end_(program.blocks.size(), outside),
      splits_(program.blocks.size()),
      gathers_(program.blocks.size()) {
    for (const BlockId id : program.order)
        for (const Value value : program.each(program.blocks[id].body))
            if (program.is(value, Op::Store) || program.is(value, Op::Atomic))
                is_written_[program[program.operand(value, 0)].imm] = 1;
    // Only phis carry a change to an earlier block. After this many sweeps all of them are taken to vary, which ends
    // it.
    constexpr int most_sweeps = 64;
    if (among != Among::together) {
        for (int sweeps = 1; sweep(); ++sweeps)
            if (sweeps == most_sweeps) std::ranges::fill(gathers_, 1);
        return;
    }
    group_.resize(program.blocks.size());
    is_left_apart_.resize(program.loops().loops.size());
    changes_.resize(program.insts.size());
    for (int sweeps = 1; sweep_together() && program.has_loops(); ++sweeps)
        if (sweeps == most_sweeps) std::fill(varies_.begin() + 1, varies_.end(), 1);
}

bool Divergence::varies_in(Value value, BlockId block) const {
    if (varies(value) || changes_.empty() || !changes_[value.id]) return varies(value);
    const flow::Loops& nest = program_.loops();
    for (uint32_t loop = nest.loop_of[program_[value].block]; !nest.contains(loop, block);
         loop = nest.loops[loop].parent)
        if (is_left_apart_[loop]) return true;
    return false;
}

// A branch that splits the lanes starts a group on each of its edges.
Divergence::Group Divergence::group_on_edge(BlockId from, BlockId to) const {
    if (!splits_[from]) return group_[from];
    return (Group{from} + 1) << 32 | to;
}

// Where all ways from an earlier block have met again, its group has too.
Divergence::Group Divergence::group_in(BlockId block) const {
    const flow::Loops& nest = program_.loops();
    BlockId above = program_.dominators.parent(block);
    for (uint32_t loop = nest.loop_of[above]; !nest.contains(loop, block); loop = nest.loops[loop].parent)
        above = nest.loops[loop].entries[0];
    const bool stays_in_loop = nest.loop_of[above] == nest.loop_of[block] || !nest.is_entry[block];
    if (stays_in_loop && program_.dominators.dominates(above, block) && post_dominators_.post_dominates(block, above))
        return group_[above];
    std::optional<Group> only;
    for (const BlockId source : program_.blocks[block].predecessors)
        if (!program_.is_back_edge(source, block))
            only = only.value_or(group_on_edge(source, block)) == group_on_edge(source, block)
                       ? group_on_edge(source, block)
                       : block;
    return only.value_or(block);
}

// Whether groups that come to the phi at one time bring different values. Those that enter a loop do not meet those
// that go round it.
bool Divergence::mixes_groups(Value phi) const {
    const BlockId block = program_[phi].block;
    const auto& sources = program_.blocks[block].predecessors;
    const flow::Loops& nest = program_.loops();
    if (nest.is_entry[block] && nest.loops[nest.loop_of[block]].entries.size() > 1) return splits_lanes_;
    for (const bool goes_round : {false, true}) {
        std::optional<std::pair<Value, Group>> first;
        bool values_differ = false;
        bool groups_differ = false;
        for (size_t edge = 0; edge < sources.size(); ++edge) {
            const Value value = program_.operand(phi, edge);
            if (program_.is_back_edge(sources[edge], block) != goes_round || program_.is(value, Op::Undef)) continue;
            if (!first) first = {value, group_on_edge(sources[edge], block)};
            values_differ |= first->first != value;
            groups_differ |= first->second != group_on_edge(sources[edge], block);
        }
        if (values_differ && groups_differ) return true;
    }
    return false;
}

bool Divergence::sweep_together() {
    const flow::Loops& nest = program_.loops();
    bool changed = false;
    const auto mark = [&](uint8_t& known, bool holds) {
        changed |= holds && !known;
        known |= holds;
    };
    for (const BlockId id : program_.order) {
        const Block& block = program_.blocks[id];
        const Group group = id == 0 ? 0 : group_in(id);
        changed |= std::exchange(group_[id], group) != group;
        for (const Value phi : program_.each(block.phis)) {
            changes_[phi.id] = nest.loop_of[id] != 0;
            mark(varies_[phi.id], varies(phi) || is_varying(program_[phi]) || mixes_groups(phi));
        }
        for (const Value value : program_.each(block.body)) {
            if (varies(value)) continue;
            const Inst& inst = program_[value];
            mark(varies_[value.id], is_varying(inst));
            if (nest.loop_of[id] == 0 || varies(value)) continue;
            const bool is_fixed =
                inst.is_function() || (inst.op == Op::Load && !is_written_[program_[inst.args[0]].imm]);
            changes_[value.id] =
                !is_fixed || std::ranges::any_of(program_.operands(inst), [&](Value arg) { return changes_[arg.id]; });
        }
        mark(splits_[id], block.is_conditional() && varies_in(block.condition, id));
        splits_lanes_ |= splits_[id] != 0;
        for (const BlockId target : block.successors)
            for (uint32_t loop = nest.loop_of[id]; !nest.contains(loop, target); loop = nest.loops[loop].parent)
                mark(is_left_apart_[loop], group_on_edge(id, target) != group_[nest.loops[loop].entries[0]]);
    }
    return changed;
}

bool Divergence::sweep() {
    bool changed = false;
    const auto mark = [&](Value value, bool varying) {
        changed |= varying && !varies(value);
        varies_[value.id] |= varying;
    };
    for (const BlockId id : program_.order) {
        const Block& block = program_.blocks[id];
        for (const Value phi : program_.each(block.phis))
            mark(phi, gathers_[id] || is_divergent(id) || is_varying(program_[phi]));
        for (const Value value : program_.each(block.body))
            mark(value, is_divergent(id) || is_varying(program_[value]));
        if (!block.is_conditional() || !varies(block.condition) || splits_[id]) continue;
        split_at(id);
        changed = true;
    }
    return changed;
}

bool Divergence::is_varying(const Inst& inst) const {
    const bool is_wider = among_ == Among::workgroup;
    const auto args = program_.operands(inst);
    if (info(inst.op).is_arithmetic && varies(args[0])) return true;
    switch (inst.op) {
        case Op::LoadInput: {
            const Builtin which = program_.varyings[inst.imm].builtin;
            // A patch's lanes all have the same inputs.
            if (program_.stage == Stage::tess_control && is_wider && which != Builtin::InvocationId) break;
            return which == Builtin::SubgroupId ? is_wider
                                                : which < Builtin::NumWorkgroups || which > Builtin::WorkgroupId;
        }
        case Op::Any:
        case Op::All:
        case Op::Ballot:
        case Op::ReadFirst:
        case Op::Clock: return is_wider;
        case Op::Shuffle: return is_wider || (varies(args[0]) && varies(args[1]));
        case Op::IReduce:
        case Op::FReduce: return is_wider || scan_of(inst) != Scan::total;
        case Op::Descriptor:
            if (const ResourceKind kind = program_.resources[inst.imm].kind;
                kind == ResourceKind::scratch || kind == ResourceKind::ray_query)
                return true;
            break;
        case Op::Load:
            if (is_wider && (is_written_[program_[args[0]].imm] || inst.flags & flag::coherent)) return true;
            break;
        case Op::Store: break;
        case Op::MaskWord:
        case Op::IdleResults:
        case Op::Vote:
        case Op::Uniform:
        case Op::ReadLane: return false;
        case Op::GuestValue:
            if (args.empty()) return true;
            break;
        case Op::OwnBit:
        case Op::WriteLane:
        case Op::LaneId:
        case Op::HasThread:
        case Op::AtCentroid:
        case Op::AtSample:
        case Op::AtOffset: return true;
        default:
            if (!inst.is_function()) return true;
            break;
    }
    return std::ranges::any_of(args, [&](Value arg) { return varies_in(arg, inst.block); });
}

void Divergence::split_at(BlockId block) {
    splits_[block] = splits_lanes_ = true;
    // Within a region that is split already, its own lies inside that.
    if (is_divergent(block)) return;
    const BlockId end = rejoin(block);
    if (end != nowhere) gathers_[end] = 1;
    const auto& successors = program_.blocks[block].successors;
    for (std::vector<BlockId> work(successors.begin(), successors.end()); !work.empty();) {
        const BlockId at = work.back();
        work.pop_back();
        if (at == end || at == nowhere || region_end_[at] == end) continue;
        const BlockId known = std::exchange(region_end_[at], end);
        if (known != outside)
            work.push_back(known);
        else
            work.insert(work.end(), program_.blocks[at].successors.begin(), program_.blocks[at].successors.end());
    }
}

}  // namespace dragoman::waves
