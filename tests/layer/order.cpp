// The ordering layer, which is in every instance whether or not that asks for Dragoman.
#include <dlfcn.h>
#include <dragoman_vulkan.h>

#include <thread>

#include "support/samples.hpp"

namespace dragoman::test {
namespace {

// The library that is first to see the application's shaders.
std::string top_of_the_chain(std::span<const char* const> layers) {
    const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                             .enabledLayerCount = size32(layers),
                                             .ppEnabledLayerNames = layers.data()};
    VkInstance instance{};
    if (vkCreateInstance(&instance_info, nullptr, &instance) != VK_SUCCESS) return "no instance";
    uint32_t one = 1;
    VkPhysicalDevice physical{};
    vkEnumeratePhysicalDevices(instance, &one, &physical);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkDeviceCreateInfo device_info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue};
    VkDevice device{};
    Dl_info found{.dli_fname = "no device"};
    if (vkCreateDevice(physical, &device_info, nullptr, &device) == VK_SUCCESS)
        dladdr(reinterpret_cast<void*>(vkGetDeviceProcAddr(device, "vkCreateShaderModule")), &found);
    std::string library = found.dli_fname;
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(instance, nullptr);
    return library;
}

TEST(Order, EachInstanceOnEachThreadGetsWhatItAskedFor) {
    const Setting off("DRAGOMAN_ENABLE", "0");
    const Setting first("XDG_CONFIG_DIRS", build_path("share"));
    std::vector<std::jthread> threads;
    for (size_t index = 0; index < 6; ++index)
        threads.emplace_back([index] {
            constexpr std::array layers{"VK_LAYER_KHRONOS_validation", VK_DRAGOMAN_LAYER_NAME};
            const size_t asked = index % 3;
            const char* const expected =
                std::array{"libvulkan_", "khronos_validation", "libVkLayer_dragoman.so"}[asked];
            EXPECT_THAT(top_of_the_chain(std::span(layers).first(asked)), testing::HasSubstr(expected));
        });
}

}  // namespace
}  // namespace dragoman::test
