// Handles, and where the resources behind them lie in Vulkan.
#pragma once

#include "dxil/files/settings.hpp"
#include "ir/builder.hpp"

namespace dragoman::dxil {

class Lifter;
struct Slot;

// A storage image's format depends on it.
enum class Use : uint8_t { measure, write, read, atomic };

// A buffer's bytes: those of a descriptor, or those from `base` on in push constants or at a device address.
struct Memory {
    ir::Ref descriptor;
    ir::ResourceKind kind;
    ir::Ref base;
};

class Bindings {
public:
    explicit Bindings(Lifter& lifter) : l_(lifter) {}

    // createHandle and the like.
    void lift();
    // `index` counts from the range's first register.
    Slot handle_in_range(uint32_t range, ir::Ref index, bool non_uniform);

    // Of the operand at that position.
    Slot handle(size_t operand) const;
    const ResourceType& type(const Slot& handle) const;

    ir::Ref descriptor(const Slot& handle, Use use);
    Memory memory(const Slot& handle, Use use);
    ir::Ref counter(const Slot& handle);

    // Threads of a group see each other's writes after a barrier, which Vulkan promises only of coherent resources.
    void note_fence() { fenced_ = true; }
    void finish();

private:
    struct Binding {
        ResourceType type;
        uint32_t range = none;  // `none` in a heap
        Placement place;
        uint32_t count = 0;
        std::array<uint32_t, 4> resources{none, none, none, none};  // by format: unknown, as read, for atomics, 64 bits
        uint32_t counter = none;
        bool read = false;
        bool written = false;
    };
    struct Claim {
        uint32_t set;
        uint32_t binding;
        uint32_t range;
        bool of_counter;
    };

    Slot handle_in_heap(const ResourceType& type, const Slot& untyped);
    Placement place_of(uint32_t range, bool of_counter) const;
    ir::Resource describe(const Binding& binding) const;
    uint32_t declare(ir::Resource resource, const Binding& binding, const Placement& place, bool of_counter);
    ir::Ref element(uint32_t resource, const Placement& place, const Slot& handle);
    ir::Ref push_constants(uint32_t end);
    ir::Ref pushed_word(uint32_t byte);
    ir::Ref root_address(const Binding& binding);

    Lifter& l_;
    std::vector<Binding> bindings_;
    std::vector<uint32_t> of_range_;
    std::vector<uint32_t> in_heaps_;
    std::vector<Claim> claims_;
    uint32_t push_constants_ = none;
    uint32_t global_memory_[2] = {none, none};  // plain and coherent
    bool fenced_ = false;
};

}  // namespace dragoman::dxil
