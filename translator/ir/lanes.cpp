#include "ir/lanes.hpp"

#include <limits>

namespace dragoman::ir {

Ref neutral(Builder& b, Combine combine, Type type, bool is_real) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const unsigned bits = width(type);
    switch (combine) {
        case Combine::multiply: return is_real ? b.real(type, 1) : b.constant(type, 1);
        case Combine::umin: return is_real ? b.real(type, infinity) : b.constant(type, low_mask(bits));
        case Combine::umax: return is_real ? b.real(type, -infinity) : b.constant(type, 0);
        case Combine::smin: return b.constant(type, low_mask(bits - 1));
        case Combine::smax: return b.constant(type, uint64_t{1} << (bits - 1));
        default: return b.constant(type, combine == Combine::bit_and ? low_mask(bits) : 0);
    }
}

}  // namespace dragoman::ir
