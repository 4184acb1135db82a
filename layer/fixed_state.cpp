// Reads the fixed state from a create-info, and remembers the render passes that one may name.
#include "fixed_state.hpp"

#include <algorithm>

#include "device/vulkan_facts.hpp"

namespace dragoman {
namespace {

template <auto next, class Info>
VkResult create_render_pass(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator,
                            VkRenderPass* pass) {
    const auto device = device_of(handle);
    return guarded(*device->instance, VK_ERROR_UNKNOWN, [&] {
        const auto subpasses = std::make_shared<std::vector<Subpass>>();
        for (const auto& given : std::span(info->pSubpasses, info->subpassCount)) {
            Subpass& subpass = subpasses->emplace_back();
            for (const auto& colour : std::span(given.pColorAttachments, given.colorAttachmentCount))
                subpass.colours.push_back(colour.attachment < info->attachmentCount
                                              ? info->pAttachments[colour.attachment].format
                                              : VK_FORMAT_UNDEFINED);
            subpass.has_depth_or_stencil =
                given.pDepthStencilAttachment && given.pDepthStencilAttachment->attachment != VK_ATTACHMENT_UNUSED;
        }
        const VkResult result = (device->next.*next)(handle, info, allocator, pass);
        if (result == VK_SUCCESS) device->render_passes.put(*pass, subpasses);
        return result;
    });
}

void read_vertex_input(FixedState& fixed, const VkGraphicsPipelineCreateInfo& info) {
    fixed.has_dynamic_topology = is_dynamic(info, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY);
    if (info.pInputAssemblyState) fixed.topology = info.pInputAssemblyState->topology;
    fixed.has_dynamic_attributes = is_dynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT);
    const auto* input = fixed.has_dynamic_attributes ? nullptr : info.pVertexInputState;
    if (!input) return;
    Formats& formats = fixed.attributes.emplace();
    for (const auto& each : std::span(input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount))
        formats.add(each.location, each.format);
}

}  // namespace

void Formats::add(uint32_t location, VkFormat format) {
    if (location >= 64 || format == VK_FORMAT_UNDEFINED) return;
    const uint64_t bit = uint64_t{1} << location;
    const Number number = number_of_format(format);
    present |= bit;
    if (number == Number::uint) uint |= bit;
    if (number == Number::sint) sint |= bit;
    if (format >= VK_FORMAT_R64_UINT && format <= VK_FORMAT_R64G64B64A64_SFLOAT) wide |= bit;
}

Formats colour_formats(std::span<const VkFormat> attachments, const VkRenderingAttachmentLocationInfoKHR* locations) {
    const uint32_t moved = locations && locations->pColorAttachmentLocations ? locations->colorAttachmentCount : 0;
    Formats formats;
    for (uint32_t index = 0; index < attachments.size(); ++index)
        formats.add(index < moved ? locations->pColorAttachmentLocations[index] : index, attachments[index]);
    return formats;
}

void FixedState::merge(const FixedState& other) {
    if (other.attributes) attributes = other.attributes;
    if (other.colours) colours = other.colours;
    if (other.topology) topology = other.topology;
    has_dynamic_attributes |= other.has_dynamic_attributes;
    has_dynamic_topology |= other.has_dynamic_topology;
    may_fill_with_points |= other.may_fill_with_points;
    discards |= other.discards;
    stages |= other.stages;
}

VkFlags parts_of(const VkGraphicsPipelineCreateInfo& info) {
    if (const auto* library = find_in<VkGraphicsPipelineLibraryCreateInfoEXT>(
            info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT))
        return library->flags;
    if (pipeline_flags(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR || !libraries_of(info).empty()) return 0;
    return part::vertex_input | part::pre_rasterization | part::fragment_shader | part::fragment_output;
}

std::span<const VkPipeline> libraries_of(const VkGraphicsPipelineCreateInfo& info) {
    const auto* linked =
        find_in<VkPipelineLibraryCreateInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    return linked ? std::span(linked->pLibraries, linked->libraryCount) : std::span<const VkPipeline>();
}

std::span<const VkPipelineShaderStageCreateInfo> stages_of(const VkGraphicsPipelineCreateInfo& info) {
    return {info.pStages, parts_of(info) & (part::pre_rasterization | part::fragment_shader) ? info.stageCount : 0};
}

bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
    const VkPipelineDynamicStateCreateInfo* dynamic = info.pDynamicState;
    return dynamic && std::ranges::count(std::span(dynamic->pDynamicStates, dynamic->dynamicStateCount), state) != 0;
}

Subpass attachments_of(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
    if (const auto pass = device.render_passes.find(info.renderPass))
        return info.subpass < pass->size() ? (*pass)[info.subpass] : Subpass{};
    const auto* rendering =
        find_in<VkPipelineRenderingCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    if (!rendering) return {};
    const VkFormat* const formats = rendering->pColorAttachmentFormats;
    return {{formats, formats + (formats ? rendering->colorAttachmentCount : 0)},
            rendering->depthAttachmentFormat != VK_FORMAT_UNDEFINED ||
                rendering->stencilAttachmentFormat != VK_FORMAT_UNDEFINED};
}

FixedState read_fixed_state(const Device& device, const VkGraphicsPipelineCreateInfo& info, FixedState fixed) {
    const VkFlags parts = parts_of(info);
    for (const auto& stage : stages_of(info)) fixed.stages |= stage.stage;
    if (parts & part::vertex_input && !(fixed.stages & VK_SHADER_STAGE_MESH_BIT_EXT)) read_vertex_input(fixed, info);
    if (parts & part::pre_rasterization) {
        const auto* raster = info.pRasterizationState;
        fixed.may_fill_with_points = is_dynamic(info, VK_DYNAMIC_STATE_POLYGON_MODE_EXT) ||
                                     (raster && raster->polygonMode == VK_POLYGON_MODE_POINT);
        fixed.discards =
            raster && raster->rasterizerDiscardEnable && !is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
    }
    const bool has_colours = parts & part::fragment_output || (parts & part::fragment_shader && info.renderPass);
    if (!has_colours || fixed.discards) return fixed;
    const auto* locations = find_in<VkRenderingAttachmentLocationInfoKHR>(
        info.pNext, VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO_KHR);
    fixed.colours = colour_formats(attachments_of(device, info).colours, info.renderPass ? nullptr : locations);
    return fixed;
}

VkResult hooks::CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo* info,
                                 const VkAllocationCallbacks* allocator, VkRenderPass* pass) {
    return create_render_pass<&Device::Next::CreateRenderPass>(handle, info, allocator, pass);
}

VkResult hooks::CreateRenderPass2(VkDevice handle, const VkRenderPassCreateInfo2* info,
                                  const VkAllocationCallbacks* allocator, VkRenderPass* pass) {
    return create_render_pass<&Device::Next::CreateRenderPass2>(handle, info, allocator, pass);
}

VkResult hooks::CreateRenderPass2KHR(VkDevice handle, const VkRenderPassCreateInfo2* info,
                                     const VkAllocationCallbacks* allocator, VkRenderPass* pass) {
    return create_render_pass<&Device::Next::CreateRenderPass2KHR>(handle, info, allocator, pass);
}

void hooks::DestroyRenderPass(VkDevice handle, VkRenderPass pass, const VkAllocationCallbacks* allocator) {
    const auto device = device_of(handle);
    device->render_passes.take(pass);
    device->kept.release(device->next.DestroyRenderPass, handle, pass, allocator);
}

}  // namespace dragoman
