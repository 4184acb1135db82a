// How each stage starts and ends, its system values, barriers, and the making of primitives and meshes.
#include <algorithm>

#include "dxil/lift/lifter.hpp"

namespace dragoman::dxil {
namespace {

using ir::Builtin;

constexpr uint32_t sample_count_constant = 0;
constexpr uint32_t most_threads = 1024;

// Lanes 4n to 4n + 3 are a quad. Where that has to be two by two threads, the group is one row to Vulkan, and we number
// its threads ourselves.
bool has_square_quads(const Lifter& l) {
    const auto& threads = l.entry.threads;
    return l.plan.uses_quads && l.shader.container.minor >= 6 && threads[0] != 0 && (threads[0] | threads[1]) % 2 == 0;
}

// Of the sizes that the shader allows, the nearest to one that the host has; 0 if all the host's will do.
uint32_t wave_size_of(const EntryPoint& entry, const Host& host) {
    const auto [least, most, preferred] = entry.wave_sizes;
    if (least == 0 || (preferred == 0 && least <= host.min_subgroup_size && host.max_subgroup_size <= most)) return 0;
    const uint32_t wanted = preferred ? preferred : std::clamp(host.subgroup_size, least, most);
    return std::clamp(host.subgroup_size_near(wanted), least, most);
}

Ref thread_in_group(Lifter& l, uint32_t axis) {
    if (!has_square_quads(l)) return l.b.input(Builtin::LocalInvocationId)[axis];
    const auto& threads = l.entry.threads;
    const Ref lane = l.b.input(Builtin::LocalInvocationIndex);
    const Ref quad = lane >> 2;
    if (axis == 2) return lane.with(Op::UDiv, threads[0] * threads[1]);
    const Ref pair = axis == 0 ? quad : quad.with(Op::UDiv, threads[0] / 2);
    const Ref even = pair.with(Op::URem, threads[axis] / 2) << 1;
    return even | lane.field(axis, 1);
}

Ref thread_value(Lifter& l) {
    const auto& threads = l.entry.threads;
    if (l.opcode == Opcode::FlattenedThreadIdInGroup) {
        if (!has_square_quads(l)) return l.b.input(Builtin::LocalInvocationIndex);
        Ref index = thread_in_group(l, 2);
        for (const uint32_t axis : {1U, 0U}) {
            const Ref before = index * threads[axis];
            index = before + thread_in_group(l, axis);
        }
        return index;
    }
    const uint32_t axis = l.literal(0, 2);
    if (l.opcode == Opcode::ThreadIdInGroup) return thread_in_group(l, axis);
    if (l.opcode == Opcode::ThreadId && !has_square_quads(l)) return l.b.input(Builtin::GlobalInvocationId)[axis];
    const Ref group = l.b.input(Builtin::WorkgroupId)[axis];
    if (l.opcode == Opcode::GroupId) return group;
    const Ref first = group * threads[axis];
    return first + thread_in_group(l, axis);
}

void barrier(Lifter& l, bool waits, bool shared, bool uavs, bool device_wide) {
    uint32_t fence = (uavs ? ir::buffers | ir::images : 0U) | (device_wide && uavs ? ir::device_wide : 0U);
    if (l.entry.threads[0] != 0)
        fence |= (waits ? ir::wait : 0U) | (shared ? ir::shared_memory : 0U);
    else if (waits)
        fail("this stage has no group to wait for");
    else if (uavs)
        fence |= ir::device_wide;
    if (uavs && l.entry.threads[0] != 0) l.bindings.note_fence();
    if (fence != 0) l.b.emit(Op::Barrier, ir::Type::none, {}, fence);
}

void lift_barrier(Lifter& l) {
    if (l.opcode == Opcode::Barrier) {
        const uint32_t mode = l.literal(0, 15);  // wait, UAVs for the device, UAVs for the group, groupshared
        return barrier(l, mode & 1, mode & 8, mode & 6, mode & 2);
    }
    const uint32_t memory = l.opcode == Opcode::BarrierByMemoryType ? l.literal(0, 15) : 1;  // UAVs, groupshared
    const uint32_t scope = l.literal(1, 15);  // wait, group, device, and reordering, which never happens
    barrier(l, scope & 1, memory & 2, memory & 1, scope & 4);
}

void emit_vertex(Lifter& l) {
    const uint32_t stream = l.literal(0, 3);
    if (stream != 0 && l.entry.primitive_vertices != 1) fail("only points can go to a further stream");
    l.b.program.modes.has_streams |= stream != 0;
    if (l.opcode != Opcode::CutStream) {
        if (l.entry.primitive_vertices == 1 && l.shader.host.has(Feature::shaderTessellationAndGeometryPointSize))
            l.b.output(l.b.program.builtin(Builtin::PointSize, true), l.b.f32(1));
        l.b.emit(Op::EmitVertex, ir::Type::none, {}, stream);
    }
    if (l.opcode != Opcode::EmitStream) l.b.emit(Op::EndPrimitive, ir::Type::none, {}, stream);
}

void emit_indices(Lifter& l) {
    const uint32_t corners = l.entry.primitive_vertices;
    const uint32_t indices = l.b.program.builtin(
        corners == 2 ? Builtin::PrimitiveLineIndicesEXT : Builtin::PrimitiveTriangleIndicesEXT, true);
    l.b.program.varyings[indices].vertices = l.b.program.modes.output_primitives;
    const Ref primitive = l.word(0);
    l.b.output(indices, l.words(1, corners), primitive);
}

// Vulkan's launch ends the shader, so it waits for end_stage(), with the counts in variables.
void dispatch_mesh(Lifter& l) {
    ir::Builder& b = l.b;
    if (l.task_payload.kind != Slot::Kind::unset) fail("meshes are dispatched in more than one place");
    for (uint32_t axis = 0; axis < 3; ++axis) b.write(axis, l.word(axis));
    const Slot payload = l.get(l.operands[3], Slot::Kind::pointer);
    const uint32_t type = pointee_of_operand(l, 3);
    const Object object = l.objects[payload.object];
    if (object.resource == none) Lifter::mistyped();
    ir::Resource& source = b.program.resources[object.resource];
    const bool is_shared = source.kind == ir::ResourceKind::shared;
    const bool is_laid_out_alike = object.cell == b32 && object.wide_resource == none &&
                                   object.is_packed == is_packed(l, ir::ResourceKind::task_payload, type);
    if (is_shared && is_laid_out_alike && source.size == size_of_object(l, ir::ResourceKind::task_payload, type)) {
        source.kind = ir::ResourceKind::task_payload;
        l.task_payload = payload;
        return;
    }
    l.task_payload = new_object(l, ir::ResourceKind::task_payload, type);
    if (is_shared) barrier(l, true, true, false, false);
    b.set_guard(b.input(Builtin::LocalInvocationIndex).eq(0));
    copy(l, l.task_payload, payload, type);
    b.set_guard(ir::yes);
}

Ref sample_count(Lifter& l) {
    return l.b.emit(Op::Specialized, b32, {l.b.u32(l.shader.settings.sample_count)}, sample_count_constant);
}

Ref coverage(ir::Builder& b) { return b.input(b.program.builtin(Builtin::SampleMask), {}, b.u32(0)); }

// Vulkan's FragCoord ignores Centroid. Direct3D's moves to the first covered sample, unless all are covered. Each of
// its components is linear in x and y.
Ref move_to_centroid(Lifter& l, Ref position) {
    ir::Builder& b = l.b;
    const Ref covered = coverage(b);
    const Ref count = sample_count(l);
    const Ref is_whole = b(Op::BitCount, {covered}).eq(count);
    const auto offset = sample_position(l, count, is_whole.select(count, b(Op::LowestBit, {covered})));
    std::array<ir::Value, 4> moved;
    for (unsigned i = 0; i < moved.size(); ++i) {
        moved[i] = position[i];
        for (const bool along_y : {false, true}) {
            const Ref slope = i < 2 ? b.f32(i == along_y ? 1 : 0) : derivative(l, position[i], along_y, false);
            moved[i] = b(Op::FFma, {slope, offset[along_y], moved[i]}, ir::flag::relaxed);
        }
    }
    return b.vector(moved);
}

Ref stage_value(Lifter& l) {
    ir::Builder& b = l.b;
    switch (l.opcode) {
        case Opcode::RenderTargetGetSampleCount: return sample_count(l);
        case Opcode::SampleIndex: return b.input(Builtin::SampleId);
        case Opcode::Coverage: return coverage(b);
        case Opcode::InnerCoverage: return b.input(Builtin::FullyCoveredEXT).resize(b32);
        case Opcode::GSInstanceID:
        case Opcode::OutputControlPointID: return b.input(Builtin::InvocationId);
        case Opcode::DomainLocation: return b.input(Builtin::TessCoord)[l.literal(0, 2)];
        case Opcode::PrimitiveID: return b.input(Builtin::PrimitiveId);
        case Opcode::ViewID: return b.input(Builtin::ViewIndex);
        case Opcode::StartVertexLocation: return b.input(Builtin::BaseVertex);
        case Opcode::StartInstanceLocation: return b.input(Builtin::BaseInstance);
        case Opcode::IsHelperLane:
            return l.entry.kind == ShaderKind::pixel ? b.emit(Op::IsHelper, b1) : b.boolean(false);
        default: return thread_value(l);
    }
}

void set_modes(const Lifter& l, ir::Modes& modes) {
    using ir::Primitive;
    constexpr Primitive by_vertices[] = {Primitive::points,
                                         Primitive::points,
                                         Primitive::lines,
                                         Primitive::triangles,
                                         Primitive::lines_adjacency,
                                         Primitive::points,
                                         Primitive::triangles_adjacency};
    const EntryPoint& entry = l.entry;
    const uint32_t threads = entry.threads[0] * entry.threads[1] * entry.threads[2];
    if (threads > most_threads) fail("a group has {} threads, and the limit is {}", threads, most_threads);
    modes.workgroup_size = has_square_quads(l) ? std::array{threads, 1U, 1U} : entry.threads;
    modes.wave_size = wave_size_of(entry, l.shader.host);
    modes.early_fragment_tests = entry.early_depth;
    if (entry.kind == ShaderKind::geometry) modes.input_primitive = by_vertices[entry.input_vertices];
    modes.output_primitive = by_vertices[entry.primitive_vertices];
    modes.output_vertices = std::max(entry.output_vertices, 1U);
    modes.output_primitives = std::max(entry.output_primitives, 1U);
    modes.invocations = entry.instances;
    modes.domain = static_cast<ir::Domain>(entry.domain);
    if (entry.kind != ShaderKind::hull) return;
    modes.spacing = entry.partitioning == Partitioning::fractional_odd    ? ir::Spacing::fractional_odd
                    : entry.partitioning == Partitioning::fractional_even ? ir::Spacing::fractional_even
                                                                          : ir::Spacing::equal;
    modes.winding = entry.tessellator_output == TessellatorOutput::triangles_ccw ? ir::Winding::ccw : ir::Winding::cw;
    modes.point_mode = entry.tessellator_output == TessellatorOutput::points;
}

}  // namespace

void begin_stage(Lifter& l) {
    set_modes(l, l.b.program.modes);
    l.signatures.declare();
    if (l.b.program.modes.per_sample) l.b.program.builtin(Builtin::SampleId);
    const auto is_centroid_position = [](const Element& element) {
        return element.system_value == SystemValue::position &&
               (element.interpolation == Interpolation::centroid ||
                element.interpolation == Interpolation::noperspective_centroid);
    };
    if (l.entry.kind == ShaderKind::pixel && !l.b.program.modes.per_sample &&
        std::ranges::any_of(l.entry.inputs, is_centroid_position))
        l.position_at_centroid = move_to_centroid(l, l.b.input(Builtin::FragCoord));
    const ShaderKind kind = l.entry.kind;
    // Direct3D's points are one pixel, and a shader cannot know whether it draws points.
    if (kind == ShaderKind::vertex ||
        (kind == ShaderKind::domain && l.shader.host.has(Feature::shaderTessellationAndGeometryPointSize)))
        l.b.output(l.b.program.builtin(Builtin::PointSize, true), l.b.f32(1));
    if (kind == ShaderKind::amplification)
        for (uint32_t axis = 0; axis < 3; ++axis) l.b.write(axis, l.b.u32(0));
    if (kind >= ShaderKind::ray_generation && kind <= ShaderKind::callable) bind_ray_parameters(l);
}

void end_stage(Lifter& l) {
    if (l.entry.kind != ShaderKind::amplification) return;
    ir::Builder& b = l.b;
    const bool has_payload = l.task_payload.kind != Slot::Kind::unset;
    b.emit(Op::EmitMeshTasks, ir::Type::none,
           {b.read(0, b32), b.read(1, b32), b.read(2, b32),
            has_payload ? b.descriptor(l.objects[l.task_payload.object].resource) : ir::Value{}});
}

void lift_stage(Lifter& l) {
    ir::Builder& b = l.b;
    l.signatures.flush();
    switch (l.opcode) {
        case Opcode::Barrier:
        case Opcode::BarrierByMemoryType:
        case Opcode::BarrierByMemoryHandle: return lift_barrier(l);
        case Opcode::Discard:
            b.set_guard(l.arg(0, b1));
            b.emit(Op::Demote, ir::Type::none);
            return b.set_guard(ir::yes);
        case Opcode::EmitStream:
        case Opcode::CutStream:
        case Opcode::EmitThenCutStream: return emit_vertex(l);
        case Opcode::CycleCounterLegacy: {
            const Ref clock = b.emit(Op::Clock, ir::vector_of(b32, 2));
            return l.give({clock[0], clock[1]});
        }
        case Opcode::RenderTargetGetSamplePosition: {
            const Ref index = l.word(0);
            return l.give(sample_position(l, sample_count(l), index));
        }
        case Opcode::SetMeshOutputCounts: b.emit(Op::SetMeshOutputs, ir::Type::none, {l.word(0), l.word(1)}); return;
        case Opcode::EmitIndices: return emit_indices(l);
        case Opcode::GetMeshPayload:
            if (l.task_payload.kind == Slot::Kind::unset) {
                l.result_type();  // refuses a call without a result
                const uint32_t type = pointee(l, l.module.values[l.instruction->result].type);
                l.task_payload = new_object(l, ir::ResourceKind::task_payload, type);
            }
            return l.give(l.task_payload);
        case Opcode::DispatchMesh: return dispatch_mesh(l);
        default: return l.give(stage_value(l));
    }
}

}  // namespace dragoman::dxil
