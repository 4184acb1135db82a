// Handles, and where the resources behind them lie in Vulkan.
#pragma once

#include <set>

#include "dxil/lift/root_data.hpp"

namespace dragoman::dxil {

class Lifter;
struct Slot;

// A storage image's format depends on it.
enum class Use : uint8_t { measure, write, read, atomic };

// Whether it is the buffer of NVIDIA's or Intel's intrinsics.
bool is_for_intrinsics(const Range& range);
[[noreturn]] void refuse_intrinsics_of(std::string_view vendor);

class Bindings {
public:
    // The binding of a handle into a heap, until it is annotated.
    static constexpr uint32_t untyped = none;

    explicit Bindings(Lifter& lifter);

    // createHandle and the like.
    void lift();
    // `index` counts from the range's first register.
    Slot handle_in_range(uint32_t range, ir::Ref index, bool non_uniform);

    // Of the operand at that position.
    Slot handle(size_t operand) const;
    const ResourceType& type(const Slot& handle) const;
    bool is_in_heap(const Slot& handle) const;

    ir::Ref descriptor(const Slot& handle, Use use);
    // `reach` is where an access to a constant buffer ends, if that is known.
    Memory memory(const Slot& handle, Use use, std::optional<uint32_t> reach = {});
    Memory counter(const Slot& handle);
    // Of a typed buffer: where its descriptor has a texel, and how many the view has, if the descriptor does not say.
    ir::Ref texel_index(const Slot& handle, ir::Ref index);
    ir::Ref texel_count(const Slot& handle);
    // For an access that takes two words of a texel. DXIL does not say that a texture from a heap has 64 bits.
    Slot with_two_words(const Slot& handle);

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

    Slot handle_in_heap(const ResourceType& wanted, const Slot& index);
    Placement default_place(uint32_t range, bool of_counter) const;
    Placement place_of(uint32_t range, bool of_counter) const;
    ir::Resource describe(const Binding& binding) const;
    uint32_t declare(ir::Resource resource, const Binding& binding, const Placement& place, bool of_counter);
    ir::Ref element(uint32_t resource, const Placement& place, const Slot& handle);
    ir::Ref heap_index(const Placement& place, const Slot& handle);
    bool has_view(const Binding& binding, bool Views::* part) const;
    ir::Ref root_address(const Binding& binding);
    ir::Ref global_memory(const ResourceType& type);

    Lifter& l_;
    std::vector<Binding> bindings_;
    std::vector<uint32_t> of_range_;
    std::vector<uint32_t> in_heaps_;
    std::vector<Claim> claims_;
    RootData root_data_;
    std::set<uint32_t> wide_indices_;  // into the heaps, as values of the IR
    enum GlobalMemory : uint8_t { plain, coherent, read_only };
    std::array<uint32_t, 3> global_memory_{none, none, none};
    bool fenced_ = false;
};

}  // namespace dragoman::dxil
