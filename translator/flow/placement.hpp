// Where the structurizer puts each block: in which loop, and after or under which other.
#pragma once

#include "flow/loops.hpp"
#include "flow/structure.hpp"

namespace dragoman::flow {

// Its items are the graph's blocks, and after them a header for each loop, through which every edge to one of the
// loop's entries goes. So the graph of items is reducible.
struct Placement {
    struct Item {
        uint32_t home = 0;  // the loop that it is put in, which a block on the way out of it is no member of
        uint32_t parent = nowhere;
        uint32_t first_child = nowhere;
        uint32_t next_sibling = nowhere;
        uint32_t edges_in = 0;    // without those that come back
        uint32_t edges_back = 0;  // to a header
        uint32_t selector = 0;    // a header's entries have consecutive ones, from this on
    };

    Placement(const Graph& graph, const Dominators& dominators, std::span<const Traits> traits);

    uint32_t header_of(uint32_t loop) const { return blocks + loop - 1; }
    // The loop that an item is the header of, or 0.
    uint32_t headed_by(uint32_t item) const { return item < blocks ? 0 : item - blocks + 1; }
    // The item that an edge to the block leads to.
    uint32_t way_to(uint32_t block) const { return nest.is_entry[block] ? header_of(nest.loop_of[block]) : block; }

    uint32_t blocks;
    Loops nest;
    Graph forward;  // of the items, with one edge for each pair of blocks
    Dominators tree;
    PodVector<Item> items;
};

}  // namespace dragoman::flow
