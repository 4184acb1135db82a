// The stack of a kernel whose compiler could not size it, because it calls through pointers or allocates at run time.
#pragma once

#include "gcn/decoder/flow.hpp"

namespace dragoman::gcn {

// Sizes are in bytes of a thread.
class Stack {
public:
    // `own_bytes` is the kernel's own frame.
    Stack(const Flow& flow, uint32_t own_bytes);

    // Enough for the deepest way through the calls.
    uint32_t size() const;
    // Cuts the program's down to what the accesses in frames of unknown size are seen to reach.
    void trim(ir::Program& program) const;

private:
    uint32_t known_bytes_ = 0;
    std::set<uint32_t> open_code_;  // the offsets of the instructions that may reach further
};

}  // namespace dragoman::gcn
