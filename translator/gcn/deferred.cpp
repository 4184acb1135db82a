// Values that are made only when a register that holds one is read.
#include <algorithm>

#include "gcn/lifter.hpp"

namespace dragoman::gcn {
namespace {

constexpr size_t most_deferred = size_t{1} << 22;

}  // namespace

void Lifter::grow_deferred() {
    if (deferred_.size() >= most_deferred)
        refuse("the shader's flags and the registers at its joins are more than the limit of {}", most_deferred);
    deferred_.reserve(std::max<size_t>(2 * deferred_.size(), 512));
}

// Operands first. Those that come round a loop are left to close_loops(), so there is no cycle.
Value Lifter::make_deferred(Value wanted) {
    const BlockId here = b.block();
    const Value guard = b.guard();
    const uint32_t origin = b.origin;
    b.set_guard(ir::yes);
    waiting_.push_back(wanted);
    while (!waiting_.empty()) {
        Deferred& entry = deferred(waiting_.back());
        const std::span<Value> parts =
            entry.is_phi ? std::span(&incoming_[entry.first], program.blocks[entry.block].predecessors.size())
                         : entry.args;
        const size_t before = waiting_.size();
        for (Value& part : parts) {
            if (!is_deferred(part)) continue;
            if (const Value made = deferred(part).made)
                part = made;
            else
                waiting_.push_back(part);
        }
        if (waiting_.size() != before) continue;
        waiting_.pop_back();
        if (entry.made) continue;
        b.move_to(entry.block);
        b.origin = entry.origin;
        entry.made = entry.make     ? entry.make(*this, b.ref(parts[0]), b.ref(parts[1]), b.ref(parts[2]))
                     : entry.is_phi ? make_phi(entry, parts)
                                    : take_out_of_loop(entry, parts[0]);
    }
    b.move_to(here);
    b.set_guard(guard);
    b.origin = origin;
    return deferred(wanted).made;
}

Value Lifter::make_phi(const Deferred& entry, std::span<const Value> incoming) {
    const BlockId block = entry.block;
    const bool is_header = flow.blocks[block].is_header;
    if (!is_header && std::ranges::all_of(incoming, [&](Value value) { return value == incoming[0]; }))
        return incoming[0];
    const bool is_scalar = slot::is_scalar(entry.slot);
    const Type type = slot::is_boolean(entry.slot) ? Type::b1 : Type::b32;
    const Value phi = b.phi(type, block);
    Use use = Use::either;
    uint32_t defined = 0;
    for (size_t edge = 0; edge < incoming.size(); ++edge) {
        Value value = incoming[edge] ? incoming[edge] : b.undef(type);
        defined += !program.is(value, Op::Undef);
        if (is_scalar) {
            use = std::max(use, use_of(value));
        } else if (is_merged(value) && !flow.parks_lanes) {
            b.move_to(program.blocks[block].predecessors[edge]);
            value = narrow(value, ir::yes, block);
            b.move_to(block);
        }
        program.operands(program[phi])[edge] = value;
    }
    note(phi) = {.slot = entry.slot, .use = use, .uniform = is_scalar};
    if (is_header) open_phis_.push_back(phi);
    const bool is_for_one = entry.diverged && is_scalar && use != Use::mask && defined > 1;
    return is_for_one ? guest(Guest::wave_value, type, {phi}) : phi;
}

bool Lifter::is_invariant(Value value, uint32_t loop, unsigned depth) const {
    const ir::Inst& inst = program[value];
    if (!flow.contains(loop, inst.block)) return true;
    if (depth == 4 || inst.op == Op::Phi || inst.op == Op::GuestValue || !inst.is_pure()) return false;
    return std::ranges::all_of(program.operands(inst), [&](Value part) { return is_invariant(part, loop, depth + 1); });
}

Value Lifter::take_out_of_loop(const Deferred& entry, Value value) {
    const bool is_scalar = slot::is_scalar(entry.slot);
    if (is_invariant(value, entry.first) || (is_scalar ? use_of(value) == Use::mask : !is_uniform(value))) return value;
    return guest(is_scalar ? Guest::wave_value : Guest::lane_value, program[value].type, {value});
}

}  // namespace dragoman::gcn
