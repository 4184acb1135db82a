// What the user SGPRs lead to: the state's `resources`, and a container's usage slots.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "state/state.hpp"

namespace dragoman::gcn {

struct Module;

enum class Kind : uint8_t { buffer, sampled_image, storage_image, sampler, memory, scratch, code };
inline constexpr std::array<std::string_view, 7> kind_names{"buffer", "sampled_image", "storage_image", "sampler",
                                                            "memory", "scratch",       "code"};

// A byte in a table. Table 0 is the user SGPRs; any other is what the pointer at some place leads to.
struct Place {
    uint32_t table = 0;
    uint32_t offset = 0;

    auto operator<=>(const Place&) const = default;
};

struct Entry {
    Kind kind{};
    Place place;
    uint32_t size = 0;  // of `words`, which is 0 if they were not given
    std::array<uint32_t, 8> words{};
    std::optional<uint32_t> set;
    std::optional<uint32_t> binding;
    uint32_t count = 1;
    uint32_t stride = 0;  // 0 unless it is an array
};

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
    void add(const Entry& entry) { by_place_.emplace(entry.place, &entries_.emplace_back(entry)); }
    void add(const UsageSlot& slot) { slots_.push_back(slot); }

    // The table that the pointer at a place leads to, and back.
    uint32_t table_at(Place pointer);
    Place pointer_to(uint32_t table) const { return pointers_[table]; }
    // Whether a descriptor or a pointer is known to start there.
    bool accounts_for(Place place) const;

    const Entry* find(Place place, Kind kind) const;
    // The entry that has the word at a place.
    const Entry* covering(Place place) const;
    // The array that has a word at the place, or else one that would if it were longer at either end.
    const Entry* array_at(Place place) const;
    const Entry* memory_of(uint32_t table) const { return table ? find(pointer_to(table), Kind::memory) : nullptr; }
    // From the usage slots.
    std::optional<uint32_t> binding_of(Place place, Kind kind) const;

    // As the state's `at` has it.
    std::string path(Place place) const;

private:
    std::deque<Entry> entries_;
    std::multimap<Place, const Entry*> by_place_;
    std::vector<const Entry*> arrays_;
    std::vector<UsageSlot> slots_;
    std::vector<Place> pointers_{{}};
    std::map<Place, uint32_t> tables_;
};

}  // namespace dragoman::gcn
