#include "device/vulkan_facts.hpp"

#include <dragoman_vulkan.h>
#include <vulkan/vk_layer.h>

#include <algorithm>
#include <cstddef>

#include "device/newer_vulkan.hpp"

namespace dragoman {
namespace {

#define ARRAY(Name, pointer, count) \
    Layout::Array { offsetof(Name, pointer), offsetof(Name, count), sizeof(*std::declval<Name>().pointer) }
#define OPTIONAL(Name, pointer) \
    Layout::Array { offsetof(Name, pointer), Layout::Array::single, sizeof(*std::declval<Name>().pointer) }
#define STRUCTURE(type, Name, ...) {type, sizeof(Name), false, {__VA_ARGS__}},
#define OPAQUE(type, Name) {type, sizeof(Name), true, {}},
#define COMMAND(name, extension)
#define FORMAT(value, name)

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

#undef COMMAND
#undef FORMAT
#define COMMAND(...)
#define FORMAT(value, name) {value, name},

constexpr struct {
    VkFormat format;
    std::string_view name;
} format_names[]{
#include "registry.inc"
};

// Of the formats of Vulkan 1.0. The later ones hold no integers.
constexpr auto format_numbers = [] {
    std::array<Number, VK_FORMAT_ASTC_12x12_SRGB_BLOCK + 1> numbers{};
    for (const auto& [format, name] : format_names)
        if (format <= VK_FORMAT_ASTC_12x12_SRGB_BLOCK && !name.starts_with('D'))
            numbers[format] = name.find("_UINT") != name.npos   ? Number::uint
                              : name.find("_SINT") != name.npos ? Number::sint
                                                                : Number::floating;
    return numbers;
}();

}  // namespace

std::string_view name_of_format(uint32_t format) {
    for (const auto& row : format_names)
        if (static_cast<uint32_t>(row.format) == format) return row.name;
    return {};
}

Number number_of_format(uint32_t format) {
    return format < format_numbers.size() ? format_numbers[format] : Number::floating;
}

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
