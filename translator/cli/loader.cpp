#include "loader.hpp"

#include "base/error.hpp"
#include "system.hpp"

namespace dragoman::cli {
namespace {

template <class Item, class Function, class... Leading>
std::vector<Item> enumerated(Function enumerate, Leading... leading) {
    uint32_t count = 0;
    enumerate(leading..., &count, nullptr);
    std::vector<Item> items(count);
    if (enumerate(leading..., &count, items.data()) < 0) count = 0;
    items.resize(count);
    return items;
}

std::vector<std::string> layer_names(const std::vector<VkLayerProperties>& layers) {
    std::vector<std::string> names;
    for (const VkLayerProperties& layer : layers) names.emplace_back(layer.layerName);
    return names;
}

}  // namespace

Loader::Loader() : find(reinterpret_cast<PFN_vkGetInstanceProcAddr>(loader_function("vkGetInstanceProcAddr"))) {}

uint32_t Loader::version() const {
    uint32_t version = VK_API_VERSION_1_0;
    if (const auto ask = function<PFN_vkEnumerateInstanceVersion>({}, "vkEnumerateInstanceVersion")) ask(&version);
    return version;
}

std::vector<std::string> Loader::layers() const {
    return layer_names(enumerated<VkLayerProperties>(
        function<PFN_vkEnumerateInstanceLayerProperties>({}, "vkEnumerateInstanceLayerProperties")));
}

LoaderInstance::LoaderInstance(const Loader& loader, const char* layer) : loader_(loader) {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_4};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application,
                                    .enabledLayerCount = layer ? 1U : 0U,
                                    .ppEnabledLayerNames = &layer};
    const VkResult result = loader.function<PFN_vkCreateInstance>({}, "vkCreateInstance")(&info, nullptr, &handle_);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) fail("the loader finds no Vulkan driver");
    if (result != VK_SUCCESS)
        fail("no Vulkan instance can be made (VkResult {}): VK_LOADER_DEBUG=error,warn says why",
             static_cast<int>(result));
    queries_ = {loader.find, handle_, application.apiVersion};
}

LoaderInstance::~LoaderInstance() { function<PFN_vkDestroyInstance>("vkDestroyInstance")(handle_, nullptr); }

std::vector<VkPhysicalDevice> LoaderInstance::devices() const {
    auto all =
        enumerated<VkPhysicalDevice>(function<PFN_vkEnumeratePhysicalDevices>("vkEnumeratePhysicalDevices"), handle_);
    if (all.empty()) fail("the drivers find no Vulkan device");
    return all;
}

std::vector<std::string> LoaderInstance::active_layers() const {
    return layer_names(enumerated<VkLayerProperties>(
        function<PFN_vkEnumerateDeviceLayerProperties>("vkEnumerateDeviceLayerProperties"), devices()[0]));
}

LoaderDevice::LoaderDevice(const LoaderInstance& instance, VkPhysicalDevice physical)
    : find_(instance.function<PFN_vkGetDeviceProcAddr>("vkGetDeviceProcAddr")) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    const VkResult result = instance.function<PFN_vkCreateDevice>("vkCreateDevice")(physical, &info, nullptr, &handle_);
    if (result != VK_SUCCESS) fail("the device cannot be opened (VkResult {})", static_cast<int>(result));
}

LoaderDevice::~LoaderDevice() { function<PFN_vkDestroyDevice>("vkDestroyDevice")(handle_, nullptr); }

}  // namespace dragoman::cli
