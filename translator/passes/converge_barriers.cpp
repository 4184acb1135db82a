// On a guest with waves, a barrier waits for the threads that are still running. Vulkan wants every invocation at the
// same barrier, and a GPU may hang if one is missing. So a barrier that not all threads are sure to reach is moved to a
// "station" that all of them pass, and a variable tells each thread where to go on from there:
//
//     if (done) exit;              if (!done) { a(); next = 1; } else next = none;
//     a();                         barrier();
//     barrier();           ->      if (next == 1) b();
//     b();
//
// This is done for a region: the blocks between a branch that may part the threads and the block where they have
// joined again. If its barriers are in no loop, it gets a row of stations. Otherwise it gets one, at the end of a loop
// that goes round until the threads agree that all have come to the region's end.
#include <algorithm>
#include <map>
#include <set>

#include "ir/memory.hpp"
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

struct Region {
    BlockId head;  // all threads run it, and it is no part of the region
    BlockId join;
    uint32_t fence = 0;   // of all its barriers
    uint32_t origin = 0;  // of one of them
};

class BarrierConverger {
public:
    explicit BarrierConverger(Builder& builder)
        : b(builder), program(builder.program), divergence(program, waves::Divergence::Among::workgroup) {}

    void run() {
        std::vector<BlockId> divergent;
        bool has_varying_guard = false;
        for (const BlockId id : program.order)
            for (const Value value : program.each(program.blocks[id].body)) {
                if (!waits_for_workgroup(program[value])) continue;
                if (divergence.is_divergent(id)) divergent.push_back(id);
                has_varying_guard |= divergence.varies(program.guard_of(program[value]));
            }
        if (divergent.empty() && !has_varying_guard) return;
        find_regions(divergent);
        take_barriers_out();
        if (regions.empty()) return;

        SsaRepair repair(program);
        for (const Region& region : regions) reroute(region, repair);
        program.analyse();
        fill_stations();
        repair.run();
        program.has_news = true;
        simplify(b);
    }

private:
    struct Station {
        const Region* region;
        BlockId block;
        BlockId loop_header = nowhere;
    };

    // The blocks that the head leads to before the join, in the program's order.
    std::vector<BlockId> blocks_of(const Region& region) const {
        std::set<BlockId> found;
        for (std::vector<BlockId> work{region.head}; !work.empty();) {
            const BlockId id = work.back();
            work.pop_back();
            for (const BlockId target : program.blocks[id].successors)
                if (target != region.join && found.insert(target).second) work.push_back(target);
        }
        std::vector<BlockId> blocks(found.begin(), found.end());
        std::ranges::sort(blocks, {}, [&](BlockId id) { return program.dominators.rank(id); });
        return blocks;
    }

    // False unless the region can be entered only through its head, and overlaps no other.
    bool add_region(const Region& region) {
        for (const BlockId id : blocks_of(region)) {
            if (id == region.head || !program.dominators.dominates(region.head, id) || region_of[id] != nowhere)
                return false;
            region_of[id] = size32(regions);
        }
        regions.push_back(region);
        return true;
    }

    void find_regions(std::span<const BlockId> divergent) {
        region_of.assign(program.blocks.size(), nowhere);
        for (const BlockId id : divergent) {
            if (region_of[id] != nowhere) continue;
            BlockId head = id;
            while (divergence.is_divergent(head)) head = program.dominators.parent(head);
            if (add_region({head, divergence.rejoin(head)}) && region_of[id] != nowhere) continue;
            // The whole program always serves.
            regions.clear();
            std::ranges::fill(region_of, nowhere);
            add_region({0, nowhere});
            break;
        }
        for (Region& region : regions)
            if (region.join == nowhere) region.join = join_exits(region);
    }

    BlockId join_exits(const Region& region) {
        const BlockId join = program.add_block();
        for (const BlockId id : blocks_of(region)) {
            if (program.blocks[id].exit != Exit::leave) continue;
            program.blocks[id].exit = Exit::jump;
            program.link(id, join);
        }
        region_of.push_back(nowhere);
        return join;
    }

    // Each barrier of a region becomes an empty block, a "stop".
    void take_barriers_out() {
        program.analyse();
        b.rewrite([&](Value value) -> Value {
            const Inst inst = program[value];
            if (!waits_for_workgroup(inst)) return value;
            const Value guard = b.guard();
            if (region_of[inst.block] == nowhere) {
                // Where all threads come, those that the guard would spare can wait as well.
                if (!divergence.varies(guard)) return value;
                b.set_guard(yes);
                return b.emit(Op::Barrier, Type::none, {}, inst.imm);
            }
            Region& region = regions[region_of[inst.block]];
            region.fence |= inst.imm;
            region.origin = inst.origin;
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

    void jump(BlockId from, BlockId to) {
        program.blocks[from].exit = Exit::jump;
        program.link(from, to);
    }

    // For each block and the join, the most stops that a thread can have passed on the way. Nothing if there is no
    // most.
    std::optional<std::map<BlockId, uint32_t>> levels_of(const Region& region, std::span<const BlockId> blocks) const {
        std::map<BlockId, uint32_t> levels{{region.head, 0}};
        uint32_t most = 0;
        for (const BlockId id : blocks) {
            const uint32_t after = levels[id] + (stops.contains(id) ? 1 : 0);
            most = std::max(most, after);
            for (const BlockId target : program.blocks[id].successors) {
                if (target == region.join || levels[target] >= after) continue;
                if (program.dominators.rank(target) <= program.dominators.rank(id)) return {};
                levels[target] = after;
            }
        }
        levels[region.join] = most;
        // A loop with several entries may have one that lies deeper than its way back.
        for (const BlockId id : blocks)
            for (const BlockId target : program.blocks[id].successors)
                if (target != region.join && program.dominators.rank(target) <= program.dominators.rank(id) &&
                    levels[target] != levels[id])
                    return {};
        return levels;
    }

    // Leads the edges from one block to another to a station instead.
    void suspend(BlockId from, BlockId target, BlockId station, SsaRepair& repair) {
        const BlockId note = program.add_block();
        repair.redirect(from, target, note);
        jump(note, station);
        notes.emplace_back(note, target);
    }

    // Ends a block with a choice by `next`, whose values are the targets' numbers.
    void dispatch(BlockId from, const std::set<BlockId>& targets, BlockId otherwise) {
        program.blocks[from].exit = Exit::choose;
        program.link(from, otherwise);
        for (const BlockId target : targets) {
            program.link(from, target);
            program.blocks[from].cases.push_back(target);
        }
    }

    void reroute(const Region& region, SsaRepair& repair) {
        std::vector<BlockId> blocks = blocks_of(region);
        const auto levels = levels_of(region, blocks);
        blocks.push_back(levels ? region.head : take_exit(region.head));
        const uint32_t count = levels ? levels->at(region.join) : 1;
        const BlockId first_station = size32(program.blocks);
        for (uint32_t i = 0; i < count; ++i) stations.push_back({&region, program.add_block()});

        std::vector<std::set<BlockId>> resumed(count);  // by station
        for (const BlockId from : blocks) {
            const auto& successors = program.blocks[from].successors;
            for (const BlockId target : std::set(successors.begin(), successors.end())) {
                if (levels ? levels->at(from) == levels->at(target) : !stops.contains(from) && target != region.join)
                    continue;
                suspend(from, target, first_station + (levels ? levels->at(from) : 0), repair);
                if (target != region.join) resumed[levels ? levels->at(target) - 1 : 0].insert(target);
            }
        }
        repair.expect_new_edges(region.join);
        if (levels) {
            for (uint32_t i = 0; i < count; ++i)
                dispatch(first_station + i, resumed[i], i + 1 < count ? first_station + i + 1 : region.join);
            return;
        }
        const BlockId header = stations.back().loop_header = program.add_block();
        jump(region.head, header);
        notes.emplace_back(region.head, blocks.back());
        resumed[0].insert(blocks.back());
        dispatch(header, resumed[0], first_station);
        program.blocks[first_station].exit = Exit::branch;
        program.link(first_station, header);
        program.link(first_station, region.join);
    }

    // Moves a block's exit to a new block, which is not linked to it.
    BlockId take_exit(BlockId id) {
        b.move_to(id);
        const BlockId tail = b.split();
        for (const BlockId target : program.blocks[tail].successors)
            std::ranges::replace(program.blocks[target].predecessors, id, tail);
        return tail;
    }

    void fill_stations() {
        enum Variable : uint32_t { next, round };
        Builder filler(program);
        for (const auto& [block, target] : notes) filler.variables.write(next, block, filler.u32(target));
        for (const Station& station : stations) {
            if (program.dominators.rank(station.block) == nowhere) continue;
            const Region& region = *station.region;
            filler.enter(station.block);
            filler.origin = region.origin;
            const auto barrier = [&](uint32_t fence) { filler.emit(Op::Barrier, Type::none, {}, fence); };
            const BlockId chooser = station.loop_header == nowhere ? station.block : station.loop_header;
            program.blocks[chooser].condition = filler.variables.read(next, Type::b32, chooser);
            if (station.loop_header == nowhere) {
                barrier(region.fence);
                continue;
            }
            // Threads that have not come to the join put the round's number in a word of our own. It needs no clearing:
            // if it holds that number by chance, all threads go round once more and do nothing.
            filler.variables.write(round, region.head, filler.u32(0));
            const Ref number = filler.ref(filler.variables.read(round, Type::b32, chooser)) + 1;
            filler.write(round, number);
            if (!vote_word) vote_word = program.add({.kind = ResourceKind::shared, .size = 4});
            const Ref word = filler.descriptor(*vote_word);
            filler.set_guard(filler.read(next, Type::b32).ne(region.join));
            atomic(filler, word, filler.u32(0), AtomicOp::exchange, number);
            filler.set_guard(yes);
            barrier(region.fence | shared_memory);
            filler.set_condition(load(filler, word, filler.u32(0)).eq(number));
            barrier(wait | shared_memory);
        }
        filler.finish();
    }

    Builder& b;
    Program& program;
    waves::Divergence divergence;
    std::vector<Region> regions;
    std::vector<uint32_t> region_of;  // by block, before any is split
    std::set<BlockId> stops;
    std::vector<Station> stations;
    std::vector<std::pair<BlockId, BlockId>> notes;  // a block that sets `next`, and to what
    std::optional<uint32_t> vote_word;
};

}  // namespace

void converge_barriers(Builder& b) {
    Program& program = b.program;
    if (program.stage == Stage::compute && program.modes.wave_size != 0 && program.census().has(Op::Barrier))
        BarrierConverger(b).run();
}

}  // namespace dragoman::passes
