// The most recently used shaders, within a budget of bytes.
#pragma once

#include <future>
#include <list>
#include <mutex>
#include <unordered_map>

#include "cache/shader.hpp"

namespace dragoman {

// The bytes that a caller has handed over.
struct HashedBlob {
    Bytes bytes;
    Hash hash;
};

class MemoryCache {
public:
    explicit MemoryCache(uint64_t budget) : budget_(budget) {}

    // Comparing takes a fifth of the instructions that hashing does. So an entry that was made from a large blob keeps
    // a copy, and a blob that equals the copy has its hash.
    HashedBlob hash(Bytes blob) const;

    // On a miss calls `make`, with no lock held. Other threads that want the key meanwhile wait for its result.
    template <class Make>
    ShaderPtr get(Hash key, const HashedBlob& source, Make&& make) {
        std::unique_lock lock(mutex_);
        if (ShaderPtr shader = find(key)) return shader;
        return join_or_make(lock, key, source, std::ref(make));
    }

    uint64_t bytes() const;

private:
    struct KeptBlob {
        std::vector<uint8_t> bytes;
        Hash hash;
    };
    struct Entry {
        Hash key;
        ShaderPtr shader;
        std::shared_ptr<const KeptBlob> source;  // null if it is small, or another entry has one with its sample
        uint64_t weight;
    };

    ShaderPtr find(Hash key);
    ShaderPtr join_or_make(std::unique_lock<std::mutex>& lock, Hash key, const HashedBlob& source,
                           const std::function<ShaderPtr()>& make);
    void insert(Hash key, const HashedBlob& source, const ShaderPtr& shader);

    const uint64_t budget_;
    mutable std::mutex mutex_;
    uint64_t bytes_ = 0;
    std::list<Entry> entries_;  // the newest first
    std::unordered_map<Hash, std::list<Entry>::iterator, Hash::Bucket> index_;
    std::unordered_map<Hash, std::shared_ptr<const KeptBlob>, Hash::Bucket> by_sample_;
    std::unordered_map<Hash, std::shared_future<ShaderPtr>, Hash::Bucket> under_way_;
};

}  // namespace dragoman
