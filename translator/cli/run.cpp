#include <dragoman_vulkan.h>

#include <ranges>

#include "base/error.hpp"
#include "cache/setting_sources.hpp"
#include "commands.hpp"
#include "system.hpp"

namespace dragoman::cli {
namespace {

constexpr std::string_view our_layer = VK_DRAGOMAN_LAYER_NAME;
constexpr char separator = is_windows ? ';' : ':';

void search_first(const char* name, const std::filesystem::path& folder, const char* usual) {
    if (!std::filesystem::exists(folder)) fail("the layer's manifest is not under {}", folder.string());
    if (folder.string().find(separator) != std::string::npos)
        fail("the loader cannot search {}: it has a {}", folder.string(), is_windows ? "semicolon" : "colon");
    const std::string others = environment_variable(name);
    set_variable(name, folder.string() + separator + (others.empty() ? usual : others));
}

}  // namespace

// The loader puts implicit layers first, in the order in which it finds them, and searches XDG_CONFIG_DIRS before the
// places where others are installed. Naming ours in VK_INSTANCE_LAYERS would move it down. On Windows implicit layers
// come from the registry, so there it has to be named.
void run(const Arguments& arguments) {
    if (arguments.application.empty()) fail("no application is named: use `dragoman run [OPTIONS] APP`");
    const auto data = own_data_folder();
    std::string layers;
    const auto name_layer = [&](std::string_view name) {
        layers += (layers.empty() ? "" : std::string(1, separator)).append(name);
    };
    if (is_windows) {
        search_first("VK_ADD_LAYER_PATH", data / "vulkan" / "explicit_layer.d", "");
        name_layer(our_layer);
    } else {
        search_first("XDG_CONFIG_DIRS", data / "dragoman", "/etc/xdg");
    }
    set_variable("DRAGOMAN_ENABLE", "1");
    set_variable("DRAGOMAN_DISABLE", "");
    if (arguments.renderdoc) set_variable("ENABLE_VULKAN_RENDERDOC_CAPTURE", "1");

    constexpr std::string_view validation = "VK_LAYER_KHRONOS_validation";
    if (arguments.validate) name_layer(validation);
    const std::string asked = environment_variable("VK_INSTANCE_LAYERS");
    for (const auto part : std::views::split(asked, separator)) {
        const std::string_view name(part.begin(), part.end());
        if (name != our_layer && !(arguments.validate && name == validation)) name_layer(name);
    }
    set_variable("VK_INSTANCE_LAYERS", layers);
    become(arguments.application);
}

}  // namespace dragoman::cli
