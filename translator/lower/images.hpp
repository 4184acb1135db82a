// Reading and measuring images.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::ir {

// What is not given is absent. Coordinates are as Vulkan has them, with the layer last.
struct ImageAccess {
    Value image;
    Value sampler;  // unless the image is combined
    Value coordinates;
    Value reference;
    Value lod;
    Value bias;
    Value dx;
    Value dy;
    Value offset;  // in texels; need not be constant
    Value min_lod;
    Value sample;
};

// Where each stands among an instruction's operands.
namespace image_operand {
enum : uint8_t { image, sampler, coordinates, reference, lod, bias, dx, dy, offset, min_lod, sample };
}
ImageAccess access_of(const Program& program, const Inst& inst);

// Each gives a vector of four; sample() with a reference gives a scalar. With the flag `residency`, they give that
// code. Without a level or gradients, sample() takes derivatives where `has_quads`, and level 0 elsewhere.
Ref sample(Builder& b, ImageAccess access, bool has_quads, Flags flags = 0);
Ref gather(Builder& b, const ImageAccess& access, uint32_t component, Flags flags = 0);
// At integer coordinates, from a texture or a storage image.
Ref fetch(Builder& b, ImageAccess access, Flags flags = 0);

// For an offset that the host does not take. Between two levels, it counts in the texels of the nearer.
void move_offset_into_coordinates(Builder& b, ImageAccess& access, bool gathers);

// Before it is clamped to the image's levels. A cube's gradients must lie in the face, of a cube whose edges are 1
// long.
Ref level_of_detail(Builder& b, const ImageAccess& access);

// How many coordinates address it, without the layer.
unsigned dimensions(Dim dim);
// Its width, height and depth as far as it has them, then its layers. The level is ignored where there are none.
Ref image_size(Builder& b, Value image, Value lod = {});

}  // namespace dragoman::ir
