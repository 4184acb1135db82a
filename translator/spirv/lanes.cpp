// Operations across the quad and the subgroup. By now the wave is the host's subgroup.
#include "spirv/emitter.hpp"

namespace dragoman::spirv {
namespace {

using namespace ir;

spv::Op reduction_opcode(const Inst& inst) {
    struct Opcodes {
        spv::Op integer;
        spv::Op floating;
        spv::Op logical;
    };
    static constexpr std::array by_combine = std::to_array<Opcodes>({
        {spv::OpGroupNonUniformIAdd, spv::OpGroupNonUniformFAdd},
        {spv::OpGroupNonUniformIMul, spv::OpGroupNonUniformFMul},
        {spv::OpGroupNonUniformUMin, spv::OpGroupNonUniformFMin},
        {spv::OpGroupNonUniformSMin, spv::OpGroupNonUniformFMin},
        {spv::OpGroupNonUniformUMax, spv::OpGroupNonUniformFMax},
        {spv::OpGroupNonUniformSMax, spv::OpGroupNonUniformFMax},
        {spv::OpGroupNonUniformBitwiseAnd, spv::OpNop, spv::OpGroupNonUniformLogicalAnd},
        {spv::OpGroupNonUniformBitwiseOr, spv::OpNop, spv::OpGroupNonUniformLogicalOr},
        {spv::OpGroupNonUniformBitwiseXor, spv::OpNop, spv::OpGroupNonUniformLogicalXor},
    });
    const Opcodes& row = by_combine[inst.imm & 0xff];
    return inst.op == Op::FReduce ? row.floating : inst.type == Type::b1 ? row.logical : row.integer;
}

}  // namespace

// Asks for what a subgroup operation needs, and gives the id of the subgroup's scope.
Id Emitter::subgroup(spv::Capability capability) {
    if (!(module.host.subgroup_stages >> static_cast<unsigned>(program.stage) & 1))
        fail("the shader needs subgroup operations, which the device lacks in {} shaders",
             stage_names[static_cast<size_t>(program.stage)]);
    has_subgroup_work = true;
    module.need(spv::CapabilityGroupNonUniform);
    module.need(capability);
    if (const unsigned bits = width(program[current].type); bits == 16 || (bits == 64 && !typing.is_float(current)))
        module.need(Feature::shaderSubgroupExtendedTypes);
    return module.u32(spv::ScopeSubgroup);
}

bool Emitter::emit_lanes(const Inst& inst, std::span<const Value> args) {
    const auto moved = [&] { return id(args[0], typing.is_float(current)); };
    switch (inst.op) {
        case Op::Derivative: {
            static constexpr std::array ops{spv::OpDPdxCoarse, spv::OpDPdyCoarse, spv::OpDPdxFine, spv::OpDPdyFine};
            module.need(spv::CapabilityDerivativeControl);
            define(ops[inst.imm], {as_float(args[0])});
            break;
        }
        case Op::QuadSwap:
            define(spv::OpGroupNonUniformQuadSwap,
                   {subgroup(spv::CapabilityGroupNonUniformQuad), moved(), module.u32(inst.imm - 1)});
            break;
        case Op::QuadBroadcast:
            define(spv::OpGroupNonUniformQuadBroadcast,
                   {subgroup(spv::CapabilityGroupNonUniformQuad), moved(), as_uint(args[1])});
            break;
        case Op::Elect: define(spv::OpGroupNonUniformElect, {subgroup(spv::CapabilityGroupNonUniform)}); break;
        case Op::Any:
            define(spv::OpGroupNonUniformAny, {subgroup(spv::CapabilityGroupNonUniformVote), as_uint(args[0])});
            break;
        case Op::All:
            define(spv::OpGroupNonUniformAll, {subgroup(spv::CapabilityGroupNonUniformVote), as_uint(args[0])});
            break;
        case Op::Ballot:
            define(spv::OpGroupNonUniformBallot, {subgroup(spv::CapabilityGroupNonUniformBallot), as_uint(args[0])});
            break;
        case Op::ReadFirst:
            define(spv::OpGroupNonUniformBroadcastFirst, {subgroup(spv::CapabilityGroupNonUniformBallot), moved()});
            break;
        case Op::Shuffle:
            define(spv::OpGroupNonUniformShuffle,
                   {subgroup(spv::CapabilityGroupNonUniformShuffle), moved(), as_uint(args[1])});
            break;
        case Op::IReduce:
        case Op::FReduce:
            define(reduction_opcode(inst),
                   {subgroup(spv::CapabilityGroupNonUniformArithmetic), inst.imm >> 8, moved()});
            break;
        case Op::Clock:
            module.need(spv::CapabilityShaderClockKHR);
            define(spv::OpReadClockKHR, {module.u32(spv::ScopeSubgroup)});
            break;
        default: return false;
    }
    return true;
}

}  // namespace dragoman::spirv
