#include "ir/cse_table.hpp"

#include <cstring>

#include "ir/program.hpp"

namespace dragoman::ir {

void CseTable::reserve(const Program& program, size_t values) {
    const size_t size = std::bit_ceil(values + values / 2);
    if (size <= slots_.size()) return;
    const PodVector<Value> old = std::exchange(slots_, PodVector<Value>(size));
    mask_ = size - 1;
    shift_ = static_cast<unsigned>(std::countl_zero(mask_));
    std::memset(static_cast<void*>(slots_.data()), 0, size * sizeof(Value));
    room_ = size / 4 * 3;
    for (const Value value : old) {
        if (!value || program.is(value, Op::Alias)) continue;
        const Inst& inst = program[value];
        const uint64_t place = inst.count <= 3 ? hash(Head::of(inst), inst.args[0], inst.args[1], inst.args[2])
                                               : hash(Head::of(inst), program.operands(inst));
        find(place, [](Value) { return false; }) = value;
        --room_;
    }
}

}  // namespace dragoman::ir
