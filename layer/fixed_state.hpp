// The state around a pipeline's shaders that a guest's translation depends on.
#pragma once

#include <compare>
#include <optional>

#include "device/chain.hpp"
#include "layer.hpp"

namespace dragoman {

// Of vertex attributes or colour attachments: a bit for each Location.
struct Formats {
    uint64_t present = 0;
    uint64_t uint = 0;
    uint64_t sint = 0;
    uint64_t wide = 0;  // 64 bits a channel

    void add(uint32_t location, VkFormat format);
    auto operator<=>(const Formats&) const = default;
};

// `locations` may be null.
Formats colour_formats(std::span<const VkFormat> attachments, const VkRenderingAttachmentLocationInfoKHR* locations);

// What a command buffer can set.
struct DrawState {
    Formats attributes;
    Formats colours;
    VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;

    auto operator<=>(const DrawState&) const = default;
};

// Each part is empty where the pipeline leaves it to a library or to the draw.
struct FixedState {
    std::optional<Formats> attributes;
    std::optional<Formats> colours;
    std::optional<VkPrimitiveTopology> topology;  // where it is dynamic, the one that the pipeline states
    bool has_dynamic_attributes = false;
    bool has_dynamic_topology = false;
    bool may_fill_with_points = false;
    bool discards = false;  // nothing is rasterized
    VkShaderStageFlags stages = 0;

    // Adds what a library has.
    void merge(const FixedState& other);
};

namespace part {
inline constexpr VkFlags vertex_input = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
inline constexpr VkFlags pre_rasterization = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
inline constexpr VkFlags fragment_shader = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
inline constexpr VkFlags fragment_output = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
}  // namespace part

template <class Info>
VkFlags64 pipeline_flags(const Info& info) {
    const auto* wide = find_in<VkPipelineCreateFlags2CreateInfoKHR>(
        info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    return wide ? wide->flags : info.flags;
}

// Vulkan lets the members for other parts of a pipeline hold anything, so these look only at the valid ones.
VkFlags parts_of(const VkGraphicsPipelineCreateInfo& info);
std::span<const VkPipeline> libraries_of(const VkGraphicsPipelineCreateInfo& info);
std::span<const VkPipelineShaderStageCreateInfo> stages_of(const VkGraphicsPipelineCreateInfo& info);
bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state);
// Only for a create-info with the fragment output, or with shaders and a render pass.
Subpass attachments_of(const Device& device, const VkGraphicsPipelineCreateInfo& info);
// `fixed` is what its libraries have.
FixedState read_fixed_state(const Device& device, const VkGraphicsPipelineCreateInfo& info, FixedState fixed);

}  // namespace dragoman
