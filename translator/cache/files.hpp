// Whole files. Failure is an Error that names the path and the cause.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "base/bytes.hpp"

namespace dragoman {

// Stops after `most` bytes.
std::vector<uint8_t> read_file(const std::string& path, size_t most = SIZE_MAX);
// The same for a file that is open. `name` is for the Error.
std::vector<uint8_t> read_stream(FILE* stream, const std::string& name, size_t most);

void write_file(const std::string& path, Bytes bytes);

// Other processes see the old file or the whole new one. Makes the folder if it is missing.
void publish_file(const std::string& path, Bytes bytes);

}  // namespace dragoman
