// Keeps the disk cache's folder within its budget, with a bounded amount of work for each new entry.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace dragoman {

// An entry's name is its key's 32 digits and this.
inline constexpr std::string_view entry_suffix = ".shader";

// However large the folder, one call of make_room() examines and removes no more files than this.
inline constexpr size_t most_files_examined = 128;
inline constexpr size_t most_files_evicted = 32;

// Accounts for a new entry of `size` bytes, and evicts old ones. An Error if it may not be written.
void make_room(const std::string& folder, uint64_t budget, uint64_t size);

}  // namespace dragoman
