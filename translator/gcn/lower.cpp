// The end of a round: the placeholders that are still used say which form the wave needs, and are rewritten.
#include <algorithm>

#include "gcn/barycentrics.hpp"
#include "ir/trace.hpp"
#include "lower/floats.hpp"
#include "passes/passes.hpp"

namespace dragoman::gcn {
namespace {

constexpr size_t most_targets = 4096;

// In derivatives, which every host has, and not in subgroup operations, which some lack.
Ref lower_quad_any(ir::Builder& b, Ref truth) {
    constexpr uint32_t fine = 2;
    for (uint32_t axis = 0; axis < 2; ++axis) {
        const Ref change = b.emit(Op::Derivative, Type::b32, {truth.select(b.f32(1), b.f32(0))}, fine | axis);
        truth = truth | b.fcmp(ir::less | ir::greater, change, b.f32(0), ir::flag::relaxed);
    }
    return truth;
}

}  // namespace

Value Lifter::lower_word(Value value) {
    Resources& resources = module.resources;
    const Place place = place_of(value);
    const Ref further = arg(value, 1);
    const Entry* entry = further ? resources.array_at(place) : resources.covering(place);
    if (entry && entry->size) return b.u32(entry->words[entry->kind == Kind::sampler ? 3 : 0]);
    // Only distances from an address count, so any will do.
    if (entry ? resources.accounts_for(place) : !further && resources.accounts_for(place)) return b.u32(0);
    if (!entry && place.table == 0)
        return access(unbound(ir::ResourceKind::push_constants), b.u32(place.offset), {}, {Action::load, 4})[0];
    if (!entry && resources.memory_of(place.table)) {
        const Ref memory = bind({resources.pointer_to(place.table)}, Kind::memory).descriptor;
        const Ref limit = further ? b.emit(Op::BufferWords, Type::b32, {memory}) << 2 : Ref{};
        return access(memory, further ? further + place.offset : b.u32(place.offset), limit, {Action::load, 4})[0];
    }
    if (entry)
        refuse("the code computes with the descriptor at {}, which needs its \"words\"", resources.path(entry->place));
    if (!further && resources.accounts_for({place.table, place.offset - 4})) return b.u32(0);
    ask(resources.pointer_to(place.table), Kind::memory);
    refuse("no resource accounts for the word at {}: plain data needs one of kind \"memory\"", resources.path(place));
}

Value Lifter::lower(Value value) {
    const auto kind = static_cast<Guest>(program[value].imm & 0xff);
    const uint32_t which = detail(value);
    const Ref x = program[value].count ? arg(value, 0) : Ref{};
    const bool whole = plan.whole_waves;
    switch (kind) {
        case Guest::half: {
            const auto bits = [&](Ref truth) {
                if (truth == ir::no || (!whole && which == 1)) return b.u32(0);
                return whole ? b.emit(Op::Ballot, ir::vector_of(Type::b32, 4), {truth})[which] : truth.select(1, 0);
            };
            const Ref idle = arg(value, 1);
            const Ref mine = bits(x);
            return idle.constant() == 0 ? mine : mine | (idle & ~bits(b.boolean(true)));
        }
        case Guest::vote: return whole ? b(Op::Any, {x}) : x;
        case Guest::wave_value:
        case Guest::lane_value: return x;
        case Guest::parked:
            if (whole) need_idle_lanes(*this);
            return lane_id().eq(which).select(arg(value, 1), x);
        case Guest::lane: {
            if (!whole) return x;
            if (arg(value, 1).constant()) need_idle_lanes(*this);
            return b(Op::Shuffle, {x, arg(value, 1)});
        }
        case Guest::word: return lower_word(value);
        case Guest::aperture: return b.u32(which);
        case Guest::quad: return lower_quad(*this, x, which);
        case Guest::quad_any: return x.constant() ? x : lower_quad_any(b, x);
        case Guest::cube: return lower_cube(x, arg(value, 1), arg(value, 2), which);
        case Guest::halves: {
            const Ref low = ir::to_half(x, ir::flag::to_zero);
            return low | ir::to_half(arg(value, 1), ir::flag::to_zero) << 16;
        }
        case Guest::barycentric:
        case Guest::partial: return value;  // for lower_barycentrics()
        default: return b.undef(Type::b32);
    }
}

// Whether a placeholder that is still used needs more of the wave than this invocation.
bool Lifter::looks_at_others(Value value) {
    const bool is_given = shader.stage == Stage::compute || flow.has_quads;
    switch (static_cast<Guest>(program[value].imm & 0xff)) {
        case Guest::vote: return is_given && !stays_uniform(value);
        case Guest::half:
        case Guest::wave_value: return is_given;
        case Guest::parked: return flow.has_quads;
        case Guest::lane: {
            const auto lane = arg(value, 1).constant();
            return is_given || (lane ? *lane != 0 : !is_own_lane(arg(value, 1)));
        }
        default: return false;
    }
}

// Whether a lane's number comes from searching a mask, in which only this lane can be on.
bool Lifter::is_own_lane(Value lane, unsigned depth) {
    const ir::Inst& inst = program[lane];
    if (is(lane, Guest::half)) return program.constant(inst.args[1]) == 0;
    if (depth > 8 || inst.op == Op::Phi || !inst.is_pure() || inst.count == 0) return false;
    return std::ranges::all_of(program.operands(inst),
                               [&](Value part) { return program.is(part, Op::Const) || is_own_lane(part, depth + 1); });
}

// Code that computes with I and J on purpose. A choice between one and another kind of value is what masked writes make
// of a register that is used again, and is left to lower_barycentrics().
void Lifter::check_barycentrics(Value user) {
    const auto is_raw = [&](Value value) { return is(value, Guest::barycentric) || is(value, Guest::partial); };
    if (!is_raw(user) && !program.is(user, Op::Select) && std::ranges::any_of(program.operands(program[user]), is_raw))
        fail_at(program[user].origin,
                "computing with I, J, the line stipple or half an interpolation is not supported");
}

bool Lifter::check_jumps() {
    bool holds = true;
    for (const auto& [block, given] : jumps_) {
        if (program.dominators.rank(block) == flow::nowhere) continue;
        const Value target = program.resolve(given);
        const Instruction& jump = flow.code[flow.blocks[block].end - 1];
        const auto found = ir::possible_values(program, target, block, most_targets);
        if (!found)
            fail_at(jump.offset, "the targets cannot be worked out, or are more than the limit of {}", most_targets);
        const std::vector<uint32_t>& taken = flow.blocks[block].targets;
        if (std::ranges::includes(taken, *found)) continue;
        // A guess is replaced, and what was worked out before is added to.
        std::vector<uint32_t>& targets = plan.targets[flow.site(block, jump.offset)];
        for (const uint64_t address : *found) targets.push_back(static_cast<uint32_t>(address));
        std::ranges::sort(targets);
        targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
        // What follows a wrong guess means nothing.
        if (!taken.empty()) return false;
        holds = false;
    }
    return holds;
}

// In a pruned program.
PodVector<Value> Lifter::find_placeholders() const {
    PodVector<Value> found;
    for (const ir::Inst& inst : program.insts)
        if (inst.op >= Op::GuestValue && inst.op <= Op::GuestEffect && (inst.uses != 0 || inst.op == Op::GuestEffect))
            found.push_back({static_cast<uint32_t>(&inst - program.insts.data())});
    return found;
}

// Whether it could be lowered even if it only seems to be used: it leads to no refusal and to no other round.
bool Lifter::is_harmless(Value placeholder) {
    if (is(placeholder, Guest::vote) || is(placeholder, Guest::wave_value)) return !looks_at_others(placeholder);
    return is(placeholder, Guest::lane_value) || is(placeholder, Guest::quad_any) || is(placeholder, Guest::cube) ||
           is(placeholder, Guest::halves);
}

// False if those that are used call for another round.
bool Lifter::check_placeholders(std::span<const Value> placeholders) {
    const auto any_is = [&](Guest kind) {
        return std::ranges::any_of(placeholders, [&](Value value) { return is(value, kind); });
    };
    if (doubts_masks_ && any_is(Guest::half)) {
        plan.trusts_all_masks = true;
        return false;
    }
    if (!plan.whole_waves && std::ranges::any_of(placeholders, [&](Value value) {
            return program.is(value, Op::GuestValue) && looks_at_others(value);
        })) {
        plan.whole_waves = true;
        return false;
    }
    if (any_is(Guest::barycentric) || any_is(Guest::partial))
        for (const BlockId block : program.order)
            for (const Value value : program.each(program.blocks[block].body)) check_barycentrics(value);
    return true;
}

// Each stands for its operand.
void Lifter::drop_placeholders(std::span<const Value> placeholders) {
    std::vector<bool> is_done(program.blocks.size());
    for (const Value placeholder : placeholders) {
        const BlockId block = program[placeholder].block;
        if (is_done[block]) continue;
        is_done[block] = true;
        ir::List& body = program.blocks[block].body;
        for (Value value = std::exchange(body, {}).first, next; value; value = next) {
            next = program[value].next;
            if (program.is(value, Op::GuestValue))
                program.replace(value, arg(value, 0));
            else
                program.append(body, block, value);
        }
    }
    b.refold_users(placeholders);
    program.is_dirty = false;
}

void Lifter::rewrite_placeholders() {
    const auto reaches = find_reaches();
    is_lowering_ = true;
    // Only what is made from a changed value can fold any further.
    const size_t count = program.insts.size();
    PodVector<uint8_t> changed(count, 0);
    const auto is_changed = [&](Value value) { return value.id >= count || changed[value.id]; };
    b.rewrite([&](Value value) -> Value {
        const Op op = program[value].op;
        Value result;
        if (op < Op::GuestValue || op > Op::GuestEffect) {
            if (std::ranges::none_of(program.operands(program[value]), is_changed)) return value;
            result = b.refold(value);
            if (result == value && ir::info(op).result == 'f') return value;
        } else if (op == Op::GuestValue) {
            result = lower(value);
        } else if (program[value].imm != tag(Guest::target, 0)) {
            result = lower_access(value, reaches.at(value.id));
        }
        if (result && result.id < count) changed[result.id] = 1;
        return result;
    });
    program.is_dirty = false;
}

bool Lifter::lower() {
    // The targets are to outlive pruning.
    for (const auto& [block, target] : jumps_) {
        if (program.is(target, Op::Const)) continue;
        b.move_to(block);
        b.set_guard(ir::yes);
        b.emit(Op::GuestEffect, Type::none, {target}, tag(Guest::target, 0));
    }
    // Much of what was lifted is masks and old values that nothing reads, and is not worth simplifying.
    passes::eliminate_dead_code(program);
    PodVector<Value> placeholders = find_placeholders();
    if (!jumps_.empty() || !std::ranges::all_of(placeholders, [&](Value value) { return is_harmless(value); })) {
        passes::simplify(b);
        passes::eliminate_dead_code(program);
        placeholders = find_placeholders();
        if (!check_placeholders(placeholders)) return false;
    }
    const auto is_its_operand = [&](Value value) {
        return is(value, Guest::wave_value) || is(value, Guest::lane_value) ||
               (is(value, Guest::vote) && !plan.whole_waves);
    };
    const bool has_barycentrics = std::ranges::any_of(
        placeholders, [&](Value value) { return is(value, Guest::barycentric) || is(value, Guest::partial); });
    if (!std::ranges::all_of(placeholders, is_its_operand))
        rewrite_placeholders();
    else if (!placeholders.empty())
        drop_placeholders(placeholders);
    if (!check_jumps()) return false;
    if (has_barycentrics) lower_barycentrics(*this);
    return true;
}

}  // namespace dragoman::gcn
