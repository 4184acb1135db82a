// One T#, bound, for the two families of image instructions.
#pragma once

#include "gcn/lifter.hpp"

namespace dragoman::gcn {

struct Texture {
    // As a storage image, a cube is an array of its faces.
    Texture(Lifter& l, const Origin& origin, Kind kind);

    // The coordinates, without the layer, that the instruction gives.
    unsigned axes() const;
    ir::TexelFormat format(Lifter& l) const { return texel_format(l, field(words[1], 20, 6), field(words[1], 26, 4)); }

    ir::ImageType type;
    Ref descriptor;
    const uint32_t* words;  // none if the state does not give them
    // Set where the view is R32_UINT and the T# says otherwise: the shader then converts each texel from and to this.
    std::optional<ir::TexelFormat> converted;

private:
    void view_as_words(Lifter& l, const Origin& origin);
};

std::vector<Origin> trace_descriptor(Lifter& l, uint32_t code, std::string_view what);

// Writes the channels that `dmask` names to consecutive VGPRs. Gives how many they are.
uint32_t write_channels(Lifter& l, const Words& channels, uint32_t dmask);

}  // namespace dragoman::gcn
