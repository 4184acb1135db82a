// Vector integer arithmetic, and the compares.
#include "gcn/lift/lifter.hpp"
#include "lower/floats.hpp"

namespace dragoman::gcn {
namespace {

Ref low_24(Ref x, bool is_signed) {
    return x.builder->program[x].nonzero_bits >> 23 == 0 ? x : x.field(0, 24, is_signed);
}

Ref distance(Ref x, Ref y) {
    const Ref larger = x.with(Op::UMax, y);
    return larger - x.with(Op::UMin, y);
}

// The sum of the distances between fields. A masked sum leaves out those whose reference, in y, is 0.
Ref sum_of_distances(Ref x, Ref y, unsigned bits, bool masked = false) {
    Ref sum = x.builder->u32(0);
    for (unsigned first = 0; first < 32; first += bits) {
        const Ref reference = y.field(first, bits);
        const Ref part = distance(x.field(first, bits), reference);
        sum = sum + (masked ? reference.eq(0).select(0, part) : part);
    }
    return sum;
}

// Four sums, each of a window one byte further along.
void sliding_sums(Lifter& l) {
    const Instruction& in = *l.in;
    const Pair x = l.src_pair(0);
    const Ref reference = l.src(1);
    const Pair addend = l.src_pair(2);
    Words sums;
    for (uint32_t i = 0; i < 4; ++i)
        sums[i] =
            sum_of_distances(funnel(x.high, x.low, l.b.u32(8 * i)), reference, 8, in.name != Name::v_qsad_pk_u16_u8);
    if (in.name != Name::v_mqsad_u32_u8) {
        const auto packed = [&](Ref old, size_t i) {
            const Ref low = (old + sums[i]) & 0xffff;
            return low | ((old >> 16) + sums[i + 1]) << 16;
        };
        return l.put(Pair{packed(addend.low, 0), packed(addend.high, 2)});
    }
    if (in.source[2] < operand::v0) l.refuse("the sums to add to must be in VGPRs");
    for (uint32_t i = 0; i < 4; ++i) sums[i] = sums[i] + l.read(in.source[2] + i);
    for (uint32_t i = 0; i < 4; ++i) l.write(in.result + i, sums[i]);
}

void multiply_add_wide(Lifter& l, bool is_signed) {
    const Ref x = l.src(0);
    const Ref y = l.src(1);
    const Pair addend = l.src_pair(2, is_signed);
    const Pair product{x * y, x.with(is_signed ? Op::SMulHigh : Op::UMulHigh, y)};
    const Sum low = add_carrying(product.low, addend.low, l.b.boolean(false));
    const Sum high = add_carrying(product.high, addend.high, low.carry);
    l.put(Pair{low.value, high.value});
    // Bit 64 of the sum.
    l.write_mask(l.in->flag, is_signed ? high.carry ^ (product.high ^ addend.high).slt(0) : high.carry);
}

bool lift_wide_integer(Lifter& l) {
    switch (const Name name = l.in->name) {
        case Name::v_lshl_b64:
        case Name::v_lshr_b64:
        case Name::v_ashr_i64: {
            const Pair x = l.src_pair(0, name == Name::v_ashr_i64);
            l.put(name == Name::v_lshl_b64 ? shift_left(x, l.src(1))
                                           : shift_right(x, l.src(1), name == Name::v_ashr_i64));
            return true;
        }
        case Name::v_mad_u64_u32:
        case Name::v_mad_i64_i32: multiply_add_wide(l, name == Name::v_mad_i64_i32); return true;
        case Name::v_qsad_pk_u16_u8:
        case Name::v_mqsad_pk_u16_u8:
        case Name::v_mqsad_u32_u8: sliding_sums(l); return true;
        default: return false;
    }
}

Ref median(Ref x, Ref y, Ref z, Op min, Op max) {
    if (y.constant() && z.constant()) std::swap(x, z);
    if (x.constant() && z.constant()) std::swap(y, z);
    const Ref raised = x.with(min, y).with(max, z);
    return raised.with(min, x.with(max, y));
}

// The classes are the mask's bits: signalling and quiet NaN, then from minus to plus infinity.
Ref is_in_class(Ref x, Ref mask) {
    Builder& b = *x.builder;
    const bool wide = x.type() == Type::b64;
    const Ref high = ir::high_word(x);
    const Ref size = wide ? x.half(0).with(Op::UMin, 1).with(Op::Or, high & 0x7fffffff) : high & 0x7fffffff;
    const uint32_t normal = wide ? 0x00100000 : 0x00800000;
    const uint32_t infinity = 0x80000000 - normal;
    const Ref negative = high.slt(0);
    Ref result = b.boolean(false);
    const auto add = [&](Ref wanted, uint32_t least, uint32_t most) {
        if (wanted != ir::no)
            result = result | (wanted & (least == most ? size.eq(least) : (size - least).ult(most - least + 1)));
    };
    const auto has = [&](uint32_t bit) { return (mask & 1U << bit).ne(0); };
    const auto either = [&](uint32_t minus) {
        const Ref if_negative = has(minus);
        return negative.select(if_negative, has(11 - minus));
    };
    add(has(0), infinity + 1, infinity + normal / 2 - 1);
    add(has(1), infinity + normal / 2, 0x7fffffff);
    add(either(2), infinity, infinity);
    add(either(3), normal, infinity - 1);
    add(either(4), 1, normal - 1);
    add(either(5), 0, 0);
    return result;
}

}  // namespace

void lift_integer(Lifter& l) {
    const Instruction& in = *l.in;
    const OpcodeInfo& row = in.row();
    if (in.clamp && lift_saturating(l)) return;
    if (row.shape[0] != 'b' && lift_wide_integer(l)) return;
    Builder& b = l.b;
    const Ref x = l.src(0);
    const Ref y = row.shape[2] ? l.src(1) : Ref{};
    const Ref z = row.shape[3] == 'm' ? l.read_own_bit(in.source[2]) : row.shape[3] ? l.src(2) : b.boolean(false);
    const auto carried = [&](Sum sum) {
        l.put(sum.value);
        l.write_mask(in.flag, sum.carry);
    };
    const auto product_24 = [&](Op op, bool is_signed) {
        const Ref first = low_24(x, is_signed);
        return first.with(op, low_24(y, is_signed));
    };
    switch (in.name) {
        case Name::v_mov_b32: return l.put(x);
        case Name::v_cndmask_b32: {
            // The mask is often a compare's, and so has EXEC in it.
            const bool has_guard = is(z, Op::And) && (arg(z, 0) == b.guard() || arg(z, 1) == b.guard());
            return l.put((has_guard ? arg(z, arg(z, 0) == b.guard() ? 1 : 0) : z).select(y, x));
        }
        case Name::v_add_i32: l.put(x + y); return l.write_carry(in.flag, x, y, false);
        case Name::v_sub_i32: l.put(x - y); return l.write_carry(in.flag, x, y, true);
        case Name::v_subrev_i32: l.put(y - x); return l.write_carry(in.flag, y, x, true);
        case Name::v_addc_u32: return carried(add_carrying(x, y, z));
        case Name::v_subb_u32: return carried(subtract_borrowing(x, y, z));
        case Name::v_subbrev_u32: return carried(subtract_borrowing(y, x, z));
        case Name::v_mul_i32_i24: return l.put(product_24(Op::IMul, true));
        case Name::v_mul_u32_u24: return l.put(product_24(Op::IMul, false));
        case Name::v_mul_hi_i32_i24: return l.put(product_24(Op::SMulHigh, true));
        case Name::v_mul_hi_u32_u24: return l.put(product_24(Op::UMulHigh, false));
        case Name::v_mad_i32_i24: return l.put(product_24(Op::IMul, true) + z);
        case Name::v_mad_u32_u24: return l.put(product_24(Op::IMul, false) + z);
        case Name::v_mul_lo_u32:
        case Name::v_mul_lo_i32: return l.put(x * y);
        case Name::v_mul_hi_u32: return l.put(x.with(Op::UMulHigh, y));
        case Name::v_mul_hi_i32: return l.put(x.with(Op::SMulHigh, y));
        case Name::v_lshr_b32: return l.put(x >> shift_count(y));
        case Name::v_lshrrev_b32: return l.put(y >> shift_count(x));
        case Name::v_ashr_i32: return l.put(x.sar(shift_count(y)));
        case Name::v_ashrrev_i32: return l.put(y.sar(shift_count(x)));
        case Name::v_lshl_b32: return l.put(x << shift_count(y));
        case Name::v_lshlrev_b32: return l.put(y << shift_count(x));
        case Name::v_bfm_b32: return l.put(bit_mask(x, y));
        case Name::v_bfe_u32:
        case Name::v_bfe_i32: {
            const Ref first = y & 31;
            return l.put(masked_field(x, first, z & 31, in.name == Name::v_bfe_i32));
        }
        case Name::v_bfi_b32: {
            const Ref inserted = x & y;
            return l.put(inserted | (~x & z));
        }
        case Name::v_alignbit_b32: return l.put(funnel(x, y, z & 31));
        case Name::v_alignbyte_b32: return l.put(funnel(x, y, (z & 3) << 3));
        case Name::v_not_b32: return l.put(~x);
        case Name::v_bfrev_b32: return l.put(b(Op::BitReverse, {x}));
        case Name::v_bcnt_u32_b32: return l.put(b(Op::BitCount, {x}) + y);
        case Name::v_ffbh_u32: return l.put(first_from_top(x, false));
        case Name::v_ffbh_i32: return l.put(first_from_top(x, true));
        case Name::v_ffbl_b32: return l.put(b(Op::LowestBit, {x}));
        case Name::v_med3_i32: return l.put(median(x, y, z, Op::SMin, Op::SMax));
        case Name::v_med3_u32: return l.put(median(x, y, z, Op::UMin, Op::UMax));
        case Name::v_lerp_u8: {
            // The mean of each pair of bytes, rounded up where z's byte is odd.
            const Ref differing = x ^ y;
            const Ref common = x & y;
            const Ref mean = common + (differing >> 1 & 0x7f7f7f7f);
            return l.put(mean + (differing & z & 0x01010101));
        }
        case Name::v_sad_u8: return l.put(sum_of_distances(x, y, 8) + z);
        case Name::v_sad_hi_u8: return l.put((sum_of_distances(x, y, 8) << 16) + z);
        case Name::v_sad_u16: return l.put(sum_of_distances(x, y, 16) + z);
        case Name::v_sad_u32: return l.put(distance(x, y) + z);
        case Name::v_msad_u8: return l.put(sum_of_distances(x, y, 8, true) + z);
        default: {
            const Ref result = bitwise(row.action, x, y);
            return l.put(row.shape[3] ? bitwise(row.action, result, z) : result);
        }
    }
}

void lift_compare(Lifter& l) {
    constexpr uint32_t is_integer = 0x80, is_unsigned = 0x40, is_class = 0x08;
    const OpcodeInfo& row = l.in->row();
    const uint32_t opcode = row.opcode;
    const uint32_t relation = (opcode & 7) | (opcode & is_unsigned ? 0 : uint32_t{ir::is_signed});
    Ref truth;
    if (row.shape[1] == 'B') {
        const Pair y = l.src_pair(1, !(opcode & is_unsigned));
        // Whether a mask is empty.
        const bool tests_mask =
            (opcode & 7) == (ir::less | ir::greater) && y.low.constant() == 0 && y.high.constant() == 0;
        truth = tests_mask && Lifter::is_pair(l.in->source[0])
                    ? l.any(l.in->source[0])
                    : compare(relation, l.src_pair(0, !(opcode & is_unsigned)), y);
    } else if (is_16_bits(row.shape[1])) {
        // The Pro's are in the gaps between the others, so only their lowest bits follow the pattern.
        const Ref x = l.src(0);
        const Ref y = l.src(1);
        truth = row.shape[1] == 'H' ? l.b.fcmp(opcode & 7, x, y, l.half_flags() & ir::flag::flush)
                                    : x.compare((opcode & 7) | ir::is_signed, y);
    } else {
        const Ref x = l.src(0);
        const Ref y = l.src(1);
        truth = !(opcode & is_integer) ? l.b.fcmp(opcode & 15, x, y, l.float_flags(x.type()) & ir::flag::flush)
                : opcode & is_class    ? is_in_class(x, y)
                                       : x.compare(relation, y);
    }
    l.write_mask(l.in->result, truth);
    if (writes_exec(row) && l.in->result != operand::exec) l.write_mask(operand::exec, truth);
}

}  // namespace dragoman::gcn
