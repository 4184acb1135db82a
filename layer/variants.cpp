#include "variants.hpp"

#include <algorithm>
#include <set>
#include <spirv/unified1/spirv.hpp>

#include "container/envelope.hpp"
#include "container/json.hpp"
#include "container/magic.hpp"
#include "shaders.hpp"

namespace dragoman {
namespace {

// VkFormat runs through each layout's numeric formats in a fixed order, SINT directly after UINT.
Number number_of(VkFormat format) {
    constexpr std::array unsigned_formats{VK_FORMAT_R8_UINT,
                                          VK_FORMAT_R8G8_UINT,
                                          VK_FORMAT_R8G8B8_UINT,
                                          VK_FORMAT_B8G8R8_UINT,
                                          VK_FORMAT_R8G8B8A8_UINT,
                                          VK_FORMAT_B8G8R8A8_UINT,
                                          VK_FORMAT_R16_UINT,
                                          VK_FORMAT_R16G16_UINT,
                                          VK_FORMAT_R16G16B16_UINT,
                                          VK_FORMAT_R16G16B16A16_UINT,
                                          VK_FORMAT_R32_UINT,
                                          VK_FORMAT_R32G32_UINT,
                                          VK_FORMAT_R32G32B32_UINT,
                                          VK_FORMAT_R32G32B32A32_UINT,
                                          VK_FORMAT_A8B8G8R8_UINT_PACK32,
                                          VK_FORMAT_A2R10G10B10_UINT_PACK32,
                                          VK_FORMAT_A2B10G10R10_UINT_PACK32};
    for (const VkFormat candidate : unsigned_formats) {
        if (format == candidate) return Number::uint;
        if (format == candidate + 1) return Number::sint;
    }
    return Number::real;
}

// The JSON of `inputs` or `outputs`, or nothing if the shader has the types already.
std::string integer_locations(const std::vector<Reflection::Location>& used,
                              const std::map<uint32_t, VkFormat>& formats) {
    json::Members types;
    for (const Reflection::Location& at : used) {
        const auto format = formats.find(at.location);
        const Number number = format == formats.end() ? Number::real : number_of(format->second);
        if (number != Number::real && number != at.number)
            types[std::to_string(at.location)] = json::string(number == Number::uint ? "uint" : "sint");
    }
    return types.empty() ? "" : json::object(types);
}

// As 4 * Location + Component.
std::set<uint32_t> components_of(const std::vector<Reflection::Location>& locations) {
    std::set<uint32_t> components;
    for (const Reflection::Location& at : locations)
        for (uint32_t index = 0; index < at.components && !at.patch; ++index)
            components.insert(4 * at.location + at.component + index);
    return components;
}

std::set<uint32_t> components_of(const std::map<uint32_t, VkFormat>& attributes) {
    std::vector<Reflection::Location> whole;
    for (const auto& [location, format] : attributes) whole.push_back({location, 0, 4});
    return components_of(whole);
}

std::string unwritten(const Reflection& reader, const std::set<uint32_t>& written) {
    std::vector<std::string> list;
    for (const uint32_t component : components_of(reader.inputs))
        if (!written.contains(component)) list.push_back(std::to_string(component));
    return list.empty() ? "" : json::list(list);
}

std::string_view primitive_of(VkPrimitiveTopology topology) {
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

// What a tessellation or geometry stage puts out, from the execution modes of its SPIR-V.
std::string_view primitive_of(const Shader& shader) {
    const std::vector<uint32_t>& spirv = shader.translation.spirv;
    std::string_view primitive = "triangles";
    constexpr size_t header = 5;
    for (size_t at = header; at < spirv.size() && (spirv[at] & 0xFFFF) != spv::OpFunction; at += spirv[at] >> 16) {
        if ((spirv[at] & 0xFFFF) != spv::OpExecutionMode) continue;
        const uint32_t mode = spirv[at + 2];
        if (mode == spv::ExecutionModePointMode || mode == spv::ExecutionModeOutputPoints) return "points";
        if (mode == spv::ExecutionModeIsolines) primitive = "lines";
    }
    return primitive;
}

// The other guests' shaders state their own types, primitives and defaults.
bool is_maxwell(const Shader& shader) {
    const Bytes blob = shader.input.blob;
    if (identify(blob) != Format::envelope) return identify(blob) == Format::dksh;
    return json::members_of(open_envelope(shader.input.self_contained()).state)["isa"] == json::string("maxwell");
}

const Reflection* reflection_of(const Link* link) {
    if (!link || !link->shader || link->shader->translation.entry_points.size() != 1) return nullptr;
    return link->shader->translation.entry_points.data();
}

}  // namespace

void choose_variants(Device& device, std::span<Link> links, const FixedState& fixed) {
    std::vector<Link*> order;
    for (Link& link : links) order.push_back(&link);
    std::ranges::sort(order, {}, [](const Link* link) {
        return link->stage == VK_SHADER_STAGE_FRAGMENT_BIT ? VK_SHADER_STAGE_ALL : link->stage;
    });

    std::string_view primitive = fixed.topology ? primitive_of(*fixed.topology) : "triangles";
    for (size_t index = 0; index < order.size(); ++index) {
        Link& link = *order[index];
        const std::string_view arriving = primitive;
        if (link.stage & (VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT | VK_SHADER_STAGE_GEOMETRY_BIT))
            primitive = link.shader ? primitive_of(*link.shader) : "triangles";
        const Reflection* const own = reflection_of(&link);
        if (!own || link.shader->replaced) continue;

        json::Members state;
        const auto differs = [&](const char* key, std::string value) {
            if (!value.empty()) state[key] = std::move(value);
        };
        if (own->stage == Stage::vertex && fixed.attributes) {
            differs("inputs", integer_locations(own->inputs, *fixed.attributes));
            differs("unwritten", unwritten(*own, components_of(*fixed.attributes)));
        }
        if (own->stage == Stage::fragment) differs("outputs", integer_locations(own->outputs, fixed.colours));
        if (own->stage == Stage::geometry && arriving != "triangles") differs("primitive", json::string(arriving));
        if (const Reflection* before = reflection_of(index > 0 ? order[index - 1] : nullptr))
            differs("unwritten", unwritten(*own, components_of(before->outputs)));
        const bool is_last = index + 1 == order.size() || order[index + 1]->stage == VK_SHADER_STAGE_FRAGMENT_BIT;
        const bool may_size =
            own->stage == Stage::vertex || (own->stage != Stage::fragment &&
                                            device.target.host().has(Feature::shaderTessellationAndGeometryPointSize));
        if (is_last && may_size && (primitive == "points" || fixed.fills_with_points)) differs("point_size", "1");
        if (!state.empty() && is_maxwell(*link.shader))
            link.shader = translate_variant(device, link.shader, json::object(state));
    }
}

}  // namespace dragoman
