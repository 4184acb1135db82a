#include "container/state.hpp"

#include <absl/strings/escaping.h>

#include <algorithm>

#include "base/error.hpp"
#include "container/json.hpp"

namespace dragoman {
namespace {

bool among(std::initializer_list<std::string_view> keys, std::string_view key) {
    return std::ranges::find(keys, key) != keys.end();
}

bool deeper_than(const Json& json, int levels) {
    if (!json.is_structured()) return false;
    return levels == 0 || std::ranges::any_of(json, [&](const Json& item) { return deeper_than(item, levels - 1); });
}

}  // namespace

Json parse_json(std::string_view text, std::string_view what) {
    constexpr int deepest = 64;  // the library copies and prints by recursion
    try {
        Json json = Json::parse(text);
        if (deeper_than(json, deepest)) fail("{} is nested more than {} deep", what, deepest);
        return json;
    } catch (const Json::parse_error& error) {
        fail("{} is not JSON, at offset {} of it: {}", what, error.byte - 1, printable(error.what()));
    } catch (const Json::exception& error) {
        fail("{} is JSON that cannot be read: {}", what, printable(error.what()));
    }
}

Json parse_state(std::string_view text) {
    Json state = text.empty() ? Json::object() : parse_json(text, "the state");
    if (!state.is_object()) fail("the state must be a JSON object, not {}", state.type_name());
    return state;
}

void Node::mismatch(std::string_view expected) const {
    if (!json_) fail("the state lacks \"{}\", which must be {}", printable(key_), expected);
    const std::string found = json_->is_primitive() ? printable(json_->dump()) : json_->type_name();
    fail("the state's \"{}\" must be {}, not {}", printable(key_), expected, found);
}

Node Node::operator[](std::string_view key) const {
    if (!json_) return {nullptr, key};
    if (!json_->is_object()) mismatch("an object");
    const auto found = json_->find(key);
    return found == json_->end() ? Node(nullptr, key) : Node(&*found, found.key());
}

std::vector<Node> Node::items() const {
    std::vector<Node> nodes;
    if (!json_) return nodes;
    if (!json_->is_array()) mismatch("a list");
    nodes.reserve(json_->size());
    for (const Json& item : *json_) nodes.emplace_back(&item, key_);
    return nodes;
}

std::vector<Node> Node::members() const {
    std::vector<Node> nodes;
    if (!json_) return nodes;
    if (!json_->is_object()) mismatch("an object");
    nodes.reserve(json_->size());
    for (const auto& [key, value] : json_->get_ref<const Json::object_t&>()) nodes.emplace_back(&value, key);
    return nodes;
}

void Node::allow(std::initializer_list<std::string_view> keys) const {
    for (const Node& member : members())
        if (!among(keys, member.key()))
            fail("unknown key \"{}\" in the state's \"{}\"", printable(member.key()), printable(key_));
}

uint32_t Node::u32() const { return within(0, UINT32_MAX); }

uint32_t Node::within(uint32_t least, uint32_t most) const {
    const double value = json_ && json_->is_number() ? json_->get<double>() : -1;
    if (value < least || value > most || value != static_cast<uint32_t>(value))
        mismatch(fmt::format("a whole number from {} to {}", least, most));
    return static_cast<uint32_t>(value);
}

double Node::number() const {
    if (!json_ || !json_->is_number()) mismatch("a number");
    return json_->get<double>();
}

bool Node::flag() const {
    if (json_ && !json_->is_boolean()) mismatch("true or false");
    return json_ && json_->get<bool>();
}

std::string_view Node::text() const {
    if (!json_ || !json_->is_string()) mismatch("text");
    return json_->get_ref<const std::string&>();
}

std::vector<uint8_t> Node::base64() const {
    std::string bytes;
    if (!absl::Base64Unescape({text().data(), text().size()}, &bytes)) mismatch("base64");
    return {bytes.begin(), bytes.end()};
}

uint32_t Node::choice(std::span<const std::string_view> names) const {
    const auto found = json_ && json_->is_string() ? std::ranges::find(names, text()) : names.end();
    if (found != names.end()) return static_cast<uint32_t>(found - names.begin());
    std::string all;
    for (const std::string_view name : names) all += fmt::format("{} {}", all.empty() ? "one of" : ",", name);
    mismatch(all);
}

GuestState::GuestState(std::string_view json, Oracle oracle) : oracle_(std::move(oracle)) {
    if (!json.empty()) envelope_ = std::make_unique<Json>(parse_state(json));
}

GuestState::~GuestState() = default;

void GuestState::allow(std::initializer_list<std::string_view> keys) const {
    for (const Node& member : Node(envelope_.get(), "state").members())
        if (!among(keys, member.key()) && !among({"isa", "stage"}, member.key()))
            fail("unknown key \"{}\" in the state", printable(member.key()));
}

Node GuestState::get(std::string_view key) {
    const Node node = Node(envelope_.get(), "state")[key];
    return node ? node : ask(key, {});
}

Node GuestState::ask(std::string_view key, std::string_view question) {
    const std::string answer = oracle_ ? oracle_(key, question) : "";
    if (answer.empty()) return {nullptr, key};
    const std::string what = fmt::format("the answer for \"{}\"", key);
    return {answers_.emplace_back(std::make_unique<Json>(parse_json(answer, what))).get(), key};
}

}  // namespace dragoman
