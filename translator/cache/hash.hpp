// XXH3-128.
#pragma once

#include <string>

#include "base/bytes.hpp"

namespace dragoman {

struct Hash {
    uint64_t low = 0;
    uint64_t high = 0;

    bool operator==(const Hash&) const = default;
    // As `xxhsum -H2` prints it.
    std::string text() const;
    // The hash of the pair.
    Hash then(Hash next) const;
    Hash then(std::string_view text) const;

    struct Bucket {
        size_t operator()(const Hash& hash) const noexcept { return hash.low; }
    };
};

Hash hash_of(Bytes bytes);

template <class Contiguous>
Bytes bytes_of(const Contiguous& items) {
    return {reinterpret_cast<const uint8_t*>(std::data(items)), std::size(items) * sizeof(*std::data(items))};
}

}  // namespace dragoman
