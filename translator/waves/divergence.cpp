// All is first taken to be the same in every lane, and then what varies spreads until nothing changes.
#include "waves/divergence.hpp"

#include <algorithm>

namespace dragoman::waves {

using namespace ir;
using flow::nowhere;

Divergence::Divergence(const Program& program, Among among)
    : program_(program),
      among_(among),
      varies_(program.insts.size()),
      is_written_(program.resources.size()),
      rejoin_(program.blocks.size(), nowhere),
      region_end_(program.blocks.size(), outside),
      splits_(program.blocks.size()),
      gathers_(program.blocks.size()) {
    find_rejoins();
    for (const BlockId id : program.order)
        for (const Value value : program.each(program.blocks[id].body))
            if (program.is(value, Op::Store) || program.is(value, Op::Atomic))
                is_written_[program[program.operand(value, 0)].imm] = 1;
    // Without phis to carry it backwards, the next sweep is the last.
    constexpr int most_sweeps = 64;
    for (int sweeps = 1; sweep(); ++sweeps)
        if (sweeps == most_sweeps) std::ranges::fill(gathers_, 1);
}

// Post-dominators: node 0 is the end of the shader, and a block is its number plus one.
void Divergence::find_rejoins() {
    flow::Graph backwards;
    backwards.add_node();
    for (const BlockId id : program_.order)
        if (program_.blocks[id].successors.empty()) backwards.add_edge(id + 1);
    for (const Block& block : program_.blocks) {
        backwards.add_node();
        for (const BlockId source : block.predecessors) backwards.add_edge(source + 1);
    }
    const flow::Dominators tree(backwards);
    for (const BlockId id : program_.order)
        if (tree.rank(id + 1) != nowhere) rejoin_[id] = tree.parent(id + 1) - 1;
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
        case Op::FReduce: return is_wider || static_cast<Scan>(inst.imm >> 8) != Scan::total;
        case Op::Descriptor:
            if (const ResourceKind kind = program_.resources[inst.imm].kind;
                kind == ResourceKind::scratch || kind == ResourceKind::ray_query)
                return true;
            break;
        case Op::Load:
            if (is_wider && (is_written_[program_[args[0]].imm] || inst.flags & flag::coherent)) return true;
            break;
        case Op::Store: break;
        case Op::LaneId:
        case Op::HasThread:
        case Op::AtCentroid:
        case Op::AtSample:
        case Op::AtOffset: return true;
        default:
            if (!inst.is_function()) return true;
            break;
    }
    return std::ranges::any_of(args, [&](Value arg) { return varies(arg); });
}

void Divergence::split_at(BlockId block) {
    splits_[block] = splits_lanes_ = true;
    // Within a region that is split already, its own lies inside that.
    if (is_divergent(block)) return;
    const BlockId end = rejoin_[block];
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
