#include "lower/formats.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <ranges>

#include "lower/floats.hpp"

namespace dragoman::ir {
namespace {

float largest(unsigned bits, Encoding encoding) {
    return static_cast<float>(low_mask(bits - (encoding == Encoding::snorm)));
}

bool is_signed_encoding(Encoding encoding) {
    return encoding == Encoding::snorm || encoding == Encoding::sscaled || encoding == Encoding::sint ||
           encoding == Encoding::symmetric;
}

Ref power(Ref x, float exponent) {
    Builder& b = *x.builder;
    return b(Op::FExp2, {b(Op::FMul, {b(Op::FLog2, {x}), b.f32(exponent)})});
}

Encoding encoding_of(const TexelFormat& format, unsigned channel) {
    return format.encoding == Encoding::srgb && channel == 3 ? Encoding::unorm : format.encoding;
}

unsigned channel_at(const TexelFormat& format, unsigned place) {
    return format.blue_first && place < 3 ? 2 - place : place;
}

}  // namespace

std::optional<TexelFormat> parse_format(std::string_view name) {
    static constexpr std::array<std::pair<std::string_view, Encoding>, 9> suffixes{{{"_UNORM", Encoding::unorm},
                                                                                    {"_SNORM", Encoding::snorm},
                                                                                    {"_USCALED", Encoding::uscaled},
                                                                                    {"_SSCALED", Encoding::sscaled},
                                                                                    {"_UINT", Encoding::uint},
                                                                                    {"_SINT", Encoding::sint},
                                                                                    {"_SFLOAT", Encoding::floating},
                                                                                    {"_UFLOAT", Encoding::floating},
                                                                                    {"_SRGB", Encoding::srgb}}};
    TexelFormat format;
    size_t end = std::string_view::npos;
    for (const auto& [suffix, encoding] : suffixes)
        if (const size_t at = name.find(suffix); at < end) {
            end = at;
            format.encoding = encoding;
        }
    if (end == std::string_view::npos || end == 0) return {};

    const TexelFormat opaque = format;
    std::string letters;
    for (const char* at = name.data(); at < name.data() + end;) {
        if (letters.size() == 4) return opaque;
        letters += *at;
        uint8_t& bits = format.bits[letters.size() - 1];
        at = std::from_chars(at + 1, name.data() + end, bits).ptr;
        if (bits == 0 || bits > 64) return opaque;
    }
    // A packed format names its highest bits first.
    if (name.find("_PACK") != std::string_view::npos) {
        std::ranges::reverse(letters);
        std::ranges::reverse(format.bits | std::views::take(letters.size()));
    }
    format.blue_first = letters == "BGR" || letters == "BGRA";
    return format.blue_first || letters == "D" || std::string_view("RGBA").starts_with(letters) ? format : opaque;
}

Number number_of(Encoding encoding) {
    return encoding == Encoding::uint ? Number::uint : encoding == Encoding::sint ? Number::sint : Number::floating;
}

unsigned texel_bits(const TexelFormat& format) { return std::accumulate(format.bits.begin(), format.bits.end(), 0U); }

Ref linearize(Ref unit) {
    Builder& b = *unit.builder;
    const Ref curve = power(b(Op::FFma, {unit, b.f32(1 / 1.055F), b.f32(0.055F / 1.055F)}), 2.4F);
    return b.fcmp(greater, unit, b.f32(0.04045F)).select(curve, b(Op::FMul, {unit, b.f32(1 / 12.92F)}));
}

Ref decode_channel(Ref word, unsigned first, unsigned bits, Encoding encoding) {
    Builder& b = *word.builder;
    const bool is_signed = is_signed_encoding(encoding);
    if (encoding == Encoding::floating && bits == 16 && first % 16 == 0) return from_half(word, first / 16);
    const Ref raw = word.field(first, bits, is_signed);
    if (encoding == Encoding::floating) return bits == 32 ? raw : from_half(raw << (bits == 16 ? 0 : 15 - bits));
    if (number_of(encoding) != Number::floating) return raw;
    Ref whole = b(is_signed ? Op::SToF : Op::UToF, {raw});
    if (encoding == Encoding::symmetric) whole = b(Op::FAdd, {b(Op::FMul, {whole, b.f32(2)}), b.f32(1)});
    if (encoding == Encoding::uscaled || encoding == Encoding::sscaled) return whole;
    // The largest code is exactly 1, whatever the host's division does.
    const float most = largest(bits, encoding);
    const Ref part = b(Op::FMul, {whole, b.f32(1 / most)});
    const Ref unit = b(Op::FFma, {b(Op::FFma, {part, b.f32(-most), whole}), b.f32(1 / most), part});
    if (encoding == Encoding::snorm) return b(Op::FMax, {unit, b.f32(-1)});
    return encoding == Encoding::srgb ? linearize(unit) : unit;
}

Ref encode_channel(Ref value, unsigned bits, Encoding encoding) {
    Builder& b = *value.builder;
    const bool is_signed = is_signed_encoding(encoding);
    if (encoding == Encoding::floating) {
        if (bits >= 16) return bits == 32 ? value : to_half(value);
        const Ref half = to_half(value, flag::to_zero);
        const Ref is_number = ~is_nan(value);
        return (value.slt(0) & is_number).select(0, (half & 0x7fff) >> (15 - bits));
    }
    if (encoding == Encoding::srgb) {
        const Ref curve = b(Op::FFma, {power(value, 1 / 2.4F), b.f32(1.055F), b.f32(-0.055F)});
        value = b.fcmp(greater, value, b.f32(0.0031308F)).select(curve, b(Op::FMul, {value, b.f32(12.92F)}));
    }
    if (encoding == Encoding::symmetric) {
        // The code c is the nearest for all from 2c to 2c + 2.
        const Ref scaled = b(Op::FMul, {value, b.f32(largest(bits, encoding) / 2)});
        value = to_integer(b(Op::FFloor, {scaled}), Type::b32, true);
    } else if (number_of(encoding) == Number::floating) {
        if (encoding != Encoding::uscaled && encoding != Encoding::sscaled)
            value = b(Op::FMul, {value, b.f32(largest(bits, encoding))});
        value = to_integer(b(Op::FRound, {value}), Type::b32, is_signed);
    }
    const uint64_t most = low_mask(bits - is_signed);
    if (!is_signed) return value.with(Op::UMin, most);
    return value.with(Op::SMin, most).with(Op::SMax, encoding == Encoding::snorm ? 0 - most : ~most) & low_mask(bits);
}

std::array<Ref, 4> decode_texel(const TexelFormat& format, std::span<const Ref> words) {
    Builder& b = *words[0].builder;
    std::array channels{b.u32(0), b.u32(0), b.u32(0),
                        number_of(format.encoding) == Number::floating ? b.f32(1) : b.u32(1)};
    for (unsigned place = 0, first = 0; place < 4 && format.bits[place]; first += format.bits[place++])
        channels[channel_at(format, place)] =
            decode_channel(words[first / 32], first % 32, format.bits[place], encoding_of(format, place));
    return channels;
}

std::array<Ref, 4> encode_texel(const TexelFormat& format, std::span<const Ref> channels) {
    std::array<Ref, 4> words;
    words.fill(channels[0].builder->u32(0));
    for (unsigned place = 0, first = 0; place < 4 && format.bits[place]; first += format.bits[place++]) {
        const Ref bits =
            encode_channel(channels[channel_at(format, place)], format.bits[place], encoding_of(format, place));
        words[first / 32] = words[first / 32] | bits << first % 32;
    }
    return words;
}

}  // namespace dragoman::ir
