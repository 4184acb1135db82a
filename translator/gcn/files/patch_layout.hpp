// The key `patch_layout`: where the first patch of a group has its data. No register says so.
#pragma once

#include <optional>

#include "state/state.hpp"

namespace dragoman::gcn {

// Byte b of point i is at base + i * point + (b / 16) * attribute + b % 16.
struct RecordPlace {
    uint32_t base;
    uint32_t point;
    uint32_t attribute;
};

// The input points, the output points or the patch's constants. Where it has both places, they hold the same.
struct RecordLayout {
    uint32_t size = 0;  // of one point, in bytes
    std::optional<RecordPlace> lds;
    std::optional<RecordPlace> off_chip;

    uint32_t locations() const { return (size + 15) / 16; }
};

struct PatchLayout {
    RecordLayout input;
    std::optional<RecordLayout> output;  // without it, the input points are passed through
    RecordLayout patch;
};

PatchLayout read_patch_layout(const Node& given);

}  // namespace dragoman::gcn
