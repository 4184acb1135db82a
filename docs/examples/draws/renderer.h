/* The Vulkan that both draw loops need: a device, the guest's memory as one buffer, and a target of one pixel. Any
 * failure ends the program. */
#ifndef RENDERER_H
#define RENDERER_H

#include <dragoman_vulkan.h>
#include <vulkan/vulkan.h>

enum { memory_size = 1 << 20, buffer_alignment = 256, push_size = 128, most_items = 16 };

/* What one draw binds. Addresses are the guest's. */
typedef struct Draw {
    const DragomanShader* stages[2];
    uint32_t buffer_count;
    struct {
        DragomanDescriptor descriptor;
        uint64_t address;
        uint64_t size;
    } buffers[most_items];
    uint32_t attribute_count;
    struct {
        uint32_t location;
        VkFormat format;
        uint64_t address;
        uint32_t stride;
    } attributes[most_items];
    uint8_t push[push_size];
} Draw;

extern uint8_t* guest_memory; /* from address 0 */
extern DragomanTarget* target;

void open_renderer(void);
/* A DragomanReadMemory. */
uint32_t read_guest_memory(void* user, DragomanPurpose purpose, uint64_t address, void* bytes, size_t size);
/* The program's variant for the reader's state. */
const DragomanShader* variant_of(DragomanProgram* program, const DragomanReader* reader);
/* Draws one triangle over black, and prints the pixel and how many pipelines have been made. */
void submit(const Draw* draw);
void close_renderer(void);

#endif
