#include <bit>

#include "spirv/emitter.hpp"

namespace dragoman::spirv {

using namespace ir;

// A row of which one component is used is not loaded whole.
bool Emitter::is_lone_component(Value row) const {
    const Inst& inst = program[row];
    if (inst.op != Op::LoadRow || inst.uses != 1 || !inst.next) return false;
    return program.is(inst.next, Op::Extract) && program[inst.next].args[0] == row;
}

Id Emitter::element_pointer(Value descriptor, Value index, Type type, Id component) {
    count_on_robustness(descriptor);
    const uint32_t resource = program[descriptor].imm;
    resources[resource].read |= program[current].op != Op::Store;
    Id& result =
        reusable({descriptor.id, index.id, static_cast<Word>(type), component}, as_uint(index) + component, true);
    if (result) return result;
    const ResourceKind kind = program.resources[resource].kind;
    const uint64_t element_bytes = kind == ResourceKind::uniform_buffer ? 16 : width(type) / 8 * components(type);
    resources[resource].reach =
        std::max(resources[resource].reach, element_bytes * (uint64_t{program[index].nonzero_bits} + 1));
    const Id pointer = module.pointer(storage_of(kind), module.type(type, contents_of(resource, type)));
    if (type == Type::b16 && kind != ResourceKind::shared) module.need(spv::CapabilityStorageBuffer16BitAccess);
    if (kind == ResourceKind::global) {
        module.need(spv::CapabilityPhysicalStorageBufferAddresses);
        const spv::Op convert = components(program[index].type) == 2 ? spv::OpBitcast : spv::OpConvertUToPtr;
        const bool is_coherent = program.resources[resource].coherent;
        if (!is_coherent && !program.resources[resource].is_constant)
            return result = compute(convert, pointer, {as_uint(index)});
        // With no variable to decorate, only a structure's member can say so.
        const Id holder = module.block(module.type(type, contents_of(resource, type)), 0,
                                       is_coherent ? spv::DecorationCoherent : spv::DecorationNonWritable);
        const Id holder_pointer = module.pointer(storage_of(kind), holder);
        const Id whole = compute(convert, holder_pointer, {as_uint(index)});
        return result = compute(spv::OpAccessChain, pointer, {whole, module.u32(0)});
    }
    Operands chain = descriptor_chain(descriptor, kind == ResourceKind::uniform_buffer ? Type::b32 : type);
    if (kind <= ResourceKind::shader_record) chain.add(module.u32(0));
    chain.add(as_uint(index));
    if (component) chain.add(component);
    result = compute(spv::OpAccessChain, pointer, chain);
    mark_non_uniform(descriptor, result);
    return result;
}

void Emitter::emit_atomic(const Inst& inst, Id pointer, spv::Scope scope, Number declared,
                          std::span<const Value> values) {
    static constexpr std::array ops{
        spv::OpAtomicIAdd, spv::OpAtomicUMin, spv::OpAtomicSMin, spv::OpAtomicUMax,     spv::OpAtomicSMax,
        spv::OpAtomicAnd,  spv::OpAtomicOr,   spv::OpAtomicXor,  spv::OpAtomicExchange, spv::OpAtomicCompareExchange};
    if (inst.type == Type::b64) module.need(spv::CapabilityInt64Atomics);
    const bool compares = ops.at(inst.imm) == spv::OpAtomicCompareExchange;
    Operands operands{pointer, module.u32(scope), module.u32(spv::MemorySemanticsMaskNone)};
    if (compares) operands.add(module.u32(spv::MemorySemanticsMaskNone));
    // The operands are integers even in an image of floats.
    const Id type = module.type(inst.type, declared);
    for (const Value value : values.first(compares ? 2 : 1))
        operands.add(declared == Number::uint ? as_uint(value) : compute(spv::OpBitcast, type, {as_uint(value)}));
    if (declared == Number::uint) return define(ops[inst.imm], operands);
    define(spv::OpBitcast, {compute(ops[inst.imm], type, operands)});
}

void Emitter::emit_barrier(uint32_t fence) {
    const bool has_workgroup = program.stage >= Stage::compute && program.stage <= Stage::mesh;
    Word semantics = 0;
    if (fence & shared_memory && has_workgroup) semantics |= spv::MemorySemanticsWorkgroupMemoryMask;
    if (fence & buffers) semantics |= spv::MemorySemanticsUniformMemoryMask;
    if (fence & images) semantics |= spv::MemorySemanticsImageMemoryMask;
    if (semantics) semantics |= spv::MemorySemanticsAcquireReleaseMask;
    // Such a driver runs a subgroup's lanes in step, so ordering their memory is enough.
    if (fence & wave_only && module.host.has(Trait::waits_at_lesser_barriers)) fence &= ~wait;
    const spv::Scope group = fence & wave_only ? spv::ScopeSubgroup : spv::ScopeWorkgroup;
    if (fence & wave_only) subgroup(spv::CapabilityGroupNonUniform);
    const spv::Scope memory = !semantics                              ? spv::ScopeInvocation
                              : fence & device_wide || !has_workgroup ? spv::ScopeDevice
                                                                      : group;
    if (fence & wait) {
        code.put(spv::OpControlBarrier, {module.u32(group), module.u32(memory), module.u32(semantics)});
    } else if (semantics) {
        code.put(spv::OpMemoryBarrier, {module.u32(memory), module.u32(semantics)});
    }
}

bool Emitter::emit_memory(const Inst& inst, std::span<const Value> args) {
    const auto with_access = [&](Operands operands, Type type) {
        const bool is_global = program.resource_of(args[0]).kind == ResourceKind::global;
        const Word access = (is_global ? Word{spv::MemoryAccessAlignedMask} : 0U) |
                            (inst.flags & flag::coherent ? Word{spv::MemoryAccessVolatileMask} : 0U);
        if (access) operands.add(access);
        if (is_global)
            operands.add(width(type) / 8 * (inst.flags & flag::aligned ? std::bit_ceil(components(type)) : 1));
        return operands;
    };
    switch (inst.op) {
        case Op::Descriptor: break;  // its users name it
        case Op::LoadRow:
            if (is_lone_component(current)) break;
            [[fallthrough]];
        case Op::LoadConstant: define(spv::OpLoad, {element_pointer(args[0], args[1], inst.type)}); break;
        case Op::Load:
            define(spv::OpLoad, with_access({element_pointer(args[0], args[1], inst.type)}, inst.type));
            break;
        case Op::Store: {
            note_write(args[0]);
            const Type type = program[args[2]].type;
            const bool is_float = contents_of(program[args[0]].imm, type) == Number::floating;
            code.put(spv::OpStore, {},
                     with_access({element_pointer(args[0], args[1], type), id(args[2], is_float)}, type));
            break;
        }
        case Op::Atomic: {
            note_write(args[0]);
            const ResourceKind kind = program.resource_of(args[0]).kind;
            const bool is_shared = kind == ResourceKind::shared || kind == ResourceKind::task_payload;
            if (inst.type == Type::b64)
                module.need(is_shared ? Feature::shaderSharedInt64Atomics : Feature::shaderBufferInt64Atomics);
            emit_atomic(inst, element_pointer(args[0], args[1], inst.type),
                        is_shared ? spv::ScopeWorkgroup : spv::ScopeDevice, Number::uint, args.subspan(2));
            break;
        }
        case Op::BufferWords: {
            const Id buffer = descriptor_pointer(args[0], inst.imm ? static_cast<Type>(inst.imm) : Type::b32);
            mark_non_uniform(args[0], buffer);
            define(spv::OpArrayLength, {buffer, 0});
            break;
        }
        case Op::Barrier: emit_barrier(inst.imm); break;
        default: return false;
    }
    return true;
}

}  // namespace dragoman::spirv
