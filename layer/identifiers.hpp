// Code that the application names without handing it over: by a module's identifier, or by a shader object's binary.
//
// A pipeline that named a guest by the driver's identifier would go down without its variant, subgroup size and
// robustness. So a guest gets an identifier of ours, by which we find its input again. The application's own shaders
// keep the driver's identifiers and binaries, and we note their varyings under those, for the guests beside them.
#pragma once

#include "layer.hpp"

namespace dragoman {

// An identifier of ours that the caches no longer hold is the Failure VK_PIPELINE_COMPILE_REQUIRED, on which the
// application hands the code over again.
Code identified_code(Device& device, Bytes identifier);

// `name` is the driver's identifier or binary. What the caches no longer hold is null.
void remember_own_code(Device& device, Bytes name, const OwnWords& words);
OwnWords recall_own_code(Device& device, Bytes name);

}  // namespace dragoman
