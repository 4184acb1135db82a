// What `dragoman info` says of a DXIL shader alone.
#pragma once

#include <nlohmann/json.hpp>

#include "base/reflection.hpp"

namespace dragoman::cli {

// The members `semantics`, `root_layout` and `local_root_layout`, of which those that it has.
nlohmann::ordered_json describe_direct3d(const Direct3D& direct3d);

}  // namespace dragoman::cli
