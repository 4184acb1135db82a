// Images, texel by texel: loads, stores, atomics and sizes.
#include "gcn/texture.hpp"
#include "lower/formats.hpp"
#include "lower/images.hpp"

namespace dragoman::gcn {
namespace {

// From the first level's, which the host can keep for all lanes and levels.
Words size_at(ir::Builder& b, const Texture& texture, Ref level) {
    const Ref first = ir::image_size(b, texture.descriptor);
    Words size{b.u32(1), b.u32(1), b.u32(1)};
    for (unsigned i = 0; i < ir::components(first.type()); ++i)
        size[i] = i < texture.axes() && level.constant() != 0 ? (first[i] >> level).with(Op::UMax, 1) : first[i];
    return size;
}

class Texels {
public:
    Texels(Lifter& lifter, const Texture& of, bool has_level);

    // With a format, the view's one channel holds a texel of it.
    Words load(const std::optional<ir::TexelFormat>& format);
    Ref is_missing();
    void store(const Words& channels);
    Ref atomic();

private:
    Lifter& l;
    ir::Builder& b;
    const Texture& texture;
    ir::ImageAccess at;
    Ref inside;
};

// What is outside reads as 0 and is not written. A load reads the first texel in its place, which costs less than a
// branch; for the others the guard excludes it from here on.
Texels::Texels(Lifter& lifter, const Texture& of, bool has_level) : l(lifter), b(lifter.b), texture(of) {
    const ir::ImageType& type = texture.type;
    if (type.dim == ir::Dim::cube)
        l.refuse("texels cannot be loaded from a sampled cube: list it as a storage image too");
    uint32_t code = l.in->source[0];
    std::array<Value, 3> parts;
    unsigned count = 0;
    while (count < texture.axes()) parts[count++] = l.read(code++);
    const bool has_layer = ImageFields(*l.in).da && type.dim != ir::Dim::d3;
    const Ref layer = has_layer ? l.read(code++) : b.u32(0);
    if (type.arrayed) parts[count++] = layer;
    at.image = texture.descriptor;
    inside = b.boolean(true);
    if (type.multisampled) {
        at.sample = l.read(code);
        inside = b.ref(at.sample).ult(b.emit(Op::ImageSamples, Type::b32, {at.image}));
    } else if (const Ref level = has_level ? l.read(code) : b.u32(0); level.constant() != 0) {
        const bool is_storage = l.program.resource_of(at.image).kind == ir::ResourceKind::image;
        if (is_storage && (!texture.words || field(texture.words[3], 12, 4) != field(texture.words[3], 16, 4)))
            l.refuse("a storage image has one level, and this may ask for another");
        inside = level.ult(is_storage ? b.u32(1) : b.emit(Op::ImageLevels, Type::b32, {at.image}));
        at.lod = inside.select(level, 0);
    }
    const Words size = size_at(b, texture, at.lod ? b.ref(at.lod) : b.u32(0));
    for (unsigned i = 0; i < count; ++i) inside = inside & b.ref(parts[i]).ult(size[i]);
    if (l.in->row().action < Action::store) {
        for (unsigned i = 0; i < count; ++i) parts[i] = inside.select(parts[i], 0);
        if (at.sample) at.sample = inside.select(at.sample, 0);
    } else {
        b.set_guard(b.guard() & inside);
    }
    at.coordinates = b.vector(std::span(parts).first(count));
}

Ref Texels::is_missing() {
    const Ref code = ir::fetch(b, at, ir::flag::residency | ir::flag::in_bounds);
    return (inside & ~b(Op::Resident, {code})).select(1, 0);
}

Words Texels::load(const std::optional<ir::TexelFormat>& format) {
    const Ref texel = ir::fetch(b, at, ir::flag::in_bounds);
    Words channels{texel[0], texel[1], texel[2], texel[3]};
    if (format) channels = ir::decode_texel(*format, channels);
    for (Ref& channel : channels) channel = inside.select(channel, 0);
    return channels;
}

void Texels::store(const Words& channels) {
    b.emit(Op::ImageWrite, Type::none,
           {at.image, at.coordinates, at.sample, b.vector({channels[0], channels[1], channels[2], channels[3]})}, 0,
           ir::flag::in_bounds);
}

Ref Texels::atomic() {
    const Action action = l.in->row().action;
    if (ImageFields(*l.in).dmask != (has_comparand(action) ? 3 : 1))
        l.refuse("atomics on 64-bit texels are not supported");
    const Words data = l.gather_data(l.in->result, {action, 4});
    const Ref value = action == Action::sub ? -data[0] : data[0];
    return inside.select(b.emit(Op::ImageAtomic, Type::b32, {at.image, at.coordinates, at.sample, value, data[1]},
                                static_cast<uint32_t>(atomic_op(action))),
                         0);
}

// Width, height, depth or layers, and levels. All but the levels are 0 for a level that the image lacks.
Words measure(Lifter& l, const Texture& texture) {
    ir::Builder& b = l.b;
    const ir::ImageType& type = texture.type;
    const bool has_levels =
        l.program.resource_of(texture.descriptor).kind == ir::ResourceKind::texture && !type.multisampled;
    const Ref levels = has_levels ? b.emit(Op::ImageLevels, Type::b32, {texture.descriptor}) : b.u32(1);
    const Ref level = type.multisampled ? b.u32(0) : l.read(l.in->source[0]);
    const Ref inside = level.constant() == 0 ? b.boolean(true) : level.ult(levels);
    Words result = size_at(b, texture, inside.select(level, 0));
    result[3] = levels;
    if (type.dim == ir::Dim::cube) result[2] = result[2] * 6;
    for (unsigned i = 0; i < 3; ++i) result[i] = inside.select(result[i], 0);
    return result;
}

// The packed forms move a texel's bits, which the view has converted.
ir::TexelFormat packed_format(Lifter& l, const Texture& texture) {
    constexpr uint32_t in_order = 07654;
    if (!texture.words) l.refuse("the T#'s format is not known: the resource needs its \"words\"");
    const ir::TexelFormat format = texture.format(l);
    for (uint32_t i = 0; i < 4 && format.bits[i]; ++i)
        if (field(texture.words[3] ^ in_order, 3 * i, 3))
            l.refuse("a texel's bits cannot be had through a view that moves its channels");
    return format;
}

Words access_texels(Lifter& l, const Texture& texture, bool wants_residency) {
    const Instruction& in = *l.in;
    const OpcodeInfo& row = in.row();
    if (row.action == Action::none) return wants_residency ? Words{l.b.u32(0)} : measure(l, texture);
    if (row.action >= Action::swap) return {Texels(l, texture, false).atomic()};
    const bool is_store = row.action == Action::store;
    const bool is_packed = row.opcode % 8 >= 2;
    Texels texels(l, texture, is_store || row.opcode < 2 ? row.opcode % 2 == 1 : row.opcode >= 4);
    if (is_store) {
        Words channels;
        for (uint32_t i = 0, code = in.result; i < 4; ++i)
            channels[i] = ImageFields(in).dmask >> i & 1 ? l.read(code++) : l.b.u32(0);
        if (texture.converted && !is_packed) channels = ir::encode_texel(*texture.converted, channels);
        if (is_packed && !texture.converted) channels = ir::decode_texel(packed_format(l, texture), channels);
        texels.store(channels);
        return {};
    }
    if (wants_residency) return {texels.is_missing()};
    Words channels = texels.load(is_packed ? std::nullopt : texture.converted);
    if (!is_packed) return channels;
    if (texture.converted) return {channels[0], l.b.u32(0), l.b.u32(0), l.b.u32(0)};
    const ir::TexelFormat format = packed_format(l, texture);
    channels = ir::encode_texel(format, channels);
    if (row.action == Action::load_signed && ir::texel_bits(format) < 32)
        channels[0] = channels[0].field(0, ir::texel_bits(format), true);
    return channels;
}

}  // namespace

Texture::Texture(Lifter& l, const Origin& origin, Kind kind) {
    enum TextureType : uint32_t { d1 = 8, d2, d3, cube, d1_array, d2_array, multisampled, multisampled_array };
    const Entry* entry = l.entry_at(origin, kind);
    words = entry && entry->size ? entry->words.data() : nullptr;
    const uint32_t given = words ? field(words[3], 28, 4) : ImageFields(*l.in).da ? d2_array : d2;
    if (given < d1)
        l.refuse("the T# at {} has the type {}, which is no image's", l.module.resources.path(origin.place), given);
    const bool is_storage = kind == Kind::storage_image;
    const bool is_cube = given == cube && !is_storage;
    type.dim = given == d1 || given == d1_array ? ir::Dim::d1
               : given == d3                    ? ir::Dim::d3
               : is_cube                        ? ir::Dim::cube
                                                : ir::Dim::d2;
    type.arrayed =
        is_cube ? field(words[5], 13, 13) > field(words[5], 0, 13) + 5 : given >= cube && given != multisampled;
    type.multisampled = given >= multisampled;
    if (words) {
        const uint32_t number = field(words[1], 26, 4);
        type.number = number == 4 ? Number::uint : number == 5 ? Number::sint : Number::floating;
        if (is_storage && field(words[1], 20, 6) < 15) type.format = format(l);
    }
    descriptor = l.bind(origin, kind, type).descriptor;
    if (is_storage) view_as_words(l, origin);
    if (is_storage && ImageFields(*l.in).glc && l.in->row().action <= Action::store)
        l.program.resources[l.program[descriptor].imm].coherent = true;
}

// The hardware's atomics work on a texel's bits, whatever its format, and Vulkan's on 32-bit integers alone. A binding
// has one view, so an atomic anywhere in the shader decides it for the loads and stores too.
void Texture::view_as_words(Lifter& l, const Origin& origin) {
    constexpr ir::TexelFormat unsigned_word{{32}, ir::Encoding::uint};
    if (type.format == unsigned_word || type.format == ir::TexelFormat{{32}, ir::Encoding::sint}) return;
    const ir::Resource& resource = l.program.resource_of(descriptor);
    const std::pair binding(resource.set, resource.binding);
    if (l.in->row().action >= Action::swap && l.plan.atomic_images.insert(binding).second) throw Lifter::Again{};
    if (!l.plan.atomic_images.contains(binding)) return;
    converted = words ? format(l) : ir::TexelFormat{{32}, ir::Encoding::floating};
    if (ir::texel_bits(*converted) != 32)
        l.refuse("atomics on {}-bit texels are not supported", ir::texel_bits(*converted));
    type.number = Number::uint;
    type.format = unsigned_word;
    descriptor = l.bind(origin, Kind::storage_image, type).descriptor;
}

unsigned Texture::axes() const { return type.dim == ir::Dim::cube ? 2 : ir::dimensions(type.dim); }

std::vector<Origin> trace_descriptor(Lifter& l, uint32_t code, std::string_view what) {
    std::vector<Origin> origins = l.trace(l.read(code));
    if (origins.empty()) l.refuse("the {} cannot be traced to a user SGPR", what);
    return origins;
}

uint32_t write_channels(Lifter& l, const Words& channels, uint32_t dmask) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < 4; ++i)
        if (std::max(dmask, 1U) >> i & 1) l.write(l.in->result + count++, channels[i]);
    return count;
}

void lift_image(Lifter& l) {
    const Action action = l.in->row().action;
    const ImageFields fields(*l.in);
    const std::vector<Origin> origins = trace_descriptor(l, l.in->source[1], "T#");
    const auto run = [&](bool wants_residency) {
        return l.for_each(origins, [&](const Origin& origin) {
            // What the shader may also write has to be read as what it writes.
            const bool prefers_storage = action != Action::none && l.entry_at(origin, Kind::storage_image);
            const Kind kind = action >= Action::store || prefers_storage
                                  ? l.kind_at(origin, {Kind::storage_image})
                                  : l.kind_at(origin, {Kind::sampled_image, Kind::storage_image});
            return access_texels(l, Texture(l, origin, kind), wants_residency);
        });
    };
    const Words result = run(false);
    if (action >= Action::swap && fields.glc) l.put(result[0]);
    if (action >= Action::store) return;
    const Ref missing = fields.tfe ? run(true)[0] : Ref{};
    const uint32_t count = write_channels(l, result, fields.dmask);
    if (missing) l.write(l.in->result + count, missing);
}

}  // namespace dragoman::gcn
