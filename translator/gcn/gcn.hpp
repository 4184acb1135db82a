// The front end for AMD's GFX7: PS4 shaders, HSA kernels, and bare code in an envelope.
#pragma once

#include "base/listing.hpp"
#include "state/source.hpp"

namespace dragoman::ir {
class Sink;
}

namespace dragoman::gcn {

std::vector<Listing> disassemble(const Source& source);
void lift(const Source& source, ir::Sink& sink);

}  // namespace dragoman::gcn
