// Which floats must have the guest's very bits.
#pragma once

#include <vector>

#include "ir/program.hpp"

namespace dragoman::floats {

// What becomes of a value: a set of these. It is empty for a dead one, unless that is float arithmetic.
using Demand = uint16_t;  // a store of a byte may alias anything, which would slow the walk
namespace demand {
// It goes on as a float to a colour, a varying, a position or a texture coordinate, which hide its last bit.
inline constexpr Demand colour = 1;
// It goes on as an integer, but only to such a float. That is so for the cell of a noise function, or a texel's place.
inline constexpr Demand number = 2;
// Its bits are packed, index memory or travel in a varying. The conditions that choose it count as for a colour.
inline constexpr Demand bits = 4;
// It is kept in a buffer or an integer image, or decides what is.
inline constexpr Demand data = 8;
}  // namespace demand

// Of a float. One that is taken for a number is being read bit by bit.
inline bool is_exact(Demand wanted) { return wanted > demand::colour; }

// By value.
std::vector<Demand> find_demands(const ir::Program& program);

// A position has to come out the same in every shader that computes it in the same way, whatever else each does with
// the values on the way. So it gets inexact copies of those that are exact.
void separate_position(ir::Program& program, std::vector<Demand>& demands, bool host_fuses);

}  // namespace dragoman::floats
