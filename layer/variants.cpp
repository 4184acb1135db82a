#include "variants.hpp"

#include <algorithm>
#include <set>

#include "shaders.hpp"
#include "state/pipeline.hpp"

namespace dragoman {
namespace {

constexpr VkFlags tessellation_stages =
    VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;

bool is_maxwell(const CachedShader& shader) { return shader.translation.isa == Isa::maxwell; }

Primitive primitive_of(VkPrimitiveTopology topology) {
    switch (topology) {
        case VK_PRIMITIVE_TOPOLOGY_POINT_LIST: return Primitive::points;
        case VK_PRIMITIVE_TOPOLOGY_LINE_LIST:
        case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP: return Primitive::lines;
        case VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY:
        case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY: return Primitive::lines_adjacency;
        case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY:
        case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY: return Primitive::triangles_adjacency;
        default: return Primitive::triangles;
    }
}

Primitive primitive_of(OutputPrimitive primitive) {
    return std::array{Primitive::triangles, Primitive::lines, Primitive::points}[static_cast<size_t>(primitive)];
}

// SPIR-V is read only where it is the application's or a replacement.
OutputPrimitive output_primitive(const StageCode& code) {
    if (code.variant && !code.variant->replaced)
        return find_entry(*code.variant, code.stage, code.entry)->output_primitive;
    if (code.variant) return read_output_primitive(code.variant->translation.spirv, code.stage, code.entry);
    return code.own ? read_output_primitive(*code.own->words, code.stage, code.entry) : OutputPrimitive::triangles;
}

Varyings varyings_of(const StageCode& code, bool outputs) {
    if (code.own) return read_varyings(*code.own, outputs);
    if (!code.variant) fail("the stage beside it was made without its SPIR-V, so its varyings are not known");
    if (code.variant->replaced)
        return read_varyings({{code.variant, &code.variant->translation.spirv}, code.stage, code.entry}, outputs);
    const Reflection* const entry = find_entry(*code.variant, code.stage, code.entry);
    return Varyings{outputs ? entry->outputs : entry->inputs};
}

std::optional<Varyings> varyings_of(const std::optional<Formats>& formats) {
    if (!formats) return {};
    Varyings varyings;
    for (uint32_t location = 0; location < 64; ++location) {
        const auto in = [&](uint64_t mask) { return field(mask, location, 1) != 0; };
        const Number number = in(formats->uint) ? Number::uint : in(formats->sint) ? Number::sint : Number::floating;
        if (in(formats->present)) varyings.list.push_back({location, 0, 4, number});
        if (in(formats->wide)) varyings.not_32_bits.push_back(location);
    }
    return varyings;
}

// The numeric types that the other side has, at the Locations where ours differ.
std::map<uint32_t, Number> other_numbers(std::span<const Reflection::Location> ours, const Varyings& theirs) {
    std::map<uint32_t, Number> types;
    for (const Reflection::Location& at : ours) {
        if (std::ranges::count(theirs.not_32_bits, at.location) != 0)
            fail("it has 32-bit values at Location {}, where the pipeline has 16 or 64 bits", at.location);
        const auto other = std::ranges::find(theirs.list, at.location, &Reflection::Location::location);
        if (other != theirs.list.end() && other->number != at.number) types[at.location] = other->number;
    }
    return types;
}

// The guest's own, as 4 * Location + Component, with whether it is a patch's.
std::set<std::pair<uint32_t, bool>> components_of(std::span<const Reflection::Location> locations) {
    std::set<std::pair<uint32_t, bool>> components;
    for (const Reflection::Location& at : locations) {
        if (at.is_spare) continue;
        for (uint32_t index = 0; index < at.components; ++index)
            components.emplace(4 * at.location + at.component + index, at.patch);
    }
    return components;
}

std::set<uint32_t> unwritten(std::span<const Reflection::Location> read, const Varyings& before) {
    const auto written = components_of(before.list);
    std::set<uint32_t> missing;
    for (const auto& component : components_of(read))
        if (!written.contains(component)) missing.insert(component.first);
    return missing;
}

// A Maxwell fragment shader declares a Location in pieces if it interpolates them in different ways. Each piece then
// needs an output of its own, at a Location that neither stage uses.
std::vector<Interface::Copy> copies(const StageCode* writer, const StageCode* reader) {
    if (!writer || !reader || reader->stage != VK_SHADER_STAGE_FRAGMENT_BIT) return {};
    if (!writer->adapts() || !reader->adapts() || !is_maxwell(*reader->guest)) return {};
    const auto& outputs = find_entry(*writer->guest, writer->stage, writer->entry)->outputs;
    const auto& inputs = find_entry(*reader->guest, reader->stage, reader->entry)->inputs;
    const auto count_at = [](const auto& varyings, uint32_t location) {
        return std::ranges::count(varyings, location, &Reflection::Location::location);
    };
    std::vector<Interface::Copy> list;
    uint32_t free = 0;
    for (const Reflection::Location& input : inputs) {
        const auto output = std::ranges::find(outputs, input.location, &Reflection::Location::location);
        if (input.components == 4 || input.is_spare || output == outputs.end() || output->is_spare) continue;
        if (count_at(inputs, input.location) == 1 && input.component == output->component &&
            input.components == output->components)
            continue;
        while (count_at(inputs, free) + count_at(outputs, free) != 0) ++free;
        if (free >= 32)
            fail("no Location is free for the parts of {}, which are interpolated in different ways", input.location);
        list.push_back({4 * input.location + input.component, input.components, free++});
    }
    return list;
}

// Of two stages that both adapt, the later one does.
Interface interface_for(const StageCode& code, const StageCode* before, const StageCode* after,
                        const FixedState& fixed) {
    const Reflection& ours = *find_entry(*code.guest, code.stage, code.entry);
    std::optional<Varyings> writer;
    std::optional<Varyings> reader;
    if (code.stage == VK_SHADER_STAGE_VERTEX_BIT) writer = varyings_of(fixed.attributes);
    if (before) writer = varyings_of(*before, true);
    if (code.stage == VK_SHADER_STAGE_FRAGMENT_BIT) reader = varyings_of(fixed.colours);
    if (after && !after->adapts()) reader = varyings_of(*after, false);

    Interface interface;
    if (writer) interface.inputs = other_numbers(ours.inputs, *writer);
    if (writer) interface.unwritten = unwritten(ours.inputs, *writer);
    if (reader) interface.outputs = other_numbers(ours.outputs, *reader);
    interface.copies = code.stage == VK_SHADER_STAGE_FRAGMENT_BIT ? copies(before, &code) : copies(&code, after);
    if (!interface.empty() && code.guest->input.has("interface"))
        fail("its state's \"interface\" lacks {}", to_json(interface));
    return interface;
}

// Direct3D links a mesh shader by semantic, and the others by row. The later stage need not declare all that is
// in a row, so its type and its width may differ too.
std::vector<Semantic> linked_inputs(const StageCode& code, const StageCode& before) {
    if (!code.is_linked_by_semantics() || !before.variant || before.variant->replaced) return {};
    const auto& theirs = find_entry(*before.variant, before.stage, before.entry)->direct3d.semantics;
    const bool is_by_name = before.stage == VK_SHADER_STAGE_MESH_BIT_EXT;
    std::vector<Semantic> linked;
    for (const Semantic& input : find_entry(*code.guest, code.stage, code.entry)->direct3d.semantics) {
        const auto is_there = [&](const Semantic& other) {
            return other.location == input.location && other.component == input.component;
        };
        const auto output = std::ranges::find_if(theirs, [&](const Semantic& other) {
            return other.output && (is_by_name ? other.name == input.name : is_there(other));
        });
        if (input.output || input.patch || output == theirs.end()) continue;
        const bool is_alike = output->number == input.number && output->components <= input.components &&
                              output->per_primitive == input.per_primitive;
        if (is_there(*output) && is_alike) continue;
        linked.emplace_back(*output).name = input.name;
    }
    return linked;
}

// In the order in which they run.
std::vector<StageCode*> in_order(std::span<StageCode> stages) {
    std::vector<StageCode*> order;
    for (StageCode& code : stages) order.push_back(&code);
    std::ranges::sort(order, {}, [](const StageCode* code) {
        return code->stage == VK_SHADER_STAGE_FRAGMENT_BIT ? VK_SHADER_STAGE_ALL : code->stage;
    });
    return order;
}

// Either tessellation stage may declare it.
OutputPrimitive tessellated_primitive(std::span<const StageCode> stages) {
    auto primitive = OutputPrimitive::triangles;
    for (const StageCode& code : stages)
        if (code.stage & tessellation_stages) primitive = std::max(primitive, output_primitive(code));
    return primitive;
}

// For the last stage before rasterization.
bool needs_point_size(const Device& device, const StageCode& last, std::span<const StageCode> stages,
                      const FixedState& fixed) {
    if (last.stage == VK_SHADER_STAGE_VERTEX_BIT)
        return last.guest &&
               (fixed.may_fill_with_points || fixed.has_dynamic_topology ||
                fixed.topology.value_or(VK_PRIMITIVE_TOPOLOGY_POINT_LIST) == VK_PRIMITIVE_TOPOLOGY_POINT_LIST);
    const bool is_geometry = last.stage == VK_SHADER_STAGE_GEOMETRY_BIT;
    if (!is_geometry && last.stage != VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT) return false;
    const bool must_write = last.guest
                                ? device.pipeline_target.host().has(Feature::shaderTessellationAndGeometryPointSize)
                                : last.own && device.facts.must_size_points;
    return must_write &&
           (fixed.may_fill_with_points ||
            (is_geometry ? output_primitive(last) : tessellated_primitive(stages)) == OutputPrimitive::points);
}

}  // namespace

// DXIL states its own types, primitives and defaults.
bool StageCode::adapts() const {
    return guest && !guest->replaced && stage & VK_SHADER_STAGE_ALL_GRAPHICS && guest->translation.isa != Isa::dxil;
}

bool StageCode::is_linked_by_semantics() const {
    if (!guest || guest->replaced || stage == VK_SHADER_STAGE_VERTEX_BIT || guest->input.has("inputs")) return false;
    return std::ranges::count(find_entry(*guest, stage, entry)->direct3d.semantics, false, &Semantic::output) != 0;
}

StageCode make_stage_code(Device& device, const Target& target, const Code& code, VkShaderStageFlagBits stage,
                          const char* entry, const VkSpecializationInfo* constants) {
    StageCode made{stage, entry ? entry : ""};
    if (code.guest) made.guest = made.variant = with_entry(device, target, code.guest, stage, made.entry);
    if (code.own) made.own = {code.own, stage, made.entry, read_specialization(constants)};
    return made;
}

bool depends_on_attributes(const StageCode& code, const FixedState& fixed) {
    return fixed.has_dynamic_attributes && code.stage == VK_SHADER_STAGE_VERTEX_BIT && code.adapts() &&
           !find_entry(*code.guest, code.stage, code.entry)->inputs.empty();
}

bool depends_on_topology(const StageCode& code, const FixedState& fixed) {
    return fixed.has_dynamic_topology && code.stage == VK_SHADER_STAGE_GEOMETRY_BIT &&
           !(fixed.stages & tessellation_stages) && code.adapts() && !code.guest->input.has("primitive");
}

void choose_variants(Device& device, const Target& target, std::span<StageCode> stages, const FixedState& fixed) {
    const std::vector<StageCode*> order = in_order(stages);
    for (size_t index = 0; index < order.size(); ++index) {
        StageCode& code = *order[index];
        const StageCode* const before = index > 0 ? order[index - 1] : nullptr;
        const StageCode* const after = index + 1 < order.size() ? order[index + 1] : nullptr;
        const auto adapted = [&] {
            // GCN's vertex shaders always write a point size.
            PipelineState state{.interface = interface_for(code, before, after, fixed),
                                .sizes_points = code.sizes_points &&
                                                (is_maxwell(*code.guest) || code.stage != VK_SHADER_STAGE_VERTEX_BIT)};
            if (code.stage == VK_SHADER_STAGE_GEOMETRY_BIT)
                state.primitive = fixed.stages & tessellation_stages
                                      ? primitive_of(tessellated_primitive(stages))
                                      : primitive_of(fixed.topology.value_or(DrawState{}.topology));
            return translate_variant(device, target, code.guest, state);
        };
        const bool adapts = code.adapts();
        const bool is_last = !after || after->stage == VK_SHADER_STAGE_FRAGMENT_BIT;
        try {
            // What a geometry shader that passes its input through puts out is known only of the variant.
            if (adapts && code.stage == VK_SHADER_STAGE_GEOMETRY_BIT) code.variant = adapted();
            if (is_last && needs_point_size(device, code, stages, fixed)) code.sizes_points = true;
            if (adapts) code.variant = adapted();
            if (const auto inputs = before ? linked_inputs(code, *before) : std::vector<Semantic>{}; !inputs.empty())
                code.variant = translate_variant(device, target, code.guest, {.linked_inputs = inputs});
        } catch (const Error& error) {
            if (!code.guest) throw;
            fail("shader {} does not fit its pipeline: {}", code.guest->name.text(), error.what());
        }
    }
}

}  // namespace dragoman
