// The front end for AMD's GFX7: PS4 shaders, HSA kernels, and bare code in an envelope.
#pragma once

#include "base/listing.hpp"
#include "ir/front_end.hpp"
#include "state/guest_code.hpp"
#include "state/source.hpp"

namespace dragoman::gcn {

std::vector<Listing> disassemble(const Source& source);
void lift(const Source& source, const ir::EntryPointSink& sink);

CodePart gather_code(const ReadMemory& read, uint64_t address);

}  // namespace dragoman::gcn
