#include "cache/settings.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "cache/files.hpp"
#include "support/samples.hpp"

namespace dragoman::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// With a home of its own, and none of the variables that the tests may be run with.
class GivenSettingsTest : public testing::Test {
protected:
    void write_settings(std::string_view place, std::string_view text) const {
        publish_file(home / fmt::format("{}/vk_layer_settings.txt", place), blob(text));
    }

    Folder home;
    Setting home_variable{"HOME", home.path()};
    Setting data{"XDG_DATA_HOME", ""};
    Setting cache{"XDG_CACHE_HOME", ""};
    Setting disk{"DRAGOMAN_DISK_CACHE", ""};
    Setting verify{"DRAGOMAN_VERIFY", ""};
    Setting path{"VK_LAYER_SETTINGS_PATH", home / "named"};
};

auto values_of(const Settings& settings) {
    const auto& [memory, folder, disk, validation, verify] = settings.cache;
    return std::tuple(memory, folder, disk, validation, verify, settings.dump_folder, settings.replace_folder,
                      settings.log, settings.debug_info, settings.exact_floats);
}

TEST_F(GivenSettingsTest, TheDiskCacheIsUnderXdgCacheHome) {
    EXPECT_EQ(read_settings().cache.disk_folder, home / ".cache/dragoman");
    const Setting base("XDG_CACHE_HOME", "/my cache");
    const Setting on("DRAGOMAN_DISK_CACHE", "on");
    EXPECT_EQ(read_settings().cache.disk_folder, "/my cache/dragoman");
}

TEST_F(GivenSettingsTest, OffFalseAndZeroAreTheSameEverywhere) {
    for (const char* word : {"off", "false", "0", "OFF", "False", "no"}) {
        GivenSettings given;
        for (const std::string_view key : setting_keys) given[std::string(key)] = {word};
        const Settings settings = read_settings(given);
        EXPECT_EQ(values_of(settings),
                  std::tuple(0U, "", 0U, Validation::none, false, "", "", std::nullopt, false, ExactFloats::never));
        EXPECT_THAT(settings.complaints, IsEmpty());
        EXPECT_EQ(read_settings({{"disk_cache", {word}}}).cache.disk_folder, "");
    }
}

TEST_F(GivenSettingsTest, WhatMakesNoSenseIsNamed) {
    const Setting level("DRAGOMAN_LOG", "debgu");
    const Setting size("DRAGOMAN_MEMORY_CACHE_MB", "1G");
    write_settings("named", "dragoman_guest_shaders.dunp = here\n");
    const Settings settings = read_settings();
    EXPECT_EQ(settings.log, Level::warning);
    EXPECT_EQ(settings.cache.memory_bytes, 128U << 20);
    EXPECT_THAT(settings.complaints,
                testing::UnorderedElementsAre(
                    testing::MatchesRegex("DRAGOMAN_LOG=debgu .* did you mean \"debug\"\\?"),
                    HasSubstr("DRAGOMAN_MEMORY_CACHE_MB=1G"),
                    testing::MatchesRegex(".*dunp.* in .*named/vk_layer_settings.txt .* did you mean \"dump\"\\?")));
}

TEST_F(GivenSettingsTest, TheEnvironmentOverridesTheFilesAndThoseTheApplication) {
    const auto dump = [] { return read_settings({{"dump", {"application"}}}).dump_folder; };
    EXPECT_EQ(dump(), "application");
    write_settings("named", "dragoman_guest_shaders.dump = named");
    write_settings(".local/share/vulkan/settings.d", "khronos_validation.dump = another layer's");
    EXPECT_EQ(dump(), "named");
    write_settings(".local/share/vulkan/settings.d", "dragoman_guest_shaders.dump = vkconfig");
    EXPECT_EQ(dump(), "vkconfig");
    const Setting long_name("VK_DRAGOMAN_GUEST_SHADERS_DUMP", "long");
    EXPECT_EQ(dump(), "long");
    const Setting short_name("DRAGOMAN_DUMP", "short");
    EXPECT_EQ(dump(), "short");
}

TEST_F(GivenSettingsTest, AFileIsReadAsEditorsSaveIt) {
    write_settings("named",
                   "\xEF\xBB\xBF"
                   "dragoman_guest_shaders.log=info\r\n"
                   "# dragoman_guest_shaders.verify = true\r\n\r\n"
                   "\tdragoman_guest_shaders.dump = /my dumps/c#2  # for the report\r\n"
                   "dragoman_guest_shaders.replace = \"my edits\"\r\n"
                   "dragoman_guest_shaders.disk_cache = \r\n");
    const Setting file("VK_LAYER_SETTINGS_PATH", home / "named/vk_layer_settings.txt");
    const Settings settings = read_settings();
    EXPECT_EQ(settings.log, Level::info);
    EXPECT_FALSE(settings.cache.verify);
    EXPECT_EQ(settings.dump_folder, "/my dumps/c#2");
    EXPECT_EQ(settings.replace_folder, "my edits");
    EXPECT_EQ(settings.cache.disk_folder, home / ".cache/dragoman");
    EXPECT_THAT(settings.complaints, IsEmpty());

    write_settings("named",
                   "\xFF\xFE"
                   "d");
    EXPECT_THAT(read_settings().complaints, ElementsAre(HasSubstr("UTF-16")));
}

// vkconfig writes every setting, with the manifest's default unless the user chose another value.
TEST_F(GivenSettingsTest, TheManifestDescribesEachWithItsDefault) {
    const auto manifest =
        nlohmann::json::parse(read_file(build_path("share/vulkan/explicit_layer.d/VkLayer_dragoman.json")));
    std::vector<std::string> keys;
    GivenSettings defaults;
    for (const auto& setting : manifest["layer"]["features"]["settings"]) {
        const std::string key = keys.emplace_back(setting["key"]);
        EXPECT_EQ(lower_case(setting["env"].get<std::string>()), "dragoman_" + key);
        const auto& usual = setting["default"];
        if (usual != "") defaults[key] = {usual.is_string() ? usual.get<std::string>() : usual.dump()};
        for (const auto& choice : setting.value("flags", nlohmann::json::array()))
            EXPECT_THAT(read_settings({{key, {choice["key"]}}}).complaints, IsEmpty());
    }
    EXPECT_THAT(keys, testing::ElementsAreArray(setting_keys));
    EXPECT_THAT(read_settings(defaults).complaints, IsEmpty());
    EXPECT_EQ(values_of(read_settings(defaults)), values_of(read_settings()));
}

}  // namespace
}  // namespace dragoman::test
