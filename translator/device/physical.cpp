#include "device/physical.hpp"

#include <algorithm>

#include "base/bytes.hpp"

namespace dragoman {

DeviceQueries::DeviceQueries(PFN_vkGetInstanceProcAddr find, VkInstance instance, uint32_t version) : api_version(version) {
#define FETCH(name) name = reinterpret_cast<PFN_vk##name>(find(instance, "vk" #name));
    DRAGOMAN_DEVICE_QUERIES(FETCH)
#undef FETCH
}

std::vector<VkExtensionProperties> PhysicalDevice::extensions() const {
    uint32_t count = 0;
    vk.EnumerateDeviceExtensionProperties(handle, nullptr, &count, nullptr);
    std::vector<VkExtensionProperties> list(count);
    vk.EnumerateDeviceExtensionProperties(handle, nullptr, &count, list.data());
    list.resize(count);
    return list;
}

std::optional<std::string> PhysicalDevice::version_of_tool(std::string_view name) const {
    std::vector<VkPhysicalDeviceToolProperties> tools(16, {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES});
    uint32_t count = size32(tools);
    if (vk.GetPhysicalDeviceToolPropertiesEXT) vk.GetPhysicalDeviceToolPropertiesEXT(handle, &count, tools.data());
    const auto tool = std::ranges::find_if(tools, [&](const auto& each) { return each.name == name; });
    return tool == tools.end() ? std::nullopt : std::optional<std::string>(tool->version);
}

bool lists(std::span<const VkExtensionProperties> extensions, std::string_view name) {
    return std::ranges::any_of(extensions, [&](const auto& extension) { return extension.extensionName == name; });
}

}  // namespace dragoman
