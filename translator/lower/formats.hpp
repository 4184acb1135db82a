// Conversion between a texel's bits and its channels' values.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::ir {

// From the name of a VkFormat without its prefix. A compressed format has an encoding, but is not known().
std::optional<TexelFormat> parse_format(std::string_view name);

Number number_of(Encoding encoding);
unsigned texel_bits(const TexelFormat& format);

// The channel at bit `first` of a word, as a 32-bit float or integer. Floats have 32, 16, 11 or 10 bits.
Ref decode_channel(Ref word, unsigned first, unsigned bits, Encoding encoding);
// In the low bits of a word: clamped, and rounded to nearest.
Ref encode_channel(Ref value, unsigned bits, Encoding encoding);

// From the sRGB curve to linear light.
Ref linearize(Ref unit);

// Channels that the format lacks read as 0, 0, 0, 1. Words that it lacks are 0.
std::array<Ref, 4> decode_texel(const TexelFormat& format, std::span<const Ref> words);
std::array<Ref, 4> encode_texel(const TexelFormat& format, std::span<const Ref> channels);

}  // namespace dragoman::ir
