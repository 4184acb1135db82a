// What the guest has at a draw for the things that a reflection names.
#include <bit>

#include "api/emulator/draw.hpp"

namespace dragoman::emulator {
namespace {

using ResourceWords = std::array<uint32_t, 8>;

ResourceWords read_from_banks(const Draw& draw, const DragomanGuestResource& guest, uint32_t past) {
    draw.require(Isa::maxwell);
    const auto part = [&](DragomanPurpose purpose, const DragomanBankWord& word, uint32_t on) {
        return word.bank == DRAGOMAN_ABSENT
                   ? 0
                   : draw.bank_word(purpose, word.bank, word.offset + on) << word.shift & word.mask;
    };
    if (guest.kind == DRAGOMAN_GUEST_MAXWELL_IMAGE) return {part(DRAGOMAN_PURPOSE_IMAGE, guest.word, past)};
    if (guest.kind == DRAGOMAN_GUEST_MAXWELL_TEXTURE)
        return {part(DRAGOMAN_PURPOSE_TEXTURE, guest.word, past) | part(DRAGOMAN_PURPOSE_TEXTURE, guest.sampler, 0)};
    ResourceWords words{};
    const uint32_t count = guest.word.offset == DRAGOMAN_ABSENT           ? 0
                           : guest.kind == DRAGOMAN_GUEST_MAXWELL_STORAGE ? 3
                                                                          : 2;
    for (uint32_t i = 0; i < count; ++i) words[i] = part(DRAGOMAN_PURPOSE_BUFFER, guest.word, past + 4 * i);
    return words;
}

ResourceWords read_from_tables(const Draw& draw, const DragomanGuestResource& guest, uint32_t past) {
    draw.require(Isa::gcn);
    const bool is_pointer = guest.kind == DRAGOMAN_GUEST_GCN_MEMORY;
    const bool is_image =
        guest.kind == DRAGOMAN_GUEST_GCN_SAMPLED_IMAGE || guest.kind == DRAGOMAN_GUEST_GCN_STORAGE_IMAGE;
    ResourceWords words{};
    if (guest.at_count != 0)
        draw.read_table(is_pointer ? DRAGOMAN_PURPOSE_POINTER : DRAGOMAN_PURPOSE_DESCRIPTOR, {guest.at, guest.at_count},
                        std::span(words).first(is_pointer ? 2
                                               : is_image ? 8
                                                          : 4),
                        past);
    // What the code has changed keeps its address.
    for (uint32_t i = 0; i < guest.word_count; ++i) {
        const uint32_t address_bits = !is_image || i > 1 ? 0 : i == 0 ? ~0U : 0xff;
        words[i] = (words[i] & address_bits) | (guest.words[i] & ~address_bits);
    }
    return words;
}

// An array of storage images without a stride has a view for each level of one T#.
ResourceWords at_level(ResourceWords words, uint32_t level) {
    constexpr uint32_t first_level_shift = 12;
    words[3] += level << first_level_shift;
    return words;
}

ResourceWords read_resource(const Draw& draw, const DragomanGuestResource& guest, uint32_t element) {
    if (guest.kind >= DRAGOMAN_GUEST_MAXWELL_UNIFORM && guest.kind <= DRAGOMAN_GUEST_MAXWELL_IMAGE)
        return read_from_banks(draw, guest, element * guest.stride);
    if (guest.kind == DRAGOMAN_GUEST_GCN_STORAGE_IMAGE && guest.stride == 0)
        return at_level(read_from_tables(draw, guest, 0), element);
    if (guest.kind >= DRAGOMAN_GUEST_GCN_BUFFER && guest.kind <= DRAGOMAN_GUEST_GCN_MEMORY)
        return read_from_tables(draw, guest, element * guest.stride);
    return {};
}

uint32_t value_now(const Draw& draw, const DragomanEntryPoint& entry, const DragomanValue& value, uint32_t element) {
    const DragomanReader& reader = draw.reader;
    const auto factor = [](float given) { return std::bit_cast<uint32_t>(given > 0 ? given : 1.0F); };
    switch (value.kind) {
        // Both guests have a buffer's address first, and its size in the third word.
        case DRAGOMAN_VALUE_BUFFER_SIZE: return read_resource(draw, *value.guest, element)[2];
        case DRAGOMAN_VALUE_BUFFER_OFFSET:
            return read_resource(draw, *value.guest, element)[0] & (entry.buffer_alignment - 1);
        case DRAGOMAN_VALUE_IMAGE_SCALE:
            return factor(reader.image_scale ? reader.image_scale(reader.user, value.guest, element) : 0);
        case DRAGOMAN_VALUE_TARGET_SCALE: return factor(reader.target_scale);
        case DRAGOMAN_VALUE_ALPHA_REFERENCE:
            draw.require(Isa::maxwell);
            return std::bit_cast<uint32_t>(draw.maxwell.alpha_reference);
        case DRAGOMAN_VALUE_VIEWPORT:
            if (!reader.viewport) fail("the shader was found with a viewport, and the reader has none");
            return std::bit_cast<uint32_t>(reader.viewport[value.index]);
        case DRAGOMAN_VALUE_CLIP_PLANE:
            draw.require(Isa::gcn);
            return draw.hardware_register(first_clip_plane + value.index);
        case DRAGOMAN_VALUE_USER_DATA: draw.require(Isa::gcn); return reader.user_data[value.index];
    }
    return 0;
}

}  // namespace
}  // namespace dragoman::emulator

using namespace dragoman;

DragomanResult dragoman_read_resource(const DragomanGuestResource* guest, uint32_t element,
                                      const DragomanReader* reader, uint32_t words[8]) {
    return as_result([&] {
        std::ranges::copy(emulator::read_resource(emulator::Draw(reader), required(guest, "the resource"), element),
                          &required(words, "the place for the words"));
        return DRAGOMAN_SUCCESS;
    });
}

DragomanResult dragoman_fill_values(const DragomanEntryPoint* entry, const DragomanReader* reader, void* block) {
    return as_result([&] {
        if (required(entry, "the entry point").values_size != 0 && !block) fail("the block is NULL");
        const emulator::Draw draw(reader);
        for (const DragomanValue& value : std::span(entry->values, entry->value_count))
            for (uint32_t element = 0; element < value.count; ++element) {
                const uint32_t word = emulator::value_now(draw, *entry, value, element);
                std::memcpy(static_cast<uint8_t*>(block) + value.offset + sizeof word * element, &word, sizeof word);
            }
        return DRAGOMAN_SUCCESS;
    });
}
