// Where people put a layer's settings. The names and places are those that Khronos's layers use.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

namespace dragoman {

struct GivenSetting {
    std::string value;   // never empty
    std::string origin;  // for a message: DRAGOMAN_LOG=info
};
// By key, such as "log".
using GivenSettings = std::map<std::string, GivenSetting, std::less<>>;

// The variables DRAGOMAN_LOG and VK_DRAGOMAN_GUEST_SHADERS_LOG, and on Android, where an application has no
// environment to speak of, the property debug.vulkan.dragoman_guest_shaders.log.
GivenSettings settings_in_environment(std::span<const std::string_view> keys);

// Our lines of a vk_layer_settings.txt, such as `dragoman_guest_shaders.log = info`. An Error names `path`.
GivenSettings settings_in_text(std::string_view text, std::string_view path);
// The same for each file of that name.
GivenSettings settings_in_files(std::vector<std::string>& complaints);

// Empty if it is not set.
std::string environment_variable(const std::string& name);
// The folder that an XDG variable names, or else its usual place in the home folder. Empty without a home.
std::string users_folder(const char* variable, std::string_view usual);
std::string lower_case(std::string_view text);

}  // namespace dragoman
