// What the lifter has to know of the flow graph beforehand: its loops, and which branches a quad must take together.
#include <algorithm>
#include <numeric>

#include "gcn/flow.hpp"

namespace dragoman::gcn {
namespace {

// Whether the result is a mask in which lanes that no invocation holds are off, if they are in its sources.
bool keeps_idle_lanes_off(const Instruction& in) {
    constexpr uint32_t all_ones = operand::last_positive + 1;
    const OpcodeInfo& row = in.row();
    if (row.family != Family::mask) return row.family == Family::compare;
    const bool inverts = in.name == Name::s_not_b64 || sets_clear_bits(row.action);
    return !inverts && in.source[0] != all_ones && in.source[1] != all_ones;
}

void add_writes(const Instruction& in, Flow::Loop& loop) {
    Slots& written = loop.written;
    const OpcodeInfo& row = in.row();
    if (row.is_arithmetic && row.result_words == 1 && row.action != Action::carry)
        return written.add(slot::of(in.result));
    const auto [first, count] = written_by(in);
    written.add(first, count);
    if (first < slot::scc && !keeps_idle_lanes_off(in)) loop.given_integers.add(first, count);
    if (row.action == Action::carry) written.add(in.flag, 2);
    if (row.family == Family::mask || (row.family == Family::compare && row.opcode & 16)) written.add(operand::exec, 2);
    if (row.encoding <= Encoding::sopc) written.add(slot::scc);
}

}  // namespace

// Inner loops first, each by walking back from its latches; what an inner one has taken is skipped in one step.
void Flow::find_loops(const ir::Program& program) {
    const flow::Dominators& dominators = program.dominators;
    std::vector<ir::BlockId> leader(blocks.size());
    std::iota(leader.begin(), leader.end(), 0);
    const auto outermost = [&](ir::BlockId block) {
        while (leader[block] != block) block = leader[block] = leader[leader[block]];
        return block;
    };
    std::vector<ir::BlockId> pending;
    for (uint32_t rank = size32(program.order); rank-- > 0;) {
        const ir::BlockId header = program.order[rank];
        for (const ir::BlockId source : program.blocks[header].predecessors) {
            if (dominators.rank(source) < rank) continue;
            pending.push_back(source);
            is_irreducible |= !dominators.dominates(header, source);
        }
        if (pending.empty()) continue;
        const uint32_t id = size32(loops);
        Loop& loop = loops.emplace_back(Loop{header});
        const auto take = [&](ir::BlockId block) {
            blocks[block].loop = id;
            for (uint32_t at = blocks[block].first; at < blocks[block].end; ++at) add_writes(code[at], loop);
        };
        blocks[header].is_header = true;
        take(header);
        while (!pending.empty()) {
            const ir::BlockId block = outermost(pending.back());
            pending.pop_back();
            if (dominators.rank(block) <= rank) continue;
            leader[block] = header;
            if (blocks[block].is_header) {
                loops[blocks[block].loop].parent = id;
                loop.given_integers.add(loops[blocks[block].loop].given_integers);
                loop.written.add(loops[blocks[block].loop].written);
            } else {
                take(block);
            }
            const auto& sources = program.blocks[block].predecessors;
            pending.insert(pending.end(), sources.begin(), sources.end());
        }
    }
    for (uint32_t id = size32(loops); id-- > 0;)
        loops[id].outermost = loops[id].parent == flow::nowhere ? id : loops[loops[id].parent].outermost;
    if (!loops.empty()) {
        flow::Graph parents;
        parents.add_node();
        for (const Loop& loop : loops) {
            parents.add_node();
            parents.add_edge(loop.parent == flow::nowhere ? 0 : loop.parent + 1);
        }
        nesting_ = flow::Dominators(parents.reversed());
        for (const ir::BlockId block : program.order)
            for (const ir::BlockId target : program.blocks[block].successors)
                if (const uint32_t loop = blocks[block].loop; loop != flow::nowhere && !contains(loop, target))
                    ++loops[loop].exits;
    }
    if (shader_.stage == Stage::fragment) find_quad_branches(program);
}

// These are the branches that a use of the quad depends on for running: its iterated post-dominance frontier.
void Flow::find_quad_branches(const ir::Program& program) {
    has_quads = !quad_users_.empty();
    if (!has_quads || blocks.size() == 2) return;
    std::vector<bool> needs(blocks.size());
    for (const ir::BlockId id : program.order) {
        const auto user = std::ranges::lower_bound(quad_users_, blocks[id].first);
        needs[id] = user != quad_users_.end() && *user < blocks[id].end;
    }

    // Node 0 is the end, and block n is node n + 1.
    flow::Graph forward;
    forward.add_node();
    for (const ir::Block& block : program.blocks) {
        forward.add_node();
        for (const ir::BlockId target : block.successors) forward.add_edge(target + 1);
        if (block.successors.empty()) forward.add_edge(0);
    }
    const flow::Dominators after(forward.reversed());
    constexpr int most_sweeps = 16;
    int sweeps = 0;
    for (bool changed = true; std::exchange(changed, false); ++sweeps) {
        // How many uses of the quad lie on the way from a node to the end.
        std::vector<uint32_t> uses(forward.size());
        for (const uint32_t node : std::span(after.order()).subspan(1))
            uses[node] = uses[after.parent(node)] + needs[node - 1];
        for (const ir::BlockId id : program.order) {
            const auto targets = forward[id + 1];
            if (targets.size() < 2 || blocks[id].steers_quads) continue;
            const auto depends = [&](uint32_t node) {
                return after.rank(node) == flow::nowhere || uses[node] != uses[after.parent(id + 1)];
            };
            if (sweeps < most_sweeps && after.rank(id + 1) != flow::nowhere && std::ranges::none_of(targets, depends))
                continue;
            blocks[id].steers_quads = true;
            changed |= !needs[id];
            needs[id] = true;
        }
    }
}

}  // namespace dragoman::gcn
