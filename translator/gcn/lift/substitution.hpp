// An attribute is affine in I and J. So what the code does to both alike can be done to the attribute instead, as long
// as the weights of the points add up to 1; a difference of points has the weight 0:
//
//     at (c ? I1 : I2 + k * ddx(I2), and the same of J)   ->   c ? a1 : a2 + k * ddx(a2)
#pragma once

#include <functional>

#include "gcn/lift/guest.hpp"

namespace dragoman::gcn {

struct Qualifier {
    ir::Interpolation interpolation;
    ir::Sampling sampling = ir::Sampling::centre;

    bool operator==(const Qualifier&) const = default;
};

// Whether I and J are such a sum of the hardware's pairs. `note` is shown the qualifier of each. Nothing is built.
bool can_substitute(Ref i, Ref j, const std::function<void(Qualifier)>& note);
// The attribute at I and J, from `input`, which gives it with a qualifier. None if they are no such sum.
Ref substitute(Ref i, Ref j, const std::function<Ref(Qualifier)>& input);

}  // namespace dragoman::gcn
