// A device through the real loader, with our layer on and the validation layer below. Whatever that says fails the
// test.
#pragma once

#include <gmock/gmock.h>
#include <vulkan/vulkan_core.h>

#include <functional>
#include <mutex>
#include <set>

#include "base/host.hpp"
#include "support/blobs.hpp"

// NEEDS(gpu().v10.shaderFloat64), or NEEDS(gpu().has("VK_EXT_mesh_shader")).
#define NEEDS(condition) \
    if (!(condition)) GTEST_SKIP() << "the device lacks " #condition

namespace dragoman::test {

class Gpu {
public:
    struct Options {
        bool layer = true;
        bool validate = true;
        uint32_t api_version = VK_API_VERSION_1_3;
        const void* instance_chain = nullptr;
        // Is given a create-info with one queue and nothing else. Without it, all the device's features are on.
        std::function<void(VkDeviceCreateInfo&)> device;
        // Enables the features that a Job's own calls need and none that shaders need, which the layer then has to.
        bool bare = false;
        // The build or installation whose layer is used.
        std::string prefix = build_path("");
        // For programs that are not tests: is given the errors of our layer and of all others, and nothing fails.
        std::function<void(bool is_ours, std::string text)> on_error;
    };

    // The layer reads its settings now. Its disk cache is off unless DRAGOMAN_DISK_CACHE is set.
    explicit Gpu(const Options& options);
    Gpu() : Gpu(Options{}) {}
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;
    ~Gpu();

    bool has(const std::string& extension) const { return extensions_.contains(extension); }
    // The layer's messages since the last call, a line each, down to the level `info`.
    std::string take_messages();
    // Throws the layer's messages unless `result` is success.
    void check(VkResult result);

    // Pads the code. The caller destroys the module.
    VkResult create_module(Bytes code, VkShaderModule& module, const void* chain = nullptr) const;
    // Runs commands and waits for them.
    void submit(const std::function<void(VkCommandBuffer)>& record);
    VkDeviceMemory allocate(const VkMemoryRequirements& needs, bool for_buffer);

    template <class Function>
    Function function(const char* name) const {
        return reinterpret_cast<Function>(vkGetDeviceProcAddr(device, name));
    }

    VkInstance instance{};
    VkPhysicalDevice physical{};
    VkDevice device{};
    VkPhysicalDeviceProperties properties{};
    uint32_t subgroup_size = 0;
    // What is enabled; all false with Options::device.
    VkPhysicalDeviceFeatures v10{};
    VkPhysicalDeviceVulkan11Features v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
    VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceVulkan13Features v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};

private:
    static VkBool32 on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                               const VkDebugUtilsMessengerCallbackDataEXT* message, void* self);
    void create_instance(const Options& options);
    void choose_physical_device();
    void create_device(const Options& options);

    VkDebugUtilsMessengerEXT messenger_{};
    VkCommandPool pool_{};
    std::set<std::string> extensions_;
    std::mutex mutex_;
    std::string messages_;
    decltype(Options::on_error) on_error_;
};

// Its subgroups and its faults, for tests that translate without the layer.
Host host_of(const Gpu& device);

// The one that a test program's tests share.
Gpu& gpu();

// The layer's reason for refusing the code; empty if it made a module of it.
std::string refusal(Bytes code);

}  // namespace dragoman::test
