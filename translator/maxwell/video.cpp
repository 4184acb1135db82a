// Video instructions: arithmetic on bytes, halves or words, widened so that it cannot overflow. PTX defines them.
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

enum Secondary : uint32_t { high_half, low_half, byte_0, byte_2, accumulate, least, most, plain };

Ref widened(Ref word, uint32_t part, bool is_signed) {
    const Ref value = part < 4   ? word.field(8 * part, 8, is_signed)
                      : part < 6 ? word.field(16 * (part - 4), 16, is_signed)
                                 : word;
    return value.resize(Type::b64, is_signed);
}

Ref clamped(Ref value, unsigned size, bool is_signed) {
    const uint64_t top = low_mask(size - is_signed);
    return value.with(Op::SMin, top).with(Op::SMax, is_signed ? ~top : 0);
}

// Which of the eight bytes of A and B each lane takes, a digit each.
constexpr std::array<uint16_t, 14> a_orders{0x0000, 0x1111, 0x2222, 0x3333, 0x3210, 0x4321, 0x5432,
                                            0x6543, 0x3201, 0x3012, 0x0213, 0x3120, 0x1230, 0x2310};
constexpr std::array<uint16_t, 11> b_orders{0x4444, 0x5555, 0x6666, 0x7777, 0x7654, 0x6543,
                                            0x5432, 0x4321, 0x4567, 0x6745, 0x5476};

}  // namespace

std::pair<Ref, Ref> Lifter::video_operands(bool is_shift) {
    const Ref x = widened(reg(8), bits(36, 3), bit(48));
    const bool is_signed = !is_shift && bit(49);
    return {x, bit(50) ? widened(reg(20), bits(28, 3), is_signed) : widened(b.u32(bits(20, 16)), 4, is_signed)};
}

Ref Lifter::video_operation(Ref x, Ref y) {
    switch (at.opcode) {
        case Opcode::VADD: return bits(56, 2) == 1 ? x - y : bits(56, 2) == 2 ? y - x : x + y + (bit(56) ? 1 : 0);
        case Opcode::VABSDIFF: return b(Op::IAbs, {x - y});
        case Opcode::VMNMX: return x.with(bit(56) ? Op::SMax : Op::SMin, y);
        case Opcode::VSET: return x.compare(bits(54, 3) | is_signed, y).resize(Type::b64);
        default: break;
    }
    const Ref count = bit(49) ? y & 31 : y.with(Op::UMin, 32);
    if (at.opcode == Opcode::VSHR) return x.sar(count);
    // An unsigned word shifted by 32 would reach the sign.
    const Ref shifted = x << count;
    return bit(48) ? shifted : shifted.slt(0).select((shifted & INT64_MAX) | uint64_t{1} << 62, shifted);
}

void Lifter::video() {
    const auto [x, y] = video_operands(at.opcode == Opcode::VSHL || at.opcode == Opcode::VSHR);
    const bool compares = at.opcode == Opcode::VSET;
    const bool is_signed = !compares && bit(54);
    const uint32_t secondary = bits(51, 3);
    const unsigned size = secondary <= low_half ? 16 : secondary <= byte_2 ? 8 : 32;
    Ref value = video_operation(x, y);
    if (!compares && bit(55)) value = clamped(value, size, is_signed);
    const Ref other = reg(39);
    // The second operation sees only 32 bits of the first one's result, with the destination's sign.
    value = value.resize(Type::b32);
    if (secondary == least) value = value.with(is_signed ? Op::SMin : Op::UMin, other);
    if (secondary == most) value = value.with(is_signed ? Op::SMax : Op::UMax, other);
    if (secondary == accumulate) value = value + other;
    if (size < 32) value = other.insert(value, secondary == high_half || secondary == byte_2 ? 16 : 0, size);
    integer_result(value);
}

void Lifter::video_set_predicate() {
    const auto [x, y] = video_operands(false);
    set_both(x.compare(bits(43, 2) | bits(47, 1) << 2 | is_signed, y));
}

void Lifter::video_multiply_add() {
    const auto [x, y] = video_operands(false);
    const uint32_t signs = bits(53, 2);
    const bool is_signed = bit(48) || bit(49) || signs == 1 || signs == 2;
    const Ref part = x * y;
    const Ref addend = reg(39).resize(Type::b64, is_signed);
    Ref value = signs == 2 ? addend - part : signs == 1 ? part - addend : part + addend + (signs == 3 ? 1 : 0);
    const uint32_t shift = std::array{0U, 7U, 15U}[bits(51, 2)];
    value = is_signed ? value.sar(shift) : value >> shift;
    if (bit(55)) value = is_signed ? clamped(value, 32, true) : value.with(Op::UMin, 0xffffffff);
    integer_result(value.resize(Type::b32));
}

void Lifter::video_bytes() {
    const bool is_immediate = bits(28, 4) == 15;
    const std::array words{reg(8), is_immediate ? b.u32(bits(20, 8) * 0x01010101) : reg(20)};
    const uint32_t lanes = bits(51, 2) | bits(36, 2) << 2;
    const auto byte = [&](uint32_t order, uint32_t lane, bool is_signed) {
        const uint32_t index = field(order, 4 * lane, 4);
        return words[index / 4].field(8 * (index % 4), 8, is_signed);
    };
    Ref value = reg(39);
    for (uint32_t lane = 0; lane < 4; ++lane) {
        if (!(lanes >> lane & 1)) continue;
        const Ref x = byte(a_orders[bits(32, 4)], lane, bit(48));
        Ref distance = b(Op::IAbs, {x - byte(b_orders[is_immediate ? 0 : bits(28, 4)], lane, bit(49))});
        if (bit(50)) distance = clamped(distance, 8, bit(38));
        value = bit(53) ? value + distance : value.insert(distance, 8 * lane, 8);
    }
    integer_result(value);
}

}  // namespace dragoman::maxwell
