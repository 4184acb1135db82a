// What V#s and T#s say alike of a texel's channels: their format, and where DST_SEL puts them.
#pragma once

#include "gcn/lift/access.hpp"

namespace dragoman::gcn {

// DST_SEL has three bits for each of a register's channels: 0 and 1 are themselves, and 4 to 7 are memory's x to w.
inline constexpr uint32_t channels_in_order = 07654;

inline constexpr uint32_t uint_format = 4, sint_format = 5, float_format = 7;  // of the number formats

ir::TexelFormat texel_format(uint32_t data_format, uint32_t number_format);
// What the shader sees of a channel in that number format.
constexpr Number number_read_from(uint32_t number_format) {
    return number_format == uint_format ? Number::uint : number_format == sint_format ? Number::sint : Number::floating;
}

// From memory's order to the registers'.
Words select_channels(uint32_t dst_sel, const Words& channels, Number number);
// Back again, for a store of the channels that `given` has a bit for. The others are 0.
Words place_channels(Builder& b, uint32_t dst_sel, const Words& data, uint32_t given);

}  // namespace dragoman::gcn
