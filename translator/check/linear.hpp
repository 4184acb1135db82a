// A checker for the SPIR-V that the emitter writes, whose time is linear in the module's size.
//
// It answers "valid" or "do not know", and never "invalid". So it may be stricter than the specification wherever that
// makes it simpler, but it must accept nothing that SPIRV-Tools refuses. It shares no table with the emitter, so that
// one mistake cannot be in both.
#pragma once

#include <cstdint>
#include <optional>
#include <source_location>
#include <span>

namespace dragoman {

// Nothing if the module is valid. Otherwise the line of the checker that it did not satisfy.
std::optional<std::source_location> find_doubt(std::span<const uint32_t> spirv);

}  // namespace dragoman
