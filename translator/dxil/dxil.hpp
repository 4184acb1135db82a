// The front end for Direct3D 12 shaders.
#pragma once

#include <vector>

#include "base/listing.hpp"
#include "ir/front_end.hpp"
#include "state/source.hpp"

namespace dragoman::dxil {

std::vector<Listing> disassemble(const Source& source);
void lift(const Source& source, const ir::EntryPointSink& sink);

// The part RTS0 of a container. Anything that is no container is taken for that part.
Bytes find_root_signature(Bytes blob);
RootLayout lay_out_root_signature(Bytes serialized, GuestState& state, const Host& host);

}  // namespace dragoman::dxil
