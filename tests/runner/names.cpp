#include "runner/names.hpp"

#include <algorithm>
#include <map>

namespace dragoman::test {
namespace {

// For an enumeration whose values are 0, 1, 2 and so on.
template <class Enumeration, class Names = std::initializer_list<std::string_view>>
Enumeration position_of(std::string_view name, const Names& names) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) fail("the case has an unknown name: {}", name);
    return static_cast<Enumeration>(found - names.begin());
}

template <class Value>
Value value_of(std::string_view name, const std::map<std::string_view, Value>& values) {
    if (!values.contains(name)) fail("the case has an unknown name: {}", name);
    return values.at(name);
}

}  // namespace

Stage stage_named(std::string_view name) { return position_of<Stage>(name, stage_names); }

VkFormat format_named(std::string_view name) {
#define ONE(name) {#name, VK_FORMAT_##name}
#define ALL(n, kind) \
    ONE(R##n##_##kind), ONE(R##n##G##n##_##kind), ONE(R##n##G##n##B##n##_##kind), ONE(R##n##G##n##B##n##A##n##_##kind)
    // clang-format off
    static const std::map<std::string_view, VkFormat> formats{
        ALL(8, UNORM), ALL(8, SNORM), ALL(8, UINT), ALL(8, SINT), ALL(8, SRGB),
        ALL(16, UNORM), ALL(16, SNORM), ALL(16, UINT), ALL(16, SINT), ALL(16, SFLOAT),
        ALL(32, UINT), ALL(32, SINT), ALL(32, SFLOAT), ONE(R64_UINT),
        ONE(B8G8R8A8_UNORM), ONE(A2B10G10R10_UNORM_PACK32), ONE(B10G11R11_UFLOAT_PACK32),
        ONE(D16_UNORM), ONE(D32_SFLOAT)};
    // clang-format on
#undef ALL
#undef ONE
    return value_of(name, formats);
}

VkImageViewType view_type_named(std::string_view name) {
    return position_of<VkImageViewType>(name, {"1d", "2d", "3d", "cube", "1d_array", "2d_array", "cube_array"});
}

VkFilter filter_named(std::string_view name) { return position_of<VkFilter>(name, {"nearest", "linear"}); }

VkSamplerMipmapMode mip_mode_named(std::string_view name) {
    return position_of<VkSamplerMipmapMode>(name, {"nearest", "linear"});
}

VkSamplerAddressMode address_mode_named(std::string_view name) {
    return position_of<VkSamplerAddressMode>(name, {"repeat", "mirror", "clamp"});
}

VkCompareOp comparison_named(std::string_view name) {
    return position_of<VkCompareOp>(
        name, {"never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"});
}

VkDescriptorType descriptor_type_named(std::string_view name) {
    return position_of<VkDescriptorType>(
        name, {"sampler", "combined_image_sampler", "sampled_image", "storage_image", "uniform_texel_buffer",
               "storage_texel_buffer", "uniform_buffer", "storage_buffer"});
}

VkPrimitiveTopology topology_named(std::string_view name) {
    return position_of<VkPrimitiveTopology>(
        name, {"point_list", "line_list", "line_strip", "triangle_list", "triangle_strip", "triangle_fan",
               "line_list_with_adjacency", "line_strip_with_adjacency", "triangle_list_with_adjacency",
               "triangle_strip_with_adjacency", "patch_list"});
}

bool offers(const Gpu& gpu, const std::string& need) {
    if (need.starts_with("VK_")) return gpu.has(need);
    VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceVulkan11Features v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12};
    VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
    vkGetPhysicalDeviceFeatures2(gpu.physical, &all);
    const VkPhysicalDeviceFeatures& v10 = all.features;
#define FEATURE(group, name) {#name, group.name}
    return value_of<VkBool32>(need, {FEATURE(v10, geometryShader),
                                     FEATURE(v10, tessellationShader),
                                     FEATURE(v10, imageCubeArray),
                                     FEATURE(v10, sampleRateShading),
                                     FEATURE(v10, shaderClipDistance),
                                     FEATURE(v10, shaderCullDistance),
                                     FEATURE(v10, shaderFloat64),
                                     FEATURE(v10, shaderImageGatherExtended),
                                     FEATURE(v10, shaderInt16),
                                     FEATURE(v10, shaderInt64),
                                     FEATURE(v10, shaderResourceMinLod),
                                     FEATURE(v10, shaderSampledImageArrayDynamicIndexing),
                                     FEATURE(v10, shaderStorageBufferArrayDynamicIndexing),
                                     FEATURE(v10, shaderStorageImageReadWithoutFormat),
                                     FEATURE(v11, storageBuffer16BitAccess),
                                     FEATURE(v12, bufferDeviceAddress),
                                     FEATURE(v12, descriptorIndexing),
                                     FEATURE(v12, runtimeDescriptorArray),
                                     FEATURE(v12, shaderBufferInt64Atomics),
                                     FEATURE(v12, shaderFloat16),
                                     FEATURE(v12, shaderInt8),
                                     FEATURE(v12, shaderSharedInt64Atomics)});
#undef FEATURE
}

}  // namespace dragoman::test
