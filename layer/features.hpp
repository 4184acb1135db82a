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
    enum class Additions : uint8_t { none, all };

    DevicePlan(const Instance& instance, VkPhysicalDevice physical, const VkDeviceCreateInfo& asked,
               Additions additions);
    DevicePlan(const DevicePlan&) = delete;
    DevicePlan& operator=(const DevicePlan&) = delete;

    const VkDeviceCreateInfo& info() const { return info_; }
    const Host& host() const { return host_; }
    // The same, with the robustness that a pipeline can ask for.
    Host pipeline_host() const;
    const DeviceFacts& facts() const { return facts_; }

    struct Switch;

private:
    size_t measure_features(VkStructureType type) const;
    bool enables(std::string_view extension) const;
    bool can_enable(std::string_view extension) const;
    void enable(const char* extension);
    bool may_change(VkStructureType type);
    void gather_vulkan_12();
    bool may_add(Feature feature) const;
    bool device_has(const Switch& feature) const;
    bool is_on(const Switch& feature) const;
    bool turn_on(const Switch& feature);
    void choose_features();
    void choose_robustness();

    const Instance& instance_;
    VkPhysicalDevice physical_;
    Additions additions_;
    uint32_t version_ = 0;
    int validation_headers_;  // the patch version of a validation layer below us
    std::vector<VkExtensionProperties> available_;
    VkDeviceCreateInfo info_;
    Chain chain_;
    VkPhysicalDeviceFeatures2 plain_features_{};  // stands in for pEnabledFeatures
    std::vector<const char*> extensions_;
    bool has_warned_ = false;
    Host host_;
    Features robust_by_pipeline_;
    DeviceFacts facts_;
};

}  // namespace dragoman
