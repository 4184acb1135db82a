// Before the rasterizer, nothing says which invocations share a wave. So where the host has no subgroups there, each
// invocation is the only active lane of its own.
#include <algorithm>

#include "ir/lanes.hpp"
#include "passes/passes.hpp"

namespace dragoman::passes {

using namespace ir;

void isolate_lanes(Builder& b, const Host& host) {
    Program& program = b.program;
    if (program.stage >= Stage::fragment || host.subgroup_stages >> static_cast<unsigned>(program.stage) & 1) return;
    const auto is_affected = [](const Inst& inst) { return inst.op == Op::LaneId || inst.effect() == Effect::lanes; };
    if (std::ranges::none_of(program.insts, is_affected)) return;
    b.rewrite([&](Value value) -> Value {
        const Inst inst = program[value];
        if (!is_affected(inst)) return value;
        const Ref x = b.ref(inst.args[0]);
        switch (inst.op) {
            case Op::LaneId: return b.u32(0);
            case Op::Elect: return yes;
            case Op::Ballot: return b.vector({x.resize(Type::b32), b.u32(0), b.u32(0), b.u32(0)});
            case Op::IReduce:
            case Op::FReduce:
                if (static_cast<Scan>(inst.imm >> 8) != Scan::exclusive) return x;
                return neutral(b, static_cast<Combine>(inst.imm & 0xff), inst.type, inst.op == Op::FReduce);
            default: return x;
        }
    });
}

}  // namespace dragoman::passes
