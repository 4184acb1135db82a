// DRAGOMAN_DUMP and DRAGOMAN_REPLACE. What goes wrong with either is a warning.
#pragma once

#include "layer.hpp"

namespace dragoman {

// `blob` is what the application gave, and is written if it could not even be opened.
void dump(const Instance& instance, const Target& target, const CachedShader& shader, Bytes blob);

// The shader with its replacement's SPIR-V, or as it is.
ShaderPtr replace(const Instance& instance, const ShaderPtr& shader);

}  // namespace dragoman
