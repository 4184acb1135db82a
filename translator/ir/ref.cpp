#include "ir/builder.hpp"

namespace dragoman::ir {

void CheckedBuilder::missing() { fail("internal: an operand is missing"); }

Ref Ref::operator~() const { return builder->emit(Op::Not, type(), {*this}); }

Ref Ref::operator-() const { return builder->constant(type(), 0) - *this; }

Ref Ref::field(Operand first, Operand count, bool is_signed) const {
    return builder->emit(is_signed ? Op::SField : Op::UField, Type::b32,
                         {*this, builder->operand(first, Type::b32), builder->operand(count, Type::b32)});
}

Ref Ref::insert(Operand field, Operand first, Operand count) const {
    return builder->emit(Op::Insert, Type::b32,
                         {*this, builder->operand(field, Type::b32), builder->operand(first, Type::b32),
                          builder->operand(count, Type::b32)});
}

Ref Ref::resize(Type to, bool is_signed) const {
    if (to == type()) return *this;
    if (to == Type::b1) return (*this & 1).ne(0);
    if (type() == Type::b1) return select(builder->constant(to, is_signed ? ~uint64_t{0} : 1), 0);
    return builder->emit(is_signed && width(to) > width(type()) ? Op::SignExtend : Op::ZeroExtend, to, {*this});
}

Ref Ref::operator[](unsigned index) const {
    return components(type()) == 1 ? *this : builder->emit(Op::Extract, scalar_of(type()), {*this}, index);
}

Ref Ref::half(unsigned index) const {
    return builder->emit(Op::Unpack, vector_of(type() == Type::b64 ? Type::b32 : Type::b16, 2), {*this})[index];
}

}  // namespace dragoman::ir
