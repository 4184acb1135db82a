// The texels round a point, read one by one, for what Vulkan's samplers cannot do: a gather at any level, and filtering
// after a conversion from sRGB that the view does not make.
//
// Each texel is a sample at its own centre, at an explicit level. Any filter gives just that texel there, and the
// VkSampler still wraps, clamps and compares.
#pragma once

#include "gcn/lift/sampler.hpp"
#include "gcn/lift/texture.hpp"
#include "lower/images.hpp"

namespace dragoman::gcn {

// Where an image is sampled, in the guest's terms.
struct SamplePoint {
    std::array<Ref, 3> axes;  // normalized; on a cube's face, from 1 to 2
    Ref layer;                // none unless the view has layers
    Ref face;                 // of a cube
};

// As Vulkan wants them.
Ref coordinates_of(const Texture& texture, const SamplePoint& point);

class Footprint {
public:
    // The access is the instruction's sample, with its offset and whatever gives its level.
    Footprint(const Texture& of, const Sampler& with, const ir::ImageAccess& its_access, const SamplePoint& at);

    Ref nearest_level();
    // With the flag `residency`, the first word is whether one of the texels is not resident.
    Words gather(uint32_t component, Flags flags);
    // As the S# says, but never anisotropically. The channels that `from_srgb` has a bit for are converted first.
    Words filter(uint32_t from_srgb);

private:
    // Where the point lies among the texels of one level.
    struct Cell {
        Ref level;
        std::array<Ref, 3> size;
        std::array<Ref, 3> first;     // the lesser texel
        std::array<Ref, 3> fraction;  // of the way from its centre to the next one's
    };

    Ref level_in_image();
    // `shift` is a half for the texels on both sides of the point, and 0 to start at the one that it lies in.
    Cell cell_at(Ref level, Ref shift);
    // `corner` has a bit for each axis along which it is the greater texel.
    Ref read_texel(const Cell& cell, uint32_t corner, Flags flags = 0);
    Words filter_level(Ref level, Ref is_linear, uint32_t from_srgb);

    Builder& b;
    const Texture& texture;
    const ir::ImageAccess& access;
    const SamplePoint& point;
    Sampler::LevelRange range;
    const Sampler& sampler;
    Ref level_of_detail;  // within the S#'s range
};

}  // namespace dragoman::gcn
