// LDS outside compute shaders, where the host has no shared memory.
//
// The stages of tessellation have their patch there. In the others it is the wave's own, and compilers spill registers
// to it. Either way the addresses have to be simplified first, so lifting leaves placeholders.
#pragma once

#include "gcn/lift/tables.hpp"

namespace dragoman::gcn {

Words access_stage_lds(Ref address, Access how, const Words& data);

// Replaces those, and the stores of a copy shader.
void lower_stage_memory(Builder& b, Tables& tables);

}  // namespace dragoman::gcn
