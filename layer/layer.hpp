// What the layer keeps for each instance and device, and its hooks.
#pragma once

#include <vulkan/vulkan_core.h>

#include "cache/settings.hpp"
#include "messages.hpp"
#include "newer_vulkan.hpp"
#include "registry.hpp"

// The functions that we take over. Those that the chain lacks, we lack too.
#define DRAGOMAN_INSTANCE_HOOKS(X)        \
    X(DestroyInstance)                    \
    X(CreateDevice)                       \
    X(EnumerateDeviceExtensionProperties) \
    X(CreateDebugUtilsMessengerEXT)       \
    X(DestroyDebugUtilsMessengerEXT)
#define DRAGOMAN_DEVICE_HOOKS(X)              \
    X(DestroyDevice)                          \
    X(CreateShaderModule)                     \
    X(DestroyShaderModule)                    \
    X(GetShaderModuleCreateInfoIdentifierEXT) \
    X(CreateShadersEXT)                       \
    X(CreateComputePipelines)                 \
    X(CreateGraphicsPipelines)                \
    X(CreateRayTracingPipelinesKHR)           \
    X(CreateRayTracingPipelinesNV)            \
    X(CreateRenderPass)                       \
    X(CreateRenderPass2)                      \
    X(CreateRenderPass2KHR)                   \
    X(DestroyRenderPass)
// Those that we only call.
#define DRAGOMAN_INSTANCE_QUERIES(X) \
    X(GetPhysicalDeviceProperties)   \
    X(GetPhysicalDeviceProperties2)  \
    X(GetPhysicalDeviceFeatures2)    \
    X(GetPhysicalDeviceToolPropertiesEXT)

namespace dragoman {

#define DRAGOMAN_NEXT(name) PFN_vk##name name = nullptr;

struct Instance {
    explicit Instance(Settings chosen) : settings(std::move(chosen)), messages(settings.log), cache(settings.cache) {}

    struct {
        DRAGOMAN_NEXT(GetInstanceProcAddr)
        DRAGOMAN_INSTANCE_HOOKS(DRAGOMAN_NEXT)
        DRAGOMAN_INSTANCE_QUERIES(DRAGOMAN_NEXT)
    } next;
    uint32_t api_version = 0;
    const Settings settings;
    Messages messages;
    ShaderCache cache;
    std::atomic_flag warned_of_disk;
};

// The formats of each subpass's colour attachments.
using RenderPass = std::vector<std::vector<VkFormat>>;

struct Device {
    Device(std::shared_ptr<Instance> parent, const Target& made_for) : instance(std::move(parent)), target(made_for) {}

    VkDevice handle{};
    struct {
        DRAGOMAN_NEXT(GetDeviceProcAddr)
        DRAGOMAN_DEVICE_HOOKS(DRAGOMAN_NEXT)
    } next;
    const std::shared_ptr<Instance> instance;
    const Target target;
    Registry<VkShaderModule, ShaderPtr> modules;  // the guests' only
    Registry<VkRenderPass, std::shared_ptr<const RenderPass>> render_passes;
};

#undef DRAGOMAN_NEXT

// The loader gives an instance and its physical devices, or a device and its children, the same first word.
inline void* dispatch_key(void* handle) { return *static_cast<void**>(handle); }
Registry<void*, std::shared_ptr<Instance>>& instances();
Registry<void*, std::shared_ptr<Device>>& devices();

// Runs a hook's body. An Error goes to the messages and becomes `refusal`; no exception reaches the application.
template <class Work>
VkResult guarded(const Instance& instance, VkResult refusal, Work&& work) noexcept try {
    try {
        return work();
    } catch (const Error& error) {
        instance.messages.send(Level::error, error.what());
        return refusal;
    }
} catch (...) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

namespace hooks {
#define DRAGOMAN_DECLARE(name) std::remove_pointer_t<PFN_vk##name> name;
DRAGOMAN_DECLARE(CreateInstance)
DRAGOMAN_INSTANCE_HOOKS(DRAGOMAN_DECLARE)
DRAGOMAN_DEVICE_HOOKS(DRAGOMAN_DECLARE)
#undef DRAGOMAN_DECLARE
}  // namespace hooks

}  // namespace dragoman
