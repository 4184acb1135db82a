// What the instructions on textures and on storage images have in common.
#pragma once

#include "maxwell/lift/memory.hpp"

namespace dragoman::maxwell {

// The handle in a register, or with none the one at that word of the texture bank.
Ref image_handle(Lifter& l, HandleUse use, Ref given, uint32_t word);

// As the state says, or else as the instruction does, or else as another instruction on it does.
ir::ImageType type_of(const Builder& b, const Image& image, std::optional<ir::ImageType> used);

// As many as the image has. Those that the instruction lacks are 0.
Ref coordinates_for(Builder& b, const ir::ImageType& image, std::span<const Ref> given, Ref layer);

// Of the handle of a heap.
inline Ref texture_index(Ref handle) { return handle & texture_bits; }
inline Ref sampler_index(Ref handle) { return handle >> sampler_shift; }

// The result after the four channels: whether a texel was not resident.
inline constexpr uint32_t fault_result = 4;

// To consecutive registers.
void set_channels(Lifter& l, uint32_t first, uint32_t channels, const ir::RawAccess& access);

}  // namespace dragoman::maxwell
