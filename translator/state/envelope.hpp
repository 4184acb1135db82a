// The envelope: "DRGM", the version, two sizes, the state's JSON and the code.
#pragma once

#include <string_view>
#include <vector>

#include "base/bytes.hpp"

namespace dragoman {

struct Envelope {
    std::string_view state;
    Bytes code;
};

// The result points into `blob`. Bytes after the code are ignored.
Envelope open_envelope(Bytes blob);

// Pads both parts, so that the result can go to Vulkan as it is.
std::vector<uint8_t> write_envelope(Envelope envelope);

}  // namespace dragoman
