// Small programs, built in the IR itself, to try a pass on what no one guest would give it.
#pragma once

#include <functional>

#include "ir/builder.hpp"
#include "support/job.hpp"
#include "translate/translate.hpp"

namespace dragoman::test {

// Calls `body` in a program of one block, and translates that.
Translation translate_built(Stage stage, const Host& host, const std::function<void(ir::Builder&)>& body);

// How often the text occurs in the module's disassembly.
size_t occurrences(const Translation& translation, std::string_view text);

}  // namespace dragoman::test
