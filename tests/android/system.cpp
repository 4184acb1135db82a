#include <android/log.h>
#include <gmock/gmock.h>
#include <sys/system_properties.h>

#include "messages.hpp"

namespace {

std::vector<std::string> logged;

}  // namespace

int __android_log_write(int priority, const char* tag, const char* text) {
    logged.push_back(fmt::format("{} {} {}", priority, tag, text));
    return 1;
}

int __system_property_get(const char* name, char* value) {
    const std::string_view text =
        name == std::string_view("debug.vulkan.dragoman_guest_shaders.dump") ? "/sdcard/dumps" : "";
    value[text.copy(value, PROP_VALUE_MAX - 1)] = 0;
    return static_cast<int>(text.size());
}

namespace dragoman {
namespace {

TEST(Android, SettingsComeFromProperties) {
    const GivenSettings settings = settings_in_environment(std::array<std::string_view, 2>{"dump", "replace"});
    ASSERT_EQ(settings.size(), 1U);
    EXPECT_EQ(settings.at("dump").value, "/sdcard/dumps");
}

TEST(Android, MessagesGoToItsLog) {
    const Messages messages(Level::warning);
    messages.send(Level::error, "refused");
    messages.send(Level::info, "translated");
    EXPECT_THAT(logged, testing::ElementsAre("6 dragoman refused"));
}

}  // namespace
}  // namespace dragoman
