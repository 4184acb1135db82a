// A cubin's variables, and the banks that hold them or their addresses.
#pragma once

#include "container/elf.hpp"
#include "maxwell/files/shader.hpp"

namespace dragoman::maxwell {

// Fills in `cubin`, and gives the parts of banks 3 and 4 that are known. `host_variables` is the state's list.
std::deque<Constants> read_variables(const Elf& elf, const Node& host_variables, Cubin& cubin);

}  // namespace dragoman::maxwell
