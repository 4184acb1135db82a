// From the application's code to SPIR-V, with the messages, dumps and replacements on the way.
#pragma once

#include "layer.hpp"

namespace dragoman {

// Null for code that goes down as it is. `chain` may hold our extension's structure. A refusal is an Error.
ShaderPtr translate_code(Device& device, const void* code, size_t size, const void* chain);

// The same shader with more state, where its own does not say otherwise.
ShaderPtr translate_variant(Device& device, const ShaderPtr& shader, std::string_view state);

VkShaderModuleCreateInfo module_info(const Shader& shader);

}  // namespace dragoman
