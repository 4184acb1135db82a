// Images through a sampler: samples, gathers and the level of detail.
#include "gcn/lift/footprint.hpp"
#include "lower/formats.hpp"

namespace dragoman::gcn {
namespace {

constexpr Flags any = ir::flag::relaxed;

class Sampling {
public:
    Sampling(const Tables& tables, const Instruction& instruction, const Texture& of, const Sampler& with,
             std::span<const Ref> given);

    Words run(Flags flags);

private:
    Ref next(bool is_coordinate = false);
    Ref vector(std::span<const Ref> parts) {
        std::array<Value, 4> values;
        std::ranges::copy(parts, values.begin());
        return b.vector(std::span(values).first(parts.size()));
    }
    Ref per_size(Ref texels, unsigned axis, Ref level) {
        return b(Op::FDiv, {texels, b(Op::UToF, {texture.size_at(level)[axis]})}, any);
    }
    Footprint footprint() const { return {texture, sampler, at, point}; }
    Ref whole(Ref layer);
    Ref kernel_coordinate(Ref given, unsigned axis, Ref in_texels);
    Ref sample(bool has_quads, Flags flags);
    std::optional<std::array<Ref, 3>> original_direction(Ref s, Ref t, Ref face, Ref& layer);
    void place_on_cube(Ref face);
    void move_point(std::array<Ref, 3> texels, Ref level);
    void move_offset_onto_face(Ref level);
    uint32_t channels_from_srgb(uint32_t dmask) const;
    Words gather(Flags flags);
    Words filtered(Flags flags);

    Builder& b;
    const Host& host;
    const Instruction& in;
    const Texture& texture;
    const Sampler& sampler;
    SampleForm form;
    std::span<const Ref> address;  // what is left of it
    ir::ImageAccess at;
    SamplePoint point;
    std::array<std::array<Ref, 3>, 2> gradients;
};

// What a lane that is off holds does not count, unless the lane is in a quad that takes derivatives of it.
Ref Sampling::next(bool is_coordinate) {
    Ref value = address[0];
    address = address.subspan(1);
    for (; is(value, Op::Select); value = arg(value, 1)) {
        const Ref ran = arg(value, 0);
        const bool by_quads = is(ran, Op::QuadAny);
        if (is_coordinate && form.takes_derivatives() && !by_quads) break;
        if (!b.implies(b.guard(), ran, true) && !(by_quads && b.implies(b.guard(), arg(ran, 0), true))) break;
    }
    return value;
}

// The hardware truncates a layer, and Vulkan rounds it.
Ref Sampling::whole(Ref layer) {
    const bool is_whole = inst_of(layer).family() == ir::Family::to_whole || is(layer, Op::UToF) || is(layer, Op::SToF);
    return is_whole ? layer : b(Op::FFloor, {layer}, any);
}

// OpenCL's library samples a nearest texel at its very edge, and counts on the hardware to round coordinates to a 256th
// of a texel. A host need not, so it is given the texel's centre.
Ref Sampling::kernel_coordinate(Ref given, unsigned axis, Ref in_texels) {
    const Ref size = b(Op::UToF, {texture.size_at(b.u32(0))[axis]});
    const Ref texels = in_texels.select(given, b(Op::FMul, {given, size}, any));
    const Ref texel = b(Op::FFloor, {b(Op::FAdd, {texels, b.f32(0x1p-9F)}, any)}, any);
    const Ref centre = b(Op::FAdd, {texel, b.f32(0.5F)}, any);
    return b(Op::FDiv, {sampler.is_nearest.select(centre, texels), size}, any);
}

// Nearly always the point on the face was just made from a direction, which then serves as it is.
std::optional<std::array<Ref, 3>> Sampling::original_direction(Ref s, Ref t, Ref face, Ref& layer) {
    // The operand of a commuting operation beside one that passes a test.
    const auto beside = [&](Ref value, Op op, auto test) {
        for (size_t i = 0; value && is(value, op) && i < 2; ++i)
            if (test(arg(value, i))) return arg(value, 1 - i);
        return Ref{};
    };
    const auto is_id = [&](Ref value) { return is(value, Guest::cube) && detail(value) == 0; };
    const Ref eights = beside(face, Op::FAdd, is_id);
    const Ref id = !eights ? face : arg(face, arg(face, 0) == eights ? 1 : 0);
    layer = eights ? beside(eights, Op::FMul, [&](Ref value) { return value == b.f32(8); }) : b.f32(0);
    if (!is_id(id) || !layer) return {};
    const auto is_part = [&](Ref value, uint32_t which) {
        return is(value, Guest::cube) && detail(value) == which && inst_of(value).args == inst_of(id).args;
    };
    const auto is_projected = [&](Ref value, uint32_t which) {
        const Ref product = beside(value, Op::FAdd, [&](Ref half) { return half == b.f32(1.5F); });
        const Ref scale = beside(product, Op::FMul, [&](Ref part) { return is_part(part, which); });
        return scale && is(scale, Op::FDiv) && arg(scale, 0) == b.f32(1) && is(arg(scale, 1), Op::FAbs) &&
               is_part(arg(arg(scale, 1), 0), 3);
    };
    // A layer with a fraction would move the face.
    Ref rounded = layer;
    if (is(rounded, Op::FMax) && arg(rounded, 1) == b.f32(0)) rounded = arg(rounded, 0);
    if (!is_projected(s, 1) || !is_projected(t, 2) || whole(rounded) != rounded) return {};
    return std::array{arg(id, 0), arg(id, 1), arg(id, 2)};
}

void Sampling::place_on_cube(Ref face) {
    const Ref number = b(Op::FToU, {b(Op::FMax, {face, b.f32(0)}, any)});
    const bool has_layer = texture.type.arrayed && in.name != Name::image_get_lod;
    point.face = number & 7;
    if (has_layer) point.layer = b(Op::UToF, {number >> 3});
    for (auto& gradient : gradients)
        if (form.gradients) gradient = cube_direction(point.face, gradient[0], gradient[1], b.f32(0));
    Ref layer;
    const auto direction =
        form.gradients ? std::nullopt : original_direction(point.axes[0], point.axes[1], face, layer);
    if (!direction) return;
    const Words parts{(*direction)[0], (*direction)[1], (*direction)[2], layer};
    at.coordinates = vector(std::span(parts).first(has_layer ? 4 : 3));
}

void Sampling::move_point(std::array<Ref, 3> texels, Ref level) {
    for (unsigned i = 0; i < texture.axes(); ++i)
        point.axes[i] = b(Op::FAdd, {point.axes[i], per_size(texels[i], i, level)}, ir::flag::flush);
    at.coordinates = coordinates_of(texture, point);
}

// Vulkan has no offsets on cubes. The hardware's move the point on its face.
void Sampling::move_offset_onto_face(Ref level) {
    const Ref offset = b.ref(std::exchange(at.offset, {}));
    move_point({b(Op::SToF, {offset[0]}), b(Op::SToF, {offset[1]})}, level);
}

Sampling::Sampling(const Tables& tables, const Instruction& instruction, const Texture& of, const Sampler& with,
                   std::span<const Ref> given)
    : b(*of.descriptor.builder),
      host(tables.host),
      in(instruction),
      texture(of),
      sampler(with),
      form(in.row().opcode),
      address(given) {
    const ir::ImageType& type = texture.type;
    const ImageFields fields(in);
    const unsigned axes = texture.axes();
    const bool is_cube = type.dim == ir::Dim::cube;
    if (type.multisampled) fail("a multisampled image cannot be sampled");
    at.image = texture.descriptor;
    at.sampler = sampler.descriptor;
    if (form.offsets) {
        const Ref packed = next();
        std::array<Ref, 3> offsets;
        for (unsigned i = 0; i < axes; ++i) offsets[i] = packed.field(8 * i, 6, true);
        if (packed.constant() != 0) at.offset = vector(std::span(offsets).first(axes));
    }
    if (form.bias) at.bias = next();
    if (form.compare) at.reference = next();
    for (auto& gradient : gradients)
        for (unsigned i = 0; form.gradients && i < axes; ++i) gradient[i] = next();
    for (unsigned i = 0; i < axes; ++i) point.axes[i] = next(true);

    const bool is_kernels = sampler.is_nearest && form.level_zero && !form.gather;
    for (unsigned i = 0; is_kernels && i < axes; ++i)
        point.axes[i] = kernel_coordinate(point.axes[i], i, sampler.counts_texels | b.boolean(fields.unorm));
    if (!is_kernels && sampler.counts_texels && !sampler.counts_texels.constant())
        fail("a sampler that is an argument can only sample the first level");
    const bool in_texels = !is_kernels && (fields.unorm || sampler.is_in_texels);
    for (unsigned i = 0; in_texels && i < axes; ++i) {
        point.axes[i] = per_size(point.axes[i], i, b.u32(0));
        for (auto& gradient : gradients)
            if (form.gradients) gradient[i] = per_size(gradient[i], i, b.u32(0));
    }
    const bool wants_layer = type.arrayed && in.name != Name::image_get_lod;
    if (is_cube) {
        place_on_cube(next(true));
    } else if (type.dim != ir::Dim::d3) {
        const Ref layer = fields.da ? next() : b.f32(0);
        if (wants_layer) point.layer = whole(layer);
    }
    const unsigned count = ir::dimensions(type.dim);
    if (!at.coordinates) at.coordinates = coordinates_of(texture, point);
    if (form.gradients) {
        at.dx = vector(std::span(gradients[0]).first(count));
        at.dy = vector(std::span(gradients[1]).first(count));
    }
    if (form.level || form.level_zero) at.lod = form.level ? next() : b.f32(0);
    if (form.clamp) at.min_lod = next();
}

Ref Sampling::sample(bool has_quads, Flags flags) {
    if (!at.min_lod || (!has_quads && !at.dx) || host.has(Feature::shaderResourceMinLod))
        return ir::sample(b, at, has_quads, flags);
    // On a host without the clamp, a second sample at that level stands in where the clamp would act.
    ir::ImageAccess clamped = at;
    clamped.lod = std::exchange(at.min_lod, {});
    clamped.min_lod = clamped.bias = clamped.dx = clamped.dy = {};
    const Ref acts = b.fcmp(ir::less, ir::level_of_detail(b, at), clamped.lod, any);
    const Ref free = ir::sample(b, at, has_quads, flags);
    const Ref held = ir::sample(b, clamped, has_quads, flags);
    Words parts;
    const unsigned count = ir::components(free.type());
    for (unsigned i = 0; i < count; ++i) {
        const Ref part = held[i];
        parts[i] = acts.select(part, free[i]);
    }
    return vector(std::span(parts).first(count));
}

// FORCE_DEGAMMA reads a UNORM image as sRGB, whose curve does not apply to memory's fourth channel.
uint32_t Sampling::channels_from_srgb(uint32_t dmask) const {
    constexpr uint32_t unorm = 0, first_channel = 4;
    if (!sampler.forces_degamma || form.compare || texture.bits(1, 26, 4).value_or(unorm) != unorm) return 0;
    const uint32_t dst_sel = texture.dst_sel(dmask);
    uint32_t channels = 0;
    for (uint32_t i = 0; i < 4; ++i) channels |= uint32_t{field(dst_sel, 3 * i, 3) - first_channel < 3} << i;
    return channels & dmask;
}

Words Sampling::gather(Flags flags) {
    if (texture.axes() != 2) fail("only 2D images and cubes can be gathered from");
    const uint32_t component = static_cast<uint32_t>(std::countr_zero(ImageFields(in).dmask | 16)) % 4;
    Words texels;
    // Vulkan gathers from the first level only.
    if (at.lod != b.f32(0) && texture.levels() != 1) {
        texels = footprint().gather(component, flags);
    } else {
        // The hardware leaves out the half texel for integers.
        if (texture.type.number != Number::floating) move_point({b.f32(0.5F), b.f32(0.5F)}, b.u32(0));
        if (point.face && at.offset) move_offset_onto_face(b.u32(0));
        at.lod = at.bias = at.min_lod = {};
        const Ref result = ir::gather(b, at, component, flags);
        texels =
            flags ? Words{b(Op::Resident, {result}).select(0, 1)} : Words{result[0], result[1], result[2], result[3]};
    }
    if (!flags && channels_from_srgb(1U << component) != 0)
        for (Ref& texel : texels) texel = ir::linearize(texel);
    return texels;
}

Words Sampling::filtered(Flags flags) {
    if (at.reference && (texture.type.dim == ir::Dim::d3 || texture.type.number != Number::floating))
        fail("Vulkan does not compare with 3D or integer images");
    const uint32_t from_srgb = flags ? 0 : channels_from_srgb(std::max(ImageFields(in).dmask, 1U));
    // The hardware converts texels before it blends them.
    if (from_srgb != 0)
        if (const auto linear = sampler.filters();
            linear.magnifies_linearly || linear.minifies_linearly || linear.blends_levels)
            return footprint().filter(from_srgb);
    if (point.face && at.offset) move_offset_onto_face(at.lod == b.f32(0) ? b.u32(0) : footprint().nearest_level());
    const Ref result = sample(b.program.stage == Stage::fragment, flags);
    if (flags) return {b(Op::Resident, {result}).select(0, 1)};
    Words channels;
    for (unsigned i = 0; i < 4; ++i) channels[i] = field(from_srgb, i, 1) ? ir::linearize(result[i]) : result[i];
    return channels;
}

Words Sampling::run(Flags flags) {
    if (in.name != Name::image_get_lod) return form.gather ? gather(flags) : filtered(flags);
    const Ref zero = b.u32(0);
    if (b.program.stage != Stage::fragment || flags) return {zero, zero, zero, zero};
    const Ref levels = b.emit(Op::ImageLod, ir::vector_of(Type::b32, 2), {at.image, at.sampler, at.coordinates});
    return {levels[0], levels[1], zero, zero};
}

}  // namespace

void lift_sample(Lifter& l) {
    const Instruction& in = *l.in;
    const SampleForm form(in.row().opcode);
    std::array<Value, 4> sampler;
    for (uint32_t i = 0; i < sampler.size(); ++i) sampler[i] = l.read(in.source[2] + i);
    std::array<Value, 15> operands{image_handle(l, HandleUse::sampled),
                                   raw_handle(l.b, {.what = HandleUse::sampler}, sampler)};
    const uint32_t before = uint32_t{form.offsets} + form.bias + form.compare + (form.gradients ? 6 : 0);
    const uint32_t count = before + 3 + (form.level || form.clamp);
    // A level from derivatives depends on the quad's other lanes, on or off.
    for (uint32_t i = 0; i < count; ++i)
        operands[2 + i] = read_address(l, i, form.takes_derivatives() && i - before < 3);
    const auto expand = [&tables = l.tables, &in](Builder& b, std::span<const ir::Bound> bound,
                                                  std::span<const Ref> address) {
        const Texture texture(b, tables, in, bound[0]);
        const Sampler sampler(b, tables, bound[1]);
        ir::Results results = results_of(Sampling(tables, in, texture, sampler, address).run(0));
        if (ImageFields(in).tfe)
            results[residency_result] = Sampling(tables, in, texture, sampler, address).run(ir::flag::residency)[0];
        return results;
    };
    write_channels(l, ir::RawAccess(l.b, Op::RawRead, std::span(operands).first(2 + count), expand),
                   form.gather ? 15 : ImageFields(in).dmask);
}

}  // namespace dragoman::gcn
