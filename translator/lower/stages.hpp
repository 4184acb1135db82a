// What the machine-code guests have in common from stage to stage.
#pragma once

#include "ir/interface.hpp"

namespace dragoman::ir {

// The descriptor set of a stage's own resources, and what is added to their bindings.
struct StageSet {
    uint32_t set;
    uint32_t first_binding;
};
StageSet set_of_stage(Stage stage, const Host& host);

// The Locations for outputs that the guest does not have, such as those that only transform feedback captures. They go
// from the highest down, where the next stage is least likely to read an input that nothing should write.
class SpareLocations {
public:
    // `taken` has a bit for each Location that the stage's own outputs have.
    SpareLocations(Stage stage, const Host& host, uint32_t taken, bool has_distances);

    std::optional<uint32_t> take();
    uint32_t take_for_feedback();  // or refuses the shader

private:
    Limit limit_;
    uint32_t taken_;
    uint32_t end_;
};

}  // namespace dragoman::ir
