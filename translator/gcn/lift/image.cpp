// Images, texel by texel: loads, stores, atomics and sizes.
#include "gcn/lift/texture.hpp"
#include "lower/formats.hpp"
#include "lower/images.hpp"

namespace dragoman::gcn {
namespace {

bool is_packed(const OpcodeInfo& row) { return row.opcode % 8 >= 2; }

// The forms with `_mip`.
bool has_level(const OpcodeInfo& row) {
    if (row.action == Action::none || is_atomic(row.action)) return false;
    return row.action == Action::store || row.opcode < 2 ? row.opcode % 2 == 1 : row.opcode >= 4;
}

class Texels {
public:
    Texels(Texture& of, const Instruction& instruction, const Words& address);

    Words load();
    Words zero_outside(Words channels);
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
Texels::Texels(Texture& of, const Instruction& instruction, const Words& address)
    : b(*of.descriptor.builder), in(instruction), texture(of) {
    const ir::ImageType& type = texture.type;
    size_t next = 0;
    std::array<Value, 3> parts;
    unsigned count = 0;
    while (count < texture.axes()) parts[count++] = address[next++];
    const bool has_layer = ImageFields(in).da && type.dim != ir::Dim::d3;
    const Ref layer = has_layer ? address[next++] : b.u32(0);
    if (type.arrayed) parts[count++] = layer;
    inside = b.boolean(true);
    if (type.multisampled) {
        at.sample = address[next];
        inside = b.ref(at.sample).ult(b.emit(Op::ImageSamples, Type::b32, {texture.descriptor}));
    } else if (const Ref level = has_level(in.row()) ? address[next] : b.u32(0); level.constant() != 0) {
        inside = texture.is_storage ? of.choose_view(level)
                                    : level.ult(b.emit(Op::ImageLevels, Type::b32, {texture.descriptor}));
        if (!texture.is_storage) at.lod = inside.select(level, 0);
    }
    at.image = texture.descriptor;
    const Words size = texture.size_at(at.lod ? b.ref(at.lod) : b.u32(0));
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

Words Texels::load() {
    const Ref texel = ir::fetch(b, at, ir::flag::in_bounds);
    return {texel[0], texel[1], texel[2], texel[3]};
}

Words Texels::zero_outside(Words channels) {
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
Words measure(const Texture& texture, Ref wanted, uint32_t dmask) {
    Builder& b = *wanted.builder;
    const ir::ImageType& type = texture.type;
    const Ref level = type.multisampled ? b.u32(0) : wanted;
    // A storage image's view cannot tell, and an emulator is asked for the T#'s levels only if they count.
    const bool counts_levels = !type.multisampled && (level.constant() != 0 || field(dmask, 3, 1));
    const Ref levels = !counts_levels       ? b.u32(1)
                       : texture.is_storage ? b.u32(texture.levels().value_or(texture.views))
                                            : b.emit(Op::ImageLevels, Type::b32, {texture.descriptor});
    const Ref inside = level.constant() == 0 ? b.boolean(true) : level.ult(levels);
    Words result = texture.size_at(inside.select(level, 0));
    result[3] = levels;
    if (type.dim == ir::Dim::cube) result[2] = result[2] * 6;
    for (unsigned i = 0; i < 3; ++i) result[i] = inside.select(result[i], 0);
    return result;
}

// The packed forms move a texel's bits, which the view has converted.
ir::TexelFormat packed_format(const Texture& texture) {
    if (!texture.has_words()) fail("the T#'s format is not known: the resource needs its \"words\"");
    const ir::TexelFormat format = texture.format();
    for (uint32_t i = 0; i < 4 && format.bits[i] && !texture.is_storage; ++i)
        if (texture.bits(3, 3 * i, 3) != field(channels_in_order, 3 * i, 3))
            fail("a texel's bits cannot be had through a view that moves its channels");
    return format;
}

// Vulkan allows no swizzle in a storage image's view, so there the shader applies DST_SEL.
Words load_channels(const Texture& texture, Texels& texels, uint32_t dmask) {
    Words channels = texels.load();
    if (texture.converted) channels = ir::decode_texel(*texture.converted, channels);
    const Number number = texture.converted ? ir::number_of(texture.converted->encoding) : texture.type.number;
    if (texture.is_storage) channels = select_channels(texture.dst_sel(std::max(dmask, 1U)), channels, number);
    return texels.zero_outside(channels);
}

Words load_bits(const Texture& texture, Texels& texels, bool is_signed) {
    if (texture.converted) return {texels.zero_outside(texels.load())[0]};
    const ir::TexelFormat format = packed_format(texture);
    Words words = texels.zero_outside(ir::encode_texel(format, texels.load()));
    if (is_signed && ir::texel_bits(format) < 32) words[0] = words[0].field(0, ir::texel_bits(format), true);
    return words;
}

// What the view is to be given for a store's registers.
Words stored_texel(const Texture& texture, const Instruction& in, const Words& data) {
    if (is_packed(in.row())) return texture.converted ? data : ir::decode_texel(packed_format(texture), data);
    const uint32_t dmask = ImageFields(in).dmask;
    const Words channels = place_channels(*data[0].builder, texture.dst_sel(dmask), data, dmask);
    return texture.converted ? ir::encode_texel(*texture.converted, channels) : channels;
}

ir::Results access_texels(Texture texture, const Instruction& in, const Words& address, const Words& data) {
    const OpcodeInfo& row = in.row();
    const uint32_t dmask = ImageFields(in).dmask;
    if (row.action == Action::none) return results_of(measure(texture, address[0], dmask));
    Texels texels(texture, in, address);
    if (is_atomic(row.action)) return {{texels.atomic(data)}};
    if (row.action == Action::store) {
        texels.store(stored_texel(texture, in, data));
        return {};
    }
    ir::Results results = results_of(is_packed(row) ? load_bits(texture, texels, row.action == Action::load_signed)
                                                    : load_channels(texture, texels, dmask));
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
    if (has_level(in.row())) l.tables.module.resources.count_views();
    std::array<Value, 9> operands{image_handle(l, what, has_level(in.row()))};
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
