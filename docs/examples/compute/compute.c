#include "compute.h"

#include <stdio.h>
#include <stdlib.h>

static void require(int condition, const char* problem) {
    if (condition) return;
    fprintf(stderr, "%s\n", problem);
    exit(1);
}

void check(VkResult result) {
    if (result < 0) fprintf(stderr, "error %d: ", result);
    require(result >= 0, "a Vulkan call failed");
}

uint32_t* read_code(const char* path, size_t* size) {
    FILE* file = fopen(path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0, "cannot read the shader");
    const size_t bytes = (size_t)ftell(file);
    rewind(file);
    *size = (bytes + 3) / 4 * 4;
    uint32_t* code = calloc(*size, 1);
    require(code && fread(code, 1, bytes, file) == bytes, "cannot read the shader");
    fclose(file);
    return code;
}

Gpu open_gpu(const char* extension, const void* features) {
    Gpu gpu = {0};
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    check(vkCreateInstance(&instance, NULL, &gpu.instance));
    uint32_t count = 1;
    check(vkEnumeratePhysicalDevices(gpu.instance, &count, &gpu.physical));
    require(count == 1, "there is no Vulkan device");
    VkQueueFamilyProperties families[16];
    count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu.physical, &count, families);
    while (!(families[gpu.queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT)) ++gpu.queue_family;

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = gpu.queue_family, .queueCount = 1,
                                           .pQueuePriorities = &priority};
    const VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       features,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue,
                                       .enabledExtensionCount = extension != NULL,
                                       .ppEnabledExtensionNames = &extension};
    check(vkCreateDevice(gpu.physical, &device, NULL, &gpu.device));
    return gpu;
}

void close_gpu(Gpu gpu) {
    vkDestroyDevice(gpu.device, NULL);
    vkDestroyInstance(gpu.instance, NULL);
}

Layout layout_of(const DragomanEntryPoint* entry) {
    const VkShaderStageFlags stage = entry->stage;
    Layout layout = {.binding_count = entry->descriptor_count,
                     .push_constants = {stage, entry->push_constant_offset, entry->push_constant_size}};
    require(stage == VK_SHADER_STAGE_COMPUTE_BIT, "this example runs compute shaders");
    require(layout.binding_count > 0 && layout.binding_count <= most_bindings, "this example binds 1 to 16 buffers");
    for (uint32_t n = 0; n < layout.binding_count; ++n) {
        const DragomanDescriptor* descriptor = &entry->descriptors[n];
        const int is_buffer = descriptor->type == DRAGOMAN_DESCRIPTOR_UNIFORM_BUFFER ||
                              descriptor->type == DRAGOMAN_DESCRIPTOR_STORAGE_BUFFER;
        require(is_buffer && descriptor->set == 0 && descriptor->count == 1, "this example binds buffers in set 0");
        layout.bindings[n] =
            (VkDescriptorSetLayoutBinding){descriptor->binding, (VkDescriptorType)descriptor->type, 1, stage, NULL};
        layout.written[n] = descriptor->written;
    }
    return layout;
}

Memory make_memory(Gpu gpu, int has_address) {
    Memory made = {0};
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = most_bindings * sizeof *made.parts,
                                     .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                              (has_address ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0)};
    check(vkCreateBuffer(gpu.device, &info, NULL, &made.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu.device, made.buffer, &needs);
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(gpu.physical, &kinds);
    const VkFlags mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t kind = 0;
    while (!(needs.memoryTypeBits >> kind & 1) || (kinds.memoryTypes[kind].propertyFlags & mapped) != mapped) ++kind;
    const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = has_address ? VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT : 0};
    const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, kind};
    check(vkAllocateMemory(gpu.device, &allocation, NULL, &made.memory));
    check(vkBindBufferMemory(gpu.device, made.buffer, made.memory, 0));
    check(vkMapMemory(gpu.device, made.memory, 0, VK_WHOLE_SIZE, 0, (void**)&made.parts));
    for (uint32_t part = 0; part < most_bindings; ++part)
        for (uint32_t n = 0; n < buffer_words; ++n) made.parts[part][n] = 1000 + n;
    return made;
}

void free_memory(Gpu gpu, Memory memory) {
    vkDestroyBuffer(gpu.device, memory.buffer, NULL);
    vkFreeMemory(gpu.device, memory.memory, NULL);
}

static void run(Gpu gpu, VkPipeline pipeline, VkPipelineLayout layout, VkDescriptorSet set, VkPushConstantRange push,
                const void* pushed) {
    VkCommandPool pool;
    const VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0, gpu.queue_family};
    check(vkCreateCommandPool(gpu.device, &pool_info, NULL, &pool));
    VkCommandBuffer commands;
    const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool,
                                             VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    check(vkAllocateCommandBuffers(gpu.device, &one, &commands));

    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    if (push.size) vkCmdPushConstants(commands, layout, push.stageFlags, push.offset, push.size, pushed);
    vkCmdDispatch(commands, 1, 1, 1);
    const VkMemoryBarrier done = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                                  VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &done, 0,
                         NULL, 0, NULL);
    check(vkEndCommandBuffer(commands));

    VkQueue queue;
    vkGetDeviceQueue(gpu.device, gpu.queue_family, 0, &queue);
    const VkSubmitInfo work = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check(vkQueueSubmit(queue, 1, &work, VK_NULL_HANDLE));
    check(vkQueueWaitIdle(queue));
    vkDestroyCommandPool(gpu.device, pool, NULL);
}

void dispatch_on(Gpu gpu, VkShaderModule module, const Layout* layout, Memory memory, const void* push_constants) {
    VkDescriptorSetLayout set_layout;
    const VkDescriptorSetLayoutCreateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0,
                                                      layout->binding_count, layout->bindings};
    check(vkCreateDescriptorSetLayout(gpu.device, &set_info, NULL, &set_layout));
    VkPipelineLayout pipeline_layout;
    const VkPipelineLayoutCreateInfo layout_info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set_layout,
        .pushConstantRangeCount = layout->push_constants.size != 0, .pPushConstantRanges = &layout->push_constants};
    check(vkCreatePipelineLayout(gpu.device, &layout_info, NULL, &pipeline_layout));
    VkPipeline pipeline;
    const VkPipelineShaderStageCreateInfo stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                   .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module,
                                                   .pName = "main"};
    const VkComputePipelineCreateInfo pipeline_info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage,
                                                       .layout = pipeline_layout};
    check(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &pipeline_info, NULL, &pipeline));

    VkDescriptorPool pool;
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, most_bindings},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, most_bindings}};
    const VkDescriptorPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, 2, sizes};
    check(vkCreateDescriptorPool(gpu.device, &pool_info, NULL, &pool));
    VkDescriptorSet set;
    const VkDescriptorSetAllocateInfo one = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 1,
                                             &set_layout};
    check(vkAllocateDescriptorSets(gpu.device, &one, &set));
    for (uint32_t n = 0; n < layout->binding_count; ++n) {
        const VkDescriptorBufferInfo part = {memory.buffer, n * sizeof *memory.parts, sizeof *memory.parts};
        const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                            .dstSet = set,
                                            .dstBinding = layout->bindings[n].binding,
                                            .descriptorCount = 1,
                                            .descriptorType = layout->bindings[n].descriptorType,
                                            .pBufferInfo = &part};
        vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
    }

    run(gpu, pipeline, pipeline_layout, set, layout->push_constants, push_constants);
    vkDestroyDescriptorPool(gpu.device, pool, NULL);
    vkDestroyPipeline(gpu.device, pipeline, NULL);
    vkDestroyPipelineLayout(gpu.device, pipeline_layout, NULL);
    vkDestroyDescriptorSetLayout(gpu.device, set_layout, NULL);
}

void dispatch(Gpu gpu, VkShaderModule module, const Layout* layout) {
    static const uint32_t zeros[64];
    const Memory memory = make_memory(gpu, 0);
    dispatch_on(gpu, module, layout, memory, zeros);
    for (uint32_t n = 0; n < layout->binding_count; ++n) {
        const uint32_t* words = memory.parts[n];
        if (layout->written[n])
            printf("binding %u: %u %u %u %u\n", layout->bindings[n].binding, words[0], words[1], words[2], words[3]);
    }
    free_memory(gpu, memory);
}
