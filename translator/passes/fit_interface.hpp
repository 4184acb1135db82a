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

    // Components that a fragment shader reads from a Location of their own, where the stage before writes them too.
    // Vulkan matches whole variables, and some drivers interpolate all of a Location in one way.
    struct Copy {
        uint32_t first;  // as 4 * Location + Component
        uint32_t count;
        uint32_t location;
    };
    std::vector<Copy> copies;
};

void fit_interface(ir::Program& program, const Interface& interface);

}  // namespace dragoman::passes
