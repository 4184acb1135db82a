// The keys that say where a runtime binds what all its shaders share.
#pragma once

#include <optional>

#include "base/root_layout.hpp"
#include "state/heaps.hpp"

namespace dragoman::dxil {

// A storage buffer that has eight words for each index in the heaps, for what a Vulkan descriptor cannot say.
struct Views {
    enum Word : uint32_t { first_byte, bytes, first_texel, texels, address, address_high, words_each = 8 };

    SetAndBinding place{0, 650};
    bool has_offsets = false;    // a buffer's descriptor may start before its view, and end after it
    bool has_addresses = false;  // of counters and acceleration structures
};

struct BindingModel {
    explicit BindingModel(GuestState& state);

    std::optional<BlockPlace> root_data;
    Heaps heaps;
    Views views;
    SetAndBinding static_samplers{0, 656};  // the first one's
    SetAndBinding local_static_samplers{0, 2704};
};

// `absent` if the node is.
SetAndBinding read_set_and_binding(const Node& given, SetAndBinding absent);

}  // namespace dragoman::dxil
