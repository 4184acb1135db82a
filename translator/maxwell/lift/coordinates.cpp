#include "maxwell/lift/coordinates.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

// The corner between texels that is nearest to `coordinate * scale`, in texels, once that is rounded to a 256th.
Ref nearest_corner(Ref coordinate, Ref scale) {
    Builder& b = *coordinate.builder;
    return b(Op::FFloor, {b(Op::FFma, {coordinate, scale, b.f32(0.5F + 1.0F / 512)}, flag::relaxed)}, flag::relaxed);
}

void centre_on_face(Builder& b, Ref side, std::span<Ref> direction) {
    const auto relaxed = [&](Op op, Value x, Value y) { return b(op, {x, y}, flag::relaxed); };
    const auto holds = [&](uint32_t relation, Value x, Value y) { return b.fcmp(relation, x, y, flag::relaxed); };
    std::array<Ref, 3> lengths;
    for (size_t i = 0; i < 3; ++i) lengths[i] = b(Op::FAbs, {direction[i]});
    const Ref major = relaxed(Op::FMax, relaxed(Op::FMax, lengths[0], lengths[1]), lengths[2]);
    const Ref on_z = holds(equal, lengths[2], major);
    const Ref y_is_longest = holds(equal, lengths[1], major);
    const Ref on_y = y_is_longest & ~on_z;
    const std::array is_major{~(on_y | on_z), on_y, on_z};
    // Whether the face's texels run against each axis. Rounding goes up in the order of the texels.
    const Ref is_negative = holds(less, on_z.select(direction[2], on_y.select(direction[1], direction[0])), b.f32(0));
    const std::array is_reversed{on_z & is_negative, b.boolean(true), is_negative ^ is_major[0]};

    const Ref half_side = relaxed(Op::FMul, side, b.f32(0.5F));
    const Ref last = relaxed(Op::FSub, side, b.f32(0.25F));
    for (size_t i = 0; i < 3; ++i) {
        const Ref sign = is_reversed[i].select(b.f32(-1), b.f32(1));
        const Ref across = b(Op::FFma, {relaxed(Op::FDiv, direction[i], major), sign, b.f32(1)}, flag::relaxed);
        // A corner on the face's edge would leave it to the host which face is meant.
        const Ref corner = relaxed(Op::FMin, relaxed(Op::FMax, nearest_corner(across, half_side), b.f32(0.25F)), last);
        const Ref moved = relaxed(Op::FMul, relaxed(Op::FSub, corner, half_side), sign);
        const Ref outward = is_negative.select(b(Op::FNeg, {half_side}), half_side);
        direction[i] = is_major[i].select(outward, moved);
    }
}

}  // namespace

void normalize(Builder& b, ImageAccess& access, std::span<Ref> coordinates) {
    // A few units in the last place more, so that a whole number does not fall into the texel before it.
    constexpr float just_over_one = 1 + 0x1p-21F;
    const Ref size = image_size(b, access.image);
    std::array<Value, 3> dx;
    std::array<Value, 3> dy;
    for (unsigned i = 0; i < coordinates.size(); ++i) {
        const Ref scale = b(Op::FDiv, {b.f32(just_over_one), b(Op::UToF, {size[i]})}, flag::relaxed);
        coordinates[i] = b(Op::FMul, {coordinates[i], scale}, flag::relaxed);
        if (!access.dx) continue;
        dx[i] = b(Op::FMul, {b.ref(access.dx)[i], scale}, flag::relaxed);
        dy[i] = b(Op::FMul, {b.ref(access.dy)[i], scale}, flag::relaxed);
    }
    if (!access.dx) return;
    access.dx = b.vector(std::span(dx).first(coordinates.size()));
    access.dy = b.vector(std::span(dy).first(coordinates.size()));
}

void centre_footprint(Builder& b, Value image, std::span<Ref> coordinates, bool counts_texels) {
    const Ref size = image_size(b, image);
    if (coordinates.size() == 3) return centre_on_face(b, b(Op::UToF, {size[0]}), coordinates);
    for (unsigned i = 0; i < coordinates.size(); ++i) {
        const Ref side = b(Op::UToF, {size[i]});
        const Ref corner = nearest_corner(coordinates[i], counts_texels ? b.f32(1) : side);
        coordinates[i] = b(Op::FDiv, {corner, side}, flag::relaxed);
    }
}

}  // namespace dragoman::maxwell
