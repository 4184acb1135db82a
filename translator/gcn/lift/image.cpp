// Images, texel by texel: loads, stores, atomics and sizes.
#include "gcn/lift/texture.hpp"
#include "lower/formats.hpp"
#include "lower/images.hpp"

namespace dragoman::gcn {
namespace {

// From the first level's, which the host can keep for all lanes and levels.
Words size_at(Builder& b, const Texture& texture, Ref level) {
    const Ref first = ir::image_size(b, texture.descriptor);
    Words size{b.u32(1), b.u32(1), b.u32(1)};
    for (unsigned i = 0; i < ir::components(first.type()); ++i)
        size[i] = i < texture.axes() && level.constant() != 0 ? (first[i] >> level).with(Op::UMax, 1) : first[i];
    return size;
}

class Texels {
public:
    Texels(const Texture& of, const Instruction& instruction, const Words& address, bool has_level);

    // With a format, the view's one channel holds a texel of it.
    Words load(const std::optional<ir::TexelFormat>& format);
    Ref is_missing();
    void store(const Words& channels);
    Ref atomic(const Words& data);

private:
    Builder& b;
    const Instruction& in;
    const Texture& texture;
    ir::ImageAccess at;
    Ref inside;
};

// What is outside reads as 0 and is not written. A load reads the first texel in its place, which costs less than a
// branch; for the others the guard excludes it from here on.
Texels::Texels(const Texture& of, const Instruction& instruction, const Words& address, bool has_level)
    : b(*of.descriptor.builder), in(instruction), texture(of) {
    const ir::ImageType& type = texture.type;
    if (type.dim == ir::Dim::cube) fail("texels cannot be loaded from a sampled cube: list it as a storage image too");
    size_t next = 0;
    std::array<Value, 3> parts;
    unsigned count = 0;
    while (count < texture.axes()) parts[count++] = address[next++];
    const bool has_layer = ImageFields(in).da && type.dim != ir::Dim::d3;
    const Ref layer = has_layer ? address[next++] : b.u32(0);
    if (type.arrayed) parts[count++] = layer;
    at.image = texture.descriptor;
    inside = b.boolean(true);
    if (type.multisampled) {
        at.sample = address[next];
        inside = b.ref(at.sample).ult(b.emit(Op::ImageSamples, Type::b32, {at.image}));
    } else if (const Ref level = has_level ? address[next] : b.u32(0); level.constant() != 0) {
        if (texture.is_storage && !texture.has_one_level())
            fail("a storage image has one level, and this may ask for another");
        inside = level.ult(texture.is_storage ? b.u32(1) : b.emit(Op::ImageLevels, Type::b32, {at.image}));
        at.lod = inside.select(level, 0);
    }
    const Words size = size_at(b, texture, at.lod ? b.ref(at.lod) : b.u32(0));
    for (unsigned i = 0; i < count; ++i) inside = inside & b.ref(parts[i]).ult(size[i]);
    if (!writes_memory(in.row().action)) {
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

Ref Texels::atomic(const Words& data) {
    const Action action = in.row().action;
    if (ImageFields(in).dmask != (has_comparand(action) ? 3 : 1)) fail("atomics on 64-bit texels are not supported");
    const Ref value = action == Action::sub ? -data[0] : data[0];
    return inside.select(b.emit(Op::ImageAtomic, Type::b32, {at.image, at.coordinates, at.sample, value, data[1]},
                                static_cast<uint32_t>(atomic_op(action))),
                         0);
}

// Width, height, depth or layers, and levels. All but the levels are 0 for a level that the image lacks.
Words measure(const Texture& texture, Ref wanted) {
    Builder& b = *wanted.builder;
    const ir::ImageType& type = texture.type;
    const bool has_levels = !texture.is_storage && !type.multisampled;
    const Ref levels = has_levels ? b.emit(Op::ImageLevels, Type::b32, {texture.descriptor}) : b.u32(1);
    const Ref level = type.multisampled ? b.u32(0) : wanted;
    const Ref inside = level.constant() == 0 ? b.boolean(true) : level.ult(levels);
    Words result = size_at(b, texture, inside.select(level, 0));
    result[3] = levels;
    if (type.dim == ir::Dim::cube) result[2] = result[2] * 6;
    for (unsigned i = 0; i < 3; ++i) result[i] = inside.select(result[i], 0);
    return result;
}

// The packed forms move a texel's bits, which the view has converted.
ir::TexelFormat packed_format(const Texture& texture) {
    constexpr uint32_t in_order = 07654;
    if (!texture.has_words()) fail("the T#'s format is not known: the resource needs its \"words\"");
    const ir::TexelFormat format = texture.format();
    for (uint32_t i = 0; i < 4 && format.bits[i]; ++i)
        if (texture.bits(3, 3 * i, 3) != field(in_order, 3 * i, 3))
            fail("a texel's bits cannot be had through a view that moves its channels");
    return format;
}

ir::Results access_texels(const Texture& texture, const Instruction& in, const Words& address, Words data) {
    const OpcodeInfo& row = in.row();
    if (row.action == Action::none) return results_of(measure(texture, address[0]));
    if (is_atomic(row.action)) return {{Texels(texture, in, address, false).atomic(data)}};
    const bool is_store = row.action == Action::store;
    const bool is_packed = row.opcode % 8 >= 2;
    Texels texels(texture, in, address, is_store || row.opcode < 2 ? row.opcode % 2 == 1 : row.opcode >= 4);
    if (is_store) {
        if (texture.converted && !is_packed) data = ir::encode_texel(*texture.converted, data);
        if (is_packed && !texture.converted) data = ir::decode_texel(packed_format(texture), data);
        texels.store(data);
        return {};
    }
    Words channels = texels.load(is_packed ? std::nullopt : texture.converted);
    if (is_packed && texture.converted) {
        channels = {channels[0]};
    } else if (is_packed) {
        const ir::TexelFormat format = packed_format(texture);
        channels = ir::encode_texel(format, channels);
        if (row.action == Action::load_signed && ir::texel_bits(format) < 32)
            channels[0] = channels[0].field(0, ir::texel_bits(format), true);
    }
    ir::Results results = results_of(channels);
    if (ImageFields(in).tfe) results[residency_result] = texels.is_missing();
    return results;
}

}  // namespace

void lift_image(Lifter& l) {
    const Instruction& in = *l.in;
    const Action action = in.row().action;
    const ImageFields fields(in);
    const HandleUse::What what = writes_memory(action)    ? HandleUse::stored
                                 : action == Action::none ? HandleUse::measured
                                                          : HandleUse::loaded;
    std::array<Value, 9> operands{image_handle(l, what)};
    for (uint32_t i = 0; i < 4; ++i) operands[1 + i] = read_address(l, i);
    if (is_atomic(action)) std::ranges::copy(l.read_data(in.result, {action, 4}), &operands[5]);
    for (uint32_t i = 0, code = in.result; i < 4 && action == Action::store; ++i)
        operands[5 + i] = fields.dmask >> i & 1 ? l.read(code++) : l.b.u32(0);
    const auto expand = [&tables = l.tables, &in](Builder& b, std::span<const ir::Bound> bound,
                                                  std::span<const Ref> given) {
        const Ref guard = b.guard();
        const ir::Results results =
            access_texels(Texture(b, tables, in, bound[0]), in, words_from(given), words_from(given.subspan(4)));
        b.set_guard(guard);
        return results;
    };
    const ir::RawAccess access(l.b, writes_memory(action) ? Op::RawWrite : Op::RawRead, operands, expand);
    if (!writes_memory(action)) write_channels(l, access, fields.dmask);
    if (is_atomic(action) && fields.glc) l.put(access.result(0));
}

}  // namespace dragoman::gcn
