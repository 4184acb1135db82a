// The bytes and halves of a register, which the PS4 Pro's instructions read and write on their own.
#pragma once

#include "gcn/lift/register_file.hpp"

namespace dragoman::gcn {

// The low (0) or high (1) half in the low bits of a word. The bits above it are not defined.
Ref half_of(Ref word, unsigned index);
// A word of the low bits of two.
Ref join_halves(Ref low, Ref high);
Ref with_half(Ref word, unsigned index, Ref half);

// Extended to a word.
Ref part_of(Ref word, SdwaFields::Part part, bool is_signed);
// With `extends_sign`, the bits above the part are the value's sign, and those below it zeros.
Ref with_part(Ref word, SdwaFields::Part part, Ref value, bool extends_sign);

// Of a half float's bits: a zero of the same sign for a denormal.
Ref flush_half(Ref bits);

}  // namespace dragoman::gcn
