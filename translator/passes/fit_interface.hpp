// Makes a stage's varyings agree with what stands before and after it. Machine code has no types at a stage's edge, and
// may read what nothing wrote; Vulkan allows neither.
#pragma once

#include <map>
#include <set>

#include "ir/program.hpp"

namespace dragoman::passes {

struct Interface {
    std::map<uint32_t, Number> inputs;  // by Location
    std::map<uint32_t, Number> outputs;
    std::set<uint32_t> unwritten;  // components of inputs, as 4 * Location + Component; they read as 0, 0, 0, 1
};

void fit_interface(ir::Program& program, const Interface& interface);

}  // namespace dragoman::passes
