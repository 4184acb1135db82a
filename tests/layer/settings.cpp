// VK_EXT_layer_settings.
#include <dragoman_vulkan.h>

#include "device/newer_vulkan.hpp"
#include "support/samples.hpp"

namespace dragoman::test {
namespace {

// Creates a module in an instance with these settings, behind a list that is for another layer.
void translate_with(std::span<const VkLayerSettingEXT> ours) {
    const VkBool32 no = VK_FALSE;
    const VkLayerSettingEXT other{"VK_LAYER_other", "dump", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &no};
    const VkLayerSettingsCreateInfoEXT second{VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, nullptr, size32(ours),
                                              ours.data()};
    const VkLayerSettingsCreateInfoEXT first{VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, &second, 1, &other};
    // Debian 12's validation layer does not know the structure.
    Gpu own({.validate = false, .instance_chain = &first});
    VkShaderModule module{};
    own.check(own.create_module(maxwell_sample.code(), module));
    vkDestroyShaderModule(own.device, module, nullptr);
}

TEST(LayerSettings, TheApplicationsAreObeyed) {
    const Folder dumps, cache;
    const char* const dump_folder = dumps.path().c_str();
    const VkBool32 yes = VK_TRUE;
    const uint64_t no_room = 0;
    const Setting disk("DRAGOMAN_DISK_CACHE", cache.path());
    translate_with(std::array<VkLayerSettingEXT, 4>{
        {{VK_DRAGOMAN_LAYER_NAME, "dump", VK_LAYER_SETTING_TYPE_STRING_EXT, 1, &dump_folder},
         {VK_DRAGOMAN_LAYER_NAME, "debug_info", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &yes},
         {VK_DRAGOMAN_LAYER_NAME, "disk_cache_mb", VK_LAYER_SETTING_TYPE_UINT64_EXT, 1, &no_room},
         {VK_DRAGOMAN_LAYER_NAME, "replace", VK_LAYER_SETTING_TYPE_STRING_EXT, 0, nullptr}}});
    ASSERT_EQ(dumps.files(".spv").size(), 1U);
    EXPECT_THAT(shell("spirv-dis " + test::quoted(dumps.files(".spv")[0])).text, testing::HasSubstr("EXIT"));
    EXPECT_THAT(cache.files(""), testing::IsEmpty());
}

TEST(LayerSettings, TheUserOverridesThem) {
    const Folder dumps;
    const char* const dump_folder = dumps.path().c_str();
    const Setting off("DRAGOMAN_DUMP", "off");
    translate_with(std::array{
        VkLayerSettingEXT{VK_DRAGOMAN_LAYER_NAME, "dump", VK_LAYER_SETTING_TYPE_STRING_EXT, 1, &dump_folder}});
    EXPECT_THAT(dumps.files(""), testing::IsEmpty());
}

}  // namespace
}  // namespace dragoman::test
