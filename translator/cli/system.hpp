// What the command asks of the operating system. Failure is an Error.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

namespace dragoman::cli {

inline constexpr bool is_windows = std::filesystem::path::preferred_separator != '/';

// The folder `share` of the build or install that this program is part of.
std::filesystem::path own_data_folder();

bool is_terminal(FILE* stream);
// The same stream, with no conversion of line ends from now on.
FILE* as_binary(FILE* stream);

// A function of the Vulkan loader, which the command does not link: most of it works without.
void* loader_function(const char* name);
// The path of the library that holds the function.
std::string library_of(const void* function);

// An empty value removes the variable.
void set_variable(const char* name, const std::string& value);

// The first word is a program on the search path. Gives 0 if it succeeded.
int call(std::vector<std::string> words);

// The same, but the program takes this one's place.
[[noreturn]] void become(std::vector<std::string> words);

}  // namespace dragoman::cli
