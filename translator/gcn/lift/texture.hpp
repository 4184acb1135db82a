// One T#, bound, for the two families of image instructions.
#pragma once

#include "gcn/lift/channels.hpp"
#include "gcn/lift/lifter.hpp"

namespace dragoman::gcn {

struct Texture {
    // Where its texels are loaded or stored, a cube is an array of its faces.
    Texture(Builder& b, Tables& tables, const Instruction& in, const ir::Bound& bound);

    // The coordinates, without the layer, that the instruction gives.
    unsigned axes() const;
    // None if neither the state nor an emulator tells them.
    std::optional<uint32_t> bits(uint32_t word, uint32_t first, uint32_t count) const;
    bool has_words() const { return entry->size != 0 || entry->is_summary; }
    ir::TexelFormat format() const { return texel_format(bits(1, 20, 6).value_or(0), bits(1, 26, 4).value_or(0)); }
    // None if the T#'s words are not known.
    std::optional<uint32_t> levels() const;
    // DST_SEL of the channels that `dmask` names.
    uint32_t dst_sel(uint32_t dmask) const;
    // Width, height, and depth or layers; 1 for what it lacks.
    Words size_at(Ref level) const;
    // A storage image's view has one level, so it has a descriptor for each. Gives whether there is one for this level,
    // and makes it the `descriptor`.
    Ref choose_view(Ref level);

    ir::ImageType type;
    bool is_storage;
    Ref descriptor;
    uint32_t views = 1;  // of a storage image
    // Set where the view is R32_UINT and the T# says otherwise: the shader then converts each texel from and to this.
    std::optional<ir::TexelFormat> converted;

private:
    void view_as_words();
    void view_as_faces(const Resources& resources);
    uint32_t count_views() const;

    Descriptors& descriptors;
    const Emulator& emulator;
    const Entry* entry;
};

// The result that says whether a texel was not resident. The four before it are the channels.
inline constexpr uint32_t residency_result = 4;

Ref image_handle(Lifter& l, HandleUse::What what, bool has_level = false);
// How many VGPRs an address takes depends on the T#, so all that it may take are read. Past v255 they are undefined.
Ref read_address(Lifter& l, uint32_t index, bool with_all_lanes = false);
// Writes the channels that `dmask` names to consecutive VGPRs, and then the residency if it is asked for.
void write_channels(Lifter& l, const ir::RawAccess& access, uint32_t dmask);

}  // namespace dragoman::gcn
