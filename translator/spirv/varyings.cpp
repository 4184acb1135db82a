// Stage inputs and outputs, and what else only one stage does.
#include "spirv/emitter.hpp"

namespace dragoman::spirv {

using namespace ir;

namespace {

bool has_layers_before_geometry(const Host& host) {
    return (host.has(Feature::shaderOutputLayer) && host.spirv_version >= 0x10500) ||
           host.has(Feature::EXT_shader_viewport_index_layer);
}

// Whether any stage can choose a layer. If none can, every fragment is in the first.
bool has_layers(const Host& host) {
    return host.has(Feature::geometryShader) || has_layers_before_geometry(host) || host.has(Feature::meshShader);
}

// Validators take a mesh shader's shading rates only as a member of an array of blocks.
bool is_in_block(const Varying& varying) {
    return varying.per_primitive && varying.builtin == Builtin::PrimitiveShadingRateKHR;
}

}  // namespace

void Emitter::decorate_builtin(Id variable, const Varying& varying) {
    static constexpr std::array names{
        spv::BuiltInMax,
#define BUILTIN(name, ...) spv::BuiltIn##name,
#include "ir/builtins.inc"
#undef BUILTIN
    };
    if (!is_in_block(varying))
        module.decorate(variable, spv::DecorationBuiltIn, {names[static_cast<size_t>(varying.builtin)]});
    const Stage stage = program.stage;
    const bool is_before_geometry = stage < Stage::geometry;
    // SPIR-V 1.5 split the extension's capability in two.
    const auto before_geometry = [&](Feature feature, spv::Capability capability) {
        const Host& host = module.host;
        const bool is_core = host.has(feature) && host.spirv_version >= 0x10500;
        return !is_core && host.has(Feature::EXT_shader_viewport_index_layer)
                   ? spv::CapabilityShaderViewportIndexLayerEXT
                   : capability;
    };
    switch (varying.builtin) {
        case Builtin::Position:
            if (varying.output) module.decorate(variable, spv::DecorationInvariant);
            break;
        case Builtin::PointSize:
            if (stage == Stage::geometry) module.need(spv::CapabilityGeometryPointSize);
            if (stage == Stage::tess_control || stage == Stage::tess_eval)
                module.need(spv::CapabilityTessellationPointSize);
            break;
        case Builtin::ClipDistance: return module.need(spv::CapabilityClipDistance);
        case Builtin::CullDistance: return module.need(spv::CapabilityCullDistance);
        case Builtin::BaseVertex:
        case Builtin::BaseInstance:
        case Builtin::DrawIndex: return module.need(spv::CapabilityDrawParameters);
        case Builtin::ViewIndex: return module.need(spv::CapabilityMultiView);
        case Builtin::PrimitiveId:
            if (stage == Stage::fragment) module.need(spv::CapabilityGeometry);
            break;
        case Builtin::Layer:
            if (stage == Stage::mesh) break;
            // A fragment shader may read it under the capability of any stage that can write it.
            if (stage == Stage::fragment && !module.host.has(Feature::geometryShader))
                return module.need(has_layers_before_geometry(module.host)
                                       ? before_geometry(Feature::shaderOutputLayer, spv::CapabilityShaderLayer)
                                       : spv::CapabilityMeshShadingEXT);
            return module.need(is_before_geometry
                                   ? before_geometry(Feature::shaderOutputLayer, spv::CapabilityShaderLayer)
                                   : spv::CapabilityGeometry);
        case Builtin::ViewportIndex:
            if (stage == Stage::mesh) break;
            return module.need(is_before_geometry ? before_geometry(Feature::shaderOutputViewportIndex,
                                                                    spv::CapabilityShaderViewportIndex)
                                                  : spv::CapabilityMultiViewport);
        case Builtin::SampleId:
        case Builtin::SamplePosition: return module.need(spv::CapabilitySampleRateShading);
        case Builtin::FragDepth:
            mode(spv::ExecutionModeDepthReplacing);
            if (program.modes.depth == DepthPromise::none) break;
            return mode(program.modes.depth == DepthPromise::less ? spv::ExecutionModeDepthLess
                                                                  : spv::ExecutionModeDepthGreater);
        case Builtin::FragStencilRefEXT:
            mode(spv::ExecutionModeStencilRefReplacingEXT);
            return module.need(spv::CapabilityStencilExportEXT);
        case Builtin::SubgroupSize:
        case Builtin::SubgroupId:
        case Builtin::SubgroupLocalInvocationId:
            // A call may move a ray's shader to another lane.
            if (stage >= Stage::ray_generation) module.decorate(variable, spv::DecorationVolatile);
            return module.need(spv::CapabilityGroupNonUniform);
        case Builtin::RayTmaxKHR:
            if (stage == Stage::intersection) module.decorate(variable, spv::DecorationVolatile);
            break;
        case Builtin::FullyCoveredEXT: return module.need(spv::CapabilityFragmentFullyCoveredEXT);
        case Builtin::BaryCoordKHR:
        case Builtin::BaryCoordNoPerspKHR: return module.need(spv::CapabilityFragmentBarycentricKHR);
        case Builtin::ShadingRateKHR:
        case Builtin::PrimitiveShadingRateKHR: return module.need(spv::CapabilityFragmentShadingRateKHR);
        default: break;
    }
}

Id Emitter::variable_of_varying(uint32_t index) {
    if (varyings[index]) return varyings[index];
    const Varying& varying = program.varyings[index];
    Id type = module.type(varying.type, varying.number);
    if (is_in_block(varying)) type = module.block_per_primitive(type, spv::BuiltInPrimitiveShadingRateKHR);
    const bool is_matrix = varying.builtin == Builtin::ObjectToWorldKHR || varying.builtin == Builtin::WorldToObjectKHR;
    for (const uint32_t length : {varying.elements, varying.vertices})
        if (length) type = is_matrix ? module.type(spv::OpTypeMatrix, {type, length}) : module.array(type, length);
    if (scalar_of(varying.type) == Type::b16) module.need(spv::CapabilityStorageInputOutput16);
    const Id variable = varyings[index] =
        add_variable(varying.output ? spv::StorageClassOutput : spv::StorageClassInput, type);
    const auto decorate = [&](spv::Decoration decoration, Words operands = {}) {
        module.decorate(variable, decoration, operands);
    };

    if (varying.builtin != Builtin::none) {
        decorate_builtin(variable, varying);
        (varying.output ? reflection.builtin_outputs : reflection.builtin_inputs)
            .emplace_back(name_of(varying.builtin));
        if (varying.output && varying.builtin == Builtin::ClipDistance) reflection.clip_distances = varying.elements;
        if (varying.output && varying.builtin == Builtin::CullDistance) reflection.cull_distances = varying.elements;
    } else {
        decorate(spv::DecorationLocation, {varying.location});
        if (varying.component) decorate(spv::DecorationComponent, {varying.component});
        for (uint32_t i = 0; i < std::max(varying.elements, 1U); ++i)
            (varying.output ? reflection.outputs : reflection.inputs)
                .push_back({varying.location + i, varying.component, components(varying.type), varying.number,
                            varying.patch, varying.is_spare});
    }
    if (varying.patch) decorate(spv::DecorationPatch);
    if (varying.per_primitive) {
        module.need(spv::CapabilityMeshShadingEXT);
        decorate(spv::DecorationPerPrimitiveEXT);
    }
    if (program.stage == Stage::fragment && varying.vertices) {
        module.need(spv::CapabilityFragmentBarycentricKHR);
        decorate(spv::DecorationPerVertexKHR);
    } else if (program.stage == Stage::fragment && !varying.output && varying.type != Type::b1) {
        if (varying.interpolation == Interpolation::flat || varying.number != Number::floating) {
            decorate(spv::DecorationFlat);
        } else if (varying.interpolation == Interpolation::linear) {
            decorate(spv::DecorationNoPerspective);
        }
        if (varying.sampling == Sampling::centroid) decorate(spv::DecorationCentroid);
        if (varying.sampling == Sampling::sample) {
            module.need(spv::CapabilitySampleRateShading);
            decorate(spv::DecorationSample);
        }
    }
    if (varying.blend_index) {
        module.need(Feature::dualSrcBlend);
        decorate(spv::DecorationIndex, {varying.blend_index});
    }
    if (varying.stream) {
        module.need(spv::CapabilityGeometryStreams);
        decorate(spv::DecorationStream, {varying.stream});
    }
    if (varying.feedback) {
        module.need(spv::CapabilityTransformFeedback);
        if (!std::exchange(has_feedback, true)) mode(spv::ExecutionModeXfb);
        decorate(spv::DecorationXfbBuffer, {varying.feedback->buffer});
        decorate(spv::DecorationXfbStride, {varying.feedback->stride});
        decorate(spv::DecorationOffset, {varying.feedback->offset});
    }
    return variable;
}

Id Emitter::varying_pointer(uint32_t index, Value vertex, Value element, Value component) {
    const Varying& varying = program.varyings[index];
    Operands chain{variable_of_varying(index)};
    for (const Value step : {vertex, element, components(varying.type) > 1 ? component : Value{}})
        if (step) chain.add(as_uint(step));
    if (is_in_block(varying)) chain.add(module.u32(0));
    if (chain.count == 1) return chain.words[0];
    const Id type = module.type(component ? scalar_of(varying.type) : varying.type, varying.number);
    return compute(spv::OpAccessChain,
                   module.pointer(varying.output ? spv::StorageClassOutput : spv::StorageClassInput, type), chain);
}

bool Emitter::emit_varying(const Inst& inst, std::span<const Value> args) {
    const auto interpolate = [&](GLSLstd450 how, Id where) {
        module.need(spv::CapabilityInterpolationFunction);
        Operands operands{module.glsl(), how, varying_pointer(inst.imm, {}, args[0], {})};
        if (where) operands.add(where);
        define(spv::OpExtInst, operands);
    };
    const auto on_stream = [&](spv::Op first, spv::Op other) {
        if (inst.imm == 0 && !program.modes.has_streams) return code.put(first, {});
        module.need(spv::CapabilityGeometryStreams);
        code.put(other, {module.u32(inst.imm)});
    };
    switch (inst.op) {
        case Op::LoadInput:
            if (program.varyings[inst.imm].builtin == Builtin::WorkgroupSize) {
                const auto& size = program.modes.workgroup_size;
                if (size[0] == 0) {
                    define(spv::OpCompositeConstruct, module.specialized_workgroup_size());
                } else {
                    define(spv::OpCompositeConstruct, {module.u32(size[0]), module.u32(size[1]), module.u32(size[2])});
                }
                break;
            }
            if (program.varyings[inst.imm].builtin == Builtin::Layer && !has_layers(module.host)) {
                define_as(Number::uint, spv::OpCopyObject, Operands{module.u32(0)});
                break;
            }
            [[fallthrough]];
        case Op::ReloadInput:
        case Op::LoadOutput:
            define_as(program.varyings[inst.imm].number, spv::OpLoad,
                      Operands{varying_pointer(inst.imm, args[0], args[1], {})});
            break;
        case Op::StoreOutput:
            code.put(spv::OpStore, {varying_pointer(inst.imm, args[0], args[1], args[2]),
                                    as(args[3], program.varyings[inst.imm].number)});
            break;
        case Op::AtCentroid: interpolate(GLSLstd450InterpolateAtCentroid, 0); break;
        case Op::AtSample: interpolate(GLSLstd450InterpolateAtSample, as_uint(args[1])); break;
        case Op::AtOffset: interpolate(GLSLstd450InterpolateAtOffset, as_float(args[1])); break;
        case Op::EmitVertex: on_stream(spv::OpEmitVertex, spv::OpEmitStreamVertex); break;
        case Op::EndPrimitive: on_stream(spv::OpEndPrimitive, spv::OpEndStreamPrimitive); break;
        case Op::Demote:
            module.need(spv::CapabilityDemoteToHelperInvocation);
            code.put(spv::OpDemoteToHelperInvocation, {});
            break;
        case Op::BeginInterlock: {
            const bool by_sample = program.modes.per_sample;
            module.need(by_sample ? spv::CapabilityFragmentShaderSampleInterlockEXT
                                  : spv::CapabilityFragmentShaderPixelInterlockEXT);
            mode(by_sample ? spv::ExecutionModeSampleInterlockOrderedEXT : spv::ExecutionModePixelInterlockOrderedEXT);
            code.put(spv::OpBeginInvocationInterlockEXT, {});
            break;
        }
        case Op::EndInterlock: code.put(spv::OpEndInvocationInterlockEXT, {}); break;
        case Op::SetMeshOutputs: code.put(spv::OpSetMeshOutputsEXT, {as_uint(args[0]), as_uint(args[1])}); break;
        case Op::EmitMeshTasks: {
            Operands operands{as_uint(args[0]), as_uint(args[1]), as_uint(args[2])};
            if (args[3]) operands.add(descriptor_pointer(args[3]));
            code.put(spv::OpEmitMeshTasksEXT, {}, operands);
            has_ended = true;
            break;
        }
        case Op::IsHelper:
            module.need(spv::CapabilityDemoteToHelperInvocation);
            define(spv::OpIsHelperInvocationEXT, {});
            break;
        default: return false;
    }
    return true;
}

}  // namespace dragoman::spirv
