// What the command asks of the operating system. Failure is an Error.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace dragoman::cli {

std::filesystem::path own_path();

// An empty value removes the variable.
void set_variable(const char* name, const std::string& value);

// The first word is a program on the search path. Gives 0 if it succeeded.
int call(std::vector<std::string> words);

// The same, but the program takes this one's place.
[[noreturn]] void become(std::vector<std::string> words);

}  // namespace dragoman::cli
