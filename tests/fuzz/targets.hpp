// What the fuzzers run. Each gives a description of the fault that it saw, or nothing.
#pragma once

#include <string>

#include "base/bytes.hpp"

namespace dragoman::fuzz {

// Whether a refusal blames Dragoman and not the blob.
bool is_our_fault(std::string_view error, Bytes blob);

// Disassembles, translates and validates. The last byte chooses the host, unless the blob is a dump that names one.
std::string try_shader(Bytes blob);

// Reads the bytes as a disk cache's record: as they are, and then with the checksum put right.
std::string try_record(Bytes record);

}  // namespace dragoman::fuzz
