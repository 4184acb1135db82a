// Decides which varying each signature element is.
#include <algorithm>

#include "dxil/lift/lifter.hpp"

namespace dragoman::dxil {
namespace {

using ir::Builtin;

constexpr uint32_t most_distances = 8;

// How many rows the elements of one stream take.
uint32_t row_count(const std::vector<Element>& elements, uint32_t stream = 0) {
    uint32_t count = 0;
    for (const Element& element : elements)
        if (element.start_row != none && element.stream == stream)
            count = std::max(count, element.start_row + element.rows);
    return count;
}

// Vulkan cannot read these in a later stage before the rasterizer, so they also travel in their rows.
bool is_relayed(SystemValue value) {
    return value == SystemValue::layer || value == SystemValue::viewport || value == SystemValue::shading_rate;
}

// Vulkan wants one type in a row, and so in all the rows that arrays tie to it.
bool is_among_other_types(const Element& element, const std::vector<Element>& elements) {
    uint32_t first = element.start_row, end = first + element.rows;
    for (uint32_t known = 0; std::exchange(known, end - first) != end - first;)
        for (const Element& other : elements) {
            const bool is_varying = other.system_value == SystemValue::arbitrary || is_relayed(other.system_value);
            if (!is_varying || other.stream != element.stream || other.start_row >= end ||
                other.start_row + other.rows <= first)
                continue;
            if (number_of(other.type) != number_of(element.type)) return true;
            first = std::min(first, other.start_row);
            end = std::max(end, other.start_row + other.rows);
        }
    return false;
}

void set_interpolation(ir::Varying& varying, Interpolation mode) {
    using enum Interpolation;
    varying.interpolation = mode == constant || varying.number != Number::floating ? ir::Interpolation::flat
                            : mode == noperspective || mode == noperspective_centroid || mode == noperspective_sample
                                ? ir::Interpolation::linear
                                : ir::Interpolation::smooth;
    varying.sampling = mode == centroid || mode == noperspective_centroid ? ir::Sampling::centroid
                       : mode >= sample                                   ? ir::Sampling::sample
                                                                          : ir::Sampling::centre;
}

Builtin pixel_input(const Element& element) {
    switch (element.system_value) {
        case SystemValue::position: return Builtin::FragCoord;
        case SystemValue::layer: return Builtin::Layer;
        case SystemValue::viewport: return Builtin::ViewportIndex;
        case SystemValue::clip_distance: return Builtin::ClipDistance;
        case SystemValue::cull_distance: return Builtin::CullDistance;
        case SystemValue::primitive_id: return Builtin::PrimitiveId;
        case SystemValue::sample_index: return Builtin::SampleId;
        case SystemValue::is_front_face: return Builtin::FrontFacing;
        case SystemValue::shading_rate: return Builtin::ShadingRateKHR;
        case SystemValue::barycentrics: {
            ir::Varying weights;
            set_interpolation(weights, element.interpolation);
            return weights.interpolation == ir::Interpolation::linear ? Builtin::BaryCoordNoPerspKHR
                                                                      : Builtin::BaryCoordKHR;
        }
        default: return Builtin::none;
    }
}

Builtin pixel_output(SystemValue value) {
    if (value >= SystemValue::depth && value <= SystemValue::depth_greater_equal) return Builtin::FragDepth;
    if (value == SystemValue::coverage) return Builtin::SampleMask;
    return value == SystemValue::stencil_ref ? Builtin::FragStencilRefEXT : Builtin::none;
}

}  // namespace

bool Signatures::is_output(Side side) const {
    return side == Side::output || (side == Side::patch && l_.entry.kind != ShaderKind::domain);
}

// The length of the outer array, or 0.
uint32_t Signatures::vertices(Side side) const {
    const EntryPoint& entry = l_.entry;
    if (entry.kind == ShaderKind::mesh)
        return std::max(side == Side::patch ? entry.output_primitives : entry.output_vertices, 1U);
    if (side == Side::output) return entry.kind == ShaderKind::hull ? std::max(entry.output_vertices, 1U) : 0;
    const bool arrayed = entry.kind >= ShaderKind::geometry && entry.kind <= ShaderKind::domain;
    return side == Side::input && arrayed ? std::max(entry.input_vertices, 1U) : 0;
}

Builtin Signatures::builtin_of(Side side, const Element& element) const {
    const ShaderKind kind = l_.entry.kind;
    const SystemValue value = element.system_value;
    if (kind == ShaderKind::pixel) return side == Side::input ? pixel_input(element) : pixel_output(value);
    if (kind == ShaderKind::vertex && side == Side::input)
        return value == SystemValue::vertex_id     ? Builtin::VertexIndex
               : value == SystemValue::instance_id ? Builtin::InstanceIndex
                                                   : Builtin::none;
    if (side == Side::patch && kind != ShaderKind::mesh)
        return value == SystemValue::tess_factor          ? Builtin::TessLevelOuter
               : value == SystemValue::inside_tess_factor ? Builtin::TessLevelInner
                                                          : Builtin::none;
    if (element.stream != 0) return Builtin::none;
    if (side != Side::patch) {
        if (value == SystemValue::position) return Builtin::Position;
        if (value == SystemValue::clip_distance) return Builtin::ClipDistance;
        if (value == SystemValue::cull_distance) return Builtin::CullDistance;
    }
    if (side == Side::input || kind == ShaderKind::hull || (kind == ShaderKind::mesh && side != Side::patch))
        return Builtin::none;
    const bool makes_primitives = kind == ShaderKind::geometry || kind == ShaderKind::mesh;
    switch (value) {
        case SystemValue::layer: return Builtin::Layer;
        case SystemValue::viewport: return Builtin::ViewportIndex;
        case SystemValue::shading_rate:
            if (kind == ShaderKind::domain) fail("Vulkan takes no shading rate from a domain shader");
            return Builtin::PrimitiveShadingRateKHR;
        case SystemValue::primitive_id: return makes_primitives ? Builtin::PrimitiveId : Builtin::none;
        case SystemValue::cull_primitive: return kind == ShaderKind::mesh ? Builtin::CullPrimitiveEXT : Builtin::none;
        case SystemValue::is_front_face: fail("Vulkan takes no SV_IsFrontFace from a shader");
        default: return Builtin::none;
    }
}

ir::Varying Signatures::user_varying(Side side, const std::vector<Element>& elements, const Element& element) const {
    const EntryPoint& entry = l_.entry;
    const bool is_pixel = entry.kind == ShaderKind::pixel;
    if (element.start_row == none) fail("the element {} has no place in its signature", printable(element.semantic));
    ir::Varying varying{.output = is_output(side),
                        .location = element.start_row,
                        .component = element.start_column,
                        .number = number_of(element.type),
                        .type = ir::vector_of(b32, element.columns),
                        .elements = element.rows > 1 ? element.rows : 0,
                        .vertices = vertices(side),
                        .patch = side == Side::patch && entry.kind != ShaderKind::mesh,
                        .per_primitive = side == Side::patch && entry.kind == ShaderKind::mesh,
                        .stream = element.stream};
    varying.always = varying.output && !is_pixel;
    if (side == Side::patch)
        varying.location += row_count(entry.kind == ShaderKind::domain ? entry.inputs : entry.outputs);
    for (uint32_t stream = 0; stream < element.stream; ++stream) varying.location += row_count(elements, stream);

    const bool is_between_stages =
        is_pixel ? side == Side::input : entry.kind != ShaderKind::vertex || side == Side::output;
    if (is_between_stages && is_among_other_types(element, elements)) varying.number = Number::uint;

    if (is_pixel && side == Side::input) {
        set_interpolation(varying, element.interpolation);
        for (uint32_t row = 0; row < element.rows; ++row)
            if (l_.plan.rows_by_vertex[element.start_row + row]) varying.vertices = 3;
    } else if (is_pixel && l_.shader.settings.dual_source_blending) {
        if (element.rows > 1) fail("dual-source blending needs each target as an element of its own");
        varying.blend_index = std::exchange(varying.location, 0);
    }
    for (const Settings::Varying& moved : varying.output ? l_.shader.settings.outputs : l_.shader.settings.inputs) {
        const std::optional<uint32_t> row = row_named(element, moved.semantic);
        if (!row) continue;
        const uint32_t columns = std::max(element.columns, moved.components);
        if (moved.location.value_or(*row) < *row || moved.component.value_or(varying.component) + columns > 4)
            fail("{} does not fit where the state puts it", printable(moved.semantic));
        if (moved.location) varying.location = *moved.location - *row;
        varying.component = moved.component.value_or(varying.component);
        varying.type = ir::vector_of(b32, columns);
        varying.number = moved.number.value_or(varying.number);
        varying.per_primitive |= is_pixel && side == Side::input && moved.per_primitive;
    }
    return varying;
}

// Vulkan's validator allows no Component on an array for each vertex, and a stage cannot know whether the next has
// that.
void Signatures::declare_user_varying(ir::Varying varying, Port& port) {
    port.is_split = varying.elements != 0 && varying.component != 0 && !varying.patch;
    const uint32_t count = port.is_split ? std::exchange(varying.elements, 0) : 1;
    port.varying = size32(l_.b.program.varyings);
    for (uint32_t row = 0; row < count; ++row, ++varying.location) l_.b.program.add(varying);
}

std::vector<Semantic> Signatures::semantics() const {
    std::vector<Semantic> all;
    for (const std::vector<Port>& ports : ports_)
        for (const Port& port : ports) {
            if (port.varying == none || l_.b.program.varyings[port.varying].builtin != Builtin::none) continue;
            const ir::Varying& varying = l_.b.program.varyings[port.varying];
            std::string name(port.element->semantic);
            std::ranges::transform(name, name.begin(), capital);
            for (uint32_t row = 0; row < port.element->rows; ++row)
                all.push_back({name + std::to_string(port.element->semantic_index + row), varying.location + row,
                               varying.component, ir::components(varying.type), varying.number, varying.output,
                               varying.patch, varying.per_primitive});
        }
    return all;
}

void Signatures::declare_builtin(Side side, Builtin which, Port& port) {
    ir::Program& program = l_.b.program;
    const Element& element = *port.element;
    const size_t known = program.varyings.size();
    port.varying = program.builtin(which, is_output(side));
    ir::Varying& varying = program.varyings[port.varying];
    const uint32_t count = element.rows * element.columns;
    varying.vertices = vertices(side);
    varying.per_primitive = side == Side::patch && l_.entry.kind == ShaderKind::mesh;
    if (which == Builtin::ClipDistance || which == Builtin::CullDistance) {
        port.first = program.varyings.size() > known ? 0 : varying.elements;
        varying.elements = port.first + count;
        varying.always = varying.output;
        if (varying.elements > most_distances) fail("there are more than {} clip or cull distances", most_distances);
    } else if (varying.elements != 0) {
        port.first = 0;
    }
    if (varying.elements != 0 ? count > varying.elements : element.rows > 1 || count > ir::components(varying.type))
        fail("the element {} is larger than its system value", printable(element.semantic));
    if (element.system_value == SystemValue::barycentrics) {
        set_interpolation(varying, element.interpolation);
        varying.interpolation = ir::Interpolation::smooth;
    }
    if (element.system_value == SystemValue::depth_less_equal) program.modes.depth = ir::DepthPromise::less;
    if (element.system_value == SystemValue::depth_greater_equal) program.modes.depth = ir::DepthPromise::greater;
}

void Signatures::declare(Side side, const std::vector<Element>& elements) {
    ir::Program& program = l_.b.program;
    const ShaderKind kind = l_.entry.kind;
    std::vector<Port>& ports = ports_[static_cast<size_t>(side)];
    ports.resize(elements.size());
    for (size_t id = 0; id < elements.size(); ++id) {
        const Element& element = elements[id];
        Port& port = ports[id];
        port.element = &element;
        if (kind == ShaderKind::pixel && side == Side::input)
            program.modes.per_sample |=
                element.system_value == SystemValue::sample_index || element.interpolation >= Interpolation::sample;
        if (const Builtin which = builtin_of(side, element); which != Builtin::none) {
            declare_builtin(side, which, port);
            if (is_relayed(element.system_value) && (kind == ShaderKind::vertex || kind == ShaderKind::domain))
                port.mirrors.push_back({program.add(user_varying(side, elements, element)), 0, 0});
        } else if (element.start_row != none) {
            const ir::Varying varying = user_varying(side, elements, element);
            if (varying.blend_index <= 1) declare_user_varying(varying, port);
        }
    }
}

// Vulkan captures whole variables, each once. For anything else there is a copy, at a location that is free.
void Signatures::capture(const Settings::Capture& capture, uint32_t& free_location) {
    ir::Program& program = l_.b.program;
    for (Port& port : ports_[static_cast<size_t>(Side::output)]) {
        const Element& element = *port.element;
        const std::optional<uint32_t> row = row_named(element, capture.semantic);
        if (!row || element.stream != capture.stream || port.varying == none) continue;
        const uint32_t count = capture.components != 0 ? capture.components : element.columns - capture.component;
        if (capture.component >= element.columns || capture.component + count > element.columns ||
            capture.offset + 4 * count > capture.stride)
            fail("the stream output of {} does not fit the element or the stride", printable(capture.semantic));
        for (const ir::Varying& other : program.varyings) {
            if (!other.feedback || other.feedback->buffer != capture.buffer) continue;
            if (other.feedback->stride != capture.stride || other.stream != capture.stream ||
                (capture.offset < other.feedback->offset + 4 * ir::components(other.type) &&
                 other.feedback->offset < capture.offset + 4 * count))
                fail("the stream outputs to buffer {} overlap, or differ in stride or stream", capture.buffer);
        }
        uint32_t varying = port.varying;
        if (const ir::Varying& own = program.varyings[varying];
            own.feedback || own.elements != 0 || port.is_split || own.type != ir::vector_of(b32, count)) {
            varying = program.add(ir::Varying{.output = true,
                                              .location = free_location++,
                                              .number = number_of(element.type),
                                              .type = ir::vector_of(b32, count),
                                              .stream = element.stream});
            port.mirrors.push_back({varying, *row, capture.component});
        }
        program.varyings[varying].always = true;
        program.varyings[varying].feedback = {capture.buffer, capture.offset, capture.stride};
        return;
    }
    fail("the stream output names {}, which the shader does not have", printable(capture.semantic));
}

void Signatures::check_overlaps() const {
    std::array<std::array<uint8_t, 1024>, 2> taken{};
    for (const ir::Varying& varying : l_.b.program.varyings) {
        if (varying.builtin != Builtin::none) continue;
        const auto columns = static_cast<uint8_t>(low_mask(ir::components(varying.type))
                                                  << (varying.component + 4 * varying.blend_index));
        for (uint32_t row = 0; row < std::max(varying.elements, 1U); ++row) {
            const uint32_t location = varying.location + row;
            if (location >= taken[0].size() || taken[varying.output][location] & columns)
                fail("two {} meet at location {}", varying.output ? "outputs" : "inputs", location);
            taken[varying.output][location] |= columns;
        }
    }
}

void Signatures::declare() {
    const EntryPoint& entry = l_.entry;
    const bool has_inputs = entry.kind <= ShaderKind::domain;
    if (!has_inputs && entry.kind != ShaderKind::mesh) return;
    l_.b.program.varyings.reserve(entry.inputs.size() + entry.outputs.size() + entry.patch.size() + 4);
    if (has_inputs) declare(Side::input, entry.inputs);
    declare(Side::output, entry.outputs);
    if (entry.kind >= ShaderKind::hull) declare(Side::patch, entry.patch);

    const std::vector<Settings::Capture>& captures = l_.shader.settings.stream_output;
    if (!captures.empty()) {
        if (entry.kind != ShaderKind::vertex && entry.kind != ShaderKind::domain && entry.kind != ShaderKind::geometry)
            fail("only a vertex, domain or geometry shader has stream output");
        uint32_t free_location = 0;
        for (const ir::Varying& varying : l_.b.program.varyings)
            if (varying.output && varying.builtin == Builtin::none)
                free_location = std::max(free_location, varying.location + std::max(varying.elements, 1U));
        for (const Settings::Capture& each : captures) capture(each, free_location);
    }
    check_overlaps();
}

}  // namespace dragoman::dxil
