#include "gcn/files/resources.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "gcn/files/module.hpp"

namespace dragoman::gcn {
namespace {

constexpr size_t most_entries = 65536;
constexpr size_t most_arrays = 256;
constexpr size_t longest_path = 32;
constexpr uint32_t bindings_of_a_use = 128;

}  // namespace

uint32_t append_code(const std::vector<Node>& words, Module& module) {
    // The gap keeps code that runs off its end from going on into this.
    const uint32_t address = (std::max(size32(module.image), module.reserved_end) + 19) & ~15U;
    if (address + 4 * words.size() > most_image_bytes)
        fail("the code is larger than the limit of {} bytes", most_image_bytes);
    module.image.resize(address + 4 * words.size(), 0xff);
    for (size_t i = 0; i < words.size(); ++i) {
        const uint32_t word = words[i].u32();
        std::memcpy(&module.image[address + 4 * i], &word, 4);
    }
    module.code.push_back({address, size32(module.image)});
    return address;
}

void place_code(Entry& entry, const std::vector<Node>& words, Module& module) {
    entry.size = 2;
    entry.words = {append_code(words, module), aperture::image};
}

namespace {

void read_words(Entry& entry, const std::vector<Node>& words) {
    const bool is_short_image = words.size() == 4 && entry.extent() == 32;
    if (entry.kind == Kind::memory || (4 * words.size() != entry.extent() && !is_short_image))
        fail("the state gives {} \"words\" for a {}, which has {}", words.size(),
             kind_names[static_cast<size_t>(entry.kind)], entry.kind == Kind::memory ? 0 : entry.extent() / 4);
    entry.size = size32(words);
    std::ranges::transform(words, entry.words.begin(), [](const Node& word) { return word.u32(); });
}

// An image of one level has no use for more views, so there the count is of descriptors after all.
void take_count_as_views(Entry& entry) {
    const bool has_one_level = entry.size != 0 && field(entry.words[3], 12, 4) == field(entry.words[3], 16, 4);
    if (entry.kind != Kind::storage_image || entry.stride == 0 || entry.has_stated_stride || has_one_level) return;
    entry.views = std::exchange(entry.count, 1);
    entry.stride = 0;
}

}  // namespace

uint32_t Entry::extent() const {
    constexpr std::array sizes{16U, 32U, 32U, 16U, 4U, 8U, 8U};  // by Kind; a pointer is known by its low word
    return size ? 4 * size : is_short || kind > Kind::code ? 16 : sizes[static_cast<size_t>(kind)];
}

uint32_t Entry::word_at(Place at) const {
    const int64_t past = static_cast<int32_t>(at.offset - place.offset);
    return static_cast<uint32_t>(stride ? (past % stride + stride) % stride : past) / 4;
}

void Resources::state_pointers_to(Place place) {
    while (place.table != 0 && stated_pointers_.insert(pointers_[place.table]).second) place = pointers_[place.table];
}

void Resources::add(const UsageSlot& slot) {
    slots_.push_back(slot);
    state_pointers_to(slot.place);
}

const Entry& Resources::add(const Entry& entry) {
    if (!entry.is_found) state_pointers_to(entry.kind == Kind::memory ? Place{table_at(entry.place), 0} : entry.place);
    const Entry& added = entries_.emplace_back(entry);
    by_place_.emplace(entry.place, &added);
    if (entry.stride) arrays_.push_back(&added);
    if (entries_.size() > most_entries || arrays_.size() > most_arrays)
        fail("there are more than the limit of {} resources or {} arrays", most_entries, most_arrays);
    return added;
}

void Resources::count_views() {
    if (std::exchange(counts_views_, true)) return;
    std::ranges::for_each(entries_, take_count_as_views);
    std::erase_if(arrays_, [](const Entry* entry) { return entry->stride == 0; });
}

bool Resources::read(Node list, Module& module) {
    const size_t before = entries_.size();
    for (const Node& node : list.items()) {
        node.allow({"kind", "at", "words", "set", "binding", "count", "stride"});
        Entry entry{.kind = static_cast<Kind>(node["kind"].choice(kind_names))};
        const std::vector<Node> steps = node["at"].items();
        if (steps.empty() || steps.size() > longest_path)
            fail("a resource's \"at\" must be a user SGPR's number and up to {} offsets", longest_path - 1);
        entry.place = {0, 4 * steps[0].within(0, 15)};
        for (size_t i = 1; i < steps.size(); ++i) entry.place = {table_at(entry.place), steps[i].u32()};
        if (entry.place.offset % 4 != 0) fail("the resource at {} does not lie on a word", path(entry.place));
        if (find(entry.place, entry.kind)) continue;

        if (entry.kind == Kind::code)
            place_code(entry, node["words"].items(), module);
        else if (entry.kind == Kind::constants)
            for (const Node& word : node["words"].items()) entry.contents.push_back(word.u32());
        else if (const Node words = node["words"])
            read_words(entry, words.items());
        if (const Node set = node["set"]) entry.set = set.u32();
        if (const Node binding = node["binding"]) entry.binding = binding.u32();
        if (node["count"] || node["stride"]) {
            if (entry.kind > Kind::sampler) fail("the resource at {} is no descriptor, so no array", path(entry.place));
            entry.count = node["count"].within(1, 1U << 20);
            entry.stride = node["stride"] ? node["stride"].within(entry.extent(), 1U << 16) : entry.extent();
            entry.has_stated_stride = static_cast<bool>(node["stride"]);
        }
        if (counts_views_) take_count_as_views(entry);
        add(entry);
    }
    return entries_.size() != before;
}

uint32_t Resources::table_at(Place pointer) {
    const auto [at, is_new] = tables_.try_emplace(pointer, size32(pointers_));
    if (is_new) pointers_.push_back(pointer);
    return at->second;
}

const Entry* Resources::find(Place place, Kind kind) const {
    for (auto at = by_place_.lower_bound(place); at != by_place_.end() && at->first == place; ++at)
        if (at->second->kind == kind) return at->second;
    for (const Entry* array : arrays_) {
        const uint32_t distance = place.offset - array->place.offset;
        if (array->kind == kind && array->place.table == place.table && distance % array->stride == 0 &&
            distance / array->stride < array->count)
            return array;
    }
    return nullptr;
}

const Entry* Resources::covering(Place place) const {
    for (auto at = by_place_.upper_bound(place); at != by_place_.begin();) {
        const Entry* entry = (--at)->second;
        if (entry->place.table != place.table || place.offset - entry->place.offset >= 32) break;
        if (place.offset - entry->place.offset < entry->extent()) return entry;
    }
    const Entry* array = array_at(place);
    return array && (place.offset - array->place.offset) / array->stride < array->count ? array : nullptr;
}

const Entry* Resources::array_at(Place place) const {
    const Entry* found = nullptr;
    for (const Entry* array : arrays_) {
        const int64_t distance = int64_t{static_cast<int32_t>(place.offset)} - array->place.offset;
        if (array->place.table != place.table || 4 * array->word_at(place) >= array->extent()) continue;
        if (distance >= 0 && distance / array->stride < array->count) return array;
        // With several, an index that starts outside does not tell which is meant.
        if (!array->is_found &&
            std::ranges::count(arrays_, place.table, [](const Entry* e) { return e->place.table; }) == 1)
            found = array;
    }
    return found;
}

std::vector<uint32_t> Resources::starts_in(uint32_t table) const {
    std::vector<uint32_t> offsets;
    for (auto at = by_place_.lower_bound({table, 0}); at != by_place_.end() && at->first.table == table; ++at)
        offsets.push_back(at->first.offset);
    for (auto at = stated_pointers_.lower_bound({table, 0}); at != stated_pointers_.end() && at->table == table; ++at)
        offsets.push_back(at->offset);
    std::ranges::sort(offsets);
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
    return offsets;
}

std::optional<uint32_t> Resources::binding_of(Place place, Kind kind) const {
    using Use = UsageSlot::Use;
    for (const UsageSlot& slot : slots_) {
        const bool fits = kind == Kind::buffer          ? slot.use != Use::sampler
                          : kind == Kind::sampled_image ? slot.use == Use::read_only
                          : kind == Kind::storage_image ? slot.use == Use::read_write
                                                        : kind == Kind::sampler && slot.use == Use::sampler;
        if (!fits || slot.place.table != place.table) continue;
        if (slot.stride ? place.offset % slot.stride != 0 : place.offset != slot.place.offset) continue;
        const uint32_t number = slot.stride ? place.offset / slot.stride : slot.number;
        if (number < bindings_of_a_use) return bindings_of_a_use * static_cast<uint32_t>(slot.use) + number;
    }
    return {};
}

// Of a table's, only those that the code uses are taken.
std::vector<uint32_t> Resources::slot_bindings() const {
    std::vector<uint32_t> bindings;
    for (const UsageSlot& slot : slots_)
        if (slot.stride == 0) bindings.push_back(bindings_of_a_use * static_cast<uint32_t>(slot.use) + slot.number);
    return bindings;
}

std::vector<uint32_t> Resources::steps_to(Place place) const {
    std::vector<uint32_t> steps;
    for (; place.table != 0; place = pointers_[place.table]) steps.push_back(place.offset);
    steps.push_back(place.offset / 4);
    std::ranges::reverse(steps);
    return steps;
}

std::string Resources::path(Place place) const { return fmt::format("[{}]", fmt::join(steps_to(place), ", ")); }

}  // namespace dragoman::gcn
