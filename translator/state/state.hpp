// Guest state: what a shader's meaning depends on besides its code.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace dragoman {

struct Item;
class Tree;

// A part of the state, which may be absent. Reading it as what it is not is an error that names its path.
class Node {
public:
    Node() = default;
    // `holder` is the object that lacks an absent one.
    Node(const Item* item, std::string_view key, const Item* holder = nullptr)
        : item_(item), holder_(holder), key_(key) {}

    explicit operator bool() const { return item_ != nullptr; }
    std::string_view key() const { return key_; }
    std::string path() const;  // for a message: resources[1].binding
    Node operator[](std::string_view key) const;
    std::vector<Node> items() const;    // of a list; none if absent
    std::vector<Node> members() const;  // of an object, in the order of their keys; none if absent
    // Refuses an object with any other key.
    void allow(std::initializer_list<std::string_view> keys) const;

    // A whole number may also be text in hexadecimal, as in "0x1F".
    uint32_t u32() const;
    uint32_t u32(uint32_t absent) const { return item_ ? u32() : absent; }
    uint32_t within(uint32_t least, uint32_t most) const;
    double number() const;
    float f32() const;
    bool flag() const;  // false if absent
    std::string_view text() const;
    std::vector<uint8_t> base64() const;
    // The index of its text among `names`.
    uint32_t choice(std::span<const std::string_view> names) const;
    uint32_t choice(std::initializer_list<std::string_view> names) const {
        return choice({names.begin(), names.end()});
    }

private:
    [[noreturn]] void mismatch(std::string_view expected, std::string_view hint = {}) const;

    const Item* item_ = nullptr;
    const Item* holder_ = nullptr;
    std::string_view key_;
};

// An emulator's side of the state: the JSON of an envelope's key, or nothing. With a question, which is a JSON object
// that says what is sought, the answer is a list of the entries that bear on it.
using Oracle = std::function<std::string(std::string_view key, std::string_view question)>;

// What is asked of an emulator: the value of an envelope's key, or the entries of that list which bear on a place.
struct Question {
    // Maxwell's
    struct BankWord {
        uint32_t bank;
        uint32_t offset;
    };
    // GCN's
    struct Descriptor {
        std::string_view kind;
        std::vector<uint32_t> at;
    };

    // Either's, for a state that has `by_use`.
    struct Use {
        std::string_view use;
        std::vector<uint32_t> at;
        uint32_t mask = ~0U;  // the bits that matter
    };

    std::string_view key;
    std::variant<std::monostate, BankWord, Descriptor, Use> about;

    // `about` as a JSON object, or nothing.
    std::string text() const;
};

// The bits of a V# and of an S# that the key "descriptor" is answered with.
inline constexpr std::array<uint32_t, 4> buffer_summary{0, 0xbfff0000, ~0U, 0x00f80000};
inline constexpr std::array<uint32_t, 4> sampler_summary{1 << 15 | 1 << 20, 0, 0, 0};

// How many channels a GCN colour target has, by the FORMAT of its CB_COLORn_INFO.
constexpr uint32_t colour_channels(uint32_t format) {
    constexpr std::array<uint8_t, 17> channels{4, 1, 1, 2, 1, 2, 3, 3, 4, 4, 4, 2, 4, 4, 4, 4, 3};
    return format < channels.size() ? channels[format] : 4;
}

// The keys of an envelope, parsed. Nodes live as long as this does.
class Stated {
public:
    explicit Stated(std::string_view json = {});
    Stated(const Stated&) = delete;
    Stated& operator=(const Stated&) = delete;
    ~Stated();

    // The keys of more JSON, in place of those that are there.
    void add(std::string_view json);
    Node operator[](std::string_view key) const;
    // The key is absent from now on.
    Node take(std::string_view key);
    const std::map<std::string_view, const Item*>& members() const { return members_; }

private:
    std::vector<std::unique_ptr<Tree>> trees_;
    std::map<std::string_view, const Item*> members_;
};

// The envelope's keys, and behind them the oracle, if there is one. Nodes live as long as this does.
class GuestState {
public:
    GuestState(const Stated& envelope, Oracle oracle);
    GuestState(const GuestState&) = delete;
    GuestState& operator=(const GuestState&) = delete;
    ~GuestState();

    // Refuses an envelope with a key other than these and those of all guests. `has_draw_options` allows DrawOptions's.
    void allow(std::initializer_list<std::string_view> keys, bool has_draw_options = false) const;
    Node get(std::string_view key);
    // The same, where only the Locations or planes in the mask matter.
    Node get(std::string_view key, uint32_t mask);
    // The envelope's alone.
    Node stated(std::string_view key) const { return envelope_[key]; }
    // More entries of the list `key`, for when get() lacked the one that is sought.
    Node ask(const Question& question);
    // Whether it is asked for entries of `resources` and `constants`, or else only for what the code uses.
    bool asks_for_entries() const { return oracle_ && !by_use_; }
    bool asks_by_use() const { return by_use_; }

private:
    const Stated& envelope_;
    Oracle oracle_;
    bool by_use_;
    std::vector<std::unique_ptr<Tree>> answers_;
};

}  // namespace dragoman
