#include "container/compression.hpp"

#ifdef DRAGOMAN_COMPRESSION
#include <lz4.h>
#include <zlib.h>
#include <zstd.h>
#endif

namespace dragoman {

#ifdef DRAGOMAN_COMPRESSION

std::vector<uint8_t> decompress(Compression method, Bytes packed, uint64_t size) {
    constexpr uint64_t most_bytes = 256 << 20;
    if (size > most_bytes || packed.size() > most_bytes)
        fail("the compressed code is larger than the limit of {} bytes", most_bytes);
    std::vector<uint8_t> bytes(size);
    uint64_t made = 0;
    if (method == Compression::zstd) {
        // Zstandard would take padding for another frame.
        const size_t frame_size = std::min(packed.size(), ZSTD_findFrameCompressedSize(packed.data(), packed.size()));
        made = ZSTD_decompress(bytes.data(), size, packed.data(), frame_size);
    } else if (method == Compression::lz4) {
        made = static_cast<uint64_t>(LZ4_decompress_safe(as_text(packed).data(), reinterpret_cast<char*>(bytes.data()),
                                                         static_cast<int>(packed.size()), static_cast<int>(size)));
    } else if (auto length = static_cast<uLongf>(size);
               uncompress(bytes.data(), &length, packed.data(), static_cast<uLong>(packed.size())) == Z_OK) {
        made = length;
    }
    if (made != size) fail("truncated or corrupt: the compressed code does not give its {} bytes", size);
    return bytes;
}

#else

std::vector<uint8_t> decompress(Compression, Bytes, uint64_t) {
    fail("the code is compressed, and this Dragoman was built without LZ4, Zstandard and zlib");
}

#endif

}  // namespace dragoman
