// A folder of records, one file each, that processes share without locks. Whatever goes wrong with it is a miss.
#pragma once

#include "cache/shader.hpp"

namespace dragoman {

class DiskCache {
public:
    // With no folder it holds nothing.
    DiskCache(std::string folder, uint64_t budget) : folder_(std::move(folder)), budget_(budget) {}

    std::shared_ptr<CachedShader> load(Hash key) const;
    // Returns why it could not; nothing if it could.
    std::string store(Hash key, const CachedShader& shader) const;

    // The same for any bytes, which the caller checks. A miss is empty.
    std::vector<uint8_t> load_bytes(Hash key) const;
    std::string store_bytes(Hash key, Bytes record) const;

private:
    std::string path_of(Hash key) const;

    std::string folder_;
    uint64_t budget_;
};

}  // namespace dragoman
