// Outputs that repeat some of a vertex's attributes at Locations that are free. Transform feedback needs them, as
// Vulkan captures only whole outputs, each to one place. So do the OffDistances.
#pragma once

#include "maxwell/lift/varyings.hpp"

namespace dragoman::maxwell {

struct SpareOutput {
    attribute::Vector words;
    uint32_t varying;
};
std::vector<SpareOutput> plan_spare_outputs(ir::Program& program, const Shader& shader, Varyings& varyings,
                                            const Host& host);

}  // namespace dragoman::maxwell
