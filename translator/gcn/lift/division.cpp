// The steps of a correctly rounded division, and the bits of 2/pi for reducing angles.
#include <cmath>

#include "gcn/lift/lifter.hpp"
#include "lower/floats.hpp"
#include "lower/memory.hpp"

namespace dragoman::gcn {
namespace {

// The first 1201 bits after the point.
constexpr std::array<uint32_t, 38> two_over_pi{
    0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab, 0xdebbc561,
    0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484,
    0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f,
    0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b,
    0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b0000};

class Division {
public:
    explicit Division(Lifter& lifter)
        : l(lifter),
          b(lifter.b),
          x(l.src(0)),
          y(l.src(1)),
          z(l.src(2)),
          type(x.type()),
          wide(type == Type::b64),
          flags(l.float_flags(type)),
          bias(wide ? 1023 : 127),
          digits(wide ? 53 : 24),
          step(wide ? 128 : 64) {}

    void scale();
    void multiply_add();
    void fix_up();

private:
    Ref power(int exponent) { return b.float_constant(type, std::ldexp(1.0, exponent)); }
    Ref is_zero(Ref of) { return b.fcmp(ir::equal, of, b.float_constant(type, 0), flags & ir::flag::flush); }
    Ref is_infinite(Ref of) {
        const Ref size = b(Op::FAbs, {of});
        return b.fcmp(ir::equal, size, b.float_constant(type, INFINITY), ir::flag::relaxed);
    }
    Ref same(Ref p, Ref q) { return b.fcmp(ir::equal, p, q, flags & ir::flag::flush); }

    Lifter& l;
    Builder& b;
    Ref x;
    Ref y;
    Ref z;
    Type type;
    bool wide;
    Flags flags;
    int bias;
    int digits;
    int step;  // the exponent that operands are scaled by
};

// x is y, the denominator, or z, the numerator. It is scaled so that the iteration meets no denormal and no overflow.
// The mask says that only one of the two is, so that the quotient has to be scaled back.
void Division::scale() {
    const Ref denominator_exponent = exponent_field(y);
    const Ref numerator_exponent = exponent_field(z);
    const Ref gap = numerator_exponent - denominator_exponent;
    const Ref is_huge = gap.sgt(wide ? 767 : 95);
    const Ref has_small_denominator = denominator_exponent.eq(0);
    const Ref large = power(bias - 1);
    const Ref has_large_denominator = b.fcmp(ir::greater, b(Op::FAbs, {y}), large, ir::flag::relaxed);
    const Ref is_tiny = gap.slt(2 - bias).with(Op::And, ~has_small_denominator);
    const Ref one = power(0);
    const Ref up = power(step);
    const Ref down = power(-step);
    const Ref is_denominator = same(x, y);
    Ref factor = numerator_exponent.ult(digits).select(up, one);
    factor = is_tiny.select(same(x, z).select(up, one), factor);
    factor = has_large_denominator.select((is_denominator | ~is_tiny).select(down, one), factor);
    factor = has_small_denominator.select(up, factor);
    factor = is_huge.select(is_denominator.select(up, one), factor);
    const Ref has_zero = is_zero(y);
    const Ref is_void = has_zero | is_zero(z);
    const Ref scaled = b(Op::FMul, {x, factor}, flags);
    l.put(is_void.select(b.float_constant(type, NAN), scaled));
    l.write_mask(l.in->flag, (is_huge | is_tiny).with(Op::And, ~is_void));
}

// Under VCC the sum is scaled back, up if z is large and else down, with one rounding in all.
void Division::multiply_add() {
    const Ref is_scaled = l.own_bit(operand::vcc);
    const auto keeping = static_cast<Flags>(flags & ~ir::flag::flush);
    const Ref sum = b(Op::FFma, {x, y, z}, keeping);
    const Ref goes_up = exponent_field(z).ugt(bias);
    const std::array scales{power(step), power(-step), power(0)};
    Ref result = b(Op::FMul, {sum, is_scaled.select(goes_up.select(scales[0], scales[1]), scales[2])}, flags);
    if (flags == 0) {
        // A denormal result was rounded twice. That is wrong where the first made a tie, and the rest lay beyond it.
        const Ref lost = b(Op::FSub, {sum, b(Op::FMul, {result, power(step)})});
        const Ref rest = b(Op::FFma, {x, y, b(Op::FSub, {z, sum})});
        const Ref half_step = power(step + 1 - bias - digits);
        const Ref is_tie = same(b(Op::FAbs, {lost}), half_step);
        const Ref has_rest = ~is_zero(rest);
        const Ref lost_sign = ir::high_word(lost);
        const Ref is_beyond = has_rest & ~(lost_sign ^ ir::high_word(rest)).slt(0);
        const Ref moved = b(Op::FMul, {b(Op::FAdd, {sum, lost}), power(-step)});
        result = (is_scaled & ~goes_up & is_tie & is_beyond).select(moved, result);
    }
    l.put(result);
}

// x is the quotient of z by y, wrong where an operand is special.
void Division::fix_up() {
    const Ref denominator_sign = ir::high_word(y);
    const Ref sign = (denominator_sign ^ ir::high_word(z)) & 0x80000000;
    const auto signed_as = [&](Ref size) {
        return ir::with_high_word(size, (ir::high_word(size) & 0x7fffffff) | sign);
    };
    const Ref infinity = b.float_constant(type, INFINITY);
    const Ref zero = b.float_constant(type, 0);
    const Ref numerator_exponent = exponent_field(z);
    const Ref vanishes = (numerator_exponent - exponent_field(y)).slt(1 - bias - digits);
    const std::array zeros{is_zero(y), is_zero(z)};
    const std::array infinities{is_infinite(y), is_infinite(z)};
    Ref size = exponent_field(x).eq(2 * bias + 1).select(infinity, x);
    size = (vanishes | infinities[0] | zeros[1]).select(zero, size);
    Ref result = signed_as((zeros[0] | infinities[1]).select(infinity, size));
    const Ref both_zero = zeros[0] & zeros[1];
    result = (both_zero | (infinities[0] & infinities[1]))
                 .select(wide ? b.u64(0xfff8000000000000) : b.u32(0xffc00000), result);
    for (const Ref side : {y, z}) result = ir::is_nan(side).select(ir::quieted(side), result);
    l.put(result);
}

// 53 bits of 2/pi: the segment that the second source names, further along for a large first source.
void select_segment(Lifter& l) {
    Builder& b = l.b;
    const Ref exponent = exponent_field(l.src(0));
    const Ref segment = (l.src(1) & 31) * 53;
    const Ref shift = segment + (exponent.with(Op::UMax, 1077) - 1077);
    const Ref table = b.descriptor(l.program.add(ir::Resource{.kind = ir::ResourceKind::constant_data,
                                                              .size = sizeof two_over_pi,
                                                              .data{two_over_pi.begin(), two_over_pi.end()}}));
    std::array<Ref, 3> words;
    for (uint32_t i = 0; i < words.size(); ++i) words[i] = ir::load(b, table, ((shift >> 5) + i) << 2);
    const Ref within = shift & 31;
    const Ref first = b.emit(Op::UToF, Type::b64, {shift_left({words[1], words[0]}, within).high});
    const Ref second = b.emit(Op::UToF, Type::b64, {shift_left({words[2], words[1]}, within).high >> 11});
    const Ref bits = b(Op::FAdd, {b(Op::FMul, {first, b.float_constant(Type::b64, 0x1p21)}), second});
    const Ref scale = exponent.ult(1968).select(-53, 128 - 53) - shift;
    l.put(scale_by_power(bits, scale, l.float_flags(Type::b64)));
}

}  // namespace

void lift_division(Lifter& l) {
    switch (l.in->name) {
        case Name::v_trig_preop_f64: return select_segment(l);
        case Name::v_div_scale_f32:
        case Name::v_div_scale_f64: return Division(l).scale();
        case Name::v_div_fmas_f32:
        case Name::v_div_fmas_f64: return Division(l).multiply_add();
        default: return Division(l).fix_up();
    }
}

}  // namespace dragoman::gcn
