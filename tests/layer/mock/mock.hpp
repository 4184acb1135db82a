// What tests and the mock driver share. The driver wraps lavapipe, to give it the habits of others and to show what
// reaches it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/newer_vulkan.hpp"

struct Mock {
    // A feature structure that no registry has.
    static constexpr auto future_type = VkStructureType(1999999000);
    struct FutureFeatures {
        VkStructureType sType = future_type;
        void* pNext = nullptr;
        VkBool32 members[3]{};
    };

    uint32_t api_version = UINT32_MAX;   // the highest that it reports
    std::vector<std::string> pretended;  // extensions, which do no more than the tests look at
    bool refuses_extensions = false;     // in vkCreateDevice
    bool shares_modules = false;         // equal code gets one handle
    bool lacks_robustness_after_bind = false;

    struct Stage {
        std::vector<uint32_t> code;  // empty for an identifier
        std::optional<VkPipelineRobustnessCreateInfoEXT> robustness;
    };
    std::vector<std::string> enabled;  // the last device's extensions
    std::optional<FutureFeatures> future_features;
    bool is_robust_everywhere = false;
    std::vector<Stage> stages;  // of each pipeline that was made, or whose key was asked for
    int graphics_pipelines = 0;
    int living_pipelines = 0;
};
