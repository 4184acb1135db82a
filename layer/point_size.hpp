// Keeps the size of the application's own points at 1.
//
// Without shaderTessellationAndGeometryPointSize, the points of a geometry or tessellation stage have the size 1.
// Guests need that feature, and with it the size is undefined unless the stage writes one. So where we turned it on,
// and such a stage of the application's draws points, it is made to write 1.
#pragma once

#include "own_code.hpp"

namespace dragoman {

// The whole module, in which the stage writes that size. Empty if it needs no change.
std::vector<uint32_t> with_point_size(const OwnStage& own);

}  // namespace dragoman
