// Comparisons and predicates.
#include "maxwell/lift/lifter.hpp"

namespace dragoman::maxwell {
namespace {

using namespace ir;

template <class Fields>
void set_mask(Lifter& l, const Fields& in, Ref truth) {
    l.set_integer(in.to, combined(truth, l.get(in.other), in.join).select(in.as_float ? 0x3f800000 : ~0U, 0));
}

template <class Fields>
Ref compare_integers(Lifter& l, const Fields& in) {
    const Ref x = l.integer(in.a);
    const Ref y = l.integer(in.b);
    const uint32_t holds = in.relation;
    const uint32_t sign = in.is_signed ? uint32_t{is_signed} : 0;
    if (!in.extends || holds == 0 || holds == (less | equal | greater)) return x.compare(holds | sign, y);
    // .X goes on with the subtraction of the lower words, which left a carry unless it borrowed.
    const Ref borrows = ~l.flag(variable::carry_flag);
    const Ref is_less_here = x.compare(less | sign, y);
    const Ref is_less = x.eq(y).select(borrows, is_less_here);
    const Ref was_equal = l.flag(variable::zero_flag);
    const Ref is_equal = x.eq(y + borrows.select(1, 0)) & was_equal;
    // The tests that hold for `greater` are the opposites of those that do not.
    const uint32_t tested = holds & greater ? ~holds : holds;
    const Ref truth = !(tested & equal) ? is_less : tested & less ? is_less | is_equal : is_equal;
    return holds & greater ? ~truth : truth;
}

template <class Fields>
Ref compare_floats(Lifter& l, const Fields& in) {
    const Ref x = l.float32(in.a);
    return l.b.fcmp(in.relation, x, l.float32(in.b), float_flags(in.denormals));
}

template <class Fields>
Ref compare_doubles(Lifter& l, const Fields& in) {
    const Ref x = l.float64(in.a);
    return l.b.fcmp(in.relation, x, l.float64(in.b));
}

// The first variable and how many there are.
std::pair<uint32_t, uint32_t> predicates_or_flags(bool of_flags) {
    return {of_flags ? variable::zero_flag : variable::first_predicate, of_flags ? 4 : 7};
}

}  // namespace

void lift(Lifter& l, const op::ISETP& in) { set_predicates(l, in, compare_integers(l, in)); }

void lift(Lifter& l, const op::ISET& in) { set_mask(l, in, compare_integers(l, in)); }

void lift(Lifter& l, const op::ICMP& in) {
    const Ref truth = l.bits(in.c).compare(in.relation | (in.is_signed ? uint32_t{is_signed} : 0), 0);
    const Ref x = l.bits(in.a);
    l.set(in.to.reg, truth.select(x, l.bits(in.b)));
}

void lift(Lifter& l, const op::FSETP& in) { set_predicates(l, in, compare_floats(l, in)); }

void lift(Lifter& l, const op::FSET& in) { set_mask(l, in, compare_floats(l, in)); }

void lift(Lifter& l, const op::FCMP& in) {
    const Ref truth = l.b.fcmp(in.relation, l.bits(in.c), l.zero, float_flags(in.denormals));
    const Ref x = l.bits(in.a);
    l.set(in.to.reg, truth.select(x, l.bits(in.b)));
}

void lift(Lifter& l, const op::DSETP& in) { set_predicates(l, in, compare_doubles(l, in)); }

void lift(Lifter& l, const op::DSET& in) { set_mask(l, in, compare_doubles(l, in)); }

void lift(Lifter& l, const op::PSETP& in) {
    // The second result negates only the first operand.
    const Ref first = l.get(in.a);
    const Ref second = l.get(in.b);
    const Ref other = l.get(in.other);
    l.set_predicate(in.to_opposite, combined(combined(~first, second, in.operation), other, in.join));
    l.set_predicate(in.to, combined(combined(first, second, in.operation), other, in.join));
}

void lift(Lifter& l, const op::PSET& in) {
    const Ref first = l.get(in.a);
    set_mask(l, in, combined(first, l.get(in.b), in.operation));
}

void lift(Lifter& l, const op::CSETP& in) { set_predicates(l, in, l.test_flags(in.test)); }

void lift(Lifter& l, const op::CSET& in) { set_mask(l, in, l.test_flags(in.test)); }

void lift(Lifter& l, const op::P2R& in) {
    const auto [first, count] = predicates_or_flags(in.of_flags);
    const Ref mask = (l.bits(in.mask) & 0xff) << in.first_bit;
    Ref all = l.zero;
    for (uint32_t i = 0; i < count; ++i) all = all | l.flag(first + i).select(1U << (in.first_bit + i), 0);
    const Ref base = l.bits(in.base);
    const Ref kept = base & ~mask;
    l.set(in.to.reg, kept | (all & mask));
}

void lift(Lifter& l, const op::R2P& in) {
    const auto [first, count] = predicates_or_flags(in.of_flags);
    const Ref source = l.bits(in.a);
    const Ref mask = l.bits(in.mask);
    for (uint32_t i = 0; i < count; ++i) {
        const Ref wanted = (mask & 1U << i).ne(0);
        const Ref value = (source & 1U << (in.first_bit + i)).ne(0);
        l.b.write(first + i, wanted.select(value, l.flag(first + i)));
    }
}

}  // namespace dragoman::maxwell
