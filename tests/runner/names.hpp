// The case format's words for Vulkan's values. An unknown word is an Error.
#pragma once

#include "support/gpu.hpp"

namespace dragoman::test {

Stage stage_named(std::string_view name);
VkFormat format_named(std::string_view name);
VkImageViewType view_type_named(std::string_view name);
VkFilter filter_named(std::string_view name);
VkSamplerMipmapMode mip_mode_named(std::string_view name);
VkSamplerAddressMode address_mode_named(std::string_view name);
VkCompareOp comparison_named(std::string_view name);
VkDescriptorType descriptor_type_named(std::string_view name);
VkPrimitiveTopology topology_named(std::string_view name);

// Whether the device has the extension or feature that a case `needs`, enabled or not.
bool offers(const Gpu& gpu, const std::string& need);

}  // namespace dragoman::test
