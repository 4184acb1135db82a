// The front end for NVIDIA Maxwell: DKSH files, cubins and bare code.
#pragma once

#include "base/listing.hpp"
#include "ir/front_end.hpp"
#include "state/source.hpp"

namespace dragoman::maxwell {

std::vector<Listing> disassemble(const Source& source);
void lift(const Source& source, const ir::EntryPointSink& sink);

}  // namespace dragoman::maxwell
