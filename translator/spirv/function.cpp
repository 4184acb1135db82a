// The function: its blocks, their exits, and the names of values.
#include "spirv/emitter.hpp"

namespace dragoman::spirv {

using namespace ir;

Emitter::Emitter(Module& target, const Program& source)
    : module(target),
      code(target.code),
      program(source),
      typing(source),
      reflection{.name = source.name, .stage = source.stage},
      function(target.fresh()),
      ids(source.insts.size(), {}),
      labels(source.blocks.size(), 0),
      resources(source.resources.size()),
      varyings(source.varyings.size()) {}

Reflection Emitter::run() {
    declare_dynamic_shared();
    try {
        emit_function();
    } catch (Error& error) {
        if (current && !error.offset) error.offset = program[current].origin;
        throw;
    }
    for (uint32_t i = 0; i < program.varyings.size(); ++i)
        if (program.varyings[i].always) variable_of_varying(i);
    finish_resources();
    declare_entry_point();
    check_descriptor_limits();
    check_memory_limits();
    check_interface_limits();
    reflection.features = module.features;
    reflection.values = program.values;
    for (const FetchedAttribute& attribute : program.attributes)
        if (std::ranges::count(reflection.inputs, attribute.location, &Reflection::Location::location) != 0)
            reflection.attributes.push_back(attribute);
    return std::move(reflection);
}

// An undefined value is 0: drivers turn OpUndef into poison, which would spread through the guest's masking.
Id Emitter::new_id(Value value, bool is_float) {
    const Inst& inst = program[value];
    if (is_float && scalar_of(inst.type) == Type::b1) return as_uint(value);
    const bool is_constant = inst.op == Op::Const || inst.op == Op::Undef;
    return ids[value.id][is_float] =
               is_constant ? module.constant(inst.type, number(is_float), inst.constant()) : module.fresh();
}

Id& Emitter::reusable(const std::array<Word, 4>& key, Word spread, bool across_blocks) {
    Reusable& entry = recent[(program[Value{key[0]}].imm * 7 + spread) % recent.size()];
    const BlockId here = program[current].block;
    if (entry.key != key || (across_blocks ? !program.dominators.dominates(entry.block, here) : entry.block != here))
        entry = {key, here, 0};
    return entry.id;
}

Id Emitter::as(Value value, Number wanted) {
    const Id plain = id(value, wanted == Number::floating);
    return wanted == Number::sint ? compute(spv::OpBitcast, module.type(program[value].type, wanted), {plain}) : plain;
}

Id Emitter::compute(spv::Op op, Id type, std::span<const Word> operands) {
    const Id result = module.fresh();
    code.put(op, {type, result}, operands);
    return result;
}

void Emitter::define_as(Number declared, spv::Op op, std::span<const Word> operands) {
    if (declared != Number::sint) return define(op, operands);
    define(spv::OpBitcast, {compute(op, module.type(program[current].type, declared), operands)});
}

void Emitter::cast(Value value) {
    const bool other = !typing.is_float(value);
    code.put(spv::OpBitcast, {module.type(program[value].type, number(other)), id(value, other), as_own(value)});
}

// Whether the block simply goes on from the one before it, and needs no label.
bool Emitter::is_joined(size_t rank) const {
    if (rank == 0 || rank >= program.order.size()) return false;
    const BlockId id = program.order[rank];
    const Block& block = program.blocks[id];
    const Block& before = program.blocks[program.order[rank - 1]];
    return before.exit == Exit::jump && before.successors[0] == id && before.merge == flow::nowhere &&
           block.predecessors.size() == 1 && !block.phis.first && labels[id] == labels[program.order[rank - 1]];
}

void Emitter::emit_function() {
    for (const BlockId id : program.order)
        for (const BlockId named : {program.blocks[id].merge, program.blocks[id].continue_target})
            if (named != flow::nowhere) labels[named] = module.fresh();
    for (size_t rank = 0; rank < program.order.size(); ++rank) {
        Id& label = labels[program.order[rank]];
        if (label) continue;
        if (rank > 0) label = labels[program.order[rank - 1]];
        if (!is_joined(rank)) label = module.fresh();
    }

    code.reserve(program.insts.size() * 6 + 64);
    module.globals.reserve(program.insts.size() / 2 + 240);
    module.decorations.reserve(program.insts.size() * 3);
    const Id nothing = module.type(Type::none, Number::uint);
    code.put(spv::OpFunction,
             {nothing, function, spv::FunctionControlMaskNone, module.type(spv::OpTypeFunction, {nothing})});
    for (size_t rank = 0; rank < program.order.size(); ++rank) {
        const BlockId id = program.order[rank];
        if (!is_joined(rank)) code.put(spv::OpLabel, {labels[id]});
        for (uint32_t i = 0; rank == 0 && i < program.variables.size(); ++i) {
            const Id type = module.type(program.variables[i], number(typing.is_float_variable(i)));
            locals.push_back(
                compute(spv::OpVariable, module.pointer(spv::StorageClassFunction, type), {spv::StorageClassFunction}));
        }
        // Using the sample's number is how a module asks to run for each sample.
        if (rank == 0 && program.modes.per_sample)
            for (uint32_t i = 0; i < program.varyings.size(); ++i)
                if (program.varyings[i].builtin == Builtin::SampleId) {
                    const Id variable = variable_of_varying(i);
                    compute(spv::OpLoad, module.uint_type(), {variable});
                }
        emit_block(id);
        if (!is_joined(rank + 1)) emit_exit(id);
    }
    code.put(spv::OpFunctionEnd, {});
    current = {};
}

void Emitter::emit_block(BlockId block_id) {
    const Block& block = program.blocks[block_id];
    for (const Value phi : program.each(block.phis)) {
        current = phi;
        const bool is_float = typing.is_float(phi);
        const auto args = program.operands(program[phi]);
        Word* at = code.start(spv::OpPhi, 2 + 2 * args.size());
        *at++ = module.type(program[phi].type, number(is_float));
        *at++ = id(phi, is_float);
        for (size_t i = 0; i < args.size(); ++i) {
            *at++ = id(args[i], is_float);
            *at++ = labels[block.predecessors[i]];
        }
    }
    for (const Value phi : program.each(block.phis)) cast_if_needed(phi);
    emit_body(block.body);
}

void Emitter::emit_value(const Inst& inst, std::span<const Value> args) {
    if (inst.op == Op::LoadVariable) return define(spv::OpLoad, {locals[inst.imm]});
    if (inst.op == Op::StoreVariable)
        return code.put(spv::OpStore, {locals[inst.imm], id(args[0], typing.is_float_variable(inst.imm))});
    if (inst.op == Op::Kill) {
        has_ended = true;
        return code.put(spv::OpKill, {});
    }
    const bool is_done = (inst.family() == Family::memory && emit_memory(inst, args)) ||
                         (inst.family() == Family::image && emit_image(inst, args)) || emit_arithmetic(inst, args) ||
                         emit_varying(inst, args) || emit_lanes(inst, args) || emit_rays(inst, args);
    if (!is_done) fail("internal: {} reached the emitter", info(inst.op).name);
}

void Emitter::emit_exit(BlockId id) {
    constexpr size_t most_cases = 16383;  // SPIR-V's
    const Block& block = program.blocks[id];
    if (std::exchange(has_ended, false)) {
        if (block.exit != Exit::return_) fail("internal: code follows the end of the shader");
        return;
    }
    const auto target = [&](size_t index) { return labels[block.successors[index]]; };
    if (block.continue_target != flow::nowhere) {
        const Word control = block.hint == Hint::unroll ? spv::LoopControlUnrollMask
                             : block.hint == Hint::loop ? spv::LoopControlDontUnrollMask
                                                        : spv::LoopControlMaskNone;
        code.put(spv::OpLoopMerge, {labels[block.merge], labels[block.continue_target], control});
    } else if (block.merge != flow::nowhere) {
        const Word control = block.hint == Hint::flatten  ? spv::SelectionControlFlattenMask
                             : block.hint == Hint::branch ? spv::SelectionControlDontFlattenMask
                                                          : spv::SelectionControlMaskNone;
        code.put(spv::OpSelectionMerge, {labels[block.merge], control});
    }
    switch (block.exit) {
        case Exit::return_: return code.put(spv::OpReturn, {});
        case Exit::unreachable: return code.put(spv::OpUnreachable, {});
        case Exit::jump: return code.put(spv::OpBranch, {target(0)});
        case Exit::branch: return code.put(spv::OpBranchConditional, {as_uint(block.condition), target(0), target(1)});
        case Exit::switch_:
            scratch.clear();
            for (size_t i = 0; i < block.cases.size(); ++i)
                if (target(i + 1) != target(0)) scratch.append(std::array{block.cases[i], target(i + 1)});
            if (scratch.size() > 2 * most_cases) fail("a switch has more than the limit of {} cases", most_cases);
            return code.put(spv::OpSwitch, {as_uint(block.condition), target(0)}, scratch);
    }
}

}  // namespace dragoman::spirv
