// Reads a graphics pipeline's fixed state, and remembers the render passes that it may name.
#include <algorithm>

#include "chain.hpp"
#include "variants.hpp"

namespace dragoman {
namespace {

constexpr VkFlags vertex_input = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
constexpr VkFlags pre_rasterization = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
constexpr VkFlags fragment_shader = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
constexpr VkFlags fragment_output = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;

VkFlags parts_of(const VkGraphicsPipelineCreateInfo& info) {
    if (const auto* library = find_in<VkGraphicsPipelineLibraryCreateInfoEXT>(
            info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT))
        return library->flags;
    const auto* linked =
        find_in<VkPipelineLibraryCreateInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    if (pipeline_flags(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR || (linked && linked->libraryCount > 0)) return 0;
    return vertex_input | pre_rasterization | fragment_shader | fragment_output;
}

bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
    const VkPipelineDynamicStateCreateInfo* dynamic = info.pDynamicState;
    return dynamic && std::ranges::count(std::span(dynamic->pDynamicStates, dynamic->dynamicStateCount), state) != 0;
}

std::vector<VkFormat> colour_formats(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
    if (const auto pass = device.render_passes.find(info.renderPass))
        return info.subpass < pass->size() ? (*pass)[info.subpass] : std::vector<VkFormat>();
    const auto* rendering =
        find_in<VkPipelineRenderingCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    if (!rendering || !rendering->pColorAttachmentFormats) return {};
    return {rendering->pColorAttachmentFormats, rendering->pColorAttachmentFormats + rendering->colorAttachmentCount};
}

template <auto next, class Info>
VkResult create_render_pass(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator,
                            VkRenderPass* pass) {
    const auto device = devices().find(dispatch_key(handle));
    return guarded(*device->instance, VK_ERROR_UNKNOWN, [&] {
        const auto formats = std::make_shared<RenderPass>();
        for (const auto& subpass : std::span(info->pSubpasses, info->subpassCount)) {
            std::vector<VkFormat>& colours = formats->emplace_back();
            for (const auto& colour : std::span(subpass.pColorAttachments, subpass.colorAttachmentCount))
                colours.push_back(colour.attachment < info->attachmentCount
                                      ? info->pAttachments[colour.attachment].format
                                      : VK_FORMAT_UNDEFINED);
        }
        const VkResult result = (device->next.*next)(handle, info, allocator, pass);
        if (result == VK_SUCCESS) device->render_passes.put(*pass, formats);
        return result;
    });
}

using Next = decltype(Device::next);

}  // namespace

bool has_stages(const VkGraphicsPipelineCreateInfo& info) {
    return (parts_of(info) & (pre_rasterization | fragment_shader)) != 0;
}

FixedState read_fixed_state(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
    const VkFlags parts = parts_of(info);
    VkFlags stages = 0;
    for (const auto& stage : std::span(info.pStages, info.stageCount)) stages |= stage.stage;

    FixedState fixed;
    if (parts & vertex_input && stages & VK_SHADER_STAGE_VERTEX_BIT) {
        if (info.pInputAssemblyState) fixed.topology = info.pInputAssemblyState->topology;
        const auto* input = is_dynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT) ? nullptr : info.pVertexInputState;
        if (input) {
            auto& formats = fixed.attributes.emplace();
            for (const auto& each :
                 std::span(input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount))
                formats[each.location] = each.format;
        }
    }
    const auto* raster = parts & pre_rasterization ? info.pRasterizationState : nullptr;
    fixed.fills_with_points = raster && raster->polygonMode == VK_POLYGON_MODE_POINT;
    const bool discards =
        raster && raster->rasterizerDiscardEnable && !is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
    if (parts & fragment_output && !discards)
        for (const VkFormat format : colour_formats(device, info)) fixed.colours.emplace(size32(fixed.colours), format);
    return fixed;
}

VkResult hooks::CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo* info,
                                 const VkAllocationCallbacks* allocator, VkRenderPass* pass) {
    return create_render_pass<&Next::CreateRenderPass>(handle, info, allocator, pass);
}

VkResult hooks::CreateRenderPass2(VkDevice handle, const VkRenderPassCreateInfo2* info,
                                  const VkAllocationCallbacks* allocator, VkRenderPass* pass) {
    return create_render_pass<&Next::CreateRenderPass2>(handle, info, allocator, pass);
}

VkResult hooks::CreateRenderPass2KHR(VkDevice handle, const VkRenderPassCreateInfo2* info,
                                     const VkAllocationCallbacks* allocator, VkRenderPass* pass) {
    return create_render_pass<&Next::CreateRenderPass2KHR>(handle, info, allocator, pass);
}

void hooks::DestroyRenderPass(VkDevice handle, VkRenderPass pass, const VkAllocationCallbacks* allocator) {
    const auto device = devices().find(dispatch_key(handle));
    device->render_passes.take(pass);
    device->next.DestroyRenderPass(handle, pass, allocator);
}

}  // namespace dragoman
