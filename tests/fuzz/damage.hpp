#pragma once

#include <random>
#include <vector>

#include "base/bytes.hpp"

namespace dragoman::fuzz {

// A copy with a few changes, some of them parts of the donor. An envelope mostly stays one, with its state still JSON.
std::vector<uint8_t> damaged(Bytes original, Bytes donor, std::mt19937_64& random);

// Puts a word or a line of `donor` in place of one of the text's, or takes one out.
std::vector<uint8_t> damaged_text(Bytes original, Bytes donor, std::mt19937_64& random);

}  // namespace dragoman::fuzz
