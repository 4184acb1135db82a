// The instructions that read a pixel shader's attributes.
#include "gcn/lift/lifter.hpp"

namespace dragoman::gcn {

void lift_interpolate(Lifter& l) {
    enum Parameter : uint32_t { p10, p20, p0 };
    const Instruction& in = *l.in;
    const uint32_t which = field(in.bits, 8, 8);
    if (l.shader.stage != Stage::fragment || which >= 4 * 32)
        l.refuse("only a pixel shader has attributes, and 32 of them");
    const Ref fixed = l.attributes.fixed(l.b, which);
    if (in.name == Name::v_interp_p1_f32) return l.put(fixed ? fixed : l.attributes.partial(l.src(0), which));
    if (in.name == Name::v_interp_p2_f32) {
        const Ref partial = l.read(in.result);
        if (!fixed) l.put(l.attributes.interpolated(partial, l.src(0), which));
        return;
    }
    const uint32_t parameter = field(in.bits, 0, 8);  // the decoder has checked it
    if (parameter == p0) return l.put(fixed ? fixed : l.attributes.at_first_vertex(l.b, which));
    l.put(fixed ? l.b.u32(0) : l.attributes.slope(l.b, which, parameter == p20));
}

}  // namespace dragoman::gcn
