// Ray queries, and the calls of a ray tracing pipeline.
#include "ir/rays.hpp"

#include "spirv/emitter.hpp"

namespace dragoman::spirv {

using namespace ir;

Id Emitter::acceleration_structure(Value descriptor) {
    module.need(Feature::accelerationStructure);
    if (program.resource_of(descriptor).kind == ResourceKind::acceleration_structure)
        return load_descriptor(descriptor);
    const Id address = as_uint(program[descriptor].args[0]);
    return compute(spv::OpConvertUToAccelerationStructureKHR, module.type(spv::OpTypeAccelerationStructureKHR, {}),
                   {address});
}

void Emitter::emit_ray_question(const Inst& inst) {
    static constexpr std::array by_property{spv::OpRayQueryGetRayFlagsKHR,
                                            spv::OpRayQueryGetRayTMinKHR,
                                            spv::OpRayQueryGetWorldRayOriginKHR,
                                            spv::OpRayQueryGetWorldRayDirectionKHR,
                                            spv::OpRayQueryGetIntersectionCandidateAABBOpaqueKHR,
                                            spv::OpRayQueryGetIntersectionTypeKHR,
                                            spv::OpRayQueryGetIntersectionTKHR,
                                            spv::OpRayQueryGetIntersectionInstanceCustomIndexKHR,
                                            spv::OpRayQueryGetIntersectionInstanceIdKHR,
                                            spv::OpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
                                            spv::OpRayQueryGetIntersectionGeometryIndexKHR,
                                            spv::OpRayQueryGetIntersectionPrimitiveIndexKHR,
                                            spv::OpRayQueryGetIntersectionBarycentricsKHR,
                                            spv::OpRayQueryGetIntersectionFrontFaceKHR,
                                            spv::OpRayQueryGetIntersectionObjectRayOriginKHR,
                                            spv::OpRayQueryGetIntersectionObjectRayDirectionKHR,
                                            spv::OpRayQueryGetIntersectionObjectToWorldKHR,
                                            spv::OpRayQueryGetIntersectionWorldToObjectKHR};
    const auto property = static_cast<RayProperty>(field(inst.imm, 0, 8));
    const spv::Op op = by_property[static_cast<size_t>(property)];
    Operands operands{descriptor_pointer(inst.args[0])};
    if (property >= RayProperty::kind) operands.add(module.u32(field(inst.imm, 8, 1)));
    if (property < RayProperty::object_to_world) return define(op, operands);
    const Id matrix = module.type(spv::OpTypeMatrix, {type_of(current), 4});
    define(spv::OpCompositeExtract, {compute(op, matrix, operands), inst.imm >> 16});
}

bool Emitter::emit_rays(const Inst& inst, std::span<const Value> args) {
    if (inst.family() != Family::ray && inst.family() != Family::query) return false;
    module.need(inst.family() == Family::ray ? spv::CapabilityRayTracingKHR : spv::CapabilityRayQueryKHR);
    if (inst.op == Op::QueryGet) {
        emit_ray_question(inst);
        return true;
    }
    Operands operands;
    for (size_t i = 0; i < args.size(); ++i) {
        const char kind = info(inst.op).operand(i);
        const bool is_structure = kind == 'd' && program.resource_of(args[i]).kind <= ResourceKind::addressed_structure;
        operands.add(kind != 'd'    ? id(args[i], kind == 'f')
                     : is_structure ? acceleration_structure(args[i])
                                    : descriptor_pointer(args[i]));
    }
    if (inst.op == Op::TraceRay || inst.op == Op::QueryStart) {
        const uint32_t skips = spv::RayFlagsSkipTrianglesKHRMask | spv::RayFlagsSkipAABBsKHRMask;
        const Inst& flags = program[args[inst.op == Op::TraceRay ? 1 : 2]];
        if (flags.nonzero_bits & skips &&
            (flags.op == Op::Const || module.host.has(Feature::rayTraversalPrimitiveCulling)))
            module.need(spv::CapabilityRayTraversalPrimitiveCullingKHR);
    }
    static constexpr std::array opcodes{spv::OpTraceRayKHR,
                                        spv::OpExecuteCallableKHR,
                                        spv::OpReportIntersectionKHR,
                                        spv::OpIgnoreIntersectionKHR,
                                        spv::OpTerminateRayKHR,
                                        spv::OpRayQueryInitializeKHR,
                                        spv::OpRayQueryProceedKHR,
                                        spv::OpRayQueryTerminateKHR,
                                        spv::OpRayQueryConfirmIntersectionKHR,
                                        spv::OpRayQueryGenerateIntersectionKHR};
    const spv::Op opcode = opcodes[static_cast<size_t>(inst.op) - static_cast<size_t>(Op::TraceRay)];
    inst.type == Type::none ? code.put(opcode, {}, operands) : define(opcode, operands);
    has_ended = inst.op == Op::IgnoreHit || inst.op == Op::EndSearch;
    return true;
}

}  // namespace dragoman::spirv
