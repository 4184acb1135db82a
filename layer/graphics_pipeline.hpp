// A graphics pipeline or library, and the variants of it that later state calls for.
//
// A guest's stage may depend on state that its create-info lacks: that of another library, or what a command buffer
// sets. The application's handle is then a pipeline made on assumptions. Where a link or a draw proves them wrong, we
// make the pipeline again from a saved create-info, and use that in its place.
#pragma once

#include "saved_info.hpp"

namespace dragoman {

class GraphicsPipeline {
public:
    // Chooses the variants of its stages. A refusal is an Error.
    GraphicsPipeline(Device& device, const VkGraphicsPipelineCreateInfo& info);
    GraphicsPipeline(const GraphicsPipeline&) = delete;
    GraphicsPipeline& operator=(const GraphicsPipeline&) = delete;
    ~GraphicsPipeline();

    // Puts those variants into the create-info.
    void edit(VkGraphicsPipelineCreateInfo& info, StageEditor& editor) const { edit(info, stages_, editor); }
    // Whether a later link or draw will ask for it.
    bool is_needed_later() const { return is_library_ || depends_on_draw(); }
    bool may_have_variants() const { return may_have_variants_; }
    bool depends_on_draw() const { return depends_on_attributes_ || depends_on_topology_; }
    void set_handle(VkPipeline handle) { handle_ = handle; }

    // The pipeline to draw with. A refusal is an Error the first time, and a null handle after that.
    VkPipeline for_draw(const DrawState& draw);

private:
    void save(const VkGraphicsPipelineCreateInfo& info);
    void edit(VkGraphicsPipelineCreateInfo& info, std::span<const StageCode> chosen, StageEditor& editor) const;
    // `all` holds the stages of a pipeline that this one is, or is a part of.
    VkPipeline with_stages(std::span<const StageCode> all);

    Device& device_;
    VkPipeline handle_{};
    std::vector<std::shared_ptr<GraphicsPipeline>> libraries_;  // null for one that the layer has not seen
    std::vector<StageCode> stages_;                             // its own, then those of its libraries
    FixedState fixed_;                                          // with that of its libraries
    bool is_library_;
    bool depends_on_attributes_ = false;
    bool depends_on_topology_ = false;
    bool may_have_variants_ = false;

    SavedInfo saved_;
    VkGraphicsPipelineCreateInfo info_{};
    std::string why_not_saved_;

    std::recursive_mutex mutex_;
    std::map<std::vector<std::string>, VkPipeline> variants_;  // by the names of their guests
    std::map<DrawState, VkPipeline> by_draw_;
};

}  // namespace dragoman
