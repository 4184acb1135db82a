#include "chain.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/uio.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <cstring>

#include "base/error.hpp"

namespace dragoman {
namespace {

// A structure does not say how long it is, and the application's headers may be newer than ours. So we copy more than
// any can hold, and leave the reading to the kernel, which stops at the first page that is not there.
void copy_readable(void* into, void* from, size_t size) {
    constexpr size_t page = 4096;
    const size_t first = std::min(size, page - reinterpret_cast<uintptr_t>(from) % page);
#ifdef _WIN32
    std::memcpy(into, from, first);
    ReadProcessMemory(GetCurrentProcess(), static_cast<char*>(from) + first, static_cast<char*>(into) + first,
                      size - first, nullptr);
#else
    const iovec local{into, size};
    const std::array<iovec, 2> remote{{{from, first}, {static_cast<char*>(from) + first, size - first}}};
    if (process_vm_readv(getpid(), &local, 1, remote.data(), remote.size(), 0) < 0)
        fail("a pNext chain cannot be copied: the system refuses process_vm_readv");
#endif
}

}  // namespace

VkBaseOutStructure* Chain::own(VkBaseOutStructure* node) {
    if (std::ranges::any_of(copies_, [&](const Copy& copy) { return &copy.base == node; })) return node;
    Copy& copy = copies_.emplace_front();
    copy_readable(&copy, node, sizeof copy);
    return &copy.base;
}

VkBaseOutStructure** Chain::link_to(VkStructureType type) {
    VkBaseOutStructure** link = &head_;
    for (; (*link)->sType != type; link = &(*link)->pNext) *link = own(*link);
    return link;
}

void* Chain::edit(VkStructureType type) {
    if (!find_in(head_, type)) return head_ = &copies_.emplace_front(Copy{{type, head_}}).base;
    VkBaseOutStructure** link = link_to(type);
    return *link = own(*link);
}

void Chain::remove(VkStructureType type) {
    if (!find_in(head_, type)) return;
    VkBaseOutStructure** link = link_to(type);
    *link = (*link)->pNext;
}

}  // namespace dragoman
