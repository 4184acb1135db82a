// Instances, devices and debug messengers coming and going.
#include <dragoman_vulkan.h>
#include <vulkan/vk_layer.h>

#include <algorithm>

#include "layer.hpp"
#include "layer_settings.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace dragoman {
namespace {

// The loader's list of the layers below, which each layer shortens for the next.
template <class Info>
auto*& links_in(const void* chain, VkStructureType type) {
    const Info* info = find_in<Info>(chain, type);
    while (info->function != VK_LAYER_LINK_INFO) info = find_in<Info>(info->pNext, type);
    return const_cast<Info*>(info)->u.pLayerInfo;
}

// Above us, RenderDoc captures guest bytes without complaint, and the capture does not open.
bool is_below_renderdoc(const PhysicalDevice& physical) {
#ifdef _WIN32
    if (!GetModuleHandleA("renderdoc.dll")) return false;
#else
    void* const library = dlopen("librenderdoc.so", RTLD_NOW | RTLD_NOLOAD);
    if (!library) return false;
    dlclose(library);
#endif
    return !physical.version_of_tool("RenderDoc");
}

void begin_device(const std::shared_ptr<Device>& device, VkDevice handle, PFN_vkGetDeviceProcAddr find) {
    device->handle = handle;
    device->next.GetDeviceProcAddr = find;
#define FETCH(name) device->next.name = reinterpret_cast<PFN_vk##name>(find(handle, "vk" #name));
    DRAGOMAN_DEVICE_HOOKS(FETCH)
    DRAGOMAN_SHADER_OBJECT_HOOKS(FETCH)
    DRAGOMAN_COMMAND_HOOKS(FETCH)
    DRAGOMAN_DRAW_HOOKS(FETCH)
#undef FETCH
    devices().put(dispatch_key(handle), device);
}

}  // namespace

VkResult hooks::CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                               VkInstance* handle) try {
    const auto instance = std::make_shared<Instance>(read_settings(settings_chained_to(*info)));
    for (const std::string& complaint : instance->settings.complaints)
        instance->messages.send(Level::warning, complaint);
    auto*& links = links_in<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    const auto find = instance->next.GetInstanceProcAddr = links->pfnNextGetInstanceProcAddr;
    links = links->pNext;

    // Translated code needs a newer Vulkan than the application may have asked for.
    VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
    if (info->pApplicationInfo) application = *info->pApplicationInfo;
    application.apiVersion = std::max(application.apiVersion, VK_API_VERSION_1_4);
    VkInstanceCreateInfo raised = *info;
    raised.pApplicationInfo = &application;
    const auto create = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"));
    if (const VkResult result = create(&raised, allocator, handle); result != VK_SUCCESS) return result;

    // Any later, an old loader answers with the top of the chain.
#define FETCH(name) instance->next.name = reinterpret_cast<PFN_vk##name>(find(*handle, "vk" #name));
    DRAGOMAN_INSTANCE_HOOKS(FETCH)
#undef FETCH
    instance->queries = {find, *handle, application.apiVersion};
    instances().put(dispatch_key(*handle), instance);
    return VK_SUCCESS;
} catch (...) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

void hooks::DestroyInstance(VkInstance handle, const VkAllocationCallbacks* allocator) {
    if (handle) instances().take(dispatch_key(handle))->next.DestroyInstance(handle, allocator);
}

VkResult hooks::CreateDebugUtilsMessengerEXT(VkInstance handle, const VkDebugUtilsMessengerCreateInfoEXT* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkDebugUtilsMessengerEXT* messenger) {
    const auto instance = instances().find(dispatch_key(handle));
    return guarded(*instance, VK_ERROR_UNKNOWN, [&] {
        const VkResult result = instance->next.CreateDebugUtilsMessengerEXT(handle, info, allocator, messenger);
        if (result == VK_SUCCESS) instance->messages.add(*messenger, *info);
        return result;
    });
}

void hooks::DestroyDebugUtilsMessengerEXT(VkInstance handle, VkDebugUtilsMessengerEXT messenger,
                                          const VkAllocationCallbacks* allocator) {
    const auto instance = instances().find(dispatch_key(handle));
    instance->messages.remove(messenger);
    instance->next.DestroyDebugUtilsMessengerEXT(handle, messenger, allocator);
}

VkResult hooks::EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char* layer, uint32_t* count,
                                                   VkExtensionProperties* properties) {
    const auto instance = instances().find(dispatch_key(physical));
    const bool all = !layer || !*layer;
    if (!all && std::string_view(layer) != VK_DRAGOMAN_LAYER_NAME)
        return instance->next.EnumerateDeviceExtensionProperties(physical, layer, count, properties);
    return guarded(*instance, VK_ERROR_UNKNOWN, [&] {
        auto list =
            all ? PhysicalDevice{instance->queries, physical}.extensions() : std::vector<VkExtensionProperties>();
        if (!lists(list, VK_DRAGOMAN_GUEST_SHADERS_EXTENSION_NAME))
            list.push_back({VK_DRAGOMAN_GUEST_SHADERS_EXTENSION_NAME, VK_DRAGOMAN_GUEST_SHADERS_SPEC_VERSION});
        return enumerate<VkExtensionProperties>(list, count, properties);
    });
}

VkResult hooks::CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                             const VkAllocationCallbacks* allocator, VkDevice* handle) {
    const auto instance = instances().find(dispatch_key(physical));
    return guarded(*instance, VK_ERROR_INITIALIZATION_FAILED, [&] {
        if (is_below_renderdoc({instance->queries, physical}))
            instance->messages.send(Level::warning,
                                    "RenderDoc is above Dragoman, so its captures will hold guest code and not open: "
                                    "start the application with `dragoman run --renderdoc`");
        auto*& links = links_in<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
        const VkLayerDeviceLink link = *links;
        VkDevice loaders_own = *handle;  // the loader passes its record of the device down in this place
        const auto create = [&](DevicePlan::Additions additions) {
            links = link.pNext;
            *handle = loaders_own;
            const DevicePlan plan({instance->queries, physical}, *info, additions);
            if (plan.is_obstructed())
                instance->messages.send(
                    Level::warning,
                    "some features cannot be added: the device's pNext chain has a structure that neither "
                    "the layer nor the driver knows, and it has to come last");
            const auto target_of = [&](Host host) {
                host.exact_floats = instance->settings.exact_floats;
                return Target(host, instance->settings.debug_info);
            };
            const std::shared_ptr<Device> device(
                new Device{instance, target_of(plan.pipeline_host()), target_of(plan.host()), plan.facts()});
            const VkResult result = instance->next.CreateDevice(physical, &plan.info(), allocator, handle);
            if (result == VK_SUCCESS) begin_device(device, *handle, link.pfnNextGetDeviceProcAddr);
            return result;
        };
        const VkResult with_ours = create(DevicePlan::Additions::all);
        if (with_ours == VK_SUCCESS) return with_ours;
        const VkResult without = create(DevicePlan::Additions::none);
        if (without == VK_SUCCESS)
            instance->messages.send(Level::warning,
                                    fmt::format("the driver refuses the features that we add (VkResult {}), so shaders "
                                                "have only those that the application enabled",
                                                static_cast<int>(with_ours)));
        return without;
    });
}

void hooks::DestroyDevice(VkDevice handle, const VkAllocationCallbacks* allocator) {
    if (!handle) return;
    const auto device = devices().take(dispatch_key(handle));
    // What the application has leaked may still own variants.
    device->pipelines.clear();
    device->shader_objects.clear();
    device->next.DestroyDevice(handle, allocator);
}

}  // namespace dragoman
