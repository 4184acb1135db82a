// statistics [NAME.vertex] SHADER [SET,BINDING,ELEMENT,TYPE...]
//
// Makes a pipeline of a compute shader, or of a vertex and a fragment shader, and prints what the driver's compiler
// says of the last. TYPE is a VkDescriptorType. Nothing runs, so a driver's null device will do.
#include <absl/strings/str_split.h>

#include <map>

#include "cache/files.hpp"
#include "support/gpu.hpp"

namespace dragoman::test {
namespace {

VkPipelineLayout make_layout(Gpu& gpu, std::span<const std::string> described) {
    std::array<std::map<uint32_t, VkDescriptorSetLayoutBinding>, 8> sets;
    for (const std::string& text : described) {
        const std::vector<std::string> fields = absl::StrSplit(text, ',');
        const auto number = [&](size_t index) { return static_cast<uint32_t>(std::stoul(fields.at(index))); };
        auto& binding = sets.at(number(0))[number(1)];
        binding = {number(1), VkDescriptorType(number(3)), std::max(binding.descriptorCount, number(2) + 1),
                   VK_SHADER_STAGE_ALL};
    }
    std::vector<VkDescriptorSetLayout> layouts;
    for (const auto& set : sets) {
        std::vector<VkDescriptorSetLayoutBinding> bindings;
        for (const auto& [number, binding] : set) bindings.push_back(binding);
        const VkDescriptorSetLayoutCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                                   size32(bindings), bindings.data()};
        gpu.check(vkCreateDescriptorSetLayout(gpu.device, &info, nullptr, &layouts.emplace_back()));
    }
    const VkPushConstantRange push{VK_SHADER_STAGE_ALL, 0, 128};
    const VkPipelineLayoutCreateInfo info{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, size32(layouts), layouts.data(), 1, &push};
    VkPipelineLayout layout{};
    gpu.check(vkCreatePipelineLayout(gpu.device, &info, nullptr, &layout));
    return layout;
}

VkPipelineShaderStageCreateInfo make_stage(Gpu& gpu, VkShaderStageFlagBits stage, const std::string& path) {
    VkShaderModule module{};
    gpu.check(gpu.create_module(read_file(path), module));
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, "main"};
}

VkPipeline make_compute(Gpu& gpu, const std::string& path, VkPipelineLayout layout) {
    const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr,
                                           VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
                                           make_stage(gpu, VK_SHADER_STAGE_COMPUTE_BIT, path), layout};
    VkPipeline pipeline{};
    gpu.check(vkCreateComputePipelines(gpu.device, nullptr, 1, &info, nullptr, &pipeline));
    return pipeline;
}

VkPipeline make_graphics(Gpu& gpu, std::span<const std::string> paths, VkPipelineLayout layout) {
    const std::array stages{make_stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, paths[0]),
                            make_stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, paths[1])};
    const VkVertexInputBindingDescription stream{0, 256};
    std::array<VkVertexInputAttributeDescription, 16> attributes{};
    for (uint32_t i = 0; i < attributes.size(); ++i) attributes[i] = {i, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 16 * i};
    const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                     nullptr,
                                                     0,
                                                     1,
                                                     &stream,
                                                     size32(attributes),
                                                     attributes.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                          nullptr, 0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkViewport viewport{0, 0, 64, 64, 0, 1};
    const VkRect2D area{{}, {64, 64}};
    const VkPipelineViewportStateCreateInfo view{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &area};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                       nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendAttachmentState write{.colorWriteMask = 15};
    const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = 1,
                                                    .pAttachments = &write};
    const VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
    const VkPipelineRenderingCreateInfo target{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1,
                                               &format};
    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .pNext = &target,
                                            .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
                                            .stageCount = size32(stages),
                                            .pStages = stages.data(),
                                            .pVertexInputState = &input,
                                            .pInputAssemblyState = &assembly,
                                            .pViewportState = &view,
                                            .pRasterizationState = &raster,
                                            .pMultisampleState = &samples,
                                            .pColorBlendState = &blend,
                                            .layout = layout};
    VkPipeline pipeline{};
    gpu.check(vkCreateGraphicsPipelines(gpu.device, nullptr, 1, &info, nullptr, &pipeline));
    return pipeline;
}

void print_statistics(Gpu& gpu, VkPipeline pipeline, uint32_t executable) {
    const VkPipelineExecutableInfoKHR which{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr, pipeline,
                                            executable};
    const auto get = gpu.function<PFN_vkGetPipelineExecutableStatisticsKHR>("vkGetPipelineExecutableStatisticsKHR");
    uint32_t count = 0;
    gpu.check(get(gpu.device, &which, &count, nullptr));
    std::vector statistics(count,
                           VkPipelineExecutableStatisticKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
    gpu.check(get(gpu.device, &which, &count, statistics.data()));
    for (const auto& statistic : statistics) fmt::print("{}\t{}\n", statistic.name, statistic.value.u64);
}

void run(std::span<const std::string> arguments) {
    VkPhysicalDeviceVulkan13Features rendering{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                               .dynamicRendering = VK_TRUE};
    const VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR features{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, &rendering, VK_TRUE};
    const char* const extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    Gpu gpu({.validate = false, .device = [&](VkDeviceCreateInfo& info) {
                 info.pNext = &features;
                 info.enabledExtensionCount = 1;
                 info.ppEnabledExtensionNames = &extension;
             }});
    const bool draws = arguments[0].ends_with(".vertex");
    VkPipelineLayout layout = make_layout(gpu, arguments.subspan(draws ? 2 : 1));
    print_statistics(gpu, draws ? make_graphics(gpu, arguments, layout) : make_compute(gpu, arguments[0], layout),
                     draws);
}

}  // namespace
}  // namespace dragoman::test

int main(int count, char** arguments) try {
    if (count < 2) return 2;
    dragoman::test::run(std::vector<std::string>(arguments + 1, arguments + count));
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
