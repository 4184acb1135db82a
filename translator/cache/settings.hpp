// The environment variables. The layer and the command read them; the library does not.
#pragma once

#include "cache/cache.hpp"

namespace dragoman {

enum class Level : uint8_t { error, warning, info, debug };
inline constexpr std::array<std::string_view, 4> level_names{"error", "warning", "info", "debug"};

struct Settings {
    CacheSettings cache;
    std::string dump_folder;
    std::string replace_folder;
    Level log = Level::warning;
    bool debug_info = false;
    ExactFloats exact_floats = ExactFloats::data;
    std::vector<std::string> complaints;  // about values that were ignored
};

Settings read_settings();

}  // namespace dragoman
