// The entry point and its execution modes.
#include "lower/floats.hpp"
#include "lower/lanes.hpp"
#include "spirv/emitter.hpp"

namespace dragoman::spirv {

using namespace ir;

void Emitter::declare_stage_modes() {
    const Modes& modes = program.modes;
    const auto one_of = [&](auto choice, std::initializer_list<spv::ExecutionMode> all) {
        if (const spv::ExecutionMode chosen = all.begin()[static_cast<size_t>(choice)]; chosen != spv::ExecutionModeMax)
            mode(chosen);
    };
    constexpr spv::ExecutionMode none = spv::ExecutionModeMax;
    reflection.off_distances = modes.off_distances;
    switch (program.stage) {
        case Stage::tess_control: mode(spv::ExecutionModeOutputVertices, {modes.output_vertices}); [[fallthrough]];
        case Stage::tess_eval:
            module.need(spv::CapabilityTessellation);
            one_of(modes.domain,
                   {none, spv::ExecutionModeIsolines, spv::ExecutionModeTriangles, spv::ExecutionModeQuads});
            one_of(modes.spacing, {none, spv::ExecutionModeSpacingEqual, spv::ExecutionModeSpacingFractionalOdd,
                                   spv::ExecutionModeSpacingFractionalEven});
            one_of(modes.winding, {none, spv::ExecutionModeVertexOrderCcw, spv::ExecutionModeVertexOrderCw});
            if (modes.point_mode) mode(spv::ExecutionModePointMode);
            if (modes.domain == Domain::isolines) reflection.output_primitive = OutputPrimitive::lines;
            if (modes.point_mode) reflection.output_primitive = OutputPrimitive::points;
            break;
        case Stage::geometry:
            module.need(spv::CapabilityGeometry);
            one_of(modes.input_primitive,
                   {spv::ExecutionModeInputPoints, spv::ExecutionModeInputLines, spv::ExecutionModeInputLinesAdjacency,
                    spv::ExecutionModeTriangles, spv::ExecutionModeInputTrianglesAdjacency});
            one_of(modes.output_primitive, {spv::ExecutionModeOutputPoints, spv::ExecutionModeOutputLineStrip, none,
                                            spv::ExecutionModeOutputTriangleStrip, none});
            mode(spv::ExecutionModeOutputVertices, {std::max(modes.output_vertices, 1U)});
            mode(spv::ExecutionModeInvocations, {modes.invocations});
            if (modes.output_primitive == Primitive::lines) reflection.output_primitive = OutputPrimitive::lines;
            if (modes.output_primitive == Primitive::points) reflection.output_primitive = OutputPrimitive::points;
            break;
        case Stage::fragment:
            mode(spv::ExecutionModeOriginUpperLeft);
            if (modes.early_fragment_tests || modes.post_depth_coverage) mode(spv::ExecutionModeEarlyFragmentTests);
            if (modes.post_depth_coverage) {
                module.need(spv::CapabilitySampleMaskPostDepthCoverage);
                mode(spv::ExecutionModePostDepthCoverage);
            }
            break;
        case Stage::mesh:
            mode(spv::ExecutionModeOutputVertices, {modes.output_vertices});
            mode(spv::ExecutionModeOutputPrimitivesEXT, {modes.output_primitives});
            one_of(modes.output_primitive, {spv::ExecutionModeOutputPoints, spv::ExecutionModeOutputLinesEXT, none,
                                            spv::ExecutionModeOutputTrianglesEXT, none});
            [[fallthrough]];
        case Stage::task:
            module.need(spv::CapabilityMeshShadingEXT);
            if (program.stage == Stage::task) module.need(Feature::taskShader);
            [[fallthrough]];
        case Stage::compute: {
            if (modes.derivative_groups) {
                module.need(spv::CapabilityComputeDerivativeGroupLinearNV);
                mode(spv::ExecutionModeDerivativeGroupLinearNV);
            }
            reflection.row = modes.row;
            auto size = reflection.workgroup_size = modes.workgroup_size;
            if (size[0] == 0) return module.add_kernel(function, modes.row);
            if (modes.row.threads) size = {modes.row.invocations_for(thread_count(modes)), 1, 1};
            check_workgroup_limits(size);
            mode(spv::ExecutionModeLocalSize, {size[0], size[1], size[2]});
            break;
        }
        case Stage::vertex: break;
        default: module.need(spv::CapabilityRayTracingKHR); break;
    }
}

void Emitter::declare_float_modes() {
    for (uint32_t index = 0; index < program.modes.floats.size(); ++index) {
        const Word bits = 16U << index;
        const auto control = [&](Feature feature, spv::Capability capability, spv::ExecutionMode which) {
            module.need(feature);
            module.need(capability);
            mode(which, {bits});
        };
        // Even Direct3D's arithmetic that is not precise has NaNs and infinities.
        if (float_widths & bits && module.host.has(special_value_features[index]))
            control(special_value_features[index], spv::CapabilitySignedZeroInfNanPreserve,
                    spv::ExecutionModeSignedZeroInfNanPreserve);
        const auto [denormals, rounding] = program.modes.floats[index];
        if (denormals == Denormals::keep)
            control(keep_features[index], spv::CapabilityDenormPreserve, spv::ExecutionModeDenormPreserve);
        if (denormals == Denormals::flush)
            control(flush_features[index], spv::CapabilityDenormFlushToZero, spv::ExecutionModeDenormFlushToZero);
        if (rounding == Rounding::nearest)
            control(Feature::shaderRoundingModeRTEFloat16, spv::CapabilityRoundingModeRTE,
                    spv::ExecutionModeRoundingModeRTE);
        if (rounding == Rounding::to_zero)
            control(to_zero_features[index], spv::CapabilityRoundingModeRTZ, spv::ExecutionModeRoundingModeRTZ);
    }
}

void Emitter::declare_wave_modes() {
    const Waves& waves = reflection.waves = program.modes.waves;
    const Host& host = module.host;
    if (waves.full_subgroups) module.need(Feature::computeFullSubgroups);
    if (waves.subgroup_size && host.min_subgroup_size != host.max_subgroup_size &&
        host.has(Feature::subgroupSizeControl))
        module.need(Feature::subgroupSizeControl);
    if (!has_subgroup_work || !host.has(Feature::shaderMaximalReconvergence)) return;
    module.need(Feature::shaderMaximalReconvergence);
    module.need_extension("SPV_KHR_maximal_reconvergence");
    mode(static_cast<spv::ExecutionMode>(maximal_reconvergence_mode));
}

void Emitter::declare_entry_point() {
    static constexpr std::array models{spv::ExecutionModelVertex,
                                       spv::ExecutionModelTessellationControl,
                                       spv::ExecutionModelTessellationEvaluation,
                                       spv::ExecutionModelGeometry,
                                       spv::ExecutionModelFragment,
                                       spv::ExecutionModelGLCompute,
                                       spv::ExecutionModelTaskEXT,
                                       spv::ExecutionModelMeshEXT,
                                       spv::ExecutionModelRayGenerationKHR,
                                       spv::ExecutionModelIntersectionKHR,
                                       spv::ExecutionModelAnyHitKHR,
                                       spv::ExecutionModelClosestHitKHR,
                                       spv::ExecutionModelMissKHR,
                                       spv::ExecutionModelCallableKHR};
    declare_stage_modes();
    declare_float_modes();
    declare_wave_modes();
    module.entry_points.put(spv::OpEntryPoint, {models[static_cast<size_t>(program.stage)], function}, program.name,
                            entry_interface);
}

}  // namespace dragoman::spirv
