#include "gcn/lift/channels.hpp"

#include <algorithm>

namespace dragoman::gcn {

ir::TexelFormat texel_format(uint32_t data_format, uint32_t number_format) {
    // clang-format off
    constexpr std::array<std::array<uint8_t, 4>, 15> layouts{{
        {}, {8}, {16}, {8, 8}, {32}, {16, 16}, {11, 11, 10}, {10, 11, 11}, {2, 10, 10, 10}, {10, 10, 10, 2}, {8, 8, 8, 8},
        {32, 32}, {16, 16, 16, 16}, {32, 32, 32}, {32, 32, 32, 32}}};
    // clang-format on
    using enum ir::Encoding;
    constexpr std::array encodings{unorm, snorm, uscaled, sscaled, uint, sint, symmetric, floating};
    constexpr uint32_t srgb_format = 9;
    const bool is_known = data_format != 0 && data_format < layouts.size() &&
                          (number_format < encodings.size() || number_format == srgb_format);
    const ir::Encoding encoding = number_format < encodings.size() ? encodings[number_format] : srgb;
    if (!is_known || (encoding == floating &&
                      std::ranges::any_of(layouts[data_format], [](uint8_t bits) { return bits == 2 || bits == 8; })))
        fail("data format {} with number format {} is not supported", data_format, number_format);
    return {layouts[data_format], encoding};
}

Words select_channels(uint32_t dst_sel, const Words& channels, Number number) {
    Builder& b = *channels[0].builder;
    const Ref one = number == Number::floating ? b.f32(1) : b.u32(1);
    Words result;
    for (uint32_t i = 0; i < 4; ++i) {
        const uint32_t select = field(dst_sel, 3 * i, 3);
        result[i] = select == 1 ? one : select < 4 ? b.u32(0) : channels[select - 4];
    }
    return result;
}

Words place_channels(Builder& b, uint32_t dst_sel, const Words& data, uint32_t given) {
    Words channels{b.u32(0), b.u32(0), b.u32(0), b.u32(0)};
    // Of several that name one place, the first is stored.
    for (uint32_t i = 4; i-- > 0;)
        if (const uint32_t select = field(dst_sel, 3 * i, 3); select >= 4 && field(given, i, 1))
            channels[select - 4] = data[i];
    return channels;
}

}  // namespace dragoman::gcn
