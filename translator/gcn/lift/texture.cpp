#include "gcn/lift/texture.hpp"

#include "lower/formats.hpp"
#include "lower/images.hpp"

namespace dragoman::gcn {

Texture::Texture(Builder& b, Tables& tables, const Instruction& in, const ir::Bound& bound)
    : descriptors(tables.descriptors), emulator(tables.emulator), entry(&tables.as_changed(b, bound)) {
    enum TextureType : uint32_t { d1 = 8, d2, d3, cube, d1_array, d2_array, multisampled, multisampled_array };
    const Resources& resources = tables.module.resources;
    const Entry& listed = *tables.target(bound).entry;
    // What the shader writes has to be read as what it writes, and that may have been found after this.
    const bool is_by_texel = in.row().family == Family::image && in.row().action != Action::none;
    if (const Entry* const written = resources.find(entry->place, Kind::storage_image);
        written && entry == &listed && listed.is_found && is_by_texel &&
        std::pair(written->count, written->place) == std::pair(entry->count, entry->place))
        entry = written;
    // A summary has all that is read of these here.
    const uint32_t* const words = has_words() ? entry->words.data() : nullptr;
    const uint32_t given = words ? field(words[3], 28, 4) : ImageFields(in).da ? d2_array : d2;
    if (given < d1) fail("the T# at {} has the type {}, which is no image's", resources.path(entry->place), given);
    is_storage = entry->kind == Kind::storage_image;
    const bool is_cube = given == cube && !is_storage && !is_by_texel;
    if (given == cube && !is_storage && is_by_texel) view_as_faces(resources);
    type.dim = given == d1 || given == d1_array ? ir::Dim::d1
               : given == d3                    ? ir::Dim::d3
               : is_cube                        ? ir::Dim::cube
                                                : ir::Dim::d2;
    type.arrayed =
        is_cube ? field(words[5], 13, 13) > field(words[5], 0, 13) + 5 : given >= cube && given != multisampled;
    type.multisampled = given >= multisampled;
    if (words) {
        type.number = number_read_from(field(words[1], 26, 4));
        if (is_storage && bits(1, 20, 6) < 15) type.format = format();
    }
    if (is_storage && (tables.descriptors.has_atomics(*entry) || tables.descriptors.has_atomics(listed)))
        view_as_words();
    if (is_storage && !type.multisampled) views = count_views();
    descriptor = views == 1 ? tables.descriptor(b, bound, *entry, type)
                            : descriptors.element_of(b, *entry, views, b.u32(0), type);
    if (is_storage && ImageFields(in).glc && !is_atomic(in.row().action))
        b.program.resources[inst_of(descriptor).imm].coherent = true;
}

// The hardware's atomics work on a texel's bits, whatever its format, and Vulkan's on 32-bit integers alone. A binding
// has one view, so an atomic anywhere in the shader decides it for the loads and stores too.
void Texture::view_as_words() {
    constexpr ir::TexelFormat unsigned_word{{32}, ir::Encoding::uint};
    if (type.format == unsigned_word || type.format == ir::TexelFormat{{32}, ir::Encoding::sint}) return;
    converted = has_words() ? format() : ir::TexelFormat{{32}, ir::Encoding::floating};
    if (ir::texel_bits(*converted) != 32)
        fail("atomics on {}-bit texels are not supported", ir::texel_bits(*converted));
    type.number = Number::uint;
    type.format = unsigned_word;
}

// Vulkan cannot fetch from a cube's view, so loads get a 2D array, at a binding of its own.
void Texture::view_as_faces(const Resources& resources) {
    constexpr uint32_t type_shift = 28, d2_array = 13;
    if (entry->binding)
        fail(
            "texels cannot be loaded from the view of the cube at {}: list it as a storage image too, or without a "
            "binding",
            resources.path(entry->place));
    Entry faces = *entry;
    faces.words[3] = field(faces.words[3], 0, type_shift) | d2_array << type_shift;
    entry = &descriptors.made_by_code(faces);
}

uint32_t Texture::count_views() const {
    if (!entry->is_found) return entry->views;
    return descriptors.is_addressed_by_level(*entry) && entry->count == 1 ? levels().value_or(1) : 1;
}

Ref Texture::choose_view(Ref level) {
    Builder& b = *level.builder;
    if (entry->count != 1 && levels() != 1)
        fail("the code chooses both a storage image, from an array, and its level: list each image by itself");
    if (entry->is_found && !has_words())
        fail("the storage image may have several levels: the resource needs a \"count\" of their views");
    if (const auto fixed = level.constant(); fixed && *fixed >= views && *fixed < levels().value_or(0))
        fail("the storage image has no view of level {}: the resource needs a \"count\" above that", *fixed);
    if (views != 1) descriptor = descriptors.element_of(b, *entry, views, level, type);
    return level.ult(std::min(views, levels().value_or(views)));
}

std::optional<uint32_t> Texture::levels() const {
    const std::optional<uint32_t> first = bits(3, 12, 4);
    return first ? std::optional(std::max(bits(3, 16, 4).value_or(0), *first) - *first + 1) : std::nullopt;
}

uint32_t Texture::dst_sel(uint32_t dmask) const {
    uint32_t mask = 0;
    for (uint32_t i = 0; i < 4; ++i) mask |= field(dmask, i, 1) * 7 << 3 * i;
    return emulator.bits_of(*entry, 3, mask).value_or(channels_in_order);
}

// From the first level's, which the host can keep for all lanes and levels.
Words Texture::size_at(Ref level) const {
    Builder& b = *level.builder;
    const Ref first = ir::image_size(b, descriptor);
    Words size{b.u32(1), b.u32(1), b.u32(1)};
    for (unsigned i = 0; i < ir::components(first.type()); ++i)
        size[i] = i < axes() && level.constant() != 0 ? (first[i] >> level).with(Op::UMax, 1) : first[i];
    return size;
}

std::optional<uint32_t> Texture::bits(uint32_t word, uint32_t first, uint32_t count) const {
    const auto masked = emulator.bits_of(*entry, word, static_cast<uint32_t>(low_mask(count)) << first);
    return masked ? std::optional(*masked >> first) : std::nullopt;
}

unsigned Texture::axes() const { return type.dim == ir::Dim::cube ? 2 : ir::dimensions(type.dim); }

Ref image_handle(Lifter& l, HandleUse::What what, bool has_level) {
    const bool is_short = ImageFields(*l.in).r128;
    std::array<Value, 6> words;
    const size_t count = is_short ? 4 : words.size();
    for (uint32_t i = 0; i < count; ++i) words[i] = l.read(l.in->source[1] + i);
    return raw_handle(
        l.b, {what, l.in->row().action, true, is_short, has_level, l.tables.is_loaded_by_lane(l.b.ref(words[0]))},
        std::span(words).first(count));
}

Ref read_address(Lifter& l, uint32_t index, bool with_all_lanes) {
    const uint32_t code = l.in->source[0] + index;
    return !Lifter::is_vgpr(code) ? l.b.undef(Type::b32) : with_all_lanes ? l.whole_vgpr(code) : l.vgpr(code);
}

void write_channels(Lifter& l, const ir::RawAccess& access, uint32_t dmask) {
    uint32_t code = l.in->result;
    for (uint32_t i = 0; i < 4; ++i)
        if (std::max(dmask, 1U) >> i & 1) l.write(code++, access.result(i));
    // LWE asks for the same word of status, for a warning that Vulkan never gives.
    const ImageFields fields(*l.in);
    if (fields.tfe || fields.lwe) l.write(code, fields.tfe ? access.result(residency_result) : l.b.u32(0));
}

}  // namespace dragoman::gcn
