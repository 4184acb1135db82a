#include "gcn/lift/footprint.hpp"

#include "lower/formats.hpp"

namespace dragoman::gcn {
namespace {

constexpr Flags loosely = ir::flag::relaxed;

Words blend(const Words& from, const Words& to, Ref weight) {
    Builder& b = *weight.builder;
    Words result;
    for (size_t i = 0; i < result.size(); ++i)
        result[i] = b(Op::FFma, {b(Op::FSub, {to[i], from[i]}, loosely), weight, from[i]}, loosely);
    return result;
}

}  // namespace

Ref coordinates_of(const Texture& texture, const SamplePoint& point) {
    Builder& b = *texture.descriptor.builder;
    std::array<Ref, 3> axes = point.axes;
    if (point.face) {
        for (unsigned i = 0; i < 2; ++i) axes[i] = b(Op::FSub, {axes[i], b.f32(1.5F)}, ir::flag::flush);
        axes = cube_direction(point.face, axes[0], axes[1], b.f32(0.5F));
    }
    std::array<Value, 4> parts{axes[0], axes[1], axes[2]};
    unsigned count = ir::dimensions(texture.type.dim);
    if (point.layer) parts[count++] = point.layer;
    return b.vector(std::span(parts).first(count));
}

Footprint::Footprint(const Texture& of, const Sampler& with, const ir::ImageAccess& its_access, const SamplePoint& at)
    : b(*of.descriptor.builder), texture(of), access(its_access), point(at), range(with.level_range()), sampler(with) {
    const bool is_implicit = !access.lod && !access.dx;
    const bool has_quads = b.program.stage == Stage::fragment;
    Ref level = !is_implicit || has_quads ? ir::level_of_detail(b, access)
                : access.bias             ? b.ref(access.bias)
                                          : b.f32(0);
    // What the host works out from a quad has the sampler's bias in it already.
    if (range.bias != 0 && !(is_implicit && has_quads)) level = b(Op::FAdd, {level, b.f32(range.bias)}, loosely);
    if (access.min_lod) level = b(Op::FMax, {level, access.min_lod}, loosely);
    level_of_detail = b(Op::FMin, {b(Op::FMax, {level, b.f32(range.least)}, loosely), b.f32(range.most)}, loosely);
}

Ref Footprint::level_in_image() {
    const Ref last = b(Op::UToF, {b.emit(Op::ImageLevels, Type::b32, {access.image}) - 1});
    return b(Op::FMin, {level_of_detail, last}, loosely);
}

Ref Footprint::nearest_level() { return b(Op::FToU, {b(Op::FAdd, {level_in_image(), b.f32(0.5F)}, loosely)}); }

Footprint::Cell Footprint::cell_at(Ref level, Ref shift) {
    Cell cell{.level = level};
    const Words size = texture.size_at(level);
    for (unsigned i = 0; i < texture.axes(); ++i) {
        cell.size[i] = b(Op::UToF, {size[i]});
        const Ref texels = b(Op::FSub, {b(Op::FMul, {point.axes[i], cell.size[i]}, loosely), shift}, loosely);
        cell.first[i] = b(Op::FFloor, {texels}, loosely);
        cell.fraction[i] = b(Op::FSub, {texels, cell.first[i]}, loosely);
        if (access.offset)
            cell.first[i] = b(Op::FAdd, {cell.first[i], b(Op::SToF, {b.ref(access.offset)[i]})}, loosely);
    }
    return cell;
}

Ref Footprint::read_texel(const Cell& cell, uint32_t corner, Flags flags) {
    SamplePoint centre = point;
    for (unsigned i = 0; i < texture.axes(); ++i) {
        const Ref texels = b(Op::FAdd, {cell.first[i], b.f32(field(corner, i, 1) ? 1.5F : 0.5F)}, loosely);
        centre.axes[i] = b(Op::FDiv, {texels, cell.size[i]}, loosely);
    }
    // The sampler adds its bias to an explicit level too.
    Ref level = b(Op::UToF, {cell.level});
    if (range.bias != 0) level = b(Op::FSub, {level, b.f32(range.bias)}, loosely);
    return ir::sample(b,
                      {.image = access.image,
                       .sampler = access.sampler,
                       .coordinates = coordinates_of(texture, centre),
                       .reference = access.reference,
                       .lod = level},
                      false, flags);
}

Words Footprint::gather(uint32_t component, Flags flags) {
    constexpr std::array corners{2U, 3U, 1U, 0U};
    // The hardware leaves out the half texel for integers.
    const Cell cell = cell_at(nearest_level(), b.f32(texture.type.number == Number::floating ? 0.5F : 0));
    Words result;
    Ref is_resident = b.boolean(true);
    for (size_t i = 0; i < corners.size(); ++i) {
        const Ref texel = read_texel(cell, corners[i], flags);
        if (flags) is_resident = is_resident & b(Op::Resident, {texel});
        result[i] = texel[flags || access.reference ? 0 : component];
    }
    return flags ? Words{is_resident.select(0, 1)} : result;
}

Words Footprint::filter_level(Ref level, Ref is_linear, uint32_t from_srgb) {
    const Cell cell = cell_at(level, is_linear.select(b.f32(0.5F), b.f32(0)));
    const unsigned axes = is_linear == ir::no ? 0 : texture.axes();
    std::vector<Words> texels(size_t{1} << axes);
    for (uint32_t corner = 0; corner < texels.size(); ++corner) {
        const Ref texel = read_texel(cell, corner);
        for (unsigned i = 0; i < 4; ++i)
            texels[corner][i] = field(from_srgb, i, 1) ? ir::linearize(texel[i]) : texel[i];
    }
    // Each axis, from the last, halves their number.
    for (unsigned axis = axes; axis-- > 0;) {
        const Ref weight = is_linear.select(cell.fraction[axis], b.f32(0));
        const size_t half = size_t{1} << axis;
        for (size_t i = 0; i < half; ++i) texels[i] = blend(texels[i], texels[half + i], weight);
    }
    return texels[0];
}

Words Footprint::filter(uint32_t from_srgb) {
    const Sampler::Filters filters = sampler.filters();
    const Ref is_linear = b.fcmp(ir::greater, level_of_detail, b.f32(0), loosely)
                              .select(b.boolean(filters.minifies_linearly), b.boolean(filters.magnifies_linearly));
    if (!filters.blends_levels) return filter_level(nearest_level(), is_linear, from_srgb);
    const Ref level = level_in_image();
    const Ref finer = b(Op::FFloor, {level}, loosely);
    const Words fine = filter_level(b(Op::FToU, {finer}), is_linear, from_srgb);
    const Words coarse = filter_level(b(Op::FToU, {b(Op::FCeil, {level}, loosely)}), is_linear, from_srgb);
    return blend(fine, coarse, b(Op::FSub, {level, finer}, loosely));
}

}  // namespace dragoman::gcn
