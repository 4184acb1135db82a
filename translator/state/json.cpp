#include "state/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/base64.hpp"
#include "state/tree.hpp"

namespace dragoman::json {
namespace {

std::string spelled(const Item& item);

Members spelled_members(const Item& object) {
    Members members;
    object.each_inside([&](const Item& member) { members[std::string(member.key())] = spelled(member); });
    return members;
}

std::string spelled(const Item& item) {
    switch (item.kind) {
        case Item::null: return "null";
        case Item::flag: return item.value != 0 ? "true" : "false";
        // Without its point, a negative zero would be read back as the integer.
        case Item::number: return item.value == 0 && std::signbit(item.value) ? "-0.0" : fmt::format("{}", item.value);
        case Item::string: return string(item.text());
        case Item::object: return object(spelled_members(item));
        case Item::list: break;
    }
    std::string text = "[";
    item.each_inside([&](const Item& each) { text.append(text.size() > 1, ',') += spelled(each); });
    return text + ']';
}

}  // namespace

Members members_of(const Stated& state) {
    Members members;
    for (const auto& [key, value] : state.members()) members.emplace(key, spelled(*value));
    return members;
}

Members members_of(std::string_view state) { return members_of(Stated(state)); }

std::string respelled(std::string_view text, std::string_view what) { return spelled(Tree::of_json(text, what).top()); }

std::string string(std::string_view text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string base64(Bytes bytes) { return string(to_base64(bytes)); }

std::string list(std::span<const std::string> items) {
    std::string text = "[";
    for (const std::string& item : items) text.append(text.size() > 1, ',') += item;
    return text + ']';
}

std::string object(const Members& members) {
    std::string text = "{";
    for (const auto& [key, value] : members) text.append(text.size() > 1, ',').append(string(key) + ':') += value;
    return text + '}';
}

}  // namespace dragoman::json
