/* Does what a Direct3D 12 port does: lays a root signature out, translates a shader under it, sets the root arguments
 * and dispatches. The shader adds two root constants, and stores the sum through a root UAV.
 *
 *     example_direct3d tests/fixtures/dxil/root-signature.cs.dxil */
#include <dragoman_d3d12.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compute.h"

/* ID3D12Device::CreateRootSignature. Where a layout has tables, its bindings include the heaps. */
static Layout vulkan_layout_of(const DragomanRootLayout* root) {
    Layout layout = {.binding_count = root->binding_count};
    for (uint32_t n = 0; n < root->binding_count && n < most_bindings; ++n) {
        const DragomanRootBinding* one = &root->bindings[n];
        layout.bindings[n] = (VkDescriptorSetLayoutBinding){one->binding, (VkDescriptorType)one->type, one->count,
                                                            VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    if (!root->place.is_buffer)
        layout.push_constants = (VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, root->place.offset, root->size};
    return layout;
}

/* SetComputeRoot32BitConstants, SetComputeRootUnorderedAccessView and their like. */
static void set_argument(void* root_data, const DragomanRootLayout* root, uint32_t index, const void* argument) {
    memcpy((char*)root_data + root->parameters[index].offset, argument, root->parameters[index].size);
}

int main(int count, char** arguments) {
    if (count != 2) {
        fprintf(stderr, "usage: example_direct3d root-signature.cs.dxil\n");
        return 2;
    }
    /* Root descriptors are device addresses. Any device has 128 bytes of push constants. */
    const VkPhysicalDeviceVulkan12Features enabled = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                      .bufferDeviceAddress = VK_TRUE};
    const char* const features[] = {"bufferDeviceAddress"};
    const DragomanLimit limit = {"maxPushConstantsSize", 128};
    const DragomanHost host = {
        .struct_size = sizeof host, .features = features, .feature_count = 1, .limits = &limit, .limit_count = 1};

    /* This shader brings its root signature. A serialized one would do as well. */
    DragomanTranslateInfo info = {.struct_size = sizeof info, .host = &host};
    uint32_t* code = read_code(arguments[1], &info.code_size);
    info.code = code;
    const DragomanRootLayout* root;
    const DragomanShader* shader = NULL;
    DragomanResult result = dragoman_create_root_layout(&info, &root);
    if (result == DRAGOMAN_SUCCESS) {
        info.state = root->state;
        result = dragoman_translate(&info, &shader);
    }
    free(code);
    if (result != DRAGOMAN_SUCCESS) {
        fprintf(stderr, "%s\n", shader ? shader->error : dragoman_get_error());
        dragoman_destroy_shader(shader);
        dragoman_destroy_root_layout(root);
        return 1;
    }
    printf("%u bytes of root data, in %s\n", root->size, root->place.is_buffer ? "a uniform buffer" : "push constants");

    const Gpu gpu = open_gpu(NULL, &enabled);
    const VkShaderModuleCreateInfo spirv = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = shader->spirv_size,
                                            .pCode = shader->spirv};
    VkShaderModule module;
    check(vkCreateShaderModule(gpu.device, &spirv, NULL, &module));
    dragoman_destroy_shader(shader);

    /* The memory's first part has the root data, and its second the result. */
    const Memory memory = make_memory(gpu, 1);
    const VkBufferDeviceAddressInfo whole = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = memory.buffer};
    const VkDeviceAddress sum = vkGetBufferDeviceAddress(gpu.device, &whole) + sizeof *memory.parts;
    const uint32_t terms[] = {3, 4};
    set_argument(memory.parts[0], root, 1, terms);
    set_argument(memory.parts[0], root, 2, &sum);
    const Layout layout = vulkan_layout_of(root);
    dispatch_on(gpu, module, &layout, memory, memory.parts[0]);
    printf("%u + %u = %u\n", terms[0], terms[1], memory.parts[1][0]);

    free_memory(gpu, memory);
    vkDestroyShaderModule(gpu.device, module, NULL);
    close_gpu(gpu);
    dragoman_destroy_root_layout(root);
    return 0;
}
