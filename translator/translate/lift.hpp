// From a guest's entry point to a program that has nothing of the guest left in it.
#pragma once

#include <memory>

#include "ir/front_end.hpp"
#include "translate/translate.hpp"

namespace dragoman {

// Adds to `work` the operations that it has made, also if it fails.
std::unique_ptr<ir::Program> lift(ir::FrontEnd& front_end, const Options& options, size_t& work);

}  // namespace dragoman
