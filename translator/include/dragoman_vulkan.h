/* VK_DRAGOMAN_guest_shaders: guest state and reflection through the layer. There is nothing to link. */
#ifndef DRAGOMAN_VULKAN_H
#define DRAGOMAN_VULKAN_H

#include <vulkan/vulkan_core.h>

#include "dragoman.h"

#define VK_DRAGOMAN_LAYER_NAME "VK_LAYER_DRAGOMAN_guest_shaders"
#define VK_DRAGOMAN_GUEST_SHADERS_EXTENSION_NAME "VK_DRAGOMAN_guest_shaders"
#define VK_DRAGOMAN_GUEST_SHADERS_SPEC_VERSION 1

/* "DRGM". It is not registered with Khronos, and lies far above the values that are. */
#define VK_STRUCTURE_TYPE_GUEST_SHADER_CREATE_INFO_DRAGOMAN ((VkStructureType)0x4452474D)

/* `shader` lasts until this returns. It is called for a refusal too. */
typedef void (*DragomanReflect)(void* user, const DragomanShader* shader);

/* Extends VkShaderModuleCreateInfo, VkShaderCreateInfoEXT, and a VkPipelineShaderStageCreateInfo with chained code.
 * Each member after pNext is optional. Both functions are called only during that Vulkan call, on its thread. */
typedef struct VkGuestShaderCreateInfoDRAGOMAN {
    VkStructureType sType;
    const void* pNext;
    const char* pState; /* an envelope's JSON */
    DragomanAsk pfnAsk;
    DragomanReflect pfnReflect;
    void* pUserData;
} VkGuestShaderCreateInfoDRAGOMAN;

#endif
