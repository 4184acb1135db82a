// From the application's code to SPIR-V, with the messages, dumps and replacements on the way.
#pragma once

#include "base/pipeline_state.hpp"
#include "device/chain.hpp"
#include "layer.hpp"

namespace dragoman {

// A refusal is a shader with an error.
ShaderPtr obtain(Device& device, const Target& target, const Request& request);

// Has no guest for code that goes down as it is. `chain` may hold our extension's structure. A refusal is an Error.
Code translate_code(Device& device, const Target& target, const void* code, size_t size, const void* chain);

// The same shader with more state, where its own does not say otherwise.
ShaderPtr translate_variant(Device& device, const Target& target, const ShaderPtr& shader, const PipelineState& state);

// Takes our extension's structure out, if it can. A driver ignores it anyway.
void hide_extension(Chain& chain);

VkShaderModuleCreateInfo module_info(std::span<const uint32_t> spirv);

// Null if the shader has no such entry point.
const Reflection* find_entry(const CachedShader& shader, VkShaderStageFlagBits stage, std::string_view name);
// A translation of the file that has the entry point, or an Error: its refusal, or a list of those that there are.
ShaderPtr with_entry(Device& device, const Target& target, const ShaderPtr& file, VkShaderStageFlagBits stage,
                     std::string_view name);

}  // namespace dragoman
