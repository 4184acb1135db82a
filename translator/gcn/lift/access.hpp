// Loads, stores and atomics on any kind of memory, with the guest's range checks.
#pragma once

#include "gcn/lift/guest.hpp"

namespace dragoman::gcn {

using Words = std::array<Ref, 4>;

struct Access {
    Action action;
    uint8_t bytes;
    bool coherent = false;
    bool unaligned = false;

    uint32_t words() const { return (bytes + 3U) / 4; }
    // The value, and then the comparand.
    uint32_t data_words() const { return !writes_memory(action) ? 0 : words() * (has_comparand(action) ? 2 : 1); }
};

// What lies at or past `limit`, if there is one, reads as 0 and is not written. Both count from `base`.
Words access(Ref memory, Ref offset, Ref limit, Access how, const Words& data = {}, Ref base = {});
Words access_if(Ref inside, Ref memory, Ref offset, Access how, const Words& data);

// Of the range that a storage buffer is bound to.
inline Ref bound_bytes(Ref memory) { return memory.builder->emit(Op::BufferWords, Type::b32, {memory}) << 2; }

ir::AtomicOp atomic_op(Action action);

inline ir::Results results_of(const Words& words) { return {{words[0], words[1], words[2], words[3]}}; }
inline Words words_from(std::span<const Ref> operands) { return {operands[0], operands[1], operands[2], operands[3]}; }

}  // namespace dragoman::gcn
