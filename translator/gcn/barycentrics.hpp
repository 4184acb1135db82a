// What is left of I, J and their like once interpolation has been turned into the host's.
#pragma once

#include "gcn/lifter.hpp"

namespace dragoman::gcn {

// Takes the last placeholders, Guest::barycentric and Guest::partial, out of the program.
void lower_barycentrics(Lifter& l);

}  // namespace dragoman::gcn
