// Where the host cannot take a descriptor's index that differs between lanes, the access is repeated: each time round,
// the lanes that have the first lane's index make it and leave.
#include <algorithm>

#include "passes/descriptor_indexing.hpp"
#include "passes/passes.hpp"
#include "waves/divergence.hpp"

namespace dragoman::passes {

using namespace ir;

void serialize_descriptors(Builder& b, const Host& host) {
    Program& program = b.program;
    const auto is_beyond = [&](const Resource& resource) {
        return resource.count != 1 && resource.kind <= ResourceKind::image &&
               !host.has(indexing_features(resource).non_uniform);
    };
    if (std::ranges::none_of(program.resources, is_beyond)) return;
    // What is uniform in a wave need not be so in the draw, but a host that cannot be told takes it for the wave's.
    eliminate_dead_code(program);
    const waves::Divergence divergence(program, waves::Divergence::Among::together);
    for (const BlockId id : program.order)
        for (const Value value : program.each(program.blocks[id].body))
            if (Inst& inst = program[value];
                inst.op == Op::Descriptor && is_beyond(program.resources[inst.imm]) && !divergence.varies(value))
                inst.flags = 0;
    const auto is_divergent = [&](Value value) {
        const Inst& inst = program[value];
        return inst.op == Op::Descriptor && inst.flags & flag::non_uniform && is_beyond(program.resources[inst.imm]) &&
               !program.is(inst.args[0], Op::Const);
    };
    b.rewrite([&](Value value) -> Value {
        const Inst inst = program[value];
        const auto all = program.unguarded(inst);
        // A quad that a loop splits has no derivatives, so those accesses are left to be refused.
        if (inst.effect() == Effect::derivative || std::ranges::none_of(all, is_divergent)) return value;
        std::vector<Value> args(all.begin(), all.end());
        const Ref guard = b.guard();
        const BlockId tail = b.split_by_loop();
        b.set_guard(yes);
        Ref turn = b.boolean(true);
        for (Value& arg : args) {
            if (!is_divergent(arg)) continue;
            const Ref own = b.ref(program[arg].args[0]);
            const Ref first = b(Op::ReadFirst, {own});
            turn = turn & own.eq(first);
            arg = b.descriptor(program[arg].imm, first);
        }
        b.set_condition(turn);
        b.set_guard(guard & turn);
        const Value result = b.emit(inst.op, inst.type, args, inst.imm, inst.own_flags());
        b.move_to(tail);
        return inst.type == Type::none ? Value{} : result;
    });
}

}  // namespace dragoman::passes
