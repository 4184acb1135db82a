// What a device can and cannot run, in a user's words.
#pragma once

#include "device/physical.hpp"

namespace dragoman::cli {

std::string version_text(uint32_t vulkan_version);

// Prints it. Gives whether the device can run guests at all.
bool report_device(const PhysicalDevice& physical);

}  // namespace dragoman::cli
