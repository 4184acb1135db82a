// The questions for an emulator that answers by use. Each answer is part of the variant's key, so none asks for more
// bits than the code depends on. docs/reference/emulators.md has their text.
#pragma once

#include "gcn/files/module.hpp"

namespace dragoman::gcn {

class Emulator {
public:
    Emulator(Module& module, GuestState& state) : module_(module), state_(state) {}

    // Fills in what every access needs of a descriptor. False if the elements of an array differ in that.
    bool summarise(Entry& entry) const;
    // What a summarised V# is. Those in the driver's own table are told by the stage and by their bits.
    Kind kind_of_buffer(const Entry& entry, const Shader& shader) const;
    // The bits of a summary's word that are the descriptor's own.
    uint32_t summary_mask(const Entry& entry, uint32_t word) const;
    // From the entry's `words`, or else from the emulator. None if neither has them.
    std::optional<uint32_t> bits_of(const Entry& entry, uint32_t word, uint32_t mask) const;
    // Adds the code that the pointer leads to. False if there is none.
    bool read_fetch_shader(Place pointer) const;
    // Adds the bytes of this range that lie past the program's end.
    void read_constants(Module::Range range) const;

private:
    std::array<uint32_t, 8> summary_at(Place place, const Entry& like) const;

    Module& module_;
    GuestState& state_;
};

// The bits of a descriptor's word that are no part of its address.
constexpr uint32_t bits_beside_address(Kind kind, uint32_t word) {
    if (kind == Kind::sampler || word > 1) return ~0U;
    return word == 0 ? 0 : kind == Kind::sampled_image || kind == Kind::storage_image ? 0xffffff00 : 0xffff0000;
}

}  // namespace dragoman::gcn
