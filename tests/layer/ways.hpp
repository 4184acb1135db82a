// Draws one scene by each of Vulkan's ways to bring shaders and state together.
#pragma once

#include "device/newer_vulkan.hpp"
#include "support/samples.hpp"

namespace dragoman::test {

enum class Way : uint8_t {
    whole,
    dynamic,  // vertex input and topology
    libraries,
    dynamic_libraries,
    nested_libraries,
    shader_objects,
    linked_shader_objects,
    shader_binaries,
};
inline constexpr std::array way_names{"Whole",           "Dynamic",       "Libraries",           "DynamicLibraries",
                                      "NestedLibraries", "ShaderObjects", "LinkedShaderObjects", "ShaderBinaries"};

// A device with what that way needs, and none of the features that only shaders need.
Gpu::Options options_for(Way way);
bool is_possible(Way way);

// The shaders have no resources. Whatever Vulkan lets an application destroy before it draws is destroyed.
class Scene {
public:
    Scene(Gpu& on, Way way) : job(on), gpu_(on), way_(way) {}

    void shader(Stage stage, Blob code) { codes_[stage] = std::move(code); }
    // Replaces the attribute at that Location. A second draw() sees it only where vertex input is dynamic.
    void attribute(uint32_t location, VkFormat format, Bytes data, bool per_instance = false);
    void draw(const Draw& what = {});

    Job job;
    std::function<void(VkCommandBuffer)> before_draw;
    std::function<void(VkCommandBuffer)> after_draw;
    std::vector<uint32_t> locations;  // of the colour attachments, where they are not 0, 1, 2

private:
    VkPipeline create_pipeline(VkGraphicsPipelineCreateInfo info);
    VkPipeline link(VkGraphicsPipelineCreateInfo whole);
    void create_shader_objects();
    void bind_shader_objects(VkCommandBuffer commands) const;
    void bind_attributes(VkCommandBuffer commands, bool is_dynamic) const;

    Gpu& gpu_;
    Way way_;
    std::map<Stage, Blob> codes_;
    std::map<uint32_t, Attribute> attributes_;
    std::optional<Job::Pipeline> pipeline_;
    VkRect2D area_{};
    uint32_t targets_ = 0;
    std::map<VkShaderStageFlagBits, VkShaderEXT> objects_;
};

}  // namespace dragoman::test
