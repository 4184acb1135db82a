/* The Vulkan that the C examples need: a device, and one dispatch with a layout made from reflection.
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

/* Both may be NULL. `features` is a chain of structures. */
Gpu open_gpu(const char* extension, const void* features);
void close_gpu(Gpu gpu);

/* One buffer, of which each binding gets a part. Word n of each part is 1000 + n. */
typedef struct Memory {
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint32_t (*parts)[buffer_words];
} Memory;

Memory make_memory(Gpu gpu, int has_address);
void free_memory(Gpu gpu, Memory memory);

/* For shaders whose descriptors are buffers in set 0. */
Layout layout_of(const DragomanEntryPoint* entry);
/* Runs one workgroup. Binding n of the layout gets part n of the memory. */
void dispatch_on(Gpu gpu, VkShaderModule module, const Layout* layout, Memory memory, const void* push_constants);
/* The same on memory of its own, and with push constants of 0. It prints how the written buffers start. */
void dispatch(Gpu gpu, VkShaderModule module, const Layout* layout);

#endif
