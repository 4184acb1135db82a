// What the state, or a file's driver, says lies in the constant banks: resources, built-in values and constants.
#pragma once

#include <deque>
#include <set>

#include "base/pipeline_state.hpp"
#include "ir/binder.hpp"
#include "maxwell/files/shader.hpp"
#include "state/heaps.hpp"

namespace dragoman::maxwell {

// Its table is a bank.
using ir::Place;

enum class SlotKind : uint8_t { uniform, storage, texture, image };

using ComparedChannels = std::array<Compared, 4>;
inline constexpr ComparedChannels usual_comparison{Compared::result, Compared::result, Compared::result, Compared::one};

// A descriptor, and the place of its handle, or of its address and size.
struct Slot {
    enum class Source : uint8_t { listed, answered, deko3d, found };

    SlotKind kind{};
    Place place;
    bool is_whole_bank = false;
    Source source = Source::found;
    std::optional<SetAndBinding> bound;  // without one, it gets a free binding last
    uint32_t count = 1;
    uint32_t stride = 4;
    std::optional<Place> sampler;
    std::optional<ir::ImageType> shape;  // only its dimensions count
    std::optional<ir::TexelFormat> format;
    bool is_normalized = true;  // else its coordinates count texels
    std::optional<ComparedChannels> compared;

    bool is_like(const Slot& other) const {
        return shape == other.shape && format == other.format && is_normalized == other.is_normalized &&
               compared == other.compared;
    }
    bool is_buffer() const { return kind == SlotKind::uniform || kind == SlotKind::storage; }
    uint32_t words() const { return kind == SlotKind::storage ? 3 : kind == SlotKind::uniform ? 2 : 1; }
    bool covers(Place at) const;
    // Of a place that it covers: 0 for the handle or the address's low word, 1 for the high word, 2 for the size.
    uint32_t word_at(Place at) const { return (at.offset - place.offset) % stride / 4; }
};

struct BuiltinWord {
    Place place;
    ir::Builtin builtin;
    uint32_t component;
};

// Where the default bindings of a kind start.
uint32_t first_binding(SlotKind kind);
// A binding of the stage's own set.
SetAndBinding in_stages_set(Stage stage, const Host& host, uint32_t binding);

class Slots {
public:
    Slots(Shader& described, GuestState& guest, const Host& host);

    // What lies at a place, or null. Where nothing is known yet, these ask the emulator.
    const Slot* at(Place place);
    const Constants* constants_at(Place place);
    // Asks an emulator that answers with entries of `resources` and `constants`, once for each place.
    void ask(Place place);
    // These two ask an emulator that answers by use. The first fills in a texture's or an image's type and format, and
    // is false if there is none. The second makes a word a constant.
    bool describe(Slot& slot, Place place);
    void fix_word(Place place);
    // Of one element of a texture. It asks such an emulator too.
    ComparedChannels compared_channels(const Slot& slot, uint32_t element);
    const Slot* whole_bank(uint32_t bank);
    const BuiltinWord* builtin_at(Place place) const;
    // Whether the state has a uniform buffer for the bank.
    bool is_listed(uint32_t bank) const;
    // Whether nothing but a uniform buffer can be in the bank.
    bool is_plain(uint32_t bank) const { return !(busy_banks_ >> bank & 1); }
    Heaps heaps() { return heaps_ ? *heaps_ : heaps_.emplace(read_heaps(state_.get("heaps"))); }

    const std::deque<Slot>& all() const { return all_; }

private:
    const Slot& add(const Slot& slot);
    void add_entries(const Node& list, Slot::Source source);
    std::optional<Slot> deko3d_slot(Place place) const;

    Shader& shader_;
    GuestState& state_;
    const Host& host_;
    std::deque<Slot> all_;
    std::vector<BuiltinWord> builtins_;
    std::set<Place> asked_;
    std::optional<Heaps> heaps_;
    uint32_t busy_banks_ = 0;
};

}  // namespace dragoman::maxwell
