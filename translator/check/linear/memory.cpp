// Pointers, loads, stores, atomics and barriers.
#include <bit>

#include "check/linear/function.hpp"

namespace dragoman::check {

const Type& Function::pointer() {
    const Type& type = operand();
    expect(type.stages & entry_.stage);
    return type;
}

void Function::variable_of(std::initializer_list<spv::StorageClass> classes) {
    const Definition& found = module_.value(in_.next());
    expect(found.kind == Definition::variable && std::ranges::count(classes, found.type->storage) != 0);
}

void Function::access_chain() {
    const Type& made = result();
    const Type& base = pointer();
    const Type* type = base.element;
    do {
        if (type->op == spv::OpTypeStruct) {
            expect(number() == 0);
        } else {
            expect(type->is_array() || type->components > 1 || type->op == spv::OpTypeMatrix);
            operand(uints, 32);
        }
        type = type->element;
    } while (!in_.is_done());
    expect(made.op == spv::OpTypePointer && made.storage == base.storage && made.element == type);
}

void Function::memory_access(const Type& pointer) {
    const Word mask = in_.is_done() ? 0 : in_.next();
    const bool is_address = pointer.storage == spv::StorageClassPhysicalStorageBuffer;
    expect((mask & ~Word{spv::MemoryAccessVolatileMask}) == (is_address ? Word{spv::MemoryAccessAlignedMask} : 0));
    if (!is_address) return;
    const Word alignment = in_.next();
    expect(std::has_single_bit(alignment) && alignment >= pointer.element->width / 8U);
}

Word Function::memory_scope() {
    const Word scope = number();
    expect(scope == spv::ScopeDevice || scope == spv::ScopeSubgroup || scope == spv::ScopeInvocation ||
           (scope == spv::ScopeWorkgroup && entry_.stage & stage::workgroups));
    return scope;
}

void Function::atomic(Word opcode) {
    const Type& type = result();
    const Type& place = pointer();
    expect(place.element == &type && type.is_scalar(opcode == spv::OpAtomicExchange ? numbers : integers));
    expect(type.width == 32 || (type.is(integers, 64) && module_.has(spv::CapabilityInt64Atomics)));
    expect(place.storage == spv::StorageClassStorageBuffer || place.storage == spv::StorageClassWorkgroup ||
           place.storage == spv::StorageClassImage || place.storage == spv::StorageClassPhysicalStorageBuffer ||
           place.storage == spv::StorageClassTaskPayloadWorkgroupEXT);
    memory_scope();
    const unsigned values = opcode == spv::OpAtomicCompareExchange ? 2 : 1;
    for (unsigned i = 0; i < values; ++i) expect(number() == spv::MemorySemanticsMaskNone);
    for (unsigned i = 0; i < values; ++i) operand(type);
}

void Function::barrier(bool waits) {
    if (waits) {
        const Word group = number();
        expect(group == spv::ScopeSubgroup ||
               (group == spv::ScopeWorkgroup && entry_.stage & (stage::workgroups | stage::tess_control)));
    }
    const Word scope = memory_scope();
    const Word semantics = number();
    if (semantics == spv::MemorySemanticsMaskNone) return expect(waits);
    constexpr Word classes = Word{spv::MemorySemanticsUniformMemoryMask} | spv::MemorySemanticsWorkgroupMemoryMask |
                             spv::MemorySemanticsImageMemoryMask;
    expect(scope != spv::ScopeInvocation && semantics & classes &&
           (semantics & ~classes) == spv::MemorySemanticsAcquireReleaseMask);
}

bool Function::memory(Word opcode) {
    switch (opcode) {
        case spv::OpAccessChain: access_chain(); break;
        case spv::OpLoad: {
            const Type& type = result();
            const Type& place = pointer();
            expect(place.element == &type &&
                   (type.holds || (place.storage == spv::StorageClassUniformConstant && !type.is_array())));
            expect(place.storage != spv::StorageClassImage &&
                   !(place.storage == spv::StorageClassOutput && entry_.stage == stage::mesh));
            memory_access(place);
            break;
        }
        case spv::OpStore: {
            const Type& place = pointer();
            switch (place.storage) {
                case spv::StorageClassInput:
                case spv::StorageClassUniform:
                case spv::StorageClassPushConstant:
                case spv::StorageClassShaderRecordBufferKHR:
                case spv::StorageClassImage: doubt();
                case spv::StorageClassHitAttributeKHR: only_in(stage::intersection); break;
                case spv::StorageClassTaskPayloadWorkgroupEXT: only_in(stage::task); break;
                default: break;
            }
            expect(place.element->holds);
            operand(*place.element);
            memory_access(place);
            break;
        }
        case spv::OpConvertUToPtr: {
            const Type& type = result();
            expect(type.op == spv::OpTypePointer && type.storage == spv::StorageClassPhysicalStorageBuffer);
            operand(uints, 64);
            break;
        }
        case spv::OpArrayLength: {
            expect(result().is(uints, 32));
            const Type& buffer = *pointer().element;
            expect(buffer.is_block && buffer.element->op == spv::OpTypeRuntimeArray && in_.next() == 0);
            break;
        }
        case spv::OpAtomicIAdd:
        case spv::OpAtomicUMin:
        case spv::OpAtomicSMin:
        case spv::OpAtomicUMax:
        case spv::OpAtomicSMax:
        case spv::OpAtomicAnd:
        case spv::OpAtomicOr:
        case spv::OpAtomicXor:
        case spv::OpAtomicExchange:
        case spv::OpAtomicCompareExchange: atomic(opcode); break;
        case spv::OpControlBarrier: barrier(true); break;
        case spv::OpMemoryBarrier: barrier(false); break;
        default: return false;
    }
    return true;
}

}  // namespace dragoman::check
