/* Dragoman's C API: Maxwell, GCN and DXIL shaders to SPIR-V, with no Vulkan device. Every function is thread-safe.
 *
 * A structure that starts with `struct_size` only ever grows at its end. Zero one that you fill, and set that member to
 * its sizeof. In one that the library fills, members past `struct_size` do not exist. */
#ifndef DRAGOMAN_H
#define DRAGOMAN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define DRAGOMAN_API __attribute__((visibility("default")))
#else
#define DRAGOMAN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum DragomanResult {
    DRAGOMAN_SUCCESS = 0,
    DRAGOMAN_ERROR_REFUSED = 1, /* the shader's `error` says why */
    DRAGOMAN_ERROR_INVALID_ARGUMENT = 2,
    DRAGOMAN_ERROR_OUT_OF_MEMORY = 3
} DragomanResult;

/* The values of VkShaderStageFlagBits. */
typedef enum DragomanStage {
    DRAGOMAN_STAGE_VERTEX = 0x1,
    DRAGOMAN_STAGE_TESS_CONTROL = 0x2,
    DRAGOMAN_STAGE_TESS_EVAL = 0x4,
    DRAGOMAN_STAGE_GEOMETRY = 0x8,
    DRAGOMAN_STAGE_FRAGMENT = 0x10,
    DRAGOMAN_STAGE_COMPUTE = 0x20,
    DRAGOMAN_STAGE_TASK = 0x40,
    DRAGOMAN_STAGE_MESH = 0x80,
    DRAGOMAN_STAGE_RAY_GENERATION = 0x100,
    DRAGOMAN_STAGE_ANY_HIT = 0x200,
    DRAGOMAN_STAGE_CLOSEST_HIT = 0x400,
    DRAGOMAN_STAGE_MISS = 0x800,
    DRAGOMAN_STAGE_INTERSECTION = 0x1000,
    DRAGOMAN_STAGE_CALLABLE = 0x2000
} DragomanStage;

/* The values of VkDescriptorType. */
typedef enum DragomanDescriptorType {
    DRAGOMAN_DESCRIPTOR_SAMPLER = 0,
    DRAGOMAN_DESCRIPTOR_COMBINED_IMAGE_SAMPLER = 1,
    DRAGOMAN_DESCRIPTOR_SAMPLED_IMAGE = 2,
    DRAGOMAN_DESCRIPTOR_STORAGE_IMAGE = 3,
    DRAGOMAN_DESCRIPTOR_UNIFORM_TEXEL_BUFFER = 4,
    DRAGOMAN_DESCRIPTOR_STORAGE_TEXEL_BUFFER = 5,
    DRAGOMAN_DESCRIPTOR_UNIFORM_BUFFER = 6,
    DRAGOMAN_DESCRIPTOR_STORAGE_BUFFER = 7,
    DRAGOMAN_DESCRIPTOR_ACCELERATION_STRUCTURE = 1000150000
} DragomanDescriptorType;

typedef enum DragomanNumber { DRAGOMAN_NUMBER_FLOAT, DRAGOMAN_NUMBER_UINT, DRAGOMAN_NUMBER_SINT } DragomanNumber;

typedef struct DragomanDescriptor {
    DragomanDescriptorType type;
    uint32_t set;
    uint32_t binding;
    uint32_t count; /* 0 for a runtime array */
    uint32_t written;
} DragomanDescriptor;

/* By the names that an envelope's `resources` have for them. */
typedef enum DragomanGuestKind {
    DRAGOMAN_GUEST_NONE, /* the descriptor is ours, as that of a kernel's arguments is */
    DRAGOMAN_GUEST_HEAP,
    DRAGOMAN_GUEST_MAXWELL_UNIFORM,
    DRAGOMAN_GUEST_MAXWELL_STORAGE,
    DRAGOMAN_GUEST_MAXWELL_TEXTURE,
    DRAGOMAN_GUEST_MAXWELL_IMAGE,
    DRAGOMAN_GUEST_GCN_BUFFER,
    DRAGOMAN_GUEST_GCN_SAMPLED_IMAGE,
    DRAGOMAN_GUEST_GCN_STORAGE_IMAGE,
    DRAGOMAN_GUEST_GCN_SAMPLER,
    DRAGOMAN_GUEST_GCN_MEMORY,
    DRAGOMAN_GUEST_DXIL_B,
    DRAGOMAN_GUEST_DXIL_T,
    DRAGOMAN_GUEST_DXIL_U,
    DRAGOMAN_GUEST_DXIL_S,
    DRAGOMAN_GUEST_DXIL_COUNTER,
    DRAGOMAN_GUEST_SHARED_MEMORY, /* bind any memory, `stride` bytes for each workgroup of the dispatch */
    DRAGOMAN_GUEST_GCN_GDS,
    DRAGOMAN_GUEST_VARIABLES /* the buffer of a file of kernels: see DragomanVariable */
} DragomanGuestKind;

#define DRAGOMAN_ABSENT 0xffffffffU

/* A word of a Maxwell constant bank. A texture's handle has it shifted left, and then masked. */
typedef struct DragomanBankWord {
    uint32_t bank;   /* DRAGOMAN_ABSENT if there is no such word */
    uint32_t offset; /* DRAGOMAN_ABSENT for a uniform buffer that is the whole bank */
    uint32_t shift;
    uint32_t mask;
} DragomanBankWord;

/* The values of VkImageViewType, and a texel buffer. */
typedef enum DragomanView {
    DRAGOMAN_VIEW_1D,
    DRAGOMAN_VIEW_2D,
    DRAGOMAN_VIEW_3D,
    DRAGOMAN_VIEW_CUBE,
    DRAGOMAN_VIEW_1D_ARRAY,
    DRAGOMAN_VIEW_2D_ARRAY,
    DRAGOMAN_VIEW_CUBE_ARRAY,
    DRAGOMAN_VIEW_BUFFER
} DragomanView;

/* Where the guest keeps what is to be bound to a descriptor, and how the code uses it. */
typedef struct DragomanGuestResource {
    size_t struct_size;
    DragomanGuestKind kind;
    uint32_t bytes;  /* of a buffer, up to the last that the code can reach; 0 if that is not known */
    uint32_t stride; /* between the elements of an array, in bytes */
    /* Maxwell */
    DragomanBankWord word;
    DragomanBankWord sampler; /* a second word that is ORed into a texture's handle */
    /* DXIL */
    uint32_t space;
    uint32_t first_register;
    /* GCN */
    uint32_t at_count;
    uint32_t word_count;
    const uint32_t* at;    /* a user SGPR, and then a byte offset for each pointer to follow */
    const uint32_t* words; /* the descriptor's, if the code has made or changed it */
    /* The use */
    uint32_t read;
    uint32_t compared;
    uint32_t multisampled;
    DragomanView view;
    DragomanNumber number;
} DragomanGuestResource;

/* Where a block of words is: in the push constants, or in a uniform buffer. */
typedef struct DragomanBlockPlace {
    uint32_t is_buffer;
    uint32_t set;
    uint32_t binding;
    uint32_t offset; /* in bytes */
} DragomanBlockPlace;

typedef enum DragomanValueKind {
    DRAGOMAN_VALUE_BUFFER_SIZE,   /* as the guest has it: Maxwell's bytes, a V#'s records */
    DRAGOMAN_VALUE_BUFFER_OFFSET, /* from the start of the bound range to the guest's address */
    DRAGOMAN_VALUE_IMAGE_SCALE,   /* a float, as the next four are */
    DRAGOMAN_VALUE_TARGET_SCALE,
    DRAGOMAN_VALUE_ALPHA_REFERENCE,
    DRAGOMAN_VALUE_VIEWPORT,   /* `index` is that in DragomanReader's */
    DRAGOMAN_VALUE_CLIP_PLANE, /* `index` is four times the plane, plus the component */
    DRAGOMAN_VALUE_USER_DATA   /* `index` is the SGPR */
} DragomanValueKind;

/* What a shader reads at run time, where it would otherwise be built in. dragoman_fill_values() writes them all. */
typedef struct DragomanValue {
    DragomanValueKind kind;
    uint32_t index;
    uint32_t offset;                    /* in the block, in bytes */
    uint32_t count;                     /* of words: one for each element of an array */
    const DragomanGuestResource* guest; /* for the first three kinds; one of `guest_resources`, if it is bound */
} DragomanValue;

/* A vertex attribute that stands for a GCN fetch shader's load. Its address and stride are the V#'s. */
typedef struct DragomanAttribute {
    uint32_t location;
    uint32_t format; /* a VkFormat */
    uint32_t offset;
    uint32_t per_instance;
    const DragomanGuestResource* guest;
} DragomanAttribute;

typedef struct DragomanLocation {
    uint32_t location;
    uint32_t component;
    uint32_t components;
    DragomanNumber number;
    uint32_t patch;
} DragomanLocation;

/* How the guest's waves run on the host. */
typedef enum DragomanWaveForm {
    DRAGOMAN_WAVES_NONE,     /* no lane depends on another */
    DRAGOMAN_WAVES_SUBGROUP, /* a wave is a subgroup */
    DRAGOMAN_WAVES_SPLIT,    /* a subgroup holds several */
    DRAGOMAN_WAVES_PARTIAL,  /* a narrower subgroup, or one invocation, is a wave with its other lanes inactive */
    DRAGOMAN_WAVES_SPREAD,   /* a wave is several subgroups, which meet only at barriers */
    DRAGOMAN_WAVES_EMULATED  /* each invocation runs several lanes */
} DragomanWaveForm;

/* These two are in dragoman_d3d12.h. */
typedef struct DragomanSemantic DragomanSemantic;
typedef struct DragomanRootLayout DragomanRootLayout;

/* A part of a kernel's shared memory whose size in bytes is a specialization constant. */
typedef struct DragomanDynamicShared {
    uint32_t constant_id;
    uint32_t default_bytes;
    uint32_t argument; /* the offset of the OpenCL argument that points to it, or DRAGOMAN_ABSENT */
} DragomanDynamicShared;

typedef struct DragomanEntryPoint {
    size_t struct_size;
    const char* name;
    DragomanStage stage;
    uint32_t workgroup_size[3]; /* 0 where specialization constants 0, 1 and 2 give it */
    uint32_t push_constant_offset;
    uint32_t push_constant_size;
    uint32_t descriptor_count;
    uint32_t input_count;
    uint32_t output_count;
    uint32_t feature_count;
    const DragomanDescriptor* descriptors;
    const DragomanLocation* inputs;
    const DragomanLocation* outputs;
    const char* const* features; /* what the device must have, by Vulkan's names */
    DragomanWaveForm wave_form;
    uint32_t wave_size;      /* the guest's lanes; 0 where it takes the host's, or with DRAGOMAN_WAVES_NONE */
    uint32_t subgroup_size;  /* that the pipeline must run with; 0 for any */
    uint32_t full_subgroups; /* the pipeline is to ask for them */
    const DragomanGuestResource* const* guest_resources; /* one for each of `descriptors` */
    uint32_t builtin_input_count;
    uint32_t builtin_output_count;
    const char* const* builtin_inputs; /* by SPIR-V's names, such as "BaseVertex" and "Layer" */
    const char* const* builtin_outputs;
    uint32_t clip_distances; /* how many it writes */
    uint32_t cull_distances;
    uint32_t written_components[4]; /* the guest's own of `outputs`: bit 4 * Location + Component */
    uint32_t shared_bytes;
    uint32_t attribute_count;
    const DragomanAttribute* attributes;
    const DragomanValue* values;
    uint32_t value_count;
    uint32_t values_size; /* of their block, in bytes */
    DragomanBlockPlace values_place;
    uint32_t buffer_alignment; /* to which DRAGOMAN_VALUE_BUFFER_OFFSET rounds an address down */
    uint32_t semantic_count;
    const DragomanSemantic* semantics;
    const DragomanRootLayout* root_layout; /* NULL without such a root signature */
    const DragomanRootLayout* local_root_layout;
    uint32_t dynamic_shared_count;
    const DragomanDynamicShared* dynamic_shared; /* beside `shared_bytes` */
    /* Maxwell: a bit for each distance that is written but turned off. A fragment shader finds the first four and the
     * last four at these Locations, which are DRAGOMAN_ABSENT where there is no need or no room. */
    uint32_t off_distances;
    uint32_t off_distance_locations[2];
} DragomanEntryPoint;

/* A variable outside any function, in a file of kernels. */
typedef struct DragomanVariable {
    const char* name;
    uint32_t offset; /* in its buffer */
    uint32_t size;
    uint32_t is_constant; /* its buffer is a cubin's bank 3, and not that of DRAGOMAN_GUEST_VARIABLES */
    uint32_t is_built_in; /* some kernel has `data` in its code, and does not look at the buffer */
    const void* data;     /* its first contents; NULL for zeros */
} DragomanVariable;

/* An entry point that is left out of the module, while others of its file are in it. */
typedef struct DragomanRefusal {
    const char* name;
    const char* error;
} DragomanRefusal;

typedef struct DragomanShader {
    size_t struct_size;
    const char* hash;  /* its name in logs, dumps and replacements */
    const char* error; /* NULL if it was translated */
    const uint32_t* spirv;
    size_t spirv_size; /* in bytes */
    uint32_t entry_point_count;
    const DragomanEntryPoint* const* entry_points;
    const DragomanRefusal* refusals;
    uint32_t refusal_count;
    uint32_t variable_count;
    const DragomanVariable* variables;
    uint32_t variable_bytes; /* the size of the buffer of DRAGOMAN_GUEST_VARIABLES */
} DragomanShader;

/* Asks for guest state that the envelope did not give. With an empty `question`, return the JSON value of the
 * envelope's `key`. Otherwise `question` is a JSON object that says which entry of the list `key` is sought: return a
 * list that holds it. NULL means there is none. The text must last until the next call, or until the translation
 * returns. It is called on the thread that asked for the translation, and only during it. */
typedef const char* (*DragomanAsk)(void* user, const char* key, const char* question);

/* Which floats get the guest's bits, on a device that needs an emulation for that. */
typedef enum DragomanExactFloats {
    DRAGOMAN_EXACT_FLOATS_KERNELS, /* all whose bits can matter, in any stage */
    DRAGOMAN_EXACT_FLOATS_ALWAYS,
    DRAGOMAN_EXACT_FLOATS_NEVER
} DragomanExactFloats;

typedef struct DragomanLimit {
    const char* name; /* Vulkan's, such as "maxComputeSharedMemorySize"; one that we never use is ignored */
    int64_t value;
} DragomanLimit;

/* The device that the SPIR-V is for. Where a member is 0, it is a capable desktop GPU. */
typedef struct DragomanHost {
    size_t struct_size;
    const char* const* features; /* those that are enabled, by Vulkan's names; others that we never use are ignored */
    uint32_t feature_count;
    uint32_t spirv_version; /* the newest it takes, as in a module's header */
    uint32_t subgroup_size;
    uint32_t min_subgroup_size;
    uint32_t max_subgroup_size;
    uint32_t subgroup_stages; /* VkShaderStageFlags */
    uint32_t descriptor_sets;
    uint32_t splits_fma; /* Fma rounds twice */
    /* What becomes of denormals without a float control. */
    uint32_t keeps_float32_denormals;
    uint32_t flushes_float64_denormals;
    DragomanExactFloats exact_floats;
    const DragomanLimit* limits;
    uint32_t limit_count;
    uint32_t flushes_float16_denormals; /* without a float control */
} DragomanHost;

/* A host that has been looked at once. dragoman_vulkan.h can make one from a device. */
typedef struct DragomanTarget DragomanTarget;

typedef struct DragomanCache DragomanCache;

typedef struct DragomanCacheInfo {
    size_t struct_size;
    uint64_t memory_bytes;   /* 0 for the default, as the next but one */
    const char* disk_folder; /* NULL for none */
    uint64_t disk_bytes;
    uint32_t skip_validation;
} DragomanCacheInfo;

typedef struct DragomanTranslateInfo {
    size_t struct_size;
    const void* code; /* a container, an envelope, or, with `state` or `ask`, bare code */
    size_t code_size;
    /* All that follows is optional. */
    const char* state; /* an envelope's JSON */
    DragomanAsk ask;
    void* user;
    const DragomanHost* host;
    DragomanCache* cache;
    uint32_t debug_info;          /* embed the guest's listing as the module's source */
    const DragomanTarget* target; /* in place of `host` */
} DragomanTranslateInfo;

DRAGOMAN_API const char* dragoman_version(void);

/* Why this thread's last failed call failed. After a refusal it is the shader's `error`, up to 1,023 bytes of it. */
DRAGOMAN_API const char* dragoman_get_error(void);

/* Sets `*shader` on success and on a refusal, and otherwise to NULL. */
DRAGOMAN_API DragomanResult dragoman_translate(const DragomanTranslateInfo* info, const DragomanShader** shader);
DRAGOMAN_API void dragoman_destroy_shader(const DragomanShader* shader);

/* `host` may be NULL. Shaders and programs may outlive the target that they were made for. */
DRAGOMAN_API DragomanResult dragoman_create_target(const DragomanHost* host, DragomanTarget** target);
DRAGOMAN_API void dragoman_destroy_target(DragomanTarget* target);

/* Shaders may outlive the cache that they came from. */
DRAGOMAN_API DragomanResult dragoman_create_cache(const DragomanCacheInfo* info, DragomanCache** cache);
DRAGOMAN_API void dragoman_destroy_cache(DragomanCache* cache);

#ifdef __cplusplus
}
#endif

#endif
