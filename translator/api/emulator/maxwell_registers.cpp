// What the registers of Maxwell's 3D engine say about its shaders. NVIDIA documents them as the class B197.
#include <bit>

#include "api/emulator/draw.hpp"

namespace dragoman::emulator {
namespace {

// Addresses in bytes, as the class lists its methods.
namespace method {
constexpr uint32_t early_depth = 0x210, tessellation = 0x320, stream_controls = 0x700, stream_output = 0x744;
constexpr uint32_t shading_passes = 0x754, target_formats = 0x810, depth_range = 0xd7c;
constexpr uint32_t front_polygon_mode = 0xdac, back_polygon_mode = 0xdb0, post_depth_coverage = 0xf1c;
constexpr uint32_t vertex_attributes = 0x1160, target_selection = 0x121c, shade_mode = 0x12d4;
constexpr uint32_t alpha_test = 0x12ec, alpha_reference = 0x1310, alpha_compare = 0x1314;
constexpr uint32_t saturate = 0x13a8, window_origin = 0x13ac, enabled_distances = 0x1510, point_size = 0x1518;
constexpr uint32_t two_sided = 0x1688, distance_operations = 0x1940, geometry_program = 0x2100;
constexpr uint32_t colour_clamp = 0x2600, texture_bank = 0x2608, stream_layouts = 0x2800;
}  // namespace method

class Engine {
public:
    explicit Engine(const uint32_t* registers) : registers_(registers) {}

    uint32_t operator[](uint32_t method) const { return registers_[method / 4]; }
    uint32_t is_on(uint32_t method) const { return (*this)[method] & 1; }
    float number(uint32_t method) const { return std::bit_cast<float>((*this)[method]); }

private:
    const uint32_t* registers_;
};

void decode_attributes(const Engine& engine, DragomanMaxwellState& state) {
    constexpr uint32_t sint = 3, uint = 4;
    for (uint32_t location = 0; location < 32; ++location) {
        const uint32_t attribute = engine[method::vertex_attributes + 4 * location];
        const uint32_t type = field(attribute, 27, 3);
        state.absent_inputs |= field(attribute, 6, 1) << location;
        state.sint_inputs |= uint32_t{type == sint} << location;
        state.uint_inputs |= uint32_t{type == uint} << location;
    }
}

Number number_of_target(uint32_t format) {
    // Each format of signed integers is followed by its unsigned twin.
    static constexpr std::array signed_formats{0xc1U, 0xc4U, 0xc8U, 0xccU, 0xd8U, 0xdcU, 0xe3U, 0xecU, 0xf0U, 0xf5U};
    constexpr uint32_t rgb10_a2_uint = 0xd2;
    if (std::ranges::binary_search(signed_formats, format)) return Number::sint;
    return format == rgb10_a2_uint || std::ranges::binary_search(signed_formats, format - 1) ? Number::uint
                                                                                             : Number::floating;
}

void decode_targets(const Engine& engine, DragomanMaxwellState& state) {
    const uint32_t selection = engine[method::target_selection];
    const uint32_t count = std::min(field(selection, 0, 4), 8U);
    state.colour_targets = std::max(count, 1U);
    for (uint32_t output = 0; output < count; ++output) {
        const uint32_t target = field(selection, 4 + 3 * output, 3);
        const Number number = number_of_target(engine[method::target_formats + 0x40 * target]);
        state.sint_outputs |= uint32_t{number == Number::sint} << output;
        state.uint_outputs |= uint32_t{number == Number::uint} << output;
    }
}

// Numbered as OpenGL's.
enum class Topology : uint32_t {
    points = 0,
    line_strip = 3,
    lines_adjacency = 10,
    triangles_adjacency = 12,
    patches = 14
};

DragomanPrimitive primitive_of(Topology topology) {
    using enum Topology;
    if (topology == points) return DRAGOMAN_PRIMITIVE_POINTS;
    if (topology <= line_strip) return DRAGOMAN_PRIMITIVE_LINES;
    if (topology < lines_adjacency || topology >= patches) return DRAGOMAN_PRIMITIVE_TRIANGLES;
    return topology < triangles_adjacency ? DRAGOMAN_PRIMITIVE_LINES_ADJACENCY : DRAGOMAN_PRIMITIVE_TRIANGLES_ADJACENCY;
}

void decode_primitives(const Engine& engine, Topology topology, DragomanMaxwellState& state) {
    constexpr uint32_t isolines = 0, as_points = 0x1b00;
    state.domain = field(engine[method::tessellation], 0, 2);
    state.spacing = field(engine[method::tessellation], 4, 2);
    state.tessellated = field(engine[method::tessellation], 8, 2);
    state.primitive = topology != Topology::patches ? primitive_of(topology)
                      : state.tessellated == 0      ? DRAGOMAN_PRIMITIVE_POINTS
                      : state.domain == isolines    ? DRAGOMAN_PRIMITIVE_LINES
                                                    : DRAGOMAN_PRIMITIVE_TRIANGLES;
    // The size is part of a variant's key, so it is left out where no point can be drawn.
    if (state.primitive == DRAGOMAN_PRIMITIVE_POINTS || engine.is_on(method::geometry_program) ||
        engine[method::front_polygon_mode] == as_points || engine[method::back_polygon_mode] == as_points)
        state.point_size = engine.number(method::point_size);
}

void decode_vertex_results(const Engine& engine, DragomanMaxwellState& state) {
    state.clip_distances = field(engine[method::enabled_distances], 0, 8);
    for (uint32_t i = 0; i < 8; ++i) state.cull_distances |= field(engine[method::distance_operations], 4 * i, 1) << i;
    state.clamps_colours = engine.is_on(method::colour_clamp);
    state.depth_minus_one_to_one = !engine.is_on(method::depth_range);
}

// A buffer's layout has a byte for each word: the number of an attribute's word, or 255 to skip one.
uint32_t decode_feedback(const Engine& engine, DragomanFeedback* entries) {
    constexpr uint32_t skipped = 255, most_words = DRAGOMAN_MAXWELL_FEEDBACK_ENTRIES / 4;
    uint32_t count = 0;
    for (uint32_t buffer = 0; buffer < 4; ++buffer) {
        const uint32_t control = method::stream_controls + 16 * buffer;
        const uint32_t stream = field(engine[control], 0, 2), words = engine[control + 4], stride = engine[control + 8];
        uint32_t before = skipped;
        for (uint32_t i = 0; i < std::min(words, most_words); ++i) {
            const uint32_t word = field(engine[method::stream_layouts + most_words * buffer + i], 8 * (i % 4), 8);
            // Whole vectors can be captured where they are, and need no other Location.
            const bool goes_on = std::exchange(before, word) + 1 == word && word % 4 != 0;
            if (word == skipped) continue;
            if (goes_on) {
                ++entries[count - 1].components;
            } else {
                entries[count++] = {4 * word, 1, buffer, 4 * i, stride, stream};
            }
        }
    }
    return count;
}

void decode_fragment(const Engine& engine, DragomanMaxwellState& state) {
    // These registers take both Direct3D's numbers and OpenGL's.
    constexpr uint32_t d3d_flat = 1, gl_flat = 0x1d00, d3d_never = 1, gl_never = 0x200;
    const uint32_t compare = engine[method::alpha_compare];
    state.flips_y = engine.is_on(method::window_origin);
    state.early_fragment_tests = engine.is_on(method::early_depth);
    state.post_depth_coverage = engine.is_on(method::post_depth_coverage);
    state.per_sample = field(engine[method::shading_passes], 0, 4) > 1;
    state.flat_colours = engine[method::shade_mode] == d3d_flat || engine[method::shade_mode] == gl_flat;
    state.two_sided = engine.is_on(method::two_sided);
    state.saturate = engine[method::saturate];
    state.alpha_test = engine.is_on(method::alpha_test);
    state.alpha_compare = compare - (compare >= gl_never ? gl_never : d3d_never);
    state.alpha_reference = engine.number(method::alpha_reference);
}

}  // namespace
}  // namespace dragoman::emulator

using namespace dragoman;
using namespace dragoman::emulator;

DragomanResult dragoman_read_maxwell_registers(const uint32_t* registers, uint32_t topology,
                                               DragomanMaxwellState* state, DragomanFeedback* feedback) {
    return as_result([&] {
        const Engine engine(&required(registers, "the list of registers"));
        const size_t size = adopt(state, "Maxwell's state").struct_size;
        DragomanMaxwellState read{.struct_size = size, .texture_bank = field(engine[method::texture_bank], 0, 5)};
        decode_attributes(engine, read);
        decode_targets(engine, read);
        decode_primitives(engine, Topology{topology}, read);
        decode_vertex_results(engine, read);
        decode_fragment(engine, read);
        if (engine.is_on(method::stream_output)) {
            read.feedback_count = decode_feedback(engine, &required(feedback, "the room for transform feedback"));
            read.feedback = feedback;
        }
        std::memcpy(state, &read, std::min(size, sizeof read));
        return DRAGOMAN_SUCCESS;
    });
}
