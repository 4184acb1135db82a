// Code that is fetched from the guest's memory, as far as control can reach.
#pragma once

#include <functional>

#include "base/bytes.hpp"

namespace dragoman {

// False if the guest has nothing there.
using ReadMemory = std::function<bool(uint64_t address, std::span<uint8_t> bytes)>;

struct CodePart {
    uint64_t address = 0;
    std::vector<uint8_t> bytes;

    // Reads on until it has that many bytes. False if the memory ends before, or the limit is passed.
    bool extend(const ReadMemory& read, uint64_t size) {
        constexpr uint64_t most_bytes = 16 << 20;
        const size_t known = bytes.size();
        if (size <= known) return true;
        if (size > most_bytes) return false;
        bytes.resize(size);
        if (!read(address + known, std::span(bytes).subspan(known))) bytes.resize(known);
        return bytes.size() == size;
    }
};

struct GatheredCode {
    std::vector<CodePart> parts;  // the program, and then the other code that it calls
    bool is_placed = false;       // it has absolute addresses, so its meaning depends on where it lies
};

}  // namespace dragoman
