// What the instructions on memory and on images have in common.
#pragma once

#include "maxwell/lift/lifter.hpp"

namespace dragoman::maxwell {

struct Atomic {
    ir::AtomicOp op;
    bool is_wide;
    Flags flags = 0;
};
// The type is not one that leaves its sign to an image.
Atomic atomic_of(const Builder& b, AtomicName name, AtomicType type);

// The value and, for a swap, the comparand.
std::array<Ref, 2> atomic_operands(Lifter& l, AtomicName name, AtomicType type, AtomicOperands first);

inline ir::Results words_of(Ref value) {
    return value.type() == Type::b64 ? ir::Results{{value.half(0), value.half(1)}} : ir::Results{{value}};
}

// Writes what a load or an atomic gave.
void set_loaded(Lifter& l, Dest to, Size size, const ir::Results& words);
ir::Results results_of(const ir::RawAccess& access, uint32_t count);

inline Size size_of(AtomicType type) { return {is_wide(type) ? 8U : 4U}; }

}  // namespace dragoman::maxwell
