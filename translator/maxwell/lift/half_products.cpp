#include "maxwell/lift/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

enum Terms : uint32_t { low_low = 1, high_low = 2, low_high = 4, all_terms = 7 };

uint32_t mirrored(uint32_t terms) { return (terms & low_low) | (terms & high_low) << 1 | (terms & low_high) >> 1; }

}  // namespace

HalfProducts::Factor HalfProducts::operand(const Input& source) {
    if (source.kind != Input::Kind::reg) return {l.bits(source)};
    if (const auto lazy = source.value < rz ? b.variables.lazy(source.value, b.block()) : std::nullopt)
        return {{}, *lazy};
    const Ref value = l.bits(source);
    if (by_result_.empty() || b.program.is(value, Op::Const)) return {value};
    const auto found = by_result_.find(value.id);
    // A result may have been folded into an older value, which reaches places that its addend does not.
    if (found == by_result_.end() || !b.program.dominators.dominates(products_[found->second].block, b.block()))
        return {value};
    return {value, found->second};
}

// Notes that the result is the addend plus those terms of x * factor.
void HalfProducts::add_terms(Product& product, Value factor, uint32_t terms) {
    product.factor = factor;
    product.terms = terms;
    if (product.z.product != no_product) {
        const Product& before = products_[product.z.product];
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

void HalfProducts::find_terms(Product& product) {
    const op::XMAD& in = product.in;
    if (in.a_is_signed || in.b_is_signed || in.extends || in.to.sets_flags) return;
    const bool adds_whole = in.addend == op::XMAD::whole;
    if (in.merges) {
        product.is_merged = !in.a_high && in.b_high && !in.shifts && adds_whole && product.z.value == l.zero;
        product.factor = product.y.value = value_of(product.y);
    } else if (adds_whole && !(in.a_high && in.b_high) && in.shifts == (in.a_high || in.b_high)) {
        product.y.value = value_of(product.y);
        add_terms(product, product.y.value, in.a_high ? high_low : in.b_high ? low_high : low_low);
    } else if (in.addend == op::XMAD::plus_shifted_b && in.shifts && in.a_high && in.b_high &&
               product.y.product != no_product) {
        const Product& merged = products_[product.y.product];
        if (merged.is_merged && merged.x == product.x) add_terms(product, merged.factor, high_low | low_high);
    }
}

// It waits for at most two others, which hold other terms of the same product.
Ref HalfProducts::make(uint32_t number) {
    Product& product = products_[number];
    if (product.result) return b.ref(product.result);
    const op::XMAD& in = product.in;
    const Ref x = b.ref(product.x);
    const Ref y = value_of(product.y);
    Ref z = value_of(product.z);
    const uint32_t origin = std::exchange(b.origin, product.origin);
    const Ref x_half = x.field(in.a_high ? 16 : 0, 16, in.a_is_signed);
    const Ref y_half = y.field(in.b_high ? 16 : 0, 16, in.b_is_signed);
    if (in.addend == op::XMAD::low_half || in.addend == op::XMAD::high_half)
        z = z.field(in.addend == op::XMAD::low_half ? 0 : 16, 16);
    if (in.addend == op::XMAD::plus_shifted_b) z = z + (y << 16);
    if (in.addend == op::XMAD::signed_fixup)
        for (const auto& [half, other] : {std::pair(x_half, y), std::pair(y_half, x)}) {
            const Ref is_negative = half.slt(0);
            z = z - (is_negative & (other & 0xffff).ne(0)).select(0x10000, 0);
        }
    Ref total =
        sum(l, {x_half * y_half << (in.shifts ? 16 : 0)}, {z}, {.extends = in.extends, .sets_flags = in.to.sets_flags});
    if (in.merges) {
        total = total & 0xffff;
        total = total | y << 16;
    }
    b.origin = origin;
    product.result = total;
    if (product.terms != 0 || product.is_merged) by_result_[total.id] = number;
    return total;
}

void HalfProducts::lift(const op::XMAD& in) {
    Product product{in, b.origin, b.block(), l.bits(in.a), operand(in.b), operand(in.c)};
    find_terms(product);
    if (product.terms != 0) {
        const uint32_t absent = (b.program[product.x].nonzero_bits >> 16 ? 0U : high_low) |
                                (b.program[product.factor].nonzero_bits >> 16 ? 0U : low_high);
        if ((product.terms | absent) == all_terms) {
            const Ref whole = b.ref(product.x) * product.factor;
            return l.set(in.to.reg, product.base == l.zero ? whole : whole + product.base);
        }
    }
    const uint32_t number = size32(products_);
    products_.push_back(product);
    if ((product.terms == 0 && !product.is_merged) || b.guard() != yes) return l.set(in.to.reg, make(number));
    if (in.to.reg != rz) b.variables.write_lazy(in.to.reg, b.block(), number);
}

}  // namespace dragoman::maxwell
