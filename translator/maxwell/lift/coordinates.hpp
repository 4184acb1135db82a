// Texture coordinates, changed so that the host's sampler reads the texels that the guest's would.
#pragma once

#include "lower/images.hpp"

namespace dragoman::maxwell {

// For a texture whose coordinates count texels: scales them, and the access's gradients, to run from 0 to 1.
void normalize(ir::Builder& b, ir::ImageAccess& access, std::span<ir::Ref> coordinates);

// For a gather from a 2D or cube texture. The guest rounds a coordinate to a 256th of a texel before it chooses the
// four texels, where other GPUs cut it off. This makes the guest's choice, and moves the coordinates to the corner that
// those four share, about which all hosts agree.
void centre_footprint(ir::Builder& b, ir::Value image, std::span<ir::Ref> coordinates, bool counts_texels);

}  // namespace dragoman::maxwell
