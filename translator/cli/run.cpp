#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <ranges>

#include "base/error.hpp"
#include "commands.hpp"

namespace dragoman::cli {
namespace {

std::string variable(const char* name, const char* otherwise = "") {
    const char* value = std::getenv(name);
    return value && *value ? value : otherwise;
}

void set(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

}  // namespace

// The loader puts implicit layers first, in the order in which it finds them, and searches XDG_CONFIG_DIRS before the
// places where others are installed. Naming ours in VK_INSTANCE_LAYERS would move it down.
void run(const Arguments& arguments) {
    if (arguments.application.empty()) fail("no application is named: use `dragoman run [OPTIONS] -- APP`");
    const auto program = std::filesystem::canonical("/proc/self/exe");
    const auto own = (program.parent_path() / DRAGOMAN_DATA_FOLDER / "dragoman").lexically_normal();
    if (!std::filesystem::exists(own / "vulkan")) fail("the layer's manifest is not under {}", own.string());
    if (own.string().find(':') != std::string::npos) fail("the loader cannot search {}: it has a colon", own.string());
    set("XDG_CONFIG_DIRS", own.string() + ":" + variable("XDG_CONFIG_DIRS", "/etc/xdg"));
    set("DRAGOMAN_ENABLE", "1");
    unsetenv("DRAGOMAN_DISABLE");
    if (arguments.renderdoc) set("ENABLE_VULKAN_RENDERDOC_CAPTURE", "1");

    constexpr std::string_view validation = "VK_LAYER_KHRONOS_validation";
    std::string layers(arguments.validate ? validation : "");
    const std::string asked = variable("VK_INSTANCE_LAYERS");
    for (const auto part : std::views::split(asked, ':')) {
        const std::string_view name(part.begin(), part.end());
        if (name == "VK_LAYER_DRAGOMAN_guest_shaders" || (arguments.validate && name == validation)) continue;
        layers += fmt::format("{}{}", layers.empty() ? "" : ":", name);
    }
    set("VK_INSTANCE_LAYERS", layers);

    std::vector<std::string> words = arguments.application;
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    execvp(pointers[0], pointers.data());
    fail("cannot start {}: {}", words[0], std::generic_category().message(errno));
}

}  // namespace dragoman::cli
