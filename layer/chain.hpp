// pNext chains, read in place or edited in a copy.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstddef>
#include <forward_list>

namespace dragoman {

template <class T = VkBaseInStructure>
const T* find_in(const void* chain, VkStructureType type) {
    const auto* node = static_cast<const VkBaseInStructure*>(chain);
    while (node && node->sType != type) node = node->pNext;
    return reinterpret_cast<const T*>(node);
}

// Never writes to the application's structures: those in front of a change are copied, the rest are shared.
class Chain {
public:
    explicit Chain(const void* head) : head_(static_cast<VkBaseOutStructure*>(const_cast<void*>(head))) {}

    const void* head() const { return head_; }
    // Our copy of the structure; a new, zeroed one if the chain has none.
    void* edit(VkStructureType type);
    void remove(VkStructureType type);

private:
    struct Copy {
        VkBaseOutStructure base;
        std::array<std::byte, 1008> body;  // several times the largest structure that Vulkan chains into a create-info
    };

    VkBaseOutStructure* own(VkBaseOutStructure* node);
    VkBaseOutStructure** link_to(VkStructureType type);

    VkBaseOutStructure* head_;
    std::forward_list<Copy> copies_;
};

}  // namespace dragoman
