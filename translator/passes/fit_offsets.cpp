// Guests have texel offsets of up to six bits, and hosts may have four. Drivers clamp or wrap what passes their limit.
#include <algorithm>

#include "lower/images.hpp"
#include "passes/passes.hpp"

namespace dragoman::passes {

using namespace ir;

void fit_offsets(Builder& b, const Host& host) {
    Program& program = b.program;
    const auto has_large_offset = [&](const Inst& inst) {
        const Value offset = program.resolve(program.operands(inst)[image_operand::offset]);
        if (!offset) return false;
        const bool gathers = inst.op == Op::Gather;
        const int64_t least = host.limits[gathers ? Limit::minTexelGatherOffset : Limit::minTexelOffset];
        const int64_t most = host.limits[gathers ? Limit::maxTexelGatherOffset : Limit::maxTexelOffset];
        const auto is_within = [&](Value part) {
            const auto bits = program.constant(program.resolve(part));
            if (bits) return sign_extend(*bits, 32) >= least && sign_extend(*bits, 32) <= most;
            return gathers && host.has(Feature::shaderImageGatherExtended) && least <= -32 && most >= 31;
        };
        if (!program.is(offset, Op::Vector)) return !is_within(offset);
        return !std::ranges::all_of(program.operands(program[offset]), is_within);
    };
    const auto passes_limit = [&](const Inst& inst) {
        return (inst.op == Op::Sample || inst.op == Op::SampleLod || inst.op == Op::Gather) && has_large_offset(inst);
    };
    const OpSummary& summary = program.summary();
    if (!summary.has(Op::Sample) && !summary.has(Op::SampleLod) && !summary.has(Op::Gather)) return;
    if (std::ranges::none_of(program.insts, passes_limit)) return;
    b.rewrite([&](Value value) -> Value {
        const Inst inst = program[value];
        if (!passes_limit(inst)) return value;
        ImageAccess access = access_of(program, inst);
        move_offset_into_coordinates(b, access, inst.op == Op::Gather);
        return inst.op == Op::Gather ? gather(b, access, inst.imm, inst.own_flags())
                                     : sample(b, access, true, inst.own_flags());
    });
}

}  // namespace dragoman::passes
