// The loader's way in.
#include <vulkan/vk_layer.h>

#include <algorithm>

#include "programs.hpp"

namespace dragoman {
namespace {

// Never destroyed: an application may call Vulkan from its own static destructors.
template <class T>
T& immortal() {
    alignas(T) static std::array<std::byte, sizeof(T)> storage;
    static T* const object = new (storage.data()) T;
    return *object;
}

#define HOOK(function) \
    if (name == "vk" #function) return reinterpret_cast<PFN_vkVoidFunction>(hooks::function);

PFN_vkVoidFunction instance_hook(std::string_view name) {
    DRAGOMAN_INSTANCE_HOOKS(HOOK)
    return nullptr;
}

PFN_vkVoidFunction device_hook(std::string_view name, const DeviceFacts& facts) {
    DRAGOMAN_DEVICE_HOOKS(HOOK)
    if (facts.has_shader_objects) {
        DRAGOMAN_SHADER_OBJECT_HOOKS(HOOK)
    }
    if (facts.watches_draws) {
        DRAGOMAN_COMMAND_HOOKS(HOOK)
        DRAGOMAN_DRAW_HOOKS(HOOK)
    }
    return nullptr;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle, const char* name) {
    if (std::string_view(name) == "vkGetDeviceProcAddr")
        return reinterpret_cast<PFN_vkVoidFunction>(get_device_function);
    const auto device = handle ? device_of(handle) : nullptr;
    // Applications take a command's presence to mean that they have enabled its extension.
    if (!device || std::ranges::count(device->facts.hidden_commands, name) != 0) return nullptr;
    if (const PFN_vkVoidFunction own = program_function(name)) return own;
    const PFN_vkVoidFunction next = device->next.GetDeviceProcAddr(handle, name);
    const PFN_vkVoidFunction ours = device_hook(name, device->facts);
    return next && ours ? ours : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance handle, const char* text) {
    const std::string_view name = text;
    if (name == "vkGetInstanceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(get_instance_function);
    if (name == "vkGetDeviceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(get_device_function);
    HOOK(CreateInstance)
    HOOK(CreateDevice)  // some layers ask for it with no instance
    const auto instance = handle ? instances().find(dispatch_key(handle)) : nullptr;
    const PFN_vkVoidFunction next = instance ? instance->next.GetInstanceProcAddr(handle, text) : nullptr;
    const PFN_vkVoidFunction ours = instance_hook(name) ? instance_hook(name) : device_hook(name, {});
    return next && ours ? ours : next;
}

}  // namespace

Registry<void*, std::shared_ptr<Instance>>& instances() {
    return immortal<Registry<void*, std::shared_ptr<Instance>>>();
}
Registry<void*, std::shared_ptr<Device>>& devices() { return immortal<Registry<void*, std::shared_ptr<Device>>>(); }

}  // namespace dragoman

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
    if (pVersionStruct->loaderLayerInterfaceVersion < 2) return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = dragoman::get_instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = dragoman::get_device_function;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
