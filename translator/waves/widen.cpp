// The graph stays as it is. What varies between lanes is built once for each slice, and all else once. Between two
// points at which lanes meet, the slices run one after the other, so that each needs only one branch on its guard.
#include <algorithm>

#include "lower/lanes.hpp"
#include "waves/divergence.hpp"
#include "waves/patterns.hpp"
#include "waves/slices.hpp"
#include "waves/waves.hpp"

namespace dragoman::waves {
namespace {

using namespace ir;
using flow::nowhere;

// The booleans that are false in every lane without a thread. All phis are first taken to be.
std::vector<uint8_t> find_thread_masks(const Program& program) {
    std::vector<uint8_t> is_mask(program.insts.size());
    const auto holds = [&](Value value) { return is_mask[value.id] != 0; };
    std::vector<Value> candidates;
    for (const BlockId id : program.order)
        for (const List& list : {program.blocks[id].phis, program.blocks[id].body})
            for (const Value value : program.each(list))
                if ((is_mask[value.id] = program[value].type == Type::b1)) candidates.push_back(value);
    is_mask[no.id] = 1;
    const auto is_disproved = [&](Value value) {
        const auto args = program.operands(program[value]);
        switch (program[value].op) {
            case Op::HasThread: return false;
            case Op::And: return std::ranges::none_of(args, holds);
            case Op::Select: return !holds(args[2]) || !(holds(args[0]) || holds(args[1]));
            case Op::Or:
            case Op::Xor:
            case Op::Phi: return !std::ranges::all_of(args, holds);
            default: return true;
        }
    };
    constexpr int most_sweeps = 64;
    for (int sweep = 0; sweep < most_sweeps; ++sweep)
        if (std::erase_if(candidates, [&](Value value) { return !(is_mask[value.id] = !is_disproved(value)); }) == 0)
            return is_mask;
    return std::vector<uint8_t>(is_mask.size());
}

class Widener {
public:
    Widener(Program& target, uint32_t invocations)
        : program(target),
          divergence(target, Divergence::Among::wave),
          is_thread_mask(find_thread_masks(target)),
          lanes(target.modes.waves.lanes),
          width(invocations),
          slices(lanes / width),
          first_made(target.insts.size(), nowhere),
          b(target),
          crossing(b, width) {}

    void run() {
        std::vector<std::pair<List, List>> old;
        for (Block& block : program.blocks) {
            old.emplace_back(std::exchange(block.phis, {}), std::exchange(block.body, {}));
            block.guarded_work = 0;
        }
        program.modes.wave_size = width;
        for (const BlockId id : program.order) {
            b.enter(id);
            if (id == 0) find_threads();
            for (const Value phi : program.each(old[id].first)) add_phis(phi, id);
            for (const Value value : program.each(old[id].second)) take(value);
            finish_stretch();
            b.set_condition(of(program.blocks[id].condition, 0));
        }
        for (const BlockId id : program.order)
            for (const Value phi : program.each(old[id].first))
                for (uint32_t slice = 0; slice < copies(phi); ++slice)
                    for (size_t i = 0; of(phi, slice) != no && i < program[phi].count; ++i) {
                        const Value arg = of(program.operand(phi, i), slice);
                        program.operands(program[of(phi, slice)])[i] = arg;
                    }
    }

private:
    uint32_t copies(Value value) const { return divergence.varies(value) ? slices : 1; }

    Value& place(Value value, uint32_t slice) {
        if (first_made[value.id] == nowhere) {
            if (made.size() > most_operations)
                fail("emulating waves of {} lanes grows the shader past the limit of {} operations", lanes,
                     most_operations);
            first_made[value.id] = size32(made);
            made.resize(made.size() + copies(value));
        }
        return made[first_made[value.id] + (divergence.varies(value) ? slice : 0)];
    }

    Ref of(Value value, uint32_t slice) {
        const Inst& inst = program[value];
        if (inst.op == Op::Const) return b.constant(inst.type, inst.constant());
        return b.ref(inst.op == Op::Undef ? value : place(value, slice));
    }

    Slices all_of(Value value) {
        Slices all;
        for (uint32_t slice = 0; slice < slices; ++slice) all.push_back(of(value, slice));
        return all;
    }

    void find_threads() {
        const uint32_t count = program.stage == Stage::compute ? thread_count(program.modes) : width;
        for (uint32_t slice = 0; slice < slices; ++slice)
            threads.push_back(count != 0 && count <= slice * width ? b.boolean(false)
                              : count >= (slice + 1) * width && (count <= lanes || count % lanes >= (slice + 1) * width)
                                  ? b.boolean(true)
                                  : has_thread(b, crossing.lane(slice)));
    }

    Ref runs(Value guard, uint32_t slice) {
        return program.modes.runs_idle_lanes() ? of(guard, slice) : of(guard, slice) & threads[slice];
    }

    void add_phis(Value phi, BlockId block) {
        for (uint32_t slice = 0; slice < copies(phi); ++slice) {
            const bool is_off = is_thread_mask[phi.id] && divergence.varies(phi) && threads[slice] == no;
            const Value copy = is_off ? no : b.phi(program[phi].type, block);
            place(phi, slice) = copy;
        }
    }

    void take(Value value) {
        const Inst inst = program[value];
        const bool is_once = inst.op == Op::Barrier || (!divergence.varies(value) && !inst.is_function());
        if (inst.effect() != Effect::lanes && !is_once) return stretch.push_back(value);
        finish_stretch();
        b.origin = inst.origin;
        Slices active;
        for (uint32_t slice = 0; slice < slices; ++slice) active.push_back(runs(program.guard_of(inst), slice));
        if (inst.effect() == Effect::lanes) {
            const Slices result = cross(inst, active);
            for (uint32_t slice = 0; slice < copies(value); ++slice)
                place(value, slice) = result[std::min<size_t>(slice, result.size() - 1)];
        } else if (inst.op == Op::Barrier) {
            // Only one that waits for the workgroup must not be passed when no lane is at it.
            b.set_guard((inst.imm & (wait | wave_only)) == wait && inst.flags & flag::guarded ? crossing.any(active)
                                                                                              : yes);
            b.emit(Op::Barrier, Type::none, {}, inst.imm);
        } else {
            copy(value, 0);
            // What others write meanwhile must not make the invocations disagree.
            if (inst.op == Op::Load && inst.flags & flag::coherent) place(value, 0) = b(Op::ReadFirst, {of(value, 0)});
        }
        b.set_guard(yes);
    }

    Slices cross(const Inst& inst, Slices active) {
        const Slices x = all_of(inst.args[0]);
        const auto where = [&](bool truth) {
            for (uint32_t slice = 0; slice < slices; ++slice)
                active[slice] = active[slice] & (truth ? x[slice] : ~x[slice]);
            return active;
        };
        switch (inst.op) {
            case Op::Any:
                if (!divergence.varies(inst.args[0]) && !(inst.flags & flag::guarded)) return x;
                return {crossing.any(where(true))};
            case Op::All: return {~crossing.any(where(false))};
            case Op::Ballot: return {crossing.ballot(where(true))};
            case Op::Elect: {
                const Ref first = crossing.first_lane(active);
                for (uint32_t slice = 0; slice < slices; ++slice) active[slice] = crossing.lane(slice).eq(first);
                return active;
            }
            case Op::ReadFirst:
                return {divergence.varies(inst.args[0]) ? crossing.read(x, crossing.first_lane(active)) : x[0]};
            case Op::Shuffle: {
                if (!divergence.varies(inst.args[0])) return x;
                if (!divergence.varies(inst.args[1])) return {crossing.read(x, of(inst.args[1], 0))};
                const Slices lane = all_of(inst.args[1]);
                const std::vector<uint32_t> sources = source_lanes(program, inst.args[1], lanes);
                return sources.empty() ? crossing.shuffle(x, lane) : crossing.shuffle(x, lane, sources);
            }
            default: return crossing.reduce(inst, x, active);
        }
    }

    void finish_stretch() {
        for (uint32_t slice = 0; slice < slices; ++slice)
            for (const Value value : stretch)
                if (slice < copies(value)) copy(value, slice);
        stretch.clear();
        b.set_guard(yes);
    }

    // Each lane has its own of these.
    uint32_t resource_for(uint32_t resource, uint32_t slice) {
        const ResourceKind kind = program.resources[resource].kind;
        if (slice == 0 || (kind != ResourceKind::scratch && kind != ResourceKind::ray_query)) return resource;
        own_resources.resize(program.resources.size(), nowhere);
        if (own_resources[resource] == nowhere) {
            own_resources[resource] = size32(program.resources);
            for (uint32_t i = 1; i < slices; ++i) program.add(program.resources[resource]);
        }
        return own_resources[resource] + slice - 1;
    }

    void copy(Value value, uint32_t slice) {
        const Inst inst = program[value];
        const bool is_guarded = inst.flags & flag::guarded;
        b.origin = inst.origin;
        const Value guard = program.guard_of(inst);
        b.set_guard(divergence.varies(value) ? runs(guard, slice) : of(guard, 0));
        // An idle lane is no vertex and no pixel.
        if ((inst.family() == Family::varying || inst.family() == Family::stage) && inst.op != Op::SetMeshOutputs &&
            inst.op != Op::EmitMeshTasks && inst.has_side_effect() && slice > 0)
            b.set_guard(no);
        args.clear();
        for (size_t i = 0; i + is_guarded < inst.count; ++i) args.push_back(of(program.operand(value, i), slice));
        const uint32_t imm = inst.op == Op::Descriptor ? resource_for(inst.imm, slice) : inst.imm;
        const Value result = inst.op == Op::LaneId      ? crossing.lane(slice)
                             : inst.op == Op::HasThread ? threads[slice]
                                                        : b.emit(inst.op, inst.type, args, imm, inst.own_flags());
        place(value, slice) = result;
    }

    Program& program;
    Divergence divergence;
    std::vector<uint8_t> is_thread_mask;
    uint32_t lanes;
    uint32_t width;
    uint32_t slices;
    std::vector<uint32_t> first_made;  // by old value, in `made`
    std::vector<Value> made;
    Builder b;
    Crossing crossing;
    Slices threads;
    std::vector<Value> stretch;  // of old values, yet to be copied
    std::vector<Value> args;
    std::vector<uint32_t> own_resources;  // by resource, the one for slice 1
};

}  // namespace

void widen(Program& program, uint32_t lanes) { Widener(program, lanes).run(); }

}  // namespace dragoman::waves
