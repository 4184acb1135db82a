/* Dragoman in place of an emulator's recompiler, for Maxwell and GCN. docs/guides/emulator.md is the guide.
 *
 * Open a program once, where the guest has its code. Then, for each draw, find the variant that fits the guest's state,
 * bind what its reflection names, and fill its block of values. Every function is thread-safe, and calls back only on
 * its own thread and before it returns. A callback must not call a function of the same program. */
#ifndef DRAGOMAN_EMULATOR_H
#define DRAGOMAN_EMULATOR_H

#include "dragoman.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum DragomanIsa { DRAGOMAN_ISA_MAXWELL, DRAGOMAN_ISA_GCN } DragomanIsa;

/* What a read is for. */
typedef enum DragomanPurpose {
    DRAGOMAN_PURPOSE_CODE,       /* instructions, or the constants that follow them */
    DRAGOMAN_PURPOSE_POINTER,    /* on the way to a GCN table */
    DRAGOMAN_PURPOSE_DESCRIPTOR, /* a V#, a T# or an S# */
    DRAGOMAN_PURPOSE_TEXTURE,    /* a Maxwell handle */
    DRAGOMAN_PURPOSE_IMAGE,      /* the same, of a storage image */
    DRAGOMAN_PURPOSE_BUFFER,     /* a Maxwell buffer's address or size */
    DRAGOMAN_PURPOSE_BRANCH      /* an entry of a jump table */
} DragomanPurpose;

/* Returns 0 if the guest has nothing there. */
typedef uint32_t (*DragomanReadMemory)(void* user, DragomanPurpose purpose, uint64_t address, void* bytes, size_t size);

typedef enum DragomanProgramFlags {
    /* These are read at run time, so that a change of theirs needs no other variant. */
    DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS = 0x1,        /* sizes, and addresses that are not aligned for the host */
    DRAGOMAN_PROGRAM_RUN_TIME_SCALE = 0x2,          /* the factors of the resolution */
    DRAGOMAN_PROGRAM_RUN_TIME_FIXED_FUNCTION = 0x4, /* the alpha reference, the viewport and the clip planes */
    DRAGOMAN_PROGRAM_NUMBER_BINDINGS = 0x8,         /* by `set`, `order` and the reader's `first_binding` */
    DRAGOMAN_PROGRAM_SHARED_BUFFER = 0x10,          /* shared memory that the device has no room for goes to a buffer */
    DRAGOMAN_PROGRAM_FETCH_ATTRIBUTES = 0x20,       /* GCN: formatted loads by vertex or instance become attributes */
    DRAGOMAN_PROGRAM_RECTANGLES = 0x40 /* GCN: no code, but a geometry shader that draws a rectangle list */
} DragomanProgramFlags;

typedef struct DragomanProgramInfo {
    size_t struct_size;
    DragomanIsa isa;
    DragomanStage stage;
    DragomanReadMemory read_memory;
    void* user;
    uint64_t address; /* of the code; for a Maxwell graphics program, of its header */
    /* All that follows is optional. */
    uint64_t second_address; /* of a Maxwell VertexA program, or of a GCN geometry shader's copy shader */
    uint64_t code_region;    /* Maxwell: the address from which absolute branches count */
    const DragomanTarget* target;
    DragomanCache* cache;            /* it must outlive the program */
    uint32_t flags;                  /* DragomanProgramFlags */
    DragomanBlockPlace values_place; /* a buffer whose binding is DRAGOMAN_ABSENT is numbered before the banks */
    uint32_t buffer_alignment;       /* a buffer is bound from its address rounded down to this; 256 by default */
    uint32_t table_length;           /* of a table of handles whose index the code does not bound; up to 256 */
    uint32_t set;
    uint32_t order_count;
    const DragomanDescriptorType* order; /* the types that come first */
    const char* state;                   /* more keys of an envelope, as JSON */
} DragomanProgramInfo;

typedef struct DragomanTexture {
    DragomanView view;
    uint32_t format;       /* the view's VkFormat */
    uint32_t unnormalized; /* its coordinates count texels */
    /* VkComponentSwizzles, which only a depth comparison looks at: ZERO, ONE, or any other for its result. If they are
     * not all IDENTITY, the shader applies them, and the view that it compares with must have none. */
    uint32_t swizzle[4];
} DragomanTexture;

typedef struct DragomanFeedback {
    uint32_t address; /* of the attribute, in bytes */
    uint32_t components;
    uint32_t buffer;
    uint32_t offset;
    uint32_t stride;
    uint32_t stream;
} DragomanFeedback;

typedef enum DragomanPrimitive {
    DRAGOMAN_PRIMITIVE_POINTS,
    DRAGOMAN_PRIMITIVE_LINES,
    DRAGOMAN_PRIMITIVE_LINES_ADJACENCY,
    DRAGOMAN_PRIMITIVE_TRIANGLES,
    DRAGOMAN_PRIMITIVE_TRIANGLES_ADJACENCY
} DragomanPrimitive;

/* The engine's registers, as far as shaders depend on them. docs/reference/maxwell.md explains each by its key. */
typedef struct DragomanMaxwellState {
    size_t struct_size;
    uint32_t texture_bank;
    uint32_t bound_banks; /* a bit for each; read only for code that chooses a bank at run time */
    /* Compute */
    uint32_t block[3];
    uint32_t shared_size;
    uint32_t local_size;
    /* Vertex attributes and colour targets, a bit for each Location. The others hold floats. */
    uint32_t uint_inputs;
    uint32_t sint_inputs;
    uint32_t absent_inputs;
    uint32_t uint_outputs;
    uint32_t sint_outputs;
    /* The base vertex, the base instance and the draw's index, where the host is to supply them. A mask of 0 is none.
     */
    DragomanBankWord draw_parameters[3];
    /* Tessellation, in the register's own values */
    uint32_t domain;      /* isolines, triangles, quads */
    uint32_t spacing;     /* equal, fractional odd, fractional even */
    uint32_t tessellated; /* points, lines, triangles clockwise, triangles counter-clockwise */
    /* Geometry */
    DragomanPrimitive primitive;
    uint32_t passthrough[8]; /* a bit for each word of the attributes that is forwarded; all 0 for the default */
    /* The last stage before rasterization */
    uint32_t clip_distances; /* a bit for each that is enabled */
    uint32_t cull_distances; /* a bit for each that culls where it is enabled */
    uint32_t clamps_colours;
    uint32_t depth_minus_one_to_one;
    float point_size; /* 0 for none */
    uint32_t feedback_count;
    const DragomanFeedback* feedback;
    /* Fragment */
    uint32_t flips_y;
    uint32_t early_fragment_tests;
    uint32_t post_depth_coverage;
    uint32_t per_sample;
    uint32_t flat_colours;
    uint32_t two_sided;
    uint32_t colour_targets; /* that a colour for all targets goes to; 0 for 8 */
    uint32_t saturate;       /* the register: for each target, bit 4n clamps it, and bit 4n + 1 down to -1 */
    uint32_t alpha_test;
    uint32_t alpha_compare; /* a VkCompareOp */
    float alpha_reference;
} DragomanMaxwellState;

#define DRAGOMAN_MAXWELL_REGISTERS 0xe00
#define DRAGOMAN_MAXWELL_FEEDBACK_ENTRIES 512

/* Fills the state from the 3D engine's DRAGOMAN_MAXWELL_REGISTERS words, and from the draw's topology as the guest
 * numbers it. What they do not hold becomes 0: `bound_banks`, `draw_parameters` and `passthrough`. With transform
 * feedback on, the state points into `feedback`, which needs room for DRAGOMAN_MAXWELL_FEEDBACK_ENTRIES. */
DRAGOMAN_API DragomanResult dragoman_read_maxwell_registers(const uint32_t* registers, uint32_t topology,
                                                            DragomanMaxwellState* state, DragomanFeedback* feedback);

/* The guest's state at one draw. Only what the code depends on is read. */
typedef struct DragomanReader {
    size_t struct_size;
    void* user;
    /* Maxwell needs these. `describe_texture` returns 0 for a handle that names nothing. */
    const DragomanMaxwellState* maxwell;
    uint32_t (*read_bank)(void* user, DragomanPurpose purpose, uint32_t bank, uint32_t offset);
    uint32_t (*describe_texture)(void* user, DragomanPurpose purpose, uint32_t handle, DragomanTexture* texture);
    /* GCN needs these. A register's address counts words, so that SPI_PS_INPUT_ENA is 0xa1b3. */
    const uint32_t* user_data; /* the stage's 16 user SGPRs */
    uint32_t (*read_register)(void* user, uint32_t address);
    DragomanReadMemory read_memory;
    const uint32_t*
        patch_constants; /* with tessellation: the nine words of the buffer from which Sony's code has its strides */
    /* All that follows is optional. */
    const DragomanEntryPoint* previous; /* the stage before; what it does not write reads as 0, 0, 0, 1 */
    uint32_t has_next_stage;            /* another stage comes before rasterization */
    uint32_t first_binding;
    uint32_t dual_source_blending;
    /* Where the guest's viewport transform is off: x and y are multiplied by the first two, and moved by the others. */
    const float* viewport;
    float target_scale; /* 0 for 1 */
    float (*image_scale)(void* user, const DragomanGuestResource* image, uint32_t element);
} DragomanReader;

typedef struct DragomanRange {
    uint64_t address;
    uint64_t size;
} DragomanRange;

typedef struct DragomanProgram DragomanProgram;

/* Reads the code, and translates nothing yet. */
DRAGOMAN_API DragomanResult dragoman_open_program(const DragomanProgramInfo* info, DragomanProgram** program);
DRAGOMAN_API void dragoman_close_program(DragomanProgram* program);

/* Sets `*shader` on success and on a refusal. It lasts until the program is closed, and is not to be destroyed. A state
 * that has been seen before, as far as it matters, gives the same pointer. */
DRAGOMAN_API DragomanResult dragoman_find_variant(DragomanProgram* program, const DragomanReader* reader,
                                                  const DragomanShader** shader);

/* The memory that has been read as code. Close the program when the guest changes it. A new variant may add to it.
 * Returns the number of ranges, and writes up to `capacity`. */
DRAGOMAN_API uint32_t dragoman_get_code_ranges(const DragomanProgram* program, DragomanRange* ranges,
                                               uint32_t capacity);

/* What the guest has now for an element of a descriptor: a handle, an address and a size, a V#, a T#, an S# or a
 * pointer. The words that it lacks are 0. */
DRAGOMAN_API DragomanResult dragoman_read_resource(const DragomanGuestResource* guest, uint32_t element,
                                                   const DragomanReader* reader, uint32_t words[8]);

/* Writes the entry point's `values_size` bytes. */
DRAGOMAN_API DragomanResult dragoman_fill_values(const DragomanEntryPoint* entry, const DragomanReader* reader,
                                                 void* block);

#ifdef __cplusplus
}
#endif

#endif
