#include "gcn/lift/tables.hpp"

#include <algorithm>
#include <numeric>

#include "lower/memory.hpp"

namespace dragoman::gcn {
namespace {

constexpr uint32_t longest_found_array = 256;

}  // namespace

// False unless the emulator tells of something new.
bool Tables::ask(Place place, Kind kind) {
    const bool may_ask =
        (state_.asks_for_entries() && kind <= Kind::code) || (state_.asks_by_use() && kind == Kind::code);
    if (!may_ask || shader.kernel || !module.asked.emplace(place, kind).second) return false;
    if (state_.asks_by_use()) return emulator.read_fetch_shader(place);
    const Question::Descriptor about{kind_names[static_cast<size_t>(kind)], module.resources.steps_to(place)};
    return module.resources.read(state_.ask({"resources", about}), module);
}

const Entry* Tables::listed(Place place, Kinds kinds) const {
    for (const Kind kind : kinds)
        if (const Entry* entry = module.resources.find(place, kind)) return entry;
    return nullptr;
}

// From the state, the emulator or a usage slot. Failing those it is found, as `like` but for its place, or is none.
const Entry* Tables::entry_at(Place place, Kinds kinds, const Entry* like) {
    const Entry* entry = listed(place, kinds);
    for (const Kind kind : kinds)
        if (!entry && ask(place, kind)) entry = listed(place, kinds);
    if (entry || !like) return entry;
    if (place.offset % 4 != 0) fail("the descriptor at {} does not lie on a word", module.resources.path(place));
    Entry found = *like;
    found.place = place;
    found.is_found = true;
    const auto by_slot =
        std::ranges::find_if(kinds, [&](Kind kind) { return module.resources.binding_of(place, kind).has_value(); });
    if (by_slot != kinds.end()) found.kind = *by_slot;
    emulator.summarise(found);
    found.kind = emulator.kind_of_buffer(found, shader);
    return &module.resources.add(found);
}

// An indexed term means an array if the state has one there, and otherwise what it lists among the places that the
// index can reach. If it lists nothing, they are found. Without kinds, pointers to tables are sought.
std::vector<Tables::Element> Tables::elements_at(const ir::Term& term, Kinds kinds, const Entry* like,
                                                 const ir::PossibleValues& values) {
    if (!term.index) return {{term.place, entry_at(term.place, kinds, like)}};
    const Resources& resources = module.resources;
    const auto array = [&] {
        const Entry* const entry = resources.array_at(term.place);
        return entry && !entry->is_found && entry->word_at(term.place) == 0 && std::ranges::count(kinds, entry->kind)
                   ? entry
                   : nullptr;
    };
    bool has_answer = false;
    for (const Kind kind : kinds) has_answer |= !array() && !has_answer && ask(term.place, kind);
    if (array()) {
        ways_into_arrays_.insert(term.place);
        return {{term.place, array()}};
    }

    auto indices = values(term.index);
    if (module.table_length != 0 && (!indices || indices->size() > longest_found_array)) {
        indices.emplace();
        for (uint32_t i = 0; i < module.table_length; ++i) indices->push_back(uint64_t{i} * values.step(term.index));
    }
    std::vector<uint32_t> offsets = indices ? std::vector<uint32_t>{} : resources.starts_in(term.place.table);
    for (const uint64_t index : indices.value_or(std::vector<uint64_t>{}))
        offsets.push_back(term.place.offset + static_cast<uint32_t>(index));
    std::ranges::sort(offsets);
    const bool are_few = indices && offsets.size() <= longest_found_array;
    const auto is_stated = [&](Place place) {
        if (kinds.empty()) return resources.is_stated_pointer(place);
        const Entry* const entry = are_few && has_answer ? entry_at(place, kinds, nullptr) : listed(place, kinds);
        return (entry && !entry->is_found) || (are_few && like && resources.binding_of(place, like->kind));
    };
    std::vector<Element> elements;
    for (const bool takes_all : {false, true}) {
        for (const uint32_t offset : offsets)
            if (const Place place{term.place.table, offset}; takes_all || is_stated(place))
                elements.push_back({place, entry_at(place, kinds, like), offset - term.place.offset});
        if (!elements.empty() || !are_few || offsets.empty()) break;
        if (const Entry* const found = like ? find_array(*like, term.place.table, offsets) : nullptr)
            return {{term.place, found}};
    }
    return elements;
}

// None if descriptors cannot lie that way.
const Entry* Tables::find_array(const Entry& like, uint32_t table, std::span<const uint32_t> offsets) {
    Entry found = like;
    found.place = {table, offsets[0]};
    found.is_found = true;
    for (const uint32_t offset : offsets) found.stride = std::gcd(found.stride, offset - offsets[0]);
    if (found.kind > Kind::sampler || found.stride < found.extent() || (found.stride | offsets[0]) % 4 != 0)
        return nullptr;
    found.count = (offsets.back() - offsets[0]) / found.stride + 1;
    if (found.count > longest_found_array || !emulator.summarise(found)) return nullptr;
    const auto key = [](const Entry& entry) { return std::tuple(entry.kind, entry.place, entry.count, entry.stride); };
    const auto known = std::ranges::find(module.resources.entries(), key(found), key);
    return known != module.resources.entries().end() ? &*known : &module.resources.add(found);
}

// The entry that has the word at a place, or at that place plus an index.
const Entry* Tables::holder_of(Place place, bool is_indexed) const {
    const Resources& resources = module.resources;
    if (!is_indexed) return resources.covering(place);
    const Entry* const array = resources.array_at(place);
    if (!array || (place.offset - array->place.offset) / array->stride < array->count) return array;
    // An index that starts outside the array leads into it only if the code takes descriptors from there.
    const Place first_word{place.table, place.offset - 4 * array->word_at(place)};
    return ways_into_arrays_.contains(first_word) ? array : nullptr;
}

std::optional<uint32_t> Tables::known_word(const ir::Term& term) const {
    const Entry* const entry = holder_of(term.place, static_cast<bool>(term.index));
    return entry && entry->size ? std::optional(entry->words[entry->word_at(term.place)]) : std::nullopt;
}

Ref Tables::described_word(Builder& b, Place place, bool is_indexed, bool is_in_buffer) {
    if (shader.kernel && place.table != 0) return object_word(b, place, is_indexed);
    if (!stand_ins_.empty() && stand_ins_.contains({place, is_indexed})) return b.u32(0);
    const Entry* const entry = holder_of(place, is_indexed);
    if (!entry || entry->kind == Kind::memory) return {};
    const bool are_records = module.run_time.buffers && entry->kind == Kind::buffer && entry->word_at(place) == 2;
    if (are_records && entry->count == 1) return records(b, *entry);
    if (entry->size && !are_records) return b.u32(entry->words[entry->word_at(place)]);
    if (entry->word_at(place) == 0 && entry->kind != Kind::sampler) return b.u32(0);  // an address
    return is_in_buffer ? Ref{}
                        : guest_value(b, Guest::undescribed, {b.u32(entry->place.table), b.u32(entry->place.offset)},
                                      entry->word_at(place));
}

// Whether the emulator has a binding for found memory is only asked if the program turns out to use it.
const Entry& Tables::memory_of(uint32_t table) {
    static constexpr std::array kinds{Kind::memory, Kind::buffer};
    const Place pointer = module.resources.pointer_to(table);
    const Entry* const entry = listed(pointer, kinds);
    if (entry && entry->count == 1) return *entry;
    return found_memory_.try_emplace(table, Entry{.kind = Kind::memory, .place = pointer}).first->second;
}

Ref Tables::plain_word(Builder& b, uint32_t table, Ref offset) {
    if (table != 0) {
        const Entry& entry = memory_of(table);
        const Ref memory = descriptors.of_entry(b, entry);
        const Ref at = offset + misalignment(b, entry);
        return access(memory, at, at.constant() ? Ref{} : bound_bytes(memory), {Action::load, 4})[0];
    }
    if (module.run_time.place && !shader.user_data)
        return b.run_time({RunTimeValue::Kind::user_data, static_cast<uint32_t>(inst_of(offset).constant() / 4)});
    const Ref block = descriptors.unbound(b, ir::ResourceKind::push_constants);
    return ir::load(b, block, ir::in_block(shader.user_data.value_or(BlockPlace{}), offset));
}

Value Tables::expand_word(Builder& b, Value word) {
    const Ref offset = arg(b.ref(word), 0);
    const Ref described = described_word(b, {0, static_cast<uint32_t>(inst_of(offset).constant())}, false);
    return described ? described : plain_word(b, 0, offset);
}

Ref Tables::element(Builder& b, const ir::Bound& bound, const Entry& entry) const {
    if (entry.count == 1) return {};
    const uint32_t past = target(bound).place.value_or(entry.place).offset - entry.place.offset;
    const Ref bytes = bound.index ? bound.index + past : b.u32(past);
    return std::has_single_bit(entry.stride) ? bytes >> std::countr_zero(entry.stride)
                                             : bytes.with(Op::UDiv, entry.stride);
}

Ref Tables::descriptor(Builder& b, const ir::Bound& bound, const Entry& entry, const ir::ImageType& image) {
    return descriptors.of_entry(b, entry, element(b, bound, entry), image);
}

Ref Tables::misalignment(Builder& b, const Entry& entry, Ref element) const {
    if (!module.run_time.buffers) return b.u32(0);
    return ir::misalignment(b, descriptors.guest_of(entry), entry.count, element, module.run_time.alignment);
}

Ref Tables::records(Builder& b, const Entry& entry, Ref element) const {
    return b.run_time(
        {.kind = RunTimeValue::Kind::buffer_size, .guest = descriptors.guest_of(entry), .count = entry.count}, element);
}

const Entry& Tables::as_changed(Builder& b, const ir::Bound& bound, uint32_t harmless) {
    const Entry& entry = *target(bound).entry;
    Entry changed = entry;
    bool is_changed = false;
    bool is_known = entry.size != 0 || entry.is_summary;
    std::array<uint32_t, 8> to_ask{};  // the bits of a summary that the code has left as they were
    for (size_t i = 0; i < b.program[bound.handle].count; ++i, harmless = 0) {
        Bits bits = target(bound).words[i];
        // What the tracer could not follow may have folded, now that the table's words are in.
        if (const auto value = arg(b.ref(bound.handle), i).constant(); value && i < entry.size)
            bits = {~(static_cast<uint32_t>(*value) ^ entry.words[i]), ~0U, static_cast<uint32_t>(*value)};
        is_changed |= (bits.own | harmless) != ~0U;
        if (entry.is_summary) to_ask[i] = bits.own & ~bits.known;
        is_known &= (bits.known | to_ask[i]) == ~0U;
        changed.words[i] = bits.value;
    }
    if (!is_changed) return entry;
    const std::string path = module.resources.path(entry.place);
    if (entry.binding)
        fail(
            "the code changes the descriptor at {}, so the binding that the state gives it is another's: without "
            "one, it gets its own",
            path);
    if (!is_known || entry.count != 1)
        fail("the code changes the descriptor at {} in a way that its \"words\" do not tell", path);
    if (entry.is_summary) {
        changed.is_summary = false;
        changed.size = entry.extent() / 4;
        for (uint32_t i = 0; i < changed.size; ++i)
            changed.words[i] |=
                emulator.bits_of(entry, i, i < b.program[bound.handle].count ? to_ask[i] : ~0U).value_or(0);
    }
    return descriptors.made_by_code(changed);
}

Ref Tables::moved(Builder& b, const ir::Bound& bound) const {
    const std::optional<uint32_t> known = target(bound).moved;
    return known ? b.u32(*known) : arg(b.ref(bound.handle), 0);
}

Ref Tables::describe(Ref word) const {
    const auto number = [&](size_t index) { return static_cast<uint32_t>(inst_of(arg(word, index)).constant()); };
    const Place place{number(0), number(1)};
    if (shader.kernel && place.table != 0)
        fail_at(inst_of(word).origin,
                "the code asks for the format of the image at byte {} of its arguments, which a shader "
                "cannot",
                module.resources.steps_to(place)[0]);
    const Entry* const entry = module.resources.covering(place);
    if (!entry || !entry->is_summary)
        fail_at(inst_of(word).origin, "the code computes with the descriptor at {}, which needs its \"words\"",
                module.resources.path(place));
    return word.builder->u32(emulator.bits_of(*entry, detail(word), ~0U).value_or(0));
}

void Tables::finish(Builder& b) {
    bool has_answers = false;
    descriptors.bind_found(b.program, [&](const Entry& entry) -> const Entry* {
        if (entry.kind != Kind::memory) return nullptr;
        has_answers |= ask(entry.place, Kind::memory);
        return module.resources.find(entry.place, Kind::memory);
    });
    if (!has_answers) return;
    // What was taken for plain data may have been answered with a descriptor's words.
    std::map<std::vector<uint32_t>, uint32_t> tables;
    for (const auto& [table, entry] : found_memory_) tables[module.resources.steps_to(entry.place)] = table;
    b.replace_all({Op::Load}, [&](Value value) -> Value {
        const ir::Inst load = b.program[value];
        const GuestResource& guest = b.program.resource_of(b.program.operand(value, 0)).guest;
        const auto index = b.program.constant(b.program.operand(value, 1));
        if (guest.kind != GuestResource::Kind::memory || !tables.contains(guest.at) || !index || load.type != Type::b32)
            return value;
        const auto word = known_word({{tables[guest.at], 4 * static_cast<uint32_t>(*index)}});
        return word ? b.u32(*word) : value;
    });
}

}  // namespace dragoman::gcn
