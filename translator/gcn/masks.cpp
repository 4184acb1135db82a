// Masks of lanes, and the scalar instructions that work on 64 bits that may be one.
#include <algorithm>

#include "gcn/lifter.hpp"

namespace dragoman::gcn {
namespace {

Pair each_word(Action action, Pair x, Pair y) {
    const Ref low = bitwise(action, x.low, y.low);
    return {low, bitwise(action, x.high, y.high)};
}

// Masks stay booleans, and integers integers.
Pair combine(Lifter& l, Action action, Pair x, Pair y, bool is_exec) {
    using Use = Lifter::Use;
    const auto is_constant = [](Pair pair) { return pair.low.constant() && pair.high.constant(); };
    const Use use = std::max({l.use_of(x.low), l.use_of(x.high), l.use_of(y.low), l.use_of(y.high)});
    if ((use == Use::integer && !is_exec) || (is_constant(x) && is_constant(y))) return each_word(action, x, y);
    const Mask first = l.mask_of(x);
    const Mask second = l.mask_of(y);
    const Ref mine = bitwise(action, first.mine, second.mine);
    const Value zero = l.b.u32(0);
    const bool stay_off = first.idle.low == zero && first.idle.high == zero && second.idle.low == zero &&
                          second.idle.high == zero && !sets_clear_bits(action);
    return l.bits_of({mine, stay_off ? first.idle : each_word(action, first.idle, second.idle)});
}

Pair whole_quad_mode(Lifter& l, Pair bits) {
    if (l.shader.stage == Stage::fragment && l.use_of(bits.low) == Lifter::Use::mask) {
        const Mask mask = l.mask_of(bits);
        const Ref mine = l.quad_any(mask.mine);
        const Ref low = whole_quads(mask.idle.low);
        return l.bits_of({mine, {low, whole_quads(mask.idle.high)}});
    }
    const Ref low = whole_quads(bits.low);
    return {low, whole_quads(bits.high)};
}

template <bool IsBorrow, uint32_t Word>
Ref carry_word(Lifter& l, Ref x, Ref y, Ref guard) {
    const Ref truth = (IsBorrow ? subtract_borrowing : add_carrying)(x, y, l.b.boolean(false)).carry & guard;
    return l.guest(Guest::half, Type::b32, {truth, l.b.u32(0)}, Word);
}

void set_scc_to_any(Lifter& l, Pair bits) {
    l.set_scc(l.defer([](Lifter& of, Ref low, Ref high, Ref) { return of.any({low, high}); }, bits.low, bits.high));
}

}  // namespace

Ref whole_quads(Ref word) {
    const Ref pairs = word | word >> 1;
    return ((pairs | pairs >> 2) & 0x11111111) * 15;
}

Ref bitwise(Action action, Ref x, Ref y) {
    switch (action) {
        case Action::and_: return x & y;
        case Action::or_: return x | y;
        case Action::xor_: return x ^ y;
        case Action::andn2: return x & ~y;
        case Action::orn2: return x | ~y;
        case Action::nand: return ~(x & y);
        case Action::nor: return ~(x | y);
        case Action::xnor: return ~(x ^ y);
        case Action::smin: return x.with(Op::SMin, y);
        case Action::umin: return x.with(Op::UMin, y);
        case Action::smax: return x.with(Op::SMax, y);
        default: return x.with(Op::UMax, y);
    }
}

Mask Lifter::mask_of(Pair bits) {
    if (is_whole_mask(bits)) return {own_bit(bits), {arg(bits.low, 1), arg(bits.high, 1)}};
    return {own_bit(bits), {b.ref(aspect_of(aspect::idle, bits.low)), b.ref(aspect_of(aspect::idle, bits.high))}};
}

Pair Lifter::bits_of(const Mask& mask) {
    return {guest(Guest::half, Type::b32, {mask.mine, mask.idle.low}, 0),
            guest(Guest::half, Type::b32, {mask.mine, mask.idle.high}, 1)};
}

void Lifter::write_mask(uint32_t code, Ref truth) {
    const Ref zero = b.u32(0);
    // What idle lanes would give stands for a read of one, which has the shader lifted again if it is used.
    const Ref idle = wakes_idle_lanes_ ? guest(Guest::lane, Type::b32, {zero, b.u32(1)}) : zero;
    write(code, bits_of({b.guard() == ir::yes ? truth : truth & b.guard(), {idle, idle}}));
}

void Lifter::write_carry(uint32_t code, Ref x, Ref y, bool is_borrow) {
    if (wakes_idle_lanes_)
        return write_mask(code, (is_borrow ? subtract_borrowing : add_carrying)(x, y, b.boolean(false)).carry);
    constexpr std::array<Maker, 4> makers{carry_word<false, 0>, carry_word<false, 1>, carry_word<true, 0>,
                                          carry_word<true, 1>};
    for (uint32_t word = 0; word < 2; ++word) write(code + word, defer(makers[2U * is_borrow + word], x, y, b.guard()));
}

Ref Lifter::any(Pair bits) {
    if (std::max(use_of(bits.low), use_of(bits.high)) != Use::mask) return bits.is_not_zero();
    const Mask mask = mask_of(bits);
    if (mask.idle.low.constant() != 0 || mask.idle.high.constant() != 0) return bits.is_not_zero();
    return mask.mine.constant() || is_uniform(mask.mine) ? mask.mine : guest(Guest::vote, Type::b1, {mask.mine});
}

Ref Lifter::quad_any(Ref truth) {
    // A quad has a pixel that is no helper.
    if (const Ref present = has_thread(*this); truth == (present & ~b.ref(helper))) return present;
    if (is(truth, Guest::quad_any) || is_uniform(truth)) return truth;
    return guest(Guest::quad_any, Type::b1, {truth});
}

Ref Lifter::lane_id() {
    if (plan.whole_waves) return b.emit(Op::LaneId, Type::b32) & 63;
    if (shader.stage == Stage::compute) return b.input(ir::Builtin::LocalInvocationIndex) & 63;
    // Each invocation is the first lane of its own wave, which its place in a quad would belie.
    return flow.has_quads ? guest(Guest::wave_value, Type::b32, {b.u32(0)}) : b.u32(0);
}

void lift_mask(Lifter& l) {
    const Instruction& in = *l.in;
    const Pair x = l.src_pair(0);
    Pair result;
    switch (in.name) {
        case Name::s_mov_b64: return l.put(x);
        case Name::s_cmov_b64:
        case Name::s_cselect_b64: {
            const Pair other = in.name == Name::s_cmov_b64 ? l.read_pair(in.result) : l.src_pair(1);
            return l.put(select(l.scc(), x, other));
        }
        case Name::s_not_b64: result = combine(l, Action::nor, x, x, in.result == operand::exec); break;
        case Name::s_wqm_b64: result = whole_quad_mode(l, x); break;
        default:
            if (in.row().encoding == Encoding::sop2) {
                result = combine(l, in.row().action, x, l.src_pair(1), in.result == operand::exec);
                break;
            }
            const Pair old = l.read_pair(operand::exec);
            result = combine(l, in.row().action, x, old, true);
            l.put(old);
            l.write(operand::exec, result);
            return set_scc_to_any(l, result);
    }
    l.put(result);
    set_scc_to_any(l, result);
}

}  // namespace dragoman::gcn
