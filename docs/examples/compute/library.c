/* Translates a compute shader with the library, with no layer, and runs it.
 *
 *     example_library tests/fixtures/scenes/maxwell/loops.comp.dksh */
#include <stdio.h>
#include <stdlib.h>

#include "compute.h"

int main(int count, char** arguments) {
    if (count != 2) {
        fprintf(stderr, "usage: example_library SHADER\n");
        return 2;
    }
    /* Without the layer, the device is ours to describe. This one has no optional features turned on. */
    const char* const features[] = {NULL};
    const DragomanHost host = {.struct_size = sizeof host, .features = features, .feature_count = 0};
    DragomanTranslateInfo info = {.struct_size = sizeof info, .host = &host};
    uint32_t* code = read_code(arguments[1], &info.code_size);
    info.code = code;
    const DragomanShader* shader;
    const DragomanResult result = dragoman_translate(&info, &shader);
    free(code);
    if (result != DRAGOMAN_SUCCESS) {
        fprintf(stderr, "%s\n", shader ? shader->error : "out of memory");
        dragoman_destroy_shader(shader);
        return 1;
    }
    printf("Dragoman %s made %zu bytes of SPIR-V\n", dragoman_version(), shader->spirv_size);

    const Gpu gpu = open_gpu(NULL, NULL);
    const VkShaderModuleCreateInfo spirv = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = shader->spirv_size,
                                            .pCode = shader->spirv};
    VkShaderModule module;
    check(vkCreateShaderModule(gpu.device, &spirv, NULL, &module));
    const Layout layout = layout_of(shader->entry_points[0]);
    dragoman_destroy_shader(shader);

    dispatch(gpu, module, &layout);
    vkDestroyShaderModule(gpu.device, module, NULL);
    close_gpu(gpu);
    return 0;
}
