// The device that we ask for: the application's, and whatever translated code may need that the hardware has.
#pragma once

#include "chain.hpp"
#include "layer.hpp"

namespace dragoman {

std::vector<VkExtensionProperties> extensions_of(const Instance& instance, VkPhysicalDevice physical);
bool lists(std::span<const VkExtensionProperties> extensions, std::string_view name);

// Of a tool below us, if it is there.
std::optional<std::string> version_of_tool(const Instance& instance, VkPhysicalDevice physical, std::string_view name);

class DevicePlan {
public:
    DevicePlan(const Instance& instance, VkPhysicalDevice physical, const VkDeviceCreateInfo& asked);
    DevicePlan(const DevicePlan&) = delete;
    DevicePlan& operator=(const DevicePlan&) = delete;

    const VkDeviceCreateInfo& info() const { return info_; }
    const Host& host() const { return host_; }

    struct Switch;

private:
    bool enables(std::string_view extension) const;
    void enable(const char* extension);
    void gather_vulkan_12();
    bool may_add(const Switch& feature) const;
    bool device_has(const Switch& feature) const;
    void decide(const Switch& feature);

    const Instance& instance_;
    VkPhysicalDevice physical_;
    uint32_t version_ = 0;
    std::vector<VkExtensionProperties> available_;
    VkDeviceCreateInfo info_;
    Chain chain_;
    VkPhysicalDeviceFeatures2 plain_features_{};  // stands in for pEnabledFeatures
    std::vector<const char*> extensions_;
    Host host_;
    bool sizes_workgroups_ = false;  // a compute pipeline can be given its subgroup size
};

}  // namespace dragoman
