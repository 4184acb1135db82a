// What is left of I, J and their like once interpolation has been turned into the host's.
#pragma once

#include "gcn/lift/guest.hpp"

namespace dragoman::gcn {

// Refuses code that computes with one that the host cannot give. A select is let through: that is what a write under
// EXEC makes of a register that is used again.
void refuse_computing_with_barycentrics(Builder& b, const Host& host);

// Takes the last of our operations, Guest::barycentric and Guest::partial, out of the program.
void lower_barycentrics(Builder& b, const Host& host);

}  // namespace dragoman::gcn
