// Images through a sampler: samples, gathers and the level of detail.
#include "gcn/texture.hpp"
#include "lower/images.hpp"

namespace dragoman::gcn {
namespace {

constexpr Flags any = ir::flag::relaxed;

class Sampling {
public:
    Sampling(Lifter& lifter, const Texture& of, const Bound& sampler);

    Words run(Flags flags);

private:
    // A level from derivatives depends on the quad's other lanes, on or off.
    Ref next(bool is_coordinate = false) {
        return is_coordinate && is_implicit ? l.read_whole(code++) : l.read(code++);
    }
    Ref vector(std::span<const Ref> parts) {
        std::array<Value, 4> values;
        std::ranges::copy(parts, values.begin());
        return b.vector(std::span(values).first(parts.size()));
    }
    Ref per_size(Ref texels, unsigned axis) {
        return b(Op::FDiv, {texels, b(Op::UToF, {ir::image_size(b, at.image)[axis]})}, any);
    }
    Ref whole(Ref layer);
    Ref sample(bool has_quads, Flags flags);
    std::optional<std::array<Ref, 3>> original_direction(Ref s, Ref t, Ref face, Ref& layer);
    void place_on_cube(Ref face);

    Lifter& l;
    ir::Builder& b;
    const Texture& texture;
    SampleForm form;
    bool is_implicit;
    uint32_t code;
    ir::ImageAccess at;
    Words coordinates;
    std::array<std::array<Ref, 3>, 2> gradients;
};

// The hardware truncates a layer, and Vulkan rounds it.
Ref Sampling::whole(Ref layer) {
    const Op op = l.program[layer].op;
    return (op >= Op::FRound && op <= Op::FTrunc) || op == Op::UToF || op == Op::SToF ? layer
                                                                                      : b(Op::FFloor, {layer}, any);
}

// Nearly always the point on the face was just made from a direction, which then serves as it is.
std::optional<std::array<Ref, 3>> Sampling::original_direction(Ref s, Ref t, Ref face, Ref& layer) {
    // The operand of a commuting operation beside one that passes a test.
    const auto beside = [&](Ref value, Op op, auto test) {
        for (size_t i = 0; value && l.program.is(value, op) && i < 2; ++i)
            if (test(l.arg(value, i))) return l.arg(value, 1 - i);
        return Ref{};
    };
    const auto is_id = [&](Ref value) { return l.is(value, Guest::cube) && l.detail(value) == 0; };
    const Ref eights = beside(face, Op::FAdd, is_id);
    const Ref id = !eights ? face : l.arg(face, l.arg(face, 0) == eights ? 1 : 0);
    layer = eights ? beside(eights, Op::FMul, [&](Ref value) { return value == b.f32(8); }) : b.f32(0);
    if (!is_id(id) || !layer) return {};
    const auto is_part = [&](Ref value, uint32_t which) {
        return l.is(value, Guest::cube) && l.detail(value) == which && l.program[value].args == l.program[id].args;
    };
    const auto is_projected = [&](Ref value, uint32_t which) {
        const Ref product = beside(value, Op::FAdd, [&](Ref half) { return half == b.f32(1.5F); });
        const Ref scale = beside(product, Op::FMul, [&](Ref part) { return is_part(part, which); });
        return scale && l.program.is(scale, Op::FDiv) && l.arg(scale, 0) == b.f32(1) &&
               l.program.is(l.arg(scale, 1), Op::FAbs) && is_part(l.arg(l.arg(scale, 1), 0), 3);
    };
    // A layer with a fraction would move the face.
    Ref rounded = layer;
    if (l.program.is(rounded, Op::FMax) && l.arg(rounded, 1) == b.f32(0)) rounded = l.arg(rounded, 0);
    if (!is_projected(s, 1) || !is_projected(t, 2) || whole(rounded) != rounded) return {};
    return std::array{l.arg(id, 0), l.arg(id, 1), l.arg(id, 2)};
}

void Sampling::place_on_cube(Ref face) {
    Ref layer;
    auto direction = form.gradients ? std::nullopt : original_direction(coordinates[0], coordinates[1], face, layer);
    if (!direction) {
        const Ref number = b(Op::FToU, {b(Op::FMax, {face, b.f32(0)}, any)});
        const auto centred = [&](unsigned i) { return b(Op::FSub, {coordinates[i], b.f32(1.5F)}, ir::flag::flush); };
        const Ref sc = centred(0);
        const Ref tc = centred(1);
        direction = cube_direction(number & 7, sc, tc, b.f32(0.5F));
        layer = b(Op::UToF, {number >> 3});
        for (auto& gradient : gradients)
            if (form.gradients) gradient = cube_direction(number & 7, gradient[0], gradient[1], b.f32(0));
    }
    coordinates = {(*direction)[0], (*direction)[1], (*direction)[2], layer};
}

Sampling::Sampling(Lifter& lifter, const Texture& of, const Bound& sampler)
    : l(lifter),
      b(lifter.b),
      texture(of),
      form(l.in->row().opcode),
      is_implicit(!form.gradients && !form.level && !form.level_zero && !form.gather),
      code(l.in->source[0]) {
    const ir::ImageType& type = texture.type;
    const ImageFields fields(*l.in);
    const unsigned axes = texture.axes();
    const bool is_cube = type.dim == ir::Dim::cube;
    if (type.multisampled) l.refuse("a multisampled image cannot be sampled");
    at.image = texture.descriptor;
    at.sampler = sampler.descriptor;
    if (form.offsets) {
        const Ref packed = next();
        std::array<Ref, 3> offsets;
        for (unsigned i = 0; i < axes; ++i) offsets[i] = packed.field(8 * i, 6, true);
        if (is_cube && packed.constant() != 0) l.refuse("a cube cannot be sampled with an offset");
        if (packed.constant() != 0) at.offset = vector(std::span(offsets).first(axes));
    }
    if (form.bias) at.bias = next();
    if (form.compare) at.reference = next();
    for (auto& gradient : gradients)
        for (unsigned i = 0; form.gradients && i < axes; ++i) gradient[i] = next();
    for (unsigned i = 0; i < axes; ++i) coordinates[i] = next(true);

    const bool in_texels = fields.unorm || (sampler.words() && field(sampler.words()[0], 15, 1));
    const bool is_shifted = form.gather && type.number != Number::floating;
    for (unsigned i = 0; i < axes; ++i) {
        if (in_texels) coordinates[i] = per_size(coordinates[i], i);
        if (is_shifted) coordinates[i] = b(Op::FAdd, {coordinates[i], per_size(b.f32(0.5F), i)}, ir::flag::flush);
        for (auto& gradient : gradients)
            if (in_texels && form.gradients) gradient[i] = per_size(gradient[i], i);
    }
    const bool wants_layer = type.arrayed && l.in->name != Name::image_get_lod;
    if (is_cube) {
        place_on_cube(next(true));
    } else if (type.dim != ir::Dim::d3) {
        const Ref layer = fields.da ? next() : b.f32(0);
        if (wants_layer) coordinates[axes] = whole(layer);
    }
    const unsigned count = ir::dimensions(type.dim);
    at.coordinates = vector(std::span(coordinates).first(count + wants_layer));
    if (form.gradients) {
        at.dx = vector(std::span(gradients[0]).first(count));
        at.dy = vector(std::span(gradients[1]).first(count));
    }
    if (form.level || form.level_zero) at.lod = form.level ? next() : b.f32(0);
    if (form.clamp) at.min_lod = next();
}

Ref Sampling::sample(bool has_quads, Flags flags) {
    if (!at.min_lod || (!has_quads && !at.dx) || l.source.host.has(Feature::shaderResourceMinLod))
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

Words Sampling::run(Flags flags) {
    const bool has_quads = l.shader.stage == Stage::fragment;
    Ref result;
    if (l.in->name == Name::image_get_lod) {
        const Ref zero = b.u32(0);
        if (!has_quads || flags) return {zero, zero, zero, zero};
        result = b.emit(Op::ImageLod, ir::vector_of(Type::b32, 2), {at.image, at.sampler, at.coordinates});
        return {result[0], result[1], zero, zero};
    }
    if (form.gather) {
        const bool has_one_level = texture.words && field(texture.words[3], 12, 4) == field(texture.words[3], 16, 4);
        if (!has_one_level && at.lod != b.f32(0)) l.refuse("Vulkan gathers from an image's first level only");
        if (texture.axes() != 2) l.refuse("only 2D images and cubes can be gathered from");
        at.lod = at.bias = at.min_lod = {};
        result = ir::gather(b, at, static_cast<uint32_t>(std::countr_zero(ImageFields(*l.in).dmask | 16)) % 4, flags);
    } else {
        if (at.reference && (texture.type.dim == ir::Dim::d3 || texture.type.number != Number::floating))
            l.refuse("Vulkan does not compare with 3D or integer images");
        result = sample(has_quads, flags);
    }
    if (flags) return {b(Op::Resident, {result}).select(0, 1)};
    return {result[0], result[1], result[2], result[3]};
}

}  // namespace

void lift_sample(Lifter& l) {
    const ImageFields fields(*l.in);
    const std::vector<Origin> images = trace_descriptor(l, l.in->source[1], "T#");
    // An S# is known by its last word, which code has no reason to change.
    std::vector<Origin> samplers = trace_descriptor(l, l.in->source[2] + 3U, "S#");
    for (Origin& origin : samplers) origin.place.offset -= 12;
    const auto run = [&](Flags flags) {
        return l.for_each(images, [&](const Origin& image) {
            const Texture texture(l, image, l.kind_at(image, {Kind::sampled_image}));
            return l.for_each(samplers, [&](const Origin& sampler) {
                return Sampling(l, texture, l.bind(sampler, l.kind_at(sampler, {Kind::sampler}))).run(flags);
            });
        });
    };
    const Words result = run(0);
    const Ref missing = fields.tfe ? run(ir::flag::residency)[0] : Ref{};
    const uint32_t count = write_channels(l, result, SampleForm(l.in->row().opcode).gather ? 15 : fields.dmask);
    if (missing) l.write(l.in->result + count, missing);
}

}  // namespace dragoman::gcn
