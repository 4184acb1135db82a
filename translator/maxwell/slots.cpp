#include "maxwell/slots.hpp"

#include <algorithm>

#include "lower/formats.hpp"

namespace dragoman::maxwell {
namespace {

using ir::Builtin;
using ir::Dim;

// No host's addresses are this high.
constexpr uint32_t address_tag = 0x7d000000;
constexpr uint32_t most_handles = 1 << 20;
constexpr uint32_t most_slots = 2048;

Place place_of(const Node& entry) {
    const Place place{entry["bank"].within(0, bank_count - 1), entry["offset"].within(0, bank_size - 4)};
    if (place.offset % 4 != 0) fail("the state's offset {} in bank {} is no multiple of 4", place.offset, place.bank);
    return place;
}

Slot slot_of(const Node& entry) {
    entry.allow(
        {"kind", "bank", "offset", "set", "binding", "type", "format", "sampler", "count", "stride", "normalized"});
    Slot slot{.kind = static_cast<SlotKind>(entry["kind"].choice({"uniform", "storage", "texture", "image"}))};
    slot.is_listed = true;
    slot.is_whole_bank = slot.kind == SlotKind::uniform && !entry["offset"];
    slot.place = slot.is_whole_bank ? Place{entry["bank"].within(0, bank_count - 1), 0} : place_of(entry);
    slot.set = entry["set"].u32();
    slot.binding = entry["binding"].u32();
    slot.stride = slot.kind == SlotKind::storage ? 16 : 4 * slot.words();
    if (const Node count = entry["count"]) slot.count = count.within(1, slot.is_whole_bank ? 1 : bank_size / 4);
    if (const Node stride = entry["stride"]) slot.stride = stride.within(4 * slot.words(), bank_size);
    if (slot.stride % 4 != 0) fail("the state's stride {} is no multiple of 4", slot.stride);
    if (const Node sampler = entry["sampler"]) {
        sampler.allow({"bank", "offset"});
        slot.sampler = place_of(sampler);
    }
    if (const Node type = entry["type"]) {
        static constexpr std::array dims{Dim::d1, Dim::d2, Dim::d3,   Dim::cube,
                                         Dim::d1, Dim::d2, Dim::cube, Dim::buffer};
        const uint32_t index = type.choice({"1d", "2d", "3d", "cube", "1d_array", "2d_array", "cube_array", "buffer"});
        slot.shape = {.dim = dims[index], .arrayed = index >= 4 && index < 7};
        slot.has_fixed_shape = true;
    }
    if (const Node format = entry["format"]) {
        slot.format = ir::parse_format(format.text());
        if (!slot.format) fail("the state's format \"{}\" is no VkFormat without its prefix", printable(format.text()));
    }
    if (const Node normalized = entry["normalized"]) slot.is_normalized = normalized.flag();
    return slot;
}

// By Stage: deko3d's descriptor set, and the offset of its table in bank 0.
constexpr std::array<std::pair<uint32_t, uint32_t>, 6> deko3d_stages{
    {{0, 0x010}, {3, 0x1b0}, {4, 0x350}, {2, 0x4f0}, {1, 0x690}, {0, 0x0a0}}};

}  // namespace

bool Slot::covers(Place at) const {
    if (is_whole_bank || at.bank != place.bank || at.offset < place.offset) return false;
    const uint32_t distance = at.offset - place.offset;
    return distance / stride < count && distance % stride < 4 * words();
}

Slots::Slots(Shader& described, GuestState& guest, const Host& host) : shader_(described), state_(guest), host_(host) {
    const auto add_builtin = [&](Place place, Builtin builtin, uint32_t words) {
        for (uint32_t i = 0; i < words; ++i) builtins_.push_back({{place.bank, place.offset + 4 * i}, builtin, i});
        busy_banks_ |= 1U << place.bank;
    };
    for (const Node& entry : state_.get("builtins").items()) {
        static constexpr std::array named{Builtin::BaseVertex, Builtin::BaseInstance, Builtin::DrawIndex,
                                          Builtin::NumWorkgroups};
        entry.allow({"name", "bank", "offset"});
        const Builtin builtin =
            named[entry["name"].choice({"base_vertex", "base_instance", "draw_index", "workgroup_count"})];
        if (shader_.stage == (builtin == Builtin::NumWorkgroups ? Stage::compute : Stage::vertex))
            add_builtin(place_of(entry), builtin, builtin == Builtin::NumWorkgroups ? 3 : 1);
    }
    if (shader_.driver != Driver::none && shader_.stage == Stage::compute) {
        const uint32_t first = shader_.driver == Driver::cuda ? 8 : 0;
        add_builtin({0, first}, Builtin::WorkgroupSize, 3);
        add_builtin({0, first + 12}, Builtin::NumWorkgroups, 3);
    } else if (shader_.driver == Driver::deko3d && shader_.stage == Stage::vertex) {
        add_builtin({0, 0}, Builtin::BaseVertex, 1);
        add_builtin({0, 4}, Builtin::BaseInstance, 1);
        add_builtin({0, 8}, Builtin::DrawIndex, 1);
    }
    for (const Constants& constants : shader_.constants) busy_banks_ |= 1U << constants.bank;
    if (shader_.driver != Driver::none) busy_banks_ |= 1;
    if (state_.can_ask()) busy_banks_ = ~0U;
    add_entries(state_.get("resources"));
}

Slot& Slots::add(Slot slot) {
    const auto twin = [&](auto is_same) { return std::ranges::find_if(all, is_same); };
    const auto same_handle =
        twin([&](const Slot& other) { return other.place == slot.place && other.is_whole_bank == slot.is_whole_bank; });
    if (same_handle != all.end() && same_handle->sampler == slot.sampler) return *same_handle;
    if (all.size() == most_slots || next_tag_ + slot.count > most_handles)
        fail("the state has more than {} resources, or {} descriptors", most_slots, most_handles);
    slot.tag = same_handle != all.end() ? same_handle->tag : (slot.is_buffer() ? address_tag : 0) + next_tag_;
    next_tag_ += slot.count;
    if (slot.sampler) {
        const Slot* other = sampler_at(*slot.sampler);
        slot.sampler_tag = other ? other->sampler_tag : (size32(all) + 1) * most_handles | 1U << 31;
        busy_banks_ |= 1U << slot.sampler->bank;
    }
    if (!slot.is_whole_bank) busy_banks_ |= 1U << slot.place.bank;
    return all.emplace_back(slot);
}

void Slots::add_entries(const Node& list) {
    for (const Node& entry : list.items()) add(slot_of(entry));
}

void Slots::ask(Place place) {
    if (!state_.can_ask() || !asked_.insert(place).second) return;
    const std::string question = fmt::format(R"({{"bank":{},"offset":{}}})", place.bank, place.offset);
    add_entries(state_.ask("resources", question));
    for (const Node& entry : state_.ask("constants", question).items())
        shader_.constants.push_back(read_constants(entry));
}

// A device may have only four sets. Then the fifth stage's bindings follow those of the fourth.
Slot Slots::in_stages_set(Slot slot) const {
    slot.set = deko3d_stages[static_cast<size_t>(shader_.stage)].first;
    if (slot.set == 4 && host_.limits[Limit::maxBoundDescriptorSets] == 4) {
        slot.set = 3;
        slot.binding += 1024;
    }
    return slot;
}

std::optional<Slot> Slots::deko3d_slot(Place place) const {
    if (shader_.driver != Driver::deko3d || place.bank != 0) return {};
    const uint32_t table = deko3d_stages[static_cast<size_t>(shader_.stage)].second;
    struct Part {
        SlotKind kind;
        uint32_t first;
        uint32_t stride;
        uint32_t count;
        uint32_t binding;
    };
    for (const Part& part : {Part{SlotKind::texture, table, 4, 32, 128}, Part{SlotKind::image, table + 0x80, 4, 8, 512},
                             Part{SlotKind::storage, table + 0xa0, 16, 16, 256},
                             Part{SlotKind::uniform, 0x20, 8, shader_.stage == Stage::compute ? 16U : 0U, 0}}) {
        const uint32_t index = (place.offset - part.first) / part.stride;
        const Slot slot{.kind = part.kind,
                        .place{0, part.first + index * part.stride},
                        .binding = part.binding + index,
                        .stride = part.stride};
        if (index < part.count && slot.covers(place)) return in_stages_set(slot);
    }
    return {};
}

Slot* Slots::whole_bank(uint32_t bank) {
    for (Slot& slot : all)
        if (slot.is_whole_bank && slot.place.bank == bank) return &slot;
    if (shader_.driver != Driver::deko3d || bank < 2) return nullptr;
    return &add(in_stages_set({.place{bank, 0}, .is_whole_bank = true, .binding = bank - 2}));
}

bool Slots::is_listed(uint32_t bank) const {
    return std::ranges::any_of(
        all, [&](const Slot& slot) { return slot.is_listed && slot.is_whole_bank && slot.place.bank == bank; });
}

Slot* Slots::at(Place place) {
    const auto find = [&]() -> Slot* {
        const auto found = std::ranges::find_if(all, [&](const Slot& slot) { return slot.covers(place); });
        return found == all.end() ? nullptr : &*found;
    };
    if (Slot* slot = find()) return slot;
    ask(place);
    if (Slot* slot = find()) return slot;
    const std::optional<Slot> usual = deko3d_slot(place);
    return usual ? &add(*usual) : nullptr;
}

const Constants* Slots::constants_at(Place place) {
    const auto find = [&]() -> const Constants* {
        // The state's come after the file's, and win.
        for (auto it = shader_.constants.rbegin(); it != shader_.constants.rend(); ++it)
            if (it->bank == place.bank && place.offset - it->offset < it->bytes.size()) return &*it;
        return nullptr;
    };
    if (!find()) ask(place);
    return find();
}

const Slot* Slots::sampler_at(Place place) const {
    const auto found = std::ranges::find_if(all, [&](const Slot& slot) { return slot.sampler == place; });
    return found == all.end() ? nullptr : &*found;
}

const BuiltinWord* Slots::builtin_at(Place place) const {
    const auto found = std::ranges::find(builtins_, place, &BuiltinWord::place);
    return found == builtins_.end() ? nullptr : &*found;
}

}  // namespace dragoman::maxwell
