// Our own operations in the IR. They stand for what can only be translated once its operands or its users are known.
#pragma once

#include "gcn/lift/register_file.hpp"

namespace dragoman::gcn {

// With their operands and, after a semicolon, their detail.
enum class Guest : uint8_t {
    undescribed,   // a word of a descriptor that has no `words`: its table, its offset; which word
    barycentric,   // ; the bit of SPI_PS_INPUT_ENA that it is for, times 4, plus its component
    partial,       // what v_interp_p1_f32 gives: I; the attribute, times 4, plus the channel
    interpolated,  // what v_interp_p2_f32 gives: the partial sum, J; the same
    flat,          // P0, an attribute at the first vertex: ; the same
    slope,         // P10 or P20: ; the same, plus 128 for P20
    quad,          // a value from within the quad: the value; the lane for each lane, in two bits
    cube,          // x, y, z; the opcode's two low bits
    halves,        // two floats, packed toward zero
    copy_data,     // what a copy shader has from its user SGPRs, which serves only to reach its ring
    // These are a GuestRead or a GuestEffect.
    lds,      // a word of LDS outside a compute shader: its address, [the value to store]
    capture,  // a copy shader's store: its address, the value
};

inline Ref guest_value(Builder& b, Guest kind, std::initializer_list<Value> operands, uint32_t detail = 0) {
    return b.emit(Op::GuestValue, Type::b32, operands, static_cast<uint32_t>(kind) | detail << 8);
}

// For taking a value apart.
inline const ir::Inst& inst_of(Ref value) { return value.builder->program[value]; }
inline Ref arg(Ref value, size_t index) { return value.builder->ref(value.builder->program.operand(value, index)); }
inline bool is(Ref value, Op op) { return inst_of(value).op == op; }
inline Guest kind_of(const ir::Inst& inst) { return static_cast<Guest>(inst.imm & 0xff); }
inline bool is(const ir::Inst& inst, Guest kind) { return inst.op == Op::GuestValue && kind_of(inst) == kind; }
inline bool is(Ref value, Guest kind) { return is(inst_of(value), kind); }
inline uint32_t detail(Ref value) { return inst_of(value).imm >> 8; }

}  // namespace dragoman::gcn
