// The shader that a command line names.
#pragma once

#include "cache/input.hpp"
#include "commands.hpp"
#include "translate/translate.hpp"

namespace dragoman::cli {

Input load(const Arguments& arguments);

// For the host and with the answers that a dump recorded.
Translation translate_input(const Input& input, Options options = {});

}  // namespace dragoman::cli
