// The front end for Direct3D 12 shaders.
#pragma once

#include <vector>

#include "base/listing.hpp"
#include "state/source.hpp"

namespace dragoman::ir {
class Sink;
}

namespace dragoman::dxil {

std::vector<Listing> disassemble(const Source& source);
void lift(const Source& source, ir::Sink& sink);

}  // namespace dragoman::dxil
