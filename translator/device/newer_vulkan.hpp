// What the layer needs of extensions that are newer than Debian 12's headers.
#pragma once

#include <vulkan/vulkan_core.h>

#ifndef VK_EXT_shader_object
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkShaderEXT)
enum VkShaderCodeTypeEXT { VK_SHADER_CODE_TYPE_BINARY_EXT, VK_SHADER_CODE_TYPE_SPIRV_EXT };
constexpr VkFlags VK_SHADER_CREATE_LINK_STAGE_BIT_EXT = 1;
constexpr VkFlags VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT = 2;
constexpr VkFlags VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT = 4;
constexpr auto VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT = VkStructureType(1000482000);
constexpr auto VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT = VkStructureType(1000482002);

struct VkPhysicalDeviceShaderObjectFeaturesEXT {
    VkStructureType sType;
    void* pNext;
    VkBool32 shaderObject;
};

struct VkShaderCreateInfoEXT {
    VkStructureType sType;
    const void* pNext;
    VkFlags flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags nextStage;
    VkShaderCodeTypeEXT codeType;
    size_t codeSize;
    const void* pCode;
    const char* pName;
    uint32_t setLayoutCount;
    const VkDescriptorSetLayout* pSetLayouts;
    uint32_t pushConstantRangeCount;
    const VkPushConstantRange* pPushConstantRanges;
    const VkSpecializationInfo* pSpecializationInfo;
};
using PFN_vkCreateShadersEXT = VkResult(VKAPI_PTR*)(VkDevice, uint32_t, const VkShaderCreateInfoEXT*,
                                                    const VkAllocationCallbacks*, VkShaderEXT*);
using PFN_vkDestroyShaderEXT = void(VKAPI_PTR*)(VkDevice, VkShaderEXT, const VkAllocationCallbacks*);
using PFN_vkGetShaderBinaryDataEXT = VkResult(VKAPI_PTR*)(VkDevice, VkShaderEXT, size_t*, void*);
using PFN_vkCmdBindShadersEXT = void(VKAPI_PTR*)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits*,
                                                 const VkShaderEXT*);
#endif

#ifndef VK_EXT_layer_settings
#define VK_EXT_LAYER_SETTINGS_EXTENSION_NAME "VK_EXT_layer_settings"
constexpr auto VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT = VkStructureType(1000496000);

enum VkLayerSettingTypeEXT {
    VK_LAYER_SETTING_TYPE_BOOL32_EXT,
    VK_LAYER_SETTING_TYPE_INT32_EXT,
    VK_LAYER_SETTING_TYPE_INT64_EXT,
    VK_LAYER_SETTING_TYPE_UINT32_EXT,
    VK_LAYER_SETTING_TYPE_UINT64_EXT,
    VK_LAYER_SETTING_TYPE_FLOAT32_EXT,
    VK_LAYER_SETTING_TYPE_FLOAT64_EXT,
    VK_LAYER_SETTING_TYPE_STRING_EXT,
    VK_LAYER_SETTING_TYPE_MAX_ENUM_EXT = 0x7FFFFFFF
};

struct VkLayerSettingEXT {
    const char* pLayerName;
    const char* pSettingName;
    VkLayerSettingTypeEXT type;
    uint32_t valueCount;
    const void* pValues;
};

struct VkLayerSettingsCreateInfoEXT {
    VkStructureType sType;
    const void* pNext;
    uint32_t settingCount;
    const VkLayerSettingEXT* pSettings;
};
#endif

#ifndef VK_KHR_maintenance5
constexpr auto VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR = VkStructureType(1000470005);
constexpr auto VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR = VkStructureType(1000470000);

struct VkPhysicalDeviceMaintenance5FeaturesKHR {
    VkStructureType sType;
    void* pNext;
    VkBool32 maintenance5;
};

struct VkPipelineCreateFlags2CreateInfoKHR {
    VkStructureType sType;
    const void* pNext;
    VkFlags64 flags;
};
#endif

#ifndef VK_KHR_shader_maximal_reconvergence
constexpr auto VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR =
    VkStructureType(1000434000);

struct VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR {
    VkStructureType sType;
    void* pNext;
    VkBool32 shaderMaximalReconvergence;
};
#endif

#ifndef VK_VERSION_1_4
constexpr uint32_t VK_API_VERSION_1_4 = VK_MAKE_API_VERSION(0, 1, 4, 0);
constexpr auto VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES = VkStructureType(55);

struct VkPhysicalDeviceVulkan14Features {
    VkStructureType sType;
    void* pNext;
    VkBool32 before[15];
    VkBool32 maintenance5;
    VkBool32 between[2];
    VkBool32 pipelineRobustness;
    VkBool32 after[2];
};
#endif

#ifndef VK_KHR_shader_fma
constexpr auto VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FMA_FEATURES_KHR = VkStructureType(1000579000);

struct VkPhysicalDeviceShaderFmaFeaturesKHR {
    VkStructureType sType;
    void* pNext;
    VkBool32 shaderFmaFloat16;
    VkBool32 shaderFmaFloat32;
    VkBool32 shaderFmaFloat64;
};
#endif

#ifndef VK_KHR_dynamic_rendering_local_read
constexpr auto VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO_KHR = VkStructureType(1000232001);
constexpr auto VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO_KHR = VkStructureType(1000232002);

struct VkRenderingAttachmentLocationInfoKHR {
    VkStructureType sType;
    const void* pNext;
    uint32_t colorAttachmentCount;
    const uint32_t* pColorAttachmentLocations;
};

struct VkRenderingInputAttachmentIndexInfoKHR {
    VkStructureType sType;
    const void* pNext;
    uint32_t colorAttachmentCount;
    const uint32_t* pColorAttachmentInputIndices;
    const uint32_t* pDepthInputAttachmentIndex;
    const uint32_t* pStencilInputAttachmentIndex;
};
using PFN_vkCmdSetRenderingAttachmentLocationsKHR = void(VKAPI_PTR*)(VkCommandBuffer,
                                                                     const VkRenderingAttachmentLocationInfoKHR*);
#endif

#ifndef VK_VERSION_1_4
using PFN_vkCmdSetRenderingAttachmentLocations = PFN_vkCmdSetRenderingAttachmentLocationsKHR;
#endif

#ifndef VK_EXT_depth_bias_control
constexpr auto VK_STRUCTURE_TYPE_DEPTH_BIAS_REPRESENTATION_INFO_EXT = VkStructureType(1000283002);

struct VkDepthBiasRepresentationInfoEXT {
    VkStructureType sType;
    const void* pNext;
    uint32_t depthBiasRepresentation;
    VkBool32 depthBiasExact;
};
#endif

#ifndef VK_EXT_depth_clamp_control
constexpr auto VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT = VkStructureType(1000582001);
constexpr auto VK_DYNAMIC_STATE_DEPTH_CLAMP_RANGE_EXT = VkDynamicState(1000582000);

struct VkDepthClampRangeEXT {
    float minDepthClamp;
    float maxDepthClamp;
};

struct VkPipelineViewportDepthClampControlCreateInfoEXT {
    VkStructureType sType;
    const void* pNext;
    uint32_t depthClampMode;
    const VkDepthClampRangeEXT* pDepthClampRange;
};
#endif

#ifndef VK_KHR_pipeline_binary
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkPipelineBinaryKHR)
constexpr auto VK_PIPELINE_BINARY_MISSING_KHR = VkResult(1000483000);
constexpr auto VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR = VkStructureType(1000483002);
constexpr auto VK_STRUCTURE_TYPE_DEVICE_PIPELINE_BINARY_INTERNAL_CACHE_CONTROL_KHR = VkStructureType(1000483008);

struct VkPipelineBinaryKeyKHR;
struct VkPipelineBinaryKeysAndDataKHR;

struct VkPipelineCreateInfoKHR {
    VkStructureType sType;
    void* pNext;
};

struct VkPipelineBinaryInfoKHR {
    VkStructureType sType;
    const void* pNext;
    uint32_t binaryCount;
    const VkPipelineBinaryKHR* pPipelineBinaries;
};

struct VkPipelineBinaryCreateInfoKHR {
    VkStructureType sType;
    const void* pNext;
    const VkPipelineBinaryKeysAndDataKHR* pKeysAndDataInfo;
    VkPipeline pipeline;
    const VkPipelineCreateInfoKHR* pPipelineCreateInfo;
};

struct VkPipelineBinaryHandlesInfoKHR {
    VkStructureType sType;
    const void* pNext;
    uint32_t pipelineBinaryCount;
    VkPipelineBinaryKHR* pPipelineBinaries;
};

struct VkDevicePipelineBinaryInternalCacheControlKHR {
    VkStructureType sType;
    const void* pNext;
    VkBool32 disableInternalCache;
};
using PFN_vkGetPipelineKeyKHR = VkResult(VKAPI_PTR*)(VkDevice, const VkPipelineCreateInfoKHR*, VkPipelineBinaryKeyKHR*);
using PFN_vkCreatePipelineBinariesKHR = VkResult(VKAPI_PTR*)(VkDevice, const VkPipelineBinaryCreateInfoKHR*,
                                                             const VkAllocationCallbacks*,
                                                             VkPipelineBinaryHandlesInfoKHR*);
#endif

#ifndef VK_EXT_device_generated_commands
constexpr VkFlags64 VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT = 0x4000000000;
constexpr VkFlags VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT = 0x80;

struct VkGeneratedCommandsInfoEXT;
using PFN_vkCmdExecuteGeneratedCommandsEXT = void(VKAPI_PTR*)(VkCommandBuffer, VkBool32,
                                                              const VkGeneratedCommandsInfoEXT*);
#endif
