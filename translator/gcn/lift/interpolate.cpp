// The instructions that read a pixel shader's attributes.
#include "gcn/lift/lifter.hpp"

namespace dragoman::gcn {

void lift_interpolate(Lifter& l) {
    constexpr uint32_t first_vertex = 2;
    const Instruction& in = *l.in;
    const uint32_t which = field(in.bits, 8, 8);
    if (l.shader.stage != Stage::fragment || which >= 4 * 32)
        l.refuse("only a pixel shader has attributes, and 32 of them");
    const Ref fixed = l.attributes.fixed(l.b, which);
    if (in.name == Name::v_interp_p1_f32)
        return l.put(fixed ? fixed : guest_value(l.b, Guest::partial, {l.src(0)}, which));
    if (in.name == Name::v_interp_p2_f32) {
        const Ref partial = l.read(in.result);
        if (!fixed) l.put(l.attributes.interpolated(partial, l.src(0), which));
        return;
    }
    if (field(in.bits, 0, 8) == first_vertex) return l.put(fixed ? fixed : l.attributes.at_first_vertex(l.b, which));
    if (!fixed) l.refuse("the differences between an attribute's vertices are not supported");
    l.put(l.b.u32(0));
}

}  // namespace dragoman::gcn
