// A thread-safe map from Vulkan's handles to what the layer keeps for them.
#pragma once

#include <memory_resource>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

namespace dragoman {

// `Value` is a shared pointer, and null for an unknown key.
template <class Key, class Value>
class Registry {
public:
    void put(Key key, Value value) {
        const std::lock_guard lock(mutex_);
        values_.insert_or_assign(key, std::move(value));
    }

    Value find(Key key) const {
        const std::shared_lock lock(mutex_);
        const auto found = values_.find(key);
        return found == values_.end() ? Value() : found->second;
    }

    Value take(Key key) {
        const std::lock_guard lock(mutex_);
        auto node = values_.extract(key);
        return node ? std::move(node.mapped()) : Value();
    }

private:
    mutable std::shared_mutex mutex_;
    std::pmr::unsynchronized_pool_resource pool_{std::pmr::new_delete_resource()};  // a cache hit need not allocate
    std::pmr::unordered_map<Key, Value> values_{&pool_};
};

}  // namespace dragoman
