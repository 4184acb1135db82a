// On a guest with waves, the lanes of a tess control shader's patch run in step, so its code needs no barrier between
// one lane's store to an output, or to memory, and another lane's load. This puts them in.
//
// Vulkan wants the whole patch at each barrier. Mostly they can all go where no branch has parted the lanes. If one
// cannot, branches become masks, so that the lanes run in step here too.
#include <algorithm>
#include <bitset>
#include <set>

#include "passes/passes.hpp"
#include "waves/divergence.hpp"
#include "waves/waves.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

// Words of the outputs, four to a Location, and from the other end whole buffers and images. Two that share a bit are
// only ordered without need.
using Words = std::bitset<512>;

// What some lanes load and store.
struct Accesses {
    Words loaded;        // but for those of a lane's own vertex
    Words stored;        // to the patch, to a lane's own vertex or to memory
    Words patch_stored;  // to the patch

    void add(const Accesses& other) {
        loaded |= other.loaded;
        stored |= other.stored;
        patch_stored |= other.patch_stored;
    }
    bool meet(const Accesses& other) const {
        return ((loaded & other.stored) | (stored & other.loaded) | (patch_stored & other.patch_stored)).any();
    }
    bool operator==(const Accesses&) const = default;
};

// Code often leaves the patch's own outputs to lane 0, which needs no barrier against itself.
struct Traffic {
    Accesses by_first_lane;
    Accesses by_any_lane;

    void add(const Traffic& other) {
        by_first_lane.add(other.by_first_lane);
        by_any_lane.add(other.by_any_lane);
    }
    bool meets(const Traffic& other) const {
        return by_any_lane.meet(other.by_any_lane) || by_any_lane.meet(other.by_first_lane) ||
               by_first_lane.meet(other.by_any_lane);
    }
    bool operator==(const Traffic&) const = default;
};

class PatchOrderer {
public:
    explicit PatchOrderer(Builder& builder)
        : b(builder),
          program(builder.program),
          divergence(program, waves::Divergence::Among::workgroup),
          events(program.blocks.size()),
          ends_with_barrier(program.blocks.size()) {}

    void run() {
        find_events();
        // A barrier that one sweep puts in can only spare the next one work.
        std::vector<Traffic> at_end(program.blocks.size());
        while (sweep(at_end)) {
        }
        if (insert_barriers()) run_in_step();
    }

private:
    struct Event {
        Value value;
        Traffic traffic;
        bool needs_barrier = false;
    };

    bool is_lane_number(Value value) const { return waves::reads_builtin(program, value, Builtin::InvocationId); }

    // Whether the condition has that truth in lane 0 at most.
    bool selects_first_lane(Value condition, bool truth) const {
        if (program.is(condition, Op::Not)) {
            condition = program[condition].args[0];
            truth = !truth;
        }
        const Inst& test = program[condition];
        return test.op == Op::ICmp && is_lane_number(test.args[0]) && program.constant(test.args[1]) == 0 &&
               (test.imm & (less | equal | greater)) == (truth ? uint32_t{equal} : less | greater);
    }

    Accesses output_accesses_of(const Inst& inst) const {
        const bool stores = inst.op == Op::StoreOutput;
        const auto args = program.operands(inst);
        const Varying& varying = program.varyings[inst.imm];
        // The patch's Locations follow the vertices', and the built-ins come last.
        const uint32_t first =
            varying.builtin != Builtin::none ? 64 + 8 * (inst.imm % 4) : varying.location + (varying.patch ? 32 : 0);
        const std::optional<uint64_t> element = program.constant(args[1]);
        const std::optional<uint64_t> component = stores ? program.constant(args[2]) : std::nullopt;
        const Words all = Words((1U << components(varying.type)) - 1) << varying.component;
        Words words, vectors;
        for (uint32_t i = 0; i < std::max(varying.elements, 1U); ++i) {
            if (element && *element != i) continue;
            words |= (component ? Words(1U << (varying.component + *component) % 4) : all) << 4 * (first + i);
            vectors |= all << 4 * (first + i);
        }
        if (!stores) return {.loaded = is_lane_number(args[0]) ? Words() : words};
        // To store a component, Mesa loads and stores its whole vector.
        return {.stored = words, .patch_stored = varying.patch ? vectors : Words()};
    }

    // Nothing unless it is an access to memory that other lanes see.
    std::optional<Accesses> memory_accesses_of(const Inst& inst) {
        const bool loads = inst.op == Op::Load || inst.op == Op::ImageRead;
        const bool stores = inst.op == Op::Store || inst.op == Op::ImageWrite;
        if (!loads && !stores && inst.op != Op::Atomic && inst.op != Op::ImageAtomic) return {};
        const uint32_t resource = program[program.operands(inst)[0]].imm;
        if (program.resources[resource].kind == ResourceKind::scratch) return {};
        if (!loads) written_resources.push_back(resource);
        const Words cell = Words().set(Words().size() - 1 - resource % Words().size());
        return Accesses{.loaded = stores ? Words() : cell, .stored = loads ? Words() : cell};
    }

    void find_events() {
        std::vector<uint8_t> is_for_first_lane(program.blocks.size());
        for (const BlockId id : program.order) {
            const Block& block = program.blocks[id];
            if (id != 0) is_for_first_lane[id] = is_for_first_lane[program.dominators.parent(id)];
            if (block.predecessors.size() == 1) {
                const Block& source = program.blocks[block.predecessors[0]];
                is_for_first_lane[id] |=
                    source.exit == Exit::branch && selects_first_lane(source.condition, source.successors[0] == id);
            }
            for (const Value value : program.each(block.body)) {
                const Inst& inst = program[value];
                const bool is_output = inst.op == Op::StoreOutput || inst.op == Op::LoadOutput;
                const std::optional<Accesses> accesses =
                    is_output ? output_accesses_of(inst) : memory_accesses_of(inst);
                if (!accesses) continue;
                Traffic traffic;
                const bool is_first = is_for_first_lane[id] || selects_first_lane(program.guard_of(inst), true);
                (is_first ? traffic.by_first_lane : traffic.by_any_lane) = *accesses;
                events[id].push_back({value, traffic});
                if (divergence.is_divergent(id)) while_parted.add(traffic);
            }
        }
    }

    // Carries what has happened since the last barrier forward through the blocks. Says whether that has changed.
    bool sweep(std::vector<Traffic>& at_end) {
        bool has_changed = false;
        for (const BlockId id : program.order) {
            const Block& block = program.blocks[id];
            Traffic pending;
            for (const BlockId source : block.predecessors) pending.add(at_end[source]);
            for (Event& event : events[id]) {
                event.needs_barrier |= pending.meets(event.traffic);
                if (event.needs_barrier) pending = {};
                pending.add(event.traffic);
            }
            // This is the last chance for one that the whole patch comes to.
            const bool parts_lanes =
                !divergence.is_divergent(id) &&
                std::ranges::any_of(block.successors, [&](BlockId to) { return divergence.is_divergent(to); });
            ends_with_barrier[id] |= parts_lanes && pending.meets(while_parted);
            if (ends_with_barrier[id]) continue;
            pending.add(at_end[id]);
            has_changed |= std::exchange(at_end[id], pending) != pending;
        }
        return has_changed;
    }

    // Says whether one is where the lanes have parted.
    bool insert_barriers() {
        bool is_any_divergent = false;
        const uint32_t fence = written_resources.empty() ? wait : wait | buffers | images;
        for (const uint32_t resource : written_resources) program.resources[resource].coherent = true;
        for (const BlockId id : program.order) {
            List& body = program.blocks[id].body;
            const auto add = [&](uint32_t origin) {
                program.append(body, id, program.make({.op = Op::Barrier, .imm = fence, .origin = origin}, {}));
                is_any_divergent |= divergence.is_divergent(id);
            };
            auto event = events[id].begin();
            for (Value value = std::exchange(body, {}).first, next; value; value = next) {
                next = program[value].next;
                if (event != events[id].end() && event->value == value && event++->needs_barrier)
                    add(program[value].origin);
                program.append(body, id, value);
            }
            if (ends_with_barrier[id]) add(program[body.last].origin);
        }
        return is_any_divergent;
    }

    uint32_t add_spare_output() {
        uint32_t location = 0;
        const auto is_there = [&](const Varying& other) {
            return other.output && other.builtin == Builtin::none &&
                   location - other.location < std::max(other.elements, 1U);
        };
        while (std::ranges::any_of(program.varyings, is_there)) ++location;
        return program.add({.output = true, .location = location, .number = Number::uint, .patch = true});
    }

    // Whether it is true in any lane of the patch, which need not be one subgroup.
    Value any_in_patch(Value truth) {
        if (!vote_output) vote_output = add_spare_output();
        for (const uint32_t vote : {0U, 1U}) {
            b.emit(Op::Barrier, Type::none, {}, wait);
            b.set_guard(vote == 0 ? yes : truth);
            b.output(*vote_output, b.u32(vote));
            b.set_guard(yes);
        }
        b.emit(Op::Barrier, Type::none, {}, wait);
        return b.emit(Op::LoadOutput, Type::b32, {Value{}, Value{}}, *vote_output).ne(0);
    }

    void run_in_step() {
        waves::mask_flow(program);
        // What branches are left ask whether any lane goes round a loop again, or needs an arm that could be skipped.
        std::set<uint32_t> votes;
        for (const BlockId id : program.order) {
            Block& block = program.blocks[id];
            if (block.exit != Exit::branch) continue;
            if (!program.is_back_edge(id, block.successors[0])) block.condition = yes;
            votes.insert(block.condition.id);
        }
        b.rewrite([&](Value value) -> Value {
            const bool is_vote = program.is(value, Op::Any) && votes.contains(value.id);
            if (!is_vote && !program.is(value, Op::Barrier)) return value;
            b.set_guard(yes);
            return is_vote ? any_in_patch(program[value].args[0])
                           : b.emit(Op::Barrier, Type::none, {}, program[value].imm);
        });
        program.is_dirty = true;
        simplify(b);
    }

    Builder& b;
    Program& program;
    waves::Divergence divergence;
    std::vector<std::vector<Event>> events;  // by block
    std::vector<uint8_t> ends_with_barrier;
    Traffic while_parted;  // in all blocks that some lanes may run without the others
    std::vector<uint32_t> written_resources;
    std::optional<uint32_t> vote_output;
};

}  // namespace

void order_patch(Builder& b) {
    if (b.program.stage == Stage::tess_control && b.program.modes.wave_size != 0) PatchOrderer(b).run();
}

}  // namespace dragoman::passes
