// Checked access to a blob's bytes, and fields of words. Every guest and every host is little-endian.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "base/error.hpp"

namespace dragoman {

using Bytes = std::span<const uint8_t>;

// `what` names the part, for the message when it does not fit.
inline Bytes slice(Bytes bytes, uint64_t offset, uint64_t size, std::string_view what) {
    if (offset > bytes.size() || size > bytes.size() - offset)
        fail("truncated or corrupt: {} takes {} bytes at offset {:#x}, but the data ends at {:#x}", what, size, offset,
             bytes.size());
    return bytes.subspan(offset, size);
}

template <class T>
T read(Bytes bytes, uint64_t offset, std::string_view what) {
    T value;
    std::memcpy(&value, slice(bytes, offset, sizeof value, what).data(), sizeof value);
    return value;
}

inline std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

constexpr uint64_t low_mask(unsigned bits) { return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1; }

constexpr uint32_t field(uint64_t word, unsigned first, unsigned count) {
    return static_cast<uint32_t>(word >> first & low_mask(count));
}

// The bits of the float that has the same value as a half.
constexpr uint32_t widen_half(uint64_t half) {
    const uint32_t size = field(half, 0, 15);
    const uint32_t bits = size >= 0x7c00  ? 0x7f800000 | size << 13
                          : size >= 0x400 ? (size << 13) + 0x38000000
                                          : std::bit_cast<uint32_t>(static_cast<float>(size) * 0x1p-24F);
    return bits | field(half, 15, 1) << 31;
}

constexpr int64_t sign_extend(uint64_t value, unsigned bits) {
    return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

template <class Container>
constexpr uint32_t size32(const Container& container) {
    return static_cast<uint32_t>(std::size(container));
}

}  // namespace dragoman
