// Integer products.
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

// x * y is xl * yl + (xh * yl << 16) + (xl * yh << 16), modulo 2^32.
enum Term : uint32_t { low_low = 1, high_low = 2, low_high = 4, all_terms = 7 };

uint32_t mirrored(uint32_t terms) { return (terms & low_low) | (terms & high_low) << 1 | (terms & low_high) >> 1; }

enum Adjustment : uint32_t { whole, low_half, high_half, signed_fixup, add_shifted_b };

}  // namespace

Ref Lifter::product(Ref x, Ref y, bool x_signed, bool y_signed, bool high) {
    if (!high) return x * y;
    if (x_signed == y_signed) return x.with(x_signed ? Op::SMulHigh : Op::UMulHigh, y);
    const Ref plain = x.with(Op::UMulHigh, y);
    return plain - (x_signed ? x.sar(31) & y : y.sar(31) & x);
}

void Lifter::multiply() {
    const Ref x = reg(8);
    integer_result(product(x, integer_b(), bit(40), bit(41), bit(39)));
}

void Lifter::multiply_wide() {
    const Ref x = reg(8);
    integer_result(product(x, wide_immediate(), bit(54), bit(55), bit(53)), 52);
}

void Lifter::multiply_add() {
    const Ref x = reg(8);
    const Ref part = product(x, integer_b(), bit(48), bit(53), bit(54));
    result(sum({part, bit(52)}, {operand_c(), bit(51)}, {bit(49), bit(47), bit(50)}));
}

void Lifter::multiply_add_wide() {
    const Ref x = reg(8);
    const Ref part = product(x, wide_immediate(), bit(54), bit(57), bit(53));
    result(sum({part, bit(56)}, {reg(0), bit(55)}, {.sets_flags = bit(52)}));
}

void Lifter::multiply_add_parts() {
    // All of it, 24 bits, the low half or the high half.
    const auto part = [](Ref value, uint32_t size, bool is_signed) {
        return value.field(size == 3 ? 16 : 0, std::array{32, 24, 16, 16}[size], is_signed);
    };
    const Ref x = part(reg(8), bits(49, 2), bit(48));
    const Ref y = part(integer_b(), 1 + bits(54, 1), bit(53));
    const Ref z = part(operand_c(), bits(51, 2), bit(48) || bit(53));
    result(sum({x * y}, {z}, {.sets_flags = bit(47)}));
}

// The addend plus a term of x * y.
Lifter::PartialProduct Lifter::extended(Value addend, Value x, Value y, uint32_t term) {
    if (const auto found = partial_products.find(addend.id); found != partial_products.end()) {
        const PartialProduct& before = found->second;
        const uint32_t terms = before.x == x && before.y == y   ? before.terms
                               : before.x == y && before.y == x ? mirrored(before.terms)
                                                                : term;
        if ((terms & term) == 0) return {x, y, before.base, terms | term};
    }
    return {x, y, addend, term};
}

// One multiplication, if the terms that are missing are zero.
Ref Lifter::whole_product(const PartialProduct& partial) {
    const uint32_t absent =
        (program[partial.x].ones >> 16 ? 0U : high_low) | (program[partial.y].ones >> 16 ? 0U : low_high);
    return (partial.terms | absent) == all_terms ? b.ref(partial.x) * partial.y + partial.base : Ref{};
}

// Maxwell multiplies 32 bits in up to three of these. Each result remembers which terms it holds, in whatever order
// they come, and the one that completes them is a plain product again.
void Lifter::multiply_halves() {
    const bool is_long = at.form == Form::bank || at.form == Form::c_in_bank;
    const bool x_high = bit(53);
    const bool y_high = at.form != Form::immediate && bit(is_long ? 52 : 35);
    const bool shifts = at.form != Form::c_in_bank && bit(is_long ? 55 : 36);
    const bool merges = at.form != Form::c_in_bank && bit(is_long ? 56 : 37);
    const SumOptions options{bit(is_long ? 54 : 38), bit(47)};
    const uint32_t adjustment = bits(50, is_long ? 2 : 3);
    const Ref x = reg(8);
    const Ref y = at.form == Form::immediate ? b.u32(bits(20, 16)) : integer_b();
    Ref z = operand_c();

    const bool is_plain = bits(48, 2) == 0 && !options.extends && !options.sets_flags;
    PartialProduct partial;
    if (is_plain && !merges && adjustment == whole && !(x_high && y_high) && shifts == (x_high || y_high)) {
        partial = extended(z, x, y, x_high ? high_low : y_high ? low_high : low_low);
    } else if (is_plain && !merges && adjustment == add_shifted_b && shifts && x_high && y_high) {
        for (const auto& [factor, other] : merged_products[y.id])
            if (factor == x) partial = extended(z, x, other, high_low | low_high);
    }
    if (const Ref total = partial.terms ? whole_product(partial) : Ref{}) return result(total);

    const Ref x_half = x.field(x_high ? 16 : 0, 16, bit(48));
    const Ref y_half = y.field(y_high ? 16 : 0, 16, bit(49));
    const bool had_no_addend = z == zero;
    if (adjustment == low_half || adjustment == high_half) z = z.field(adjustment == low_half ? 0 : 16, 16);
    if (adjustment == add_shifted_b) z = z + (y << 16);
    if (adjustment == signed_fixup)
        for (const auto& [half, other] : {std::pair(x_half, y), std::pair(y_half, x)}) {
            const Ref is_negative = half.slt(0);
            z = z - (is_negative & (other & 0xffff).ne(0)).pick(0x10000, 0);
        }
    Ref total = sum({x_half * y_half << (shifts ? 16 : 0)}, {z}, options);
    if (merges) {
        total = total & 0xffff;
        total = total | y << 16;
        if (is_plain && !x_high && y_high && !shifts && adjustment == whole && had_no_addend)
            merged_products[total.id].emplace_back(x, y);
    }
    if (partial.terms) partial_products[total.id] = partial;
    result(total);
}

}  // namespace dragoman::maxwell
