#include "lower/images.hpp"

namespace dragoman::ir {
namespace {

Ref build(Builder& b, Op op, Type type, const ImageAccess& at, uint32_t imm, Flags flags) {
    return b.emit(op, flags & flag::residency ? Type::b32 : type,
                  {at.image, at.sampler, at.coordinates, at.reference, at.lod, at.bias, at.dx, at.dy, at.offset,
                   at.min_lod, at.sample},
                  imm, flags);
}

Type texel_type(const Builder& b, Value image) { return vector_of(b.program.resource_of(image).image.scalar, 4); }

// Adds the offset to the coordinates, each component as `moved` does.
template <class Move>
void absorb_offset(Builder& b, ImageAccess& access, Move moved) {
    const Ref coordinates = b.ref(access.coordinates);
    const Ref offset = b.ref(std::exchange(access.offset, {}));
    std::array<Value, 4> parts;
    const unsigned count = components(coordinates.type());
    for (unsigned i = 0; i < count; ++i) {
        const Ref plain = coordinates[i];
        parts[i] = i < components(offset.type()) ? moved(plain, offset[i], i) : plain;
    }
    access.coordinates = b.vector(std::span(parts).first(count));
}

// The level that a sample reads, or the nearer of the two.
Ref level_of(Builder& b, const ImageAccess& access) {
    const Ref level = level_of_detail(b, access);
    const Ref whole = b(Op::FToU, {b(Op::FRound, {b(Op::FMin, {b(Op::FMax, {level, b.f32(0)}), b.f32(31)})})});
    return whole.with(Op::UMin, b.emit(Op::ImageLevels, Type::b32, {access.image}) - 1);
}

}  // namespace

ImageAccess access_of(const Program& program, const Inst& inst) {
    const auto at = program.operands(inst);
    using namespace image_operand;
    return {at[image],  at[sampler], at[coordinates],          at[reference], at[lod], at[bias], at[dx], at[dy],
            at[offset], at[min_lod], at[image_operand::sample]};
}

void move_offset_into_coordinates(Builder& b, ImageAccess& access, bool gathers) {
    const Ref size = image_size(b, access.image, gathers ? b.u32(0) : level_of(b, access));
    absorb_offset(b, access, [&](Ref coordinate, Ref offset, unsigned i) {
        return b(Op::FAdd, {coordinate, b(Op::FDiv, {b(Op::SToF, {offset}), b(Op::UToF, {size[i]})})});
    });
}

Ref level_of_detail(Builder& b, const ImageAccess& access) {
    Ref level = b.ref(access.lod);
    const Ref coordinates = b.ref(access.coordinates);
    const Dim dim = b.program.resource_of(access.image).image.dim;
    const unsigned count = dimensions(dim);
    if (access.dx) {
        const Ref size = image_size(b, access.image, b.u32(0));
        const auto squared = [&](Value gradient) {
            Ref sum = b.f32(0);
            for (unsigned i = 0; i < count; ++i) {
                const Ref texels =
                    b(Op::FMul, {b.ref(gradient)[i], b(Op::UToF, {size[dim == Dim::cube ? 0 : i]})}, flag::relaxed);
                sum = b(Op::FFma, {texels, texels, sum}, flag::relaxed);
            }
            return sum;
        };
        const Ref longest = b(Op::FMax, {squared(access.dx), squared(access.dy)}, flag::relaxed);
        level = b(Op::FMul, {b(Op::FLog2, {longest}, flag::relaxed), b.f32(0.5F)}, flag::relaxed);
    } else if (!access.lod) {
        std::array<Value, 3> parts;
        for (unsigned i = 0; i < count; ++i) parts[i] = coordinates[i];
        level = b.emit(Op::ImageLod, vector_of(Type::b32, 2),
                       {access.image, access.sampler, b.vector(std::span(parts).first(count))})[1];
        if (access.bias) level = b(Op::FAdd, {level, access.bias}, flag::relaxed);
    }
    return level;
}

unsigned dimensions(Dim dim) { return std::array{1U, 2U, 3U, 3U, 1U}[static_cast<size_t>(dim)]; }

Ref image_size(Builder& b, Value image, Value lod) {
    const Resource& resource = b.program.resource_of(image);
    const ImageType& type = resource.image;
    const bool has_levels = resource.kind != ResourceKind::image && type.dim != Dim::buffer && !type.multisampled;
    const unsigned count = (type.dim == Dim::cube ? 2 : dimensions(type.dim)) + type.arrayed;
    if (!has_levels) lod = {};
    return b.emit(Op::ImageSize, vector_of(Type::b32, count), {image, has_levels && !lod ? b.u32(0) : lod});
}

Ref sample(Builder& b, ImageAccess access, bool has_quads, Flags flags) {
    if (!has_quads && !access.lod && !access.dx) access.lod = access.bias ? std::exchange(access.bias, {}) : b.f32(0);
    if (access.lod && access.min_lod) access.lod = b(Op::FMax, {access.lod, std::exchange(access.min_lod, {})});
    const Type type = access.reference ? Type::b32 : texel_type(b, access.image);
    return build(b, access.lod || access.dx ? Op::SampleLod : Op::Sample, type, access, 0, flags);
}

Ref gather(Builder& b, const ImageAccess& access, uint32_t component, Flags flags) {
    return build(b, Op::Gather, texel_type(b, access.image), access, component, flags);
}

Ref fetch(Builder& b, ImageAccess access, Flags flags) {
    const Resource& resource = b.program.resource_of(access.image);
    const bool is_storage = resource.kind == ResourceKind::image;
    if (is_storage || resource.image.dim == Dim::buffer || resource.image.multisampled) {
        access.lod = {};
    } else if (!access.lod) {
        access.lod = b.u32(0);
    }
    access.sampler = {};
    if (access.offset)
        absorb_offset(b, access, [](Ref coordinate, Ref offset, unsigned) { return coordinate + offset; });
    return build(b, is_storage ? Op::ImageRead : Op::Fetch, texel_type(b, access.image), access, 0, flags);
}

}  // namespace dragoman::ir
