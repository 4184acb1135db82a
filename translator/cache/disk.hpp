// A folder of records, one file each, that processes share without locks. Whatever goes wrong with it is a miss.
#pragma once

#include "cache/shader.hpp"

namespace dragoman {

class DiskCache {
public:
    // With no folder it holds nothing.
    DiskCache(std::string folder, uint64_t budget) : folder_(std::move(folder)), budget_(budget) {}

    std::shared_ptr<Shader> load(Hash key) const;
    // Returns why it could not; nothing if it could.
    std::string store(Hash key, const Shader& shader) const;

private:
    std::string path_of(Hash key) const;
    void make_room(uint64_t size) const;

    std::string folder_;
    uint64_t budget_;
};

}  // namespace dragoman
