// Damage to DXIL that leaves its bitstream whole, and so gets further than a flipped bit mostly does.
#pragma once

#include <random>
#include <vector>

#include "base/bytes.hpp"

namespace dragoman::fuzz {

// Changes, moves, copies or drops one record. An Error if the container cannot be read.
std::vector<uint8_t> with_damaged_record(Bytes container, std::mt19937_64& random);

}  // namespace dragoman::fuzz
