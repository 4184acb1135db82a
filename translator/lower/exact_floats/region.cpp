#include "lower/exact_floats/region.hpp"

#include <algorithm>

#include "lower/floats.hpp"

namespace dragoman::floats {
namespace {

using namespace ir;

// The operands and results of all steps stay in registers until the branch.
constexpr size_t most_steps = 16;
constexpr size_t most_members = 128;

// The long way also runs it on values that are not yet right.
bool is_repeatable(const Inst& inst) {
    switch (inst.op) {
        case Op::UDiv:
        case Op::URem:
        case Op::SDiv:
        case Op::SRem:
        case Op::ExtractAt:
        case Op::LoadInput:
        case Op::Descriptor: return false;
        default: return inst.is_pure();
    }
}

}  // namespace

Region::Region(Builder& builder, Lowering& how, Grains& known, std::span<const Demand> needed)
    : b(builder), program(builder.program), lowering(how), grains(known), demands(needed), places(needed.size()) {}

bool Region::feeds(const Inst& inst) const {
    return !is_empty() && std::ranges::any_of(program.operands(inst),
                                              [&](Value arg) { return arg.id < places.size() && places[arg.id] != 0; });
}

bool Region::take(Value value, bool is_step) {
    const Inst inst = program[value];
    bool fits = is_repeatable(inst) && members.size() < most_members;
    if (is_step && !members.empty()) {
        const Inst& first = program[members[0].value];
        fits &= step_count < most_steps && inst.type == first.type && !((inst.flags ^ first.flags) & flag::rounding);
    }
    if (!fits) close();
    if (!fits && !is_step) return false;
    members.push_back({value, is_step});
    places[value.id] = static_cast<uint8_t>(members.size());
    step_count += is_step;
    return true;
}

Value Region::built(Value value) const {
    value = program.resolve(value);
    return value.id < places.size() && places[value.id] != 0 ? members[places[value.id] - 1].built : value;
}

Operands Region::operands_of(const Inst& inst) {
    b.origin = inst.origin;
    operands.clear();
    for (const Value arg : program.operands(inst)) operands.push_back(built(arg));
    return operands;
}

Ref Region::build_between(const Member& member) {
    const Inst inst = program[member.value];
    const Operands given = operands_of(inst);
    const Value lowered = lowering.lower(inst, given, is_exact(demands[member.value.id]));
    return lowered ? b.ref(lowered) : lowering.as_it_is(inst, given);
}

// A float whose magnitude is at least 2^(grain + fraction_bits) has that grain, and so has zero.
void Region::require_grain(Value value, int grain) {
    value = grains.without_sign(value);
    if (grains[value] >= grain) return;
    const Ref key = (b.ref(built(value)) << 1) - 1;
    const auto same = std::ranges::find(tests, grain, &Test::grain);
    if (same == tests.end()) {
        tests.push_back({grain, key});
    } else {
        same->least = same->least.with(Op::UMin, key);
    }
    assumed.emplace_back(value, grains[value]);
    grains.set(value, grain);
}

Ref Region::build_short_way(const Member& step) {
    const Inst inst = program[step.value];
    const int least = Format(inst.type).least_exponent;
    const auto [x, y, z] = inst.args;
    if (inst.op == Op::FAdd || inst.op == Op::FSub) {
        require_grain(x, least);
        require_grain(y, least);
    } else if (program.is(x, Op::Const) || program.is(y, Op::Const)) {
        const bool is_first = program.is(x, Op::Const);
        require_grain(is_first ? x : y, least);
        require_grain(is_first ? y : x, std::clamp(least - grains[is_first ? x : y], least, 0));
    } else if (std::min(grains[x], grains[y]) < least || grains[x] + grains[y] < least) {
        require_grain(x, least / 2);
        require_grain(y, least / 2);
    }
    if (z) require_grain(z, least);

    const MultiplyAdd terms = lowering.terms_of(inst, operands_of(inst));
    const Ref result = compute_ordinary(terms);
    if (terms.may_overflow()) is_unusual = is_unusual | ~is_finite(result);
    return result;
}

// Gives the results of the steps.
std::vector<Value> Region::build_long_way() {
    const Inst first = program[members[0].value];
    const BlockId entry = b.block();
    const Ref zero = b.constant(first.type, 0);
    const bool loops = step_count > 1;
    Ref counter = b.u32(0);
    if (loops) {
        const BlockId loop = program.add_block();
        program.link(entry, loop);
        program.blocks[loop].predecessors.push_back(loop);
        program.blocks[loop].pending_joins = program.blocks[entry].pending_joins;
        b.move_to(loop);
        counter = b.phi(Type::b32, loop);
    }

    // Each step's terms, from the results so far.
    std::vector<MultiplyAdd> steps;
    for (Member& member : members) {
        if (!member.is_step) {
            if (steps.size() < step_count) member.built = build_between(member);
            continue;
        }
        const Inst inst = program[member.value];
        steps.push_back(lowering.terms_of(inst, operands_of(inst)));
        member.built = loops ? b.phi(first.type, b.block()) : zero;
    }
    const auto term = [&](Ref MultiplyAdd::* which, Ref absent) {
        if (std::ranges::none_of(steps, [&](const MultiplyAdd& step) { return static_cast<bool>(step.*which); }))
            return Ref{};
        Ref chosen;
        for (size_t i = 0; i < steps.size(); ++i) {
            const Ref own = steps[i].*which ? as_bits(steps[i].*which) : absent;
            chosen = chosen ? counter.eq(i).select(own, chosen) : own;
        }
        return chosen;
    };
    MultiplyAdd terms = steps[0];
    terms.x = term(&MultiplyAdd::x, zero);
    terms.y = term(&MultiplyAdd::y, b.float_constant(first.type, 1));
    terms.z = term(&MultiplyAdd::z, terms.rounding == flag::down ? zero : b.float_constant(first.type, -0.0));
    const Ref result = compute_any(terms);

    std::vector<Value> results;
    for (const Member& member : members) {
        if (!member.is_step) continue;
        const Ref own = program[member.value].flags & flag::flush ? flush_denormal(result) : result;
        results.push_back(counter.eq(results.size()).select(own, member.built));
        if (loops) program[member.built].args = {zero, results.back()};
    }
    if (!loops) return results;
    const Ref next = counter + 1;
    program[counter].args = {b.u32(0), next};
    b.set_condition(next.ult(step_count));
    Block& loop = program.blocks[b.block()];
    loop.exit = Exit::branch;
    loop.hint = Hint::loop;
    loop.successors.push_back(b.block());
    return results;
}

void Region::close() {
    if (members.empty()) return;
    is_unusual = b.boolean(false);
    size_t steps_left = step_count;
    for (Member& member : members) {
        if (steps_left == 0) break;
        member.built = member.is_step ? build_short_way(member) : build_between(member);
        steps_left -= member.is_step;
        assumed.emplace_back(member.value, grains[member.value]);
        grains.update(member.value);
    }
    const Format format(program[members[0].value].type);
    for (const auto& [grain, least] : std::exchange(tests, {}))
        is_unusual =
            is_unusual | least.ult((format.power_of_two(grain + static_cast<int>(format.fraction_bits)) << 1) - 1);
    for (; !assumed.empty(); assumed.pop_back()) grains.set(assumed.back().first, assumed.back().second);

    std::vector<Value> results;
    for (const Member& member : members)
        if (member.is_step) results.push_back(member.built);
    if (is_unusual != no) {
        const BlockId tail = b.split_by_branch(is_unusual, Hint::branch);
        const std::vector<Value> long_way = build_long_way();
        program.link(b.block(), tail);
        b.move_to(tail);
        for (size_t i = 0; i < results.size(); ++i) {
            const Ref phi = b.phi(program[results[i]].type, tail);
            program[phi].args = {results[i], long_way[i]};
            results[i] = phi;
        }
    }

    // What lies between the steps, or after the last, is computed from the results once more.
    auto result = results.begin();
    for (Member& member : members) member.built = member.is_step ? *result++ : build_between(member);
    for (const Member& member : members) {
        places[member.value.id] = 0;
        grains.hand_on(member.value, member.built);
        program.replace(member.value, member.built);
    }
    members.clear();
    step_count = 0;
}

}  // namespace dragoman::floats
