// The bundle is described in Clang's "Clang Offload Bundler". NVIDIA does not describe the fat binary: its fields are
// as the `fatbinary` of CUDA 12 writes them.
#include "container/archives.hpp"

#include <optional>
#include <utility>

#include "container/compression.hpp"

namespace dragoman {
namespace {

// For a message.
void add_to_list(std::string& list, std::string_view item) {
    constexpr size_t longest = 400;
    if (list.size() < longest) list += fmt::format("{}{}", list.empty() ? "" : ", ", printable(item));
}

struct FatHeader {
    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t size;  // of the entries
};

struct FatEntry {
    static constexpr uint16_t ptx = 1, cubin = 2;           // kinds
    static constexpr uint64_t lz4 = 0x2000, zstd = 0x8000;  // flags

    uint16_t kind;
    uint16_t version;
    uint32_t header_size;
    uint64_t padded_size;
    uint32_t compressed_size;
    uint32_t options_offset;
    uint32_t code_version;
    uint32_t sm;
    uint32_t name_offset;
    uint32_t name_size;
    uint64_t flags;
    uint64_t reserved;
    uint64_t plain_size;
};

// After the magic come a version and a method; then, from version 2 on, the size of it all; the size of the plain
// bundle; and a hash. Version 3 has 64-bit sizes.
std::vector<uint8_t> decompress_bundle(Bytes file) {
    const auto version = read<uint16_t>(file, 4, "the bundle's version");
    const auto method = read<uint16_t>(file, 6, "the bundle's compression");
    if (version < 1 || version > 3 || method > static_cast<uint16_t>(Compression::zstd))
        fail("the compressed bundle has version {} and method {}, and we know 1 to 3 with zlib or Zstandard", version,
             method);
    uint64_t at = 8;
    const auto next_size = [&]() -> uint64_t {
        return version == 3 ? read<uint64_t>(file, std::exchange(at, at + 8), "a size")
                            : read<uint32_t>(file, std::exchange(at, at + 4), "a size");
    };
    if (version > 1) file = slice(file, 0, next_size(), "the compressed bundle");
    const uint64_t plain_size = next_size();
    at += slice(file, at, 8, "the bundle's hash").size();
    return decompress(static_cast<Compression>(method), file.subspan(at), plain_size);
}

}  // namespace

std::vector<uint8_t> extract_cubin(Bytes fat_binary) {
    const auto header = read<FatHeader>(fat_binary, 0, "the fat binary's header");
    const Bytes entries = slice(fat_binary, header.header_size, header.size, "the fat binary's entries");
    std::optional<std::pair<FatEntry, Bytes>> best;
    std::string others;
    for (uint64_t at = 0; at < entries.size();) {
        const auto entry = read<FatEntry>(entries, at, "an entry of the fat binary");
        if (entry.header_size < sizeof entry)
            fail("corrupt fat binary: an entry's header has {} bytes", entry.header_size);
        const Bytes code = slice(entries, at + entry.header_size, entry.padded_size, "an entry's code");
        at += entry.header_size + code.size();
        if (entry.kind == FatEntry::cubin && entry.sm >= 50 && entry.sm <= 53 && (!best || entry.sm > best->first.sm))
            best = {entry, code};
        add_to_list(others, fmt::format("{} for sm_{}", entry.kind == FatEntry::ptx ? "PTX" : "code", entry.sm));
    }
    if (!best) fail("the fat binary has no cubin for sm_50 to sm_53: it has {}", others.empty() ? "nothing" : others);
    const auto& [entry, code] = *best;
    if (!(entry.flags & (FatEntry::lz4 | FatEntry::zstd))) return {code.begin(), code.end()};
    return decompress(entry.flags & FatEntry::zstd ? Compression::zstd : Compression::lz4,
                      slice(code, 0, entry.compressed_size, "the compressed cubin"), entry.plain_size);
}

std::vector<uint8_t> extract_code_object(Bytes bundle) {
    constexpr std::string_view magic = "__CLANG_OFFLOAD_BUNDLE__";
    struct Entry {
        uint64_t offset;
        uint64_t size;
        uint64_t name_size;  // the name follows, such as "hipv4-amdgcn-amd-amdhsa--gfx700"
    };
    std::vector<uint8_t> plain;
    if (!as_text(bundle).starts_with(magic)) bundle = plain = decompress_bundle(bundle);
    std::string others;
    uint64_t at = magic.size() + 8;
    for (auto count = read<uint64_t>(bundle, magic.size(), "the bundle's header"); count != 0; --count) {
        const auto entry = read<Entry>(bundle, at, "an entry of the bundle");
        const std::string_view name = as_text(slice(bundle, at + sizeof entry, entry.name_size, "an entry's name"));
        at += sizeof entry + name.size();
        if (name.find("-gfx70") != std::string_view::npos) {
            const Bytes code = slice(bundle, entry.offset, entry.size, "an entry's code");
            return {code.begin(), code.end()};
        }
        add_to_list(others, name);
    }
    fail("the offload bundle has no code object for gfx700 to gfx705: it has {}", others.empty() ? "nothing" : others);
}

}  // namespace dragoman
