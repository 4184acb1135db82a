// What a pipeline knows and a lone shader cannot. Machine code has no types at a stage's edge, and may read what
// nothing wrote; Vulkan allows neither.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "base/reflection.hpp"

namespace dragoman {

// How a stage's varyings are to agree with what stands before and after it.
struct Interface {
    // Components that a fragment shader reads from a Location of their own, where the stage before writes them too.
    // Vulkan matches whole variables, and some drivers interpolate all of a Location in one way.
    struct Copy {
        uint32_t first;  // as 4 * Location + Component
        uint32_t count;
        uint32_t location;
    };

    std::map<uint32_t, Number> inputs;  // by Location
    std::map<uint32_t, Number> outputs;
    std::set<uint32_t> unwritten;  // components of inputs, as 4 * Location + Component; they read as 0, 0, 0, 1
    std::vector<Copy> copies;

    bool empty() const { return inputs.empty() && outputs.empty() && unwritten.empty() && copies.empty(); }
};

enum class Primitive : uint8_t { points, lines, lines_adjacency, triangles, triangles_adjacency };
inline constexpr std::array<std::string_view, 5> primitive_names{"points", "lines", "lines_adjacency", "triangles",
                                                                 "triangles_adjacency"};

// In the order of VkCompareOp.
inline constexpr std::array<std::string_view, 8> compare_names{
    "never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"};

// Maxwell swizzles the result of a depth comparison like a texel, so a channel has that result or a constant.
enum class Compared : uint8_t { result, zero, one };
inline constexpr std::array<std::string_view, 3> compared_names{"result", "zero", "one"};

struct PipelineState {
    Interface interface;
    Primitive primitive = Primitive::triangles;  // that a geometry shader gets
    std::vector<Semantic> linked_inputs;         // those of a DXIL shader that the stage before has in another way
    bool sizes_points = false;                   // a point size of 1 is written if the code writes none
};

}  // namespace dragoman
