// The workaround for Trait::loads_for_idle_lanes. Such a driver runs a branch that no lane takes under an empty mask,
// and does not look at the mask where all lanes have the same address. So `if (pointer) x = *pointer` crashes it. Each
// address gets a term that is 0, but that the driver takes to differ between lanes.
#include "passes/passes.hpp"

namespace dragoman::passes {

using namespace ir;

void spread_addresses(Builder& b, const Host& host) {
    Program& program = b.program;
    if (!host.has(Trait::loads_for_idle_lanes) ||
        !field(host.subgroup_stages, static_cast<unsigned>(program.stage), 1) ||
        std::ranges::count(program.resources, ResourceKind::global, &Resource::kind) == 0)
        return;
    b.rewrite([&](Value value) -> Value {
        const Inst inst = program[value];
        if (inst.op != Op::Load) return value;
        const Value memory = program.operand(value, 0);
        if (program.resource_of(memory).kind != ResourceKind::global) return value;
        const Ref address = b.ref(program.operand(value, 1));
        // From a sign that is always set, since the builder would fold the high bits of a lane's number away.
        const Ref zero = ((b.input(Builtin::SubgroupLocalInvocationId) - 200) >> 31) ^ 1;
        return b.emit(Op::Load, inst.type, {memory, address | zero.resize(Type::b64)}, inst.imm, inst.own_flags());
    });
}

}  // namespace dragoman::passes
