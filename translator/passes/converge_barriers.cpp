// On a guest with waves, a barrier waits until each thread that still runs has come to a barrier, be it another one.
// Vulkan wants every invocation at the same, and a GPU may hang if one is missing. So barriers that not all threads are
// sure to reach are moved to "stations" that all of them pass, and a variable tells each thread where to go on:
//
//     if (done) exit;              if (!done) { a(); next = 1; } else next = none;
//     a();                         barrier();
//     barrier();           ->      if (next == 1) b();
//     b();
//
// This is done for one region of the program: from the last block that all threads run before such a barrier, to the
// first that they all run after every barrier. If each of its barriers is the nth for every thread that comes to it,
// the region gets a row of stations. Otherwise it gets one, at the end of a loop that goes round until the threads
// agree that all have come to the region's end.
#include <algorithm>
#include <set>

#include "lower/memory.hpp"
#include "passes/passes.hpp"
#include "passes/ssa_repair.hpp"
#include "waves/divergence.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;
using flow::nowhere;

bool waits_for_workgroup(const Inst& inst) {
    return inst.op == Op::Barrier && inst.imm & wait && !(inst.imm & wave_only);
}

class BarrierConverger {
public:
    explicit BarrierConverger(Builder& builder) : b(builder), program(builder.program) {}

    void run() {
        if (!find_region()) return;
        take_barriers_out();
        SsaRepair repair(program);
        if (const std::optional<Levels> levels = find_levels()) {
            make_row(*levels, repair);
        } else {
            make_loop(repair);
        }
        program.analyse();
        fill_stations();
        repair.run();
        program.is_dirty = true;
        simplify(b);
    }

private:
    using Levels = std::vector<uint32_t>;  // by block

    // The blocks that the head leads to before the join, in the program's order.
    std::vector<BlockId> region() const {
        std::vector<uint8_t> is_inside(program.blocks.size());
        for (std::vector<BlockId> work{head}; !work.empty();) {
            const BlockId id = work.back();
            work.pop_back();
            for (const BlockId target : program.blocks[id].successors)
                if (target != join && !std::exchange(is_inside[target], 1)) work.push_back(target);
        }
        std::vector<BlockId> blocks = program.order;
        std::erase_if(blocks, [&](BlockId id) { return !is_inside[id]; });
        return blocks;
    }

    // By block: whether it has a barrier, or leads to one.
    std::vector<uint8_t> before_barriers(std::vector<BlockId> work) const {
        std::vector<uint8_t> is_before(program.blocks.size());
        while (!work.empty()) {
            const BlockId id = work.back();
            work.pop_back();
            const auto& sources = program.blocks[id].predecessors;
            if (!std::exchange(is_before[id], 1)) work.insert(work.end(), sources.begin(), sources.end());
        }
        return is_before;
    }

    // False if all threads come to every barrier as it is.
    bool find_region() {
        const waves::Divergence divergence(program, waves::Divergence::Among::workgroup);
        std::vector<BlockId> with_barrier;
        std::vector<BlockId> with_unsure_barrier;
        for (const BlockId id : program.order)
            for (const Value value : program.each(program.blocks[id].body)) {
                if (!waits_for_workgroup(program[value])) continue;
                with_barrier.push_back(id);
                if (divergence.is_divergent(id) || divergence.varies(program.guard_of(program[value])))
                    with_unsure_barrier.push_back(id);
            }
        if (with_unsure_barrier.empty()) return false;

        const flow::Dominators& tree = program.dominators;
        const flow::Loops& nest = program.loops();
        head = with_unsure_barrier[0];
        for (const BlockId id : with_unsure_barrier)
            while (head != 0 && (head == id || !tree.dominates(head, id) || divergence.is_divergent(head) ||
                                 nest.loop_of[head] != 0))
                head = tree.parent(head);
        const std::vector<uint8_t> is_before = before_barriers(with_barrier);
        join = divergence.rejoin(head);
        while (join != nowhere && is_before[join]) join = divergence.rejoin(join);
        // The region must have no other way in. The whole program never has.
        if (!std::ranges::all_of(region(), [&](BlockId id) { return tree.dominates(head, id); })) {
            head = 0;
            join = nowhere;
        }
        if (with_unsure_barrier[0] == 0) empty_entry();
        if (join == nowhere) join_exits();
        program.analyse();
        return true;
    }

    // Moves a block's exit to a new block, which is not linked to it.
    BlockId take_exit(BlockId id) {
        b.move_to(id);
        const BlockId tail = b.split();
        for (const BlockId target : program.blocks[tail].successors)
            std::ranges::replace(program.blocks[target].predecessors, id, tail);
        return tail;
    }

    void jump(BlockId from, BlockId to) {
        program.blocks[from].exit = Exit::jump;
        program.link(from, to);
    }

    // So that the entry's barriers are inside the region.
    void empty_entry() {
        const BlockId rest = take_exit(0);
        jump(0, rest);
        program.blocks[rest].body = std::exchange(program.blocks[0].body, {});
        for (const Value value : program.each(program.blocks[rest].body)) program[value].block = rest;
        program.analyse();
    }

    void join_exits() {
        const std::vector<BlockId> blocks = region();
        join = program.add_block();
        for (const BlockId id : blocks)
            if (program.blocks[id].exit == Exit::return_) jump(id, join);
    }

    // Each barrier of the region becomes an empty block, a "stop".
    void take_barriers_out() {
        const std::vector<BlockId> blocks = region();
        const std::set<BlockId> inside(blocks.begin(), blocks.end());
        b.rewrite([&](Value value) -> Value {
            const Inst inst = program[value];
            if (!waits_for_workgroup(inst) || !inside.contains(inst.block)) return value;
            fence |= inst.imm;
            origin = inst.origin;
            const Value guard = b.guard();
            const BlockId before = b.block();
            const BlockId after = b.split();
            const BlockId stop = program.add_block();
            program.link(before, stop);
            if (guard != yes) {
                program.link(before, after);
                program.blocks[before].exit = Exit::branch;
                program.blocks[before].condition = guard;
            }
            jump(stop, after);
            stops.insert(stop);
            return {};
        });
    }

    // For each block of the region and its join, the most stops that a thread can have passed on the way. Nothing if
    // that number differs between the threads at a stop, or changes in a loop.
    std::optional<Levels> find_levels() const {
        const std::vector<uint8_t> is_before = before_barriers({stops.begin(), stops.end()});
        const std::vector<BlockId> blocks = region();
        Levels levels(program.blocks.size());
        const auto level_after = [&](BlockId id) { return levels[id] + (stops.contains(id) ? 1 : 0); };
        for (const BlockId id : blocks) {
            for (const BlockId target : program.blocks[id].successors)
                if (!program.is_back_edge(id, target)) levels[target] = std::max(levels[target], level_after(id));
            levels[join] = std::max(levels[join], level_after(id));
        }
        for (const BlockId id : blocks)
            for (const BlockId source : program.blocks[id].predecessors) {
                const bool goes_back = program.is_back_edge(source, id);
                if ((is_before[id] || goes_back) && level_after(source) != levels[id]) return {};
            }
        return levels;
    }

    // Leads the edges from one block to another to a station instead.
    void suspend(BlockId from, BlockId target, BlockId station, SsaRepair& repair) {
        const BlockId note = repair.redirect(from, target);
        jump(note, station);
        notes.emplace_back(note, target);
    }

    // Ends a block with a choice by `next`, whose values are the targets' numbers.
    void dispatch(BlockId from, const std::set<BlockId>& targets, BlockId otherwise) {
        program.blocks[from].exit = Exit::switch_;
        program.link(from, otherwise);
        for (const BlockId target : targets) {
            program.link(from, target);
            program.blocks[from].cases.push_back(target);
        }
    }

    std::set<BlockId> targets_of(BlockId id) const {
        return {program.blocks[id].successors.begin(), program.blocks[id].successors.end()};
    }

    // Station n stands between the blocks of level n and those of the next.
    void make_row(const Levels& levels, SsaRepair& repair) {
        std::vector<BlockId> blocks = region();
        blocks.push_back(head);
        for (uint32_t i = 0; i < levels[join]; ++i) stations.push_back(program.add_block());
        std::vector<std::set<BlockId>> resumed(stations.size());
        for (const BlockId from : blocks)
            for (const BlockId target : targets_of(from)) {
                if (levels[from] == levels[target]) continue;
                suspend(from, target, stations[levels[from]], repair);
                if (target != join) resumed[levels[target] - 1].insert(target);
            }
        repair.expect_new_edges(join);
        for (size_t i = 0; i < stations.size(); ++i)
            dispatch(stations[i], resumed[i], i + 1 < stations.size() ? stations[i + 1] : join);
    }

    void make_loop(SsaRepair& repair) {
        std::vector<BlockId> blocks = region();
        const BlockId start = blocks.emplace_back(take_exit(head));
        const BlockId station = stations.emplace_back(program.add_block());
        std::set<BlockId> resumed{start};
        for (const BlockId from : blocks)
            for (const BlockId target : targets_of(from)) {
                if (!stops.contains(from) && target != join) continue;
                suspend(from, target, station, repair);
                if (target != join) resumed.insert(target);
            }
        repair.expect_new_edges(join);
        loop_header = program.add_block();
        jump(head, loop_header);
        notes.emplace_back(head, start);
        dispatch(loop_header, resumed, station);
        program.blocks[station].exit = Exit::branch;
        program.link(station, loop_header);
        program.link(station, join);
    }

    void fill_stations() {
        enum Variable : uint32_t { next, round };
        Builder filler(program);
        filler.origin = origin;
        for (const auto& [block, target] : notes) filler.variables.write(next, block, filler.u32(target));
        for (const BlockId station : stations) {
            filler.enter(station);
            const BlockId chooser = loop_header == nowhere ? station : loop_header;
            program.blocks[chooser].condition = filler.variables.read(next, Type::b32, chooser);
            if (loop_header == nowhere) {
                filler.emit(Op::Barrier, Type::none, {}, fence);
                continue;
            }
            // Threads that have not come to the join put the round's number in a word of our own. It needs no clearing:
            // if it holds that number by chance, all threads go round once more and do nothing.
            filler.variables.write(round, head, filler.u32(0));
            const Ref number = filler.ref(filler.variables.read(round, Type::b32, loop_header)) + 1;
            filler.write(round, number);
            const Ref word = filler.descriptor(program.add({.kind = ResourceKind::shared, .size = 4}));
            filler.set_guard(filler.read(next, Type::b32).ne(join));
            atomic(filler, word, filler.u32(0), AtomicOp::exchange, number);
            filler.set_guard(yes);
            filler.emit(Op::Barrier, Type::none, {}, fence | shared_memory);
            filler.set_condition(load(filler, word, filler.u32(0)).eq(number));
            filler.emit(Op::Barrier, Type::none, {}, wait | shared_memory);
        }
        filler.finish();
    }

    Builder& b;
    Program& program;
    BlockId head = 0;  // it and the join are no part of the region
    BlockId join = nowhere;
    uint32_t fence = 0;   // of all the region's barriers
    uint32_t origin = 0;  // of one of them
    std::set<BlockId> stops;
    std::vector<BlockId> stations;
    BlockId loop_header = nowhere;
    std::vector<std::pair<BlockId, BlockId>> notes;  // a block that sets `next`, and to what
};

}  // namespace

void converge_barriers(Builder& b) {
    Program& program = b.program;
    if (program.stage == Stage::compute && program.modes.wave_size != 0 && program.summary().has(Op::Barrier))
        BarrierConverger(b).run();
}

}  // namespace dragoman::passes
