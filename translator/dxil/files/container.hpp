// The DXBC container around a program.
#pragma once

#include "base/bytes.hpp"

namespace dragoman::dxil {

enum class ShaderKind : uint8_t {
    pixel,
    vertex,
    geometry,
    hull,
    domain,
    compute,
    library,
    ray_generation,
    intersection,
    any_hit,
    closest_hit,
    miss,
    callable,
    mesh,
    amplification,
    node
};

ShaderKind shader_kind(uint32_t number);

struct Container {
    Bytes bitcode;
    ShaderKind kind{};
    uint32_t minor = 0;  // of shader model 6
    bool loads_any_format = false;
};

Container read_container(Bytes blob);

}  // namespace dragoman::dxil
