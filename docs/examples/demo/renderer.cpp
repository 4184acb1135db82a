#include "renderer.hpp"

#include <array>
#include <cstring>
#include <stdexcept>

namespace {

constexpr VkFormat picture_format = VK_FORMAT_R8G8B8A8_UNORM;
constexpr std::array<uint32_t, 32> push_constants{};  // GCN's user registers; ours only hold a first vertex of 0

void check(VkResult result) {
    if (result < 0) throw std::runtime_error("a Vulkan call failed with error " + std::to_string(result));
}

}  // namespace

Renderer::Renderer(std::function<void(const VkDebugUtilsMessengerCallbackDataEXT&)> listener)
    : listener_(std::move(listener)) {
    const char* const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .enabledExtensionCount = 1,
                                        .ppEnabledExtensionNames = &extension};
    check(vkCreateInstance(&instance, nullptr, &instance_));
    const VkDebugUtilsMessengerCreateInfoEXT messenger{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
        .pfnUserCallback =
            [](auto, auto, const VkDebugUtilsMessengerCallbackDataEXT* message, void* self) {
                static_cast<Renderer*>(self)->listener_(*message);
                return VK_FALSE;
            },
        .pUserData = this};
    check(reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
        instance_, "vkCreateDebugUtilsMessengerEXT"))(instance_, &messenger, nullptr, &messenger_));

    uint32_t count = 1;
    check(vkEnumeratePhysicalDevices(instance_, &count, &physical_));
    if (count == 0) throw std::runtime_error("there is no Vulkan device");
    std::array<VkQueueFamilyProperties, 16> families{};
    count = families.size();
    vkGetPhysicalDeviceQueueFamilyProperties(physical_, &count, families.data());
    while (!(families.at(queue_family_).queueFlags & VK_QUEUE_GRAPHICS_BIT)) ++queue_family_;
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = queue_family_,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkPhysicalDeviceFeatures features{.tessellationShader = can_tessellate()};
    const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue,
                                    .pEnabledFeatures = &features};
    check(vkCreateDevice(physical_, &device, nullptr, &device_));
}

Renderer::~Renderer() {
    for (; !cleanup_.empty(); cleanup_.pop_back()) cleanup_.back()();
    vkDestroyDevice(device_, nullptr);
    reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance_, "vkDestroyDebugUtilsMessengerEXT"))(instance_, messenger_, nullptr);
    vkDestroyInstance(instance_, nullptr);
}

std::string Renderer::device_name() const {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical_, &properties);
    return properties.deviceName;
}

bool Renderer::can_tessellate() const {
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceFeatures(physical_, &features);
    return features.tessellationShader;
}

template <class Handle, class Info>
Handle Renderer::make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                      void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                      const std::type_identity_t<Info>& info) {
    Handle handle{};
    check(create(device_, &info, nullptr, &handle));
    cleanup_.emplace_back([this, destroy, handle] { destroy(device_, handle, nullptr); });
    return handle;
}

VkPipeline Renderer::make_pipeline(const Drawing& drawing, VkPipelineLayout layout, VkRenderPass pass) {
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    for (const auto& [stage, code] : drawing.code) {
        // This is all it takes: the guest's bytes go where SPIR-V would.
        VkShaderModule module = make(
            vkCreateShaderModule, vkDestroyShaderModule,
            {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = 4 * code.size(), .pCode = code.data()});
        stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                          .stage = stage,
                          .module = module,
                          .pName = "main"});
    }

    const VkVertexInputBindingDescription stream{.stride = 2 * sizeof(float)};
    const VkVertexInputAttributeDescription position{.format = VK_FORMAT_R32G32_SFLOAT};
    const uint32_t inputs = drawing.storage_buffers_only ? 0 : 1;
    const VkPipelineVertexInputStateCreateInfo input{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, inputs, &stream, inputs, &position};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = drawing.patches ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineTessellationStateCreateInfo patch{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 1};
    const auto side = static_cast<float>(drawing.size);
    const VkViewport viewport{.width = side, .height = side, .maxDepth = 1};
    const VkRect2D scissor{.extent = {drawing.size, drawing.size}};
    const VkPipelineViewportStateCreateInfo view{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendAttachmentState rgba{.colorWriteMask = 0xF};
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1, .pAttachments = &rgba};
    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .stageCount = static_cast<uint32_t>(stages.size()),
                                            .pStages = stages.data(),
                                            .pVertexInputState = &input,
                                            .pInputAssemblyState = &assembly,
                                            .pTessellationState = &patch,
                                            .pViewportState = &view,
                                            .pRasterizationState = &raster,
                                            .pMultisampleState = &samples,
                                            .pColorBlendState = &blend,
                                            .layout = layout,
                                            .renderPass = pass};
    VkPipeline pipeline{};
    check(vkCreateGraphicsPipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    cleanup_.emplace_back([this, pipeline] { vkDestroyPipeline(device_, pipeline, nullptr); });
    return pipeline;
}

std::vector<uint8_t> Renderer::draw(const Drawing& drawing) {
    constexpr std::array<float, 6> triangle{-1, -1, 3, -1, -1, 3};
    const size_t picture_bytes = size_t{4} * drawing.size * drawing.size;
    const Buffer vertices = make_buffer(sizeof triangle, triangle.data());
    const Buffer parameters = make_buffer(drawing.parameters.size_bytes(), drawing.parameters.data());
    const Buffer picture = make_buffer(picture_bytes, nullptr);

    const VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    std::array<VkDescriptorSetLayout, 2> set_layouts{};
    const std::array sets{make_set(640, storage, vertices.handle, set_layouts[0]),
                          make_set(0, drawing.storage_buffers_only ? storage : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                   parameters.handle, set_layouts[1])};
    const VkPushConstantRange range{VK_SHADER_STAGE_ALL_GRAPHICS, 0, sizeof push_constants};
    VkPipelineLayout layout =
        make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
             {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 2, set_layouts.data(), 1, &range});
    VkRenderPass pass = make_render_pass();
    VkPipeline pipeline = make_pipeline(drawing, layout, pass);

    VkImage image = make_image(drawing.size);
    VkImageView view = make(vkCreateImageView, vkDestroyImageView,
                            {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                             .image = image,
                             .viewType = VK_IMAGE_VIEW_TYPE_2D,
                             .format = picture_format,
                             .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}});
    VkFramebuffer target =
        make(vkCreateFramebuffer, vkDestroyFramebuffer,
             {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 1, &view, drawing.size, drawing.size, 1});

    submit([&](VkCommandBuffer commands) {
        const VkClearValue night{{{0.05F, 0.04F, 0.09F, 1}}};
        const VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                          .renderPass = pass,
                                          .framebuffer = target,
                                          .renderArea = {{}, {drawing.size, drawing.size}},
                                          .clearValueCount = 1,
                                          .pClearValues = &night};
        const VkDeviceSize start = 0;
        vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 2, sets.data(), 0, nullptr);
        vkCmdPushConstants(commands, layout, range.stageFlags, 0, range.size, push_constants.data());
        vkCmdBindVertexBuffers(commands, 0, 1, &vertices.handle, &start);
        vkCmdDraw(commands, drawing.patches ? drawing.patches : 3, 1, 0, 0);
        vkCmdEndRenderPass(commands);

        const VkBufferImageCopy all{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                    .imageExtent = {drawing.size, drawing.size, 1}};
        vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, picture.handle, 1, &all);
        const VkMemoryBarrier copied{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                     VK_ACCESS_HOST_READ_BIT};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &copied, 0,
                             nullptr, 0, nullptr);
    });
    return {picture.bytes, picture.bytes + picture_bytes};
}

VkDeviceMemory Renderer::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted) {
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(physical_, &kinds);
    uint32_t kind = 0;
    while (!(needs.memoryTypeBits >> kind & 1) || (kinds.memoryTypes[kind].propertyFlags & wanted) != wanted) ++kind;
    return make(vkAllocateMemory, vkFreeMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, kind});
}

Renderer::Buffer Renderer::make_buffer(size_t size, const void* contents) {
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                     VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    VkBuffer buffer = make(vkCreateBuffer, vkDestroyBuffer,
                           {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage});
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_, buffer, &needs);
    VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(vkBindBufferMemory(device_, buffer, memory, 0));
    void* bytes = nullptr;
    check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &bytes));
    if (contents) std::memcpy(bytes, contents, size);
    return {buffer, static_cast<uint8_t*>(bytes)};
}

VkImage Renderer::make_image(uint32_t size) {
    VkImage image = make(vkCreateImage, vkDestroyImage,
                         {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                          .imageType = VK_IMAGE_TYPE_2D,
                          .format = picture_format,
                          .extent = {size, size, 1},
                          .mipLevels = 1,
                          .arrayLayers = 1,
                          .samples = VK_SAMPLE_COUNT_1_BIT,
                          .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT});
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device_, image, &needs);
    check(vkBindImageMemory(device_, image, allocate(needs, 0), 0));
    return image;
}

VkRenderPass Renderer::make_render_pass() {
    const VkAttachmentDescription attachment{.format = picture_format,
                                             .samples = VK_SAMPLE_COUNT_1_BIT,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                             .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                             .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
    const VkAttachmentReference colour{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &colour};
    const VkSubpassDependency then_copy{0,
                                        VK_SUBPASS_EXTERNAL,
                                        VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                        VK_PIPELINE_STAGE_TRANSFER_BIT,
                                        VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                        VK_ACCESS_TRANSFER_READ_BIT};
    return make(vkCreateRenderPass, vkDestroyRenderPass,
                {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &attachment, 1, &subpass, 1, &then_copy});
}

VkDescriptorSet Renderer::make_set(uint32_t binding, VkDescriptorType type, VkBuffer buffer,
                                   VkDescriptorSetLayout& layout) {
    const VkDescriptorSetLayoutBinding only{binding, type, 1, VK_SHADER_STAGE_ALL_GRAPHICS};
    layout = make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                  {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &only});
    const VkDescriptorPoolSize size{type, 1};
    VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                 {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size});
    const VkDescriptorSetAllocateInfo one{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1, &layout};
    VkDescriptorSet set{};
    check(vkAllocateDescriptorSets(device_, &one, &set));
    const VkDescriptorBufferInfo whole{buffer, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, binding, 0, 1, type, nullptr, &whole};
    vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
    return set;
}

void Renderer::submit(const std::function<void(VkCommandBuffer)>& record) {
    VkCommandPool pool = make(vkCreateCommandPool, vkDestroyCommandPool,
                              {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, queue_family_});
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                          VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands{};
    check(vkAllocateCommandBuffers(device_, &one, &commands));
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &begin));
    record(commands);
    check(vkEndCommandBuffer(commands));
    VkQueue queue{};
    vkGetDeviceQueue(device_, queue_family_, 0, &queue);
    const VkSubmitInfo work{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check(vkQueueSubmit(queue, 1, &work, VK_NULL_HANDLE));
    check(vkQueueWaitIdle(queue));
}
