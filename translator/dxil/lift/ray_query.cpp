// Ray queries. All of a shader's are one array. DXIL's handle is a number, in which we keep the index and, above it,
// the ray flags that the query was declared with.
#include "dxil/lift/lifter.hpp"
#include "ir/rays.hpp"

namespace dragoman::dxil {
namespace {

using ir::RayProperty;

constexpr unsigned index_bits = 16;

struct Question {
    Opcode opcode;
    RayProperty property;
    bool committed;
};

constexpr Question questions[] = {
#define BOTH(name, property)                                            \
    {Opcode::RayQuery_Candidate##name, RayProperty::property, false}, { \
        Opcode::RayQuery_Committed##name, RayProperty::property, true   \
    }
    BOTH(ObjectToWorld3x4, object_to_world),
    BOTH(WorldToObject3x4, world_to_object),
    BOTH(TriangleFrontFace, front_face),
    BOTH(TriangleBarycentrics, barycentrics),
    BOTH(InstanceIndex, instance),
    BOTH(InstanceID, custom_index),
    BOTH(GeometryIndex, geometry),
    BOTH(PrimitiveIndex, primitive),
    BOTH(ObjectRayOrigin, object_origin),
    BOTH(ObjectRayDirection, object_direction),
    BOTH(InstanceContributionToHitGroupIndex, record_offset),
#undef BOTH
    {Opcode::RayQuery_CandidateType, RayProperty::kind, false},
    {Opcode::RayQuery_CommittedStatus, RayProperty::kind, true},
    {Opcode::RayQuery_CandidateTriangleRayT, RayProperty::distance, false},
    {Opcode::RayQuery_CommittedRayT, RayProperty::distance, true},
    {Opcode::RayQuery_CandidateProceduralPrimitiveNonOpaque, RayProperty::box_is_opaque, false},
    {Opcode::RayQuery_RayFlags, RayProperty::flags, false},
    {Opcode::RayQuery_WorldRayOrigin, RayProperty::origin, false},
    {Opcode::RayQuery_WorldRayDirection, RayProperty::direction, false},
    {Opcode::RayQuery_RayTMin, RayProperty::least_distance, false}};

Ref answer(Lifter& l, Ref query, const Question& question) {
    const ir::Type type = ir::type_of(question.property);
    const bool is_matrix = l.operands.size() == 3;
    const Ref value =
        l.b.emit(Op::QueryGet, type, {query},
                 ir::ray_question(question.property, question.committed, is_matrix ? l.literal(2, 3) : 0));
    if (is_matrix) return l.b.emit(Op::ExtractAt, b32, {value, l.word(1)});
    if (question.property == RayProperty::box_is_opaque) return ~value;
    return l.operands.size() == 2 ? value[l.literal(1, ir::components(type) - 1)] : value;
}

}  // namespace

void lift_ray_query(Lifter& l) {
    ir::Builder& b = l.b;
    const uint32_t count = l.plan.ray_queries;
    if (count == 0 || count >> index_bits != 0) fail("the shader allocates no ray query, or too many");
    // The second form can allow opacity micromaps, which Vulkan always does.
    if (l.opcode == Opcode::AllocateRayQuery || l.opcode == Opcode::AllocateRayQuery2)
        return l.give(b.u32(l.literal(0, 0x3ff) << index_bits | l.allocated_queries++));
    if (l.ray_queries == none)
        l.ray_queries = b.program.add(ir::Resource{.kind = ir::ResourceKind::ray_query, .count = count});
    const Ref handle = l.word(0);
    const Ref query = b.descriptor(l.ray_queries, count > 1 ? handle & low_mask(index_bits) : ir::Value{});
    switch (l.opcode) {
        case Opcode::RayQuery_TraceRayInline:
            b.emit(Op::QueryStart, ir::Type::none,
                   {query, acceleration_structure(l, 1), l.word(2).with(Op::Or, handle >> index_bits), l.word(3),
                    l.words(4, 3), l.word(7), l.words(8, 3), l.word(11)});
            return;
        case Opcode::RayQuery_Proceed: return l.give(b(Op::QueryProceed, {query}));
        case Opcode::RayQuery_Abort: b.emit(Op::QueryEnd, ir::Type::none, {query}); return;
        case Opcode::RayQuery_CommitNonOpaqueTriangleHit: b.emit(Op::QueryConfirm, ir::Type::none, {query}); return;
        case Opcode::RayQuery_CommitProceduralPrimitiveHit:
            b.emit(Op::QueryGenerate, ir::Type::none, {query, l.word(1)});
            return;
        default:
            for (const Question& question : questions)
                if (question.opcode == l.opcode) l.give(answer(l, query, question));
    }
}

}  // namespace dragoman::dxil
