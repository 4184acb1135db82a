// What a module will cost SPIRV-Tools' validator, whose time grows faster than the module.
#pragma once

#include <cstdint>
#include <span>

namespace dragoman {

// In steps of about 0.1 µs. The module need not be valid.
uint64_t validation_effort(std::span<const uint32_t> spirv);

}  // namespace dragoman
