// A thread-safe map from Vulkan's handles to what the layer keeps for them.
#pragma once

#include <memory_resource>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "sweeper.hpp"

namespace dragoman {

// A driver may give equal objects one handle, which lasts until each of them is destroyed. So put() and take() count,
// and the first value stays. An unknown key has the value `Value()`.
template <class Key, class Value, class Hasher = std::hash<Key>>
class Registry {
public:
    void put(Key key, Value value) {
        const std::lock_guard lock(mutex_);
        Entry& entry = entries_[key];
        if (entry.objects++ == 0) entry.value = std::move(value);
    }

    Value find(Key key) const {
        const std::shared_lock lock(mutex_);
        const auto found = entries_.find(key);
        return found == entries_.end() ? Value() : found->second.value;
    }

    Value take(Key key) {
        const std::lock_guard lock(mutex_);
        const auto found = entries_.find(key);
        if (found == entries_.end()) return Value();
        Value value = found->second.value;
        if (--found->second.objects == 0) entries_.erase(found);
        return value;
    }

    template <class Condition>
    void erase_if(Condition condition) {
        const std::lock_guard lock(mutex_);
        std::erase_if(entries_, [&](const auto& each) { return condition(each.second.value); });
    }

    // As erase_if(), but only now and then.
    template <class Condition>
    void sweep(Condition is_stale) {
        const std::lock_guard lock(mutex_);
        sweeper_.sweep(entries_, [&](const auto& each) { return is_stale(each.second.value); });
    }

    void clear() {
        erase_if([](const Value&) { return true; });
    }

private:
    struct Entry {
        Value value{};
        size_t objects = 0;
    };

    mutable std::shared_mutex mutex_;
    std::pmr::unsynchronized_pool_resource pool_{std::pmr::new_delete_resource()};  // a cache hit need not allocate
    std::pmr::unordered_map<Key, Entry, Hasher> entries_{&pool_};
    Sweeper sweeper_;
};

}  // namespace dragoman
