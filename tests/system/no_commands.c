// Preloaded by scripts/drivers, it lets a program make its pipelines on a device that has no memory and runs nothing.
#include <stdint.h>

#pragma GCC visibility push(default)

#define NOTHING(name) \
    int name(void) { return 0; }

// clang-format off
NOTHING(vkAllocateDescriptorSets)
NOTHING(vkAllocateMemory)
NOTHING(vkBeginCommandBuffer)
NOTHING(vkBindBufferMemory)
NOTHING(vkBindImageMemory)
NOTHING(vkCmdBeginRendering)
NOTHING(vkCmdBindDescriptorSets)
NOTHING(vkCmdBindPipeline)
NOTHING(vkCmdBindVertexBuffers)
NOTHING(vkCmdCopyBufferToImage)
NOTHING(vkCmdCopyImageToBuffer)
NOTHING(vkCmdDispatch)
NOTHING(vkCmdDraw)
NOTHING(vkCmdEndRendering)
NOTHING(vkCmdPipelineBarrier)
NOTHING(vkCmdPushConstants)
NOTHING(vkCreateBufferView)
NOTHING(vkCreateImage)
NOTHING(vkCreateImageView)
NOTHING(vkDestroyBufferView)
NOTHING(vkDestroyImage)
NOTHING(vkDestroyImageView)
NOTHING(vkEndCommandBuffer)
NOTHING(vkFreeMemory)
NOTHING(vkGetBufferDeviceAddress)
NOTHING(vkQueueSubmit)
NOTHING(vkQueueWaitIdle)
NOTHING(vkUpdateDescriptorSets)
// clang-format on

// NOLINTBEGIN(misc-unused-parameters): C has no unnamed ones

// A size, an alignment, and all types of memory.
#define FITS_ANYWHERE(name)                                  \
    void name(void* device, void* object, uint64_t* needs) { \
        needs[0] = needs[1] = 1;                             \
        needs[2] = UINT32_MAX;                               \
    }

FITS_ANYWHERE(vkGetBufferMemoryRequirements)
FITS_ANYWHERE(vkGetImageMemoryRequirements)

// One type, with all properties.
void vkGetPhysicalDeviceMemoryProperties(void* device, uint32_t* properties) {
    properties[0] = 1;
    properties[1] = UINT32_MAX;
}

int vkMapMemory(void* device, void* memory, uint64_t offset, uint64_t size, uint32_t flags, void** mapped) {
    static char unread[256 << 20];
    *mapped = unread;
    return 0;
}

// NOLINTEND(misc-unused-parameters)
