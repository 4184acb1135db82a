// The section of types, constants and global variables.
#include "check/linear/types.hpp"

namespace dragoman::check {
namespace {

using enum Decorations::Name;

class Globals {
public:
    explicit Globals(Module& module) : module_(module), types_(module) {}

    void read(Word opcode, Operands& in) {
        switch (opcode) {
            case spv::OpConstant:
            case spv::OpConstantTrue:
            case spv::OpConstantFalse:
            case spv::OpConstantNull:
            case spv::OpConstantComposite: return constant(opcode, in);
            case spv::OpSpecConstant:
            case spv::OpSpecConstantOp:
            case spv::OpSpecConstantComposite: return specialized(opcode, in);
            case spv::OpVariable: return variable(in);
            default: return types_.read(opcode, in);
        }
    }

private:
    // Only once an instruction's operands are read, so that it cannot be one of them.
    Definition& define(Id id, Definition::Kind kind, const Type& type) {
        Definition& made = module_.define(id, kind);
        made.type = &type;
        made.scope = global_scope;
        return made;
    }

    const Type& type_of_constant(Id id) {
        const Definition& found = module_.value(id);
        expect(found.kind == Definition::constant || found.kind == Definition::specialized);
        return *found.type;
    }

    void constant(Word opcode, Operands& in) {
        const Type& type = module_.type(in.next());
        const Id id = in.next();
        Word low = 0;
        if (opcode == spv::OpConstant) {
            low = in.next();
            // The bits above a narrow number's repeat its sign, if it has one.
            expect(type.is_scalar(numbers) && (type.width >= 32 || (low <= 0xffff && type.holds != sints)));
            if (type.width == 64) in.next();
        } else if (opcode == spv::OpConstantComposite) {
            expect(type.components > 1 ? in.size() == type.components
                                       : is_plain_array(type) && type.length != 0 && in.size() == type.length);
            for (const Id part : in.rest())
                expect(module_.value(part).kind == Definition::constant && module_[part].type == type.element);
        } else if (opcode == spv::OpConstantNull) {
            expect(type.components > 1 || (is_plain_array(type) && type.length != 0));
        } else {
            expect(type.is_scalar(bools));
        }
        expect(module_[id].detail == 0);
        define(id, Definition::constant, type).detail = low;
    }

    void specialized(Word opcode, Operands& in) {
        const Type& type = module_.type(in.next());
        const Id id = in.next();
        const auto operand = [&](Holds kind, unsigned width) { expect(type_of_constant(in.next()).is(kind, width)); };
        if (opcode == spv::OpSpecConstantComposite) {
            expect(type.is(uints, 32, 3));
            for (unsigned axis = 0; axis < 3; ++axis) operand(uints, 32);
            // The code does not read it, so it stays out of scope.
            const Decorations& decorations = module_.decorations_of(module_.define(id, Definition::other));
            return expect(decorations.has_only(Decorations::bits({builtin})) &&
                          decorations[builtin] == spv::BuiltInWorkgroupSize);
        }
        if (opcode == spv::OpSpecConstant) {
            expect(type.is(uints, 32));
            in.next();
        } else {
            const Word op = in.next();
            expect(op == spv::OpIAdd || op == spv::OpIMul || op == spv::OpUDiv || op == spv::OpBitwiseAnd ||
                   op == spv::OpIEqual || op == spv::OpSelect);
            expect(op == spv::OpIEqual ? type.is_scalar(bools) : type.is(uints, 32));
            if (op == spv::OpSelect) operand(bools, 1);
            operand(uints, 32);
            operand(uints, 32);
        }
        const Decorations& decorations = module_.decorations_of(define(id, Definition::specialized, type));
        expect(decorations.has_only(opcode == spv::OpSpecConstant ? Decorations::bits({spec_id}) : 0));
    }

    static bool is_plain_array(const Type& type) {
        return type.op == spv::OpTypeArray && type.stride == 0 && type.element->holds & numbers;
    }

    void check_descriptor(const Type& whole, spv::StorageClass storage, const Decorations& decorations) {
        expect(whole.op != spv::OpTypeRuntimeArray || module_.has(spv::CapabilityRuntimeDescriptorArray));
        const Type& one = whole.is_array() ? *whole.element : whole;
        uint32_t allowed = Decorations::bits({set, binding});
        expect((decorations.own & allowed) == allowed);
        if (storage == spv::StorageClassStorageBuffer || one.image.is_storage)
            allowed |= Decorations::bits({non_writable, non_readable, coherent, aliased});
        expect(decorations.has_only(allowed));
        if (storage == spv::StorageClassUniformConstant)
            return expect(one.op == spv::OpTypeImage || one.op == spv::OpTypeSampler ||
                          one.op == spv::OpTypeSampledImage || one.op == spv::OpTypeAccelerationStructureKHR);
        expect(one.is_block && one.element->is_array());
        const Type& contents = *one.element;
        if (storage == spv::StorageClassUniform)
            return expect(contents.length != 0 && contents.element->is(numbers, 32, 4));
        expect(contents.element->width != 16 || module_.has(spv::CapabilityStorageBuffer16BitAccess));
    }

    void variable(Operands& in) {
        constexpr size_t most_variables = 0xffff;
        const Type& pointer = module_.type(in.next());
        const Id id = in.next();
        expect(pointer.op == spv::OpTypePointer && in.next() == pointer.storage && ++variables_ <= most_variables);
        const Type& type = *pointer.element;
        if (!in.is_done()) expect(pointer.storage == spv::StorageClassPrivate && &type_of_constant(in.next()) == &type);
        Definition& made = define(id, Definition::variable, pointer);
        const Decorations& decorations = module_.decorations_of(made);
        // It comes into scope with an entry point that lists it. Before SPIR-V 1.4 only inputs and outputs are listed.
        if (module_.version >= version_1_4) made.scope = closed_scope;
        switch (pointer.storage) {
            case spv::StorageClassInput:
            case spv::StorageClassOutput:
                made.scope = closed_scope;
                ++module_.unlisted_varyings;
                return;  // what it may be depends on the stage
            case spv::StorageClassUniformConstant:
            case spv::StorageClassUniform:
            case spv::StorageClassStorageBuffer: return check_descriptor(type, pointer.storage, decorations);
            case spv::StorageClassPushConstant:
                expect(module_.version >= version_1_4 || !std::exchange(has_push_constants_, true));
                [[fallthrough]];
            case spv::StorageClassShaderRecordBufferKHR:
                expect(type.is_block && type.element->length != 0 && type.element->element->width == 32);
                break;
            case spv::StorageClassPrivate:
                if ((type.length != 0 ? type.element : &type)->op == spv::OpTypeRayQueryKHR) break;
                [[fallthrough]];
            case spv::StorageClassTaskPayloadWorkgroupEXT:
            case spv::StorageClassRayPayloadKHR:
            case spv::StorageClassIncomingRayPayloadKHR:
            case spv::StorageClassCallableDataKHR:
            case spv::StorageClassIncomingCallableDataKHR:
            case spv::StorageClassHitAttributeKHR: expect(type.length != 0); [[fallthrough]];
            case spv::StorageClassWorkgroup: expect(is_plain_array(type)); break;
            default: doubt();
        }
        expect(decorations.has_only(0));
    }

    Module& module_;
    TypeReader types_;
    size_t variables_ = 0;
    bool has_push_constants_ = false;
};

}  // namespace

void read_globals(Module& module, Reader& reader) {
    Globals globals(module);
    for (Word opcode = reader.opcode(); opcode != spv::OpFunction; opcode = reader.opcode()) {
        Operands in = reader.take();
        globals.read(opcode, in);
        expect(in.is_done());
    }
}

}  // namespace dragoman::check
