// `dragoman doctor`: what an application would meet if it were started from this environment.
#include <dragoman_vulkan.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cache/settings.hpp"
#include "commands.hpp"
#include "device_report.hpp"
#include "loader.hpp"
#include "state/envelope.hpp"
#include "system.hpp"

namespace dragoman::cli {
namespace {

constexpr std::string_view ordering_layer = "VK_LAYER_DRAGOMAN_order";

bool has_name(const std::vector<std::string>& names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
}

void print_settings() {
    const Settings settings = read_settings();
    fmt::print("Settings\n");
    for (const auto& [key, setting] : settings.given) fmt::print("  {}\n", setting.origin);
    for (const std::string& complaint : settings.complaints) fmt::print("  Warning: {}\n", complaint);
    if (settings.cache.disk_folder.empty())
        fmt::print("  There is no disk cache.\n");
    else
        fmt::print("  The disk cache is in {}\n", settings.cache.disk_folder);
}

// From the application down. The loader tells its own order, which the ordering layer then changes.
void print_order(std::vector<std::string> layers) {
    const auto orderer = std::ranges::find(layers, ordering_layer);
    if (const auto ours = std::find(orderer, layers.end(), VK_DRAGOMAN_LAYER_NAME); ours != layers.end())
        std::rotate(orderer + 1, ours, ours + 1);
    fmt::print("  Order: application > {} > driver\n", fmt::join(layers, " > "));
}

// Hands the layer the smallest shader that there is, and says what came of it.
bool try_shader(const LoaderInstance& instance, VkPhysicalDevice physical) {
    const LoaderDevice device(instance, physical);
    const auto create = device.function<PFN_vkCreateShaderModule>("vkCreateShaderModule");
    const std::filesystem::path first = library_of(reinterpret_cast<const void*>(create));
    if (!first.filename().string().starts_with("libVkLayer_dragoman.")) {
        fmt::print("  Problem: {} sees shaders before Dragoman does. Start applications with `dragoman run`.\n",
                   first.filename().string());
        return false;
    }
    constexpr std::array<uint32_t, 1> s_endpgm{0xbf810000};
    const std::vector<uint8_t> blob = write_envelope({R"({"isa": "gcn", "stage": "compute",
             "registers": {"COMPUTE_NUM_THREAD_X": 1, "COMPUTE_NUM_THREAD_Y": 1, "COMPUTE_NUM_THREAD_Z": 1}})",
                                                      bytes_of(s_endpgm)});
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, blob.size(),
                                        reinterpret_cast<const uint32_t*>(blob.data())};
    VkShaderModule module{};
    const VkResult result = create(device.handle(), &info, nullptr, &module);
    device.function<PFN_vkDestroyShaderModule>("vkDestroyShaderModule")(device.handle(), module, nullptr);
    if (result == VK_SUCCESS)
        fmt::print("  A guest's shader was translated for it by {}\n", first.lexically_normal().string());
    else
        fmt::print("  Problem: a guest's shader was refused, with VkResult {}.\n", static_cast<int>(result));
    return result == VK_SUCCESS;
}

}  // namespace

void doctor(const Arguments&) {
    const Loader loader;
    fmt::print("Dragoman {}, with a loader for Vulkan {}\n\n", DRAGOMAN_VERSION, version_text(loader.version()));
    print_settings();
    // Our test shader is not for the user's folders.
    set_variable("DRAGOMAN_DISK_CACHE", "off");
    set_variable("DRAGOMAN_DUMP", "off");
    set_variable("DRAGOMAN_LOG", "error");

    fmt::print("\nLayer\n");
    const std::vector<std::string> found = loader.layers();
    const bool is_found = has_name(found, VK_DRAGOMAN_LAYER_NAME);
    if (is_found) {
        fmt::print("  The loader finds {}.\n", VK_DRAGOMAN_LAYER_NAME);
        if (has_name(LoaderInstance(loader, nullptr).active_layers(), VK_DRAGOMAN_LAYER_NAME))
            fmt::print("  It is turned on.\n");
        else
            fmt::print("  It is off until it is named, as in VK_INSTANCE_LAYERS={}\n", VK_DRAGOMAN_LAYER_NAME);
    } else {
        fmt::print("  Problem: the loader does not find {}. Start applications with `dragoman run`, or set\n",
                   VK_DRAGOMAN_LAYER_NAME);
        if (is_windows)
            fmt::print("  VK_ADD_LAYER_PATH={}\n", (own_data_folder() / "vulkan" / "explicit_layer.d").string());
        else
            fmt::print("  XDG_DATA_DIRS={}:/usr/local/share:/usr/share\n", own_data_folder().string());
    }
    if (!environment_variable("DRAGOMAN_DISABLE").empty())
        fmt::print(
            "  Warning: DRAGOMAN_DISABLE is set, which overrides DRAGOMAN_ENABLE and turns the ordering layer off.\n");
    const LoaderInstance instance(loader, is_found ? VK_DRAGOMAN_LAYER_NAME : nullptr);
    if (is_found) print_order(instance.active_layers());

    bool any_works = false;
    for (const VkPhysicalDevice physical : instance.devices()) try {
            fmt::print("\n");
            any_works |= report_device({instance.queries(), physical}) && is_found && try_shader(instance, physical);
        } catch (const Error& error) {
            fmt::print("  Problem: {}.\n", error.what());
        }
    if (!any_works) fail("guests' shaders would not run on any device");
}

}  // namespace dragoman::cli
