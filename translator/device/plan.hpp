// The device that we ask for: the application's, and whatever translated code may need that the hardware has.
#pragma once

#include "base/host.hpp"
#include "device/chain.hpp"
#include "device/physical.hpp"

namespace dragoman {

// What follows from the features that the application enabled, and from those that we added.
struct DeviceFacts {
    Features robust_everywhere;  // the kinds of robustness that no pipeline has to ask for
    // We added shaderTessellationAndGeometryPointSize, so the application's points no longer have a size by default.
    bool must_size_points = false;
    bool lacks_device_scope = false;  // vulkanMemoryModel is on, and its device scope cannot be had
    bool has_shader_objects = false;
    bool watches_draws = false;                     // some state that a guest depends on may be set in a command buffer
    std::vector<std::string_view> hidden_commands;  // of extensions that only we enabled
};

class DevicePlan {
public:
    enum class Additions : uint8_t {
        none,
        harmless,  // those that ask nothing of the application's own pipelines
        all,       // the layer sees to what these ask
    };

    DevicePlan(const PhysicalDevice& physical, const VkDeviceCreateInfo& asked, Additions additions);
    DevicePlan(const DevicePlan&) = delete;
    DevicePlan& operator=(const DevicePlan&) = delete;

    const VkDeviceCreateInfo& info() const { return info_; }
    const Host& host() const { return host_; }
    // The same, with the robustness that a pipeline can ask for.
    Host pipeline_host() const;
    const DeviceFacts& facts() const { return facts_; }
    // Some features could not be added, because the chain has a structure that neither we nor the driver know.
    bool is_obstructed() const { return is_obstructed_; }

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

    PhysicalDevice physical_;
    Additions additions_;
    uint32_t version_ = 0;
    int validation_headers_;  // the patch version of a validation layer below us
    std::vector<VkExtensionProperties> available_;
    VkDeviceCreateInfo info_;
    Chain chain_;
    VkPhysicalDeviceFeatures2 plain_features_{};  // stands in for pEnabledFeatures
    std::vector<const char*> extensions_;
    bool is_obstructed_ = false;
    Host host_;
    Features robust_by_pipeline_;
    DeviceFacts facts_;
};

}  // namespace dragoman
