// A physical device, and the functions through which it is asked about itself.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/newer_vulkan.hpp"

#define DRAGOMAN_DEVICE_QUERIES(X)        \
    X(EnumerateDeviceExtensionProperties) \
    X(GetPhysicalDeviceProperties)        \
    X(GetPhysicalDeviceProperties2)       \
    X(GetPhysicalDeviceFeatures2)         \
    X(GetPhysicalDeviceFormatProperties2) \
    X(GetPhysicalDeviceToolPropertiesEXT)

namespace dragoman {

struct DeviceQueries {
    DeviceQueries() = default;
    // `version` is the instance's.
    DeviceQueries(PFN_vkGetInstanceProcAddr find, VkInstance instance, uint32_t version);

    uint32_t api_version = 0;
#define DRAGOMAN_MEMBER(name) PFN_vk##name name = nullptr;
    DRAGOMAN_DEVICE_QUERIES(DRAGOMAN_MEMBER)
#undef DRAGOMAN_MEMBER
};

struct PhysicalDevice {
    const DeviceQueries& vk;
    VkPhysicalDevice handle;

    std::vector<VkExtensionProperties> extensions() const;
    // Of a tool between us and the driver, if it is there.
    std::optional<std::string> version_of_tool(std::string_view name) const;
};

bool lists(std::span<const VkExtensionProperties> extensions, std::string_view name);

}  // namespace dragoman
