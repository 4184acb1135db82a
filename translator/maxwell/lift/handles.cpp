// Which slot a handle or an address names. One that no state describes is found: it gets a slot of its own.
//
// A handle has the texture's number in bits 0 to 19, and the sampler's above. It is one word of a bank, or two that are
// ORed together, either of which may be masked, and the second shifted. Any other indexes the guest's pools.
#include <algorithm>
#include <numeric>

#include "maxwell/lift/banks.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

constexpr uint32_t longest_found_array = 256;
constexpr size_t most_found = 2048;

[[noreturn]] void refuse_unbounded_index() {
    fail("the code does not bound its index into a table of resources: the state needs to list them in \"resources\"");
}

bool may_be_texture(const Term& term) { return term.shift == 0 && (term.mask & texture_bits) == texture_bits; }

bool may_be_sampler(const Term& term) {
    return (term.shift == 0 || term.shift == sampler_shift) && (term.mask | texture_bits) == ~0U && !term.index;
}

}  // namespace

uint32_t HandleUse::encoded() const {
    if (!shape) return kind;
    return kind | 8U | static_cast<uint32_t>(shape->dim) << 4 | uint32_t{shape->arrayed} << 8 |
           uint32_t{shape->multisampled} << 9;
}

HandleUse HandleUse::decoded(uint32_t bits) {
    const ImageType shape{static_cast<Dim>(field(bits, 4, 4)), field(bits, 8, 1) != 0, field(bits, 9, 1) != 0};
    return {static_cast<Kind>(bits & 7), bits & 8 ? std::optional(shape) : std::nullopt};
}

uint32_t Banks::number_of(Meaning meaning) {
    const auto [known, is_new] = numbers_.try_emplace(meaning, size32(meanings_));
    if (is_new) meanings_.push_back(meaning);
    return known->second;
}

const Slot& Banks::found(Slot slot) {
    const auto key = [](const Slot& one) {
        return std::tuple(one.place, one.is_whole_bank, one.is_buffer(), one.sampler, one.count, one.stride);
    };
    const auto starts_at_high_word = [](const Slot& one, const Slot& other) {
        return one.is_buffer() && other.is_buffer() && !one.is_whole_bank && other.covers(one.place) &&
               other.word_at(one.place) == 1;
    };
    for (Slot& known : found_) {
        if (starts_at_high_word(known, slot) || starts_at_high_word(slot, known))
            fail(
                "two addresses seem to overlap at c[{:#x}][{:#x}]: the state needs to list the buffers in "
                "\"resources\"",
                slot.place.table, slot.place.offset);
        if (key(known) != key(slot)) continue;
        // A query does not tell a texture from a storage image.
        if (slot.kind == SlotKind::image && only_queried_.contains(&known)) known = slot;
        return known;
    }
    if (found_.size() == most_found) fail("the code uses more than the limit of {} resources", most_found);
    if (slot.is_buffer() && !slot.is_whole_bank) banks_with_buffers_ |= 1U << slot.place.table;
    return found_.emplace_back(slot);
}

// What the emulator says of the elements of a table. None if they differ, and so cannot be one array.
std::optional<Slot> Banks::common_view(Slot like, uint32_t bank, std::span<const uint32_t> offsets) {
    std::optional<Slot> common;
    for (const uint32_t offset : offsets) {
        if (!slots_.describe(like, {bank, offset})) continue;
        if (common && !common->is_like(like)) return {};
        common = like;
    }
    return like;
}

// For the first word of a handle or an address. `known` gives what the state has at a place, and a slot that is found
// is `like` but for its place. False for a table that is neither bounded by the code nor listed.
bool Banks::bind_term(const Term& term, const PossibleValues& values, const SlotAt& known, const Slot& like,
                      std::vector<Candidate>& candidates) {
    const uint32_t bank = term.place.table;
    const auto add_element = [&](const Slot& slot, uint32_t offset) {
        const auto at = term.index ? std::optional(offset - term.place.offset) : std::nullopt;
        candidates.push_back({number_of({&slot, offset - slot.place.offset}), term.index, at});
    };
    const auto add_array = [&](const Slot& slot) {
        if (host_.has(Feature::shaderSampledImageArrayNonUniformIndexing))
            return candidates.push_back({number_of({&slot, term.place.offset - slot.place.offset}), term.index});
        // A host that cannot index descriptors gets a choice among the elements.
        for (uint32_t i = 0; i < slot.count; ++i) add_element(slot, slot.place.offset + i * slot.stride);
    };
    const auto find = [&](Slot slot, uint32_t offset, uint32_t count, uint32_t stride) -> const Slot& {
        slot.place = {bank, offset};
        slot.count = count;
        slot.stride = stride;
        return found(slot);
    };
    const auto find_one = [&](uint32_t offset) -> const Slot& {
        return find(common_view(like, bank, {&offset, 1}).value_or(like), offset, 1, like.stride);
    };
    const auto known_at = [&](uint32_t offset) {
        return offset < bank_size && offset % 4 == 0 ? known({bank, offset}) : nullptr;
    };

    const Slot* const first = known_at(term.place.offset);
    if (!term.index) {
        if (term.place.offset >= bank_size) return false;
        add_element(first ? *first : find_one(term.place.offset), term.place.offset);
        return true;
    }
    if (first && first->count > 1) return add_array(*first), true;
    std::vector<uint32_t> offsets = offsets_of(term, values);
    if (shader_.table_length != 0 && (offsets.empty() || offsets.size() > longest_found_array)) {
        offsets.clear();
        for (uint32_t i = 0; i < shader_.table_length; ++i)
            offsets.push_back(term.place.offset + i * values.step(term.index));
    }
    std::erase_if(offsets, [](uint32_t offset) { return offset >= bank_size; });
    const bool is_bounded = !offsets.empty();
    // If the code does not bound the index, it is one of the state's resources.
    for (const Slot& slot : slots_.all())
        if (!is_bounded && slot.source == Slot::Source::listed && slot.place.table == bank && !slot.is_whole_bank)
            offsets.push_back(slot.place.offset);
    std::ranges::sort(offsets);
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
    for (const uint32_t offset : offsets) {
        const Slot* const slot = known_at(offset);
        if (!slot || (first && slot->kind != first->kind)) continue;
        if (slot->count > 1 && candidates.empty()) return add_array(*slot), true;
        add_element(*slot, offset);
    }
    if (!candidates.empty() || !is_bounded) return !candidates.empty();

    uint32_t stride = 0;
    for (const uint32_t offset : offsets) stride = std::gcd(stride, offset - offsets[0]);
    if (stride == 0) stride = like.stride;
    const uint32_t count = (offsets.back() - offsets[0]) / stride + 1;
    if (count > longest_found_array || (stride | offsets[0]) % 4 != 0 || stride < 4 * (like.is_buffer() ? 2 : 1))
        return false;
    if (const std::optional<Slot> common = common_view(like, bank, offsets)) {
        add_array(find(*common, offsets[0], count, stride));
    } else {
        for (const uint32_t offset : offsets) add_element(find_one(offset), offset);
    }
    return true;
}

// By the high word, to which code adds little but a carry.
void Banks::bind_address(const Word& high, const PossibleValues& values, std::vector<Candidate>& candidates) {
    const auto known = [&](Place place) {
        const Slot* const slot = slots_.is_plain(place.table) ? nullptr : slots_.at(place);
        return slot && slot->is_buffer() && slot->word_at(place) == 0 ? slot : nullptr;
    };
    // The best term is a buffer that the state describes, and the next best lies in the driver's bank. Any other may
    // just as well be an offset, if something unknown that is as large as an address is added to it.
    std::vector<Term> best;
    int best_rank = 1;
    for (Term term : high.terms()) {
        if (high.has_product || !term.is_whole() || term.place.table >= optional_bank ||
            (term.place.offset < 4 && !term.index))
            continue;
        term.place.offset -= 4;
        const bool is_described = term.place.offset < bank_size && known(term.place);
        // To take plain data for an address would change its value.
        if (!is_described && high.is_doubtful && (term.place.table != 0 || term.place.offset % 8 != 0)) continue;
        const int rank = is_described ? 3 : term.place.table == 0 ? 2 : high.unknown_bits >> 16 == 0 ? 1 : 0;
        if (rank > best_rank) best.clear();
        if (rank >= best_rank) best.push_back(term);
        best_rank = std::max(best_rank, rank);
    }
    if (best.size() > 1 && best_rank < 3)
        fail("its address is a sum of several words of banks, and the state lists none of them as a buffer");
    if (best.size() != 1) return candidates.push_back({.id = number_of({}), .is_untraced = true});
    if (!bind_term(best[0], values, known, {.kind = SlotKind::storage, .stride = 16}, candidates))
        refuse_unbounded_index();
}

std::optional<Banks::Handle> Banks::parse_handle(const Word& word) {
    const auto terms = word.terms();
    const auto is_optional = [](const Term& term) { return term.place.table >= optional_bank; };
    if (word.unknown_bits != 0 || word.has_product || (word.constant & texture_bits) != 0 ||
        std::ranges::any_of(terms, is_optional))
        return {};
    if (terms.size() == 1 && may_be_texture(terms[0]))
        return Handle{terms[0], {}, word.constant != 0 || !terms[0].is_whole()};
    // A sum is an OR if the sampler's word is shifted clear of the texture's.
    if (terms.size() != 2 || word.constant != 0 || (word.is_sum && terms[0].shift == terms[1].shift)) return {};
    std::optional<Handle> best;
    int best_rank = -1;
    for (size_t i = 0; i < 2; ++i) {
        const Term& texture = terms[i];
        const Term& sampler = terms[1 - i];
        if (!may_be_texture(texture) || !may_be_sampler(sampler)) continue;
        // Where the code does not tell the two apart, the state does, or else their order.
        const bool is_described = texture.place.offset < bank_size && slots_.at(texture.place);
        const int rank = 2 * is_described + (texture.place < sampler.place);
        if (rank > std::exchange(best_rank, std::max(rank, best_rank))) best = Handle{texture, sampler, false};
    }
    return best;
}

// The slot that the state has for the handle, with its texture's word at this place.
const Slot* Banks::described_image(const Handle& handle, Place place, HandleUse use) {
    const Slot* const first = slots_.at(place);
    if (!first || first->is_buffer()) return nullptr;
    const auto sampler = handle.sampler ? std::optional(handle.sampler->place) : std::nullopt;
    const auto with = [&](std::optional<Place> wanted) -> const Slot* {
        const auto same = std::ranges::find_if(
            slots_.all(), [&](const Slot& slot) { return slot.covers(place) && slot.sampler == wanted; });
        return same == slots_.all().end() ? nullptr : &*same;
    };
    const Slot* const exact = with(sampler);
    if (use.kind != HandleUse::sampled || (exact && sampler)) return exact ? exact : first;
    if (!sampler && !exact) return first;
    // An entry that names no sampler serves for the one that the code uses with it, but not for a second.
    const Slot* const alone = with({});
    return alone && samplers_.try_emplace(alone, sampler).first->second == sampler ? alone : nullptr;
}

void Banks::bind_image(const Word& word, HandleUse use, const PossibleValues& values,
                       std::vector<Candidate>& candidates) {
    if (const std::optional<Handle> handle = parse_handle(word)) {
        const auto known = [&](Place place) { return described_image(*handle, place, use); };
        const bool is_sampled = use.kind == HandleUse::sampled;
        const Slot* const other = handle->texture.place.offset < bank_size ? slots_.at(handle->texture.place) : nullptr;
        Slot like = other && !other->is_buffer() ? *other : Slot{};
        like.kind = use.kind == HandleUse::surface ? SlotKind::image : SlotKind::texture;
        like.source = Slot::Source::found;
        like.bound.reset();
        like.sampler = handle->sampler && is_sampled ? std::optional(handle->sampler->place) : std::nullopt;
        // A sampler that the code has put in is not the one in the bank.
        const bool can_be_found = !(handle->has_own_sampler && is_sampled) || other;
        const size_t found_before = found_.size();
        if (can_be_found && bind_term(handle->texture, values, known, like, candidates)) {
            for (const Candidate& candidate : candidates) {
                const Slot& slot = *meanings_[candidate.id].slot;
                if (use.kind != HandleUse::queried && use.kind != HandleUse::surface) only_queried_.erase(&slot);
                if (use.kind == HandleUse::queried && found_.size() != found_before) only_queried_.insert(&slot);
                if (is_sampled)
                    descriptors_.describe_handle(slot, handle->texture, handle->sampler ? &*handle->sampler : nullptr);
                if (!use.shape) continue;
                ImageType& shape = first_shapes_.try_emplace(slot.place, *use.shape).first->second;
                shape.multisampled |= use.shape->multisampled;
            }
            return;
        }
        if (shader_.driver == Driver::deko3d && handle->texture.index && handle->texture.place.table == 0)
            refuse_unbounded_index();
    }
    if (!host_.has(Feature::runtimeDescriptorArray))
        fail(
            "its handle comes from no word of a bank, so it needs a heap and runtimeDescriptorArray, which the device "
            "lacks");
    candidates.push_back({number_of({})});
}

void Banks::bind(uint32_t kind, Origin origin, const PossibleValues& values, std::vector<Candidate>& candidates) {
    const HandleUse use = HandleUse::decoded(kind);
    if (use.kind == HandleUse::address && shader_.cubin) return bind_kernel_address(origin[0], candidates);
    if (use.kind == HandleUse::address) return bind_address(origin[0], values, candidates);
    bind_image(origin[0], use, values, candidates);
}

void Banks::note_escape(const Word& word) {
    if (const std::optional<uint32_t> number = variable_of(word.constant))
        shader_.cubin->variables.note_escape({*number});
    for (const Term& term : word.terms()) {
        if (term.place.table >= optional_bank) continue;
        // This gives deko3d's slot there, should nothing else have used it.
        const Slot* const slot = term.place.offset < bank_size ? slot_at(term.place) : nullptr;
        if (term.index) escaped_.insert({term.place.table, bank_size});
        if (slot && slot->is_buffer() && slot->word_at(term.place) == 1) escaped_.insert(slot->place);
    }
}

Image Banks::image_of(Builder& b, const Bound& bound) {
    const Slot* const slot = meanings_[bound.candidate].slot;
    const uint32_t offset = meanings_[bound.candidate].offset;
    if (!slot) return {nullptr, b.ref(b.program.operand(bound.handle, 0))};
    const Ref bytes = bound.index ? bound.index + offset : b.u32(offset);
    const Ref element = std::has_single_bit(slot->stride) ? bytes >> std::countr_zero(slot->stride)
                                                          : bytes.with(Op::UDiv, slot->stride);
    const auto shape = first_shapes_.find(slot->place);
    return {slot, element, shape == first_shapes_.end() ? std::nullopt : std::optional(shape->second)};
}

Results Banks::at_address(Builder& b, const Bound& bound, Ref low, bool writes, const std::function<Ref()>& address,
                          const Access& access) {
    if (shader_.cubin) return at_kernel_address(b, bound, low, writes, address, access);
    if (const Image buffer = image_of(b, bound); buffer.slot)
        return access(descriptors_.of_slot(b, *buffer.slot, buffer.index), low);
    // It may be the stand-in of any buffer whose address has escaped, and is otherwise a device address.
    const Ref high = b.ref(b.program.operand(bound.handle, 0));
    std::vector<const Slot*> buffers;
    std::vector<Ref> conditions;
    Ref elsewhere = b.boolean(true);
    for (const std::deque<Slot>* slots : {&slots_.all(), &std::as_const(found_)})
        for (const Slot& slot : *slots) {
            if (!slot.is_buffer() || slot.is_whole_bank) continue;
            if (!escaped_.contains(slot.place) && !escaped_.contains({slot.place.table, bank_size})) continue;
            buffers.push_back(&slot);
            const Ref words = high - tag_of(slot.place);
            conditions.push_back(slot.count == 1 ? high.eq(tag_of(slot.place))
                                                 : words.ult(slot.count * slot.stride / 4));
            elsewhere = elsewhere & ~conditions.back();
        }
    conditions.push_back(elsewhere);
    return for_each_case(b, conditions, false, [&](size_t which) {
        if (which == buffers.size()) {
            const Ref memory = descriptors_.unbound(b, ResourceKind::global);
            return access(memory, address());
        }
        const Slot& slot = *buffers[which];
        return access(descriptors_.of_slot(b, slot, (high - tag_of(slot.place)).with(Op::UDiv, slot.stride / 4)), low);
    });
}

}  // namespace dragoman::maxwell
