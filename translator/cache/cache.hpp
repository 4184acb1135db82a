// From a blob to a validated shader: the memory cache, then the disk cache, then the translator.
#pragma once

#include "cache/disk.hpp"
#include "cache/memory.hpp"

namespace dragoman {

struct Request {
    Bytes blob;
    std::string_view state;  // as for open_input()
    Oracle oracle;
    bool takes_dumped_host = false;  // there is no device, so a dump is translated for the one that it names
};

struct Outcome {
    enum Origin : uint8_t { memory, disk, translator };

    ShaderPtr shader;
    Origin origin = memory;
    double translation_ms = 0;
    double validation_ms = 0;
    std::string disk_error;  // why a new translation was not stored
};

inline constexpr uint64_t default_memory_bytes = 128 << 20, default_disk_bytes = uint64_t{2048} << 20;

struct CacheSettings {
    uint64_t memory_bytes = 0;
    std::string disk_folder;
    uint64_t disk_bytes = 0;
    Validation validation = Validation::linear;
    bool verify = false;  // as in Options
};

class ShaderCache {
public:
    explicit ShaderCache(const CacheSettings& settings = {})
        : memory_(settings.memory_bytes),
          disk_(settings.disk_folder, settings.disk_bytes),
          validation_(settings.validation),
          verify_(settings.verify) {}

    // Thread-safe. A refusal is a shader with an error; only a lack of memory is thrown.
    Outcome get(const Request& request, const Target& target);

    uint64_t memory_bytes() const { return memory_.bytes(); }
    const DiskCache& disk() const { return disk_; }

private:
    class QueryLog;

    ShaderPtr load_or_translate(const Request& request, const Target& given, QueryLog& live, Outcome& outcome) const;

    MemoryCache memory_;
    DiskCache disk_;
    Validation validation_;
    bool verify_;
};

}  // namespace dragoman
