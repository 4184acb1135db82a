// What is left of I, J and their like once interpolation has been turned into the host's.
#pragma once

#include "gcn/lift/guest.hpp"

namespace dragoman::gcn {

// For code that does so on purpose, with what the host cannot give. A choice between one and another kind of value is
// what masked writes make of a register that is used again, and is let through.
void refuse_computing_with_barycentrics(Builder& b, const Host& host);

// Takes the last of our operations, Guest::barycentric and Guest::partial, out of the program.
void lower_barycentrics(Builder& b, const Host& host);

}  // namespace dragoman::gcn
