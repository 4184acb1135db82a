// What an emulator wants of a shader beside the guest's own code: docs/reference/emulators.md.
#pragma once

#include <map>
#include <optional>

#include "base/reflection.hpp"

namespace dragoman {

// Which values the shader reads from a block, so that it stays the same when they change.
struct RunTime {
    std::optional<BlockPlace> place;  // without one, none
    bool buffers = false;             // their sizes and offsets
    bool scale = false;
    bool fixed_function = false;  // the alpha reference, the viewport and the clip planes
    uint32_t alignment = 256;     // the caller binds a buffer from its address rounded down to this
};

// The descriptors are numbered on from `first`: by their types in this order, and then by their places.
struct Numbering {
    uint32_t set = 0;
    uint32_t first = 0;
    std::vector<DescriptorType> order;
};

using Floats4 = std::array<float, 4>;

struct DrawOptions {
    RunTime run_time;
    std::optional<Numbering> numbering;
    bool has_shared_buffer = false;  // for shared memory that the device has no room for
    bool dual_source_blending = false;
    std::optional<Floats4> viewport;  // the scale in x and y, and the offset
    std::map<uint32_t, Floats4> clip_planes;
};

}  // namespace dragoman
