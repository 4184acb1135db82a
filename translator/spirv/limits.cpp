// Holds an entry point against the device's limits, so that none is passed in a module that reaches the driver.
#include <algorithm>

#include "spirv/emitter.hpp"

namespace dragoman::spirv {
namespace {

using namespace ir;

// What one side of a stage's interface takes.
struct Interface {
    uint64_t slots = 0;       // up to its last component, with four to a Location
    uint64_t components = 0;  // that are declared
    uint64_t builtins = 0;    // components of those, which count against the limits too

    void add(const Varying& varying) {
        const uint64_t length = std::max(varying.elements, 1U);
        const uint64_t own = ir::components(varying.type);
        if (varying.builtin != Builtin::none) {
            builtins += length * own;
            return;
        }
        components += length * own;
        slots = std::max(slots, 4 * (varying.location + length - 1) + varying.component + own);
    }
    uint64_t size() const { return slots + builtins; }
};

}  // namespace

void Emitter::check_descriptor_limits() const {
    using enum DescriptorType;
    const auto check = [&](Limit limit, std::initializer_list<DescriptorType> types) {
        uint64_t count = 0;
        for (const Reflection::Descriptor& descriptor : reflection.descriptors)
            if (std::ranges::count(types, descriptor.type) != 0) count += descriptor.count;
        module.host.limits.require(limit, count);
    };
    check(Limit::maxPerStageDescriptorSamplers, {sampler, combined_image_sampler});
    check(Limit::maxPerStageDescriptorUniformBuffers, {uniform_buffer});
    check(Limit::maxPerStageDescriptorStorageBuffers, {storage_buffer});
    check(Limit::maxPerStageDescriptorSampledImages, {combined_image_sampler, sampled_image, uniform_texel_buffer});
    check(Limit::maxPerStageDescriptorStorageImages, {storage_image, storage_texel_buffer});
    module.host.limits.require(Limit::maxPushConstantsSize,
                               uint64_t{reflection.push_constant_offset} + reflection.push_constant_size);
}

void Emitter::check_memory_limits() const {
    const Limits& limits = module.host.limits;
    const auto bytes_of = [&](ResourceKind kind) {
        uint64_t bytes = 0;
        for (size_t i = 0; i < resources.size(); ++i)
            if (resources[i].type && program.resources[i].kind == kind)
                bytes += 4 * uint64_t{program.resources[i].length(4)};
        return bytes;
    };
    limits.require(program.stage == Stage::task   ? Limit::maxTaskSharedMemorySize
                   : program.stage == Stage::mesh ? Limit::maxMeshSharedMemorySize
                                                  : Limit::maxComputeSharedMemorySize,
                   bytes_of(ResourceKind::shared));
    limits.require(Limit::maxTaskPayloadSize, bytes_of(ResourceKind::task_payload));
    limits.require(Limit::maxRayHitAttributeSize, bytes_of(ResourceKind::hit_attributes));
}

// That of a kernel is known only when its pipeline is made.
void Emitter::check_workgroup_limits(const std::array<uint32_t, 3>& size) const {
    const Limits& limits = module.host.limits;
    const uint64_t invocations = uint64_t{size[0]} * size[1] * size[2];
    if (program.stage != Stage::compute)
        return limits.require(
            program.stage == Stage::task ? Limit::maxTaskWorkGroupInvocations : Limit::maxMeshWorkGroupInvocations,
            invocations);
    module.host.require_workgroup({size[0], size[1], size[2]}, program.modes.waves.subgroup_size);
}

void Emitter::check_interface_limits() const {
    const Limits& limits = module.host.limits;
    const Modes& modes = program.modes;
    Interface inputs;
    Interface outputs;
    Interface patch;
    std::array<uint64_t, 2> clip_distances{};  // of inputs, and of outputs
    std::array<uint64_t, 2> cull_distances{};
    for (size_t i = 0; i < varyings.size(); ++i) {
        if (!varyings[i]) continue;
        const Varying& varying = program.varyings[i];
        // In these stages the limit is on the inputs for each vertex, which TessCoord and its like are not.
        const bool takes_vertices = program.stage >= Stage::tess_control && program.stage <= Stage::geometry;
        if (takes_vertices && !varying.output && !varying.patch && varying.vertices == 0) continue;
        (varying.patch ? patch : varying.output ? outputs : inputs).add(varying);
        if (varying.builtin == Builtin::ClipDistance) clip_distances[varying.output] = varying.elements;
        if (varying.builtin == Builtin::CullDistance) cull_distances[varying.output] = varying.elements;
        if (varying.stream) limits.require(Limit::maxTransformFeedbackStreams, uint64_t{varying.stream} + 1);
        if (!varying.feedback) continue;
        const uint64_t bytes = 4 * uint64_t{components(varying.type)} * std::max(varying.elements, 1U);
        limits.require(Limit::maxTransformFeedbackBuffers, uint64_t{varying.feedback->buffer} + 1);
        limits.require(Limit::maxTransformFeedbackBufferDataSize, varying.feedback->offset + bytes);
        limits.require(Limit::maxTransformFeedbackBufferDataStride, varying.feedback->stride);
    }
    for (const bool output : {false, true}) {
        limits.require(Limit::maxClipDistances, clip_distances[output]);
        limits.require(Limit::maxCullDistances, cull_distances[output]);
        limits.require(Limit::maxCombinedClipAndCullDistances, clip_distances[output] + cull_distances[output]);
    }
    switch (program.stage) {
        case Stage::vertex:
            limits.require(Limit::maxVertexInputAttributes, (inputs.slots + 3) / 4);
            return limits.require(Limit::maxVertexOutputComponents, outputs.size());
        case Stage::tess_control:
            limits.require(Limit::maxTessellationPatchSize, modes.output_vertices);
            limits.require(Limit::maxTessellationControlPerVertexInputComponents, inputs.size());
            limits.require(Limit::maxTessellationControlPerVertexOutputComponents, outputs.size());
            limits.require(Limit::maxTessellationControlPerPatchOutputComponents, patch.slots);
            return limits.require(Limit::maxTessellationControlTotalOutputComponents,
                                  modes.output_vertices * outputs.components + patch.components);
        case Stage::tess_eval:
            limits.require(Limit::maxTessellationEvaluationInputComponents, inputs.size());
            return limits.require(Limit::maxTessellationEvaluationOutputComponents, outputs.size());
        case Stage::geometry:
            limits.require(Limit::maxGeometryShaderInvocations, modes.invocations);
            limits.require(Limit::maxGeometryOutputVertices, modes.output_vertices);
            limits.require(Limit::maxGeometryInputComponents, inputs.size());
            limits.require(Limit::maxGeometryOutputComponents, outputs.size());
            return limits.require(Limit::maxGeometryTotalOutputComponents,
                                  modes.output_vertices * (outputs.components + outputs.builtins));
        case Stage::fragment:
            limits.require(Limit::maxFragmentInputComponents, inputs.size());
            return limits.require(Limit::maxFragmentOutputAttachments, (outputs.slots + 3) / 4);
        case Stage::mesh:
            limits.require(Limit::maxMeshOutputVertices, modes.output_vertices);
            limits.require(Limit::maxMeshOutputPrimitives, modes.output_primitives);
            return limits.require(Limit::maxMeshOutputComponents, outputs.slots);
        default: break;
    }
}

}  // namespace dragoman::spirv
