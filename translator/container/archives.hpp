// Files that hold the same kernels for several GPUs. An Error lists what a file has, if none is for our guest.
#pragma once

#include <vector>

#include "base/bytes.hpp"

namespace dragoman {

// From a CUDA fat binary, the cubin for the latest Maxwell.
std::vector<uint8_t> extract_cubin(Bytes fat_binary);
// From a Clang offload bundle, the first code object for GFX7.
std::vector<uint8_t> extract_code_object(Bytes bundle);

}  // namespace dragoman
