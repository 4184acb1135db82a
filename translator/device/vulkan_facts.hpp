// What Vulkan's registry says about structures, commands and formats, as of the headers that we are built with.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "base/reflection.hpp"

namespace dragoman {

struct Layout {
    // A member that points to elements without pointers of their own.
    struct Array {
        static constexpr uint16_t single = UINT16_MAX;

        uint16_t pointer_offset;
        uint16_t count_offset;  // of a uint32_t, or `single`
        uint16_t element_size;  // 0 for the unused end of `arrays`
    };

    VkStructureType type;
    uint32_t size;
    bool is_opaque;  // it refers to more than `arrays` and its chain
    std::array<Array, 4> arrays;
};

// For the structures that extend a create-info, and the parts of a graphics pipeline's. Null for any other, and for one
// that is newer than the layer.
const Layout* layout_of(VkStructureType type);

// Of a VkFormat. The name has no prefix, and is empty for an unknown one. Depth and stencil together count as depth.
std::string_view name_of_format(uint32_t format);
Number number_of_format(uint32_t format);

// The commands that the extensions `added` bring, and none of `others` does.
std::vector<std::string_view> commands_only_of(std::span<const char* const> added, std::span<const char* const> others);

}  // namespace dragoman
