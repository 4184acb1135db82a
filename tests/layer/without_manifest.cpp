// The layer as Android's loader uses it: by the names that it exports. The desktop's loader stands in for the driver.
#include <dlfcn.h>
#include <dragoman_vulkan.h>
#include <vulkan/vk_layer.h>

#include <nlohmann/json.hpp>

#include "cache/files.hpp"
#include "support/samples.hpp"

#define EXPORTED(name) reinterpret_cast<PFN_##name>(dlsym(library, #name))
#define FOUND(find, handle, name) reinterpret_cast<PFN_##name>(find(handle, #name))

namespace dragoman::test {
namespace {

class WithoutManifest : public testing::Test {
protected:
    void* const library = dlopen(build_path("lib/libVkLayer_dragoman.so").c_str(), RTLD_NOW);
};

TEST_F(WithoutManifest, TheLayerSaysWhatItsManifestDoes) {
    const auto manifest =
        nlohmann::json::parse(read_file(build_path("share/vulkan/explicit_layer.d/VkLayer_dragoman.json")))["layer"];
    uint32_t count = 0;
    EXPECT_EQ(EXPORTED(vkEnumerateInstanceLayerProperties)(&count, nullptr), VK_SUCCESS);
    ASSERT_EQ(count, 1U);
    VkLayerProperties layer{}, for_devices{};
    EXPORTED(vkEnumerateInstanceLayerProperties)(&count, &layer);
    EXPORTED(vkEnumerateDeviceLayerProperties)(VK_NULL_HANDLE, &count, &for_devices);
    EXPECT_EQ(manifest["name"], layer.layerName);
    EXPECT_EQ(manifest["description"], layer.description);
    EXPECT_EQ(manifest["implementation_version"], std::to_string(layer.implementationVersion));
    EXPECT_EQ(std::memcmp(&layer, &for_devices, sizeof layer), 0);

    const auto as_json = [](const VkExtensionProperties& one) {
        return nlohmann::json::array(
            {{{"name", one.extensionName}, {"spec_version", std::to_string(one.specVersion)}}});
    };
    VkExtensionProperties extension{};
    EXPORTED(vkEnumerateInstanceExtensionProperties)(layer.layerName, &count, &extension);
    EXPECT_STREQ(extension.extensionName, "VK_EXT_layer_settings");
#ifdef VK_EXT_layer_settings  // a manifest for an older loader leaves it out
    EXPECT_EQ(manifest["instance_extensions"], as_json(extension));
#endif
    EXPORTED(vkEnumerateDeviceExtensionProperties)(VK_NULL_HANDLE, layer.layerName, &count, &extension);
    EXPECT_EQ(manifest["device_extensions"], as_json(extension));
    EXPECT_EQ(EXPORTED(vkEnumerateInstanceExtensionProperties)("VK_LAYER_other", &count, nullptr),
              VK_ERROR_LAYER_NOT_PRESENT);
}

TEST_F(WithoutManifest, ItTranslates) {
    const Setting off("DRAGOMAN_DISABLE", "1");
    const Folder dumps;
    const Setting dump("DRAGOMAN_DUMP", dumps.path());
    const Setting no_cache("DRAGOMAN_DISK_CACHE", "off");
    const auto find = EXPORTED(vkGetInstanceProcAddr);

    VkLayerInstanceLink instance_link{nullptr, vkGetInstanceProcAddr};
    VkLayerInstanceCreateInfo instance_links{
        VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, nullptr, VK_LAYER_LINK_INFO, {&instance_link}};
    const VkInstanceCreateInfo instance_info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, &instance_links};
    VkInstance instance{};
    ASSERT_EQ(FOUND(find, nullptr, vkCreateInstance)(&instance_info, nullptr, &instance), VK_SUCCESS);
    uint32_t one = 1;
    VkPhysicalDevice physical{};
    FOUND(find, instance, vkEnumeratePhysicalDevices)(instance, &one, &physical);

    VkLayerDeviceLink device_link{nullptr, vkGetInstanceProcAddr, vkGetDeviceProcAddr};
    VkLayerDeviceCreateInfo device_links{
        VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, nullptr, VK_LAYER_LINK_INFO, {&device_link}};
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkDeviceCreateInfo device_info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &device_links, 0, 1, &queue};
    VkDevice device{};
    ASSERT_EQ(FOUND(find, instance, vkCreateDevice)(physical, &device_info, nullptr, &device), VK_SUCCESS);

    const auto find_for_device = EXPORTED(vkGetDeviceProcAddr);
    const std::vector<uint32_t> code = elements<uint32_t>(maxwell_sample.code());
    const VkShaderModuleCreateInfo module_info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, 4 * code.size(),
                                               code.data()};
    VkShaderModule module{};
    EXPECT_EQ(FOUND(find_for_device, device, vkCreateShaderModule)(device, &module_info, nullptr, &module), VK_SUCCESS);
    EXPECT_EQ(dumps.files(".spv").size(), 1U);
    FOUND(find_for_device, device, vkDestroyShaderModule)(device, module, nullptr);
    FOUND(find_for_device, device, vkDestroyDevice)(device, nullptr);
    FOUND(find, instance, vkDestroyInstance)(instance, nullptr);
}

}  // namespace
}  // namespace dragoman::test
