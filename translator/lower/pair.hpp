// 64-bit integers in two words, as GCN's registers hold them. They need no 64-bit type on the host.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::ir {

struct Pair {
    Ref low;
    Ref high;

    Ref is_not_zero() const { return (low | high).ne(0); }
    Ref packed() const { return low.builder->pack(low, high); }
};

// The low five bits.
inline Ref shift_count(Ref x) { return x.builder->program[x].nonzero_bits < 32 ? x : x & 31; }

struct Sum {
    Ref value;
    Ref carry;
};

Sum add_carrying(Ref x, Ref y, Ref carry);
Sum subtract_borrowing(Ref x, Ref y, Ref borrow);

Pair add(Pair x, Pair y);
Pair select(Ref condition, Pair x, Pair y);
// By the count's low six bits.
Pair shift_left(Pair x, Ref count);
Pair shift_right(Pair x, Ref count, bool is_signed);
// The low word of a right shift by 0 to 31.
Ref funnel(Ref high, Ref low, Ref count);
// All ones if no bit is set.
Ref lowest_bit(Pair x);
Ref count_bits(Pair x);
Ref compare(uint32_t relation, Pair x, Pair y);

}  // namespace dragoman::ir
