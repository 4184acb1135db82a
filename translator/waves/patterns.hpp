// Shuffles whose source depends on nothing but the lane.
#pragma once

#include "ir/program.hpp"

namespace dragoman::waves {

// For each lane of a wave, the lane that `index` names there. Empty if that is known only at run time.
std::vector<uint32_t> source_lanes(const ir::Program& program, ir::Value index, uint32_t lanes);

}  // namespace dragoman::waves
