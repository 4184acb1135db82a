#include "ways.hpp"

#include <algorithm>

namespace dragoman::test {
namespace {

constexpr VkPushConstantRange push_range{VK_SHADER_STAGE_ALL, 0, 128};
constexpr const char* local_read = "VK_KHR_dynamic_rendering_local_read";

bool has_objects(Way way) { return way >= Way::shader_objects; }
bool has_libraries(Way way) { return way >= Way::libraries && way <= Way::nested_libraries; }
bool is_dynamic(Way way) { return way == Way::dynamic || way == Way::dynamic_libraries; }

// Vulkan ignores some pointers, and applications leave anything in them.
template <class T>
const T* const garbage = reinterpret_cast<const T*>(uintptr_t{64});

}  // namespace

bool is_possible(Way way) {
    if (has_objects(way)) return gpu().has("VK_EXT_shader_object");
    return (!has_libraries(way) || gpu().has(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME)) &&
           (!is_dynamic(way) || gpu().has(VK_EXT_VERTEX_INPUT_DYNAMIC_STATE_EXTENSION_NAME));
}

Gpu::Options options_for(Way way) {
    struct OneFeature {
        VkStructureType type;
        const void* next = nullptr;
        VkBool32 is_on = VK_TRUE;
    };
    std::vector<const char*> extensions;
    std::vector<OneFeature> features{{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES}};
    const auto add = [&](const char* extension, VkStructureType type) {
        extensions.push_back(extension);
        features.push_back({type});
    };
    if (has_objects(way)) add("VK_EXT_shader_object", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT);
    if (gpu().has(local_read)) add(local_read, VkStructureType(1000232000));
    if (is_dynamic(way))
        add(VK_EXT_VERTEX_INPUT_DYNAMIC_STATE_EXTENSION_NAME,
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT);
    if (is_dynamic(way) && gpu().has(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME))
        extensions.push_back(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME);
    if (has_libraries(way)) {
        extensions.push_back(VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME);
        add(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME,
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT);
    }
    return {.device = [=](VkDeviceCreateInfo& info) mutable {
        static constexpr VkPhysicalDeviceFeatures stages{.geometryShader = VK_TRUE, .tessellationShader = VK_TRUE};
        for (OneFeature& feature : features) feature.next = std::exchange(info.pNext, &feature);
        info.pEnabledFeatures = &stages;
        info.enabledExtensionCount = size32(extensions);
        info.ppEnabledExtensionNames = extensions.data();
    }};
}

void Scene::attribute(uint32_t location, VkFormat format, Bytes data, bool per_instance) {
    attributes_[location] = {location, format, per_instance, job.buffer(data).handle, 0, texel_size(format)};
}

VkPipeline Scene::link(VkGraphicsPipelineCreateInfo whole) {
    const auto create = [&](VkGraphicsPipelineCreateInfo info, bool is_library) {
        VkPipeline pipeline{};
        info.flags = is_library ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0;
        gpu_.check(vkCreateGraphicsPipelines(gpu_.device, nullptr, 1, &info, nullptr, &pipeline));
        if (is_library) job.at_end([this, pipeline] { vkDestroyPipeline(gpu_.device, pipeline, nullptr); });
        return pipeline;
    };
    const auto join = [&](std::span<const VkPipeline> parts, bool is_library) {
        const VkPipelineLibraryCreateInfoKHR list{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr,
                                                  size32(parts), parts.data()};
        return create({.sType = whole.sType, .pNext = &list, .layout = whole.layout}, is_library);
    };
    // Vertex input, the stages before rasterization, the fragment shader, and its output.
    std::array<VkPipeline, 4> parts{};
    for (uint32_t part = 0; part < parts.size(); ++part) {
        const VkGraphicsPipelineLibraryCreateInfoEXT which{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
                                                           part == 3 ? const_cast<void*>(whole.pNext) : nullptr,
                                                           1U << part};
        VkGraphicsPipelineCreateInfo info = whole;
        info.pNext = &which;
        info.stageCount = part == 1 ? whole.stageCount - 1 : part == 2;
        info.pStages = part == 1 ? whole.pStages : part == 2 ? &whole.pStages[whole.stageCount - 1] : nullptr;
        if (part != 0) info.pVertexInputState = nullptr;
        if (part != 3) info.pColorBlendState = nullptr;
        parts[part] = create(info, true);
    }
    if (way_ != Way::nested_libraries) return join(parts, false);
    return join(std::array{parts[0], join(std::span(parts).subspan(1, 2), true), parts[3]}, false);
}

VkPipeline Scene::create_pipeline(VkGraphicsPipelineCreateInfo info) {
    area_ = *info.pViewportState->pScissors;
    targets_ = info.pColorBlendState->attachmentCount;
    Job passing(gpu_);
    const VkPipelineLayoutCreateInfo layout{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 0, nullptr, 1, &push_range};
    info.layout = (has_libraries(way_) ? job : passing).make(vkCreatePipelineLayout, vkDestroyPipelineLayout, layout);
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    for (const auto& [stage, code] : codes_) {
        VkShaderModule module{};
        gpu_.check(gpu_.create_module(code, module));
        passing.at_end([this, module] { vkDestroyShaderModule(gpu_.device, module, nullptr); });
        stages.push_back(
            {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, flag_of(stage), module, "main"});
    }
    info.stageCount = size32(stages);
    info.pStages = stages.data();
    const VkRenderingAttachmentLocationInfoKHR moved{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO_KHR,
                                                     info.pNext, size32(locations), locations.data()};
    if (!locations.empty()) info.pNext = &moved;
    const std::array states{VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY,
                            VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                                                   size32(states), states.data()};
    VkPipelineViewportStateCreateInfo view = *info.pViewportState;
    if (is_dynamic(way_)) {
        info.pDynamicState = &dynamic;
        info.pVertexInputState = nullptr;
        view.pScissors = garbage<VkRect2D>;
        info.pViewportState = &view;
    }
    if (has_libraries(way_)) return link(info);
    VkPipeline pipeline{};
    gpu_.check(vkCreateGraphicsPipelines(gpu_.device, nullptr, 1, &info, nullptr, &pipeline));
    return pipeline;
}

void Scene::create_shader_objects() {
    const auto create = gpu_.function<PFN_vkCreateShadersEXT>("vkCreateShadersEXT");
    const auto destroy = gpu_.function<PFN_vkDestroyShaderEXT>("vkDestroyShaderEXT");
    const auto save = gpu_.function<PFN_vkGetShaderBinaryDataEXT>("vkGetShaderBinaryDataEXT");
    Job passing(gpu_);
    VkDescriptorSetLayout set = passing.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                             {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO});
    std::vector<VkShaderCreateInfoEXT> infos;
    for (const auto& [stage, code] : codes_) {
        if (!infos.empty()) infos.back().nextStage = flag_of(stage);
        const VkFlags flags = way_ == Way::linked_shader_objects ? VkFlags{VK_SHADER_CREATE_LINK_STAGE_BIT_EXT} : 0;
        infos.push_back({VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT, nullptr, flags, flag_of(stage), 0,
                         VK_SHADER_CODE_TYPE_SPIRV_EXT, code.size(), code.data(), "main", 1, &set, 1, &push_range});
    }
    std::vector<VkShaderEXT> shaders(infos.size());
    gpu_.check(create(gpu_.device, size32(infos), infos.data(), nullptr, shaders.data()));
    for (size_t index = 0; index < infos.size(); ++index) {
        VkShaderCreateInfoEXT& info = infos[index];
        VkShaderEXT& shader = shaders[index];
        if (way_ == Way::shader_binaries) {
            gpu_.check(save(gpu_.device, shader, &info.codeSize, nullptr));
            Blob binary(info.codeSize);
            gpu_.check(save(gpu_.device, shader, &info.codeSize, binary.data()));
            destroy(gpu_.device, shader, nullptr);
            info.codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
            info.pCode = binary.data();
            gpu_.check(create(gpu_.device, 1, &info, nullptr, &shader));
        }
        objects_[info.stage] = shader;
        job.at_end([this, destroy, shader] { destroy(gpu_.device, shader, nullptr); });
    }
}

void Scene::bind_shader_objects(VkCommandBuffer commands) const {
    const auto call = [&]<class... Arguments>(const char* name, Arguments... arguments) {
        gpu_.function<void (*)(VkCommandBuffer, Arguments...)>(name)(commands, arguments...);
    };
    for (const Stage each : {Stage::vertex, Stage::tess_control, Stage::tess_eval, Stage::geometry, Stage::fragment}) {
        const VkShaderStageFlagBits stage = flag_of(each);
        call("vkCmdBindShadersEXT", 1U, &stage, objects_.contains(stage) ? &objects_.at(stage) : nullptr);
    }
    const VkViewport viewport{0, 0, static_cast<float>(area_.extent.width), static_cast<float>(area_.extent.height),
                              0, 1};
    vkCmdSetViewportWithCount(commands, 1, &viewport);
    vkCmdSetScissorWithCount(commands, 1, &area_);
    vkCmdSetLineWidth(commands, 1);
    for (const char* off :
         {"vkCmdSetRasterizerDiscardEnable", "vkCmdSetPrimitiveRestartEnable", "vkCmdSetCullMode", "vkCmdSetFrontFace",
          "vkCmdSetDepthTestEnable", "vkCmdSetDepthWriteEnable", "vkCmdSetDepthBiasEnable", "vkCmdSetStencilTestEnable",
          "vkCmdSetPolygonModeEXT", "vkCmdSetAlphaToCoverageEnableEXT", "vkCmdSetTessellationDomainOriginEXT"})
        call(off, 0U);
    call("vkCmdSetPatchControlPointsEXT", 3U);
    call("vkCmdSetRasterizationSamplesEXT", VK_SAMPLE_COUNT_1_BIT);
    const std::vector<uint32_t> zeros(targets_), all_channels(targets_, 15), all_samples{~0U};
    call("vkCmdSetSampleMaskEXT", VK_SAMPLE_COUNT_1_BIT, all_samples.data());
    call("vkCmdSetColorBlendEnableEXT", 0U, targets_, zeros.data());
    call("vkCmdSetColorWriteMaskEXT", 0U, targets_, all_channels.data());
}

void Scene::bind_attributes(VkCommandBuffer commands, bool sets_formats) const {
    std::vector<VkVertexInputBindingDescription2EXT> streams;
    std::vector<VkVertexInputAttributeDescription2EXT> inputs;
    for (const auto& [location, each] : attributes_) {
        const uint32_t stream = size32(streams);
        inputs.push_back(
            {VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, nullptr, location, stream, each.format});
        streams.push_back({VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT, nullptr, stream, each.stride,
                           each.per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX, 1});
        vkCmdBindVertexBuffers(commands, stream, 1, &each.buffer, &each.offset);
    }
    if (sets_formats)
        gpu_.function<PFN_vkCmdSetVertexInputEXT>("vkCmdSetVertexInputEXT")(commands, size32(streams), streams.data(),
                                                                            size32(inputs), inputs.data());
}

// A Job always binds a pipeline. Shader objects then take its place.
void Scene::draw(const Draw& what) {
    if (!pipeline_) {
        for (const auto& [location, each] : attributes_) job.attribute(each);
        job.create_graphics = [this](const VkGraphicsPipelineCreateInfo& info) { return create_pipeline(info); };
        pipeline_ = job.graphics_pipeline(what);
        if (has_objects(way_)) create_shader_objects();
    }
    job.render(*pipeline_, [&](VkCommandBuffer commands) {
        const bool sets_state = is_dynamic(way_) || has_objects(way_);
        if (has_objects(way_)) bind_shader_objects(commands);
        if (is_dynamic(way_)) vkCmdSetScissor(commands, 0, 1, &area_);
        if (sets_state) vkCmdSetPrimitiveTopology(commands, what.topology);
        bind_attributes(commands, sets_state);
        const VkRenderingAttachmentLocationInfoKHR moved{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO_KHR,
                                                         nullptr, size32(locations), locations.data()};
        if (!locations.empty())
            gpu_.function<PFN_vkCmdSetRenderingAttachmentLocationsKHR>("vkCmdSetRenderingAttachmentLocationsKHR")(
                commands, &moved);
        if (before_draw) before_draw(commands);
        vkCmdDraw(commands, what.vertices, what.instances, what.first_vertex, what.first_instance);
        if (after_draw) after_draw(commands);
    });
}

}  // namespace dragoman::test
