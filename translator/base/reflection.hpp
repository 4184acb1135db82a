// What an application has to know about a translated module.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/host.hpp"
#include "base/root_layout.hpp"

namespace dragoman {

enum class Stage : uint8_t {
    vertex,
    tess_control,
    tess_eval,
    geometry,
    fragment,
    compute,
    task,
    mesh,
    ray_generation,
    intersection,
    any_hit,
    closest_hit,
    miss,
    callable
};
inline constexpr std::array<std::string_view, 14> stage_names{
    "vertex", "tess_control",   "tess_eval",    "geometry", "fragment",    "compute", "task",
    "mesh",   "ray_generation", "intersection", "any_hit",  "closest_hit", "miss",    "callable"};

// As VkShaderStageFlagBits has it, and from such flags to a bit for each Stage.
uint32_t stage_flag(Stage stage);
uint32_t stage_bits(uint32_t flags);

// The first eight are in the order of VkDescriptorType.
enum class DescriptorType : uint8_t {
    sampler,
    combined_image_sampler,
    sampled_image,
    storage_image,
    uniform_texel_buffer,
    storage_texel_buffer,
    uniform_buffer,
    storage_buffer,
    acceleration_structure
};
inline constexpr std::array<std::string_view, 9> descriptor_names{
    "sampler",        "combined_image_sampler", "sampled_image",
    "storage_image",  "uniform_texel_buffer",   "storage_texel_buffer",
    "uniform_buffer", "storage_buffer",         "acceleration_structure"};

// In the order of VkImageViewType, and then a texel buffer.
enum class View : uint8_t { d1, d2, d3, cube, d1_array, d2_array, cube_array, buffer };
inline constexpr std::array<std::string_view, 8> view_names{"1d",       "2d",       "3d",         "cube",
                                                            "1d_array", "2d_array", "cube_array", "buffer"};

// How bits are read where Vulkan wants to know: at a stage's edge and in an image.
enum class Number : uint8_t { floating, uint, sint };
inline constexpr std::array<std::string_view, 3> number_names{"float", "uint", "sint"};

// How the guest's waves run on the host.
struct Waves {
    enum class Form : uint8_t {
        none,      // no lane depends on another
        subgroup,  // a wave is a subgroup
        split,     // a subgroup holds several
        partial,   // a narrower subgroup, or one invocation, is a wave with its other lanes inactive
        spread,    // a wave is several subgroups, which meet only at barriers
        emulated,  // each invocation runs several lanes
    };
    static constexpr std::array<std::string_view, 6> form_names{"none",    "subgroup", "split",
                                                                "partial", "spread",   "emulated"};

    Form form = Form::none;
    uint32_t lanes = 0;           // of the guest's wave; 0 where it takes the host's
    uint32_t subgroup_size = 0;   // that the pipeline must run with; 0 for any
    bool full_subgroups = false;  // are to be asked of the pipeline

    std::string describe() const;
};

// A workgroup that is one row on the host: it has `invocations` for each `threads` of the guest's, or part of that.
struct WorkgroupRow {
    uint32_t threads = 0;  // 0 where the workgroup is the guest's own
    uint32_t invocations = 0;

    bool operator==(const WorkgroupRow&) const = default;
    uint32_t invocations_for(uint32_t count) const {
        return threads ? (count + threads - 1) / threads * invocations : count;
    }
};

// Where the guest keeps a descriptor, by the keys with which an envelope would list it.
struct GuestResource {
    enum class Kind : uint8_t {
        none,  // it is ours, as a kernel's arguments are
        heap,
        // Maxwell
        uniform,
        storage,
        texture,
        image,
        // GCN
        buffer,
        sampled_image,
        storage_image,
        sampler,
        memory,
        // DXIL
        b,
        t,
        u,
        s,
        counter,
        // Memory that is on the guest's chip, and a buffer on the host.
        shared,
        gds,
        variables,  // those of a file of kernels
    };
    static constexpr std::array<std::string_view, 19> kind_names{
        "",         "heap",   "uniform", "storage", "texture", "image", "buffer",  "sampled_image", "storage_image",
        "sampler",  "memory", "b",       "t",       "u",       "s",     "counter", "shared",        "gds",
        "variables"};
    static constexpr uint32_t absent = ~0U;

    // A word of a Maxwell bank. The handle has it shifted left, and then masked.
    struct BankWord {
        uint32_t bank = absent;
        uint32_t offset = absent;  // for a whole bank too
        uint32_t shift = 0;
        uint32_t mask = ~0U;

        auto operator<=>(const BankWord&) const = default;
    };

    Kind kind = Kind::none;
    BankWord word;
    BankWord sampler;             // the second word of a texture's handle
    uint32_t stride = 0;          // of an array, in bytes
    std::vector<uint32_t> at;     // GCN: a user SGPR, and then an offset for each pointer
    std::vector<uint32_t> words;  // GCN: the descriptor, where the code has made or changed it
    uint32_t space = 0;           // DXIL
    uint32_t first_register = 0;

    bool is_in_registers() const { return kind >= Kind::b && kind <= Kind::counter; }
    auto operator<=>(const GuestResource&) const = default;
};

// A word that the shader reads at run time, where it would otherwise be built in.
struct RunTimeValue {
    enum class Kind : uint8_t {
        buffer_size,    // as the guest has it: Maxwell's bytes, a V#'s records
        buffer_offset,  // from the start of the bound range to the guest's address
        image_scale,    // a float, as the next four are
        target_scale,
        alpha_reference,
        viewport,    // `index`: the scale in x and y, and then the offset
        clip_plane,  // four times the plane, plus the component
        user_data,   // the SGPR
    };
    static constexpr std::array<std::string_view, 8> kind_names{"buffer_size",  "buffer_offset",   "image_scale",
                                                                "target_scale", "alpha_reference", "viewport",
                                                                "clip_plane",   "user_data"};

    Kind kind{};
    uint32_t index = 0;
    GuestResource guest;  // for the first three
    uint32_t count = 1;   // one word for each element of an array
    uint32_t offset = 0;  // in the block, in bytes

    bool operator==(const RunTimeValue&) const = default;
};

// An input that stands for a fetch shader's load.
struct FetchedAttribute {
    uint32_t location = 0;
    GuestResource guest;
    uint32_t offset = 0;  // in a record
    uint32_t format = 0;  // a VkFormat
    bool per_instance = false;
};

// A row of an element of a DXIL signature, and the varying that it is.
struct Semantic {
    std::string name;  // in capitals, with its index
    uint32_t location = 0;
    uint32_t component = 0;
    uint32_t components = 0;
    Number number{};
    bool output = false;
    bool patch = false;
    bool per_primitive = false;
};

// What only Direct3D's shaders have.
struct Direct3D {
    std::vector<Semantic> semantics;
    std::vector<RootLayout> root_layouts;  // the global one, the local one, or both
};

// A part of a kernel's shared memory whose size in bytes is a specialization constant.
struct DynamicShared {
    static constexpr uint32_t first_constant = 3;
    static constexpr uint32_t alignment = 128;  // of each part's start; OpenCL's largest type has it

    uint32_t constant = 0;
    uint32_t default_bytes = 0;
    uint32_t argument = GuestResource::absent;  // the offset of the OpenCL argument that points to it

    static constexpr uint64_t aligned(uint64_t bytes) { return (bytes + alignment - 1) / alignment * alignment; }
};

// A variable outside any function, in a file of kernels.
struct ModuleVariable {
    std::string name;
    uint32_t offset = 0;  // in its buffer
    uint32_t size = 0;
    bool is_constant = false;   // its buffer is a cubin's bank 3, and not that of the variables
    bool is_built_in = false;   // some kernel has `data` in its code, and does not look at the buffer
    std::vector<uint8_t> data;  // its first contents; none for zeros
};

struct ModuleMemory {
    std::vector<ModuleVariable> variables;
    uint32_t bytes = 0;  // of the buffer of variables
};

enum class Isa : uint8_t { maxwell, gcn, dxil };
inline constexpr std::array<std::string_view, 3> isa_names{"maxwell", "gcn", "dxil"};

// What a tessellation or geometry stage says that it puts out. Where the two tessellation stages differ, the greater
// enumerator counts.
enum class OutputPrimitive : uint8_t { triangles, lines, points };

// Maxwell interpolates a distance for the fragment shader even where the guest has turned its clipping off. Vulkan
// cannot turn one off, so such a distance goes on as an ordinary attribute: distance n in component n % 4.
struct OffDistances {
    static constexpr uint32_t no_room = ~0U;

    uint32_t bits = 0;
    std::array<uint32_t, 2> locations{no_room, no_room};  // of the first four, and of the last four
};

struct Reflection {
    struct Descriptor {
        DescriptorType type;
        uint32_t set;
        uint32_t binding;
        uint32_t count;  // 0 for a runtime array
        bool written;
        uint32_t bytes = 0;  // of a buffer, up to the last that the code can reach; 0 if that is not known
        GuestResource guest;
        bool read = true;
        // Of an image.
        View view{};
        Number number{};
        bool multisampled = false;
        bool compared = false;
    };
    struct Location {
        uint32_t location;
        uint32_t component;
        uint32_t components;
        Number number;
        bool patch;
        bool is_spare = false;  // ours, where the guest has no attribute
    };

    std::string name;
    Stage stage{};
    std::vector<Descriptor> descriptors;
    uint32_t push_constant_offset = 0;
    uint32_t push_constant_size = 0;
    std::vector<Location> inputs;
    std::vector<Location> outputs;
    std::array<uint32_t, 3> workgroup_size{};  // 0 where specialization constants give it
    Features features;
    Waves waves;
    WorkgroupRow row;
    OutputPrimitive output_primitive{};
    std::vector<std::string> builtin_inputs;  // by SPIR-V's names
    std::vector<std::string> builtin_outputs;
    uint32_t clip_distances = 0;  // that it writes
    uint32_t cull_distances = 0;
    OffDistances off_distances;
    uint32_t shared_bytes = 0;
    std::vector<DynamicShared> dynamic_shared;
    std::vector<FetchedAttribute> attributes;
    std::vector<RunTimeValue> values;
    BlockPlace values_place;
    uint32_t values_size = 0;
    uint32_t buffer_alignment = 0;  // to which RunTimeValue::Kind::buffer_offset rounds down
    Direct3D direct3d;
};

}  // namespace dragoman
