// What the PS4 Pro adds to integer arithmetic: 16 bits, a third operand and saturation. And its packed instructions.
#include "gcn/lift/lifter.hpp"
#include "gcn/lift/sub_dwords.hpp"

namespace dragoman::gcn {
namespace {

[[noreturn]] void refuse_clamp(const Lifter& l) { l.refuse("what clamp does to this instruction is not known"); }

// The sources are extended to 32 bits, in which no result overflows.
Ref short_integer_result(Lifter& l) {
    const Instruction& in = *l.in;
    const Ref x = l.src(0);
    const Ref y = l.src(1);
    const auto saturated = [&](Ref value) {
        if (!in.clamp) return value;
        if (in.row().shape[0] == 'i') return value.with(Op::SMax, INT16_MIN).with(Op::SMin, INT16_MAX);
        return in.name == Name::v_pk_sub_u16 ? value.with(Op::SMax, 0) : value.with(Op::UMin, UINT16_MAX);
    };
    const auto wrapped = [&](Ref value) {
        if (in.clamp) refuse_clamp(l);
        return value;
    };
    switch (in.name) {
        case Name::v_add_nc_u16:
        case Name::v_add_nc_i16:
        case Name::v_pk_add_u16:
        case Name::v_pk_add_i16: return saturated(x + y);
        case Name::v_sub_nc_i16:
        case Name::v_pk_sub_u16:
        case Name::v_pk_sub_i16: return saturated(x - y);
        case Name::v_mad_i16:
        case Name::v_pk_mad_u16:
        case Name::v_pk_mad_i16: {
            const Ref product = x * y;
            return saturated(product + l.src(2));
        }
        case Name::v_pk_mul_lo_u16: return wrapped(x * y);
        case Name::v_lshlrev_b16:
        case Name::v_pk_lshlrev_b16: return wrapped(y << (x & 15));
        case Name::v_lshrrev_b16:
        case Name::v_pk_lshrrev_b16: return y >> (x & 15);
        case Name::v_ashrrev_i16:
        case Name::v_pk_ashrrev_i16: return y.sar(x & 15);
        default: return bitwise(in.row().action, x, y);
    }
}

Ref three_operand_result(Lifter& l) {
    const Ref x = l.src(0);
    const Ref y = l.src(1);
    const Ref z = l.src(2);
    switch (l.in->name) {
        case Name::v_lshl_add_u32: return (x << shift_count(y)) + z;
        case Name::v_add_lshl_u32: {
            const Ref sum = x + y;
            return sum << shift_count(z);
        }
        case Name::v_add3_u32: return x + y + z;
        case Name::v_lshl_or_b32: return x << shift_count(y) | z;
        case Name::v_and_or_b32: return (x & y) | z;
        default: return x | y | z;
    }
}

// An unsigned sum or difference, which clamp stops at the ends of the range. The carry is that of the plain result.
void add_or_subtract(Lifter& l, bool subtracts, bool is_reversed = false) {
    const Ref x = l.src(is_reversed ? 1 : 0);
    const Ref y = l.src(is_reversed ? 0 : 1);
    const Ref step = l.in->clamp ? y.with(Op::UMin, subtracts ? x : ~x) : y;
    l.put(subtracts ? x - step : x + step);
    l.write_carry(l.in->flag, x, y, subtracts);
}

void saturate_product_24(Lifter& l, bool is_signed) {
    const Ref x = l.src(0).field(0, 24, is_signed);
    const Ref y = l.src(1).field(0, 24, is_signed);
    const Ref z = l.in->row().shape[3] ? l.src(2) : l.b.u32(0);
    const Sum low = add_carrying(x * y, z, l.b.boolean(false));
    Ref high = x.with(is_signed ? Op::SMulHigh : Op::UMulHigh, y);
    high = high + low.carry.select(1, 0);
    if (!is_signed) return l.put(high.eq(0).select(low.value, UINT32_MAX));
    high = high + z.sar(31);
    const Ref limit = high.sar(31) ^ INT32_MAX;
    l.put(high.eq(low.value.sar(31)).select(low.value, limit));
}

}  // namespace

bool lift_saturating(Lifter& l) {
    switch (l.in->name) {
        case Name::v_add_i32: add_or_subtract(l, false); return true;
        case Name::v_sub_i32: add_or_subtract(l, true); return true;
        case Name::v_subrev_i32: add_or_subtract(l, true, true); return true;
        case Name::v_mul_i32_i24:
        case Name::v_mad_i32_i24: saturate_product_24(l, true); return true;
        case Name::v_mul_u32_u24:
        case Name::v_mad_u32_u24: saturate_product_24(l, false); return true;
        // Later generations saturate these too. Whether the Pro does is not known.
        case Name::v_addc_u32:
        case Name::v_subb_u32:
        case Name::v_subbrev_u32:
        case Name::v_sad_u8:
        case Name::v_sad_hi_u8:
        case Name::v_sad_u16:
        case Name::v_sad_u32:
        case Name::v_msad_u8:
        case Name::v_qsad_pk_u16_u8:
        case Name::v_mqsad_pk_u16_u8:
        case Name::v_mqsad_u32_u8:
        case Name::v_mad_u64_u32:
        case Name::v_mad_i64_i32: refuse_clamp(l);
        default: return false;
    }
}

void lift_pro_integer(Lifter& l) {
    if (l.in->name == Name::v_sub_co_u32) return add_or_subtract(l, true);
    l.put(is_short_integer(l.in->row().shape[0]) ? short_integer_result(l) : three_operand_result(l));
}

// One 16-bit operation twice, each time with its own choice of the sources' halves.
void lift_packed(Lifter& l) {
    const auto half = [&] {
        return l.result_bits(l.in->row().shape[0] == 'H' ? float_result(l) : short_integer_result(l));
    };
    const Ref low = half();
    l.is_high_half = true;
    const Ref high = half();
    l.is_high_half = false;
    l.write(l.in->result, join_halves(low, high));
}

}  // namespace dragoman::gcn
