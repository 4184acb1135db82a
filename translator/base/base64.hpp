// Bytes as text, for the state's JSON. None of the libraries that we need anyway has this.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/bytes.hpp"

namespace dragoman {

std::string to_base64(Bytes bytes);

// The padding may be missing, and white space may stand anywhere, as tools break long lines.
std::optional<std::vector<uint8_t>> from_base64(std::string_view text);

}  // namespace dragoman
