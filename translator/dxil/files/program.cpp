#include "dxil/files/program.hpp"

#include <algorithm>
#include <bit>

namespace dragoman::dxil {
namespace {

enum : uint32_t {
    tag_flags = 0,
    tag_geometry = 1,
    tag_domain = 2,
    tag_hull = 3,
    tag_threads = 4,
    tag_kind = 8,
    tag_mesh = 9,
    tag_amplification = 10,
    tag_wave_size = 11,
    tag_wave_range = 23
};
constexpr unsigned early_depth_flag = 3;
constexpr unsigned native_16_bits_flag = 23;
constexpr uint32_t most_rows = 32;
constexpr uint32_t most_elements = 512;  // four streams of 32 rows of four
constexpr uint32_t most_tags = 64;
constexpr uint32_t most_entry_points = 4096;
constexpr uint32_t most_ranges = 4096;

// A piece of metadata, which may be null. A null list is an empty one.
class Item {
public:
    Item(const Module& module, uint32_t index) : module_(module), index_(index) {}

    explicit operator bool() const { return index_ != none; }

    uint32_t size(uint32_t most, std::string_view what) const {
        const uint32_t count = index_ == none ? 0 : as(Metadata::Kind::node).count;
        if (count > most) fail("the shader has {} {}, and the limit is {}", count, what, most);
        return count;
    }

    Item operator[](uint32_t position) const {
        const Run run = as(Metadata::Kind::node);
        if (position >= run.count) malformed();
        return {module_, module_.list(run)[position]};
    }

    std::string_view text() const { return module_.text(as(Metadata::Kind::text)); }
    const Value& value() const { return module_.values[as(Metadata::Kind::value).first]; }

    uint64_t bits() const {
        if (value().kind != Value::Kind::number) malformed();
        return value().bits;
    }
    uint32_t number() const { return static_cast<uint32_t>(bits()); }

    template <class T>
    T within(T least, T most, std::string_view what) const {
        if (bits() < static_cast<uint64_t>(least) || bits() > static_cast<uint64_t>(most))
            fail("the metadata gives {} as {}, which is out of range", what, bits());
        return static_cast<T>(bits());
    }

    uint32_t function() const {
        if (value().kind != Value::Kind::function || module_.functions[value().index].kind != Function::Kind::defined)
            malformed();
        return value().index;
    }

    // In a list of tags and values.
    Item tagged(uint32_t tag) const {
        for (uint32_t at = 0, count = size(most_tags, "tags"); at < count; at += 2)
            if ((*this)[at].number() == tag) return (*this)[at + 1];
        return {module_, none};
    }

private:
    [[noreturn]] static void malformed() { fail("the metadata does not have the form that DXIL gives it"); }

    Run as(Metadata::Kind kind) const {
        if (index_ == none || module_.metadata[index_].kind != kind) malformed();
        return module_.metadata[index_].run;
    }

    const Module& module_;
    uint32_t index_;
};

std::vector<Element> read_signature(const Item& list) {
    std::vector<Element> elements(list.size(most_elements, "elements in a signature"));
    for (uint32_t id = 0; id < elements.size(); ++id) {
        const Item item = list[id];
        Element& element = elements[id];
        item[0].within(id, id, "an element's id");
        element.semantic = item[1].text();
        element.type = item[2].within(ComponentType::i1, ComponentType::last, "an element's type");
        element.system_value = item[3].within(SystemValue::arbitrary, SystemValue::start_instance, "a system value");
        element.semantic_index = item[4][0].number();
        element.interpolation =
            item[5].within(Interpolation::undefined, Interpolation::noperspective_sample, "an interpolation");
        element.rows = item[6].within(1U, most_rows, "an element's rows");
        element.columns = item[7].within(1U, 4U, "an element's columns");
        element.start_row = item[8].number();
        if (element.start_row != none) {
            item[8].within(0U, most_rows - element.rows, "an element's row");
            element.start_column = item[9].within(0U, 4 - element.columns, "an element's column");
        }
        if (const Item stream = item[10].tagged(0)) element.stream = stream.within(0U, 3U, "a stream");
    }
    return elements;
}

Range read_range(const Module& module, const Item& item, ResourceClass kind) {
    Range range{.type = {.kind = kind},
                .name = module.vendor.empty() ? "" : item[2].text(),
                .id = item[0].number(),
                .space = item[3].number(),
                .first = item[4].number(),
                .count = item[5].within(1U, none, "a range's size")};
    if (item[1]) {
        const Value* symbol = &item[1].value();
        if (symbol->kind == Value::Kind::expression && module.expressions[symbol->index].code == Code::cast)
            symbol = &module.values[module.list(module.expressions[symbol->index].operands)[0]];
        if (symbol->kind == Value::Kind::global) range.global = symbol->index;
    }
    ResourceType& type = range.type;
    if (kind == ResourceClass::sampler) {
        type.shape = Shape::sampler;
    } else if (kind == ResourceClass::constants) {
        type.shape = Shape::constant_buffer;
        type.size = item[6].number();
    } else {
        const bool writable = kind == ResourceClass::uav;
        type.shape = item[6].within(Shape::texture_1d, Shape::feedback_2d_array, "a resource's shape");
        type.coherent = writable && item[7].number();
        type.ordered = writable && item[9].number();
        const Item tags = item[writable ? 10 : 8];
        if (const Item component = tags.tagged(0); component && type.shape <= Shape::typed_buffer)
            type.component = component.within(ComponentType::i1, ComponentType::last, "a resource's type");
        if (const Item wide = tags.tagged(3)) type.has_wide_atomics = wide.number() != 0;
        if (const Item stride = tags.tagged(1)) type.size = stride.number();
    }
    return range;
}

void read_threads(const Item& list, EntryPoint& entry) {
    for (uint32_t axis = 0; axis < 3; ++axis) entry.threads[axis] = list[axis].within(1U, 1024U, "a group's size");
}

// A range has the least, the most and the preferred size, each of the last two 0 if it is not given.
void read_wave_size(const Item& properties, EntryPoint& entry) {
    const Item range = properties.tagged(tag_wave_range);
    const Item sizes = range ? range : properties.tagged(tag_wave_size);
    if (!sizes) return;
    for (uint32_t i = 0; i < (range ? 3 : 1); ++i) {
        const uint32_t size = entry.wave_sizes[i] = sizes[i].within(i == 0 ? 4U : 0U, 128U, "a wave size");
        if (size != 0 && (!std::has_single_bit(size) || size < entry.wave_sizes[0]))
            fail("a wave size is {}, which is no power of two or is below the least", size);
    }
    if (entry.wave_sizes[1] == 0) entry.wave_sizes[1] = entry.wave_sizes[0];
}

void read_geometry(const Item& state, EntryPoint& entry) {
    constexpr uint32_t vertices[] = {0, 1, 2, 3, 0, 0, 4, 6};
    entry.input_vertices = vertices[state[0].within(1U, 7U, "the input primitive (Vulkan has no patches here)")];
    if (entry.input_vertices == 0) fail("the geometry shader's input primitive is unknown");
    entry.output_vertices = std::max(state[1].within(0U, 1024U, "the most vertices"), 1U);
    entry.primitive_vertices = state[3].within(0U, 5U, "the output topology") / 2 + 1;
    entry.instances = state[4].within(1U, 32U, "the number of instances");
}

void read_hull(const Item& state, EntryPoint& entry) {
    entry.patch_function = state[0].function();
    entry.input_vertices = state[1].within(0U, 32U, "the input control points");
    entry.output_vertices = state[2].within(0U, 32U, "the output control points");
    entry.domain = state[3].within(Domain::isolines, Domain::quads, "the domain");
    entry.partitioning = state[4].within(Partitioning::integer, Partitioning::fractional_even, "the partitioning");
    entry.tessellator_output =
        state[5].within(TessellatorOutput::points, TessellatorOutput::triangles_ccw, "the output topology");
    entry.max_tess_factor = std::bit_cast<float>(state[6].number());
}

void read_properties(const Item& properties, EntryPoint& entry) {
    if (const Item flags = properties.tagged(tag_flags)) entry.early_depth = field(flags.bits(), early_depth_flag, 1);
    switch (entry.kind) {
        case ShaderKind::compute:
            read_wave_size(properties, entry);
            return read_threads(properties.tagged(tag_threads), entry);
        case ShaderKind::geometry: return read_geometry(properties.tagged(tag_geometry), entry);
        case ShaderKind::hull: return read_hull(properties.tagged(tag_hull), entry);
        case ShaderKind::domain: {
            const Item state = properties.tagged(tag_domain);
            entry.domain = state[0].within(Domain::isolines, Domain::quads, "the domain");
            entry.input_vertices = state[1].within(0U, 32U, "the input control points");
            return;
        }
        case ShaderKind::mesh: {
            const Item state = properties.tagged(tag_mesh);
            read_threads(state[0], entry);
            entry.output_vertices = state[1].within(0U, 256U, "the most vertices");
            entry.output_primitives = state[2].within(0U, 256U, "the most primitives");
            entry.primitive_vertices = state[3].within(1U, 2U, "the output topology") + 1;
            return;
        }
        case ShaderKind::amplification: return read_threads(properties.tagged(tag_amplification)[0], entry);
        case ShaderKind::library: fail("an entry point of a library lacks its kind");
        default: return;
    }
}

}  // namespace

ResourceType ResourceType::from_properties(uint32_t first, uint32_t second) {
    ResourceType type{.kind = field(first, 12, 1) ? ResourceClass::uav : ResourceClass::srv,
                      .shape = static_cast<Shape>(field(first, 0, 8)),
                      .coherent = field(first, 14, 1) != 0,
                      .ordered = field(first, 13, 1) != 0};
    if (type.shape == Shape::unknown || type.shape > Shape::feedback_2d_array) fail("the resource's shape is unknown");
    if (type.shape == Shape::sampler) type.kind = ResourceClass::sampler;
    if (type.shape == Shape::constant_buffer) type.kind = ResourceClass::constants;
    if (type.shape == Shape::constant_buffer || type.shape == Shape::structured_buffer) type.size = second;
    if (type.shape <= Shape::typed_buffer) type.component = static_cast<ComponentType>(field(second, 0, 8));
    type.has_one_component = type.shape <= Shape::typed_buffer && field(second, 8, 8) == 1;
    return type;
}

std::string_view unmangled(std::string_view name) {
    return name.starts_with("\1?") ? name.substr(2, name.find('@') - 2) : name;
}

Program read_program(const Module& module, ShaderKind kind) {
    Program program;
    if (module.resources.count > 0) {
        const Item lists(module, module.list(module.resources)[0]);
        program.ranges.reserve(16);
        for (uint32_t which = 0; which < 4; ++which) {
            const Item list = lists[which];
            for (uint32_t i = 0, count = list.size(most_ranges, "resources of one class"); i < count; ++i)
                program.ranges.push_back(read_range(module, list[i], static_cast<ResourceClass>(which)));
        }
    }
    if (module.entry_points.count > most_entry_points) fail("there are more than {} entry points", most_entry_points);
    const bool library = kind == ShaderKind::library;
    for (const uint32_t node : module.list(module.entry_points)) {
        const Item item(module, node);
        if (const Item flags = item[4].tagged(tag_flags))
            program.native_16_bits |= field(flags.bits(), native_16_bits_flag, 1) != 0;
        // A library's first entry speaks for the module; a hull shader may pass its control points through.
        if (!item[0] && kind != ShaderKind::hull) continue;
        EntryPoint& entry = program.entry_points.emplace_back();
        entry.name = library ? unmangled(item[1].text()) : "main";
        entry.kind = library ? shader_kind(item[4].tagged(tag_kind).number()) : kind;
        if (item[0]) entry.function = item[0].function();
        try {
            if (const Item signatures = item[2]) {
                entry.inputs = read_signature(signatures[0]);
                entry.outputs = read_signature(signatures[1]);
                entry.patch = read_signature(signatures[2]);
            }
            read_properties(item[4], entry);
        } catch (const Error& error) {
            entry.refusal = error;
        }
    }
    if (program.entry_points.empty()) fail("the module has no entry point");
    if (!library && program.entry_points.size() > 1) fail("only a library may have several entry points");
    return program;
}

}  // namespace dragoman::dxil
