#include "base/base64.hpp"

#include <array>

namespace dragoman {
namespace {

constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr uint8_t white_space = 64, padding = 65, no_digit = 66;

constexpr std::array<uint8_t, 256> base64_values = [] {
    std::array<uint8_t, 256> values{};
    values.fill(no_digit);
    for (uint8_t value = 0; value < 64; ++value) values[static_cast<uint8_t>(base64_digits[value])] = value;
    for (const char letter : std::string_view(" \t\n\v\f\r")) values[static_cast<uint8_t>(letter)] = white_space;
    values['='] = padding;
    return values;
}();

}  // namespace

std::string to_base64(Bytes bytes) {
    std::string text;
    uint32_t waiting = 0;
    int waiting_bits = 0;
    for (const uint8_t byte : bytes) {
        waiting = waiting << 8 | byte;
        for (waiting_bits += 8; waiting_bits >= 6; waiting_bits -= 6)
            text += base64_digits[waiting >> (waiting_bits - 6) & 63];
    }
    if (waiting_bits != 0) text += base64_digits[waiting << (6 - waiting_bits) & 63];
    return text.append((4 - text.size() % 4) % 4, '=');
}

std::optional<std::vector<uint8_t>> from_base64(std::string_view text) {
    std::vector<uint8_t> bytes;
    bytes.reserve(text.size() / 4 * 3);
    uint32_t waiting = 0;
    int waiting_bits = 0;
    bool has_ended = false;
    for (const char letter : text) {
        const uint8_t value = base64_values[static_cast<uint8_t>(letter)];
        has_ended |= value == padding;
        if (value == white_space || value == padding) continue;
        if (value == no_digit || has_ended) return {};
        waiting = waiting << 6 | value;
        if ((waiting_bits += 6) >= 8) bytes.push_back(static_cast<uint8_t>(waiting >> (waiting_bits -= 8)));
    }
    if (waiting_bits == 6) return {};  // one digit does not make a byte
    return bytes;
}

}  // namespace dragoman
