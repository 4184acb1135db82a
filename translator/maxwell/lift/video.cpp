// Video instructions: arithmetic on bytes, halves or words, widened so that it cannot overflow. PTX defines them.
#include "maxwell/lift/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

template <class Fields>
std::array<Ref, 2> widened(Lifter& l, const Fields& in) {
    return {l.integer(in.a).resize(Type::b64, in.a.is_signed), l.integer(in.b).resize(Type::b64, in.b.is_signed)};
}

Ref clamped(Ref value, unsigned size, bool is_signed) {
    const uint64_t top = low_mask(size - is_signed);
    return value.with(Op::SMin, top).with(Op::SMax, is_signed ? ~top : 0);
}

// Saturates the first operation's result, and does the second with operand C.
template <class Fields>
void set_video(Lifter& l, const Fields& in, Ref value) {
    using enum Second;
    const unsigned size = in.second == high_half || in.second == low_half ? 16
                          : in.second == byte_0 || in.second == byte_2    ? 8
                                                                          : 32;
    if (in.saturates) value = clamped(value, size, in.is_signed);
    const Ref other = l.bits(in.c);
    // The second operation sees only 32 bits of the first one's result, with the destination's sign.
    value = value.resize(Type::b32);
    if (in.second == least) value = value.with(in.is_signed ? Op::SMin : Op::UMin, other);
    if (in.second == most) value = value.with(in.is_signed ? Op::SMax : Op::UMax, other);
    if (in.second == accumulate) value = value + other;
    if (size < 32) value = other.insert(value, in.second == high_half || in.second == byte_2 ? 16 : 0, size);
    l.set_integer(in.to, value);
}

Ref signed_sum(Ref x, Ref y, Negation minus) {
    return minus.first ? y - x : minus.second ? x - y : x + y + (minus.plus_one ? 1 : 0);
}

Ref limited_count(Ref count, bool wraps) { return wraps ? count & 31 : count.with(Op::UMin, 32); }

}  // namespace

void lift(Lifter& l, const op::VADD& in) {
    const auto [x, y] = widened(l, in);
    set_video(l, in, signed_sum(x, y, in.minus));
}

void lift(Lifter& l, const op::VABSDIFF& in) {
    const auto [x, y] = widened(l, in);
    set_video(l, in, l.b(Op::IAbs, {x - y}));
}

void lift(Lifter& l, const op::VMNMX& in) {
    const auto [x, y] = widened(l, in);
    set_video(l, in, x.with(in.is_max ? Op::SMax : Op::SMin, y));
}

void lift(Lifter& l, const op::VSHL& in) {
    const auto [x, y] = widened(l, in);
    // An unsigned word shifted by 32 would reach the sign.
    const Ref shifted = x << limited_count(y, in.wraps);
    if (in.a.is_signed) return set_video(l, in, shifted);
    const Ref large = (shifted & INT64_MAX) | uint64_t{1} << 62;
    set_video(l, in, shifted.slt(0).select(large, shifted));
}

void lift(Lifter& l, const op::VSHR& in) {
    const auto [x, y] = widened(l, in);
    set_video(l, in, x.sar(limited_count(y, in.wraps)));
}

void lift(Lifter& l, const op::VSET& in) {
    const auto [x, y] = widened(l, in);
    set_video(l, in, x.compare(in.relation | is_signed, y).resize(Type::b64));
}

void lift(Lifter& l, const op::VSETP& in) {
    const auto [x, y] = widened(l, in);
    set_predicates(l, in, x.compare(in.relation | is_signed, y));
}

void lift(Lifter& l, const op::VMAD& in) {
    const auto [x, y] = widened(l, in);
    const bool has_sign = in.a.is_signed || in.b.is_signed || in.minus.first || in.minus.second;
    const Ref part = x * y;
    Ref value = signed_sum(part, l.bits(in.c).resize(Type::b64, has_sign), in.minus);
    const uint32_t shift = std::array{0U, 7U, 15U}[in.scale];
    value = has_sign ? value.sar(shift) : value >> shift;
    if (in.saturates) value = has_sign ? clamped(value, 32, true) : value.with(Op::UMin, 0xffffffff);
    l.set_integer(in.to, value.resize(Type::b32));
}

void lift(Lifter& l, const op::VABSDIFF4& in) {
    const std::array words{l.bits(in.a), l.bits(in.b)};
    const auto byte = [&](uint32_t order, uint32_t lane, bool has_sign) {
        const uint32_t index = field(order, 4 * lane, 4);
        // An immediate is all four bytes of B.
        return words[index / 4].field(index >= 4 && in.has_immediate ? 0 : 8 * (index % 4), 8, has_sign);
    };
    Ref value = l.bits(in.c);
    for (uint32_t lane = 0; lane < 4; ++lane) {
        if (!(in.lanes >> lane & 1)) continue;
        const Ref x = byte(in.a_order, lane, in.a_is_signed);
        Ref distance = l.b(Op::IAbs, {x - byte(in.b_order, lane, in.b_is_signed)});
        if (in.saturates) distance = clamped(distance, 8, in.is_signed);
        value = in.accumulates ? value + distance : value.insert(distance, 8 * lane, 8);
    }
    l.set_integer(in.to, value);
}

}  // namespace dragoman::maxwell
