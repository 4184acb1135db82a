#include "gcn/lift/sub_dwords.hpp"

#include "gcn/lift/guest.hpp"

namespace dragoman::gcn {

// Looks through what join_halves() makes. So a half does not depend on what lies in the other one, which may be
// something that code cannot compute with, such as I or J.
Ref half_of(Ref word, unsigned index) {
    if (is(word, Op::Undef)) return word.builder->u32(0);
    if (is(word, Op::Insert) && arg(word, 2).constant() == 16 && arg(word, 3).constant() == 16) return arg(word, index);
    return index ? word >> 16 : word;
}

Ref join_halves(Ref low, Ref high) { return low.insert(high, 16, 16); }

Ref with_half(Ref word, unsigned index, Ref half) {
    const Ref other = half_of(word, 1 - index);
    return index ? join_halves(other, half) : join_halves(half, other);
}

Ref part_of(Ref word, SdwaFields::Part part, bool is_signed) {
    if (part.count() == 32) return word;
    return half_of(word, part.first() / 16).field(part.first() % 16, part.count(), is_signed);
}

Ref with_part(Ref word, SdwaFields::Part part, Ref value, bool extends_sign) {
    if (part.count() == 32) return value;
    if (extends_sign) return value.field(0, part.count(), true) << part.first();
    const unsigned index = part.first() / 16;
    return with_half(word, index,
                     part.count() == 16 ? value : half_of(word, index).insert(value, part.first() % 16, 8));
}

Ref flush_half(Ref bits) {
    const Ref sign = bits & 0x8000;
    return (bits & 0x7c00).eq(0).select(sign, bits);
}

}  // namespace dragoman::gcn
