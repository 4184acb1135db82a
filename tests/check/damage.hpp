// Modules for trying the linear checker, and ways to damage them.
#pragma once

#include <random>
#include <vector>

#include "base/bytes.hpp"

namespace dragoman::test {

using Spirv = std::vector<uint32_t>;

// What hosts that differ much make of a guest's file, as far as they can translate it.
std::vector<Spirv> modules_for_many_hosts(Bytes blob);

// Makes one to three small changes, of kinds that often leave a module nearly valid. Some bring in words of `donor`.
Spirv damaged(const Spirv& module, const Spirv& donor, std::mt19937& random);

}  // namespace dragoman::test
