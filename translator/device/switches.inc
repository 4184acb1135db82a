// Where Vulkan keeps each feature of base/features.inc that has to be turned on.
// clang-format off

#define PLACE(type, Structure, name) \
    SwitchLocation{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, offsetof(VkPhysicalDevice##Structure, name)}
#define IN_12(name) offsetof(VkPhysicalDeviceVulkan12Features, name)

#define VULKAN_10(name) {Feature::name, VK_API_VERSION_1_0, nullptr, PLACE(FEATURES_2, Features2, features.name)}
#define VULKAN_11(name, type, Structure) \
    {Feature::name, VK_API_VERSION_1_1, nullptr, PLACE(type, Structure, name), \
     PLACE(VULKAN_1_1_FEATURES, Vulkan11Features, name)}
#define VULKAN_12(name, extension, type, Structure) \
    {Feature::name, VK_API_VERSION_1_2, #extension, PLACE(type, Structure, name), SwitchLocation{features_12, IN_12(name)}}
#define ONLY_IN_12(name) {Feature::name, VK_API_VERSION_1_2, nullptr, SwitchLocation{features_12, IN_12(name)}}
#define INDEXING(name) \
    VULKAN_12(name, VK_EXT_descriptor_indexing, DESCRIPTOR_INDEXING_FEATURES, DescriptorIndexingFeatures)
#define VULKAN_13(name, extension, type, Structure) \
    {Feature::name, VK_API_VERSION_1_3, #extension, PLACE(type, Structure, name), \
     PLACE(VULKAN_1_3_FEATURES, Vulkan13Features, name)}
#define EXTENSION(name, extension, type, Structure) \
    {Feature::name, never, #extension, PLACE(type, Structure, name)}
#define BARE_EXTENSION(name) {Feature::name, never, "VK_" #name}

constexpr DevicePlan::Switch switches[]{
    VULKAN_10(geometryShader),
    VULKAN_10(tessellationShader),
    VULKAN_10(sampleRateShading),
    VULKAN_10(dualSrcBlend),
    VULKAN_10(multiViewport),
    VULKAN_10(imageCubeArray),
    VULKAN_10(vertexPipelineStoresAndAtomics),
    VULKAN_10(fragmentStoresAndAtomics),
    VULKAN_10(shaderTessellationAndGeometryPointSize),
    VULKAN_10(shaderImageGatherExtended),
    VULKAN_10(shaderStorageImageExtendedFormats),
    VULKAN_10(shaderStorageImageMultisample),
    VULKAN_10(shaderStorageImageReadWithoutFormat),
    VULKAN_10(shaderStorageImageWriteWithoutFormat),
    VULKAN_10(shaderUniformBufferArrayDynamicIndexing),
    VULKAN_10(shaderSampledImageArrayDynamicIndexing),
    VULKAN_10(shaderStorageBufferArrayDynamicIndexing),
    VULKAN_10(shaderStorageImageArrayDynamicIndexing),
    VULKAN_10(shaderClipDistance),
    VULKAN_10(shaderCullDistance),
    VULKAN_10(shaderFloat64),
    VULKAN_10(shaderInt64),
    VULKAN_10(shaderInt16),
    VULKAN_10(shaderResourceResidency),
    VULKAN_10(shaderResourceMinLod),
    VULKAN_11(storageBuffer16BitAccess, 16BIT_STORAGE_FEATURES, 16BitStorageFeatures),
    VULKAN_11(storageInputOutput16, 16BIT_STORAGE_FEATURES, 16BitStorageFeatures),
    VULKAN_11(multiview, MULTIVIEW_FEATURES, MultiviewFeatures),
    VULKAN_11(shaderDrawParameters, SHADER_DRAW_PARAMETERS_FEATURES, ShaderDrawParametersFeatures),
    VULKAN_12(shaderBufferInt64Atomics, VK_KHR_shader_atomic_int64,
              SHADER_ATOMIC_INT64_FEATURES, ShaderAtomicInt64Features),
    VULKAN_12(shaderSharedInt64Atomics, VK_KHR_shader_atomic_int64,
              SHADER_ATOMIC_INT64_FEATURES, ShaderAtomicInt64Features),
    VULKAN_12(shaderFloat16, VK_KHR_shader_float16_int8, SHADER_FLOAT16_INT8_FEATURES, ShaderFloat16Int8Features),
    INDEXING(shaderUniformTexelBufferArrayDynamicIndexing),
    INDEXING(shaderStorageTexelBufferArrayDynamicIndexing),
    INDEXING(shaderUniformBufferArrayNonUniformIndexing),
    INDEXING(shaderSampledImageArrayNonUniformIndexing),
    INDEXING(shaderStorageBufferArrayNonUniformIndexing),
    INDEXING(shaderStorageImageArrayNonUniformIndexing),
    INDEXING(shaderUniformTexelBufferArrayNonUniformIndexing),
    INDEXING(shaderStorageTexelBufferArrayNonUniformIndexing),
    INDEXING(runtimeDescriptorArray),
    VULKAN_12(shaderSubgroupExtendedTypes, VK_KHR_shader_subgroup_extended_types,
              SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, ShaderSubgroupExtendedTypesFeatures),
    VULKAN_12(bufferDeviceAddress, VK_KHR_buffer_device_address,
              BUFFER_DEVICE_ADDRESS_FEATURES, BufferDeviceAddressFeatures),
    ONLY_IN_12(shaderOutputViewportIndex),
    ONLY_IN_12(shaderOutputLayer),
    VULKAN_13(shaderDemoteToHelperInvocation, VK_EXT_shader_demote_to_helper_invocation,
              SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES, ShaderDemoteToHelperInvocationFeatures),
    VULKAN_13(shaderIntegerDotProduct, VK_KHR_shader_integer_dot_product, SHADER_INTEGER_DOT_PRODUCT_FEATURES,
              ShaderIntegerDotProductFeatures),
    VULKAN_13(subgroupSizeControl, VK_EXT_subgroup_size_control,
              SUBGROUP_SIZE_CONTROL_FEATURES, SubgroupSizeControlFeatures),
    VULKAN_13(computeFullSubgroups, VK_EXT_subgroup_size_control,
              SUBGROUP_SIZE_CONTROL_FEATURES, SubgroupSizeControlFeatures),
    VULKAN_13(maintenance4, VK_KHR_maintenance4, MAINTENANCE_4_FEATURES, Maintenance4Features),
    EXTENSION(transformFeedback, VK_EXT_transform_feedback,
              TRANSFORM_FEEDBACK_FEATURES_EXT, TransformFeedbackFeaturesEXT),
    EXTENSION(geometryStreams, VK_EXT_transform_feedback,
              TRANSFORM_FEEDBACK_FEATURES_EXT, TransformFeedbackFeaturesEXT),
    EXTENSION(shaderImageInt64Atomics, VK_EXT_shader_image_atomic_int64,
              SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT, ShaderImageAtomicInt64FeaturesEXT),
    EXTENSION(shaderSubgroupClock, VK_KHR_shader_clock, SHADER_CLOCK_FEATURES_KHR, ShaderClockFeaturesKHR),
    EXTENSION(fragmentShaderPixelInterlock, VK_EXT_fragment_shader_interlock,
              FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT, FragmentShaderInterlockFeaturesEXT),
    EXTENSION(fragmentShaderSampleInterlock, VK_EXT_fragment_shader_interlock,
              FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT, FragmentShaderInterlockFeaturesEXT),
    EXTENSION(fragmentShaderBarycentric, VK_KHR_fragment_shader_barycentric,
              FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR, FragmentShaderBarycentricFeaturesKHR),
    EXTENSION(primitiveFragmentShadingRate, VK_KHR_fragment_shading_rate,
              FRAGMENT_SHADING_RATE_FEATURES_KHR, FragmentShadingRateFeaturesKHR),
    EXTENSION(computeDerivativeGroupQuads, VK_NV_compute_shader_derivatives,
              COMPUTE_SHADER_DERIVATIVES_FEATURES_NV, ComputeShaderDerivativesFeaturesNV),
    EXTENSION(computeDerivativeGroupLinear, VK_NV_compute_shader_derivatives,
              COMPUTE_SHADER_DERIVATIVES_FEATURES_NV, ComputeShaderDerivativesFeaturesNV),
    EXTENSION(taskShader, VK_EXT_mesh_shader, MESH_SHADER_FEATURES_EXT, MeshShaderFeaturesEXT),
    EXTENSION(meshShader, VK_EXT_mesh_shader, MESH_SHADER_FEATURES_EXT, MeshShaderFeaturesEXT),
    EXTENSION(accelerationStructure, VK_KHR_acceleration_structure,
              ACCELERATION_STRUCTURE_FEATURES_KHR, AccelerationStructureFeaturesKHR),
    EXTENSION(rayQuery, VK_KHR_ray_query, RAY_QUERY_FEATURES_KHR, RayQueryFeaturesKHR),
    EXTENSION(rayTracingPipeline, VK_KHR_ray_tracing_pipeline,
              RAY_TRACING_PIPELINE_FEATURES_KHR, RayTracingPipelineFeaturesKHR),
    EXTENSION(rayTraversalPrimitiveCulling, VK_KHR_ray_tracing_pipeline,
              RAY_TRACING_PIPELINE_FEATURES_KHR, RayTracingPipelineFeaturesKHR),
    EXTENSION(shaderMaximalReconvergence, VK_KHR_shader_maximal_reconvergence,
              SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR, ShaderMaximalReconvergenceFeaturesKHR),
    EXTENSION(shaderFmaFloat16, VK_KHR_shader_fma, SHADER_FMA_FEATURES_KHR, ShaderFmaFeaturesKHR),
    EXTENSION(shaderFmaFloat32, VK_KHR_shader_fma, SHADER_FMA_FEATURES_KHR, ShaderFmaFeaturesKHR),
    EXTENSION(shaderFmaFloat64, VK_KHR_shader_fma, SHADER_FMA_FEATURES_KHR, ShaderFmaFeaturesKHR),
    {Feature::KHR_format_feature_flags2, VK_API_VERSION_1_3, "VK_KHR_format_feature_flags2"},
    BARE_EXTENSION(EXT_shader_viewport_index_layer),
    BARE_EXTENSION(EXT_shader_stencil_export),
    BARE_EXTENSION(EXT_post_depth_coverage),
    BARE_EXTENSION(EXT_conservative_rasterization),
};

// Those that bear on the layer's own work, and are no Feature of a Host.
constexpr DevicePlan::Switch
    float_controls{{}, VK_API_VERSION_1_2, "VK_KHR_shader_float_controls"},
    spirv_14{{}, VK_API_VERSION_1_2, "VK_KHR_spirv_1_4"},
    memory_model{{}, VK_API_VERSION_1_2, "VK_KHR_vulkan_memory_model",
                 PLACE(VULKAN_MEMORY_MODEL_FEATURES, VulkanMemoryModelFeatures, vulkanMemoryModel),
                 SwitchLocation{features_12, IN_12(vulkanMemoryModel)}},
    device_scope{{}, VK_API_VERSION_1_2, "VK_KHR_vulkan_memory_model",
                 PLACE(VULKAN_MEMORY_MODEL_FEATURES, VulkanMemoryModelFeatures, vulkanMemoryModelDeviceScope),
                 SwitchLocation{features_12, IN_12(vulkanMemoryModelDeviceScope)}},
    maintenance5{{}, VK_API_VERSION_1_4, "VK_KHR_maintenance5",
                 PLACE(MAINTENANCE_5_FEATURES_KHR, Maintenance5FeaturesKHR, maintenance5),
                 PLACE(VULKAN_1_4_FEATURES, Vulkan14Features, maintenance5)},
    pipeline_robustness{{}, VK_API_VERSION_1_4, "VK_EXT_pipeline_robustness",
                        PLACE(PIPELINE_ROBUSTNESS_FEATURES_EXT, PipelineRobustnessFeaturesEXT, pipelineRobustness),
                        PLACE(VULKAN_1_4_FEATURES, Vulkan14Features, pipelineRobustness)};

// We never turn these on: they would slow the application's own shaders down.
constexpr DevicePlan::Switch robustness[]{
    VULKAN_10(robustBufferAccess),
    EXTENSION(robustBufferAccess2, VK_EXT_robustness2, ROBUSTNESS_2_FEATURES_EXT, Robustness2FeaturesEXT),
    EXTENSION(robustImageAccess2, VK_EXT_robustness2, ROBUSTNESS_2_FEATURES_EXT, Robustness2FeaturesEXT),
    EXTENSION(robustBufferAccess2, VK_KHR_robustness2, ROBUSTNESS_2_FEATURES_EXT, Robustness2FeaturesEXT),
    EXTENSION(robustImageAccess2, VK_KHR_robustness2, ROBUSTNESS_2_FEATURES_EXT, Robustness2FeaturesEXT),
};

// With one of these on, a pipeline may ask for that robustness only if the device has robustBufferAccessUpdateAfterBind.
#define AFTER_BIND(feature, kind) \
    {Feature::feature, VK_API_VERSION_1_2, "VK_EXT_descriptor_indexing", \
     PLACE(DESCRIPTOR_INDEXING_FEATURES, DescriptorIndexingFeatures, descriptorBinding##kind##UpdateAfterBind), \
     SwitchLocation{features_12, IN_12(descriptorBinding##kind##UpdateAfterBind)}}
constexpr DevicePlan::Switch updates_after_bind[]{
    AFTER_BIND(robustBufferAccess2, UniformBuffer),
    AFTER_BIND(robustBufferAccess2, StorageBuffer),
    AFTER_BIND(robustBufferAccess2, UniformTexelBuffer),
    AFTER_BIND(robustBufferAccess2, StorageTexelBuffer),
    AFTER_BIND(robustImageAccess2, SampledImage),
    AFTER_BIND(robustImageAccess2, StorageImage),
    {Feature::robustBufferAccess2, VK_API_VERSION_1_3, "VK_EXT_inline_uniform_block",
     PLACE(INLINE_UNIFORM_BLOCK_FEATURES, InlineUniformBlockFeatures, descriptorBindingInlineUniformBlockUpdateAfterBind),
     PLACE(VULKAN_1_3_FEATURES, Vulkan13Features, descriptorBindingInlineUniformBlockUpdateAfterBind)},
};

// What an extension needs beyond Vulkan 1.1, and the version from which that is no extension.
constexpr struct { std::string_view extension; const char* needed; uint32_t core; } dependencies[]{
    {"VK_KHR_spirv_1_4", "VK_KHR_shader_float_controls", VK_API_VERSION_1_2},
    {"VK_KHR_fragment_shading_rate", "VK_KHR_create_renderpass2", VK_API_VERSION_1_2},
    {"VK_EXT_mesh_shader", "VK_KHR_spirv_1_4", VK_API_VERSION_1_2},
    {"VK_KHR_acceleration_structure", "VK_EXT_descriptor_indexing", VK_API_VERSION_1_2},
    {"VK_KHR_acceleration_structure", "VK_KHR_buffer_device_address", VK_API_VERSION_1_2},
    {"VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations", never},
    {"VK_KHR_ray_query", "VK_KHR_spirv_1_4", VK_API_VERSION_1_2},
    {"VK_KHR_ray_query", "VK_KHR_acceleration_structure", never},
    {"VK_KHR_ray_tracing_pipeline", "VK_KHR_spirv_1_4", VK_API_VERSION_1_2},
    {"VK_KHR_ray_tracing_pipeline", "VK_KHR_acceleration_structure", never},
};

// The structures that Vulkan 1.2's took in: where their members start in it, and how many they have.
constexpr struct { VkStructureType type; size_t first; size_t count; } taken_into_12[]{
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, IN_12(storageBuffer8BitAccess), 3},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES, IN_12(shaderBufferInt64Atomics), 2},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES, IN_12(shaderFloat16), 2},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES, IN_12(shaderInputAttachmentArrayDynamicIndexing), 20},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SCALAR_BLOCK_LAYOUT_FEATURES, IN_12(scalarBlockLayout), 1},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES, IN_12(imagelessFramebuffer), 1},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, IN_12(uniformBufferStandardLayout), 1},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, IN_12(shaderSubgroupExtendedTypes), 1},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SEPARATE_DEPTH_STENCIL_LAYOUTS_FEATURES, IN_12(separateDepthStencilLayouts), 1},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES, IN_12(hostQueryReset), 1},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, IN_12(timelineSemaphore), 1},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, IN_12(bufferDeviceAddress), 3},
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, IN_12(vulkanMemoryModel), 3},
};

// Beside that structure, an extension needs its feature to be set.
constexpr struct { const char* extension; size_t offset; } implied_in_12[]{
    {"VK_KHR_draw_indirect_count", IN_12(drawIndirectCount)},
    {"VK_KHR_sampler_mirror_clamp_to_edge", IN_12(samplerMirrorClampToEdge)},
    {"VK_EXT_descriptor_indexing", IN_12(descriptorIndexing)},
    {"VK_EXT_sampler_filter_minmax", IN_12(samplerFilterMinmax)},
    {"VK_EXT_shader_viewport_index_layer", IN_12(shaderOutputViewportIndex)},
    {"VK_EXT_shader_viewport_index_layer", IN_12(shaderOutputLayer)},
};
