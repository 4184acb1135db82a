// What the layer keeps for each instance and device.
#pragma once

#include "cache/settings.hpp"
#include "device/plan.hpp"
#include "hooks.hpp"
#include "kept_objects.hpp"
#include "messages.hpp"
#include "registry.hpp"

namespace dragoman {

#define DRAGOMAN_NEXT(name) PFN_vk##name name = nullptr;

struct Instance {
    explicit Instance(Settings chosen) : settings(std::move(chosen)), messages(settings.log), cache(settings.cache) {}

    struct {
        DRAGOMAN_NEXT(GetInstanceProcAddr)
        DRAGOMAN_INSTANCE_HOOKS(DRAGOMAN_NEXT)
    } next;
    DeviceQueries queries;
    const Settings settings;
    Messages messages;
    ShaderCache cache;
    std::atomic_flag warned_of_disk;
};

// What keep_own_code() keeps of the application's SPIR-V.
using OwnWords = std::shared_ptr<const std::vector<uint32_t>>;

// A module's code. Both members are null for SPIR-V that no guest can stand beside, such as a compute shader's.
struct Code {
    ShaderPtr guest;
    OwnWords own;
};

struct Subpass {
    std::vector<VkFormat> colours;
    bool has_depth_or_stencil = false;
};

class GraphicsPipeline;
class ShaderObject;
struct Recording;

struct Device {
    struct Next {
        DRAGOMAN_NEXT(GetDeviceProcAddr)
        DRAGOMAN_DEVICE_HOOKS(DRAGOMAN_NEXT)
        DRAGOMAN_COMMAND_HOOKS(DRAGOMAN_NEXT)
        DRAGOMAN_SHADER_OBJECT_HOOKS(DRAGOMAN_NEXT)
        DRAGOMAN_DRAW_HOOKS(DRAGOMAN_NEXT)
    };

    const std::shared_ptr<Instance> instance;
    const Target pipeline_target;
    const Target shader_object_target;  // without the robustness that only a pipeline can ask for
    const DeviceFacts facts;

    VkDevice handle{};
    Next next;
    KeptObjects kept;
    Registry<VkShaderModule, Code> modules;
    // The guests whose identifier was handed out.
    Registry<Hash, std::weak_ptr<const CachedShader>, Hash::Bucket> identified;
    // The application's own code, by the driver's identifier or binary, which may come back while the device lives.
    Registry<Hash, OwnWords, Hash::Bucket> named_own_code;
    Registry<VkRenderPass, std::shared_ptr<const std::vector<Subpass>>> render_passes;
    Registry<VkPipeline, std::shared_ptr<GraphicsPipeline>> pipelines;  // libraries, and those that depend on the draw
    Registry<VkShaderEXT, std::shared_ptr<ShaderObject>> shader_objects;
    Registry<VkImageView, VkFormat> image_views;
    Registry<VkCommandBuffer, std::shared_ptr<Recording>> recordings;
};

#undef DRAGOMAN_NEXT

// The loader gives an instance and its physical devices, or a device and its children, the same first word.
inline void* dispatch_key(void* handle) { return *static_cast<void**>(handle); }
Registry<void*, std::shared_ptr<Instance>>& instances();
Registry<void*, std::shared_ptr<Device>>& devices();
inline std::shared_ptr<Device> device_of(void* handle) { return devices().find(dispatch_key(handle)); }

// Answers one of Vulkan's calls that give either the count or the items.
template <class T>
VkResult enumerate(std::span<const T> all, uint32_t* count, T* items) {
    *count = items ? std::min(*count, size32(all)) : size32(all);
    if (items) std::copy_n(all.begin(), *count, items);
    return *count < all.size() ? VK_INCOMPLETE : VK_SUCCESS;
}

// Ends a hook with a result that needs no message: the driver's own, for one.
struct Failure {
    VkResult result;
};

inline void check(VkResult result) {
    if (result != VK_SUCCESS) throw Failure{result};
}

// Runs a hook's body. An Error goes to the messages and becomes `refusal`; no exception reaches the application.
template <class Work>
VkResult guarded(const Instance& instance, VkResult refusal, Work&& work) noexcept try {
    try {
        return work();
    } catch (const Error& error) {
        instance.messages.send(Level::error, error.what());
        return refusal;
    }
} catch (const Failure& failure) {
    return failure.result;
} catch (...) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

}  // namespace dragoman
