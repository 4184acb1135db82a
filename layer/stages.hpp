// A stage as the application describes it, and as the next layer is to see it.
#pragma once

#include <list>

#include "variants.hpp"

namespace dragoman {

using StageInfo = VkPipelineShaderStageCreateInfo;

// Finds the code in the stage's module, its chain or its identifier.
StageCode read_stage(Device& device, const StageInfo& stage);

// Takes a guest's code, identifier and state out of a stage's chain.
void remove_guest_code(Chain& chain);

// What pipelines and shader objects call the two ways to ask for subgroups.
struct SubgroupFlags {
    VkFlags varying;
    VkFlags full;
};

// Refuses a guest that cannot run so, and asks for the subgroups that it was made for, in place of any that the
// application asked for.
void fit_to_device(const Device& device, const StageCode& code, const VkSpecializationInfo* constants, Chain& chain,
                   VkFlags& flags, SubgroupFlags names);

// The SPIR-V that takes the place of the application's code, in `storage` if need be. Empty if there is none.
std::span<const uint32_t> spirv_for(const StageCode& code, std::vector<uint32_t>& storage);

// Rewrites a pipeline's stages, and owns what they then point to.
class StageEditor {
public:
    explicit StageEditor(Device& device) : device_(device) {}
    StageEditor(const StageEditor&) = delete;
    StageEditor& operator=(const StageEditor&) = delete;
    ~StageEditor();

    // Whether any create-info has come to point into this object.
    bool has_edited() const { return has_edited_; }

    // `codes` starts with those of `given`. The stages come back as they are if none needs a change.
    const StageInfo* edit(std::span<const StageInfo> given, std::span<const StageCode> codes,
                          const void* pipeline_chain);
    // Gives the pipeline other libraries.
    void link(VkGraphicsPipelineCreateInfo& info, std::vector<VkPipeline> libraries);

private:
    void edit(StageInfo& stage, const StageCode& code, const void* pipeline_chain);

    Device& device_;
    std::list<std::vector<StageInfo>> stages_;
    std::list<std::vector<VkPipeline>> libraries_;
    std::list<Chain> chains_;
    std::vector<VkShaderModule> modules_;
    bool has_edited_ = false;
};

}  // namespace dragoman
