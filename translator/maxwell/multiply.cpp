// Integer products.
#include "maxwell/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

// x * y is xl * yl + (xh * yl << 16) + (xl * yh << 16), modulo 2^32.
enum Terms : uint32_t { low_low = 1, high_low = 2, low_high = 4, all_terms = 7 };

uint32_t mirrored(uint32_t terms) { return (terms & low_low) | (terms & high_low) << 1 | (terms & low_high) >> 1; }

enum Adjustment : uint32_t { whole, of_low_half, of_high_half, signed_fixup, add_shifted_b };

// XMAD's modifiers.
struct Mode {
    explicit Mode(const Instruction& at) {
        const bool is_long = at.form == Form::bank || at.form == Form::c_in_bank;
        x_high = at.bit(53);
        y_high = at.form != Form::immediate && at.bit(is_long ? 52 : 35);
        shifts = at.form != Form::c_in_bank && at.bit(is_long ? 55 : 36);
        merges = at.form != Form::c_in_bank && at.bit(is_long ? 56 : 37);
        extends = at.bit(is_long ? 54 : 38);
        adjustment = at.bits(50, is_long ? 2 : 3);
    }

    bool x_high;
    bool y_high;
    bool shifts;
    bool merges;
    bool extends;
    uint32_t adjustment;
};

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

Lifter::Term Lifter::term_in(uint32_t number) {
    if (const auto ticket = number < rz ? b.variables.ticket(number, b.block()) : std::nullopt) return {{}, *ticket};
    const Ref value = get(number);
    if (made_products.empty() || program.is(value, Op::Const)) return {value};
    const auto found = made_products.find(value.id);
    // A result may have been folded into an older value, which reaches places that its addend does not.
    if (found == made_products.end() || !program.dominators.dominates(half_products[found->second].block, b.block()))
        return {value};
    return {value, found->second};
}

Ref Lifter::value_of(Term term) { return term.value ? b.ref(term.value) : make_product(term.product); }

// Notes that the result is the addend plus those terms of x * factor.
void Lifter::add_terms(HalfProduct& product, Value factor, uint32_t terms) {
    product.factor = factor;
    product.terms = terms;
    if (product.z.product != no_product) {
        const HalfProduct& before = half_products[product.z.product];
        const uint32_t earlier = before.x == product.x && before.factor == factor   ? before.terms
                                 : before.x == factor && before.factor == product.x ? mirrored(before.terms)
                                                                                    : terms;
        if (earlier != 0 && (earlier & terms) == 0) {
            product.terms |= earlier;
            product.base = before.base;
            return;
        }
    }
    product.base = product.z.value = value_of(product.z);
}

// It waits for at most two others, which hold other terms of the same product.
Ref Lifter::make_product(uint32_t number) {
    HalfProduct& product = half_products[number];
    if (product.result) return b.ref(product.result);
    const Mode mode(product.at);
    const Ref x = b.ref(product.x);
    const Ref y = value_of(product.y);
    Ref z = value_of(product.z);
    const uint32_t origin = std::exchange(b.origin, product.at.offset);
    const Ref x_half = x.field(mode.x_high ? 16 : 0, 16, product.at.bit(48));
    const Ref y_half = y.field(mode.y_high ? 16 : 0, 16, product.at.bit(49));
    if (mode.adjustment == of_low_half || mode.adjustment == of_high_half)
        z = z.field(mode.adjustment == of_low_half ? 0 : 16, 16);
    if (mode.adjustment == add_shifted_b) z = z + (y << 16);
    if (mode.adjustment == signed_fixup)
        for (const auto& [half, other] : {std::pair(x_half, y), std::pair(y_half, x)}) {
            const Ref is_negative = half.slt(0);
            z = z - (is_negative & (other & 0xffff).ne(0)).select(0x10000, 0);
        }
    Ref total = sum({x_half * y_half << (mode.shifts ? 16 : 0)}, {z}, {mode.extends, product.at.bit(47)});
    if (mode.merges) {
        total = total & 0xffff;
        total = total | y << 16;
    }
    b.origin = origin;
    product.result = total;
    if (product.terms != 0 || product.is_merged) made_products[total.id] = number;
    return total;
}

// Maxwell multiplies 32 bits in up to three of these. Each result remembers which terms it holds, in whatever order
// they come, and the one that completes them is a plain product again. The others are only made if they are read.
void Lifter::multiply_halves() {
    const Mode mode(at);
    HalfProduct product{.at = at, .block = b.block(), .x = reg(8)};
    product.y = at.form == Form::immediate ? Term{b.u32(bits(20, 16))}
                : at.form == Form::bank    ? Term{bank_operand()}
                                           : term_in(bits(at.form == Form::reg ? 20 : 39, 8));
    product.z = at.form == Form::c_in_bank ? Term{bank_operand()} : term_in(bits(39, 8));

    const bool is_plain = bits(48, 2) == 0 && !mode.extends && !bit(47);
    const bool x_high = mode.x_high;
    const bool y_high = mode.y_high;
    if (is_plain && mode.merges) {
        product.is_merged = !x_high && y_high && !mode.shifts && mode.adjustment == whole && product.z.value == zero;
        product.factor = product.y.value = value_of(product.y);
    } else if (is_plain && mode.adjustment == whole && !(x_high && y_high) && mode.shifts == (x_high || y_high)) {
        product.y.value = value_of(product.y);
        add_terms(product, product.y.value, x_high ? high_low : y_high ? low_high : low_low);
    } else if (is_plain && mode.adjustment == add_shifted_b && mode.shifts && x_high && y_high &&
               product.y.product != no_product) {
        const HalfProduct& merged = half_products[product.y.product];
        if (merged.is_merged && merged.x == product.x) add_terms(product, merged.factor, high_low | low_high);
    }
    if (product.terms != 0) {
        const uint32_t absent = (program[product.x].nonzero_bits >> 16 ? 0U : high_low) |
                                (program[product.factor].nonzero_bits >> 16 ? 0U : low_high);
        if ((product.terms | absent) == all_terms) {
            const Ref whole_product = b.ref(product.x) * product.factor;
            return result(product.base == zero ? whole_product : whole_product + product.base);
        }
    }
    const uint32_t number = size32(half_products);
    half_products.push_back(product);
    if ((product.terms == 0 && !product.is_merged) || b.guard() != yes) return result(make_product(number));
    if (bits(0, 8) != rz) b.variables.write_ticket(bits(0, 8), b.block(), number);
}

}  // namespace dragoman::maxwell
