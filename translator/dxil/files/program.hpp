// What DXIL's metadata says of a module: its entry points, their signatures, and the resources.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/reflection.hpp"
#include "dxil/decoder/module.hpp"
#include "dxil/files/container.hpp"

namespace dragoman::dxil {

// Enumerations are numbered as in the metadata.
enum class ComponentType : uint8_t { i1 = 1, i16, u16, i32, u32, i64, u64, f16, f32, f64, last_float = 16, last = 18 };

constexpr Number number_of(ComponentType type) {
    if (type >= ComponentType::f16 && type <= ComponentType::last_float) return Number::floating;
    const bool is_signed = type == ComponentType::i16 || type == ComponentType::i32 || type == ComponentType::i64;
    return is_signed ? Number::sint : Number::uint;
}

enum class SystemValue : uint8_t {
    arbitrary,
    vertex_id,
    instance_id,
    position,
    layer,
    viewport,
    clip_distance,
    cull_distance,
    control_point_id,
    domain_location,
    primitive_id,
    geometry_instance_id,
    sample_index,
    is_front_face,
    coverage,
    inner_coverage,
    target,
    depth,
    depth_less_equal,
    depth_greater_equal,
    stencil_ref,
    tess_factor = 25,
    inside_tess_factor,
    view_id,
    barycentrics,
    shading_rate,
    cull_primitive,
    start_vertex,
    start_instance
};

enum class Interpolation : uint8_t {
    undefined,
    constant,
    linear,
    centroid,
    noperspective,
    noperspective_centroid,
    sample,
    noperspective_sample
};

struct Element {
    std::string_view semantic;
    uint32_t semantic_index = 0;  // of the first row
    ComponentType type{};
    SystemValue system_value{};
    Interpolation interpolation{};
    uint32_t rows = 0;
    uint32_t columns = 0;
    uint32_t start_row = 0;  // `none` if it takes no row
    uint32_t start_column = 0;
    uint32_t stream = 0;
};

enum class ResourceClass : uint8_t { srv, uav, constants, sampler };

enum class Shape : uint8_t {
    unknown,
    texture_1d,
    texture_2d,
    texture_2d_ms,
    texture_3d,
    cube,
    texture_1d_array,
    texture_2d_array,
    texture_2d_ms_array,
    cube_array,
    typed_buffer,
    raw_buffer,
    structured_buffer,
    constant_buffer,
    sampler,
    texture_buffer,
    acceleration_structure,
    feedback_2d,
    feedback_2d_array
};

constexpr bool is_multisampled(Shape shape) {
    return shape == Shape::texture_2d_ms || shape == Shape::texture_2d_ms_array;
}
constexpr bool is_untyped(Shape shape) { return shape == Shape::raw_buffer || shape == Shape::structured_buffer; }
constexpr bool is_texel_buffer(Shape shape) { return shape == Shape::typed_buffer || shape == Shape::texture_buffer; }

struct ResourceType {
    ResourceClass kind{};
    Shape shape{};
    ComponentType component = ComponentType::u32;
    bool has_one_component = false;  // known only of a resource from a heap
    bool coherent = false;
    bool ordered = false;
    bool has_wide_atomics = false;  // so its texels have 64 bits, though DXIL loads and stores them as two words
    uint32_t size = 0;              // a structure's stride, or a constant buffer's bytes

    bool operator==(const ResourceType&) const = default;
    // From the two words of `annotateHandle`.
    static ResourceType from_properties(uint32_t first, uint32_t second);
};

struct Range {
    ResourceType type;
    std::string_view name;  // read only in a module with a vendor's intrinsics
    uint32_t id = 0;
    uint32_t global = none;  // that stands for it in a library
    uint32_t space = 0;
    uint32_t first = 0;
    uint32_t count = 0;  // `none` if unbounded
};

enum class Domain : uint8_t { isolines = 1, triangles, quads };
enum class Partitioning : uint8_t { integer = 1, pow2, fractional_odd, fractional_even };
enum class TessellatorOutput : uint8_t { points = 1, lines, triangles_cw, triangles_ccw };

struct EntryPoint {
    std::string_view name;
    ShaderKind kind{};
    uint32_t function = none;
    std::vector<Element> inputs;
    std::vector<Element> outputs;
    std::vector<Element> patch;  // patch constants, or outputs for each primitive
    bool early_depth = false;
    std::array<uint32_t, 3> threads{};
    std::array<uint32_t, 3> wave_sizes{};  // the least, the most and the preferred; 0 for any
    uint32_t input_vertices = 0;           // of a primitive or a patch
    uint32_t output_vertices = 0;          // at most; of a hull shader, exactly
    uint32_t output_primitives = 0;
    uint32_t primitive_vertices = 0;  // of what a geometry or mesh shader makes
    uint32_t instances = 1;
    uint32_t patch_function = none;
    Domain domain{};
    Partitioning partitioning{};
    TessellatorOutput tessellator_output{};
    float max_tess_factor = 0;
    std::optional<Error> refusal;  // for what its metadata says
};

// Its text points into the module.
struct Program {
    std::vector<Range> ranges;
    std::vector<EntryPoint> entry_points;
    bool native_16_bits = false;
};

Program read_program(const Module& module, ShaderKind kind);

// A library function's name without its C++ decoration.
std::string_view unmangled(std::string_view name);

}  // namespace dragoman::dxil
