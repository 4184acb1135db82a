// What operations across lanes are made of.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::ir {

// The two parts of a reduction's immediate.
inline Combine combine_of(const Inst& inst) { return static_cast<Combine>(inst.imm & 0xff); }
inline Scan scan_of(const Inst& inst) { return static_cast<Scan>(inst.imm >> 8); }
// The operand that leaves a reduction's result as it is.
Ref neutral(Builder& b, Combine combine, Type type, bool is_float);
// One step of it.
Ref combined(Combine combine, Ref x, Ref y, bool is_float);

// The number of the first of `lanes` lanes in a ballot; all ones for none.
Ref lowest_lane(Ref ballot, uint32_t lanes);

// This lane's number in a wave of 64, in the program's ExecForm.
Ref wave_lane(Builder& b);

// Of a workgroup; 0 if specialization constants give it.
inline uint32_t thread_count(const Modes& modes) {
    return modes.workgroup_size[0] * modes.workgroup_size[1] * modes.workgroup_size[2];
}

// A component of LocalInvocationId, from LocalInvocationIndex. The workgroup's size must be known.
inline uint32_t local_id(const Modes& modes, uint32_t thread, uint32_t axis) {
    const auto& size = modes.workgroup_size;
    return thread / std::array{1U, size[0], size[0] * size[1]}[axis] % size[axis];
}

// Whether its outcome depends on which lanes run it together.
inline bool crosses_lanes(const Inst& inst) {
    return inst.effect() == Effect::lanes || (inst.op == Op::Barrier && inst.imm & wave_only);
}

}  // namespace dragoman::ir
