// A translation with what it was made from. Shared between threads, and never changed.
#pragma once

#include <memory>

#include "cache/input.hpp"
#include "translate/translate.hpp"

namespace dragoman {

struct CachedShader {
    Hash name;
    Input input;  // its blob is empty if what was handed over could not be opened
    Translation translation;
    std::string error;  // empty if translated
    bool validated = false;
    bool replaced = false;  // the SPIR-V is the user's
};
using ShaderPtr = std::shared_ptr<const CachedShader>;

}  // namespace dragoman
