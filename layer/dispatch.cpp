// The loader's way in.
#include <dragoman_vulkan.h>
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
    PFN_vkVoidFunction ours = instance_hook(name);
    if (!ours) ours = device_hook(name, {});
    return next && ours ? ours : next;
}

// What the manifest says.
constexpr std::array<VkLayerProperties, 1> own_layers{
    {{VK_DRAGOMAN_LAYER_NAME, VK_API_VERSION_1_4, 2, "Translates Maxwell, GCN and DXIL shaders to SPIR-V"}}};
constexpr VkExtensionProperties own_instance_extension{VK_EXT_LAYER_SETTINGS_EXTENSION_NAME, 2};
constexpr VkExtensionProperties own_device_extension{VK_DRAGOMAN_GUEST_SHADERS_EXTENSION_NAME,
                                                     VK_DRAGOMAN_GUEST_SHADERS_SPEC_VERSION};

VkResult enumerate_own(const VkExtensionProperties& extension, const char* layer, uint32_t* count,
                       VkExtensionProperties* properties) {
    if (!layer || std::string_view(layer) != VK_DRAGOMAN_LAYER_NAME) return VK_ERROR_LAYER_NOT_PRESENT;
    return enumerate(std::span(&extension, 1), count, properties);
}

}  // namespace

Registry<void*, std::shared_ptr<Instance>>& instances() {
    return immortal<Registry<void*, std::shared_ptr<Instance>>>();
}
Registry<void*, std::shared_ptr<Device>>& devices() { return immortal<Registry<void*, std::shared_ptr<Device>>>(); }

}  // namespace dragoman

#define DRAGOMAN_EXPORT(Result) extern "C" __attribute__((visibility("default"))) VKAPI_ATTR Result VKAPI_CALL

DRAGOMAN_EXPORT(VkResult) vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
    if (pVersionStruct->loaderLayerInterfaceVersion < 2) return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = dragoman::get_instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = dragoman::get_device_function;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}

// Android's loader reads no manifest and does not negotiate. It looks these up by name.

DRAGOMAN_EXPORT(PFN_vkVoidFunction) vkGetInstanceProcAddr(VkInstance instance, const char* pName) {
    return dragoman::get_instance_function(instance, pName);
}

DRAGOMAN_EXPORT(PFN_vkVoidFunction) vkGetDeviceProcAddr(VkDevice device, const char* pName) {
    return dragoman::get_device_function(device, pName);
}

DRAGOMAN_EXPORT(VkResult) vkEnumerateInstanceLayerProperties(uint32_t* pPropertyCount, VkLayerProperties* pProperties) {
    return dragoman::enumerate<VkLayerProperties>(dragoman::own_layers, pPropertyCount, pProperties);
}

DRAGOMAN_EXPORT(VkResult)
vkEnumerateDeviceLayerProperties(VkPhysicalDevice, uint32_t* pPropertyCount, VkLayerProperties* pProperties) {
    return dragoman::enumerate<VkLayerProperties>(dragoman::own_layers, pPropertyCount, pProperties);
}

DRAGOMAN_EXPORT(VkResult)
vkEnumerateInstanceExtensionProperties(const char* pLayerName, uint32_t* pPropertyCount,
                                       VkExtensionProperties* pProperties) {
    return dragoman::enumerate_own(dragoman::own_instance_extension, pLayerName, pPropertyCount, pProperties);
}

DRAGOMAN_EXPORT(VkResult)
vkEnumerateDeviceExtensionProperties(VkPhysicalDevice, const char* pLayerName, uint32_t* pPropertyCount,
                                     VkExtensionProperties* pProperties) {
    return dragoman::enumerate_own(dragoman::own_device_extension, pLayerName, pPropertyCount, pProperties);
}
