// A shader as the disk cache keeps it: its answers and its translation, under a checksum.
#pragma once

#include "cache/shader.hpp"

namespace dragoman {

std::vector<uint8_t> write_record(Hash key, const CachedShader& shader);

// An Error if the record is damaged, or was written for another key. The input's blob is left empty.
CachedShader read_record(Hash key, Bytes record);

}  // namespace dragoman
