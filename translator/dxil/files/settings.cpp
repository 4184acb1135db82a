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
    if (bytes % 4 != 0) fail("the state's \"{}\" must be a multiple of 4, not {}", node.key(), bytes);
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
        node.allow({"location", "component", "per_primitive"});
        Settings::Varying& varying = varyings.emplace_back(Settings::Varying{.semantic = node.key()});
        if (node["location"]) varying.location = node["location"].within(0, 255);
        if (node["component"]) varying.component = node["component"].within(0, 3);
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

}  // namespace

Settings::Settings(GuestState& state) {
    state.allow({"resources", "heaps", "inputs", "outputs", "stream_output", "dual_source_blending", "sample_count"});
    for (const Node& node : limited(state.get("resources").items(), "resources"))
        resources.push_back(read_resource(node));
    heaps = read_heaps(state.get("heaps"));
    inputs = read_varyings(state.get("inputs"));
    outputs = read_varyings(state.get("outputs"));
    for (const Node& node : limited(state.get("stream_output").items(), "stream_output"))
        stream_output.push_back(read_capture(node));
    dual_source_blending = state.get("dual_source_blending").flag();
    if (const Node count = state.get("sample_count")) sample_count = count.within(1, 64);
}

std::optional<Placement> Settings::place_of(const Range& range, bool of_counter) const {
    const uint32_t kind = of_counter ? counter_class : static_cast<uint32_t>(range.type.kind);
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

std::optional<uint32_t> row_named(const Element& element, std::string_view semantic) {
    const auto capital = [](char letter) { return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter; };
    const size_t length = element.semantic.size();
    if (!std::ranges::equal(semantic.substr(0, length), element.semantic, {}, capital, capital)) return std::nullopt;
    uint32_t index = 0;
    const char* const end = semantic.data() + semantic.size();
    if (std::from_chars(semantic.data() + length, end, index).ptr != end) return std::nullopt;
    const uint32_t row = index - element.semantic_index;
    return row < element.rows ? std::optional(row) : std::nullopt;
}

}  // namespace dragoman::dxil
