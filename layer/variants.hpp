// What a pipeline knows and a lone shader cannot, as the state for a variant of each stage.
#pragma once

#include <map>

#include "chain.hpp"
#include "layer.hpp"

namespace dragoman {

// Each part is empty where the pipeline leaves it to a library or to dynamic state.
struct FixedState {
    std::optional<std::map<uint32_t, VkFormat>> attributes;  // by Location
    std::map<uint32_t, VkFormat> colours;
    std::optional<VkPrimitiveTopology> topology;
    bool fills_with_points = false;
};

template <class Info>
VkFlags64 pipeline_flags(const Info& info) {
    const auto* wide = find_in<VkPipelineCreateFlags2CreateInfoKHR>(
        info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    return wide ? wide->flags : info.flags;
}

struct Link {
    VkShaderStageFlagBits stage;
    ShaderPtr shader;  // null for the application's own SPIR-V
};

// Both look only at the members that Vulkan promises are valid for these parts of a pipeline.
bool has_stages(const VkGraphicsPipelineCreateInfo& info);
FixedState read_fixed_state(const Device& device, const VkGraphicsPipelineCreateInfo& info);

// Exchanges each shader for a variant where the pipeline differs from what its translation assumed.
void choose_variants(Device& device, std::span<Link> links, const FixedState& fixed);

}  // namespace dragoman
