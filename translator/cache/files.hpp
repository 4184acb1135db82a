// Whole files. Failure is an Error that names the path and the cause.
#pragma once

#include <string>
#include <vector>

#include "base/bytes.hpp"

namespace dragoman {

std::vector<uint8_t> read_file(const std::string& path);

void write_file(const std::string& path, Bytes bytes);

// Other processes see the old file or the whole new one. Makes the folder if it is missing.
void publish_file(const std::string& path, Bytes bytes);

}  // namespace dragoman
