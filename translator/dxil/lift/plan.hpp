// An entry point's flow graph, with all calls inlined, and what has to be known of its code before it is lifted.
#pragma once

#include <bitset>
#include <set>

#include "dxil/files/program.hpp"
#include "ir/program.hpp"

namespace dragoman::dxil {

// One inlined copy of a function.
struct Frame {
    uint32_t function = 0;
    uint32_t call = none;       // the instruction in the caller
    ir::BlockId entry = 0;      // its blocks with labels follow this one
    ir::BlockId resume = none;  // where it returns to; `none` if that ends the shader
    uint32_t shift = 0;         // from one of its values to that value's slot
    uint32_t depth = 0;
};

// What one block of the IR is made from.
struct Segment {
    enum class Role : uint8_t {
        code,
        repeated,      // a wave operation, run until every lane has had its turn
        pass_through,  // a hull shader without a function for its control points
        patch_gate,    // lets one invocation on to the patch constant function
        end            // where all paths meet
    };

    Role role{};
    uint32_t frame = 0;
    uint32_t label = 0;
    Run instructions;
    uint32_t returned = none;  // the frame that it comes after
};

struct Plan {
    // Adds and links the program's blocks.
    Plan(const Module& module, const EntryPoint& entry, ir::Program& program);

    std::vector<Frame> frames;
    std::vector<Segment> segments;  // by block
    uint32_t slots = 0;
    uint32_t module_values = 0;      // they have the first slots
    std::vector<uint8_t> extracted;  // by value: a bit for each member that extractvalue takes
    bool moves_structures = false;   // so any member may be needed
    bool uses_quads = false;
    bool has_wide_shared_atomics = false;
    std::set<uint32_t> wide_heap_indices;  // the values that index a heap for a 64-bit atomic operation
    uint32_t ray_queries = 0;
    std::bitset<32> rows_by_vertex;  // of the inputs that are read uninterpolated
};

}  // namespace dragoman::dxil
