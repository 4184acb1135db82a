#include "dxil/files/settings.hpp"

#include <algorithm>
#include <charconv>

namespace dragoman::dxil {
namespace {

constexpr uint32_t last_push_byte = 4092;
constexpr uint32_t most_stride = 2048;
constexpr size_t most_entries = 4096;

uint32_t aligned(const Node& node, uint32_t most) {
    const uint32_t bytes = node.within(0, most);
    if (bytes % 4 != 0) fail("the state's \"{}\" must be a multiple of 4, not {}", node.path(), bytes);
    return bytes;
}

std::vector<Node> limited(std::vector<Node> nodes, std::string_view key) {
    if (nodes.size() > most_entries) fail("the state's \"{}\" has more than {} entries", key, most_entries);
    return nodes;
}

Settings::Resource read_resource(const Node& node) {
    node.allow({"class", "space", "register", "count", "set", "binding", "push", "address", "table", "offset"});
    Settings::Resource resource{node["class"].choice({"t", "u", "b", "s", "counter"}), node["space"].u32(0),
                                node["register"].u32()};
    if (const Node count = node["count"]) resource.count = count.u32();
    const bool bound = node["set"] || node["binding"];
    if (bound + !!node["push"] + !!node["address"] + !!node["table"] != 1 || (node["offset"] && !node["table"]))
        fail(
            "each of the state's resources needs one of: \"set\" and \"binding\"; \"push\"; \"address\"; \"table\", "
            "which may have an \"offset\"");
    if (bound) {
        resource.place = {.set = node["set"].u32(), .binding = node["binding"].u32()};
        return resource;
    }
    const Node byte = node["push"] ? node["push"] : node["address"] ? node["address"] : node["table"];
    resource.place = {.kind = node["push"]      ? Placement::Kind::push
                              : node["address"] ? Placement::Kind::address
                                                : Placement::Kind::table,
                      .byte = aligned(byte, last_push_byte),
                      .offset = node["offset"].u32(0)};
    return resource;
}

std::vector<Settings::Varying> read_varyings(const Node& all) {
    std::vector<Settings::Varying> varyings;
    for (const Node& node : limited(all.members(), all.key())) {
        node.allow({"location", "component", "components", "type", "per_primitive"});
        Settings::Varying& varying = varyings.emplace_back(Settings::Varying{.semantic = node.key()});
        if (node["location"]) varying.location = node["location"].within(0, 255);
        if (node["component"]) varying.component = node["component"].within(0, 3);
        if (node["components"]) varying.components = node["components"].within(1, 4);
        if (node["type"]) varying.number = static_cast<Number>(node["type"].choice(number_names));
        varying.per_primitive = node["per_primitive"].flag();
    }
    return varyings;
}

Settings::Capture read_capture(const Node& node) {
    node.allow({"semantic", "stream", "component", "components", "buffer", "offset", "stride"});
    const auto small = [&](std::string_view key, uint32_t least, uint32_t most) {
        return node[key] ? node[key].within(least, most) : 0;
    };
    return {node["semantic"].text(),
            small("stream", 0, 3),
            small("component", 0, 3),
            small("components", 1, 4),
            small("buffer", 0, 3),
            aligned(node["offset"], most_stride),
            aligned(node["stride"], most_stride)};
}

std::optional<RootLayout> read_root(const Node& given, bool is_local, const BindingModel& model, const Source& source) {
    if (!given) return {};
    const bool is_embedded = given.text() == "embedded";
    const std::vector<uint8_t> bytes = is_embedded ? std::vector<uint8_t>{} : given.base64();
    RootLayout layout = read_root_signature(is_embedded ? source.code : Bytes(bytes), is_local, model, source.host);
    if (layout.is_local != is_local) fail("the state's \"root_signature\" is a local one");
    return layout;
}

Export read_export(const Node& node, BindingModel model, const Source& source) {
    node.allow({"name", "as", "local_root_signature", "local_static_samplers"});
    model.local_static_samplers = read_set_and_binding(node["local_static_samplers"], model.local_static_samplers);
    return {node["name"].text(), node[node["as"] ? "as" : "name"].text(),
            read_root(node["local_root_signature"], true, model, source)};
}

// An array without a bound may lie in a range that has one.
bool holds(const RootLayout::Range& outer, const Range& range) {
    const uint64_t end = uint64_t{range.first} + (range.count == none ? 1 : range.count);
    return outer.type == static_cast<uint32_t>(range.type.kind) && outer.space == range.space &&
           outer.first_register <= range.first &&
           (outer.count == 0 || end <= uint64_t{outer.first_register} + outer.count);
}

}  // namespace

Settings::Settings(const Source& source) : model(source.state) {
    GuestState& state = source.state;
    state.allow({"resources", "heaps", "inputs", "outputs", "stream_output", "dual_source_blending", "sample_count",
                 "root_signature", "local_root_signature", "root_data", "views", "static_samplers",
                 "local_static_samplers", "descriptor_size", "exports"});
    for (const Node& node : limited(state.get("resources").items(), "resources"))
        resources.push_back(read_resource(node));
    root = read_root(state.get("root_signature"), false, model, source);
    local_root = read_root(state.get("local_root_signature"), true, model, source);
    if (const Node size = state.get("descriptor_size")) descriptor_size = size.within(1, 1 << 16);
    if (const Node list = state.get("exports")) {
        exports.emplace();
        for (const Node& node : limited(list.items(), "exports")) exports->push_back(read_export(node, model, source));
    }
    inputs = read_varyings(state.get("inputs"));
    outputs = read_varyings(state.get("outputs"));
    for (const Node& node : limited(state.get("stream_output").items(), "stream_output"))
        stream_output.push_back(read_capture(node));
    dual_source_blending = state.get("dual_source_blending").flag();
    if (const Node count = state.get("sample_count")) sample_count = count.within(1, 64);
}

std::optional<Placement> Settings::place_of(const Range& range, bool of_counter) const {
    const uint32_t kind = register_class(range, of_counter);
    std::optional<Placement> within;
    for (const auto& [its_kind, space, first, count, place] : resources) {
        if (its_kind != kind || space != range.space || first > range.first) continue;
        if (first == range.first) return place;
        const uint32_t past = range.first - first;
        if (within || !count || (*count != 0 && past >= *count)) continue;
        if (place.kind == Placement::Kind::push || place.kind == Placement::Kind::address)
            fail("a root constant or a root descriptor is one register, so its \"count\" must be 1");
        within = place;
        (place.kind == Placement::Kind::table ? within->offset : within->binding) += past;
    }
    return within;
}

std::optional<Placement> place_in(const RootLayout& layout, const Range& range, Stage stage) {
    using Kind = Placement::Kind;
    for (const RootLayout::Parameter& parameter : layout.parameters) {
        if (!(parameter.stages & stage_flag(stage))) continue;
        for (const RootLayout::Range& outer :
             std::span(layout.ranges).subspan(parameter.first_range, parameter.range_count)) {
            if (!holds(outer, range)) continue;
            return Placement{.kind = parameter.type == RootLayout::table       ? Kind::table
                                     : parameter.type == RootLayout::constants ? Kind::push
                                                                               : Kind::address,
                             .byte = parameter.offset,
                             .offset = outer.offset + (range.first - outer.first_register),
                             .words = parameter.size / 4,
                             .is_local = layout.is_local};
        }
    }
    for (const RootLayout::Sampler& sampler : layout.samplers)
        if (sampler.stages & stage_flag(stage) && range.count == 1 &&
            holds({static_cast<uint32_t>(ResourceClass::sampler), sampler.space, sampler.first_register, 1}, range))
            return Placement{.set = sampler.set, .binding = sampler.binding};
    return {};
}

std::optional<uint32_t> row_named(const Element& element, std::string_view semantic) {
    const size_t length = element.semantic.size();
    if (!std::ranges::equal(semantic.substr(0, length), element.semantic, {}, capital, capital)) return std::nullopt;
    uint32_t index = 0;
    const char* const end = semantic.data() + semantic.size();
    const auto [stop, error] = std::from_chars(semantic.data() + length, end, index);
    if (stop != end || error == std::errc::result_out_of_range) return std::nullopt;
    const uint32_t row = index - element.semantic_index;
    return row < element.rows ? std::optional(row) : std::nullopt;
}

}  // namespace dragoman::dxil
