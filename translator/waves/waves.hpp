// The steps that put a guest's waves onto a host's subgroups. passes::fit_lanes() chooses among them.
#pragma once

#include "lower/lanes.hpp"

namespace dragoman::waves {

inline bool reads_builtin(const ir::Program& program, ir::Value value, ir::Builtin which) {
    return program.is(value, ir::Op::LoadInput) && program.varyings[program[value].imm].builtin == which;
}

// Makes the workgroup one row, as modes.row says, and works the guest's thread numbers out from places in it. With
// `by_subgroup`, each subgroup is to run one whole wave.
void lay_out(ir::Builder& b, bool by_subgroup);

// In a workgroup whose subgroups each run a whole wave: whether a lane has one of the guest's threads.
ir::Ref has_thread(ir::Builder& b, ir::Ref lane);

// Turns branches into masks, so that all lanes take the same way. A Builder made before must start with a rewrite.
void mask_flow(ir::Program& program);

// Lets each invocation run several lanes, so that `lanes` invocations make a wave. Its operations across lanes are
// then those of a wave that wide. All of a wave's lanes must take the same way.
void widen(ir::Program& program, uint32_t lanes);

// These turn the operations across a wave into the host's.
void use_subgroup(ir::Builder& b);
void split_subgroup(ir::Builder& b, uint32_t largest_subgroup);
void use_quad(ir::Builder& b);
void use_invocation(ir::Builder& b);
// For a workgroup in which no lane looks further than its stretch of `lanes`, which is a subgroup.
void use_stretches(ir::Builder& b, uint32_t lanes);

// These stand in for the host's operations on quads, and come after the above. The first is for a fragment shader
// without any subgroup operation, in which a quad's lanes must all take the same way.
void quads_by_derivatives(ir::Builder& b);
void quads_by_shuffles(ir::Builder& b);

// Works SubgroupSize out from how the workgroup has been cut into subgroups.
void measure_subgroup(ir::Builder& b);

}  // namespace dragoman::waves
