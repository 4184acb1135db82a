#include "layer_settings.hpp"

#include <dragoman_vulkan.h>

#include "base/error.hpp"
#include "device/chain.hpp"
#include "device/newer_vulkan.hpp"

namespace dragoman {
namespace {

template <class T>
std::string first_value_as(const VkLayerSettingEXT& setting) {
    return fmt::format("{}", *static_cast<const T*>(setting.pValues));
}

// None of ours is a list.
std::string first_value(const VkLayerSettingEXT& setting) {
    if (setting.valueCount == 0 || !setting.pValues) return "";
    switch (setting.type) {
        case VK_LAYER_SETTING_TYPE_BOOL32_EXT: return *static_cast<const VkBool32*>(setting.pValues) ? "on" : "off";
        case VK_LAYER_SETTING_TYPE_INT32_EXT: return first_value_as<int32_t>(setting);
        case VK_LAYER_SETTING_TYPE_INT64_EXT: return first_value_as<int64_t>(setting);
        case VK_LAYER_SETTING_TYPE_UINT32_EXT: return first_value_as<uint32_t>(setting);
        case VK_LAYER_SETTING_TYPE_UINT64_EXT: return first_value_as<uint64_t>(setting);
        case VK_LAYER_SETTING_TYPE_FLOAT32_EXT: return first_value_as<float>(setting);
        case VK_LAYER_SETTING_TYPE_FLOAT64_EXT: return first_value_as<double>(setting);
        case VK_LAYER_SETTING_TYPE_STRING_EXT: {
            const char* const text = *static_cast<const char* const*>(setting.pValues);
            return text ? text : "";
        }
        default: return "";
    }
}

}  // namespace

GivenSettings settings_chained_to(const VkInstanceCreateInfo& info) {
    GivenSettings settings;
    // The chain may hold several of these structures.
    const auto next_in = [](const void* chain) {
        return find_in<VkLayerSettingsCreateInfoEXT>(chain, VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT);
    };
    for (const auto* list = next_in(info.pNext); list; list = next_in(list->pNext))
        for (const VkLayerSettingEXT& setting : std::span(list->pSettings, list->settingCount)) {
            if (!setting.pLayerName || !setting.pSettingName) continue;
            if (std::string_view(setting.pLayerName) != VK_DRAGOMAN_LAYER_NAME) continue;
            const std::string value = first_value(setting);
            const std::string origin =
                fmt::format("the application's {}={}", printable(setting.pSettingName), printable(value));
            if (!value.empty()) settings.emplace(setting.pSettingName, GivenSetting{value, origin});
        }
    return settings;
}

}  // namespace dragoman
