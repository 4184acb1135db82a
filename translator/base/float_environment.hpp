// Emulators run with the guest's rounding mode and with denormals flushed. Our constants must not depend on that.
#pragma once

#include <cfenv>

namespace dragoman {

// Gives the thread the default floating-point environment for as long as this lives.
class DefaultFloatEnvironment {
public:
    DefaultFloatEnvironment() {
        std::fegetenv(&callers_);
        std::fesetenv(FE_DFL_ENV);
    }
    DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
    DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
    ~DefaultFloatEnvironment() { std::fesetenv(&callers_); }

private:
    std::fenv_t callers_{};
};

}  // namespace dragoman
