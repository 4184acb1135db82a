// The front end for Direct3D 12 shaders.
#pragma once

#include <vector>

#include "base/listing.hpp"
#include "ir/front_end.hpp"
#include "state/source.hpp"

namespace dragoman::dxil {

std::vector<Listing> disassemble(const Source& source);
void lift(const Source& source, const ir::EntryPointSink& sink);

}  // namespace dragoman::dxil
