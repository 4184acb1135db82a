/* Does what an emulator does: it holds bare Maxwell code and GPU state, answers the layer's questions from that state,
 * and builds the pipeline layout from the reflection that comes back. It links nothing of Dragoman's.
 *
 *     dragoman run -- example_emulator tests/fixtures/scenes/maxwell/loops.comp.dksh */
#include <dragoman_vulkan.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compute.h"

/* What the game has written to the GPU's registers by the time that it launches a compute shader. */
typedef struct Engine {
    const uint32_t* code;
    size_t code_size;
    uint32_t block[3];
    uint32_t shared_size;
    uint32_t local_size;
    uint32_t storage_table; /* where its driver keeps the storage buffers' addresses, in constant bank 0 */
    uint32_t storage_count;
} Engine;

typedef struct Compilation {
    const Engine* engine;
    char answer[2048];
    Layout layout;
} Compilation;

/* Stands in for a game that uses deko3d, which loads a file's code into GPU memory and sets the registers. */
static Engine run_game(const uint32_t* file) {
    const uint32_t* program = file + file[4] / 4;
    return (Engine){.code = file + (file[2] + program[1]) / 4,
                    .code_size = file[3] - program[1],
                    .block = {program[6], program[7], program[8]},
                    .shared_size = program[9],
                    .local_size = program[10],
                    .storage_table = 0x140,
                    .storage_count = 4};
}

static const char* answer(void* user, const char* key, const char* question) {
    Compilation* compilation = user;
    const Engine* engine = compilation->engine;
    char* text = compilation->answer;
    if (strcmp(key, "block") == 0) {
        sprintf(text, "[%u, %u, %u]", engine->block[0], engine->block[1], engine->block[2]);
    } else if (strcmp(key, "shared_size") == 0) {
        sprintf(text, "%u", engine->shared_size);
    } else if (strcmp(key, "local_size") == 0) {
        sprintf(text, "%u", engine->local_size);
    } else if (strcmp(key, "resources") == 0 && !*question) {
        /* The bindings are ours to choose. The reflection will say which of them the code uses. */
        for (uint32_t n = 0; n < engine->storage_count; ++n)
            text += sprintf(text, "%c{\"kind\": \"storage\", \"bank\": 0, \"offset\": %u, \"set\": 0, \"binding\": %u}",
                            n == 0 ? '[' : ',', engine->storage_table + 16 * n, n);
        strcpy(text, "]");
    } else {
        return NULL;
    }
    printf("asked for %s\n", key);
    return compilation->answer;
}

static void reflect(void* user, const DragomanShader* shader) {
    if (!shader->error) ((Compilation*)user)->layout = layout_of(shader->entry_points[0]);
}

int main(int count, char** arguments) {
    if (count != 2) {
        fprintf(stderr, "usage: example_emulator COMPUTE.dksh\n");
        return 2;
    }
    size_t size;
    uint32_t* file = read_code(arguments[1], &size);
    const Engine engine = run_game(file);
    const Gpu gpu = open_gpu(VK_DRAGOMAN_GUEST_SHADERS_EXTENSION_NAME, NULL);

    Compilation compilation = {.engine = &engine};
    const VkGuestShaderCreateInfoDRAGOMAN guest = {VK_STRUCTURE_TYPE_GUEST_SHADER_CREATE_INFO_DRAGOMAN,
                                                   .pState = "{\"isa\": \"maxwell\", \"stage\": \"compute\"}",
                                                   .pfnAsk = answer, .pfnReflect = reflect, .pUserData = &compilation};
    const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .pNext = &guest,
                                           .codeSize = engine.code_size, .pCode = engine.code};
    VkShaderModule module;
    check(vkCreateShaderModule(gpu.device, &info, NULL, &module));

    dispatch(gpu, module, &compilation.layout);
    vkDestroyShaderModule(gpu.device, module, NULL);
    close_gpu(gpu);
    free(file);
    return 0;
}
