// The registers where ways join, and round loops.
#include <algorithm>

#include "gcn/lifter.hpp"

namespace dragoman::gcn {
namespace {

constexpr uint32_t most_parts = 1U << 24;

Value at(const PodVector<Value>& state, uint32_t slot) { return slot < state.size() ? state[slot] : Value{}; }

// Calls `visit` with each slot that the two hold different values in. `longer` is not shorter.
template <class Visit>
void each_difference(const PodVector<Value>& longer, const PodVector<Value>& other, Visit visit) {
    constexpr uint32_t run = 8;
    const uint32_t common = size32(other) / run * run;
    for (uint32_t first = 0; first < common; first += run) {
        if (std::memcmp(&longer[first], &other[first], run * sizeof(Value)) == 0) continue;
        for (uint32_t slot = first; slot < first + run; ++slot)
            if (longer[slot] != other[slot]) visit(slot);
    }
    for (uint32_t slot = common; slot < longer.size(); ++slot)
        if (longer[slot] != at(other, slot)) visit(slot);
}

}  // namespace

void Lifter::copy_state(const PodVector<Value>& from, PodVector<Value>& to) {
    if (to.capacity() == 0 && !spare_states_.empty()) {
        to = std::move(spare_states_.back());
        spare_states_.pop_back();
    }
    to.clear();
    std::memcpy(to.extend(from.size()), from.data(), from.size() * sizeof(Value));
}

bool Lifter::is_taken(BlockId from, BlockId to) const {
    const ir::Block& block = program.blocks[from];
    return blocks_[from].is_live && (block.exit != ir::Exit::jump || block.successors[0] == to);
}

bool Lifter::may_assume(BlockId header, uint32_t slot, uint32_t which) const {
    return plan.changing.empty() ||
           !plan.changing.contains({flow.site(header, flow.blocks[header].offset), slot, which});
}

void Lifter::disprove(BlockId header, uint32_t slot, uint32_t which) {
    plan.changing.emplace(flow.site(header, flow.blocks[header].offset), slot, which);
    is_wrong_ = true;
}

// False if no way leads here.
bool Lifter::enter(BlockId block) {
    auto& sources = program.blocks[block].predecessors;
    const bool was_join = sources.size() > 1;
    const auto is_forward = [&](BlockId from) { return !is_back_edge(from, block); };
    std::erase_if(sources, [&](BlockId from) { return is_forward(from) && !is_taken(from, block); });
    const auto first = std::ranges::find_if(sources, is_forward);
    if (first == sources.end()) return false;
    const BlockId from = *first;
    b.enter(block);
    guard_of_ = {};

    const bool watches = shader.stage == Stage::compute && !plan.whole_waves;
    const bool diverged = watches && find_region(block);
    if (sources.size() > 1) {
        copy_state(blocks_[from].exit, state_);
        merge(block, diverged);
    } else if (blocks_[from].readers == 1) {
        state_ = std::move(blocks_[from].exit);
    } else {
        copy_state(blocks_[from].exit, state_);
    }
    // What the builder knew in the one way here, it does not know in a block that it takes for a join.
    for (uint32_t slot = 0; was_join && sources.size() == 1 && slot < slot::scc; ++slot) {
        const Value word = state_[slot];
        if (is_deferred(word) || !is(word, Guest::half)) continue;
        if (const uint32_t loop = flow.blocks[block].loop; loop != flow::nowhere && !flow.loops[loop].written.has(slot))
            continue;
        if (const Value known = b.known(arg(word, 0), from, block); known != arg(word, 0))
            state_[slot] = guest(Guest::half, Type::b32, {known, arg(word, 1)}, detail(word));
    }
    for (const BlockId other : sources) {
        if (!is_forward(other)) continue;
        if (watches && !flow.blocks[block].is_header) mark_lane_values(other, block);
        if (--blocks_[other].readers == 0) spare_states_.push_back(std::move(blocks_[other].exit));
    }
    if (flow.blocks[block].is_header) copy_state(state_, blocks_[block].entry);
    return true;
}

// Whether lanes come together here that a real wave would have taken along both ways.
bool Lifter::find_region(BlockId block) {
    std::optional<uint32_t> region;
    bool differ = false;
    for (const BlockId from : program.blocks[block].predecessors) {
        if (is_back_edge(from, block)) continue;
        const bool is_second = program.blocks[from].successors[0] != block;
        const uint32_t own = blocks_[from].splits ? 2 * from + is_second : blocks_[from].region;
        differ |= region && region != own;
        region = own;
    }
    BlockId above = program.dominators.parent(block);
    bool rejoins = differ;
    for (uint32_t loop = flow.blocks[above].loop; loop != flow::nowhere && !flow.contains(loop, block);
         loop = flow.loops[loop].parent) {
        above = flow.loops[loop].header;
        rejoins |= flow.loops[loop].exits == 1;
    }
    blocks_[block].region = rejoins ? blocks_[above].region : *region;
    return differ;
}

// Where lanes leave a loop one by one, each takes along what the loop had written by then.
void Lifter::mark_lane_values(BlockId from, BlockId block) {
    uint32_t left = flow::nowhere;
    for (uint32_t loop = flow.blocks[from].loop; loop != flow::nowhere && !flow.contains(loop, block);
         loop = flow.loops[loop].parent)
        left = loop;
    if (left == flow::nowhere) return;
    if (!blocks_[from].splits && blocks_[from].region == blocks_[flow.loops[left].header].region) return;
    empty_state_.resize(state_.size());
    each_difference(state_, empty_state_, [&](uint32_t slot) {
        const Value value = state_[slot];
        if (!flow.contains(left, is_deferred(value) ? deferred(value).block : program[value].block)) return;
        state_[slot] = add_deferred({.args{value}, .first = left, .slot = static_cast<uint16_t>(slot)});
    });
}

void Lifter::merge(BlockId block, bool diverged) {
    const auto& sources = program.blocks[block].predecessors;
    const auto first_new = size32(deferred_);
    // The ways' values are added below, once it is known which slots have a phi.
    const auto add_phi = [&](uint32_t slot) {
        if (is_deferred(state_[slot]) && state_[slot].id - deferred_bit >= first_new) return;
        state_[slot] = add_deferred({.slot = static_cast<uint16_t>(slot), .is_phi = true, .diverged = diverged});
    };
    // The state is that of the first way.
    bool is_first = true;
    for (const BlockId from : sources) {
        if (is_back_edge(from, block) || std::exchange(is_first, false)) continue;
        const PodVector<Value>& other = blocks_[from].exit;
        if (other.size() > state_.size()) state_.resize(other.size());
        each_difference(state_, other, add_phi);
    }
    if (flow.blocks[block].is_header) {
        const bool has_given_up = plan.loops == Plan::Loops::given_up;
        // Callees restore the SGPRs that they write.
        const bool guesses = has_given_up || (plan.loops == Plan::Loops::guessed && !flow.has_calls);
        plan.has_guessed_loops |= guesses;
        flow.loops[flow.blocks[block].loop].written.each([&](uint32_t slot) {
            if (slot < state_.size() && (guesses || slot >= slot::v0)) add_phi(slot);
        });
        const Site site = flow.site(block, flow.blocks[block].offset);
        for (auto it = plan.changing.lower_bound({site, 0, 0}); it != plan.changing.end() && std::get<0>(*it) == site;
             ++it) {
            const uint32_t slot = std::get<1>(*it);
            if (std::get<2>(*it) != aspect::bits) continue;
            state_.resize(std::max<size_t>(state_.size(), slot + 1));
            add_phi(slot);
        }
    }
    const auto phis = std::span(deferred_).subspan(first_new);
    const uint32_t first = size32(incoming_);
    const uint32_t count = size32(sources);
    if (first + uint64_t{count} * phis.size() > most_parts)
        refuse("the registers at the shader's joins are more than the limit of {}", most_parts);
    incoming_.resize(first + count * phis.size());
    for (uint32_t edge = 0; edge < count; ++edge) {
        if (is_back_edge(sources[edge], block)) continue;
        const PodVector<Value>& other = blocks_[sources[edge]].exit;
        for (uint32_t index = 0; index < phis.size(); ++index) {
            phis[index].first = first + index * count;
            incoming_[phis[index].first + edge] = at(other, phis[index].slot);
        }
    }
}

// What has no phi must come round as it was.
void Lifter::check_loop(BlockId header) {
    for (const BlockId from : program.blocks[header].predecessors) {
        if (!blocks_[header].is_live || !is_back_edge(from, header) || !is_taken(from, header)) continue;
        const PodVector<Value>& entry = blocks_[header].entry;
        const PodVector<Value>& exit = blocks_[from].exit;
        const auto check = [&](uint32_t slot) {
            const Value before = at(entry, slot);
            if (is_deferred(before) && deferred(before).block == header) return;
            const Value after = force(at(exit, slot));
            if (after != force(before)) disprove(header, slot, aspect::bits);
        };
        exit.size() >= entry.size() ? each_difference(exit, entry, check) : each_difference(entry, exit, check);
    }
}

void Lifter::close_loops() {
    for (const Flow::Loop& loop : flow.loops) check_loop(loop.header);
    while (!open_phis_.empty()) {
        const Value phi = open_phis_.back();
        open_phis_.pop_back();
        const BlockId header = program[phi].block;
        const auto& sources = program.blocks[header].predecessors;
        for (size_t edge = 0; edge < sources.size(); ++edge) {
            if (!is_back_edge(sources[edge], header) || !is_taken(sources[edge], header)) continue;
            if (const Value value = force(at(blocks_[sources[edge]].exit, note(phi).slot)))
                program.operands(program[phi])[edge] = value;
        }
    }
}

}  // namespace dragoman::gcn
