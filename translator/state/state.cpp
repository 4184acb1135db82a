#include "state/state.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/base64.hpp"
#include "base/error.hpp"
#include "base/spelling.hpp"
#include "state/tree.hpp"

namespace dragoman {
namespace {

bool among(std::initializer_list<std::string_view> keys, std::string_view key) {
    return std::ranges::find(keys, key) != keys.end();
}

std::string joined(const std::string& path, std::string_view key) {
    return fmt::format("{}{}{}", path, path.empty() ? "" : ".", printable(key));
}

// Nesting is limited, and so is this recursion.
std::string path_of(const Item& item) {
    const Item* const holder = item.holder();
    if (!holder) return printable(item.key());
    if (holder->kind == Item::object) return joined(path_of(*holder), item.key());
    size_t index = 0;
    holder->each_inside([&](const Item& other) { index += &other < &item; });
    return fmt::format("{}[{}]", path_of(*holder), index);
}

std::optional<double> number_in(const Item* item) {
    if (item && item->kind == Item::number) return item->value;
    if (!item || item->kind != Item::string) return {};
    const std::string_view text = item->text();
    if (!text.starts_with("0x") && !text.starts_with("0X")) return {};
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), number, 16);
    if (error != std::errc() || end != text.data() + text.size()) return {};
    return number;
}

}  // namespace

std::string Node::path() const { return item_ ? path_of(*item_) : joined(holder_ ? path_of(*holder_) : "", key_); }

void Node::mismatch(std::string_view expected, std::string_view hint) const {
    if (!item_) fail("the state lacks \"{}\", which must be {}", path(), expected);
    fail("the state's \"{}\" must be {}, not {}{}", path(), expected, describe(*item_), hint);
}

// Of a key that comes twice, the last counts.
Node Node::operator[](std::string_view key) const {
    if (!item_) return {nullptr, key};
    if (item_->kind != Item::object) mismatch("an object");
    const Item* found = nullptr;
    item_->each_inside([&](const Item& member) {
        if (member.key() == key) found = &member;
    });
    return {found, found ? found->key() : key, item_};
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
            fail("unknown key \"{}\" in the state's \"{}\"{}", printable(member.key()), path(),
                 suggestion(member.key(), keys));
    });
}

uint32_t Node::u32() const { return within(0, UINT32_MAX); }

uint32_t Node::within(uint32_t least, uint32_t most) const {
    const double value = number_in(item_).value_or(-1);
    if (!(value >= least && value <= most) || value != static_cast<uint32_t>(value))
        mismatch(fmt::format("a whole number from {} to {}", least, most));
    return static_cast<uint32_t>(value);
}

double Node::number() const {
    const auto number = number_in(item_);
    if (!number) mismatch("a number");
    return *number;
}

// JSON has no numbers for these three, but a guest's registers may hold them.
float Node::f32() const {
    if (item_ && item_->kind == Item::string) {
        if (item_->text() == "nan") return NAN;
        if (item_->text() == "inf") return INFINITY;
        if (item_->text() == "-inf") return -INFINITY;
    }
    return static_cast<float>(number());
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
    auto bytes = from_base64(text());
    if (!bytes) mismatch("base64");
    return std::move(*bytes);
}

uint32_t Node::choice(std::span<const std::string_view> names) const {
    const bool is_text = item_ && item_->kind == Item::string;
    const auto found = is_text ? std::ranges::find(names, text()) : names.end();
    if (found != names.end()) return static_cast<uint32_t>(found - names.begin());
    mismatch(fmt::format("one of {}", fmt::join(names, ", ")), is_text ? suggestion(text(), names) : "");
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
    const std::initializer_list<std::string_view> of_all{"isa", "stage", "interface", "entry"};
    for (const auto& [key, value] : envelope_.members()) {
        if (among(keys, key) || among(of_all, key) || (has_draw_options && among(of_draws, key))) continue;
        std::vector known(keys);
        known.insert(known.end(), of_all);
        if (has_draw_options) known.insert(known.end(), of_draws);
        fail("unknown key \"{}\" in the state{}", printable(key), suggestion(key, known));
    }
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
    return answers_.emplace_back(std::make_unique<Tree>(Tree::of_json(answer, what, key)))->root();
}

}  // namespace dragoman
