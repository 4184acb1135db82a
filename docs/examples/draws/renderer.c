#include "renderer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint8_t* guest_memory;
DragomanTarget* target;

static const VkFormat pixel_format = VK_FORMAT_R8G8B8A8_UNORM;
static VkInstance instance;
static VkPhysicalDevice physical;
static VkDevice device;
static VkBuffer buffer; /* the guest's memory, and after it the pixel */
static VkImage image;
static VkImageView view;
static VkDeviceMemory memories[2];
static VkCommandPool pool;

/* A variant is one pointer for as long as its program is open, so those of the stages are the key. A real emulator adds
 * the vertex layout and the rest of the fixed function. */
static struct Pipeline {
    const DragomanShader* stages[2];
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline handle;
} pipelines[most_items];
static uint32_t pipeline_count;

static void require(int condition, const char* problem) {
    if (condition) return;
    fprintf(stderr, "%s\n", problem);
    exit(1);
}

static void check(VkResult result) { require(result >= 0, "a Vulkan call failed"); }

static void create_device(void) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                           .pQueuePriorities = &priority};
    const VkPhysicalDeviceVulkan13Features features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                       .dynamicRendering = VK_TRUE};
    const char* const extension = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
    const VkDeviceCreateInfo ours = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     &features,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = 1,
                                     .ppEnabledExtensionNames = &extension};
    /* Dragoman looks at the device once, and adds the features that translated code may need to our own. */
    const DragomanDeviceInfo info = {sizeof info, vkGetInstanceProcAddr, instance, VK_API_VERSION_1_3, physical,
                                     &ours,       .add_features = 1};
    require(dragoman_create_device_target(&info, &target) == DRAGOMAN_SUCCESS, "Dragoman cannot use the device");
    check(vkCreateDevice(physical, dragoman_get_device_create_info(target), NULL, &device));
}

static VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags wanted) {
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
    uint32_t kind = 0;
    while (!(needs.memoryTypeBits >> kind & 1) || (kinds.memoryTypes[kind].propertyFlags & wanted) != wanted) ++kind;
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, kind};
    VkDeviceMemory memory;
    check(vkAllocateMemory(device, &info, NULL, &memory));
    return memory;
}

static void create_resources(void) {
    VkMemoryRequirements needs;
    const VkBufferCreateInfo buffer_info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = memory_size + 4,
        .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    check(vkCreateBuffer(device, &buffer_info, NULL, &buffer));
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    memories[0] = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(vkBindBufferMemory(device, buffer, memories[0], 0));
    check(vkMapMemory(device, memories[0], 0, VK_WHOLE_SIZE, 0, (void**)&guest_memory));
    memset(guest_memory, 0, memory_size);

    const VkImageCreateInfo image_info = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = pixel_format,
        .extent = {1, 1, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    check(vkCreateImage(device, &image_info, NULL, &image));
    vkGetImageMemoryRequirements(device, image, &needs);
    check(vkBindImageMemory(device, image, memories[1] = allocate(needs, 0), 0));
    const VkImageViewCreateInfo view_info = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image,
                                             .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = pixel_format,
                                             .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    check(vkCreateImageView(device, &view_info, NULL, &view));
}

void open_renderer(void) {
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    check(vkCreateInstance(&info, NULL, &instance));
    uint32_t count = 1;
    check(vkEnumeratePhysicalDevices(instance, &count, &physical));
    require(count == 1, "there is no Vulkan device");
    create_device();
    create_resources();
    const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    check(vkCreateCommandPool(device, &pool_info, NULL, &pool));
}

uint32_t read_guest_memory(void* user, DragomanPurpose purpose, uint64_t address, void* bytes, size_t size) {
    (void)user, (void)purpose;
    if (address > memory_size || size > memory_size - address) return 0;
    memcpy(bytes, guest_memory + address, size);
    return 1;
}

const DragomanShader* variant_of(DragomanProgram* program, const DragomanReader* reader) {
    const DragomanShader* shader;
    const DragomanResult result = dragoman_find_variant(program, reader, &shader);
    require(result == DRAGOMAN_SUCCESS, shader ? shader->error : dragoman_get_error());
    return shader;
}

static void create_layout(const Draw* draw, struct Pipeline* pipeline) {
    VkDescriptorSetLayoutBinding bindings[most_items];
    for (uint32_t n = 0; n < draw->buffer_count; ++n) {
        const DragomanDescriptor* descriptor = &draw->buffers[n].descriptor;
        bindings[n] = (VkDescriptorSetLayoutBinding){descriptor->binding, (VkDescriptorType)descriptor->type, 1,
                                                     VK_SHADER_STAGE_ALL_GRAPHICS, NULL};
    }
    const VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
                                                 VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
                                                 draw->buffer_count, bindings};
    check(vkCreateDescriptorSetLayout(device, &set, NULL, &pipeline->set_layout));
    const VkPushConstantRange push = {VK_SHADER_STAGE_ALL_GRAPHICS, 0, push_size};
    const VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &pipeline->set_layout, 1, &push};
    check(vkCreatePipelineLayout(device, &layout, NULL, &pipeline->layout));
}

static void create_pipeline(const Draw* draw, struct Pipeline* pipeline) {
    VkPipelineShaderStageCreateInfo stages[2];
    for (int n = 0; n < 2; ++n) {
        const DragomanShader* shader = pipeline->stages[n] = draw->stages[n];
        const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, shader->spirv_size,
                                               shader->spirv};
        stages[n] = (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                      .stage = (VkShaderStageFlagBits)shader->entry_points[0]->stage,
                                                      .pName = "main"};
        check(vkCreateShaderModule(device, &code, NULL, &stages[n].module));
    }
    VkVertexInputBindingDescription streams[most_items];
    VkVertexInputAttributeDescription attributes[most_items];
    for (uint32_t n = 0; n < draw->attribute_count; ++n) {
        streams[n] = (VkVertexInputBindingDescription){n, draw->attributes[n].stride, VK_VERTEX_INPUT_RATE_VERTEX};
        attributes[n] =
            (VkVertexInputAttributeDescription){draw->attributes[n].location, n, draw->attributes[n].format, 0};
    }
    const VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        &(VkPipelineRenderingCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1,
                                         .pColorAttachmentFormats = &pixel_format},
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, NULL, 0,
                                                    draw->attribute_count, streams, draw->attribute_count, attributes},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, NULL, 0, 1,
                                                 &(VkViewport){0, 0, 1, 1, 0, 1}, 1, &(VkRect2D){{0, 0}, {1, 1}}},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                      .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
                .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}},
        .layout = pipeline->layout};
    check(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline->handle));
    for (int n = 0; n < 2; ++n) vkDestroyShaderModule(device, stages[n].module, NULL);
}

static const struct Pipeline* pipeline_for(const Draw* draw) {
    for (uint32_t n = 0; n < pipeline_count; ++n)
        if (pipelines[n].stages[0] == draw->stages[0] && pipelines[n].stages[1] == draw->stages[1])
            return &pipelines[n];
    require(pipeline_count < most_items, "this example keeps 16 pipelines");
    struct Pipeline* pipeline = &pipelines[pipeline_count++];
    create_layout(draw, pipeline);
    create_pipeline(draw, pipeline);
    return pipeline;
}

static void bind(VkCommandBuffer commands, const Draw* draw) {
    const struct Pipeline* pipeline = pipeline_for(draw);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->handle);
    vkCmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_ALL_GRAPHICS, 0, push_size, draw->push);
    const PFN_vkCmdPushDescriptorSetKHR push =
        (PFN_vkCmdPushDescriptorSetKHR)vkGetDeviceProcAddr(device, "vkCmdPushDescriptorSetKHR");
    for (uint32_t n = 0; n < draw->buffer_count; ++n) {
        /* The shader adds what is rounded off here, which dragoman_fill_values() has told it. */
        const uint64_t rest = draw->buffers[n].address % buffer_alignment;
        const VkDescriptorBufferInfo range = {buffer, draw->buffers[n].address - rest, draw->buffers[n].size + rest};
        const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                            .dstBinding = draw->buffers[n].descriptor.binding, .descriptorCount = 1,
                                            .descriptorType = (VkDescriptorType)draw->buffers[n].descriptor.type,
                                            .pBufferInfo = &range};
        push(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->layout, 0, 1, &write);
    }
    for (uint32_t n = 0; n < draw->attribute_count; ++n)
        vkCmdBindVertexBuffers(commands, n, 1, &buffer, &draw->attributes[n].address);
}

static void wait_for_all(VkCommandBuffer commands, VkImageLayout layout) {
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, any, any};
    const VkImageMemoryBarrier pixel = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        NULL,
                                        any,
                                        any,
                                        layout,
                                        VK_IMAGE_LAYOUT_GENERAL,
                                        .image = image,
                                        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, NULL, 1,
                         &pixel);
}

void submit(const Draw* draw) {
    VkCommandBuffer commands;
    const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
                                             .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(device, &one, &commands));
    check(vkBeginCommandBuffer(commands,
                               &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    wait_for_all(commands, VK_IMAGE_LAYOUT_UNDEFINED);
    const VkRenderingAttachmentInfo colour = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL, view,
                                              VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    vkCmdBeginRendering(
        commands, &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = {{0, 0}, {1, 1}}, .layerCount = 1,
                                     .colorAttachmentCount = 1, .pColorAttachments = &colour});
    bind(commands, draw);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    wait_for_all(commands, VK_IMAGE_LAYOUT_GENERAL);
    const VkBufferImageCopy copy = {memory_size, .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                    .imageExtent = {1, 1, 1}};
    vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, buffer, 1, &copy);
    wait_for_all(commands, VK_IMAGE_LAYOUT_GENERAL);
    check(vkEndCommandBuffer(commands));

    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    check(vkQueueSubmit(
        queue, 1, &(VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands},
        VK_NULL_HANDLE));
    check(vkQueueWaitIdle(queue));
    vkFreeCommandBuffers(device, pool, 1, &commands);
    const uint8_t* pixel = guest_memory + memory_size;
    printf("pixel %u %u %u %u, pipelines %u\n", pixel[0], pixel[1], pixel[2], pixel[3], pipeline_count);
}

void close_renderer(void) {
    for (uint32_t n = 0; n < pipeline_count; ++n) {
        vkDestroyPipeline(device, pipelines[n].handle, NULL);
        vkDestroyPipelineLayout(device, pipelines[n].layout, NULL);
        vkDestroyDescriptorSetLayout(device, pipelines[n].set_layout, NULL);
    }
    vkDestroyCommandPool(device, pool, NULL);
    vkDestroyImageView(device, view, NULL);
    vkDestroyImage(device, image, NULL);
    vkDestroyBuffer(device, buffer, NULL);
    for (int n = 0; n < 2; ++n) vkFreeMemory(device, memories[n], NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    dragoman_destroy_target(target);
}
