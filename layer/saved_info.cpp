#include "saved_info.hpp"

#include <dragoman_vulkan.h>

#include <algorithm>

#include "device/vulkan_facts.hpp"

namespace dragoman {
namespace {

// They concern the one call that they were given to.
constexpr std::array passing_structures{VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
                                        VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR,
                                        VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                        VK_STRUCTURE_TYPE_SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT,
                                        VK_STRUCTURE_TYPE_GUEST_SHADER_CREATE_INFO_DRAGOMAN};

// Where the state is dynamic, this pointer of this structure may hold anything.
// clang-format off
#define IGNORED(state, type, Structure, pointer) \
    {VK_DYNAMIC_STATE_##state, VK_STRUCTURE_TYPE_PIPELINE_##type, offsetof(VkPipeline##Structure, pointer)}
constexpr struct { VkDynamicState state; VkStructureType type; size_t offset; } ignored_pointers[]{
    IGNORED(VIEWPORT, VIEWPORT_STATE_CREATE_INFO, ViewportStateCreateInfo, pViewports),
    IGNORED(VIEWPORT_WITH_COUNT, VIEWPORT_STATE_CREATE_INFO, ViewportStateCreateInfo, pViewports),
    IGNORED(SCISSOR, VIEWPORT_STATE_CREATE_INFO, ViewportStateCreateInfo, pScissors),
    IGNORED(SCISSOR_WITH_COUNT, VIEWPORT_STATE_CREATE_INFO, ViewportStateCreateInfo, pScissors),
    IGNORED(SAMPLE_MASK_EXT, MULTISAMPLE_STATE_CREATE_INFO, MultisampleStateCreateInfo, pSampleMask),
    IGNORED(COLOR_WRITE_ENABLE_EXT, COLOR_WRITE_CREATE_INFO_EXT, ColorWriteCreateInfoEXT, pColorWriteEnables),
    IGNORED(DISCARD_RECTANGLE_EXT, DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT,
            DiscardRectangleStateCreateInfoEXT, pDiscardRectangles),
    IGNORED(SAMPLE_LOCATIONS_EXT, SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT,
            SampleLocationsStateCreateInfoEXT, sampleLocationsInfo.pSampleLocations),
    IGNORED(DEPTH_CLAMP_RANGE_EXT, VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT,
            ViewportDepthClampControlCreateInfoEXT, pDepthClampRange),
    IGNORED(VIEWPORT_W_SCALING_NV, VIEWPORT_W_SCALING_STATE_CREATE_INFO_NV,
            ViewportWScalingStateCreateInfoNV, pViewportWScalings),
    IGNORED(VIEWPORT_SWIZZLE_NV, VIEWPORT_SWIZZLE_STATE_CREATE_INFO_NV,
            ViewportSwizzleStateCreateInfoNV, pViewportSwizzles),
    IGNORED(EXCLUSIVE_SCISSOR_NV, VIEWPORT_EXCLUSIVE_SCISSOR_STATE_CREATE_INFO_NV,
            ViewportExclusiveScissorStateCreateInfoNV, pExclusiveScissors),
    IGNORED(COVERAGE_MODULATION_TABLE_NV, COVERAGE_MODULATION_STATE_CREATE_INFO_NV,
            CoverageModulationStateCreateInfoNV, pCoverageModulationTable),
};
// clang-format on

template <class T>
T& member_at(VkBaseOutStructure& structure, size_t offset) {
    return *reinterpret_cast<T*>(reinterpret_cast<char*>(&structure) + offset);
}

}  // namespace

void* SavedInfo::copy_bytes(const void* from, size_t size) {
    if (!from || size == 0) return nullptr;
    return std::memcpy(blocks_.emplace_front(size).data(), from, size);
}

const char* SavedInfo::copy_text(const char* text) { return copy(text, std::strlen(text) + 1); }

void SavedInfo::forget_ignored(VkBaseOutStructure& node) const {
    if (!pipeline_) return;
    const auto has = [&](VkDynamicState state) { return is_dynamic(*pipeline_, state); };
    for (const auto& [state, type, offset] : ignored_pointers)
        if (type == node.sType && has(state)) member_at<const void*>(node, offset) = nullptr;
    if (node.sType == VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO &&
        has(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) && has(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT) &&
        (has(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) || has(VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT)))
        member_at<VkPipelineColorBlendStateCreateInfo>(node, 0).pAttachments = nullptr;
    if (node.sType == VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO && !uses_colour_formats_) {
        member_at<VkPipelineRenderingCreateInfo>(node, 0).colorAttachmentCount = 0;
    }
}

// Completes the copy of a structure that the registry's simple arrays do not describe. False for one that we cannot.
bool SavedInfo::copy_specially(VkBaseOutStructure& node) {
    if (node.sType == VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO) {
        auto& state = member_at<VkPipelineMultisampleStateCreateInfo>(node, 0);
        state.pSampleMask = copy(state.pSampleMask, state.rasterizationSamples == VK_SAMPLE_COUNT_64_BIT ? 2 : 1);
    } else if (node.sType == VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO) {
        auto& module = member_at<VkShaderModuleCreateInfo>(node, 0);
        module.pCode = copy(module.pCode, module.codeSize / 4);
    } else if (node.sType == VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR) {
        auto& linked = member_at<VkPipelineLibraryCreateInfoKHR>(node, 0);
        linked.pLibraries = copy(linked.pLibraries, linked.libraryCount);
        for (VkPipeline library : std::span(linked.pLibraries, linked.libraryCount))
            keep(device_.next.DestroyPipeline, library);
    } else {
        return false;
    }
    return true;
}

const void* SavedInfo::copy_chain(const void* head) {
    VkBaseOutStructure first{};
    VkBaseOutStructure* last = &first;
    for (const auto* from = static_cast<const VkBaseInStructure*>(head); from; from = from->pNext) {
        if (std::ranges::count(passing_structures, from->sType) != 0) continue;
        const Layout* const layout = layout_of(from->sType);
        if (!layout) fail("its structure of type {} is newer than the layer", static_cast<int>(from->sType));
        last = last->pNext = static_cast<VkBaseOutStructure*>(copy_bytes(from, layout->size));
        last->pNext = nullptr;
        forget_ignored(*last);
        if (layout->is_opaque && !copy_specially(*last))
            fail("its structure of type {} cannot be copied", static_cast<int>(from->sType));
        for (const auto& [pointer_offset, count_offset, element_size] : layout->arrays) {
            if (element_size == 0) break;
            const size_t count = count_offset == Layout::Array::single ? 1 : member_at<uint32_t>(*last, count_offset);
            const void*& pointer = member_at<const void*>(*last, pointer_offset);
            pointer = copy_bytes(pointer, count * element_size);
        }
    }
    return first.pNext;
}

const VkSpecializationInfo* SavedInfo::copy_specialization(const VkSpecializationInfo* from) {
    VkSpecializationInfo* const info = copy(from);
    if (!info) return nullptr;
    info->pMapEntries = copy(info->pMapEntries, info->mapEntryCount);
    info->pData = copy_bytes(info->pData, info->dataSize);
    return info;
}

const StageInfo* SavedInfo::copy_stages(std::span<const StageInfo> given, std::span<const StageCode> codes) {
    StageInfo* const stages = copy(given.data(), given.size());
    for (size_t index = 0; index < given.size(); ++index) {
        StageInfo& stage = stages[index];
        Chain chain(stage.pNext);
        if (codes[index].guest) {
            remove_guest_code(chain);
            stage.module = VK_NULL_HANDLE;
        }
        keep(device_.next.DestroyShaderModule, stage.module);
        stage.pNext = copy_chain(chain.head());
        stage.pName = copy_text(stage.pName);
        stage.pSpecializationInfo = copy_specialization(stage.pSpecializationInfo);
    }
    return stages;
}

VkGraphicsPipelineCreateInfo SavedInfo::save(const VkGraphicsPipelineCreateInfo& given,
                                             std::span<const StageCode> codes, const FixedState& fixed) {
    const VkFlags parts = parts_of(given);
    const bool has_vertices = parts & part::vertex_input && !(fixed.stages & VK_SHADER_STAGE_MESH_BIT_EXT);
    const bool has_geometry = parts & part::pre_rasterization;
    const bool has_fragments = parts & part::fragment_shader && !fixed.discards;
    const bool has_output = parts & part::fragment_output && !fixed.discards;
    // A fragment shader's library without a render pass does not know its attachments, so it has to have depth state.
    const Subpass attachments =
        has_output || (has_fragments && given.renderPass) ? attachments_of(device_, given) : Subpass{{}, true};
    pipeline_ = &given;
    uses_colour_formats_ = has_output && !given.renderPass;

    VkGraphicsPipelineCreateInfo info = given;
    const auto save_if = [&]<class State>(const State*& state, bool is_valid) {
        state = is_valid ? static_cast<const State*>(copy_chain(state)) : nullptr;
    };
    save_if(info.pNext, true);
    save_if(info.pVertexInputState, has_vertices && !fixed.has_dynamic_attributes);
    save_if(info.pInputAssemblyState, has_vertices);
    save_if(info.pTessellationState, has_geometry && fixed.stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT);
    save_if(info.pViewportState, has_geometry && !fixed.discards);
    save_if(info.pRasterizationState, has_geometry);
    save_if(info.pMultisampleState, has_fragments || has_output);
    save_if(info.pDepthStencilState, has_fragments && attachments.has_depth_or_stencil);
    const bool uses_colours =
        given.renderPass ? std::ranges::any_of(attachments.colours, std::identity()) : !attachments.colours.empty();
    save_if(info.pColorBlendState, has_output && uses_colours);
    save_if(info.pDynamicState, true);
    info.stageCount = size32(stages_of(given));
    info.pStages = copy_stages(stages_of(given), codes);
    keep(device_.next.DestroyPipelineLayout, info.layout);
    keep(device_.next.DestroyRenderPass, info.renderPass);
    pipeline_ = nullptr;

    // A variant has no base, and cannot be done without.
    constexpr VkFlags dropped =
        VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    info.flags &= ~dropped;
    if (const auto* wide = find_in<VkPipelineCreateFlags2CreateInfoKHR>(
            info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR))
        const_cast<VkFlags64&>(wide->flags) &= ~VkFlags64{dropped};
    info.basePipelineHandle = VK_NULL_HANDLE;
    info.basePipelineIndex = -1;
    return info;
}

VkShaderCreateInfoEXT SavedInfo::save(const VkShaderCreateInfoEXT& given) {
    VkShaderCreateInfoEXT info = given;
    info.pNext = copy_chain(info.pNext);
    info.pCode = nullptr;
    info.pName = copy_text(info.pName);
    info.pSetLayouts = copy(info.pSetLayouts, info.setLayoutCount);
    for (VkDescriptorSetLayout layout : std::span(info.pSetLayouts, info.pSetLayouts ? info.setLayoutCount : 0))
        keep(device_.next.DestroyDescriptorSetLayout, layout);
    info.pPushConstantRanges = copy(info.pPushConstantRanges, info.pushConstantRangeCount);
    info.pSpecializationInfo = copy_specialization(info.pSpecializationInfo);
    return info;
}

}  // namespace dragoman
