#pragma once

#include <vector>

#include "base/bytes.hpp"

namespace dragoman {

// As Clang's offload bundles number them.
enum class Compression : uint8_t { zlib, zstd, lz4 };

// An Error unless that gives exactly `size` bytes.
std::vector<uint8_t> decompress(Compression method, Bytes packed, uint64_t size);

}  // namespace dragoman
