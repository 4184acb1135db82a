// The IR as text, which docs/internals/ir.md describes.
#pragma once

#include <memory>

#include "ir/program.hpp"

namespace dragoman::ir {

std::string print(const Program& program);

// Reads what print() writes, but for a raw access's meaning. An Error names the line at fault.
std::unique_ptr<Program> parse(std::string_view text);

}  // namespace dragoman::ir
