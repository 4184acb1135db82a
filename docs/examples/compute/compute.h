/* The Vulkan that both C examples need: a device, and one dispatch with a layout made from reflection.
 * Any failure ends the program. */
#ifndef COMPUTE_H
#define COMPUTE_H

#include <dragoman.h>
#include <vulkan/vulkan.h>

enum { most_bindings = 16, buffer_words = 256 };

typedef struct Gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t queue_family;
} Gpu;

/* What is kept of a shader's reflection. */
typedef struct Layout {
    VkDescriptorSetLayoutBinding bindings[most_bindings];
    uint32_t written[most_bindings];
    uint32_t binding_count;
    VkPushConstantRange push_constants;
} Layout;

void check(VkResult result);
/* The file, padded with zeros to whole words. */
uint32_t* read_code(const char* path, size_t* size);

/* `extension` may be NULL. */
Gpu open_gpu(const char* extension);
void close_gpu(Gpu gpu);

/* For shaders whose descriptors are buffers in set 0. */
Layout layout_of(const DragomanEntryPoint* entry);
/* Runs one workgroup, with word n of each buffer set to 1000 + n, and prints how the written ones start. */
void dispatch(Gpu gpu, VkShaderModule module, const Layout* layout);

#endif
