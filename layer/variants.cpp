#include "variants.hpp"

#include <algorithm>
#include <set>

#include "api/bridge.hpp"
#include "container/magic.hpp"
#include "shaders.hpp"
#include "state/envelope.hpp"
#include "state/json.hpp"

namespace dragoman {
namespace {

constexpr VkFlags tessellation_stages =
    VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;

json::Members state_of(const Shader& shader) {
    const std::vector<uint8_t>& blob = shader.input.blob;
    if (identify(blob) != Format::envelope) return {{"isa", json::string(isa_of(identify(blob)))}};
    return json::members_of(open_envelope(shader.input.self_contained()).state);
}

bool is_maxwell(const Shader& shader) { return state_of(shader)["isa"] == json::string("maxwell"); }

std::string_view name_of(VkPrimitiveTopology topology) {
    switch (topology) {
        case VK_PRIMITIVE_TOPOLOGY_POINT_LIST: return "points";
        case VK_PRIMITIVE_TOPOLOGY_LINE_LIST:
        case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP: return "lines";
        case VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY:
        case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY: return "lines_adjacency";
        case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY:
        case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY: return "triangles_adjacency";
        default: return "triangles";
    }
}

std::string_view name_of(OutputPrimitive primitive) {
    return std::array{"triangles", "lines", "points"}[static_cast<size_t>(primitive)];
}

OutputPrimitive output_primitive(const StageCode& code) {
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

// The JSON of the numeric types that the other side has, at the Locations where ours differ. Empty if none does.
std::string other_numbers(std::span<const Reflection::Location> ours, const Varyings& theirs) {
    constexpr std::array names{"float", "uint", "sint"};
    json::Members types;
    for (const Reflection::Location& at : ours) {
        if (std::ranges::count(theirs.not_32_bits, at.location) != 0)
            fail("it has 32-bit values at Location {}, where the pipeline has 16 or 64 bits", at.location);
        const auto other = std::ranges::find(theirs.list, at.location, &Reflection::Location::location);
        if (other != theirs.list.end() && other->number != at.number)
            types[std::to_string(at.location)] = json::string(names[static_cast<size_t>(other->number)]);
    }
    return types.empty() ? "" : json::object(types);
}

// As 4 * Location + Component, with whether it is a patch's.
std::set<std::pair<uint32_t, bool>> components_of(std::span<const Reflection::Location> locations) {
    std::set<std::pair<uint32_t, bool>> components;
    for (const Reflection::Location& at : locations)
        for (uint32_t index = 0; index < at.components; ++index)
            components.emplace(4 * at.location + at.component + index, at.patch);
    return components;
}

std::string unwritten(std::span<const Reflection::Location> read, const Varyings& before) {
    const auto written = components_of(before.list);
    std::vector<std::string> list;
    for (const auto& component : components_of(read))
        if (!written.contains(component)) list.push_back(std::to_string(component.first));
    return list.empty() ? "" : json::list(list);
}

// A Maxwell fragment shader declares a Location in pieces if it interpolates them in different ways. Each piece then
// needs an output of its own, at a Location that neither stage uses.
std::string copies(const StageCode* writer, const StageCode* reader) {
    if (!writer || !reader || reader->stage != VK_SHADER_STAGE_FRAGMENT_BIT) return "";
    if (!writer->adapts() || !reader->adapts() || !is_maxwell(*reader->guest)) return "";
    const auto& outputs = find_entry(*writer->guest, writer->stage, writer->entry)->outputs;
    const auto& inputs = find_entry(*reader->guest, reader->stage, reader->entry)->inputs;
    const auto count_at = [](const auto& varyings, uint32_t location) {
        return std::ranges::count(varyings, location, &Reflection::Location::location);
    };
    std::vector<std::string> list;
    uint32_t free = 0;
    for (const Reflection::Location& input : inputs) {
        const auto output = std::ranges::find(outputs, input.location, &Reflection::Location::location);
        if (input.components == 4 || output == outputs.end()) continue;
        if (count_at(inputs, input.location) == 1 && input.component == output->component &&
            input.components == output->components)
            continue;
        while (count_at(inputs, free) + count_at(outputs, free) != 0) ++free;
        if (free >= 32)
            fail("no Location is free for the parts of {}, which are interpolated in different ways", input.location);
        list.push_back(json::object({{"first", std::to_string(4 * input.location + input.component)},
                                     {"count", std::to_string(input.components)},
                                     {"location", std::to_string(free++)}}));
    }
    return list.empty() ? "" : json::list(list);
}

void put_unless_empty(json::Members& members, const char* key, std::string value) {
    if (!value.empty()) members[key] = std::move(value);
}

// The value of the key `interface`. Of two stages that both adapt, the later one does.
std::string interface_for(const StageCode& code, const StageCode* before, const StageCode* after,
                          const FixedState& fixed) {
    const Reflection& ours = *find_entry(*code.guest, code.stage, code.entry);
    std::optional<Varyings> writer;
    std::optional<Varyings> reader;
    if (code.stage == VK_SHADER_STAGE_VERTEX_BIT) writer = varyings_of(fixed.attributes);
    if (before) writer = varyings_of(*before, true);
    if (code.stage == VK_SHADER_STAGE_FRAGMENT_BIT) reader = varyings_of(fixed.colours);
    if (after && !after->adapts()) reader = varyings_of(*after, false);

    json::Members interface;
    if (writer) put_unless_empty(interface, "inputs", other_numbers(ours.inputs, *writer));
    if (writer) put_unless_empty(interface, "unwritten", unwritten(ours.inputs, *writer));
    if (reader) put_unless_empty(interface, "outputs", other_numbers(ours.outputs, *reader));
    put_unless_empty(interface, "copies",
                     code.stage == VK_SHADER_STAGE_FRAGMENT_BIT ? copies(before, &code) : copies(&code, after));
    if (interface.empty()) return "";
    if (state_of(*code.guest).contains("interface"))
        fail("its state's \"interface\" lacks {}", json::object(interface));
    return json::object(interface);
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
    return guest && !guest->replaced && stage & VK_SHADER_STAGE_ALL_GRAPHICS &&
           state_of(*guest)["isa"] != json::string("dxil");
}

StageCode make_stage_code(const Code& code, VkShaderStageFlagBits stage, const char* entry,
                          const VkSpecializationInfo* constants) {
    StageCode made{stage, entry ? entry : "", code.guest, code.guest};
    if (code.guest && !code.guest->replaced) require_entry(*code.guest, stage, made.entry);
    if (code.own) made.own = {code.own, stage, made.entry, read_specialization(constants)};
    return made;
}

bool depends_on_attributes(const StageCode& code, const FixedState& fixed) {
    return fixed.has_dynamic_attributes && code.stage == VK_SHADER_STAGE_VERTEX_BIT && code.adapts() &&
           !find_entry(*code.guest, code.stage, code.entry)->inputs.empty();
}

bool depends_on_topology(const StageCode& code, const FixedState& fixed) {
    return fixed.has_dynamic_topology && code.stage == VK_SHADER_STAGE_GEOMETRY_BIT &&
           !(fixed.stages & tessellation_stages) && code.adapts() && !state_of(*code.guest).contains("primitive");
}

void choose_variants(Device& device, const Target& target, std::span<StageCode> stages, const FixedState& fixed) {
    const std::vector<StageCode*> order = in_order(stages);
    for (size_t index = 0; index < order.size(); ++index) {
        StageCode& code = *order[index];
        const StageCode* const before = index > 0 ? order[index - 1] : nullptr;
        const StageCode* const after = index + 1 < order.size() ? order[index + 1] : nullptr;
        const auto adapted = [&] {
            json::Members state;
            put_unless_empty(state, "interface", interface_for(code, before, after, fixed));
            if (code.stage == VK_SHADER_STAGE_GEOMETRY_BIT) {
                const std::string_view primitive = fixed.stages & tessellation_stages
                                                       ? name_of(tessellated_primitive(stages))
                                                       : name_of(fixed.topology.value_or(DrawState{}.topology));
                if (primitive != "triangles") state["primitive"] = json::string(primitive);
            }
            // GCN's vertex shaders always write one.
            if (code.sizes_points && is_maxwell(*code.guest)) state.emplace("point_size", "1");
            return state.empty() ? code.guest : translate_variant(device, target, code.guest, json::object(state));
        };
        const bool adapts = code.adapts();
        const bool is_last = !after || after->stage == VK_SHADER_STAGE_FRAGMENT_BIT;
        try {
            // What a geometry shader that passes its input through puts out is known only of the variant.
            if (adapts && code.stage == VK_SHADER_STAGE_GEOMETRY_BIT) code.variant = adapted();
            if (is_last && needs_point_size(device, code, stages, fixed)) code.sizes_points = true;
            if (adapts) code.variant = adapted();
        } catch (const Error& error) {
            if (!code.guest) throw;
            fail("shader {} does not fit its pipeline: {}", code.guest->name.text(), error.what());
        }
    }
}

}  // namespace dragoman
