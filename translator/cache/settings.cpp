#include "cache/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "base/spelling.hpp"

namespace dragoman {
namespace {

std::string usual_disk_folder() {
#ifdef _WIN32
    if (const std::string base = environment_variable("LOCALAPPDATA"); !base.empty()) return base + "/dragoman";
#endif
    const std::string base = users_folder("XDG_CACHE_HOME", ".cache");
    return base.empty() ? "" : base + "/dragoman";
}

// Turns the text of settings into values. One that makes no sense gets a complaint, and its default.
class SettingReader {
public:
    explicit SettingReader(Settings& settings) : given_(settings.given), complaints_(settings.complaints) {}

    bool is_off(std::string_view key) const { return is_any_of(key, {"0", "off", "false", "no"}); }
    bool is_on(std::string_view key) const { return is_any_of(key, {"1", "on", "true", "yes"}); }

    bool flag(std::string_view key) {
        if (!is_on(key) && !is_off(key)) complain(key, "on or off");
        return is_on(key);
    }

    std::string folder(std::string_view key) const { return is_off(key) ? "" : text(key); }

    uint64_t mebibytes(std::string_view key, uint64_t usual) {
        if (is_off(key)) return 0;
        const std::string value = text(key);
        uint32_t count = 0;
        const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), count);
        if (error == std::errc() && *end == '\0') return uint64_t{count} << 20;
        complain(key, "a whole number of MiB");
        return usual;
    }

    // `names` are in the order of the enumerators.
    template <class Enum>
    Enum choice(std::string_view key, std::span<const std::string_view> names, Enum usual) {
        const auto found = std::ranges::find(names, lower_case(text(key)));
        if (found != names.end()) return static_cast<Enum>(found - names.begin());
        if (!is_on(key))
            complain(key, fmt::format("one of {}{}", fmt::join(names, ", "), suggestion(text(key), names)));
        return usual;
    }

private:
    std::string text(std::string_view key) const {
        const auto found = given_.find(key);
        return found == given_.end() ? "" : found->second.value;
    }

    bool is_any_of(std::string_view key, std::initializer_list<std::string_view> words) const {
        return std::ranges::find(words, lower_case(text(key))) != words.end();
    }

    void complain(std::string_view key, std::string_view expected) {
        if (const auto found = given_.find(key); found != given_.end())
            complaints_.push_back(fmt::format("{} is ignored: it must be {}", found->second.origin, expected));
    }

    const GivenSettings& given_;
    std::vector<std::string>& complaints_;
};

}  // namespace

Settings read_settings(const GivenSettings& by_application) {
    Settings settings;
    settings.given = settings_in_environment(setting_keys);
    settings.given.merge(settings_in_files(settings.complaints));
    settings.given.insert(by_application.begin(), by_application.end());
    for (const auto& [key, setting] : settings.given)
        if (std::ranges::find(setting_keys, key) == setting_keys.end())
            settings.complaints.push_back(fmt::format("{} is ignored: there is no such setting{}", setting.origin,
                                                      suggestion(key, setting_keys)));

    SettingReader read(settings);
    CacheSettings& cache = settings.cache;
    cache.memory_bytes = read.mebibytes("memory_cache_mb", default_memory_bytes);
    cache.disk_bytes = read.mebibytes("disk_cache_mb", default_disk_bytes);
    if (cache.disk_bytes != 0) {
        const bool is_usual = !settings.given.contains("disk_cache") || read.is_on("disk_cache");
        cache.disk_folder = is_usual ? usual_disk_folder() : read.folder("disk_cache");
    }
    cache.verify = read.flag("verify");
    constexpr std::array<std::string_view, 3> validations{"off", "on", "full"};
    const Validation usual_validation = cache.verify ? Validation::full : Validation::linear;
    cache.validation = read.is_off("validate")  ? Validation::none
                       : read.is_on("validate") ? usual_validation
                                                : read.choice("validate", validations, usual_validation);
    settings.dump_folder = read.folder("dump");
    settings.replace_folder = read.folder("replace");
    settings.debug_info = read.flag("debug_info");
    settings.log = read.is_off("log") ? std::nullopt : std::optional(read.choice("log", level_names, Level::warning));
    settings.exact_floats = read.is_off("exact_floats")
                                ? ExactFloats::never
                                : read.choice("exact_floats", exact_floats_names, ExactFloats::data);
    return settings;
}

}  // namespace dragoman
