// Masks of lanes, and the scalar instructions that work on 64 bits that may be one.

#include "gcn/lift/lifter.hpp"

namespace dragoman::gcn {
namespace {

// Each of these writes its result, and says in SCC whether any of its bits is set.
void put_tested(Lifter& l, uint32_t code, Pair words) {
    l.write(code, words);
    l.set_scc(LazyBit{[](Ref low, Ref high, Ref) { return Pair{low, high}.is_not_zero(); }, words.low, words.high});
}

void put_tested(Lifter& l, uint32_t code, Mask mask) {
    l.write(code, mask);
    l.set_scc(LazyBit{[](Ref own, Ref idle, Ref) { return any_of({own, idle}); }, mask.own, mask.idle});
}

Mask combined_masks(Lifter& l, Action action, uint32_t x, uint32_t y) {
    const Mask first = l.read_mask(x);
    const Mask second = l.read_mask(y);
    const Ref own = bitwise(action, first.own, second.own);
    return {own, bitwise(action, first.idle, second.idle)};
}

// Compilers keep a boolean that all lanes share as 0 or -1.
bool is_truth(Pair words) {
    const Ref word = words.low;
    return word == words.high &&
           (word.constant() || (is(word, Op::Select) && arg(word, 1).constant() && arg(word, 2).constant()));
}

// Masks stay booleans, and integers integers.
void combine(Lifter& l, Action action, uint32_t x, uint32_t y) {
    const uint32_t to = l.in->result;
    const Holds holds = l.holds_at(x) | l.holds_at(y);
    if (!holds.mask) {
        const Pair first = l.read_pair(x);
        const Pair second = l.read_pair(y);
        if ((is_truth(first) && is_truth(second)) || (holds.integer && to != operand::exec)) {
            const Ref low = bitwise(action, first.low, second.low);
            return put_tested(l, to, Pair{low, bitwise(action, first.high, second.high)});
        }
    }
    put_tested(l, to, combined_masks(l, action, x, y));
}

// Copies x where the condition holds and else y, in each view that either may have.
void move(Lifter& l, uint32_t to, Ref condition, uint32_t x, uint32_t y) {
    const Holds holds = l.holds_at(x) | l.holds_at(y);
    std::optional<Mask> mask;
    if (!holds.only_integer() && Lifter::is_pair(to)) {
        const Mask first = l.read_mask(x);
        const Mask second = x == y ? first : l.read_mask(y);
        mask = {condition.select(first.own, second.own), condition.select(first.idle, second.idle)};
        if (holds.mask && !holds.integer) return l.write(to, *mask);
    }
    const Pair first = l.read_pair(x);
    l.write(to, x == y ? first : select(condition, first, l.read_pair(y)));
    if (mask) l.add_mask_view(to, *mask, holds);
}

void whole_quad_mode(Lifter& l, uint32_t code) {
    if (l.shader.stage != Stage::fragment || !l.holds_at(code).mask) {
        const Pair words = l.read_pair(code);
        return put_tested(l, l.in->result, Pair{whole_quads(words.low), whole_quads(words.high)});
    }
    const Mask mask = l.mask(code);
    const Pair idle{whole_quads(mask.idle.half(0)), whole_quads(mask.idle.half(1))};
    put_tested(l, l.in->result, Mask{quad_any(l, mask.own), idle.packed()});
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

Ref quad_any(Lifter& l, Ref truth) {
    // A quad has a pixel that is no helper.
    const Ref present = has_thread(l.b);
    return truth == (present & ~l.b.ref(l.helper)) ? present : l.b(Op::QuadAny, {truth});
}

void lift_mask(Lifter& l) {
    const Instruction& in = *l.in;
    const auto [x, y, unused] = in.source;
    switch (in.name) {
        case Name::s_mov_b64: return move(l, in.result, l.b.boolean(true), x, x);
        case Name::s_cmov_b64: return move(l, in.result, l.scc(), x, in.result);
        case Name::s_cselect_b64: return move(l, in.result, l.scc(), x, y);
        case Name::s_not_b64: return combine(l, Action::nor, x, x);
        case Name::s_wqm_b64: return whole_quad_mode(l, x);
        default: break;
    }
    if (!saves_exec(in.row())) return combine(l, in.row().action, x, y);
    const Mask result = combined_masks(l, in.row().action, x, operand::exec);
    move(l, in.result, l.b.boolean(true), operand::exec, operand::exec);
    put_tested(l, operand::exec, result);
}

}  // namespace dragoman::gcn
