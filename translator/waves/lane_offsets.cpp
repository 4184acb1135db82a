#include "waves/lane_offsets.hpp"

#include <algorithm>
#include <ranges>

#include "lower/lanes.hpp"

namespace dragoman::waves {

using namespace ir;

LaneOffsets::LaneOffsets(const Program& program, std::vector<uint8_t> is_written)
    : program_(program), is_written_(std::move(is_written)), threads_(thread_count(program.modes)) {}

bool LaneOffsets::Form::is_invariant() const {
    return bits == 32 && std::ranges::count(offsets, offsets[0]) == std::ssize(offsets);
}

const LaneOffsets::Form& LaneOffsets::form_of(Value value, unsigned depth) {
    constexpr unsigned deepest = 32;
    constexpr size_t most_forms = 1024;
    if (const auto known = forms_.find(value.id); known != forms_.end()) return known->second;
    // Failing all else, the low bits that are known to be 0. That also stands in while a loop's phi is worked out.
    Form& form = forms_[value.id] = {std::vector<uint32_t>(threads_), 0};
    if (program_[value].type == Type::b32 && !program_.is(value, Op::Const))
        form.bits = static_cast<uint32_t>(std::countr_zero(program_[value].nonzero_bits));
    if (depth < deepest && forms_.size() < most_forms)
        if (std::optional<Form> derived = derive(value, depth + 1); derived && derived->bits >= form.bits)
            form = std::move(*derived);
    return form;
}

std::optional<LaneOffsets::Form> LaneOffsets::derive(Value value, unsigned depth) {
    const Inst& inst = program_[value];
    switch (inst.op) {
        case Op::Const:
            return inst.type == Type::b32 ? constant(static_cast<uint32_t>(inst.constant())) : symbol(value);
        case Op::Phi: return of_counter(value, depth);
        case Op::LoadInput: return of_input(value, value, 0);
        case Op::Extract:
            if (program_.is(inst.args[0], Op::LoadInput)) return of_input(value, inst.args[0], inst.imm);
            break;
        case Op::LaneId: {
            Form form = constant(0);
            for (uint32_t thread = 0; thread < threads_; ++thread)
                form.offsets[thread] = thread % program_.modes.wave_size;
            return form;
        }
        default: break;
    }
    if (inst.type == Type::b32 && inst.count >= 2 && inst.is_pure())
        if (std::optional<Form> form = of_arithmetic(value, depth)) return form;
    const bool is_constant_load =
        inst.op == Op::Load && !(inst.flags & flag::coherent) && !is_written_[program_[inst.args[0]].imm];
    const auto is_invariant = [&](Value arg) { return !arg || form_of(arg, depth).is_invariant(); };
    const bool is_function = (inst.is_function() && inst.count != 0) || is_constant_load;
    if (is_function && std::ranges::all_of(program_.unguarded(inst), is_invariant)) return symbol(value);
    return {};
}

std::optional<LaneOffsets::Form> LaneOffsets::of_input(Value value, Value input, uint32_t axis) const {
    const Builtin which = program_.varyings[program_[input].imm].builtin;
    if (which == Builtin::WorkgroupId || which == Builtin::NumWorkgroups || which == Builtin::WorkgroupSize)
        return symbol(value);
    const bool is_index = which == Builtin::LocalInvocationIndex;
    if (!is_index && which != Builtin::LocalInvocationId && which != Builtin::GlobalInvocationId) return {};
    Form form = which == Builtin::GlobalInvocationId ? symbol(value) : constant(0);
    for (uint32_t thread = 0; thread < threads_; ++thread)
        form.offsets[thread] = is_index ? thread : local_id(program_.modes, thread, axis);
    return form;
}

// A counter keeps the bits below its step's lowest.
std::optional<LaneOffsets::Form> LaneOffsets::of_counter(Value phi, unsigned depth) {
    if (program_[phi].count != 2 || program_[phi].type != Type::b32) return {};
    for (size_t edge = 0; edge < 2; ++edge) {
        const Inst& next = program_[program_.operand(phi, edge)];
        if (next.op != Op::IAdd || (next.args[0] != phi && next.args[1] != phi)) continue;
        const uint32_t step = program_[next.args[next.args[0] == phi]].nonzero_bits;
        Form form = form_of(program_.operand(phi, 1 - edge), depth);
        form.bits = std::min(form.bits, static_cast<uint32_t>(std::countr_zero(step)));
        return form;
    }
    return {};
}

// form + factor * other
LaneOffsets::Form LaneOffsets::sum(Form form, const Form& other, uint32_t factor) {
    for (size_t thread = 0; thread < form.offsets.size(); ++thread)
        form.offsets[thread] += factor * other.offsets[thread];
    for (const auto& [value, times] : other.common) form.common[value] += factor * times;
    form.bits = std::min(form.bits, other.bits + static_cast<uint32_t>(std::countr_zero(factor)));
    return form;
}

// Where one side of the sum has nothing in the bits that go, no carry comes out of them.
std::optional<LaneOffsets::Form> LaneOffsets::shifted_right(Form form, uint32_t shift) {
    if (shift == 0) return form;
    if (shift >= 32 || form.bits < shift) return {};
    const auto is_whole = [&](uint32_t number) { return field(number, 0, shift) == 0; };
    const bool is_ragged = !std::ranges::all_of(form.common | std::views::values, is_whole);
    if (is_ragged && !std::ranges::all_of(form.offsets, is_whole)) return {};
    if (!form.is_known()) form.bits -= shift;
    for (uint32_t& offset : form.offsets) offset >>= shift;
    if (is_ragged) {
        // The quotient of the common part is a value of its own, under a number that no instruction has.
        const size_t known = quotients_.try_emplace({form.common, shift}, quotients_.size()).first->second;
        form.common = {{static_cast<uint32_t>(program_.insts.size() + known), 1}};
    } else {
        for (uint32_t& times : form.common | std::views::values) times >>= shift;
    }
    return form;
}

// Thread by thread, of operands that are known.
std::optional<LaneOffsets::Form> LaneOffsets::evaluated(const Inst& inst) {
    std::array<const Form*, 4> parts{};
    for (size_t i = 0; i < inst.count; ++i) parts[i] = &form_of(program_.operands(inst)[i]);
    Form form = constant(0);
    for (uint32_t thread = 0; thread < threads_; ++thread) {
        std::array<uint64_t, 4> operands{};
        for (size_t i = 0; i < inst.count; ++i) operands[i] = parts[i]->offsets[thread];
        const std::optional<uint64_t> result = evaluate(inst, Type::b32, operands);
        if (!result) return {};
        form.offsets[thread] = static_cast<uint32_t>(*result);
    }
    return form;
}

std::optional<LaneOffsets::Form> LaneOffsets::of_arithmetic(Value value, unsigned depth) {
    const Inst& inst = program_[value];
    const auto args = program_.operands(inst);
    const auto is_known = [&](Value arg) { return program_[arg].type == Type::b32 && form_of(arg, depth).is_known(); };
    if (args.size() <= 4 && std::ranges::all_of(args, is_known)) return evaluated(inst);
    const Form& first = form_of(args[0], depth);
    const bool are_disjoint = (program_[args[0]].nonzero_bits & program_[args[1]].nonzero_bits) == 0;
    if (inst.op == Op::IAdd || inst.op == Op::ISub || (inst.op == Op::Or && are_disjoint))
        return sum(first, form_of(args[1], depth), inst.op == Op::ISub ? ~0U : 1);
    if (!program_.is(args[1], Op::Const)) return {};
    const auto by = static_cast<uint32_t>(*program_.constant(args[1]));
    if (inst.op == Op::IMul) return sum(constant(0), first, by);
    if (inst.op == Op::Shl && by < 32) return sum(constant(0), first, 1U << by);
    if (first.is_invariant()) return {};  // so is the result, in all its bits
    if (inst.op == Op::Shr) return shifted_right(first, by);
    if (inst.op != Op::And) return {};
    return Form{first.offsets, std::min(first.bits, static_cast<uint32_t>(std::countr_one(by))), first.common};
}

bool LaneOffsets::compare(Index x, int64_t distance, Index y) {
    const auto parts_of = [&](const Value& value) {
        return program_.is(value, Op::Vector) ? program_.operands(program_[value]) : std::span(&value, 1);
    };
    const auto form_at = [&](Value part, uint32_t shift) -> std::optional<Form> {
        if (!part) return constant(0);
        return program_[part].type == Type::b32 ? shifted_right(form_of(part), shift) : std::nullopt;
    };
    const auto x_parts = parts_of(x.value), y_parts = parts_of(y.value);
    if (x_parts.size() != y_parts.size()) return true;

    // Each thread's wave and coordinates as one number. Cells that this confuses only cost a barrier.
    constexpr uint64_t mixer = 0x9e3779b97f4a7c15;
    std::vector<uint64_t> x_cells(threads_);
    for (uint32_t thread = 0; thread < threads_; ++thread) x_cells[thread] = thread / program_.modes.wave_size;
    std::vector<uint64_t> y_cells = x_cells;
    for (size_t axis = 0; axis < x_parts.size(); ++axis) {
        const auto x_form = form_at(x_parts[axis], x.shift);
        const auto y_form = form_at(y_parts[axis], y.shift);
        if (!x_form || !y_form) return true;
        // What is common has to cancel, and only the bits in which it does say anything.
        const Form difference = sum(*x_form, *y_form, ~0U);
        uint32_t bits = difference.bits;
        for (const uint32_t times : difference.common | std::views::values)
            bits = std::min(bits, static_cast<uint32_t>(std::countr_zero(times)));
        const uint64_t kept = (uint64_t{1} << bits) - 1;
        for (uint32_t thread = 0; thread < threads_; ++thread) {
            x_cells[thread] =
                x_cells[thread] * mixer + ((x_form->offsets[thread] + static_cast<uint64_t>(distance)) & kept);
            y_cells[thread] = y_cells[thread] * mixer + (y_form->offsets[thread] & kept);
        }
    }
    std::vector<uint64_t> sorted = y_cells;
    std::ranges::sort(sorted);
    for (uint32_t thread = 0; thread < threads_; ++thread)
        if (std::ssize(std::ranges::equal_range(sorted, x_cells[thread])) > (x_cells[thread] == y_cells[thread]))
            return true;
    return false;
}

bool LaneOffsets::may_collide(Index x, int64_t distance, Index y) {
    constexpr size_t most_work = 1 << 17;
    const std::array<int64_t, 5> question{x.value.id, x.shift, distance, y.value.id, y.shift};
    if (const auto known = answers_.find(question); known != answers_.end()) return known->second;
    if (answers_.size() * threads_ > most_work) return true;
    return answers_[question] = compare(x, distance, y);
}

}  // namespace dragoman::waves
