// A pipeline's state as keys of an envelope, and back.
#pragma once

#include "base/pipeline_state.hpp"
#include "state/json.hpp"
#include "state/state.hpp"

namespace dragoman {

// The value of the key `interface`.
std::optional<Interface> read_interface(const Node& given);
std::string to_json(const Interface& interface);

// The value of the key `off_distances`.
std::string to_json(const OffDistances& off);

// Those that differ from what a lone shader is translated with.
json::Members keys_of(const PipelineState& state);

}  // namespace dragoman
