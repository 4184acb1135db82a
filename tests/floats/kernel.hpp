// Small programs, built in the IR itself, so that every operation can be tried with every flag.
#pragma once

#include <functional>

#include "ir/builder.hpp"
#include "support/job.hpp"
#include "translate/translate.hpp"

namespace dragoman::test {

// Calls `body` in a program of one block, and translates that.
Translation translate_built(Stage stage, const Host& host, const std::function<void(ir::Builder&)>& body);

// Each holds one number, of any width, in its low bits.
using Triple = std::array<uint64_t, 3>;
using Formula = std::function<ir::Ref(ir::Ref x, ir::Ref y, ir::Ref z)>;

// A kernel that computes the formula for one triple of that type in each invocation.
Translation translate_formula(ir::Type type, const Host& host, const Formula& formula);
std::vector<uint64_t> run_formula(ir::Type type, const Host& host, const Formula& formula, std::vector<Triple> inputs);

// The device at hand, and the same as if it gave nothing by itself: every emulation must be right on both.
std::vector<Host> hosts_to_try();

// How often the text occurs in the module's disassembly.
size_t occurrences(const Translation& translation, std::string_view text);

}  // namespace dragoman::test
