// What the user SGPRs lead to: the state's `resources`, and a container's usage slots.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/binder.hpp"
#include "state/state.hpp"

namespace dragoman::gcn {

struct Module;

// The application binds only the first five.
enum class Kind : uint8_t {
    buffer,
    sampled_image,
    storage_image,
    sampler,
    memory,
    scratch,
    code,
    constants,
    esgs_ring,
    gsvs_ring,
    factor_ring,
    offchip_ring
};
inline constexpr std::array<std::string_view, 12> kind_names{
    "buffer", "sampled_image", "storage_image", "sampler",   "memory",      "scratch",
    "code",   "constants",     "esgs_ring",     "gsvs_ring", "factor_ring", "offchip_ring"};
constexpr bool is_ring(Kind kind) { return kind >= Kind::esgs_ring; }

// Table 0 is the user SGPRs. Any other is what the pointer, or the V#, at some place leads to.
using ir::Place;

// Of the state's `resources`, or one that the code was found to use.
struct Entry {
    Kind kind{};
    Place place;
    uint32_t size = 0;  // of `words`, which is 0 if they were not given
    std::array<uint32_t, 8> words{};
    std::optional<uint32_t> set;
    std::optional<uint32_t> binding;
    uint32_t count = 1;
    uint32_t stride = 0;  // 0 unless it is an array
    uint32_t views = 1;   // of a listed storage image: one for each of its first levels
    bool has_stated_stride = false;
    bool is_short = false;  // a T# of four words
    bool is_found = false;
    // An emulator has told only some bits of `words`, and can be asked for others: see Emulator.
    bool is_summary = false;
    std::vector<uint32_t> contents;  // of constants

    // Of one element, in bytes.
    uint32_t extent() const;
    // Which of an element's words lies there, or would if the array were longer at either end.
    uint32_t word_at(Place at) const;
};

// Adds code to the module's image, and gives its address.
uint32_t append_code(const std::vector<Node>& words, Module& module);
// The same for a fetch shader, whose pointer becomes two known words.
void place_code(Entry& entry, const std::vector<Node>& words, Module& module);

struct UsageSlot {
    enum class Use : uint8_t { constants, read_only, read_write, sampler };  // in the order of their bindings

    Use use;
    Place place;
    uint32_t number;
    uint32_t stride;  // 0 unless it stands for a whole table
};

class Resources {
public:
    // Adds the entries of a list, and their fetch shaders to the module's image. False if none was new.
    bool read(Node list, Module& module);
    const Entry& add(const Entry& entry);
    void add(const UsageSlot& slot);
    // For code that addresses an image's levels: a storage image's `count`, without a `stride`, is then of its views.
    void count_views();

    // The table that the pointer at a place leads to, and back.
    uint32_t table_at(Place pointer);
    Place pointer_to(uint32_t table) const { return pointers_[table]; }
    bool is_pointer(Place place) const { return tables_.contains(place); }
    // Whether the state or a usage slot has something behind it.
    bool is_stated_pointer(Place place) const { return stated_pointers_.contains(place); }

    const Entry* find(Place place, Kind kind) const;
    // The entry that has the word at a place.
    const Entry* covering(Place place) const;
    // The array that has a word at the place, or else one that would if it were longer at either end.
    const Entry* array_at(Place place) const;
    // Where in a table an entry or a stated pointer starts, in order.
    std::vector<uint32_t> starts_in(uint32_t table) const;
    // From the usage slots.
    std::optional<uint32_t> binding_of(Place place, Kind kind) const;
    std::vector<uint32_t> slot_bindings() const;
    const std::deque<Entry>& entries() const { return entries_; }

    std::optional<uint32_t> drivers_table;  // which has the rings and the scratch V#

    // As the state's `at` has it.
    std::vector<uint32_t> steps_to(Place place) const;
    std::string path(Place place) const;

private:
    void state_pointers_to(Place place);

    std::deque<Entry> entries_;
    std::multimap<Place, const Entry*> by_place_;
    std::vector<const Entry*> arrays_;
    std::vector<UsageSlot> slots_;
    std::vector<Place> pointers_{{}};
    std::map<Place, uint32_t> tables_;
    std::set<Place> stated_pointers_;
    bool counts_views_ = false;
};

}  // namespace dragoman::gcn
