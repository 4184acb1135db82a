#include "features.hpp"

#include <dragoman_vulkan.h>

#include <algorithm>

#include "properties.hpp"

namespace dragoman {
namespace {

// A member of a feature structure.
struct Place {
    VkStructureType type;
    size_t offset;
};

constexpr auto features_10 = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
constexpr auto features_12 = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;

const VkBool32& member(const void* structure, size_t offset) {
    return *reinterpret_cast<const VkBool32*>(static_cast<const char*>(structure) + offset);
}
VkBool32& member(void* structure, size_t offset) {
    return *reinterpret_cast<VkBool32*>(static_cast<char*>(structure) + offset);
}

}  // namespace

struct DevicePlan::Switch {
    Feature feature;
    uint32_t core;  // the version of Vulkan that has it without an extension
    const char* extension;
    std::optional<Place> place;
    std::optional<Place> gathered;  // its twin in VkPhysicalDeviceVulkan1xFeatures, which excludes the other
};

namespace {

#include "switches.inc"

// With shader objects, each of these obliges the application to set more state before a draw.
constexpr std::array burdens{Feature::geometryShader,
                             Feature::tessellationShader,
                             Feature::taskShader,
                             Feature::meshShader,
                             Feature::transformFeedback,
                             Feature::geometryStreams,
                             Feature::primitiveFragmentShadingRate,
                             Feature::EXT_conservative_rasterization};

// Whether a validation layer is below that is older than maximal reconvergence. Its version is its headers'.
bool has_old_validation(const Instance& instance, VkPhysicalDevice physical) {
    constexpr int first_headers = 276;
    const auto version = version_of_tool(instance, physical, "Khronos Validation Layer");
    return version && std::atoi(version->substr(version->rfind('.') + 1).c_str()) < first_headers;
}

}  // namespace

std::vector<VkExtensionProperties> extensions_of(const Instance& instance, VkPhysicalDevice physical) {
    uint32_t count = 0;
    instance.next.EnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr);
    std::vector<VkExtensionProperties> list(count);
    instance.next.EnumerateDeviceExtensionProperties(physical, nullptr, &count, list.data());
    list.resize(count);
    return list;
}

bool lists(std::span<const VkExtensionProperties> extensions, std::string_view name) {
    return std::ranges::any_of(extensions, [&](const auto& extension) { return extension.extensionName == name; });
}

std::optional<std::string> version_of_tool(const Instance& instance, VkPhysicalDevice physical, std::string_view name) {
    std::vector<VkPhysicalDeviceToolProperties> tools(16, {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES});
    uint32_t count = size32(tools);
    if (const auto list_tools = instance.next.GetPhysicalDeviceToolPropertiesEXT)
        list_tools(physical, &count, tools.data());
    const auto tool = std::ranges::find_if(tools, [&](const auto& each) { return each.name == name; });
    return tool == tools.end() ? std::nullopt : std::optional<std::string>(tool->version);
}

DevicePlan::DevicePlan(const Instance& instance, VkPhysicalDevice physical, const VkDeviceCreateInfo& asked)
    : instance_(instance),
      physical_(physical),
      available_(extensions_of(instance, physical)),
      info_(asked),
      chain_(asked.pNext) {
    for (const char* name : std::span(asked.ppEnabledExtensionNames, asked.enabledExtensionCount))
        if (std::string_view(name) != VK_DRAGOMAN_GUEST_SHADERS_EXTENSION_NAME) extensions_.push_back(name);
    if (asked.pEnabledFeatures) plain_features_.features = *asked.pEnabledFeatures;
    if (!find_in(asked.pNext, features_10)) info_.pEnabledFeatures = &plain_features_.features;

    VkPhysicalDeviceProperties properties;
    instance.next.GetPhysicalDeviceProperties(physical, &properties);
    version_ = std::min(properties.apiVersion, instance.api_version);
    host_.features.reset();
    host_.exact_floats = instance.settings.exact_floats;
    host_.spirv_version = version_ >= VK_API_VERSION_1_2 ? 0x10500 : version_ >= VK_API_VERSION_1_1 ? 0x10300 : 0x10000;
    if (enables(VK_NV_GLSL_SHADER_EXTENSION_NAME)) host_.features.add(Feature::NV_glsl_shader);
    if (version_ >= VK_API_VERSION_1_1) {
        sizes_workgroups_ = read_properties(host_, instance, physical, version_, available_);
        if (has_old_validation(instance, physical)) host_.traits.add(Trait::misreads_workgroup_ids);
        const auto before = std::tuple(host_, extensions_, plain_features_);
        try {
            if (version_ >= VK_API_VERSION_1_2) gather_vulkan_12();
            for (const Switch& feature : switches) decide(feature);
            if (!sizes_workgroups_) host_.features.remove(Feature::subgroupSizeControl);
        } catch (const Error& error) {
            instance.messages.send(Level::warning,
                                   fmt::format("no features are added to the device: {}", error.what()));
            chain_ = Chain(asked.pNext);
            std::tie(host_, extensions_, plain_features_) = before;
        }
    }
    info_.pNext = chain_.head();
    info_.enabledExtensionCount = size32(extensions_);
    info_.ppEnabledExtensionNames = extensions_.data();
}

bool DevicePlan::enables(std::string_view extension) const {
    return std::ranges::find(extensions_, extension) != extensions_.end();
}

void DevicePlan::enable(const char* extension) {
    if (!enables(extension)) extensions_.push_back(extension);
}

// Some features exist only in Vulkan 1.2's structure, which may not stand beside the older ones that it took in.
void DevicePlan::gather_vulkan_12() {
    void* const all = chain_.edit(features_12);
    for (const auto& [type, first, count] : taken_into_12) {
        const void* const old = find_in(chain_.head(), type);
        if (!old) continue;
        for (size_t at = 0; at < count * sizeof(VkBool32); at += sizeof(VkBool32))
            member(all, first + at) |= member(old, sizeof(VkBaseInStructure) + at);
        chain_.remove(type);
    }
    for (const auto& [extension, offset] : implied_in_12)
        if (enables(extension)) member(all, offset) = VK_TRUE;
}

bool DevicePlan::may_add(const Switch& feature) const {
    if (enables("VK_EXT_shader_object") && std::ranges::count(burdens, feature.feature) != 0) return false;
    // It would reject the feature, and every module with the mode.
    if (feature.feature == Feature::shaderMaximalReconvergence) return !has_old_validation(instance_, physical_);
    if (feature.feature == Feature::bufferDeviceAddress) return !enables(VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
    if (feature.feature == Feature::primitiveFragmentShadingRate)
        return !enables(VK_NV_SHADING_RATE_IMAGE_EXTENSION_NAME) &&
               !enables(VK_EXT_FRAGMENT_DENSITY_MAP_EXTENSION_NAME);
    return true;
}

bool DevicePlan::device_has(const Switch& feature) const {
    // What the extensions depend on is all part of Vulkan 1.2.
    const bool by_extension =
        feature.extension && version_ >= VK_API_VERSION_1_2 && lists(available_, feature.extension);
    if (version_ < feature.core && !by_extension) return false;
    if (!feature.place) return true;
    Chain query(nullptr);
    const void* const answer = query.edit(feature.place->type);
    instance_.next.GetPhysicalDeviceFeatures2(physical_,
                                              static_cast<VkPhysicalDeviceFeatures2*>(query.edit(features_10)));
    return member(answer, feature.place->offset) != VK_FALSE;
}

void DevicePlan::decide(const Switch& feature) {
    if (!device_has(feature)) return;
    const bool needs_extension = version_ < feature.core;
    const auto place =
        feature.gathered && find_in(chain_.head(), feature.gathered->type) ? feature.gathered : feature.place;
    const bool plain = place && place->type == features_10 && info_.pEnabledFeatures == &plain_features_.features;
    const void* const asked = plain   ? &plain_features_
                              : place ? static_cast<const void*>(find_in(chain_.head(), place->type))
                                      : nullptr;
    const bool on =
        (!place || (asked && member(asked, place->offset))) && (!needs_extension || enables(feature.extension));
    if (!on) {
        if (!may_add(feature)) return;
        if (place) member(plain ? &plain_features_ : chain_.edit(place->type), place->offset) = VK_TRUE;
        if (needs_extension) enable(feature.extension);
        if (feature.feature == Feature::accelerationStructure) enable(VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME);
    }
    host_.features.add(feature.feature);
}

}  // namespace dragoman
