// The files that a command line names. Failure is an Error.
#pragma once

#include <filesystem>
#include <set>

#include "base/bytes.hpp"
#include "commands.hpp"

namespace dragoman::cli {

inline constexpr std::string_view standard_stream = "-";

// For a message. A file's name may have control characters.
std::string shown(const std::string& path);

// It reads no further than is needed to see that the file is too large.
std::vector<uint8_t> read_input(const std::string& path);

// Writes files, but none that the command reads, whichever link or spelling leads to it.
class Outputs {
public:
    // `more` are inputs that the command line does not name itself.
    explicit Outputs(const Arguments& arguments, std::span<const std::string> more = {});

    void write(const std::string& path, Bytes bytes) const;

private:
    // By size, so that few have to be compared with each output.
    std::set<std::pair<uintmax_t, std::filesystem::path>> inputs_;
};

}  // namespace dragoman::cli
