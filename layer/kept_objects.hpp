// Objects of the application's that a later variant will be made from. Vulkan lets it destroy them as soon as its own
// pipeline exists, so we put that off until nothing of ours needs them.
#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace dragoman {

class KeptObjects {
public:
    // The object lasts as long as any copy of this.
    using Hold = std::shared_ptr<void>;

    template <class Handle>
    using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

    // `destroy` tells the kinds of object apart, whose handles may be equal.
    template <class Handle>
    Hold keep(Destroy<Handle> destroy, Handle handle) {
        return keep(key_of(destroy, handle));
    }

    // Destroys the object, now or when the last hold ends.
    template <class Handle>
    void release(Destroy<Handle> destroy, VkDevice device, Handle handle, const VkAllocationCallbacks* allocator) try {
        const std::shared_ptr<Keeper> keeper = find(key_of(destroy, handle));
        if (!keeper) return destroy(device, handle, allocator);
        defer(*keeper, [=, copy = allocator ? *allocator : VkAllocationCallbacks{}] {
            destroy(device, handle, allocator ? &copy : nullptr);
        });
    } catch (const std::bad_alloc&) {
        // A leak is the lesser harm.
    }

private:
    using Key = std::pair<uintptr_t, uint64_t>;
    struct Keeper;

    template <class Handle>
    static Key key_of(Destroy<Handle> destroy, Handle handle) {
        return {reinterpret_cast<uintptr_t>(destroy), reinterpret_cast<uint64_t>(handle)};
    }

    Hold keep(const Key& key);
    std::shared_ptr<Keeper> find(const Key& key);
    void defer(Keeper& keeper, std::function<void()> destroy);

    std::mutex mutex_;
    std::map<Key, std::weak_ptr<Keeper>> keepers_;
};

}  // namespace dragoman
