// A geometry shader and its copy shader.
//
// An emit only counts a vertex: the hardware reads the ring when the shader is done, and compilers move a vertex's
// stores past its emit. So the words, the counts and the cuts are kept, and at the end the copy shader runs for each
// vertex.
#pragma once

#include "gcn/lift/lifter.hpp"

namespace dragoman::gcn {

// The immediate of s_sendmsg.
struct Message {
    enum Type : uint32_t { interrupt = 1, geometry = 2, done = 3 };

    explicit Message(const Instruction& in)
        : type(field(in.bits, 0, 4)), cuts(in.bit(4)), emits(in.bit(5)), stream(field(in.bits, 8, 2)) {}

    uint32_t type;
    bool cuts;
    bool emits;
    uint32_t stream;
};

// Sets the program's modes, and the counts to 0.
void start_geometry(Lifter& l);
void lift_message(Lifter& l);
// One of the blocks around the copy shader.
void lift_copy_loop(Lifter& l, Flow::Role role);
// The copy shader has no resources. False for an instruction that means what it does anywhere.
bool lift_in_copy_shader(Lifter& l);

}  // namespace dragoman::gcn
