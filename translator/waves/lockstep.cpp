// From each access we walk backwards as far as the barriers, and look for one that another lane may have made to the
// same cell. What cannot be ruled out, or takes too long to, gets a barrier.
#include "waves/lockstep.hpp"

#include <algorithm>
#include <numeric>

#include "lower/lanes.hpp"

namespace dragoman::waves {

using namespace ir;

Lockstep::Lockstep(Program& program)
    : program_(program), thread_count_(thread_count(program.modes)), stretches_(program.blocks.size()) {
    if (thread_count_ == 1) return;
    for (const BlockId id : program.order)
        for (const Value value : program.each(program.blocks[id].body))
            if (const auto event = !program[value].is_function() ? event_of(value) : std::nullopt)
                events_.push_back(*event);

    std::vector<uint8_t> is_written(program.resources.size());
    std::vector<uint8_t> is_watched(program.resources.size());
    for (const Event& event : events_) {
        if (event.writes) is_written[event.resource] = 1;
        if (event.watches) is_watched[event.resource] = 1;
    }
    std::erase_if(events_, [&](const Event& event) {
        return (event.reads || event.writes) &&
               !(is_written[event.resource] && (is_watched[event.resource] || orders_all_of(event.resource)));
    });
    const auto is_access = [](const Event& event) { return event.reads || event.writes; };
    if (std::ranges::none_of(events_, is_access)) events_.clear();
    if (events_.empty()) return;
    if (thread_count_ != 0) offsets_.emplace(program, std::move(is_written));
    const std::vector<Value> in_use = conditions_of_use();
    for (uint32_t i = 0; i < events_.size(); ++i) {
        if (const Value access = events_[i].value; is_access(events_[i]))
            events_[i].index = index_of(program.operand(access, program.is(access, Op::ImageRead) ? 2 : 1),
                                        events_[i].writes ? yes : in_use[access.id]);
        Stretch& stretch = stretches_[program[events_[i].value].block];
        if (stretch.end == 0) stretch.first = i;
        stretch.end = i + 1;
    }
}

// All pointers are one resource, and any two may be equal, so hardly any pair of accesses could be cleared. There we go
// by the source languages: a thread that looks for another's write uses a barrier or a volatile, and so coherent, load.
// Only a workgroup of one wave may have lost its barriers to the compiler.
bool Lockstep::orders_all_of(uint32_t resource) const {
    const ResourceKind kind = program_.resources[resource].kind;
    if (program_.modes.is_one_wave) return kind == ResourceKind::shared;
    if (kind == ResourceKind::global) return thread_count_ != 0 && thread_count_ <= program_.modes.wave_size;
    return thread_count_ != 0 || kind == ResourceKind::shared;
}

std::optional<Lockstep::Event> Lockstep::event_of(Value value) const {
    const Inst& inst = program_[value];
    if (inst.op == Op::Barrier && inst.imm & wait && !(inst.flags & flag::guarded)) return Event{value};
    const bool is_load = inst.op == Op::Load || inst.op == Op::ImageRead;
    const bool is_store = inst.op == Op::Store || inst.op == Op::ImageWrite;
    if (!is_load && !is_store && inst.op != Op::Atomic && inst.op != Op::ImageAtomic) return {};
    const auto args = program_.operands(inst);
    const Resource& resource = program_.resource_of(args[0]);
    if (resource.kind == ResourceKind::scratch) return {};
    const bool is_image = resource.kind == ResourceKind::image;
    return Event{.value = value,
                 .resource = program_[args[0]].imm,
                 .type = is_image   ? Type::b32
                         : is_store ? program_[args[2]].type
                                    : inst.type,
                 .reads = !is_store,
                 .writes = !is_load,
                 .watches = is_load && (resource.coherent || (inst.op == Op::Load && inst.flags & flag::coherent))};
}

// By value: the condition, where each use chooses the value under that same one, and `yes` otherwise. A range check
// gives this shape, in which the lanes that are out of range load some other cell for nothing.
std::vector<Value> Lockstep::conditions_of_use() const {
    std::vector<Value> conditions(program_.insts.size());
    for (const BlockId id : program_.order)
        for (const List& list : {program_.blocks[id].phis, program_.blocks[id].body})
            for (const Value user : program_.each(list)) {
                const Inst& inst = program_[user];
                const auto args = program_.operands(inst);
                for (size_t i = 0; i < args.size() && inst.op != Op::Extract; ++i) {
                    const Value whole = program_.is(args[i], Op::Extract) ? program_[args[i]].args[0] : args[i];
                    const Value condition = inst.op == Op::Select && i == 1 ? args[0] : yes;
                    Value& known = conditions[whole.id];
                    known = !known || known == condition ? condition : yes;
                }
            }
    return conditions;
}

// For the lanes in which `in_use` holds.
Lockstep::Index Lockstep::index_of(Value value, Value in_use, unsigned depth) const {
    const Inst& inst = program_[value];
    if (inst.type != Type::b32) return {value};
    if (inst.op == Op::Const) return {.stride = 0, .offset = static_cast<int64_t>(inst.constant())};
    if (depth < 4 && inst.op == Op::Select && inst.args[0] == in_use) return index_of(inst.args[1], in_use, depth + 1);
    const auto by = inst.count == 2 && depth < 4 ? program_.constant(inst.args[1]) : std::nullopt;
    if (by && (inst.op == Op::IAdd || (inst.op == Op::Or && !(*by & program_[inst.args[0]].nonzero_bits)))) {
        Index index = index_of(inst.args[0], in_use, depth + 1);
        index.offset += sign_extend(*by, 32);
        return index;
    }
    if (by && inst.op == Op::Shr && *by < 32) {
        Index index = index_of(inst.args[0], in_use, depth + 1);
        const bool is_whole = index.stride % (1U << *by) == 0;
        index = {index.base, index.shift + static_cast<uint32_t>(*by), index.stride >> *by, index.offset >> *by};
        if (const Inst& base = program_[index.base];
            base.op == Op::Shl && program_.constant(base.args[1]) == index.shift)
            index = {base.args[0], 0, index.stride, index.offset};
        if (is_whole) return index;
        const Inst& shifted = program_[inst.args[0]];
        if (shifted.op == Op::Select && shifted.args[0] == in_use) return {shifted.args[1], static_cast<uint32_t>(*by)};
    }
    const uint32_t lowest = inst.nonzero_bits & (0 - inst.nonzero_bits);
    return {.base = value, .stride = by && inst.op == Op::IMul && *by < 1 << 16 ? static_cast<uint32_t>(*by) : lowest};
}

const Divergence& Lockstep::divergence() {
    return divergence_ ? *divergence_ : divergence_.emplace(program_, Divergence::Among::workgroup);
}

// By their indices alone, whatever values the bases have each time.
bool Lockstep::are_apart(const Event& earlier, const Event& later) {
    const Index& x = earlier.index;
    const Index& y = later.index;
    const auto is_below = [&](const Index& low, const Index& high) {
        const auto reach = [&](const Index& index) -> int64_t {
            return index.base ? program_[index.base].nonzero_bits : 0;
        };
        return low.offset >= 0 && low.offset + (reach(low) >> low.shift) < high.offset &&
               reach(high) + (high.offset << high.shift) <= UINT32_MAX;
    };
    if (is_below(x, y) || is_below(y, x)) return true;
    if (const uint32_t stride = std::gcd(x.stride, y.stride); stride != 0 && (x.offset - y.offset) % stride != 0)
        return true;
    // Shared memory has many more pairs of accesses, and the simulation for those that this leaves.
    const bool is_shared = program_.resources[later.resource].kind == ResourceKind::shared;
    return offsets_ && (!is_shared || x.base == y.base) &&
           !offsets_->may_collide({x.base, x.shift}, x.offset - y.offset, {y.base, y.shift});
}

bool Lockstep::may_meet(const Event& earlier, const Event& later) {
    if (earlier.resource != later.resource || (!earlier.writes && !later.writes)) return false;
    const bool is_shared = program_.resources[later.resource].kind == ResourceKind::shared;
    if (!orders_all_of(later.resource) && !earlier.watches && !later.watches) return false;
    if (earlier.reads && earlier.writes && later.reads && later.writes) {
        const Inst& first = program_[earlier.value];
        const Inst& second = program_[later.value];
        const bool commute = first.imm == second.imm && static_cast<AtomicOp>(first.imm) < AtomicOp::exchange;
        if (earlier.value == later.value || (commute && first.uses == 0 && second.uses == 0)) return false;
    }
    if (earlier.type != later.type) return true;
    if (are_apart(earlier, later)) return false;
    if (!is_shared || !may_simulate_) return true;
    if (!simulation_) simulation_.emplace(program_, divergence());
    steps_left_ -= thread_count_;
    return simulation_->may_meet(earlier.value, later.value);
}

// Whether an access that it may meet can come before the event. With `borders`, the walk ends at the blocks that all
// threads run, and lists them.
bool Lockstep::search(uint32_t event, std::vector<BlockId>* borders) {
    const Event& later = events_[event];
    if ((!later.reads && !later.writes) || later.is_fenced) return false;
    struct Point {
        BlockId block;
        uint32_t end;
    };
    ++searches_;
    for (std::vector<Point> work{{program_[later.value].block, event}}; !work.empty();) {
        auto [block, end] = work.back();
        work.pop_back();
        bool is_stopped = false;
        while (!is_stopped && end > stretches_[block].first) {
            const Event& earlier = events_[--end];
            const bool is_barrier = !earlier.reads && !earlier.writes;
            if (!is_barrier && (--steps_left_ < 0 || may_meet(earlier, later))) {
                shared_resources_.push_back(later.resource);
                return true;
            }
            is_stopped = is_barrier || earlier.is_fenced;
        }
        if (is_stopped) continue;
        for (const BlockId source : program_.blocks[block].predecessors) {
            if (--steps_left_ < 0) return true;
            Stretch& stretch = stretches_[source];
            if (stretch.is_fenced || std::exchange(stretch.seen, searches_) == searches_) continue;
            if (borders && !divergence().is_divergent(source))
                borders->push_back(source);
            else
                work.push_back({source, stretch.end});
        }
    }
    return false;
}

bool Lockstep::order_waves() {
    for (uint32_t event = 0; event < events_.size(); ++event) events_[event].is_fenced = search(event, nullptr);
    return add_barriers(wave_only);
}

std::optional<bool> Lockstep::order_workgroup() {
    for (uint32_t event = 0; event < events_.size(); ++event) {
        if (!search(event, nullptr)) continue;
        std::vector<BlockId> borders;
        if (!divergence().is_divergent(program_[events_[event].value].block)) {
            events_[event].is_fenced = true;
        } else if (search(event, &borders)) {
            for (Event& each : events_) each.is_fenced = false;
            for (Stretch& each : stretches_) each.is_fenced = false;
            return {};
        }
        for (const BlockId block : borders) stretches_[block].is_fenced = true;
    }
    return add_barriers(0);
}

bool Lockstep::add_barriers(uint32_t fence) {
    fence |= wait;
    for (const uint32_t index : shared_resources_) {
        Resource& resource = program_.resources[index];
        resource.coherent = true;
        fence |= resource.kind == ResourceKind::shared  ? shared_memory
                 : resource.kind == ResourceKind::image ? images
                                                        : buffers;
    }
    if (steps_left_ < 0) fence |= shared_memory | buffers | images;
    if (shared_resources_.empty() && steps_left_ >= 0) return false;
    for (const BlockId id : program_.order) {
        List& body = program_.blocks[id].body;
        const auto add = [&](uint32_t origin) {
            program_.append(body, id, program_.make({.op = Op::Barrier, .imm = fence, .origin = origin}, {}));
        };
        uint32_t event = stretches_[id].first;
        for (Value value = std::exchange(body, {}).first, next; value; value = next) {
            next = program_[value].next;
            if (event < stretches_[id].end && events_[event].value == value) {
                // Some compilers make nothing of a subgroup's barrier, and would take a load's value from a store.
                if (fence & wave_only && program_.is(value, Op::Load)) program_[value].flags |= flag::coherent;
                if (events_[event++].is_fenced) add(program_[value].origin);
            }
            program_.append(body, id, value);
        }
        if (stretches_[id].is_fenced) add(program_[body.last].origin);
    }
    return true;
}

}  // namespace dragoman::waves
