#include "device/properties.hpp"

#include <algorithm>
#include <utility>

#include "base/driver.hpp"
#include "base/reflection.hpp"

namespace dragoman {
namespace {

// A structure that the device does not have stays zero.
struct Properties {
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    VkPhysicalDeviceSubgroupProperties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceFloatControlsProperties floats{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
    VkPhysicalDeviceDescriptorIndexingProperties indexing{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_PROPERTIES};
    VkPhysicalDeviceSubgroupSizeControlProperties subgroup_sizes{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
    VkPhysicalDeviceTransformFeedbackPropertiesEXT feedback{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_PROPERTIES_EXT};
    VkPhysicalDeviceMeshShaderPropertiesEXT mesh{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT};
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR rays{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR};

    Properties(const PhysicalDevice& physical, uint32_t version, std::span<const VkExtensionProperties> extensions) {
        constexpr uint32_t no_version = UINT32_MAX;
        const auto ask = [&](auto& structure, uint32_t core_from, const char* extension) {
            if (version >= core_from || lists(extensions, extension))
                structure.pNext = std::exchange(all.pNext, &structure);
        };
        all.pNext = &subgroups;
        ask(driver, VK_API_VERSION_1_2, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME);
        ask(floats, VK_API_VERSION_1_2, VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME);
        ask(indexing, VK_API_VERSION_1_2, VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME);
        ask(subgroup_sizes, VK_API_VERSION_1_3, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
        ask(feedback, no_version, VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME);
        ask(mesh, no_version, VK_EXT_MESH_SHADER_EXTENSION_NAME);
        ask(rays, no_version, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME);
        physical.vk.GetPhysicalDeviceProperties2(physical.handle, &all);
    }
};

Limits limits_of(const Properties& properties) {
    const auto& [all, subgroups, driver, floats, indexing, subgroup_sizes, feedback, mesh, rays] = properties;
    const VkPhysicalDeviceLimits& core = all.properties.limits;
    const struct {
        uint32_t maxComputeWorkGroupSizeX, maxComputeWorkGroupSizeY, maxComputeWorkGroupSizeZ;
    } workgroup{core.maxComputeWorkGroupSize[0], core.maxComputeWorkGroupSize[1], core.maxComputeWorkGroupSize[2]};
    Limits limits;
#define LIMIT(name, usual, structure) limits[Limit::name] = (structure).name;
#include "base/limits.inc"
#undef LIMIT
    // A shader does not say which kind of set layout it will meet, so the higher limit counts.
    const auto raise = [&](Limit limit, int64_t after_bind) { limits[limit] = std::max(limits[limit], after_bind); };
    raise(Limit::maxPerStageDescriptorSamplers, indexing.maxPerStageDescriptorUpdateAfterBindSamplers);
    raise(Limit::maxPerStageDescriptorUniformBuffers, indexing.maxPerStageDescriptorUpdateAfterBindUniformBuffers);
    raise(Limit::maxPerStageDescriptorStorageBuffers, indexing.maxPerStageDescriptorUpdateAfterBindStorageBuffers);
    raise(Limit::maxPerStageDescriptorSampledImages, indexing.maxPerStageDescriptorUpdateAfterBindSampledImages);
    raise(Limit::maxPerStageDescriptorStorageImages, indexing.maxPerStageDescriptorUpdateAfterBindStorageImages);
    return limits;
}

void read_subgroups(Host& host, const Properties& properties) {
    const auto& subgroups = properties.subgroups;
    const auto& sizes = properties.subgroup_sizes;
    host.subgroup_size = subgroups.subgroupSize;
    host.min_subgroup_size = sizes.minSubgroupSize ? sizes.minSubgroupSize : subgroups.subgroupSize;
    host.max_subgroup_size = sizes.maxSubgroupSize ? sizes.maxSubgroupSize : subgroups.subgroupSize;
    host.subgroup_stages = stage_bits(subgroups.supportedStages);
#define OPERATIONS(bit) \
    if (subgroups.supportedOperations & (bit)) host.features.add(Feature::bit)
    OPERATIONS(VK_SUBGROUP_FEATURE_VOTE_BIT);
    OPERATIONS(VK_SUBGROUP_FEATURE_ARITHMETIC_BIT);
    OPERATIONS(VK_SUBGROUP_FEATURE_BALLOT_BIT);
    OPERATIONS(VK_SUBGROUP_FEATURE_SHUFFLE_BIT);
    OPERATIONS(VK_SUBGROUP_FEATURE_QUAD_BIT);
#undef OPERATIONS
}

void read_float_controls(Host& host, const VkPhysicalDeviceFloatControlsProperties& floats) {
#define CONTROL(name) \
    if (floats.name) host.features.add(Feature::name)
    CONTROL(shaderSignedZeroInfNanPreserveFloat16);
    CONTROL(shaderSignedZeroInfNanPreserveFloat32);
    CONTROL(shaderSignedZeroInfNanPreserveFloat64);
    CONTROL(shaderDenormPreserveFloat16);
    CONTROL(shaderDenormPreserveFloat32);
    CONTROL(shaderDenormPreserveFloat64);
    CONTROL(shaderDenormFlushToZeroFloat16);
    CONTROL(shaderDenormFlushToZeroFloat32);
    CONTROL(shaderDenormFlushToZeroFloat64);
    CONTROL(shaderRoundingModeRTEFloat16);
    CONTROL(shaderRoundingModeRTZFloat16);
    CONTROL(shaderRoundingModeRTZFloat32);
    CONTROL(shaderRoundingModeRTZFloat64);
#undef CONTROL
}

// Having the flags does not mean that any format has them. If R32_UINT has not, no other will.
void read_format_flags(Host& host, const PhysicalDevice& physical) {
    VkFormatProperties3 flags{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
    VkFormatProperties2 query{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, &flags};
    physical.vk.GetPhysicalDeviceFormatProperties2(physical.handle, VK_FORMAT_R32_UINT, &query);
    if (flags.optimalTilingFeatures & VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT)
        host.features.add(Feature::VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT);
    if (flags.optimalTilingFeatures & VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT)
        host.features.add(Feature::VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT);
}

}  // namespace

bool read_properties(Host& host, const PhysicalDevice& physical, uint32_t version,
                     std::span<const VkExtensionProperties> extensions) {
    const Properties properties(physical, version, extensions);
    const VkPhysicalDeviceProperties& basics = properties.all.properties;
    host.limits = limits_of(properties);
    read_subgroups(host, properties);
    read_float_controls(host, properties.floats);
    if (version >= VK_API_VERSION_1_3 || lists(extensions, VK_KHR_FORMAT_FEATURE_FLAGS_2_EXTENSION_NAME))
        read_format_flags(host, physical);
    add_known_traits(host, {.driver_id = properties.driver.driverID,
                            .vendor_id = basics.vendorID,
                            .device_name = basics.deviceName,
                            .driver_info = properties.driver.driverInfo});
    return properties.subgroup_sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
}

}  // namespace dragoman
