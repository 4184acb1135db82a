#include "state/state.hpp"

#include <absl/strings/escaping.h>

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "state/tree.hpp"

namespace dragoman {
namespace {

bool among(std::initializer_list<std::string_view> keys, std::string_view key) {
    return std::ranges::find(keys, key) != keys.end();
}

}  // namespace

void Node::mismatch(std::string_view expected) const {
    if (!item_) fail("the state lacks \"{}\", which must be {}", printable(key_), expected);
    fail("the state's \"{}\" must be {}, not {}", printable(key_), expected, describe(*item_));
}

// Of a key that comes twice, the last counts.
Node Node::operator[](std::string_view key) const {
    if (!item_) return {nullptr, key};
    if (item_->kind != Item::object) mismatch("an object");
    const Item* found = nullptr;
    item_->each_inside([&](const Item& member) {
        if (member.key() == key) found = &member;
    });
    return {found, found ? found->key() : key};
}

std::vector<Node> Node::items() const {
    std::vector<Node> nodes;
    if (!item_) return nodes;
    if (item_->kind != Item::list) mismatch("a list");
    nodes.reserve(std::min<size_t>(static_cast<size_t>(item_->value), 32));
    item_->each_inside([&](const Item& item) { nodes.emplace_back(&item, key_); });
    return nodes;
}

std::vector<Node> Node::members() const {
    std::vector<Node> nodes;
    if (!item_) return nodes;
    if (item_->kind != Item::object) mismatch("an object");
    nodes.reserve(std::min<size_t>(static_cast<size_t>(item_->value), 32));
    item_->each_inside([&](const Item& member) { nodes.emplace_back(&member, member.key()); });
    std::ranges::sort(
        nodes, [](const Node& a, const Node& b) { return std::tie(a.key_, b.item_) < std::tie(b.key_, a.item_); });
    nodes.erase(std::ranges::unique(nodes, {}, &Node::key).begin(), nodes.end());
    return nodes;
}

void Node::allow(std::initializer_list<std::string_view> keys) const {
    if (!item_) return;
    if (item_->kind != Item::object) mismatch("an object");
    item_->each_inside([&](const Item& member) {
        if (!among(keys, member.key()))
            fail("unknown key \"{}\" in the state's \"{}\"", printable(member.key()), printable(key_));
    });
}

uint32_t Node::u32() const { return within(0, UINT32_MAX); }

uint32_t Node::within(uint32_t least, uint32_t most) const {
    const double value = item_ && item_->kind == Item::number ? item_->value : -1;
    if (!(value >= least && value <= most) || value != static_cast<uint32_t>(value))
        mismatch(fmt::format("a whole number from {} to {}", least, most));
    return static_cast<uint32_t>(value);
}

double Node::number() const {
    if (!item_ || item_->kind != Item::number) mismatch("a number");
    return item_->value;
}

bool Node::flag() const {
    if (item_ && item_->kind != Item::flag) mismatch("true or false");
    return item_ && item_->value != 0;
}

std::string_view Node::text() const {
    if (!item_ || item_->kind != Item::string) mismatch("text");
    return item_->text();
}

std::vector<uint8_t> Node::base64() const {
    std::string bytes;
    if (!absl::Base64Unescape({text().data(), text().size()}, &bytes)) mismatch("base64");
    return {bytes.begin(), bytes.end()};
}

uint32_t Node::choice(std::span<const std::string_view> names) const {
    const auto found = item_ && item_->kind == Item::string ? std::ranges::find(names, text()) : names.end();
    if (found != names.end()) return static_cast<uint32_t>(found - names.begin());
    std::string all;
    for (const std::string_view name : names) all += fmt::format("{} {}", all.empty() ? "one of" : ",", name);
    mismatch(all);
}

Stated::Stated(std::string_view json) { add(json); }

Stated::~Stated() = default;

void Stated::add(std::string_view json) {
    if (json.empty()) return;
    const Tree& tree = *trees_.emplace_back(std::make_unique<Tree>(Tree::of_state(json)));
    tree.top().each_inside([&](const Item& member) { members_[member.key()] = &member; });
}

Node Stated::operator[](std::string_view key) const {
    const auto found = members_.find(key);
    return found == members_.end() ? Node(nullptr, key) : Node(found->second, found->first);
}

Node Stated::take(std::string_view key) {
    const Node node = (*this)[key];
    members_.erase(key);
    return node;
}

GuestState::GuestState(const Stated& envelope, Oracle oracle)
    : envelope_(envelope), oracle_(std::move(oracle)), by_use_(envelope["by_use"].flag() && oracle_) {}

GuestState::~GuestState() = default;

void GuestState::allow(std::initializer_list<std::string_view> keys, bool has_draw_options) const {
    const std::initializer_list<std::string_view> of_draws{"by_use",       "run_time",      "bindings",
                                                           "table_length", "shared_buffer", "dual_source_blending",
                                                           "viewport",     "clip_planes"};
    for (const auto& [key, value] : envelope_.members())
        if (!among(keys, key) && !among({"isa", "stage", "interface", "entry"}, key) &&
            !(has_draw_options && among(of_draws, key)))
            fail("unknown key \"{}\" in the state", printable(key));
}

Node GuestState::get(std::string_view key) {
    const Node node = envelope_[key];
    return node ? node : ask({key});
}

Node GuestState::get(std::string_view key, uint32_t mask) {
    if (!by_use_ || envelope_[key]) return get(key);
    return mask == 0 ? Node(nullptr, key) : ask({key, Question::Use{.mask = mask}});
}

// Dumps hold these texts, so their spelling is fixed.
std::string Question::text() const {
    if (const auto* word = std::get_if<BankWord>(&about))
        return fmt::format(R"({{"bank":{},"offset":{}}})", word->bank, word->offset);
    if (const auto* use = std::get_if<Use>(&about))
        return fmt::format(R"({{"use":"{}","at":[{}],"mask":{}}})", use->use, fmt::join(use->at, ","), use->mask);
    const auto* descriptor = std::get_if<Descriptor>(&about);
    if (!descriptor) return "";
    return fmt::format(R"({{"kind": "{}", "at": [{}]}})", descriptor->kind, fmt::join(descriptor->at, ", "));
}

Node GuestState::ask(const Question& question) {
    const std::string_view key = question.key;
    const std::string answer = oracle_ ? oracle_(key, question.text()) : "";
    if (answer.empty()) return {nullptr, key};
    const std::string what = fmt::format("the answer for \"{}\"", key);
    return answers_.emplace_back(std::make_unique<Tree>(Tree::of_json(answer, what)))->root(key);
}

}  // namespace dragoman
