// The log, and the application's debug messengers. We call those ourselves: RenderDoc swallows what is sent down.
#pragma once

#include <vulkan/vulkan_core.h>

#include <atomic>
#include <map>
#include <mutex>

#include "cache/settings.hpp"

namespace dragoman {

class Messages {
public:
    explicit Messages(std::optional<Level> log) : log_(log) {}

    void add(VkDebugUtilsMessengerEXT messenger, const VkDebugUtilsMessengerCreateInfoEXT& info);
    void remove(VkDebugUtilsMessengerEXT messenger);

    bool wants(Level level) const;
    void send(Level level, const std::string& text) const;

private:
    void gather_severities();

    const std::optional<Level> log_;
    mutable std::mutex mutex_;
    std::map<VkDebugUtilsMessengerEXT, VkDebugUtilsMessengerCreateInfoEXT> messengers_;
    std::atomic<VkFlags> severities_ = 0;  // that any of them listens for
};

}  // namespace dragoman
