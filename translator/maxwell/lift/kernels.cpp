// What a CUDA driver gives a kernel: bank 0, and the file's variables.
#include <algorithm>

#include "lower/memory.hpp"
#include "maxwell/lift/banks.hpp"

namespace dragoman::maxwell {

using namespace ir;

// None for a word of bank 0 that has no value here.
Ref Banks::kernel_word(Builder& b, uint32_t offset) {
    enum : uint32_t { shared_base = 0, local_base = 4, dynamic_shared_size = 0xfc };
    if (offset - shader_.arguments_offset < shader_.arguments_size)
        return load(b, descriptors_.kernel_arguments(b), b.u32(offset - shader_.arguments_offset));
    switch (offset) {
        case shared_base: return b.u32(shared_window);
        case local_base: return b.u32(local_window);
        case first_stack_pointer: return b.u32(shader_.local_size);
        case dynamic_shared_size:
            return descriptors_.shared_size(b) - std::min(shader_.static_shared_size, shader_.shared_size);
        default: return {};
    }
}

// An index that is scaled and added to the start of an array stays within that array. Any other offset may lead as far
// as its bits allow.
bool Banks::may_read_host_constants(Ref offset) const {
    const Program& program = offset.builder->program;
    const std::vector<ModuleVariable>& constants = shader_.cubin->constants;
    const auto [start, index] = split_offset(program, offset);
    const auto array = std::ranges::find(constants, start, &ModuleVariable::offset);
    const bool is_scaled = index && (program.is(index, Op::Shl) || program.is(index, Op::IMul));
    if (is_scaled && array != constants.end() && array->size > sizeof(uint64_t)) return !array->is_built_in;
    const uint64_t last = uint64_t{start} + (index ? program[index].nonzero_bits : 0);
    return std::ranges::any_of(constants, [&, first = start](const ModuleVariable& one) {
        return !one.is_built_in && (last > UINT32_MAX || (first < one.offset + one.size && one.offset <= last));
    });
}

std::optional<uint32_t> Banks::variable_of(uint32_t high_word) const {
    const uint32_t number = (high_word - first_variable_tag) / 4;
    return shader_.cubin && number < shader_.cubin->variables.count() ? std::optional(number) : std::nullopt;
}

// By the high word. If it is an argument's, and at most a little is added, the address is the device's.
void Banks::bind_kernel_address(const Word& high, std::vector<Candidate>& candidates) {
    constexpr uint32_t a_little = 0xffff;
    const bool is_plain = !high.has_product && !high.is_difference;
    const auto is_argument = [](const Term& term) { return term.place.table == 0; };
    Meaning meaning{.variable = is_plain ? variable_of(high.constant) : std::nullopt};
    meaning.is_untraced = !meaning.variable && !(is_plain && high.unknown_bits <= a_little &&
                                                 std::ranges::all_of(high.terms(), is_argument));
    candidates.push_back({.id = number_of(meaning), .is_untraced = meaning.is_untraced});
}

Results Banks::at_kernel_address(Builder& b, const Bound& bound, Ref low, bool writes,
                                 const std::function<Ref()>& address, const Access& access) {
    ModuleVariables& variables = shader_.cubin->variables;
    const Meaning meaning = meanings_[bound.candidate];
    const auto in_variables = [&](const ModuleVariables::Numbers& numbers) {
        const auto [memory, first] = variables.view(b, numbers, writes);
        return access(memory, low - first);
    };
    const auto in_device_memory = [&] {
        const Ref memory = descriptors_.unbound(b, ResourceKind::global);
        return access(memory, address());
    };
    if (meaning.variable) return in_variables({*meaning.variable});
    const Ref high = b.ref(b.program.operand(bound.handle, 0));
    if (!meaning.is_untraced || !ModuleVariables::may_hold_stand_in(high)) return in_device_memory();
    const ModuleVariables::Numbers escaped = variables.escaped(writes);
    if (escaped.empty()) return in_device_memory();
    const Ref is_variable = (high - first_variable_tag).ult(4 * variables.count());
    return for_each_case(b, std::array{is_variable, ~is_variable}, false,
                         [&](size_t which) { return which == 0 ? in_variables(escaped) : in_device_memory(); });
}

}  // namespace dragoman::maxwell
