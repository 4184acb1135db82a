#include "cache/settings.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace dragoman {
namespace {

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

std::string disk_folder() {
    if (const std::string chosen = variable("DRAGOMAN_DISK_CACHE"); !chosen.empty()) return chosen == "0" ? "" : chosen;
#ifdef _WIN32
    if (const std::string base = variable("LOCALAPPDATA"); !base.empty()) return base + "/dragoman";
#endif
    if (const std::string base = variable("XDG_CACHE_HOME"); base.starts_with('/')) return base + "/dragoman";
    const std::string home = variable("HOME");
    return home.empty() ? "" : home + "/.cache/dragoman";
}

}  // namespace

Settings read_settings() {
    Settings settings;
    const auto complain = [&](const char* name, std::string_view expected) {
        settings.complaints.push_back(
            fmt::format("{}={} is ignored: it must be {}", name, printable(variable(name)), expected));
    };
    const auto choose = [&]<class T>(const char* name, std::span<const std::string_view> choices, T& into) {
        const std::string value = variable(name);
        const auto found = std::ranges::find(choices, value);
        std::string all;
        for (const std::string_view choice : choices) all += fmt::format("{} {}", all.empty() ? "one of" : ",", choice);
        if (found != choices.end())
            into = static_cast<T>(found - choices.begin());
        else if (!value.empty())
            complain(name, all);
    };
    const auto mebibytes = [&](const char* name, uint64_t usual) {
        const std::string value = variable(name);
        uint32_t count = 0;
        const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), count);
        const bool good = error == std::errc() && *end == '\0';
        if (!good && !value.empty()) complain(name, "a whole number of MiB");
        return good ? uint64_t{count} << 20 : usual;
    };
    constexpr std::array<std::string_view, 2> flag{"0", "1"};

    settings.cache.memory_bytes = mebibytes("DRAGOMAN_MEMORY_CACHE_MB", default_memory_bytes);
    settings.cache.disk_bytes = mebibytes("DRAGOMAN_DISK_CACHE_MB", default_disk_bytes);
    if (settings.cache.disk_bytes != 0) settings.cache.disk_folder = disk_folder();
    settings.dump_folder = variable("DRAGOMAN_DUMP");
    settings.replace_folder = variable("DRAGOMAN_REPLACE");
    choose("DRAGOMAN_VERIFY", flag, settings.cache.verify);
    if (settings.cache.verify) settings.cache.validation = Validation::full;
    choose("DRAGOMAN_VALIDATE", std::array<std::string_view, 3>{"0", "1", "full"}, settings.cache.validation);
    choose("DRAGOMAN_DEBUG_INFO", flag, settings.debug_info);
    choose("DRAGOMAN_LOG", level_names, settings.log);
    choose("DRAGOMAN_EXACT_FLOATS", exact_floats_names, settings.exact_floats);
    return settings;
}

}  // namespace dragoman
