// Where the host cannot index an array of descriptors at run time at all, an access is made once for each element,
// under the condition that the index chooses that one.
#include <algorithm>

#include "passes/descriptor_indexing.hpp"
#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

// An access that would have more copies is left to be refused, by the name of the feature.
constexpr uint64_t most_copies = 64;

Ref select_components(Builder& b, Ref condition, Ref if_true, Ref if_false) {
    std::vector<Value> parts;
    for (unsigned i = 0; i < components(if_true.type()); ++i) {
        const Ref chosen = if_true[i];
        parts.push_back(condition.select(chosen, if_false[i]));
    }
    return b.vector(parts);
}

}  // namespace

void unroll_descriptors(Builder& b, const Host& host) {
    Program& program = b.program;
    const auto is_beyond = [&](const Resource& resource) {
        return resource.count > 1 && resource.kind <= ResourceKind::image &&
               !host.has(indexing_features(resource).dynamic);
    };
    if (std::ranges::none_of(program.resources, is_beyond)) return;
    // How many elements an operand may stand for.
    const auto choices = [&](Value operand) -> uint32_t {
        const Inst& inst = program[operand];
        const bool is_chosen =
            inst.op == Op::Descriptor && is_beyond(program.resources[inst.imm]) && !program.is(inst.args[0], Op::Const);
        return is_chosen ? program.resources[inst.imm].count : 1;
    };
    b.rewrite([&](Value value) -> Value {
        const Inst inst = program[value];
        const auto all = program.unguarded(inst);
        uint64_t copies = 1;
        for (const Value operand : all) copies = std::min(copies * choices(operand), most_copies + 1);
        if (copies == 1 || copies > most_copies) return value;

        const std::vector<Value> operands(all.begin(), all.end());
        const Ref guard = b.guard();
        Ref result;
        for (uint32_t copy = 0; copy < copies; ++copy) {
            // The copy's number has a digit for each array, such as a texture's and a sampler's.
            uint32_t digits = copy;
            std::vector<Value> args = operands;
            Ref is_chosen = b.boolean(true);
            for (Value& arg : args) {
                const uint32_t count = choices(arg);
                if (count == 1) continue;
                const Inst descriptor = program[arg];
                const Ref element = b.u32(digits % count);
                digits /= count;
                is_chosen = is_chosen & b.ref(descriptor.args[0]).eq(element);
                arg = b.descriptor(descriptor.imm, element);
            }
            b.set_guard(guard & is_chosen);
            const Ref own = b.emit(inst.op, inst.type, args, inst.imm, inst.own_flags());
            b.set_guard(guard);
            if (inst.type != Type::none) result = result ? select_components(b, is_chosen, own, result) : own;
        }
        return result;
    });
}

}  // namespace dragoman::passes
