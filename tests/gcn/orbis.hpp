// Wraps assembly in the PS4's containers.
#pragma once

#include "wave.hpp"

namespace dragoman::test {

constexpr uint32_t name(const char (&letters)[5]) {
    return std::bit_cast<uint32_t>(std::array{letters[0], letters[1], letters[2], letters[3]});
}

inline Blob joined(std::initializer_list<Blob> parts) {
    Blob whole;
    for (const Blob& part : parts) whole.insert(whole.end(), part.begin(), part.end());
    return whole;
}

// Code, its usage slots and its footer.
inline Blob orbis_code(const std::string& text, uint32_t type, const Words& slots) {
    Blob code = assemble("s_mov_b32 vcc_hi, 1000;" + text);
    const uint32_t length = size32(code);
    code.resize(code.size() + (code.size() + 4 * slots.size()) % 8);
    code = joined({code, blob(slots)});
    code[4] = static_cast<uint8_t>(code.size() / 8 - 1);
    code[5] = 0;
    return joined({code, blob({name("OrbS"), name("hdr\7"), type << 2 | length << 8, size32(slots) << 8, 0U, 0U, 0U})});
}

// `fields` are from RSRC1 on.
inline Blob with_header(const Blob& code, uint32_t type, const Words& fields, uint32_t slots) {
    return joined(
        {blob({name("Shdr"), 7U, type | (4 + size32(fields)) << 8, 0U, size32(code) | slots << 24, 0U, 0U, 0U}),
         blob(fields), code});
}

}  // namespace dragoman::test
