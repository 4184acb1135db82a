// A translation with what it was made from. Shared between threads, and never changed.
#pragma once

#include <memory>
#include <mutex>

#include "cache/input.hpp"
#include "check/validate.hpp"
#include "translate/translate.hpp"

namespace dragoman {

// Something that a caller makes of a shader once, and keeps with it. A copy starts without.
class Attachment {
public:
    Attachment() = default;
    Attachment(const Attachment&) {}
    Attachment& operator=(const Attachment&) = delete;

    // All callers name the same type.
    template <class T, class From>
    const T& get(const From& from) const {
        const std::lock_guard lock(mutex_);
        if (!made_) made_ = std::make_shared<T>(from);
        return *static_cast<const T*>(made_.get());
    }

private:
    mutable std::mutex mutex_;
    mutable std::shared_ptr<const void> made_;
};

struct CachedShader {
    Hash name;
    Input input;  // its blob is empty if what was handed over could not be opened
    Translation translation;
    std::string error;                         // empty if translated
    Validation validation = Validation::none;  // that it has passed
    bool replaced = false;                     // the SPIR-V is the user's
    Attachment view;                           // as the C API shows it
};
using ShaderPtr = std::shared_ptr<const CachedShader>;

}  // namespace dragoman
