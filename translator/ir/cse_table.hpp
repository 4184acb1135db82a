// Finds instructions by what they compute.
#pragma once

#include <bit>

#include "base/pod_vector.hpp"
#include "ir/inst.hpp"

namespace dragoman::ir {

// An instruction's identity but for its operands. It is passed in one register.
struct Head {
    Op op;
    Type type;
    Flags flags = 0;
    uint32_t imm = 0;

    static Head of(const Inst& inst) { return {inst.op, inst.type, inst.flags, inst.imm}; }
    void write(Inst& inst, uint8_t epoch) const {
        inst.op = op;
        inst.type = type;
        inst.flags = flags;
        inst.imm = imm;
        inst.epoch = epoch;
    }
    uint64_t bits() const {
        return static_cast<uint64_t>(op) | static_cast<uint64_t>(type) << 8 | uint64_t{flags} << 16 |
               uint64_t{imm} << 32;
    }
    bool operator==(const Head&) const = default;
};

// Open addressing. A slot may name an instruction that has changed since; it then matches nothing, and goes when the
// table grows.
class CseTable {
public:
    // The first two operands count the same in either order.
    static uint64_t hash(Head head, Value x, Value y, Value z) {
        constexpr uint64_t bias = 0x2545f491;
        return ((x.id + bias) * (y.id + bias) + head.bits() + (uint64_t{z.id} << 20)) * odd;
    }
    static uint64_t hash(Head head, std::span<const Value> many) {
        uint64_t result = head.bits();
        for (const Value arg : many) result = (result + arg.id) * odd;
        return result;
    }

    // The slot of the value for which `is_it` holds, or else an empty one. Call added() after filling that.
    template <class Test>
    [[gnu::always_inline]] Value& find(uint64_t hash, Test is_it) {
        for (size_t at = hash >> shift_;; ++at) {
            Value& slot = slots_[at & mask_];
            if (!slot || is_it(slot)) return slot;
        }
    }
    void added(const Program& program) {
        if (--room_ == 0) [[unlikely]]
            reserve(program, 2 * slots_.size());
    }
    // For that many values in all. It comes before any find().
    void reserve(const Program& program, size_t values);

private:
    static constexpr uint64_t odd = 0x9e3779b97f4a7c15;

    PodVector<Value> slots_;
    size_t mask_ = 0;
    unsigned shift_ = 0;
    size_t room_ = 0;
};

}  // namespace dragoman::ir
