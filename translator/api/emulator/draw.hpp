// An emulator's reader during one call, and the ways to the guest's tables through it.
#pragma once

#include <dragoman_emulator.h>

#include "api/bridge.hpp"

namespace dragoman::emulator {

// A user SGPR, and then an offset for each pointer.
using Path = std::span<const uint32_t>;

// The callback, for reading code.
ReadMemory code_reader(DragomanReadMemory read_memory, void* user);

class Draw {
public:
    // An Error if the reader is null, or has a wrong struct_size.
    explicit Draw(const DragomanReader* given);

    // An Error if the reader lacks what this guest needs.
    void require(Isa isa) const;

    uint32_t bank_word(DragomanPurpose purpose, uint32_t bank, uint32_t offset) const {
        return reader.read_bank(reader.user, purpose, bank, offset);
    }
    uint32_t hardware_register(uint32_t address) const { return reader.read_register(reader.user, address); }
    bool read_memory(DragomanPurpose purpose, uint64_t address, std::span<uint32_t> words) const {
        return reader.read_memory(reader.user, purpose, address, words.data(), words.size_bytes()) != 0;
    }
    // The words at the end of a path, `past` bytes on. Zeros where the guest has nothing.
    void read_table(DragomanPurpose purpose, Path path, std::span<uint32_t> words, uint32_t past = 0) const;
    // Where the pointer or the V# there leads.
    uint64_t address_at(Path path, uint32_t past = 0) const;

    DragomanReader reader;
    DragomanMaxwellState maxwell;  // only if the reader has it
};

// PA_CL_UCP_0_X, which the other components and planes follow.
inline constexpr uint32_t first_clip_plane = 0xa16f;

}  // namespace dragoman::emulator
