// One T#, bound, for the two families of image instructions.
#pragma once

#include "gcn/lift/lifter.hpp"

namespace dragoman::gcn {

struct Texture {
    // As a storage image, a cube is an array of its faces.
    Texture(Builder& b, Tables& tables, const Instruction& in, const ir::Bound& bound);

    // The coordinates, without the layer, that the instruction gives.
    unsigned axes() const;
    // None if neither the state nor an emulator tells them.
    std::optional<uint32_t> bits(uint32_t word, uint32_t first, uint32_t count) const;
    bool has_words() const { return entry->size != 0 || entry->is_summary; }
    ir::TexelFormat format() const { return texel_format(bits(1, 20, 6).value_or(0), bits(1, 26, 4).value_or(0)); }
    bool has_one_level() const { return has_words() && bits(3, 12, 4) == bits(3, 16, 4); }

    ir::ImageType type;
    bool is_storage;
    Ref descriptor;
    // Set where the view is R32_UINT and the T# says otherwise: the shader then converts each texel from and to this.
    std::optional<ir::TexelFormat> converted;

private:
    void view_as_words();

    const Emulator& emulator;
    const Entry* entry;
};

// The result that says whether a texel was not resident. The four before it are the channels.
inline constexpr uint32_t residency_result = 4;

Ref image_handle(Lifter& l, HandleUse::What what);
// How many VGPRs an address takes depends on the T#, so all that it may take are read. Past v255 they are undefined.
Ref read_address(Lifter& l, uint32_t index, bool with_all_lanes = false);
// Writes the channels that `dmask` names to consecutive VGPRs, and then the residency if it is asked for.
void write_channels(Lifter& l, const ir::RawAccess& access, uint32_t dmask);

}  // namespace dragoman::gcn
