#include "state/pipeline.hpp"

#include <charconv>

#include "base/error.hpp"

namespace dragoman {
namespace {

std::map<uint32_t, Number> numbers_by_location(const Node& object) {
    std::map<uint32_t, Number> numbers;
    for (const Node& member : object.members()) {
        const std::string_view key = member.key();
        uint32_t location = 0;
        const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), location);
        if (error != std::errc() || end != key.data() + key.size())
            fail("the key \"{}\" in the state's \"{}\" is no Location", printable(key), object.path());
        numbers[location] = static_cast<Number>(member.choice(number_names));
    }
    return numbers;
}

std::string to_json(const std::map<uint32_t, Number>& numbers) {
    json::Members members;
    for (const auto& [location, number] : numbers)
        members[std::to_string(location)] = json::string(number_names[static_cast<size_t>(number)]);
    return json::object(members);
}

}  // namespace

std::optional<Interface> read_interface(const Node& given) {
    if (!given) return {};
    given.allow({"inputs", "outputs", "unwritten", "copies"});
    Interface interface{numbers_by_location(given["inputs"]), numbers_by_location(given["outputs"])};
    for (const Node& component : given["unwritten"].items()) interface.unwritten.insert(component.u32());
    for (const Node& copy : given["copies"].items()) {
        copy.allow({"first", "count", "location"});
        const uint32_t first = copy["first"].within(0, 127);
        interface.copies.push_back({first, copy["count"].within(1, 4 - first % 4), copy["location"].within(0, 31)});
    }
    return interface;
}

std::string to_json(const Interface& interface) {
    std::vector<std::string> unwritten;
    std::vector<std::string> copies;
    for (const uint32_t component : interface.unwritten) unwritten.push_back(std::to_string(component));
    for (const auto& [first, count, location] : interface.copies)
        copies.push_back(json::object({{"first", std::to_string(first)},
                                       {"count", std::to_string(count)},
                                       {"location", std::to_string(location)}}));
    json::Members members{{"inputs", to_json(interface.inputs)},
                          {"outputs", to_json(interface.outputs)},
                          {"unwritten", json::list(unwritten)},
                          {"copies", json::list(copies)}};
    std::erase_if(members, [](const auto& member) { return member.second == "{}" || member.second == "[]"; });
    return json::object(members);
}

std::string to_json(const OffDistances& off) {
    json::Members members{{"bits", std::to_string(off.bits)}};
    if (off.locations[0] != OffDistances::no_room) members["first_location"] = std::to_string(off.locations[0]);
    if (off.locations[1] != OffDistances::no_room) members["second_location"] = std::to_string(off.locations[1]);
    return json::object(members);
}

json::Members keys_of(const PipelineState& state) {
    json::Members keys;
    if (!state.interface.empty()) keys["interface"] = to_json(state.interface);
    if (state.primitive != Primitive::triangles)
        keys["primitive"] = json::string(primitive_names[static_cast<size_t>(state.primitive)]);
    json::Members inputs;
    for (const Semantic& input : state.linked_inputs)
        inputs[input.name] = json::object({{"location", std::to_string(input.location)},
                                           {"component", std::to_string(input.component)},
                                           {"components", std::to_string(input.components)},
                                           {"type", json::string(number_names[static_cast<size_t>(input.number)])},
                                           {"per_primitive", input.per_primitive ? "true" : "false"}});
    if (!inputs.empty()) keys["inputs"] = json::object(inputs);
    if (state.sizes_points) keys["point_size"] = std::to_string(1);
    return keys;
}

}  // namespace dragoman
