#include "kept_objects.hpp"

#include <vector>

#include "layer.hpp"

namespace dragoman {

struct KeptObjects::Keeper {
    Keeper(KeptObjects& of, Key for_key) : owner(of), key(std::move(for_key)) {}
    Keeper(const Keeper&) = delete;
    Keeper& operator=(const Keeper&) = delete;

    ~Keeper() {
        {
            const std::lock_guard lock(owner.mutex_);
            const auto entry = owner.keepers_.find(key);
            if (entry != owner.keepers_.end() && entry->second.expired()) owner.keepers_.erase(entry);
        }
        for (const auto& destroy : deferred) destroy();
    }

    KeptObjects& owner;
    Key key;
    std::vector<std::function<void()>> deferred;  // several, where equal objects share the handle
};

KeptObjects::Hold KeptObjects::keep(const Key& key) {
    const std::lock_guard lock(mutex_);
    std::weak_ptr<Keeper>& entry = keepers_[key];
    std::shared_ptr<Keeper> keeper = entry.lock();
    if (!keeper) entry = keeper = std::make_shared<Keeper>(*this, key);
    return keeper;
}

std::shared_ptr<KeptObjects::Keeper> KeptObjects::find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto entry = keepers_.find(key);
    return entry == keepers_.end() ? nullptr : entry->second.lock();
}

void KeptObjects::defer(Keeper& keeper, std::function<void()> destroy) {
    const std::lock_guard lock(mutex_);
    keeper.deferred.push_back(std::move(destroy));
}

void hooks::DestroyPipelineLayout(VkDevice handle, VkPipelineLayout layout, const VkAllocationCallbacks* allocator) {
    const auto device = device_of(handle);
    device->kept.release(device->next.DestroyPipelineLayout, handle, layout, allocator);
}

void hooks::DestroyDescriptorSetLayout(VkDevice handle, VkDescriptorSetLayout layout,
                                       const VkAllocationCallbacks* allocator) {
    const auto device = device_of(handle);
    device->kept.release(device->next.DestroyDescriptorSetLayout, handle, layout, allocator);
}

}  // namespace dragoman
