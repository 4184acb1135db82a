// The `dx.op` operations of shader models 6.0 to 6.9.
#pragma once

#include <span>
#include <string_view>

#include "dxil/decoder/module.hpp"

namespace dragoman::dxil {

enum class Opcode : uint16_t {
#define OPERATION(number, name, operands, family, stages) name = (number),
#include "dxil/decoder/operations.inc"
#undef OPERATION
};

enum class Family : uint8_t {
    floating,
    integer,
    handle,
    buffer,
    texture,
    signature,
    stage,
    wave,
    ray_query,
    ray_tracing,
    // Refused.
    temporary,
    feedback,
    work_graph,
    hit_object
};

struct Operation {
    std::string_view name;  // empty for a number that is not assigned
    Opcode opcode{};
    uint8_t operands = 0;
    Family family{};
    uint16_t stages = 0;  // a bit for each ShaderKind

    bool needs_quads() const;
};

// By number.
std::span<const Operation> operations();
// The one that a call to a `dx.op` function asks for, or null.
const Operation* operation_of(const Module& module, const Instruction& call);
// Why a family is not translated; empty if it is.
std::string_view refusal(Family family);

}  // namespace dragoman::dxil
