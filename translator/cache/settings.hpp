// The settings of the layer and the command. The library reads none.
#pragma once

#include "cache/cache.hpp"
#include "cache/setting_sources.hpp"

namespace dragoman {

enum class Level : uint8_t { error, warning, info, debug };
inline constexpr std::array<std::string_view, 4> level_names{"error", "warning", "info", "debug"};

// manifest/layer.json.in describes the same ones for vkconfig.
inline constexpr std::array<std::string_view, 10> setting_keys{
    "log",           "validate", "exact_floats", "memory_cache_mb", "disk_cache",
    "disk_cache_mb", "dump",     "replace",      "debug_info",      "verify"};

struct Settings {
    CacheSettings cache;
    std::string dump_folder;
    std::string replace_folder;
    std::optional<Level> log = Level::warning;  // absent for no log
    bool debug_info = false;
    ExactFloats exact_floats = ExactFloats::data;
    GivenSettings given;                  // what these were made of
    std::vector<std::string> complaints;  // about what was ignored
};

// As in other layers, the environment overrides vk_layer_settings.txt, and that overrides the application.
Settings read_settings(const GivenSettings& by_application = {});

}  // namespace dragoman
