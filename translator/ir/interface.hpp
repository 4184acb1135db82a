// What a program says about the world around it: resources, varyings, and how its stage runs.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "base/pipeline_state.hpp"
#include "ir/inst.hpp"

namespace dragoman::ir {

// `symmetric` is a signed norm without a zero: the code c of n bits stands for (2c + 1) / (2^n - 1).
enum class Encoding : uint8_t { unorm, snorm, uscaled, sscaled, uint, sint, floating, srgb, symmetric };

struct TexelFormat {
    std::array<uint8_t, 4> bits{};  // of each channel, from the lowest bits up; all 0 for an unknown format
    Encoding encoding = Encoding::floating;
    bool blue_first = false;

    bool known() const { return bits[0] != 0; }
    bool operator==(const TexelFormat&) const = default;
};

enum class Dim : uint8_t { d1, d2, d3, cube, buffer };

struct ImageType {
    Dim dim = Dim::d2;
    bool arrayed = false;
    bool multisampled = false;
    Number number = Number::floating;
    Type scalar = Type::b32;
    TexelFormat format;  // of a storage image

    bool operator==(const ImageType&) const = default;
    View view() const {
        if (dim == Dim::buffer) return View::buffer;
        return !arrayed           ? static_cast<View>(dim)
               : dim == Dim::cube ? View::cube_array
               : dim == Dim::d1   ? View::d1_array
                                  : View::d2_array;
    }
};

enum class ResourceKind : uint8_t {
    uniform_buffer,
    storage_buffer,
    sampler,
    texture,   // a sampled image, or a uniform texel buffer
    combined,  // one with its sampler
    image,     // a storage image or texel buffer
    acceleration_structure,
    // These are not bound.
    push_constants,
    shader_record,
    constant_data,
    shared,
    scratch,              // the invocation's own
    global,               // whatever buffer device addresses reach
    addressed_structure,  // acceleration structures, whose Descriptor's index is a device address
    ray_query,
    // Memory that is handed from one shader to another.
    task_payload,
    ray_payload,
    incoming_ray_payload,
    callable_data,
    incoming_callable_data,
    hit_attributes,
};

// Only resources and varyings that the final code uses are declared. Several may share a binding.
struct Resource {
    ResourceKind kind{};
    uint32_t set = 0;
    uint32_t binding = 0;  // push constants: the byte at which they start
    uint32_t count = 1;    // of an array, whose every Descriptor has an index; 0 for a runtime array
    uint32_t size = 0;     // in bytes; not for storage buffers
    ImageType image;
    bool is_constant = false;  // no write of this shader's reaches it, through whatever binding
    bool aliased = false;      // one through another binding may
    bool coherent = false;
    bool ordered = false;  // overlapping fragments access it in the order of their primitives
    GuestResource guest;
    std::vector<uint32_t> data;  // constant data; the first contents of scratch memory
    // Of a kernel's shared memory: how many DynamicShared parts follow `size`, and the default size of each. OpenCL's
    // have the offsets of their arguments in `guest.at`.
    uint32_t dynamic_parts = 0;
    uint32_t part_bytes = 0;

    // In elements of that many bytes, of memory whose size is known. It is never empty.
    uint32_t length(uint32_t element_bytes) const {
        return (std::max({size, 4 * static_cast<uint32_t>(data.size()), 1U}) - 1) / element_bytes + 1;
    }
};

inline DescriptorType type_of_descriptor(const Resource& resource) {
    const bool is_buffer = resource.image.dim == Dim::buffer;
    switch (resource.kind) {
        case ResourceKind::uniform_buffer: return DescriptorType::uniform_buffer;
        case ResourceKind::sampler: return DescriptorType::sampler;
        case ResourceKind::texture:
            return is_buffer ? DescriptorType::uniform_texel_buffer : DescriptorType::sampled_image;
        case ResourceKind::combined:
            return is_buffer ? DescriptorType::uniform_texel_buffer : DescriptorType::combined_image_sampler;
        case ResourceKind::image:
            return is_buffer ? DescriptorType::storage_texel_buffer : DescriptorType::storage_image;
        case ResourceKind::acceleration_structure: return DescriptorType::acceleration_structure;
        default: return DescriptorType::storage_buffer;
    }
}

inline bool is_bound(const Resource& resource) { return resource.kind < ResourceKind::push_constants; }

// Whether the host's second robustness is to check a storage buffer. Where that slows every load of the stage down, and
// the stage has all its constants in storage buffers, as GCN's have, the few loads that need it are checked in the
// code.
inline bool host_checks_storage(std::span<const Resource> resources, const Host& host) {
    if (!host.has(Feature::robustBufferAccess2)) return false;
    const auto holds_constants = [](const Resource& one) {
        return one.kind == ResourceKind::storage_buffer && one.is_constant;
    };
    return !host.has(Trait::splits_robust_loads) || std::ranges::none_of(resources, holds_constants) ||
           std::ranges::count(resources, ResourceKind::uniform_buffer, &Resource::kind) != 0;
}

// Whether a shader has no way to ask how much of the buffer is bound.
inline bool has_unknown_length(const Resource& resource, const Host& host) {
    return resource.kind == ResourceKind::uniform_buffer ||
           (resource.kind == ResourceKind::storage_buffer && resource.count != 1 &&
            host.has(Trait::cannot_measure_arrayed_buffers));
}

enum class Builtin : uint8_t {
    none,
#define BUILTIN(name, ...) name,
#include "ir/builtins.inc"
#undef BUILTIN
};

constexpr std::string_view name_of(Builtin builtin) {
    constexpr std::array names{
        "",
#define BUILTIN(name, ...) #name,
#include "ir/builtins.inc"
#undef BUILTIN
    };
    return names[static_cast<size_t>(builtin)];
}

enum class Interpolation : uint8_t { smooth, flat, linear };
enum class Sampling : uint8_t { centre, centroid, sample };

struct Varying {
    struct Feedback {
        uint32_t buffer;
        uint32_t offset;
        uint32_t stride;
    };

    bool output = false;
    Builtin builtin = Builtin::none;
    uint32_t location = 0;
    uint32_t component = 0;
    Number number = Number::floating;
    Type type = Type::b32;  // a scalar or a vector
    uint32_t elements = 0;  // if it is an array of them
    uint32_t vertices = 0;  // if there is one for each vertex
    Interpolation interpolation = Interpolation::smooth;
    Sampling sampling = Sampling::centre;
    bool patch = false;
    bool per_primitive = false;  // between a mesh and a fragment shader
    bool always = false;         // declared even if the code never uses it
    bool is_spare = false;       // ours, at a Location where the guest has no attribute
    uint32_t blend_index = 0;
    uint32_t stream = 0;
    std::optional<Feedback> feedback;
    uint32_t default_ones = 8;  // a bit for each component of the Location that reads 1, not 0, if nothing writes it
};

using dragoman::Primitive;
constexpr uint32_t vertices_of(Primitive primitive) {
    return std::array{1U, 2U, 4U, 3U, 6U}[static_cast<size_t>(primitive)];
}

// Each `none` is left to the other tessellation stage.
enum class Domain : uint8_t { none, isolines, triangles, quads };
enum class Spacing : uint8_t { none, equal, fractional_odd, fractional_even };
enum class Winding : uint8_t { none, ccw, cw };
enum class DepthPromise : uint8_t { none, greater, less };
enum class Denormals : uint8_t { any, keep, flush };
enum class Rounding : uint8_t { any, nearest, to_zero };

// The float controls that an entry point declares for one width.
struct FloatMode {
    Denormals denormals = Denormals::any;
    Rounding rounding = Rounding::any;
};

// How a guest whose code handles masks of lanes is lifted. docs/reference/gcn.md explains the forms.
enum class ExecForm : uint8_t {
    one_lane,    // each invocation is taken for a wave of its own: a mask is a boolean, and lanes branch alone
    whole_wave,  // a mask's bits are a ballot, and a branch is a vote
    all_lanes,   // the same, and the lanes that have no thread run too; HasThread tells them from the others
};

struct Modes {
    std::array<uint32_t, 3> workgroup_size{};  // 0: specialization constants 0 to 2

    Primitive input_primitive = Primitive::triangles;
    Primitive output_primitive = Primitive::triangles;
    uint32_t output_vertices = 0;    // geometry, tess control and mesh
    uint32_t output_primitives = 0;  // mesh
    uint32_t invocations = 1;
    bool has_streams = false;    // other than stream 0
    OffDistances off_distances;  // that the stage hands on

    Domain domain = Domain::none;
    Spacing spacing = Spacing::none;
    Winding winding = Winding::none;
    bool point_mode = false;

    bool early_fragment_tests = false;
    bool post_depth_coverage = false;
    bool per_sample = false;  // the program has the varying SampleId
    DepthPromise depth = DepthPromise::none;

    bool derivative_groups = false;  // a compute shader takes derivatives among each four invocations

    uint32_t wave_size = 0;  // the guest's lanes; 0 where it takes the host's
    ExecForm exec_form = ExecForm::one_lane;
    // The guest decides which invocations share a wave, as it does in a workgroup or a quad. Elsewhere a wave might
    // have only one lane, so to take it for that is always right.
    bool has_fixed_lanes = false;
    // The workgroup fits a wave of any of the guest's GPUs, so its code may share memory without barriers.
    bool is_one_wave = false;

    bool runs_idle_lanes() const { return exec_form == ExecForm::all_lanes; }

    // Chosen by the passes.
    Waves waves;
    WorkgroupRow row;
    std::array<FloatMode, 3> floats;  // for 16, 32 and 64 bits
};

}  // namespace dragoman::ir
