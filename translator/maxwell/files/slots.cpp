#include "maxwell/files/slots.hpp"

#include <algorithm>

#include "lower/formats.hpp"
#include "lower/stages.hpp"

namespace dragoman::maxwell {
namespace {

using ir::Builtin;
using ir::Dim;

constexpr uint32_t most_slots = 2048;

Place place_of(const Node& entry) {
    const Place place{entry["bank"].within(0, bank_count - 1), entry["offset"].within(0, bank_size - 4)};
    if (place.offset % 4 != 0) fail("the state's offset {} in bank {} is no multiple of 4", place.offset, place.table);
    return place;
}

void read_view(Slot& slot, const Node& entry) {
    if (const Node type = entry["type"]) {
        static constexpr std::array dims{Dim::d1, Dim::d2, Dim::d3,   Dim::cube,
                                         Dim::d1, Dim::d2, Dim::cube, Dim::buffer};
        const uint32_t index = type.choice(view_names);
        slot.shape = {.dim = dims[index], .arrayed = index >= 4 && index < 7};
    }
    if (const Node format = entry["format"]) {
        slot.format = ir::parse_format(format.text());
        if (!slot.format) fail("the state's format \"{}\" is no VkFormat without its prefix", printable(format.text()));
    }
    if (const Node normalized = entry["normalized"]) slot.is_normalized = normalized.flag();
}

ComparedChannels read_compared(const Node& list) {
    const std::vector<Node> items = list.items();
    if (items.size() != 4) fail("the state's \"{}\" needs four channels, not {}", list.path(), items.size());
    ComparedChannels channels{};
    for (size_t i = 0; i < 4; ++i) channels[i] = static_cast<Compared>(items[i].choice(compared_names));
    return channels;
}

Slot slot_of(const Node& entry) {
    entry.allow({"kind", "bank", "offset", "set", "binding", "type", "format", "sampler", "count", "stride",
                 "normalized", "compared", "mask"});
    Slot slot{.kind = static_cast<SlotKind>(entry["kind"].choice({"uniform", "storage", "texture", "image"}))};
    slot.is_whole_bank = slot.kind == SlotKind::uniform && !entry["offset"];
    slot.place = slot.is_whole_bank ? Place{entry["bank"].within(0, bank_count - 1), 0} : place_of(entry);
    if (entry["set"] || entry["binding"]) slot.bound = {entry["set"].u32(), entry["binding"].u32()};
    slot.stride = slot.kind == SlotKind::storage ? 16 : 4 * slot.words();
    if (const Node count = entry["count"]) slot.count = count.within(1, slot.is_whole_bank ? 1 : bank_size / 4);
    if (const Node stride = entry["stride"]) slot.stride = stride.within(4 * slot.words(), bank_size);
    if (slot.stride % 4 != 0) fail("the state's stride {} is no multiple of 4", slot.stride);
    if (const Node sampler = entry["sampler"]) {
        sampler.allow({"bank", "offset", "shift", "mask"});  // the code says the last two itself
        slot.sampler = place_of(sampler);
    }
    read_view(slot, entry);
    if (const Node compared = entry["compared"]) slot.compared = read_compared(compared);
    return slot;
}

// By Stage: the offset of deko3d's table in bank 0.
constexpr std::array deko3d_tables{0x010U, 0x1b0U, 0x350U, 0x4f0U, 0x690U, 0x0a0U};

}  // namespace

bool Slot::covers(Place at) const {
    if (is_whole_bank || at.table != place.table || at.offset < place.offset) return false;
    const uint32_t distance = at.offset - place.offset;
    return distance / stride < count && distance % stride < 4 * words();
}

Slots::Slots(Shader& described, GuestState& guest, const Host& host) : shader_(described), state_(guest), host_(host) {
    const auto add_builtin = [&](Place place, Builtin builtin, uint32_t words) {
        for (uint32_t i = 0; i < words; ++i) builtins_.push_back({{place.table, place.offset + 4 * i}, builtin, i});
        busy_banks_ |= 1U << place.table;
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
    if (state_.asks_for_entries()) busy_banks_ = ~0U;
    add_entries(state_.get("resources"), Slot::Source::listed);
    if (!shader_.cubin || !whole_bank(constant_bank)) return;
    std::erase_if(shader_.constants, std::mem_fn(&Constants::is_default));
    for (ModuleVariable& variable : shader_.cubin->constants) variable.is_built_in = false;
}

uint32_t first_binding(SlotKind kind) { return std::array{0U, 256U, 128U, 512U}[static_cast<size_t>(kind)]; }

SetAndBinding in_stages_set(Stage stage, const Host& host, uint32_t binding) {
    const auto [set, first] = ir::set_of_stage(stage, host);
    return {set, first + binding};
}

const Slot& Slots::add(const Slot& slot) {
    const auto twin = std::ranges::find_if(all_, [&](const Slot& other) {
        return other.place == slot.place && other.is_whole_bank == slot.is_whole_bank && other.sampler == slot.sampler;
    });
    if (twin != all_.end()) return *twin;
    if (all_.size() == most_slots) fail("the state has more than {} resources", most_slots);
    if (!slot.is_whole_bank) busy_banks_ |= 1U << slot.place.table;
    return all_.emplace_back(slot);
}

void Slots::add_entries(const Node& list, Slot::Source source) {
    for (const Node& entry : list.items()) {
        Slot slot = slot_of(entry);
        slot.source = source;
        add(slot);
    }
}

void Slots::ask(Place place) {
    if (!state_.asks_for_entries() || !asked_.insert(place).second) return;
    const Question::BankWord word{place.table, place.offset};
    add_entries(state_.ask({"resources", word}), Slot::Source::answered);
    for (const Node& entry : state_.ask({"constants", word}).items())
        shader_.constants.emplace_back(read_constants(entry)).is_answer = true;
}

bool Slots::describe(Slot& slot, Place place) {
    if (!state_.asks_by_use() || slot.is_buffer()) return false;
    const std::string_view use = slot.kind == SlotKind::image ? "image" : "texture";
    const Node answer = state_.ask({"view", Question::Use{use, {place.table, place.offset}}});
    answer.allow({"type", "format", "normalized"});
    read_view(slot, answer);
    return static_cast<bool>(answer);
}

ComparedChannels Slots::compared_channels(const Slot& slot, uint32_t element) {
    if (slot.compared) return *slot.compared;
    if (!state_.asks_by_use()) return usual_comparison;
    const uint32_t offset = slot.place.offset + element * slot.stride;
    const Node answer = state_.ask({"compared", Question::Use{"texture", {slot.place.table, offset}}});
    return answer ? read_compared(answer) : usual_comparison;
}

void Slots::fix_word(Place place) {
    if (!state_.asks_by_use() || place.offset >= bank_size || constants_at(place)) return;
    const Node answer = state_.ask({"word", Question::Use{"branch", {place.table, place.offset}}});
    if (!answer) return;
    const auto bytes = std::bit_cast<std::array<uint8_t, 4>>(answer.u32());
    shader_.constants.push_back({place.table, place.offset, {bytes.begin(), bytes.end()}, true});
    busy_banks_ |= 1U << place.table;
}

std::optional<Slot> Slots::deko3d_slot(Place place) const {
    if (shader_.driver != Driver::deko3d || place.table != 0) return {};
    const uint32_t table = deko3d_tables[static_cast<size_t>(shader_.stage)];
    struct Part {
        SlotKind kind;
        uint32_t first;
        uint32_t stride;
        uint32_t count;
    };
    for (const Part& part : {Part{SlotKind::texture, table, 4, 32}, Part{SlotKind::image, table + 0x80, 4, 8},
                             Part{SlotKind::storage, table + 0xa0, 16, 16},
                             Part{SlotKind::uniform, 0x20, 8, shader_.stage == Stage::compute ? 16U : 0U}}) {
        const uint32_t index = (place.offset - part.first) / part.stride;
        const Slot slot{.kind = part.kind,
                        .place{0, part.first + index * part.stride},
                        .source = Slot::Source::deko3d,
                        .bound = in_stages_set(shader_.stage, host_, first_binding(part.kind) + index),
                        .stride = part.stride};
        if (index < part.count && slot.covers(place)) return slot;
    }
    return {};
}

const Slot* Slots::whole_bank(uint32_t bank) {
    for (const Slot& slot : all_)
        if (slot.is_whole_bank && slot.place.table == bank) return &slot;
    if (shader_.driver != Driver::deko3d || bank < 2) return nullptr;
    return &add({.place{bank, 0},
                 .is_whole_bank = true,
                 .source = Slot::Source::deko3d,
                 .bound = in_stages_set(shader_.stage, host_, bank - 2)});
}

bool Slots::is_listed(uint32_t bank) const {
    if (state_.asks_by_use() && state_.ask({"bank", Question::Use{"data", {bank}}}).flag()) return true;
    return std::ranges::any_of(all_, [&](const Slot& slot) {
        return slot.source != Slot::Source::deko3d && slot.is_whole_bank && slot.place.table == bank;
    });
}

const Slot* Slots::at(Place place) {
    const auto find = [&]() -> const Slot* {
        const auto found = std::ranges::find_if(all_, [&](const Slot& slot) { return slot.covers(place); });
        return found == all_.end() ? nullptr : &*found;
    };
    if (const Slot* slot = find()) return slot;
    ask(place);
    if (const Slot* slot = find()) return slot;
    const std::optional<Slot> usual = deko3d_slot(place);
    return usual ? &add(*usual) : nullptr;
}

const Constants* Slots::constants_at(Place place) {
    const auto find = [&]() -> const Constants* {
        // The state's come after the file's, and win.
        for (auto it = shader_.constants.rbegin(); it != shader_.constants.rend(); ++it)
            if (it->bank == place.table && place.offset - it->offset < it->bytes.size()) return &*it;
        return nullptr;
    };
    if (!find()) ask(place);
    return find();
}

const BuiltinWord* Slots::builtin_at(Place place) const {
    const auto found = std::ranges::find(builtins_, place, &BuiltinWord::place);
    return found == builtins_.end() ? nullptr : &*found;
}

}  // namespace dragoman::maxwell
