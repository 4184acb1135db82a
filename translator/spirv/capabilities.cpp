// What each capability asks of the device and of the module.
#include <algorithm>

#include "spirv/module.hpp"

namespace dragoman::spirv {
namespace {

struct Requirement {
    spv::Capability capability;
    Feature feature = Feature::count;
    const char* extension = nullptr;
    uint32_t core_from = ~0U;  // the version of SPIR-V that no longer needs the extension
};

using enum Feature;
constexpr const char* float_controls = "SPV_KHR_float_controls";
constexpr const char* interlock = "SPV_EXT_fragment_shader_interlock";
constexpr const char* indexing = "SPV_EXT_descriptor_indexing";

// A Host may have features that its version of SPIR-V cannot express.
constexpr std::array<std::pair<spv::Capability, uint32_t>, 5> first_versions{{
    {spv::CapabilityShaderLayer, 0x10500},
    {spv::CapabilityShaderViewportIndex, 0x10500},
    {spv::CapabilityMeshShadingEXT, 0x10400},
    {spv::CapabilityRayQueryKHR, 0x10400},
    {spv::CapabilityRayTracingKHR, 0x10400},
}};

constexpr std::array requirements = std::to_array<Requirement>({
    {spv::CapabilityGeometry, geometryShader},
    {spv::CapabilityTessellation, tessellationShader},
    {spv::CapabilityFloat16, shaderFloat16},
    {spv::CapabilityFloat64, shaderFloat64},
    {spv::CapabilityInt16, shaderInt16},
    {spv::CapabilityInt64, shaderInt64},
    {spv::CapabilityTessellationPointSize, shaderTessellationAndGeometryPointSize},
    {spv::CapabilityGeometryPointSize, shaderTessellationAndGeometryPointSize},
    {spv::CapabilityImageGatherExtended, shaderImageGatherExtended},
    {spv::CapabilityStorageImageMultisample, shaderStorageImageMultisample},
    {spv::CapabilityImageMSArray, shaderStorageImageMultisample},
    {spv::CapabilityClipDistance, shaderClipDistance},
    {spv::CapabilityCullDistance, shaderCullDistance},
    {spv::CapabilityImageCubeArray, imageCubeArray},
    {spv::CapabilitySampledCubeArray, imageCubeArray},
    {spv::CapabilitySampleRateShading, sampleRateShading},
    {spv::CapabilityInterpolationFunction, sampleRateShading},
    {spv::CapabilitySparseResidency, shaderResourceResidency},
    {spv::CapabilityMinLod, shaderResourceMinLod},
    {spv::CapabilityStorageImageReadWithoutFormat, shaderStorageImageReadWithoutFormat},
    {spv::CapabilityStorageImageWriteWithoutFormat, shaderStorageImageWriteWithoutFormat},
    {spv::CapabilityTransformFeedback, transformFeedback},
    {spv::CapabilityGeometryStreams, geometryStreams},
    {spv::CapabilityMultiViewport, multiViewport},
    {spv::CapabilityShaderLayer, shaderOutputLayer},
    {spv::CapabilityShaderViewportIndex, shaderOutputViewportIndex},
    {spv::CapabilityShaderViewportIndexLayerEXT, EXT_shader_viewport_index_layer,
     "SPV_EXT_shader_viewport_index_layer"},
    {spv::CapabilityDrawParameters, shaderDrawParameters},
    {spv::CapabilityMultiView, multiview},
    {spv::CapabilityStorageInputOutput16, storageInputOutput16},
    {spv::CapabilityGroupNonUniformVote, VK_SUBGROUP_FEATURE_VOTE_BIT},
    {spv::CapabilityGroupNonUniformArithmetic, VK_SUBGROUP_FEATURE_ARITHMETIC_BIT},
    {spv::CapabilityGroupNonUniformBallot, VK_SUBGROUP_FEATURE_BALLOT_BIT},
    {spv::CapabilityGroupNonUniformShuffle, VK_SUBGROUP_FEATURE_SHUFFLE_BIT},
    {spv::CapabilityGroupNonUniformQuad, VK_SUBGROUP_FEATURE_QUAD_BIT},
    {spv::CapabilityUniformBufferArrayDynamicIndexing, shaderUniformBufferArrayDynamicIndexing},
    {spv::CapabilitySampledImageArrayDynamicIndexing, shaderSampledImageArrayDynamicIndexing},
    {spv::CapabilityStorageBufferArrayDynamicIndexing, shaderStorageBufferArrayDynamicIndexing},
    {spv::CapabilityStorageImageArrayDynamicIndexing, shaderStorageImageArrayDynamicIndexing},
    {spv::CapabilityUniformTexelBufferArrayDynamicIndexing, shaderUniformTexelBufferArrayDynamicIndexing, indexing,
     0x10500},
    {spv::CapabilityStorageTexelBufferArrayDynamicIndexing, shaderStorageTexelBufferArrayDynamicIndexing, indexing,
     0x10500},
    {spv::CapabilityUniformBufferArrayNonUniformIndexing, shaderUniformBufferArrayNonUniformIndexing},
    {spv::CapabilitySampledImageArrayNonUniformIndexing, shaderSampledImageArrayNonUniformIndexing},
    {spv::CapabilityStorageBufferArrayNonUniformIndexing, shaderStorageBufferArrayNonUniformIndexing},
    {spv::CapabilityStorageImageArrayNonUniformIndexing, shaderStorageImageArrayNonUniformIndexing},
    {spv::CapabilityUniformTexelBufferArrayNonUniformIndexing, shaderUniformTexelBufferArrayNonUniformIndexing},
    {spv::CapabilityStorageTexelBufferArrayNonUniformIndexing, shaderStorageTexelBufferArrayNonUniformIndexing},
    {spv::CapabilityShaderNonUniform, count, indexing, 0x10500},
    {spv::CapabilityRuntimeDescriptorArray, runtimeDescriptorArray, indexing, 0x10500},
    {spv::CapabilityPhysicalStorageBufferAddresses, bufferDeviceAddress, "SPV_KHR_physical_storage_buffer", 0x10500},
    {spv::CapabilityDemoteToHelperInvocation, shaderDemoteToHelperInvocation, "SPV_EXT_demote_to_helper_invocation"},
    {spv::CapabilityDotProduct, shaderIntegerDotProduct, "SPV_KHR_integer_dot_product"},
    {spv::CapabilityDenormPreserve, count, float_controls, 0x10400},
    {spv::CapabilityDenormFlushToZero, count, float_controls, 0x10400},
    {spv::CapabilityRoundingModeRTE, count, float_controls, 0x10400},
    {spv::CapabilityRoundingModeRTZ, count, float_controls, 0x10400},
    {spv::CapabilitySignedZeroInfNanPreserve, count, float_controls, 0x10400},
    {spv::CapabilityStencilExportEXT, EXT_shader_stencil_export, "SPV_EXT_shader_stencil_export"},
    {spv::CapabilitySampleMaskPostDepthCoverage, EXT_post_depth_coverage, "SPV_KHR_post_depth_coverage"},
    {spv::CapabilityInt64ImageEXT, shaderImageInt64Atomics, "SPV_EXT_shader_image_int64"},
    {spv::CapabilityShaderClockKHR, shaderSubgroupClock, "SPV_KHR_shader_clock"},
    {spv::CapabilityStorageBuffer16BitAccess, storageBuffer16BitAccess},
    {spv::CapabilityFragmentShaderPixelInterlockEXT, fragmentShaderPixelInterlock, interlock},
    {spv::CapabilityFragmentShaderSampleInterlockEXT, fragmentShaderSampleInterlock, interlock},
    {spv::CapabilityFragmentBarycentricKHR, fragmentShaderBarycentric, "SPV_KHR_fragment_shader_barycentric"},
    {spv::CapabilityFragmentShadingRateKHR, primitiveFragmentShadingRate, "SPV_KHR_fragment_shading_rate"},
    {spv::CapabilityFragmentFullyCoveredEXT, EXT_conservative_rasterization, "SPV_EXT_fragment_fully_covered"},
    {spv::CapabilityComputeDerivativeGroupLinearNV, computeDerivativeGroupLinear, "SPV_NV_compute_shader_derivatives"},
    {spv::CapabilityMeshShadingEXT, meshShader, "SPV_EXT_mesh_shader"},
    {spv::CapabilityRayQueryKHR, rayQuery, "SPV_KHR_ray_query"},
    {spv::CapabilityRayTracingKHR, rayTracingPipeline, "SPV_KHR_ray_tracing"},
    {spv::CapabilityRayTraversalPrimitiveCullingKHR, rayTraversalPrimitiveCulling},
});

}  // namespace

void Module::need(Feature feature) {
    if (!host.has(feature)) fail("the shader needs {}, which the device lacks", name_of(feature));
    features.add(feature);
}

void Module::need(spv::Capability capability) {
    if (std::ranges::find(capabilities_, capability) != capabilities_.end()) return;
    capabilities_.push_back(capability);
    const auto* const found = std::ranges::find(requirements, capability, &Requirement::capability);
    if (found == requirements.end()) return;
    const Feature by_format = capability == spv::CapabilityStorageImageReadWithoutFormat
                                  ? VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT
                              : capability == spv::CapabilityStorageImageWriteWithoutFormat
                                  ? VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT
                                  : Feature::count;
    if (by_format != Feature::count && !host.has(found->feature) && host.has(by_format)) {
        need(by_format);
        need(KHR_format_feature_flags2);
    } else if (found->feature != Feature::count) {
        need(found->feature);
    }
    for (const auto& [newer, version] : first_versions)
        if (newer == capability && host.spirv_version < version)
            fail("the shader needs {} with SPIR-V 1.{}, which the device lacks", name_of(found->feature),
                 field(version, 8, 8));
    if (found->extension && host.spirv_version < found->core_from) need_extension(found->extension);
}

void Module::need_extension(std::string_view name) {
    if (std::ranges::find(extensions_, name) == extensions_.end()) extensions_.push_back(name);
}

}  // namespace dragoman::spirv
