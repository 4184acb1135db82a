#include "device/chain.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "device/vulkan_facts.hpp"

namespace dragoman {

size_t Chain::size_of(VkStructureType type) const {
    if (const Layout* const layout = layout_of(type)) return layout->size;
    return measure_ ? measure_(type) : 0;
}

const VkBaseOutStructure* Chain::obstacle_to(VkStructureType type) const {
    if (!find_in(head_, type)) return nullptr;
    for (const VkBaseOutStructure* node = head_; node->sType != type; node = node->pNext)
        if (size_of(node->sType) == 0) return node;
    return nullptr;
}

VkBaseOutStructure* Chain::allocate(size_t size) {
    return reinterpret_cast<VkBaseOutStructure*>(copies_.emplace_front(size).data());
}

VkBaseOutStructure* Chain::own(VkBaseOutStructure* node) {
    const void* const address = node;
    if (std::ranges::any_of(copies_, [&](const auto& copy) { return copy.data() == address; })) return node;
    // A measured size leaves out trailing members that the driver does not report, and that are therefore false.
    constexpr size_t spare_bytes = 64;
    const size_t size = size_of(node->sType);
    return static_cast<VkBaseOutStructure*>(std::memcpy(allocate(size + spare_bytes), node, size));
}

VkBaseOutStructure** Chain::link_to(VkStructureType type) {
    if (const VkBaseOutStructure* const obstacle = obstacle_to(type))
        fail("a structure of type {} is newer than the layer, and has to come after that of type {} in its pNext chain",
             static_cast<int>(obstacle->sType), static_cast<int>(type));
    VkBaseOutStructure** link = &head_;
    for (; (*link)->sType != type; link = &(*link)->pNext) *link = own(*link);
    return link;
}

void* Chain::edit(VkStructureType type) {
    if (find_in(head_, type)) {
        VkBaseOutStructure** link = link_to(type);
        return *link = own(*link);
    }
    VkBaseOutStructure* const node = allocate(size_of(type));
    *node = {type, head_};
    return head_ = node;
}

void Chain::remove(VkStructureType type) {
    if (!find_in(head_, type)) return;
    VkBaseOutStructure** link = link_to(type);
    *link = (*link)->pNext;
}

}  // namespace dragoman
