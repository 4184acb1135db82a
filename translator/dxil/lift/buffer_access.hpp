// A run of numbers in a constant, raw or structured buffer.
#pragma once

#include "dxil/lift/lifter.hpp"

namespace dragoman::dxil {

class BufferAccess {
public:
    using Four = std::array<ir::Value, 4>;

    BufferAccess(Lifter& l, const Memory& memory, Ref offset) : l_(l), memory_(memory), offset_(offset) {}
    // Of a constant buffer, which starts at a multiple of 256 bytes.
    static BufferAccess row(Lifter& l, const Memory& memory, Ref index) {
        BufferAccess access(l, memory, index << 4);
        if (memory.kind == ir::ResourceKind::global) access.vector_flags_ = ir::flag::aligned;
        return access;
    }
    // Of a raw or structured buffer, whose index and offset are two operands in a row.
    static BufferAccess untyped(Lifter& l, const Slot& handle, Use use, size_t first);

    // `index` counts numbers of that type.
    Ref load(const Type& type, uint32_t index);
    // Of the four numbers from `first` on, a load takes those that the mask names, and a store those that are present.
    Four load(const Type& type, uint32_t first, uint32_t mask);
    void store(const Type& type, uint32_t first, const Four& values);
    Ref atomic(ir::AtomicOp op, Ref value, ir::Value comparand);

private:
    unsigned size_of(const Type& type) const;
    unsigned vector_length(const Type& type, uint32_t first, uint32_t mask) const;
    Ref address(uint32_t byte);
    Ref position(uint32_t byte, unsigned size);
    Ref load_word(uint32_t byte);
    void store_at(uint32_t byte, Ref value);

    Lifter& l_;
    Memory memory_;
    Ref offset_;
    uint32_t fixed_offset_ = 0;  // at a device address, where it is added last and so becomes part of the instruction
    Ref element_;                // of a structured buffer whose stride is whole words; the offset is then within it
    uint32_t words_each_ = 0;
    ir::Flags vector_flags_ = 0;
};

}  // namespace dragoman::dxil
