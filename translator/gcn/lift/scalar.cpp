// Scalar arithmetic and comparisons.
#include "gcn/lift/lifter.hpp"

namespace dragoman::gcn {
namespace {

Ref wide_from_top(Pair x, bool is_signed) {
    const Ref sign = is_signed ? x.high.sar(31) : x.high.builder->u32(0);
    const Ref low = first_from_top(x.low ^ sign, false);
    const Ref high = first_from_top(x.high ^ sign, false);
    return high.with(Op::UMin, low | 32);
}

Pair inverse(Pair x) { return {~x.low, ~x.high}; }

// A bit for each group of four that is not zero.
Ref quad_mask(Ref word) {
    const Ref pairs = word | word >> 1;
    Ref bits = (pairs | pairs >> 2) & 0x11111111;
    bits = (bits | bits >> 3) & 0x03030303;
    bits = (bits | bits >> 6) & 0x000f000f;
    return (bits | bits >> 12) & 0xff;
}

// The first bit is in bits 0 to 5 of `control`, and the count in 16 to 22.
Pair wide_field(Pair x, Ref control, bool is_signed) {
    const Ref count = control.field(16, 7).with(Op::UMin, 64);
    const Ref spare = -count;
    const Pair field = shift_right(shift_left(shift_right(x, control, is_signed), spare), spare, is_signed);
    const Ref zero = control.builder->u32(0);
    return select(count.eq(0), {zero, zero}, field);
}

// Those with a 64-bit source or result. False for the others.
bool lift_wide_scalar(Lifter& l) {
    Builder& b = l.b;
    const auto tested = [&](auto result) {
        l.put(result);
        if constexpr (std::is_same_v<decltype(result), Pair>)
            l.set_scc(result.is_not_zero());
        else
            l.set_scc(result.ne(0));
    };
    const auto x = [&](bool is_signed = false) { return l.src_pair(0, is_signed); };
    const Ref count = l.in->row().shape[2] == 'b' ? l.src(1) : Ref{};
    switch (const Name name = l.in->name) {
        case Name::s_lshl_b64: tested(shift_left(x(), count)); break;
        case Name::s_lshr_b64: tested(shift_right(x(), count, false)); break;
        case Name::s_ashr_i64: tested(shift_right(x(true), count, true)); break;
        case Name::s_bfm_b64: {
            const Pair ones = inverse(shift_left({b.u32(~0U), b.u32(~0U)}, l.src(0)));
            l.put(shift_left(ones, l.src(1)));
            break;
        }
        case Name::s_bfe_u64: tested(wide_field(x(), count, false)); break;
        case Name::s_bfe_i64: tested(wide_field(x(true), count, true)); break;
        case Name::s_brev_b64: l.put(Pair{b(Op::BitReverse, {x().high}), b(Op::BitReverse, {x().low})}); break;
        case Name::s_bcnt0_i32_b64: tested(count_bits(inverse(x()))); break;
        case Name::s_bcnt1_i32_b64: tested(count_bits(x())); break;
        case Name::s_ff0_i32_b64: l.put(lowest_bit(inverse(x()))); break;
        case Name::s_ff1_i32_b64: l.put(lowest_bit(x())); break;
        case Name::s_flbit_i32_b64: l.put(wide_from_top(x(), false)); break;
        case Name::s_flbit_i32_i64: l.put(wide_from_top(x(true), true)); break;
        case Name::s_bitset0_b64:
        case Name::s_bitset1_b64: {
            const Action action = name == Name::s_bitset0_b64 ? Action::andn2 : Action::or_;
            const Pair old = l.read_pair(l.in->result);
            const Pair bit = shift_left({b.u32(1), b.u32(0)}, l.src(0));
            l.put(Pair{bitwise(action, old.low, bit.low), bitwise(action, old.high, bit.high)});
            break;
        }
        case Name::s_quadmask_b64: {
            const Ref low = quad_mask(x().low);
            tested(Pair{low | quad_mask(x().high) << 8, b.u32(0)});
            break;
        }
        case Name::s_bitcmp0_b64:
        case Name::s_bitcmp1_b64:
            l.set_scc((shift_right(x(), count, false).low & 1).eq(name == Name::s_bitcmp1_b64 ? 1 : 0));
            break;
        default: return false;
    }
    return true;
}

// SCC, from a result and its operands.
Ref is_not_zero(Ref result, Ref, Ref) { return result.ne(0); }
Ref sum_carries(Ref, Ref x, Ref y) { return add_carrying(x, y, x.builder->boolean(false)).carry; }
Ref difference_borrows(Ref, Ref x, Ref y) { return x.ult(y); }

Ref sum_overflows(Ref sum, Ref x, Ref y) {
    if (const auto step = y.constant()) return sum.compare((*step >> 31 ? ir::greater : ir::less) | ir::is_signed, x);
    const Ref changed = sum ^ x;
    return (changed & ~(x ^ y)).slt(0);
}

Ref difference_overflows(Ref difference, Ref x, Ref y) {
    const Ref changed = difference ^ x;
    return (changed & (x ^ y)).slt(0);
}

}  // namespace

Ref first_from_top(Ref x, bool is_signed) {
    const Ref highest = (*x.builder)(is_signed ? Op::HighestSigned : Op::HighestBit, {x});
    return highest.slt(0).select(highest, highest ^ 31);
}

Ref bit_mask(Ref count, Ref first) {
    const Ref ones = (count.builder->u32(1) << (count & 31)) - 1;
    return ones << (first & 31);
}

Ref masked_field(Ref x, Ref first, Ref count, bool is_signed) {
    // A field that would end past the word is the rest of it.
    return x.field(first, count.with(Op::UMin, x.builder->u32(32) - first), is_signed);
}

void lift_scalar(Lifter& l) {
    const Instruction& in = *l.in;
    const OpcodeInfo& row = in.row();
    if ((row.shape[0] == 'B' || row.shape[1] == 'B') && lift_wide_scalar(l)) return;
    Builder& b = l.b;
    const Ref x = l.src(0);
    const Ref y = row.shape[2] ? l.src(1) : Ref{};
    const auto flagged = [&](Ref result, Ref (*flag)(Ref, Ref, Ref), Ref p, Ref q) {
        l.put(result);
        l.set_scc(LazyBit{flag, result, p, q});
    };
    const auto tested = [&](Ref result) { flagged(result, is_not_zero, {}, {}); };
    const auto carried = [&](Sum sum) {
        l.put(sum.value);
        l.set_scc(sum.carry);
    };
    const auto add_signed = [&](Ref p, Ref q) { flagged(p + q, sum_overflows, p, q); };
    switch (in.name) {
        case Name::s_add_u32: return flagged(x + y, sum_carries, x, y);
        case Name::s_sub_u32: return flagged(x - y, difference_borrows, x, y);
        case Name::s_addc_u32: return carried(add_carrying(x, y, l.scc()));
        case Name::s_subb_u32: return carried(subtract_borrowing(x, y, l.scc()));
        case Name::s_add_i32: return x.constant() ? add_signed(y, x) : add_signed(x, y);
        case Name::s_addk_i32: return add_signed(l.read(in.result), x);
        case Name::s_sub_i32: return flagged(x - y, difference_overflows, x, y);
        case Name::s_min_i32: return carried({bitwise(row.action, x, y), x.slt(y)});
        case Name::s_min_u32: return carried({bitwise(row.action, x, y), x.ult(y)});
        case Name::s_max_i32: return carried({bitwise(row.action, x, y), x.sgt(y)});
        case Name::s_max_u32: return carried({bitwise(row.action, x, y), x.ugt(y)});
        case Name::s_cselect_b32: return l.put(l.scc().select(x, y));
        case Name::s_lshl_b32: return tested(x << shift_count(y));
        case Name::s_lshr_b32: return tested(x >> shift_count(y));
        case Name::s_ashr_i32: return tested(x.sar(shift_count(y)));
        case Name::s_bfm_b32: return l.put(bit_mask(x, y));
        case Name::s_mul_i32: return l.put(x * y);
        case Name::s_mulk_i32: return l.put(l.read(in.result) * x);
        case Name::s_bfe_u32:
        case Name::s_bfe_i32: {
            const Ref first = y & 31;
            return tested(masked_field(x, first, y.field(16, 7), in.name == Name::s_bfe_i32));
        }
        case Name::s_absdiff_i32: return tested(b(Op::IAbs, {x - y}));
        case Name::s_abs_i32: return tested(b(Op::IAbs, {x}));
        case Name::s_movk_i32:
        case Name::s_mov_b32: return l.put(x);
        case Name::s_cmovk_i32:
        case Name::s_cmov_b32: return l.put(l.scc().select(x, l.read(in.result)));
        case Name::s_not_b32: return tested(~x);
        case Name::s_wqm_b32: return tested(whole_quads(x));
        case Name::s_quadmask_b32: return tested(quad_mask(x));
        case Name::s_brev_b32: return l.put(b(Op::BitReverse, {x}));
        case Name::s_bcnt0_i32_b32: return tested(b(Op::BitCount, {~x}));
        case Name::s_bcnt1_i32_b32: return tested(b(Op::BitCount, {x}));
        case Name::s_ff0_i32_b32: return l.put(b(Op::LowestBit, {~x}));
        case Name::s_ff1_i32_b32: return l.put(b(Op::LowestBit, {x}));
        case Name::s_flbit_i32_b32: return l.put(first_from_top(x, false));
        case Name::s_flbit_i32: return l.put(first_from_top(x, true));
        case Name::s_sext_i32_i8: return l.put(x.field(0, 8, true));
        case Name::s_sext_i32_i16: return l.put(x.field(0, 16, true));
        case Name::s_bitset0_b32: return l.put(l.read(in.result).with(Op::And, ~(b.u32(1) << (x & 31))));
        case Name::s_bitset1_b32: return l.put(l.read(in.result).with(Op::Or, b.u32(1) << (x & 31)));
        case Name::s_bitcmp0_b32: return l.set_scc((x >> (y & 31) & 1).eq(0));
        case Name::s_bitcmp1_b32: return l.set_scc((x >> (y & 31) & 1).ne(0));
        default: return tested(bitwise(row.action, x, y));
    }
}

void lift_scalar_compare(Lifter& l) {
    using namespace ir;
    constexpr std::array<uint32_t, 6> relations{equal, less | greater, greater, greater | equal, less, less | equal};
    const OpcodeInfo& row = l.in->row();
    const bool has_immediate = row.encoding == gcn::Encoding::sopk;
    const uint32_t index = row.opcode - (has_immediate ? 3U : 0U);
    const bool has_sign = index < relations.size();
    const Ref x = l.src(0);
    const Ref y = has_immediate && !has_sign ? l.b.u32(l.in->literal) : l.src(1);
    l.set_scc(x.compare(relations[index % relations.size()] | (has_sign ? uint32_t{is_signed} : 0), y));
}

}  // namespace dragoman::gcn
