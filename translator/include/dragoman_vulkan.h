/* What needs Vulkan's types: the layer's extension VK_DRAGOMAN_guest_shaders, for which there is nothing to link, and
 * the library's target for a device. */
#ifndef DRAGOMAN_VULKAN_H
#define DRAGOMAN_VULKAN_H

#include <vulkan/vulkan_core.h>

#include "dragoman_emulator.h"

#ifdef __cplusplus
extern "C" {
#endif

#define VK_DRAGOMAN_LAYER_NAME "VK_LAYER_DRAGOMAN_guest_shaders"
#define VK_DRAGOMAN_GUEST_SHADERS_EXTENSION_NAME "VK_DRAGOMAN_guest_shaders"
#define VK_DRAGOMAN_GUEST_SHADERS_SPEC_VERSION 2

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

/* From vkGetDeviceProcAddr: the functions of dragoman_emulator.h. The target and the cache are the layer's, and a
 * program is closed before its device is destroyed. */
typedef DragomanResult (*PFN_vkOpenGuestProgramDRAGOMAN)(VkDevice, const DragomanProgramInfo*, DragomanProgram**);
typedef void (*PFN_vkCloseGuestProgramDRAGOMAN)(DragomanProgram*);
typedef DragomanResult (*PFN_vkFindGuestVariantDRAGOMAN)(DragomanProgram*, const DragomanReader*,
                                                         const DragomanShader**);
typedef uint32_t (*PFN_vkGetGuestCodeRangesDRAGOMAN)(const DragomanProgram*, DragomanRange*, uint32_t);
typedef DragomanResult (*PFN_vkReadGuestResourceDRAGOMAN)(const DragomanGuestResource*, uint32_t, const DragomanReader*,
                                                          uint32_t*);
typedef DragomanResult (*PFN_vkFillGuestValuesDRAGOMAN)(const DragomanEntryPoint*, const DragomanReader*, void*);
typedef DragomanResult (*PFN_vkReadMaxwellRegistersDRAGOMAN)(const uint32_t*, uint32_t, DragomanMaxwellState*,
                                                             DragomanFeedback*);
typedef const char* (*PFN_vkGetGuestErrorDRAGOMAN)(void);

typedef struct DragomanDeviceInfo {
    size_t struct_size;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance;
    uint32_t api_version; /* the instance's */
    VkPhysicalDevice physical_device;
    const VkDeviceCreateInfo* create_info;
    uint32_t add_features; /* count on those that translated code may need too, where the device has them */
    DragomanExactFloats exact_floats;
} DragomanDeviceInfo;

/* In the library: a target with the device's features and limits, and with what we know of its driver. */
DRAGOMAN_API DragomanResult dragoman_create_device_target(const DragomanDeviceInfo* info, DragomanTarget** target);
/* The create-info with the features that were added, which the device then has to be created with. It refers to the
 * target and to parts of the caller's own. NULL for a target that was made from a description. */
DRAGOMAN_API const VkDeviceCreateInfo* dragoman_get_device_create_info(const DragomanTarget* target);

#ifdef __cplusplus
}
#endif

#endif
