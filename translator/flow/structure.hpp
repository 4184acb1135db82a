// Turns any graph into nested selections and loops, without copying a block.
//
// An edge that has to skip code on its way out of a construct first stores its target's number in a selector, and the
// code that it skips is put under a test of that. Graphs from structured source mostly need neither.
#pragma once

#include <array>

#include "flow/graph.hpp"

namespace dragoman::flow {

struct Traits {
    bool is_switch = false;      // otherwise it has at most two successors
    bool is_light = false;       // it is short, and does not care which lanes run it together
    bool crosses_lanes = false;  // its results depend on which do
    uint32_t pending_joins = 0;  // how many of the guest's rejoining points lie ahead on entry
};

struct Structure {
    enum class Exit : uint8_t {
        original,  // as its block ends, with new targets in the same order
        jump,
        test,  // to the first target if `first <= selector < first + count`
        unreachable,
    };
    struct Node {
        uint32_t block = nowhere;    // whose code runs here
        uint32_t phis_of = nowhere;  // the block whose incoming edges all meet here
        Exit exit = Exit::jump;
        uint32_t first_target = 0;  // in `targets`
        uint32_t target_count = 0;
        uint32_t merge = nowhere;
        uint32_t continue_target = nowhere;
        // What it stores in the selector. With two, the block's condition chooses.
        std::array<uint32_t, 2> selects{nowhere, nowhere};
        uint32_t first = 0;
        uint32_t count = 0;
    };

    std::span<const uint32_t> targets_of(const Node& node) const {
        return std::span(targets).subspan(node.first_target, node.target_count);
    }

    PodVector<Node> nodes;  // in the order of the code; the first is the entry
    PodVector<uint32_t> targets;
    bool has_selector = false;
};

// No edge leads to node 0.
Structure structure(const Graph& graph, const Dominators& dominators, std::span<const Traits> traits);

}  // namespace dragoman::flow
