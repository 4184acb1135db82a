// Float operations whose edges Vulkan leaves open, spelled out.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::ir {

inline Ref is_nan(Ref x) { return x.builder->fcmp(unordered, x, x); }

// The word of a 32-bit float or a double that has its sign and its exponent.
inline Ref high_word(Ref x) { return x.type() == Type::b64 ? x.half(1) : x; }
inline Ref with_high_word(Ref x, Ref word) { return x.type() == Type::b64 ? x.builder->pack(x.half(0), word) : word; }
// The biased exponent, in 32 bits.
inline Ref exponent_field(Ref x) { return x.type() == Type::b64 ? x.half(1).field(20, 11) : x.field(23, 8); }
// The bit of the high word that makes a NaN a quiet one.
constexpr uint32_t quiet_bit(Type type) { return type == Type::b64 ? 0x00080000 : 0x00400000; }
inline Ref quieted(Ref nan) { return with_high_word(nan, high_word(nan) | quiet_bit(nan.type())); }

// The float controls, by width as in Modes::floats.
using ByWidth = std::array<Feature, 3>;
inline constexpr ByWidth special_value_features{Feature::shaderSignedZeroInfNanPreserveFloat16,
                                                Feature::shaderSignedZeroInfNanPreserveFloat32,
                                                Feature::shaderSignedZeroInfNanPreserveFloat64};
inline constexpr ByWidth keep_features{Feature::shaderDenormPreserveFloat16, Feature::shaderDenormPreserveFloat32,
                                       Feature::shaderDenormPreserveFloat64};
inline constexpr ByWidth flush_features{Feature::shaderDenormFlushToZeroFloat16,
                                        Feature::shaderDenormFlushToZeroFloat32,
                                        Feature::shaderDenormFlushToZeroFloat64};
inline constexpr ByWidth to_zero_features{Feature::shaderRoundingModeRTZFloat16, Feature::shaderRoundingModeRTZFloat32,
                                          Feature::shaderRoundingModeRTZFloat64};
inline constexpr ByWidth fma_features{Feature::shaderFmaFloat16, Feature::shaderFmaFloat32, Feature::shaderFmaFloat64};

// Toward zero and saturating, with 0 for a NaN.
Ref to_integer(Ref x, Type type, bool is_signed);

// To a whole number, in the direction that the flags give.
Ref round_whole(Ref x, Flags flags);

// A zero of the same sign for a denormal.
Ref flush_denormal(Ref x);

// A 32-bit float as a half in the low bits of a word, rounded as the flags say. Needs no 16-bit type.
Ref to_half(Ref x, Flags flags = 0);
// The same in some twenty integer instructions, which is what it becomes on a host that has nothing better.
Ref to_half_by_hand(Ref x, Flags flags = 0);
// A word's low (0) or high (1) half, as a 32-bit float.
Ref from_half(Ref word, unsigned index = 0);

// For the multiplications in which zero times anything is +0: replaces both factors with +0 if either is a zero.
void zero_wins(Ref& a, Ref& b, Flags flags);

}  // namespace dragoman::ir
