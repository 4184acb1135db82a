/* For Direct3D 12 ports and runtimes: the Vulkan layout that follows from a root signature. docs/guides/direct3d.md is
 * the guide. */
#ifndef DRAGOMAN_D3D12_H
#define DRAGOMAN_D3D12_H

#include "dragoman.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A row of an element of a shader's signatures, and the varying that it is. */
struct DragomanSemantic {
    const char* name; /* in capitals, with its index: "TEXCOORD1" */
    DragomanLocation at;
    uint32_t output;
    uint32_t per_primitive;
};

/* The values of D3D12_ROOT_PARAMETER_TYPE, each with its argument. */
typedef enum DragomanRootType {
    DRAGOMAN_ROOT_TABLE,     /* the heap index of its first descriptor */
    DRAGOMAN_ROOT_CONSTANTS, /* their words */
    DRAGOMAN_ROOT_CBV,       /* a device address, as the next two are */
    DRAGOMAN_ROOT_SRV,
    DRAGOMAN_ROOT_UAV
} DragomanRootType;

typedef struct DragomanRootParameter {
    DragomanRootType type;
    uint32_t stages; /* VkShaderStageFlags */
    uint32_t offset; /* of its argument in the root data, in bytes */
    uint32_t size;
    uint32_t first_range; /* in the layout's `ranges`. A root constant or descriptor has one, of one register */
    uint32_t range_count;
} DragomanRootParameter;

typedef struct DragomanRootRange {
    uint32_t type; /* a D3D12_DESCRIPTOR_RANGE_TYPE */
    uint32_t space;
    uint32_t first_register;
    uint32_t count;  /* 0 if it is unbounded */
    uint32_t offset; /* from the table's start, in descriptors */
} DragomanRootRange;

/* An immutable sampler. From `mag_filter` on, it has the values of VkSamplerCreateInfo. */
typedef struct DragomanStaticSampler {
    uint32_t space, first_register, stages, set, binding;
    uint32_t mag_filter, min_filter, mipmap_mode, address_u, address_v, address_w;
    float mip_lod_bias;
    float max_anisotropy; /* 0 for none */
    uint32_t compare_enable, compare_op;
    float min_lod, max_lod;
    uint32_t border_color, unnormalized_coordinates;
    uint32_t reduction_mode; /* a VkSamplerReductionMode */
} DragomanStaticSampler;

typedef struct DragomanRootBinding {
    uint32_t set;
    uint32_t binding;
    DragomanDescriptorType type;
    uint32_t count; /* 0 for a heap, whose length is yours to choose */
} DragomanRootBinding;

struct DragomanRootLayout {
    size_t struct_size;
    uint32_t flags;           /* D3D12_ROOT_SIGNATURE_FLAGS */
    DragomanBlockPlace place; /* of the root data, unless those are a shader record */
    uint32_t size;            /* of the root data, in bytes */
    uint32_t parameter_count;
    uint32_t range_count;
    uint32_t sampler_count;
    uint32_t binding_count;
    const DragomanRootParameter* parameters;
    const DragomanRootRange* ranges;
    const DragomanStaticSampler* samplers;
    const DragomanRootBinding* bindings; /* all that a shader under this signature can use, in order */
    /* These two are NULL in an entry point's layout. */
    const char* state;      /* to translate shaders with: the one that was given, and the signature */
    const char* serialized; /* as a JSON string, for a state of your own */
};

/* `info->code` is a serialized root signature of version 1.0 to 1.2, or a shader that has one in it. Of the rest,
 * `state`, `host` and `target` count. For a signature that cannot be read, dragoman_get_error() says why. */
DRAGOMAN_API DragomanResult dragoman_create_root_layout(const DragomanTranslateInfo* info,
                                                        const DragomanRootLayout** layout);
DRAGOMAN_API void dragoman_destroy_root_layout(const DragomanRootLayout* layout);

#ifdef __cplusplus
}
#endif

#endif
