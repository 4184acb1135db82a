// All that comes before the decorations: the header, capabilities, extensions, entry points and the source text.
#include <set>

#include "base/host.hpp"
#include "check/linear/module.hpp"

namespace dragoman::check {
namespace {

constexpr Word never = ~0U;

// The capabilities that SPIR-V 1.3 has, and that Vulkan 1.1 allows.
constexpr std::array core_capabilities = std::to_array<Word>({
    spv::CapabilityShader,
    spv::CapabilityGeometry,
    spv::CapabilityTessellation,
    spv::CapabilityFloat16,
    spv::CapabilityFloat64,
    spv::CapabilityInt16,
    spv::CapabilityInt64,
    spv::CapabilityInt64Atomics,
    spv::CapabilityTessellationPointSize,
    spv::CapabilityGeometryPointSize,
    spv::CapabilityImageGatherExtended,
    spv::CapabilityStorageImageMultisample,
    spv::CapabilityUniformBufferArrayDynamicIndexing,
    spv::CapabilitySampledImageArrayDynamicIndexing,
    spv::CapabilityStorageBufferArrayDynamicIndexing,
    spv::CapabilityStorageImageArrayDynamicIndexing,
    spv::CapabilityClipDistance,
    spv::CapabilityCullDistance,
    spv::CapabilityImageCubeArray,
    spv::CapabilitySampleRateShading,
    spv::CapabilitySparseResidency,
    spv::CapabilityMinLod,
    spv::CapabilitySampled1D,
    spv::CapabilityImage1D,
    spv::CapabilitySampledCubeArray,
    spv::CapabilitySampledBuffer,
    spv::CapabilityImageBuffer,
    spv::CapabilityImageMSArray,
    spv::CapabilityStorageImageExtendedFormats,
    spv::CapabilityImageQuery,
    spv::CapabilityDerivativeControl,
    spv::CapabilityInterpolationFunction,
    spv::CapabilityTransformFeedback,
    spv::CapabilityGeometryStreams,
    spv::CapabilityStorageImageReadWithoutFormat,
    spv::CapabilityStorageImageWriteWithoutFormat,
    spv::CapabilityMultiViewport,
    spv::CapabilityGroupNonUniform,
    spv::CapabilityGroupNonUniformVote,
    spv::CapabilityGroupNonUniformArithmetic,
    spv::CapabilityGroupNonUniformBallot,
    spv::CapabilityGroupNonUniformShuffle,
    spv::CapabilityGroupNonUniformQuad,
    spv::CapabilityDrawParameters,
    spv::CapabilityStorageBuffer16BitAccess,
    spv::CapabilityStorageInputOutput16,
    spv::CapabilityMultiView,
});

// Capabilities that came later. A module has them through the extension, or from the version that took that in.
struct Addition {
    std::string_view extension;
    Word core_version;
    std::array<Word, 10> capabilities;  // the rest are Matrix, which every shader has
    Word first_version = version_1_3;   // that can have the extension
};
constexpr std::array additions = std::to_array<Addition>({
    {"SPV_KHR_float_controls",
     version_1_4,
     {spv::CapabilityDenormPreserve, spv::CapabilityDenormFlushToZero, spv::CapabilitySignedZeroInfNanPreserve,
      spv::CapabilityRoundingModeRTE, spv::CapabilityRoundingModeRTZ}},
    {"SPV_EXT_descriptor_indexing",
     version_1_5,
     {spv::CapabilityShaderNonUniform, spv::CapabilityRuntimeDescriptorArray,
      spv::CapabilityUniformTexelBufferArrayDynamicIndexing, spv::CapabilityStorageTexelBufferArrayDynamicIndexing,
      spv::CapabilityUniformBufferArrayNonUniformIndexing, spv::CapabilitySampledImageArrayNonUniformIndexing,
      spv::CapabilityStorageBufferArrayNonUniformIndexing, spv::CapabilityStorageImageArrayNonUniformIndexing,
      spv::CapabilityUniformTexelBufferArrayNonUniformIndexing,
      spv::CapabilityStorageTexelBufferArrayNonUniformIndexing}},
    {"SPV_KHR_physical_storage_buffer", version_1_5, {spv::CapabilityPhysicalStorageBufferAddresses}},
    {"", version_1_5, {spv::CapabilityShaderLayer, spv::CapabilityShaderViewportIndex}, never},
    {"SPV_EXT_shader_viewport_index_layer", never, {spv::CapabilityShaderViewportIndexLayerEXT}},
    {"SPV_EXT_demote_to_helper_invocation", never, {spv::CapabilityDemoteToHelperInvocation}},
    {"SPV_KHR_integer_dot_product", never, {spv::CapabilityDotProduct, spv::CapabilityDotProductInput4x8BitPacked}},
    {"SPV_EXT_shader_stencil_export", never, {spv::CapabilityStencilExportEXT}},
    {"SPV_KHR_post_depth_coverage", never, {spv::CapabilitySampleMaskPostDepthCoverage}},
    {"SPV_EXT_shader_image_int64", never, {spv::CapabilityInt64ImageEXT}},
    {"SPV_KHR_shader_clock", never, {spv::CapabilityShaderClockKHR}},
    {"SPV_EXT_fragment_shader_interlock",
     never,
     {spv::CapabilityFragmentShaderPixelInterlockEXT, spv::CapabilityFragmentShaderSampleInterlockEXT}},
    {"SPV_KHR_fragment_shader_barycentric", never, {spv::CapabilityFragmentBarycentricKHR}},
    {"SPV_KHR_fragment_shading_rate", never, {spv::CapabilityFragmentShadingRateKHR}},
    {"SPV_EXT_fragment_fully_covered", never, {spv::CapabilityFragmentFullyCoveredEXT}},
    {"SPV_NV_compute_shader_derivatives", never, {spv::CapabilityComputeDerivativeGroupLinearNV}},
    {"SPV_KHR_maximal_reconvergence", never, {}},
    {"SPV_KHR_fma", never, {fma_capability}},
    {"SPV_EXT_mesh_shader", never, {spv::CapabilityMeshShadingEXT}, version_1_4},
    {"SPV_KHR_ray_query",
     never,
     {spv::CapabilityRayQueryKHR, spv::CapabilityRayTraversalPrimitiveCullingKHR},
     version_1_4},
    {"SPV_KHR_ray_tracing",
     never,
     {spv::CapabilityRayTracingKHR, spv::CapabilityRayTraversalPrimitiveCullingKHR},
     version_1_4},
});

bool is_available(const Module& module, Word capability) {
    return std::ranges::find(core_capabilities, capability) != core_capabilities.end() ||
           std::ranges::any_of(additions, [&](const Addition& addition) {
               return std::ranges::count(addition.capabilities, capability) != 0 &&
                      (module.version >= addition.core_version || module.has_extension(addition.extension));
           });
}

void read_capabilities(Module& module, Reader& reader) {
    constexpr size_t most = 128;
    reader.accept_all(spv::OpCapability, [&](Operands& in) { module.capabilities.push_back(in.next()); });
    reader.accept_all(spv::OpExtension, [&](Operands& in) {
        const auto* const addition = std::ranges::find(additions, in.string(), &Addition::extension);
        expect(addition != additions.end() && module.version >= addition->first_version);
        module.extensions.push_back(addition->extension);
    });
    expect(module.has(spv::CapabilityShader) && module.capabilities.size() + module.extensions.size() <= most);
    for (const Word capability : module.capabilities) expect(is_available(module, capability));
}

// As a set of one.
uint32_t stage_of(const Module& module, Word model) {
    const auto with = [&](Word capability, uint32_t bit) {
        expect(module.has(capability));
        return bit;
    };
    switch (model) {
        case spv::ExecutionModelVertex: return stage::vertex;
        case spv::ExecutionModelFragment: return stage::fragment;
        case spv::ExecutionModelGLCompute: return stage::compute;
        case spv::ExecutionModelTessellationControl: return with(spv::CapabilityTessellation, stage::tess_control);
        case spv::ExecutionModelTessellationEvaluation: return with(spv::CapabilityTessellation, stage::tess_eval);
        case spv::ExecutionModelGeometry: return with(spv::CapabilityGeometry, stage::geometry);
        case spv::ExecutionModelTaskEXT: return with(spv::CapabilityMeshShadingEXT, stage::task);
        case spv::ExecutionModelMeshEXT: return with(spv::CapabilityMeshShadingEXT, stage::mesh);
        case spv::ExecutionModelRayGenerationKHR: return with(spv::CapabilityRayTracingKHR, stage::ray_generation);
        case spv::ExecutionModelIntersectionKHR: return with(spv::CapabilityRayTracingKHR, stage::intersection);
        case spv::ExecutionModelAnyHitKHR: return with(spv::CapabilityRayTracingKHR, stage::any_hit);
        case spv::ExecutionModelClosestHitKHR: return with(spv::CapabilityRayTracingKHR, stage::closest_hit);
        case spv::ExecutionModelMissKHR: return with(spv::CapabilityRayTracingKHR, stage::miss);
        case spv::ExecutionModelCallableKHR: return with(spv::CapabilityRayTracingKHR, stage::callable);
        default: doubt();
    }
}

void read_entry_points(Module& module, Reader& reader) {
    std::set<std::pair<uint32_t, std::string_view>> names;
    reader.accept_all(spv::OpEntryPoint, [&](Operands& in) {
        const EntryPoint entry{stage_of(module, in.next()), in.next(), in.string(), in.rest()};
        expect(names.emplace(entry.stage, entry.name).second);
        // In the order of their functions' ids, so that a mode's entry point can be searched for.
        expect(module.entry_points.empty() || module.entry_points.back().function < entry.function);
        module.define(entry.function, Definition::other);
        module.entry_points.push_back(entry);
    });
    expect(!module.entry_points.empty());
    while (reader.accept(spv::OpExecutionMode, [&](Operands& in) { read_mode(module, in, false); }) ||
           reader.accept(spv::OpExecutionModeId, [&](Operands& in) { read_mode(module, in, true); }))
        continue;
}

void read_source(Module& module, Reader& reader) {
    reader.accept(spv::OpString, [&](Operands& in) {
        module.define(in.next(), Definition::string);
        in.string();
    });
    const bool has_source = reader.accept(spv::OpSource, [&](Operands& in) {
        expect(in.next() == spv::SourceLanguageUnknown && in.next() == 0);
        expect(module[in.next()].kind == Definition::string);
        in.string();
    });
    if (has_source) reader.accept_all(spv::OpSourceContinued, [](Operands& in) { in.string(); });
}

}  // namespace

Module::Module(std::span<const Word> words) {
    constexpr Id most_ids = 0x3fffff;
    expect(words.size() >= header_words);
    version = words[1];
    const Id bound = words[3];
    expect(words[0] == spv::MagicNumber && words[4] == 0);
    expect(version == version_1_3 || version == version_1_4 || version == version_1_5);
    expect(bound != 0 && bound <= most_ids && bound <= words.size());
    ids.resize(bound);
    ids[0].kind = Definition::other;  // nothing can have this id
    is_open.append(std::array{false, true});
    decorations.push_back({});
}

void read_preamble(Module& module, Reader& reader) {
    read_capabilities(module, reader);
    reader.accept(spv::OpExtInstImport, [&](Operands& in) {
        module.define(in.next(), Definition::import);
        expect(in.string() == "GLSL.std.450");
    });
    expect(reader.accept(spv::OpMemoryModel, [&](Operands& in) {
        module.has_addresses = module.has(spv::CapabilityPhysicalStorageBufferAddresses);
        const Word addressing =
            module.has_addresses ? spv::AddressingModelPhysicalStorageBuffer64 : spv::AddressingModelLogical;
        expect(in.next() == addressing && in.next() == spv::MemoryModelGLSL450);
    }));
    read_entry_points(module, reader);
    read_source(module, reader);
}

}  // namespace dragoman::check
