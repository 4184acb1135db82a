#include "cache/setting_sources.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <ranges>

#include "cache/files.hpp"

#ifdef __ANDROID__
#include <sys/system_properties.h>
#endif

namespace dragoman {
namespace {

constexpr std::string_view setting_prefix = "dragoman_guest_shaders.";  // from the layer's name
constexpr const char* settings_file = "vk_layer_settings.txt";

// ASCII only, whatever the application's locale is.
std::string with_letters_moved(std::string_view text, char first, char new_first) {
    std::string moved(text);
    for (char& letter : moved)
        if (letter >= first && letter < first + 26) letter = static_cast<char>(letter - first + new_first);
    return moved;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

// Those that come first count most.
std::vector<std::string> settings_paths() {
    std::vector<std::string> paths;
    if (const std::string data = users_folder("XDG_DATA_HOME", ".local/share"); !data.empty())
        paths.push_back(fmt::format("{}/vulkan/settings.d/{}", data, settings_file));  // vkconfig's
    if (const std::string named = environment_variable("VK_LAYER_SETTINGS_PATH"); !named.empty()) {
        std::error_code error;
        paths.push_back(std::filesystem::is_directory(named, error) ? named + "/" + settings_file : named);
    }
    paths.emplace_back(settings_file);
    return paths;
}

GivenSettings settings_in_file(const std::string& path) {
    constexpr size_t most_bytes = 1 << 20;
    const std::vector<uint8_t> bytes = read_file(path, most_bytes + 1);
    if (bytes.size() > most_bytes) fail("{} is larger than the limit of {} bytes", path, most_bytes);
    return settings_in_text(as_text(bytes), path);
}

}  // namespace

std::string environment_variable(const std::string& name) {
    const char* const value = std::getenv(name.c_str());
    return value ? value : "";
}

std::string users_folder(const char* variable, std::string_view usual) {
    if (std::string named = environment_variable(variable); named.starts_with('/')) return named;
    const std::string home = environment_variable("HOME");
    return home.empty() ? "" : fmt::format("{}/{}", home, usual);
}

std::string lower_case(std::string_view text) { return with_letters_moved(text, 'A', 'a'); }

GivenSettings settings_in_environment(std::span<const std::string_view> keys) {
    GivenSettings settings;
    for (const std::string_view key : keys) {
        const auto add = [&](const std::string& name, const std::string& value) {
            if (!value.empty())
                settings.emplace(key, GivenSetting{value, fmt::format("{}={}", name, printable(value))});
        };
        for (const char* const prefix : {"DRAGOMAN_", "VK_DRAGOMAN_GUEST_SHADERS_"}) {
            const std::string name = prefix + with_letters_moved(key, 'a', 'A');
            add(name, environment_variable(name));
        }
#ifdef __ANDROID__
        const std::string property = fmt::format("debug.vulkan.{}{}", setting_prefix, key);
        std::array<char, PROP_VALUE_MAX> value{};
        __system_property_get(property.c_str(), value.data());
        add(property, value.data());
#endif
    }
    return settings;
}

GivenSettings settings_in_text(std::string_view text, std::string_view path) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) fail("{} is UTF-16: save it as UTF-8", path);
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);

    GivenSettings settings;
    for (const auto part : std::views::split(text, '\n')) {
        std::string_view line(part.begin(), part.end());
        // A comment's sign follows a blank, so that a folder's name may have one.
        line = trimmed(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
        if (!line.starts_with(setting_prefix)) continue;
        const size_t equals = line.find('=');
        if (equals == std::string_view::npos) fail("{} has no \"=\" in the line {}", path, printable(line));
        const std::string key(trimmed(line.substr(0, equals)).substr(setting_prefix.size()));
        std::string_view value = trimmed(line.substr(equals + 1));
        if (value.size() >= 2 && value.starts_with('"') && value.ends_with('"'))
            value = value.substr(1, value.size() - 2);
        if (!value.empty()) settings[key] = {std::string(value), fmt::format("\"{}\" in {}", printable(line), path)};
    }
    return settings;
}

GivenSettings settings_in_files(std::vector<std::string>& complaints) {
    GivenSettings settings;
    for (const std::string& path : settings_paths()) try {
            std::error_code error;
            if (std::filesystem::is_regular_file(path, error)) settings.merge(settings_in_file(path));
        } catch (const Error& error) {
            complaints.push_back(fmt::format("a file of settings is ignored: {}", error.what()));
        }
    return settings;
}

}  // namespace dragoman
