// What a pipeline knows and a lone shader cannot, as the state for a variant of each stage.
#pragma once

#include "fixed_state.hpp"
#include "own_code.hpp"

namespace dragoman {

// One stage of a pipeline, or a shader object. It has a guest, code of the application's own, or neither where the
// driver alone knows the code.
struct StageCode {
    VkShaderStageFlagBits stage{};
    std::string entry;
    ShaderPtr guest;    // as it was translated alone
    ShaderPtr variant;  // the one chosen of it; at first `guest` itself
    std::optional<OwnStage> own;
    // It writes a point size of 1 if it has no other. This stays set, so that a library is not compiled again only
    // because the pipeline turns out to draw no points.
    bool sizes_points = false;

    // Whether the state around it may call for a variant.
    bool adapts() const;
    // Whether it is DXIL whose inputs may have to be fitted to the stage before.
    bool is_linked_by_semantics() const;
};

// An Error if the guest has no such entry point.
StageCode make_stage_code(Device& device, const Target& target, const Code& code, VkShaderStageFlagBits stage,
                          const char* entry, const VkSpecializationInfo* constants);

// Whether the stage needs a state that it does not have and `fixed` leaves to the draw.
bool depends_on_attributes(const StageCode& code, const FixedState& fixed);
bool depends_on_topology(const StageCode& code, const FixedState& fixed);

// Sets `variant` and `sizes_points`. The stages may be in any order.
void choose_variants(Device& device, const Target& target, std::span<StageCode> stages, const FixedState& fixed);

}  // namespace dragoman
