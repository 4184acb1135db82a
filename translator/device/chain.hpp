// pNext chains, read in place or edited in a copy.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <forward_list>
#include <functional>
#include <vector>

namespace dragoman {

template <class T = VkBaseInStructure>
const T* find_in(const void* chain, VkStructureType type) {
    const auto* node = static_cast<const VkBaseInStructure*>(chain);
    while (node && node->sType != type) node = node->pNext;
    return reinterpret_cast<const T*>(node);
}

// Never writes to the application's structures: those in front of a change are copied, the rest are shared.
// A structure does not state its size, so one that is newer than the layer cannot be copied. It stays in the chain, and
// what lies behind it cannot be changed.
class Chain {
public:
    // Gives the size of a structure that the registry lacks, or 0.
    using Measure = std::function<size_t(VkStructureType)>;

    explicit Chain(const void* head, Measure measure = {})
        : head_(static_cast<VkBaseOutStructure*>(const_cast<void*>(head))), measure_(std::move(measure)) {}

    const void* head() const { return head_; }
    // Whether edit() and remove() will succeed. Otherwise they throw an Error.
    bool can_change(VkStructureType type) const { return obstacle_to(type) == nullptr; }
    // Our copy of the structure; a new, zeroed one if the chain has none.
    void* edit(VkStructureType type);
    template <class T>
    T& edit(VkStructureType type) {
        return *static_cast<T*>(edit(type));
    }
    void remove(VkStructureType type);

private:
    size_t size_of(VkStructureType type) const;
    const VkBaseOutStructure* obstacle_to(VkStructureType type) const;
    VkBaseOutStructure* allocate(size_t size);
    VkBaseOutStructure* own(VkBaseOutStructure* node);
    VkBaseOutStructure** link_to(VkStructureType type);

    VkBaseOutStructure* head_;
    Measure measure_;
    std::forward_list<std::vector<std::byte>> copies_;
};

}  // namespace dragoman
