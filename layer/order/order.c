// VK_LAYER_DRAGOMAN_order, which moves Dragoman up the chain of layers.
//
// The loader puts a layer that is enabled by name below the implicit ones, RenderDoc among them, and older loaders
// ignore the order of the names. So this layer is implicit and always on. The loader hands it the list of the layers
// below it; if Dragoman is among them, it moves that link to the front:
//
//     order -> RenderDoc -> validation -> Dragoman -> driver
//     order -> Dragoman -> RenderDoc -> validation -> driver
//
// It reads no setting and loads nothing, and it hands out the next layer's functions for all but the creation and
// destruction of instances and devices. It is in every Vulkan process, which is why it is C and a library of its own.
#ifdef _WIN32
#include <windows.h>
#else
#define _GNU_SOURCE
#include <dlfcn.h>
#endif

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

// What is below us for an instance or a device.
typedef struct Below {
    struct Below* next;
    void* key;
    PFN_vkGetInstanceProcAddr instance_function;
    PFN_vkGetDeviceProcAddr device_function;
    PFN_vkCreateDevice create_device;
    PFN_vkDestroyInstance destroy_instance;
    PFN_vkDestroyDevice destroy_device;
} Below;

static Below* all;
static atomic_flag is_locked = ATOMIC_FLAG_INIT;

static void lock(void) {
    while (atomic_flag_test_and_set(&is_locked)) continue;
}
static void unlock(void) { atomic_flag_clear(&is_locked); }

// The loader gives an instance and its physical devices, or a device and its children, the same first word.
static void* key_of(void* handle) { return *(void**)handle; }

static void remember(Below* below, void* handle) {
    below->key = key_of(handle);
    lock();
    below->next = all;
    all = below;
    unlock();
}

// All zero for a handle that we do not know.
static Below look_up(void* handle, bool forgets) {
    lock();
    Below** place = &all;
    while (*place && (!handle || (*place)->key != key_of(handle))) place = &(*place)->next;
    Below* const found = *place;
    const Below copy = found ? *found : (Below){0};
    if (found && forgets) *place = found->next;
    unlock();
    if (forgets) free(found);
    return copy;
}

// By the name of the library that holds the function, so that another install's layer counts too.
static bool is_dragoman(PFN_vkGetInstanceProcAddr function) {
#ifdef _WIN32
    HMODULE library = NULL;
    const DWORD how = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    return GetModuleHandleExA(how, (const char*)function, &library) && library == GetModuleHandleA(LAYER_FILE);
#else
    Dl_info library;
    if (!dladdr((void*)function, &library)) return false;
    const char* const slash = strrchr(library.dli_fname, '/');
    return strcmp(slash ? slash + 1 : library.dli_fname, LAYER_FILE) == 0;
#endif
}

// Takes the link to the layer that is to come next off the loader's list: Dragoman's, or else the first.
// The lists for instances and devices are alike but for their types.
#define DEFINE_TAKE_LINK(name, Info, Link, type)                                                         \
    static const Link* name(const void* chain) {                                                         \
        Info* info = (Info*)chain;                                                                       \
        while (info->sType != (type) || info->function != VK_LAYER_LINK_INFO) info = (Info*)info->pNext; \
        Link** place = &info->u.pLayerInfo;                                                              \
        while (*place && !is_dragoman((*place)->pfnNextGetInstanceProcAddr)) place = &(*place)->pNext;   \
        if (!*place) place = &info->u.pLayerInfo;                                                        \
        const Link* const taken = *place;                                                                \
        *place = taken->pNext;                                                                           \
        return taken;                                                                                    \
    }

DEFINE_TAKE_LINK(take_instance_link, VkLayerInstanceCreateInfo, VkLayerInstanceLink,
                 VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
DEFINE_TAKE_LINK(take_device_link, VkLayerDeviceCreateInfo, VkLayerDeviceLink,
                 VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                                      const VkAllocationCallbacks* allocator, VkInstance* handle) {
    Below* const below = calloc(1, sizeof *below);
    if (!below) return VK_ERROR_OUT_OF_HOST_MEMORY;
    const PFN_vkGetInstanceProcAddr find = take_instance_link(info->pNext)->pfnNextGetInstanceProcAddr;
    const VkResult result = ((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(info, allocator, handle);
    if (result != VK_SUCCESS) {
        free(below);
        return result;
    }
    // Any later, an old loader answers with the top of the chain.
    below->instance_function = find;
    below->create_device = (PFN_vkCreateDevice)find(*handle, "vkCreateDevice");
    below->destroy_instance = (PFN_vkDestroyInstance)find(*handle, "vkDestroyInstance");
    remember(below, *handle);
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                                    const VkAllocationCallbacks* allocator, VkDevice* handle) {
    Below* const below = calloc(1, sizeof *below);
    if (!below) return VK_ERROR_OUT_OF_HOST_MEMORY;
    const PFN_vkGetDeviceProcAddr find = take_device_link(info->pNext)->pfnNextGetDeviceProcAddr;
    const VkResult result = look_up(physical, false).create_device(physical, info, allocator, handle);
    if (result != VK_SUCCESS) {
        free(below);
        return result;
    }
    below->device_function = find;
    below->destroy_device = (PFN_vkDestroyDevice)find(*handle, "vkDestroyDevice");
    remember(below, *handle);
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator) {
    if (handle) look_up(handle, true).destroy_instance(handle, allocator);
}

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
    if (handle) look_up(handle, true).destroy_device(handle, allocator);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_function(VkDevice handle, const char* name) {
    if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)device_function;
    if (strcmp(name, "vkDestroyDevice") == 0) return (PFN_vkVoidFunction)destroy_device;
    const PFN_vkGetDeviceProcAddr next = look_up(handle, false).device_function;
    return next ? next(handle, name) : NULL;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_function(VkInstance handle, const char* name) {
    if (strcmp(name, "vkGetInstanceProcAddr") == 0) return (PFN_vkVoidFunction)instance_function;
    if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)device_function;
    if (strcmp(name, "vkCreateInstance") == 0) return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkDestroyInstance") == 0) return (PFN_vkVoidFunction)destroy_instance;
    if (strcmp(name, "vkCreateDevice") == 0) return (PFN_vkVoidFunction)create_device;
    const PFN_vkGetInstanceProcAddr next = look_up(handle, false).instance_function;
    return next ? next(handle, name) : NULL;
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
    if (pVersionStruct->loaderLayerInterfaceVersion < 2) return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = device_function;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
