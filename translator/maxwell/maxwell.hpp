// The front end for NVIDIA Maxwell: DKSH, NVN and BNSH files, cubins and bare code.
#pragma once

#include "base/listing.hpp"
#include "ir/front_end.hpp"
#include "state/guest_code.hpp"
#include "state/source.hpp"

namespace dragoman::maxwell {

std::vector<Listing> disassemble(const Source& source);
void lift(const Source& source, const ir::EntryPointSink& sink);

// `region` is where absolute branches count from.
GatheredCode gather_code(const ReadMemory& read, uint64_t address, uint64_t region, bool has_header);

}  // namespace dragoman::maxwell
