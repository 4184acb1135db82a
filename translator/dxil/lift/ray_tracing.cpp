// The shaders of a ray tracing pipeline.
#include "dxil/lift/lifter.hpp"

namespace dragoman::dxil {
namespace {

using ir::Builtin;
using Kind = ir::ResourceKind;

// A shader has one variable of attributes, as large as Direct3D lets them be.
Slot hit_attributes(Lifter& l, uint32_t type) {
    constexpr uint32_t largest = 32;
    if (size_of_object(l, Kind::hit_attributes, type) > largest)
        fail("a hit's attributes take more than {} bytes", largest);
    const Slot pointer = new_object(l, Kind::hit_attributes, type);
    if (l.hit_attributes == none) l.hit_attributes = l.objects[pointer.object].resource;
    l.objects[pointer.object].resource = l.hit_attributes;
    l.b.program.resources[l.hit_attributes].size = largest;
    return pointer;
}

// The last operand points to data that other shaders read and write during the call.
template <class Call>
void lend_payload(Lifter& l, Kind kind, const Call& call) {
    const size_t last = l.operands.size() - 1;
    const Slot own = l.get(l.operands[last], Slot::Kind::pointer);
    const uint32_t type = pointee_of_operand(l, last);
    const Slot lent = new_object(l, kind, type);
    copy(l, lent, own, type);
    call(l.b.descriptor(l.objects[lent.object].resource));
    copy(l, own, lent, type);
}

Ref system_value(Lifter& l) {
    ir::Builder& b = l.b;
    const auto component = [&](Builtin which) { return b.input(which)[l.literal(0, 2)]; };
    const auto matrix = [&](Builtin which) {
        const Ref column = b.input(b.program.builtin(which), {}, b.u32(l.literal(1, 3)));
        return b.emit(Op::ExtractAt, b32, {column, l.word(0)});
    };
    switch (l.opcode) {
        case Opcode::InstanceID: return b.input(Builtin::InstanceCustomIndexKHR);
        case Opcode::InstanceIndex: return b.input(Builtin::InstanceId);
        case Opcode::PrimitiveIndex: return b.input(Builtin::PrimitiveId);
        case Opcode::GeometryIndex: return b.input(Builtin::RayGeometryIndexKHR);
        case Opcode::HitKind: return b.input(Builtin::HitKindKHR);
        case Opcode::RayFlags: return b.input(Builtin::IncomingRayFlagsKHR);
        case Opcode::DispatchRaysIndex: return component(Builtin::LaunchIdKHR);
        case Opcode::DispatchRaysDimensions: return component(Builtin::LaunchSizeKHR);
        case Opcode::WorldRayOrigin: return component(Builtin::WorldRayOriginKHR);
        case Opcode::WorldRayDirection: return component(Builtin::WorldRayDirectionKHR);
        case Opcode::ObjectRayOrigin: return component(Builtin::ObjectRayOriginKHR);
        case Opcode::ObjectRayDirection: return component(Builtin::ObjectRayDirectionKHR);
        case Opcode::ObjectToWorld: return matrix(Builtin::ObjectToWorldKHR);
        case Opcode::WorldToObject: return matrix(Builtin::WorldToObjectKHR);
        case Opcode::RayTMin: return b.input(Builtin::RayTminKHR);
        default: return b.emit(Op::ReloadInput, b32, {{}, {}}, b.program.builtin(Builtin::RayTmaxKHR));
    }
}

}  // namespace

void bind_ray_parameters(Lifter& l) {
    const ShaderKind kind = l.entry.kind;
    const Run parameters = l.module.types[l.module.functions[l.entry.function].type].members;
    const uint32_t expected =
        kind == ShaderKind::any_hit || kind == ShaderKind::closest_hit ? 2 : kind >= ShaderKind::miss;
    if (parameters.count != expected) fail("a shader of this kind takes {} parameters", expected);
    for (uint32_t i = 0; i < parameters.count; ++i) {
        const uint32_t type = pointee(l, l.module.list(parameters)[i]);
        const Kind data = kind == ShaderKind::callable ? Kind::incoming_callable_data : Kind::incoming_ray_payload;
        l.slot_of(l.module.functions[l.entry.function].values.first + i) =
            i == 0 ? new_object(l, data, type) : hit_attributes(l, type);
    }
}

Ref acceleration_structure(Lifter& l, size_t index) {
    const Slot handle = l.bindings.handle(index);
    if (l.bindings.type(handle).shape != Shape::acceleration_structure)
        fail("the resource is no acceleration structure");
    return l.bindings.descriptor(handle, Use::read);
}

void lift_ray_tracing(Lifter& l) {
    ir::Builder& b = l.b;
    switch (l.opcode) {
        // To reorder threads is a hint, and takes an empty hit object if the shader has no other.
        case Opcode::HitObject_MakeNop: return l.give({b.u32(0)});
        case Opcode::MaybeReorderThread: return;
        case Opcode::IgnoreHit: b.emit(Op::IgnoreHit, ir::Type::none); return;
        case Opcode::AcceptHitAndEndSearch: b.emit(Op::EndSearch, ir::Type::none); return;
        case Opcode::TraceRay:
            return lend_payload(l, Kind::ray_payload, [&](Ref payload) {
                b.emit(Op::TraceRay, ir::Type::none,
                       {acceleration_structure(l, 0), l.word(1), l.word(2), l.word(3), l.word(4), l.word(5),
                        l.words(6, 3), l.word(9), l.words(10, 3), l.word(13), payload});
            });
        case Opcode::CallShader:
            return lend_payload(l, Kind::callable_data,
                                [&](Ref data) { b.emit(Op::CallShader, ir::Type::none, {l.word(0), data}); });
        case Opcode::ReportHit: {
            const uint32_t type = pointee_of_operand(l, 2);
            const Slot own = l.get(l.operands[2], Slot::Kind::pointer);
            copy(l, hit_attributes(l, type), own, type);
            return l.give(b(Op::ReportHit, {l.word(0), l.word(1)}));
        }
        default: return l.give(system_value(l));
    }
}

}  // namespace dragoman::dxil
