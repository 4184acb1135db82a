// VK_EXT_layer_settings.
#pragma once

#include <vulkan/vulkan_core.h>

#include "cache/setting_sources.hpp"

namespace dragoman {

// Those that are meant for our layer, as text.
GivenSettings settings_chained_to(const VkInstanceCreateInfo& info);

}  // namespace dragoman
