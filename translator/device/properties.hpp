// What a device is like whatever the application enables: its subgroups, float controls, limits and driver.
#pragma once

#include <span>

#include "base/host.hpp"
#include "device/physical.hpp"

namespace dragoman {

// Adds them to the host. `version` is the Vulkan that the device is used with, at least 1.1. Gives whether a compute
// pipeline can be told its subgroup size.
bool read_properties(Host& host, const PhysicalDevice& physical, uint32_t version,
                     std::span<const VkExtensionProperties> extensions);

}  // namespace dragoman
