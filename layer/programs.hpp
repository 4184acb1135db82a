// The extension's functions for emulators.
#pragma once

#include "layer.hpp"

namespace dragoman {

// Null for any other name.
PFN_vkVoidFunction program_function(std::string_view name);

}  // namespace dragoman
