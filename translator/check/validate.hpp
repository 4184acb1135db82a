// Validating, disassembling and assembling SPIR-V. Failure is an Error.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dragoman {

// From the least to the most thorough.
enum class Validation : uint8_t {
    none,
    linear,  // SPIRV-Tools judges only what the linear checker does not know
    full,    // it judges all that it can in reasonable time
};

// By the rules of the oldest Vulkan that takes the module's version.
void validate(std::span<const uint32_t> spirv, Validation validation = Validation::full);

// One instruction a line, with no header.
std::string disassemble_spirv(std::span<const uint32_t> spirv);

// `version`, as in a module's header, counts where the text lacks the comment in which spirv-dis states it.
std::vector<uint32_t> assemble_spirv(std::string_view text, uint32_t version = 0x10500);

}  // namespace dragoman
