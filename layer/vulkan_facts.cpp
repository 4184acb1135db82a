#include "vulkan_facts.hpp"

#include <dragoman_vulkan.h>
#include <vulkan/vk_layer.h>

#include <algorithm>
#include <cstddef>

#include "newer_vulkan.hpp"

namespace dragoman {
namespace {

#define ARRAY(Name, pointer, count) \
    Layout::Array { offsetof(Name, pointer), offsetof(Name, count), sizeof(*std::declval<Name>().pointer) }
#define OPTIONAL(Name, pointer) \
    Layout::Array { offsetof(Name, pointer), Layout::Array::single, sizeof(*std::declval<Name>().pointer) }
#define STRUCTURE(type, Name, ...) {type, sizeof(Name), false, {__VA_ARGS__}},
#define OPAQUE(type, Name) {type, sizeof(Name), true, {}},
#define COMMAND(name, extension)

// clang-format off
constexpr Layout layouts[]{
#include "registry.inc"
    OPAQUE(VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VkLayerDeviceCreateInfo)
    OPAQUE(VK_STRUCTURE_TYPE_GUEST_SHADER_CREATE_INFO_DRAGOMAN, VkGuestShaderCreateInfoDRAGOMAN)
    // Those of newer_vulkan.hpp, which an older registry lacks.
    STRUCTURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES, VkPhysicalDeviceVulkan14Features)
    STRUCTURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR, VkPhysicalDeviceMaintenance5FeaturesKHR)
    STRUCTURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FMA_FEATURES_KHR, VkPhysicalDeviceShaderFmaFeaturesKHR)
    STRUCTURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT, VkPhysicalDeviceShaderObjectFeaturesEXT)
    STRUCTURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR,
              VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR)
    STRUCTURE(VK_STRUCTURE_TYPE_DEVICE_PIPELINE_BINARY_INTERNAL_CACHE_CONTROL_KHR,
              VkDevicePipelineBinaryInternalCacheControlKHR)
    STRUCTURE(VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, VkPipelineCreateFlags2CreateInfoKHR)
    STRUCTURE(VK_STRUCTURE_TYPE_DEPTH_BIAS_REPRESENTATION_INFO_EXT, VkDepthBiasRepresentationInfoEXT)
    STRUCTURE(VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT,
              VkPipelineViewportDepthClampControlCreateInfoEXT,
              OPTIONAL(VkPipelineViewportDepthClampControlCreateInfoEXT, pDepthClampRange))
    STRUCTURE(VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO_KHR, VkRenderingAttachmentLocationInfoKHR,
              ARRAY(VkRenderingAttachmentLocationInfoKHR, pColorAttachmentLocations, colorAttachmentCount))
    STRUCTURE(VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO_KHR, VkRenderingInputAttachmentIndexInfoKHR,
              ARRAY(VkRenderingInputAttachmentIndexInfoKHR, pColorAttachmentInputIndices, colorAttachmentCount),
              OPTIONAL(VkRenderingInputAttachmentIndexInfoKHR, pDepthInputAttachmentIndex),
              OPTIONAL(VkRenderingInputAttachmentIndexInfoKHR, pStencilInputAttachmentIndex))
    OPAQUE(VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, VkPipelineBinaryInfoKHR)
};
// clang-format on

#undef STRUCTURE
#undef OPAQUE
#undef COMMAND
#define STRUCTURE(...)
#define OPAQUE(...)
#define COMMAND(name, extension) {name, extension},

constexpr struct {
    std::string_view name;
    std::string_view extension;
} commands[]{
#include "registry.inc"
};

}  // namespace

const Layout* layout_of(VkStructureType type) {
    const Layout* const found = std::ranges::find(layouts, type, &Layout::type);
    return found == std::end(layouts) ? nullptr : found;
}

std::vector<std::string_view> commands_only_of(std::span<const char* const> added,
                                               std::span<const char* const> others) {
    std::vector<std::string_view> names;
    for (const auto& [name, extension] : commands)
        if (std::ranges::count(added, extension) != 0) names.push_back(name);
    for (const auto& [name, extension] : commands)
        if (std::ranges::count(others, extension) != 0) std::erase(names, name);
    return names;
}

}  // namespace dragoman
