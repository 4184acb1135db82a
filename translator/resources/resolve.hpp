// The resource pass, for all guests. ir/binder.hpp says what it starts from.
#pragma once

#include "ir/binder.hpp"

namespace dragoman::resources {

// Replaces the raw accesses and table words of a simplified program.
void resolve(ir::Builder& b, ir::Binder& binder);

}  // namespace dragoman::resources
