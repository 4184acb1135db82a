// The most recently used shaders, within a budget of bytes.
#pragma once

#include <future>
#include <list>
#include <mutex>
#include <unordered_map>

#include "cache/shader.hpp"

namespace dragoman {

class MemoryCache {
public:
    explicit MemoryCache(uint64_t budget) : budget_(budget) {}

    // On a miss calls `make`, with no lock held. Other threads that want the key meanwhile wait for its result.
    template <class Make>
    ShaderPtr get(Hash key, Make&& make) {
        std::unique_lock lock(mutex_);
        if (ShaderPtr shader = find(key)) return shader;
        return join_or_make(lock, key, std::ref(make));
    }

    uint64_t bytes() const;

private:
    struct Entry {
        Hash key;
        ShaderPtr shader;
    };

    ShaderPtr find(Hash key);
    ShaderPtr join_or_make(std::unique_lock<std::mutex>& lock, Hash key, const std::function<ShaderPtr()>& make);
    void insert(Hash key, const ShaderPtr& shader);

    const uint64_t budget_;
    mutable std::mutex mutex_;
    uint64_t bytes_ = 0;
    std::list<Entry> entries_;  // the newest first
    std::unordered_map<Hash, std::list<Entry>::iterator, Hash::Bucket> index_;
    std::unordered_map<Hash, std::shared_future<ShaderPtr>, Hash::Bucket> under_way_;
};

}  // namespace dragoman
