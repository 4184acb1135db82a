// What a Direct3D 12 root signature becomes in Vulkan. The structures are those of dragoman_d3d12.h, word for word.
#pragma once

#include <cstdint>
#include <vector>

namespace dragoman {

// Where a block of words is: in the push constants, or in a uniform buffer.
struct BlockPlace {
    static constexpr uint32_t pushed = ~0U;    // as the set
    static constexpr uint32_t numbered = ~0U;  // as the binding: it is numbered with the stage's other descriptors

    uint32_t set = pushed;
    uint32_t binding = 0;
    uint32_t offset = 0;  // in bytes
};

struct RootLayout {
    // As D3D12_ROOT_PARAMETER_TYPE.
    enum ParameterType : uint32_t { table, constants, constant_buffer, read_only, read_write };

    struct Parameter {
        ParameterType type;
        uint32_t stages;  // as VkShaderStageFlags
        uint32_t offset;  // of its argument in the root data, in bytes
        uint32_t size;
        uint32_t first_range;  // a root constant or descriptor has one, of one register
        uint32_t range_count;
    };
    struct Range {
        uint32_t type;  // as D3D12_DESCRIPTOR_RANGE_TYPE: t, u, b or s
        uint32_t space;
        uint32_t first_register;
        uint32_t count;   // 0 if it is unbounded
        uint32_t offset;  // from the table's start, in descriptors
    };
    // From `mag_filter` on, with the values of VkSamplerCreateInfo.
    struct Sampler {
        uint32_t space, first_register, stages, set, binding;
        uint32_t mag_filter, min_filter, mipmap_mode, address_u, address_v, address_w;
        uint32_t mip_lod_bias, max_anisotropy;  // these and the two levels are the bits of floats
        uint32_t compare_enable, compare_op, min_lod, max_lod, border_color, unnormalized_coordinates, reduction_mode;
    };
    struct Binding {
        uint32_t set;
        uint32_t binding;
        uint32_t type;   // a VkDescriptorType
        uint32_t count;  // 0 for a heap
    };

    bool is_local = false;  // so its root data are a shader record
    uint32_t flags = 0;     // D3D12_ROOT_SIGNATURE_FLAGS
    BlockPlace place;
    uint32_t size = 0;
    std::vector<Parameter> parameters;
    std::vector<Range> ranges;
    std::vector<Sampler> samplers;
    std::vector<Binding> bindings;
};

}  // namespace dragoman
