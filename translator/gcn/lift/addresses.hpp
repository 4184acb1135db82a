// Memory by 64-bit address. The high word says which memory it is: see `aperture`.
#pragma once

#include "gcn/lift/tables.hpp"

namespace dragoman::gcn {

// For a Target that has no entry.
Words access_address(Tables& tables, const Target& target, Pair address, Access how, const Words& data = {});

// Reads the module's own bytes, within a range of them if that is given.
Words access_code(Tables& tables, Ref offset, Access how, std::optional<Module::Range> range = {});

}  // namespace dragoman::gcn
