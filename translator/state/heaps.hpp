// The key `heaps`: where the runtime arrays are bound that a shader indexes with a handle of its own making.
#pragma once

#include <array>

#include "state/state.hpp"

namespace dragoman {

// One for each type of descriptor, in the order of their default bindings.
enum class Heap : uint8_t {
    uniform_buffer,
    sampled_image,
    uniform_texel_buffer,
    storage_buffer,
    storage_image,
    storage_texel_buffer,
    sampler,
    counter,
    acceleration_structure
};

struct SetAndBinding {
    uint32_t set = 0;
    uint32_t binding = 0;

    auto operator<=>(const SetAndBinding&) const = default;
};

struct Heaps {
    std::array<SetAndBinding, 9> all;

    SetAndBinding operator[](Heap heap) const { return all[static_cast<size_t>(heap)]; }
};

Heaps read_heaps(const Node& given);

}  // namespace dragoman
