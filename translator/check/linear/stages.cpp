// Instructions across a subgroup, those that only some stages have, and ray queries.
#include "check/linear/function.hpp"

namespace dragoman::check {

bool Function::subgroup(Word opcode) {
    const auto begin = [&](Word capability, Holds kind) -> const Type& {
        need(capability);
        const Type& type = result(kind);
        expect(number() == spv::ScopeSubgroup);
        return type;
    };
    const auto reduce = [&](Holds kind) {
        const Type& type = begin(spv::CapabilityGroupNonUniformArithmetic, kind);
        expect(in_.next() <= spv::GroupOperationExclusiveScan);
        operand(type);
    };
    switch (opcode) {
        case spv::OpGroupNonUniformElect: expect(begin(spv::CapabilityGroupNonUniform, bools).components == 1); break;
        case spv::OpGroupNonUniformAny:
        case spv::OpGroupNonUniformAll:
            expect(begin(spv::CapabilityGroupNonUniformVote, bools).components == 1);
            operand(bools, 1);
            break;
        case spv::OpGroupNonUniformBallot:
            expect(begin(spv::CapabilityGroupNonUniformBallot, uints).is(uints, 32, 4));
            operand(bools, 1);
            break;
        case spv::OpGroupNonUniformBroadcastFirst: operand(begin(spv::CapabilityGroupNonUniformBallot, data)); break;
        case spv::OpGroupNonUniformShuffle:
            operand(begin(spv::CapabilityGroupNonUniformShuffle, data));
            operand(uints, 32);
            break;
        case spv::OpGroupNonUniformQuadSwap:
            operand(begin(spv::CapabilityGroupNonUniformQuad, data));
            expect(number() <= 2);
            break;
        case spv::OpGroupNonUniformQuadBroadcast:
            operand(begin(spv::CapabilityGroupNonUniformQuad, data));
            module_.version >= version_1_5 ? operand(uints, 32) : expect(number() < 4);
            break;
        case spv::OpGroupNonUniformIAdd:
        case spv::OpGroupNonUniformIMul:
        case spv::OpGroupNonUniformUMin:
        case spv::OpGroupNonUniformUMax:
        case spv::OpGroupNonUniformSMin:
        case spv::OpGroupNonUniformSMax:
        case spv::OpGroupNonUniformBitwiseAnd:
        case spv::OpGroupNonUniformBitwiseOr:
        case spv::OpGroupNonUniformBitwiseXor: reduce(uints); break;
        case spv::OpGroupNonUniformFAdd:
        case spv::OpGroupNonUniformFMul:
        case spv::OpGroupNonUniformFMin:
        case spv::OpGroupNonUniformFMax: reduce(floats); break;
        case spv::OpGroupNonUniformLogicalAnd:
        case spv::OpGroupNonUniformLogicalOr:
        case spv::OpGroupNonUniformLogicalXor: reduce(bools); break;
        case spv::OpReadClockKHR: {
            const Type& type = begin(spv::CapabilityShaderClockKHR, uints);
            expect(type.is(uints, 64) || type.is(uints, 32, 2));
            break;
        }
        default: return false;
    }
    return true;
}

// Its origin, its least distance, its direction and its greatest distance.
void Function::ray() {
    for (const unsigned components : {3U, 1U, 3U, 1U}) operand(floats, 32, components);
}

bool Function::of_one_stage(Word opcode) {
    constexpr uint32_t tracing = stage::ray_generation | stage::closest_hit | stage::miss;
    switch (opcode) {
        case spv::OpDPdxCoarse:
        case spv::OpDPdyCoarse:
        case spv::OpDPdxFine:
        case spv::OpDPdyFine:
            need(spv::CapabilityDerivativeControl);
            need_derivatives();
            expect(result(floats).width == 32);
            operand(*result_type_);
            break;
        case spv::OpIsHelperInvocationEXT: expect(result().is_scalar(bools)); [[fallthrough]];
        case spv::OpDemoteToHelperInvocation:
            need(spv::CapabilityDemoteToHelperInvocation);
            only_in(stage::fragment);
            break;
        case spv::OpBeginInvocationInterlockEXT:
        case spv::OpEndInvocationInterlockEXT: expect(entry_.has_interlock); break;
        case spv::OpEmitStreamVertex:
        case spv::OpEndStreamPrimitive:
            need(spv::CapabilityGeometryStreams);
            number();
            [[fallthrough]];
        case spv::OpEmitVertex:
        case spv::OpEndPrimitive: only_in(stage::geometry); break;
        case spv::OpSetMeshOutputsEXT:
            only_in(stage::mesh);
            for (const uint32_t most : {entry_.output_vertices, entry_.output_primitives}) {
                const Definition& count = module_.value(in_.next());
                expect(count.type->is(uints, 32) && (count.kind != Definition::constant || count.detail <= most));
            }
            break;
        case spv::OpTraceRayKHR:
            only_in(tracing);
            opaque(spv::OpTypeAccelerationStructureKHR);
            // The flags, the mask, and three indices into the table of shaders.
            for (unsigned i = 0; i < 5; ++i) operand(uints, 32);
            ray();
            variable_of({spv::StorageClassRayPayloadKHR, spv::StorageClassIncomingRayPayloadKHR});
            break;
        case spv::OpExecuteCallableKHR:
            only_in(tracing | stage::callable);
            operand(uints, 32);
            variable_of({spv::StorageClassCallableDataKHR, spv::StorageClassIncomingCallableDataKHR});
            break;
        case spv::OpReportIntersectionKHR:
            only_in(stage::intersection);
            expect(result().is_scalar(bools));
            operand(floats, 32);
            operand(uints, 32);
            break;
        case spv::OpConvertUToAccelerationStructureKHR: {
            expect(result().op == spv::OpTypeAccelerationStructureKHR);
            const Type& address = operand();
            expect(address.is(uints, 64) || address.is(uints, 32, 2));
            break;
        }
        default: return false;
    }
    return true;
}

bool Function::ray_query(Word opcode) {
    const auto query = [&] { expect(pointer().element->op == spv::OpTypeRayQueryKHR); };
    const auto of_ray = [&](Holds kind, unsigned components = 1) {
        expect(result().is(kind, kind == bools ? 1 : 32, components));
        query();
    };
    // The candidate, or the one that is committed.
    const auto which_intersection = [&] { expect(number() <= 1); };
    const auto of_intersection = [&](Holds kind, unsigned components = 1) {
        of_ray(kind, components);
        which_intersection();
    };
    switch (opcode) {
        case spv::OpRayQueryInitializeKHR:
            query();
            opaque(spv::OpTypeAccelerationStructureKHR);
            operand(uints, 32);  // the flags
            operand(uints, 32);  // the mask
            ray();
            break;
        case spv::OpRayQueryTerminateKHR:
        case spv::OpRayQueryConfirmIntersectionKHR: query(); break;
        case spv::OpRayQueryGenerateIntersectionKHR:
            query();
            operand(floats, 32);
            break;
        case spv::OpRayQueryProceedKHR:
        case spv::OpRayQueryGetIntersectionCandidateAABBOpaqueKHR: of_ray(bools); break;
        case spv::OpRayQueryGetRayFlagsKHR: of_ray(uints); break;
        case spv::OpRayQueryGetRayTMinKHR: of_ray(floats); break;
        case spv::OpRayQueryGetWorldRayOriginKHR:
        case spv::OpRayQueryGetWorldRayDirectionKHR: of_ray(floats, 3); break;
        case spv::OpRayQueryGetIntersectionTypeKHR:
        case spv::OpRayQueryGetIntersectionInstanceCustomIndexKHR:
        case spv::OpRayQueryGetIntersectionInstanceIdKHR:
        case spv::OpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR:
        case spv::OpRayQueryGetIntersectionGeometryIndexKHR:
        case spv::OpRayQueryGetIntersectionPrimitiveIndexKHR: of_intersection(uints); break;
        case spv::OpRayQueryGetIntersectionTKHR: of_intersection(floats); break;
        case spv::OpRayQueryGetIntersectionBarycentricsKHR: of_intersection(floats, 2); break;
        case spv::OpRayQueryGetIntersectionFrontFaceKHR: of_intersection(bools); break;
        case spv::OpRayQueryGetIntersectionObjectRayOriginKHR:
        case spv::OpRayQueryGetIntersectionObjectRayDirectionKHR: of_intersection(floats, 3); break;
        case spv::OpRayQueryGetIntersectionObjectToWorldKHR:
        case spv::OpRayQueryGetIntersectionWorldToObjectKHR: {
            const Type& matrix = result();
            expect(matrix.op == spv::OpTypeMatrix && matrix.length == 4);
            query();
            which_intersection();
            break;
        }
        default: return false;
    }
    return true;
}

}  // namespace dragoman::check
