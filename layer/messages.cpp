#include "messages.hpp"

#include <cstdio>

#ifdef __ANDROID__
#include <android/log.h>
#endif

namespace dragoman {
namespace {

VkDebugUtilsMessageSeverityFlagBitsEXT severity_of(Level level) {
    constexpr std::array severities{
        VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT, VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
        VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT, VK_DEBUG_UTILS_MESSAGE_SEVERITY_VERBOSE_BIT_EXT};
    return severities[static_cast<size_t>(level)];
}

// A refusal counts both as a general message and as a validation failure, so a messenger of either type gets it.
VkFlags types_of(Level level) {
    const VkFlags general = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT;
    return level == Level::error ? general | VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT : general;
}

VkFlags lowest_bit(VkFlags flags) { return flags & ~(flags - 1); }

void write_to_log(Level level, const std::string& text) {
#ifdef __ANDROID__  // an application's standard error goes nowhere there
    constexpr std::array priorities{ANDROID_LOG_ERROR, ANDROID_LOG_WARN, ANDROID_LOG_INFO, ANDROID_LOG_DEBUG};
    __android_log_write(priorities[static_cast<size_t>(level)], "dragoman", text.c_str());
#else
    std::fprintf(stderr, "dragoman: %s: %s\n", level_names[static_cast<size_t>(level)].data(), text.c_str());
#endif
}

}  // namespace

void Messages::add(VkDebugUtilsMessengerEXT messenger, const VkDebugUtilsMessengerCreateInfoEXT& info) {
    const std::lock_guard lock(mutex_);
    messengers_[messenger] = info;
    gather_severities();
}

void Messages::remove(VkDebugUtilsMessengerEXT messenger) {
    const std::lock_guard lock(mutex_);
    messengers_.erase(messenger);
    gather_severities();
}

void Messages::gather_severities() {
    VkFlags all = 0;
    for (const auto& [messenger, info] : messengers_) all |= info.messageSeverity;
    severities_ = all;
}

bool Messages::wants(Level level) const { return level <= log_ || (severities_ & severity_of(level)) != 0; }

void Messages::send(Level level, const std::string& text) const {
    if (level <= log_) write_to_log(level, text);
    const auto listeners = [&] {
        const std::lock_guard lock(mutex_);
        return messengers_;
    }();
    const VkDebugUtilsMessengerCallbackDataEXT data{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
                                                    .pMessageIdName = "Dragoman",
                                                    .pMessage = text.c_str()};
    for (const auto& [messenger, info] : listeners)
        if (const VkFlags types = info.messageType & types_of(level);
            types && info.messageSeverity & severity_of(level))
            info.pfnUserCallback(severity_of(level), lowest_bit(types), &data, info.pUserData);
}

}  // namespace dragoman
