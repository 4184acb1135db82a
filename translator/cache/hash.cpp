#include "cache/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>

namespace dragoman {

Hash hash_of(Bytes bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return {hash.low64, hash.high64};
}

std::string Hash::text() const { return fmt::format("{:016x}{:016x}", high, low); }

Hash Hash::then(Hash next) const { return hash_of(bytes_of(std::array{*this, next})); }

Hash Hash::then(std::string_view text) const { return then(hash_of(bytes_of(text))); }

}  // namespace dragoman
