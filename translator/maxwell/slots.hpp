// What lies where in the constant banks: resources, built-in values and constants. It outlasts a lifting.
#pragma once

#include <deque>
#include <set>

#include "maxwell/shader.hpp"

namespace dragoman::maxwell {

enum class SlotKind : uint8_t { uniform, storage, texture, image };

struct Place {
    uint32_t bank = 0;
    uint32_t offset = 0;

    auto operator<=>(const Place&) const = default;
};

// A descriptor, and the place of its handle, or of its address and size.
struct Slot {
    SlotKind kind{};
    Place place;
    bool is_whole_bank = false;
    bool is_listed = false;  // in the state
    bool is_read = false;    // the code has its tag in a register
    uint32_t set = 0;
    uint32_t binding = 0;
    uint32_t count = 1;
    uint32_t stride = 4;
    std::optional<Place> sampler;
    std::optional<ir::ImageType> shape;  // only its dimensions count
    bool has_fixed_shape = false;        // the state gave it
    std::optional<ir::TexelFormat> format;
    bool is_normalized = true;  // else its coordinates count texels
    // What the code reads as the handle, or as the address's high word. The low word is 0, so that what the code adds
    // to it is the offset in the buffer.
    uint32_t tag = 0;
    uint32_t sampler_tag = 0;

    bool is_buffer() const { return kind <= SlotKind::storage; }
    uint32_t words() const { return kind == SlotKind::storage ? 3 : kind == SlotKind::uniform ? 2 : 1; }
    // What tells its first element from others.
    uint32_t handle() const { return tag | sampler_tag; }
    bool covers(Place at) const;
};

struct BuiltinWord {
    Place place;
    ir::Builtin builtin;
    uint32_t component;
};

class Slots {
public:
    Slots(Shader& described, GuestState& guest, const Host& host);

    // Each may ask the emulator, and gives nothing if nothing is there.
    Slot* whole_bank(uint32_t bank);
    Slot* at(Place place);
    const Constants* constants_at(Place place);
    const Slot* sampler_at(Place place) const;
    const BuiltinWord* builtin_at(Place place) const;
    bool can_ask() const { return state_.can_ask(); }
    // Adds what the emulator says lies there.
    void ask(Place place);
    // Whether the state lists a uniform buffer for the bank.
    bool is_listed(uint32_t bank) const;
    // Whether nothing but a uniform buffer can be in the bank.
    bool is_plain(uint32_t bank) const { return !(busy_banks_ >> bank & 1); }

    std::deque<Slot> all;

private:
    Slot& add(Slot slot);
    void add_entries(const Node& list);
    Slot in_stages_set(Slot slot) const;
    std::optional<Slot> deko3d_slot(Place place) const;

    Shader& shader_;
    GuestState& state_;
    const Host& host_;
    std::vector<BuiltinWord> builtins_;
    std::set<Place> asked_;
    uint32_t busy_banks_ = 0;
    uint32_t next_tag_ = 1;
};

}  // namespace dragoman::maxwell
