// Which entry a descriptor or a pointer is, and what the code has done to it on the way.
#include <algorithm>

#include "gcn/lift/tables.hpp"

namespace dragoman::gcn {
namespace {

using ir::Origin;
using ir::Term;
using ir::Word;

constexpr uint32_t address_bits = 0xffff;  // of the high word

bool is_constant(const Word& word) { return word.term_count == 0 && word.unknown_bits == 0 && !word.has_product; }

bool is_null(Origin origin) {
    return std::ranges::all_of(origin, [](const Word& word) { return is_constant(word) && word.constant == 0; });
}

// The term for a later word of the same descriptor.
Term words_on(Term term, uint32_t count) { return {{term.place.table, term.place.offset + 4 * count}, term.index}; }

bool is_same_word(const Term& x, const Term& y) { return x.place == y.place && x.index == y.index && x.shift == 0; }

bool has_word(const Word& word, const Term& wanted) {
    return std::ranges::any_of(word.terms(), [&](const Term& term) { return is_same_word(term, wanted); });
}

uint32_t shifted(uint32_t bits, const Term& term) {
    return (term.shift >= 0 ? bits << term.shift : bits >> -term.shift) & term.mask;
}

std::span<const Kind> kinds_for(HandleUse use) {
    using enum Kind;
    static constexpr std::array flat{memory, buffer};
    static constexpr std::array buffers{buffer,    scratch,   memory,      constants,
                                        esgs_ring, gsvs_ring, factor_ring, offchip_ring};
    static constexpr std::array images{storage_image, sampled_image, storage_image};
    static constexpr std::array others{code, sampler};
    switch (use.what) {
        case HandleUse::flat: return flat;
        case HandleUse::buffer: return buffers;
        case HandleUse::stored: return std::span(images).first(1);
        case HandleUse::sampled: return std::span(images).subspan(1, 1);
        case HandleUse::loaded:
        case HandleUse::measured: return std::span(images).subspan(1);
        case HandleUse::code: return std::span(others).first(1);
        case HandleUse::sampler: return std::span(others).subspan(1);
        default: return {};
    }
}

}  // namespace

uint32_t Tables::number_of(const Target& target) {
    const auto [known, is_new] = numbers_.try_emplace(target, size32(targets_));
    if (is_new) targets_.push_back(&known->first);
    return known->second;
}

// Drivers keep a mask for an S#'s anisotropy in the T#'s last word, which the hardware does not read. No other product
// of two words can be told without their values.
Bits Tables::bits_of_product(const Word& word, const Term& own, std::optional<uint32_t> given) const {
    if (word.term_count != 2 || (word.constant | word.unknown_bits) != 0 || word.is_sum || !has_word(word, own))
        return {};
    uint32_t mask = ~0U;
    for (const Term& term : word.terms()) {
        const Entry* const holder = holder_of(term.place, static_cast<bool>(term.index));
        const std::optional<uint32_t> other = is_same_word(term, own) ? std::nullopt : known_word(term);
        if (!other && !is_same_word(term, own) && (!holder || holder->word_at(term.place) != 7)) return {};
        mask &= other ? shifted(*other, term) : term.mask;
    }
    return given ? Bits{mask | ~*given, ~0U, mask & *given} : Bits{mask, ~mask, 0};
}

// `own` is where the table has this word, and `given` its value there.
Bits Tables::bits_of(const Word& word, const Term& own, std::optional<uint32_t> given) const {
    if (word.has_product) return bits_of_product(word, own, given);
    uint32_t kept = 0;
    uint32_t unknown = word.unknown_bits;
    uint32_t value = 0;
    for (const Term& term : word.terms()) {
        const bool is_own = is_same_word(term, own);
        if (const std::optional<uint32_t> bits = is_own ? given : known_word(term)) {
            value = word.is_sum ? value + shifted(*bits, term) : value | shifted(*bits, term);
        } else {
            (is_own ? kept : unknown) |= term.mask;
        }
    }
    if (!word.is_sum) {
        value |= word.constant;
    } else if ((unknown | kept) == 0) {
        value += word.constant;
    } else {
        // A carry or a borrow goes into an address, and stays within its 48 bits.
        if (unknown > address_bits || word.term_count != 1) return {};
        unknown = address_bits;
        value = (value & ~address_bits) + (word.constant == ~0U ? 0 : word.constant & ~address_bits);
    }
    const uint32_t known = ~(unknown | kept) | value;
    return {given ? known & ~(value ^ *given) : kept & ~unknown & ~value, known, value};
}

// Of the terms that the low word adds up, the one that is the address; any other is an offset.
std::optional<Term> Tables::base_of(Origin origin) const {
    constexpr uint32_t alignment = 255;
    std::optional<Term> best;
    int best_rank = 0;
    for (const Term& term : origin[0].terms()) {
        if (term.shift != 0 || (term.mask | alignment) != ~0U || origin[0].has_product) continue;
        const Entry* const entry = holder_of(term.place, static_cast<bool>(term.index));
        const bool is_listed = (entry && entry->word_at(term.place) == 0) || module.resources.is_pointer(term.place);
        const int rank = 1 + 2 * has_word(origin[1], words_on(term, 1)) + is_listed;
        if (rank >= best_rank) best = rank > best_rank ? std::optional(words_on(term, 0)) : std::nullopt;
        best_rank = std::max(best_rank, rank);
    }
    return best;
}

// 0 for the device's memory, and none if that cannot be told. A carry or a borrow may have been added.
std::optional<uint32_t> Tables::aperture_of(const Word& high) const {
    if (high.has_product || high.is_difference) return {};
    const auto is_near = [&](uint32_t which) { return (high.constant & address_bits) + 1 - which <= 2; };
    if (const auto* const near = std::ranges::find_if(aperture::all, is_near); near != aperture::all.end())
        return *near;
    if (high.term_count > 1 || high.unknown_bits > 0xff) return {};
    if (high.term_count == 0) return 0;
    const Term& term = high.all_terms[0];
    if (!shader.kernel || term.index) return {};
    for (const uint32_t which : {aperture::arguments, aperture::queue})
        if (term.place.table == table_of_aperture(which)) return shader.kernel->aperture_at(which, term.place.offset);
    return {};
}

// An address that does not come from a table of the guest's.
void Tables::bind_address(HandleUse use, Origin origin, std::vector<ir::Candidate>& candidates) {
    const Word& high = origin[use.what == HandleUse::generic ? 0 : 1];
    const std::optional<uint32_t> which = aperture_of(high);
    Target target{.aperture = which.value_or(0), .is_untraced = !which};
    if (!shader.kernel && target.aperture != aperture::image) {
        if (use.what == HandleUse::pointer || use.what == HandleUse::buffer ||
            (use.what == HandleUse::flat && state_.asks_by_use()))
            fail("the {} cannot be traced to a user SGPR", use.what == HandleUse::buffer ? "V#" : "pointer");
        target = {.is_untraced = true};
    }
    if (use.what != HandleUse::generic && use.what != HandleUse::flat && is_constant(origin[0]))
        target.moved = origin[0].constant;
    for (size_t i = 1; i < origin.size() && use.what == HandleUse::buffer; ++i)
        if (is_constant(origin[i])) target.words[i] = {0, ~0U, origin[i].constant};
    if (std::ranges::any_of(high.terms(), [&](const Term& term) { return object_of(term) != nullptr; }))
        fail("the pointer to an image or a sampler is used as a flat address");
    candidates.push_back({.id = number_of(target), .is_untraced = target.is_untraced});
}

void Tables::add_elements(const Term& first, std::span<const Element> elements, HandleUse use, Origin origin,
                          std::vector<ir::Candidate>& candidates) {
    if (elements.empty())
        fail(
            "a descriptor or a pointer is chosen at run time from {} on, by an index that the code does not bound, and "
            "the state lists nothing there: it needs a resource with a \"count\"",
            module.resources.path(first.place));
    const bool is_address = use.what <= HandleUse::buffer;
    const Word& low = origin[0];
    const bool is_moved_by_constant = low.term_count == 1 && low.all_terms[0].is_whole() && low.unknown_bits == 0 &&
                                      (low.is_sum || low.constant == 0) && !low.meets_moved;
    if (is_address && !is_moved_by_constant) stand_ins_.emplace(first.place, static_cast<bool>(first.index));
    for (const auto& [place, entry, at] : elements) {
        Target target{entry, place};
        if (is_address && is_moved_by_constant) target.moved = low.constant;
        for (uint32_t i = is_address ? 1 : 0; i < origin.size() && use.what >= HandleUse::buffer; ++i) {
            const Term own = words_on(first, i);
            // A pointer has no bits above its address.
            const bool are_records = i == 2 && entry->kind == Kind::buffer && module.run_time.buffers;
            const auto given = i < entry->size && !are_records         ? std::optional(entry->words[i])
                               : entry->kind == Kind::memory && i == 1 ? std::optional(0U)
                                                                       : std::nullopt;
            Bits& bits = target.words[i] = bits_of(origin[i], own, given);
            const uint32_t told = bits.own & emulator.summary_mask(*entry, i);
            bits = {bits.own, bits.known | told, bits.value | (entry->words[i] & told)};
        }
        if (use.what == HandleUse::sampler) {
            Bits& bits = target.words[0];
            bits = {bits.own | harmless_sampler_bits,
                    (bits.known & ~harmless_sampler_bits) | (entry->size ? harmless_sampler_bits : 0),
                    (bits.value & ~harmless_sampler_bits) | (entry->words[0] & harmless_sampler_bits)};
        }
        const auto is_zero = [](Bits bits) { return bits.known == ~0U && bits.value == 0; };
        const bool is_empty =
            entry && !is_address && use.what != HandleUse::sampler &&
            (entry->is_summary ? entry->words[3] == 0 : std::ranges::all_of(std::span(target.words).first(4), is_zero));
        if (is_empty) continue;
        if (entry && entry->kind < Kind::scratch) descriptors.note_use(*entry, use);
        // Its table gets a number, by which it is known for a pointer.
        if (use.what == HandleUse::pointer) module.resources.table_at(place);
        candidates.push_back({number_of(target), first.index, at});
    }
}

void Tables::bind_memory(HandleUse use, Origin origin, const ir::PossibleValues& values,
                         std::vector<ir::Candidate>& candidates) {
    const bool is_in_code = aperture_of(origin[1]) == aperture::image;
    const std::optional<Term> base = is_in_code ? std::nullopt : base_of(origin);
    if (!base && !shader.kernel && use.what != HandleUse::flat && is_null(origin)) return;
    if (const Kernel::Object* object = base && use.what == HandleUse::pointer ? object_of(*base) : nullptr) {
        if (origin[0].term_count != 1 || origin[0].unknown_bits != 0)
            fail("the code reads an image's or a sampler's descriptor at an unknown place");
        const Place pointer{0, 4 * object->offset};
        return candidates.push_back({number_of({.place = pointer, .moved = origin[0].constant})});
    }
    if (use.is_by_lane) return;
    // Of a kernel's user SGPRs, only those of the scratch V# are a table's words.
    if (!base || (shader.kernel && base->place.table != 0)) return bind_address(use, origin, candidates);
    // An emulator's addresses are never the device's.
    const bool is_guests = use.what == HandleUse::flat && state_.asks_by_use();
    Entry like{.kind = is_guests ? Kind::memory : Kind::buffer};
    if (use.what == HandleUse::buffer && !has_word(origin[2], words_on(*base, 2)) &&
        !has_word(origin[3], words_on(*base, 3)))
        like.kind =
            is_constant(origin[3]) && field(origin[3].constant, adds_lane_bit, 1) ? Kind::scratch : Kind::memory;
    const std::vector<Element> elements =
        elements_at(*base, kinds_for(use), use.what == HandleUse::buffer || is_guests ? &like : nullptr, values);
    // What nothing lists is a device address that the application passes.
    if (use.what == HandleUse::flat && (elements.empty() || !elements[0].entry))
        return candidates.push_back({number_of({.place = base->place})});
    add_elements(*base, elements, use, origin, candidates);
}

void Tables::bind_image(HandleUse use, Origin origin, const ir::PossibleValues& values,
                        std::vector<ir::Candidate>& candidates) {
    const bool is_sampler = use.what == HandleUse::sampler;
    // A T# is known by its address, and an S# by the last word that is a table's, since code changes the first.
    std::optional<Term> first;
    for (uint32_t i = 0; i < (is_sampler ? 4 : 1); ++i)
        for (const Term& term : origin[i].terms())
            if (term.shift == 0 && !origin[i].has_product && (term.place.offset >= 4 * i || term.index))
                first = words_on(term, 0 - i);
    if (use.is_by_lane) {
        // Its halves are loaded apart, but are those of one image.
        const Entry* const entry = first ? listed(first->place, kinds_for(use)) : nullptr;
        if (!entry) return;
        Target target{entry, entry->place};
        for (size_t i = 0; i < target.words.size(); ++i) target.words[i] = {~0U, ~0U, entry->words[i]};
        descriptors.note_use(*entry, use);
        return candidates.push_back({number_of(target)});
    }
    if (!first && !is_sampler && is_null(origin)) return;
    if (!first && is_sampler && std::ranges::all_of(origin, is_constant)) {
        Entry own{.kind = Kind::sampler, .place = Descriptors::in_the_code, .size = 4};
        std::ranges::transform(origin, own.words.begin(), &Word::constant);
        Target target{&descriptors.made_by_code(own)};
        for (size_t i = 0; i < origin.size(); ++i) target.words[i] = {~0U, ~0U, own.words[i]};
        return candidates.push_back({number_of(target)});
    }
    if (!first) fail("the {} cannot be traced to a user SGPR", is_sampler ? "S#" : "T#");
    if (shader.kernel && (first->index || first->place.table == 0 || !module.resources.covering(first->place)))
        fail("the {} is not one that an argument points to", is_sampler ? "S#" : "T#");
    // What the shader may also write has to be read as what it writes.
    if (use.what == HandleUse::loaded) {
        const Entry* const array = first->index ? module.resources.array_at(first->place) : nullptr;
        if (array ? array->kind == Kind::storage_image
                  : module.resources.find(first->place, Kind::storage_image) != nullptr)
            use.what = HandleUse::stored;
    }
    const Entry like{.kind = kinds_for(use)[0], .is_short = use.is_short};
    add_elements(*first, elements_at(*first, kinds_for(use), &like, values), use, origin, candidates);
}

void Tables::bind(uint32_t kind, Origin origin, const ir::PossibleValues& values,
                  std::vector<ir::Candidate>& candidates) {
    const auto use = HandleUse::decoded(kind);
    if (use.what == HandleUse::generic) return bind_address(use, origin, candidates);
    if (use.what <= HandleUse::buffer) return bind_memory(use, origin, values, candidates);
    bind_image(use, origin, values, candidates);
}

std::optional<ir::Contents> Tables::contents_of(uint32_t candidate) {
    const Target& target = *targets_[candidate];
    const bool is_table = target.aperture == aperture::arguments || target.aperture == aperture::queue;
    if (target.place ? target.entry && target.entry->stride != 0 : !is_table) return {};
    const uint32_t table = target.place ? module.resources.table_at(*target.place) : table_of_aperture(target.aperture);
    return ir::Contents{{table, target.moved.value_or(0)}, target.moved ? std::nullopt : std::optional(0U)};
}

void Tables::note_escape(const Word& word) {
    if (const uint32_t which = aperture_of(word).value_or(0); which != 0 && shader.kernel) escaped_.insert(which);
    if (module.has_pointers) escaped_.insert(aperture::image);
    if (module.variables && escaped_.contains(aperture::image) && !std::exchange(has_let_variables_escape_, true))
        module.variables->note_escape(module.variables->within(0, ir::ModuleVariables::most_bytes));
    for (const Term& term : word.terms())
        if (!shader.kernel &&
            (module.resources.find(term.place, Kind::memory) || stand_ins_.contains({term.place, false})))
            fail("the pointer at {} may become a flat address in a way that cannot be followed",
                 module.resources.path(term.place));
}

}  // namespace dragoman::gcn
