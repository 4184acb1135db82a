// From a direction to a point on a cube's face, and back. The faces are +x, -x, +y, -y, +z and -z.
#include "gcn/lift/lifter.hpp"

namespace dragoman::gcn {

void lift_cube(Lifter& l) {
    l.put(guest_value(l.b, Guest::cube, {l.src(0), l.src(1), l.src(2)}, l.in->row().opcode % 4));
}

Ref lower_cube(Ref x, Ref y, Ref z, uint32_t which) {
    Builder& b = *x.builder;
    const auto at_least = [&](Ref p, Ref q) {
        const Ref size = b(Op::FAbs, {p});
        return b.fcmp(ir::greater | ir::equal, size, b(Op::FAbs, {q}), ir::flag::relaxed);
    };
    const Ref z_over_x = at_least(z, x);
    const Ref on_z = z_over_x & at_least(z, y);
    const Ref on_y = at_least(y, x);
    const auto by_axis = [&](const std::array<Ref, 3>& of) { return on_z.select(of[2], on_y.select(of[1], of[0])); };
    const Ref major = by_axis({x, y, z});
    const Ref is_negative = b.fcmp(ir::less, major, b.f32(0), ir::flag::relaxed);
    const auto flipped = [&](Ref of) { return is_negative.select(b(Op::FNeg, {of}), of); };
    switch (which) {
        case 0:
            return b(Op::FAdd, {by_axis({b.f32(0), b.f32(2), b.f32(4)}), is_negative.select(b.f32(1), b.f32(0))},
                     ir::flag::relaxed);
        case 1: return by_axis({flipped(b(Op::FNeg, {z})), x, flipped(x)});
        case 2: return by_axis({b(Op::FNeg, {y}), flipped(z), b(Op::FNeg, {y})});
        default: return b(Op::FAdd, {major, major}, ir::flag::flush);
    }
}

std::array<Ref, 3> cube_direction(Ref face, Ref sc, Ref tc, Ref major) {
    Builder& b = *face.builder;
    const Ref is_negative = (face & 1).ne(0);
    const Ref on_x = face.ult(2);
    const Ref on_z = face.ugt(3);
    const auto by_axis = [&](const std::array<Ref, 3>& of) { return on_x.select(of[0], on_z.select(of[2], of[1])); };
    const auto flipped = [&](Ref of) { return is_negative.select(b(Op::FNeg, {of}), of); };
    const Ref down = b(Op::FNeg, {tc});
    const Ref outward = flipped(major);
    return {by_axis({outward, sc, flipped(sc)}), by_axis({down, outward, down}),
            by_axis({flipped(b(Op::FNeg, {sc})), flipped(tc), outward})};
}

}  // namespace dragoman::gcn
