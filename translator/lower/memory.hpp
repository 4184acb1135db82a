// Memory of every kind, addressed in bytes. `memory` is a Descriptor. An offset has 32 bits, in global memory 64.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::ir {

// One, two or four bytes, zero-extended to 32 bits. The offset's bits below the size are ignored.
// Constant data reads as zero past its end.
Ref load(Builder& b, Value memory, Ref offset, unsigned size = 4, Flags flags = 0);
void store(Builder& b, Value memory, Ref offset, Ref value, unsigned size = 4, Flags flags = 0);

// Consecutive words.
void load_words(Builder& b, Value memory, Ref offset, std::span<Ref> words, Flags flags = 0);
void store_words(Builder& b, Value memory, Ref offset, std::span<const Ref> words, Flags flags = 0);

// One byte, two, or whole words at any offset, for more instructions.
void load_unaligned(Builder& b, Value memory, Ref offset, unsigned size, std::span<Ref> words, Flags flags = 0);
void store_unaligned(Builder& b, Value memory, Ref offset, unsigned size, std::span<const Ref> words, Flags flags = 0);

// On 32 or 64 bits, as wide as the value. Gives the old contents.
Ref atomic(Builder& b, Value memory, Ref offset, AtomicOp op, Ref value, Value comparand = {}, Flags flags = 0);

// The type of what a load, a store or an atomic operation moves.
inline Type element_type(const Program& program, const Inst& access) {
    return access.op == Op::Store ? program[program.operands(access)[2]].type : access.type;
}
// What an atomic operation leaves in memory.
Ref combine(Builder& b, AtomicOp op, Ref old, Ref value, Value comparand, Flags flags);

// The resource for a block of that many bytes, and the offset of one of its bytes for load().
Resource block_resource(const BlockPlace& place, uint32_t bytes);
inline Ref in_block(const BlockPlace& place, Ref offset) {
    return place.set == BlockPlace::pushed ? offset : offset + place.offset;
}

// How far the guest's address lies past the start of the bound range.
Ref misalignment(Builder& b, const GuestResource& buffer, uint32_t count, Ref element, uint32_t alignment);

}  // namespace dragoman::ir
