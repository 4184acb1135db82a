// The bits that a 32-bit result may have set. Private to this room.
#pragma once

#include <algorithm>
#include <bit>

#include "ir/program.hpp"

namespace dragoman::ir {

inline uint32_t up_to(uint64_t most) {
    return static_cast<uint32_t>(low_mask(static_cast<unsigned>(std::bit_width(most))));
}

// The lowest bit that is set, and all above it.
inline uint32_t from_lowest(uint32_t bits) { return bits | (0 - bits); }

inline uint32_t possible_component(const Program& program, uint32_t varying, uint32_t component) {
    const auto& size = program.modes.workgroup_size;
    switch (program.varyings[varying].builtin) {
        case Builtin::LocalInvocationId: return size[0] && component < 3 ? up_to(size[component] - 1) : 0x7ff;
        case Builtin::LocalInvocationIndex: return size[0] ? up_to(uint64_t{size[0]} * size[1] * size[2] - 1) : 0x7ff;
        case Builtin::SubgroupLocalInvocationId: return 0x7f;
        default: return ~0U;
    }
}

template <Op op>
uint32_t nonzero_bits_of(const Program& program, Head head, Value x, Value y, Value z) {
    const Inst& first = program[x];
    const uint32_t a = first.nonzero_bits;
    const uint32_t b = program[y].nonzero_bits;
    const bool by_constant = program.is(y, Op::Const) && b < 32;
    switch (op) {
        case Op::And: return a & b;
        case Op::Or:
        case Op::Xor:
        case Op::UMax:
        case Op::SMin:
        case Op::SMax: return a | b;
        case Op::UMin: return up_to(std::min(a, b)) & (a | b);
        case Op::Select: return b | program[z].nonzero_bits;
        case Op::IAdd: return a & b ? up_to(uint64_t{a} + b) & from_lowest(a | b) : a | b;
        // A constant less what cannot be greater does not wrap.
        case Op::ISub: return (first.op == Op::Const && b <= a ? up_to(a) : ~0U) & from_lowest(a | b);
        case Op::IMul: return up_to(uint64_t{a} * b) & from_lowest((a & (0 - a)) * (b & (0 - b)));
        case Op::Shl: return by_constant ? a << b : from_lowest(a);
        case Op::Shr: return by_constant ? a >> b : up_to(a);
        case Op::UField:
            return (by_constant ? a >> b : ~0U) &
                   static_cast<uint32_t>(low_mask(std::min(program[z].nonzero_bits, 32U)));
        case Op::BitCount: return 63;
        case Op::ToHalf: return 0xffff;
        case Op::ZeroExtend: return first.type == Type::b16 ? 0xffff : ~0U;
        case Op::LaneId: return program.modes.wave_size ? program.modes.wave_size - 1 : 0x7f;
        case Op::LoadInput: return possible_component(program, head.imm, 0);
        case Op::Extract: return first.op == Op::LoadInput ? possible_component(program, first.imm, head.imm) : ~0U;
        default: return ~0U;
    }
}

}  // namespace dragoman::ir
