// The loops of any graph, each given one way in.
#pragma once

#include "flow/graph.hpp"

namespace dragoman::flow {

// At this depth nesting ends: all the cycles of a loop share its header.
inline constexpr uint32_t deepest_loop = 24;

struct Loop {
    uint32_t parent = 0;
    uint32_t depth = 0;
    std::vector<uint32_t> entries;  // several if it is irreducible
};

struct Loops {
    Loops(const Graph& graph, const Dominators& dominators);

    bool contains(uint32_t loop, uint32_t node) const {
        uint32_t inner = loop_of[node];
        while (loops[inner].depth > loops[loop].depth) inner = loops[inner].parent;
        return inner == loop;
    }

    std::vector<Loop> loops;      // the first stands for the whole graph
    PodVector<uint32_t> loop_of;  // by node, the innermost
    PodVector<uint8_t> is_entry;  // of that loop
};

}  // namespace dragoman::flow
