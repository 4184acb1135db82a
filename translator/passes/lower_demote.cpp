// Without OpDemoteToHelperInvocation there is only OpKill, after which a pixel no longer feeds its neighbours'
// derivatives. So a discarded pixel runs on, with its writes turned off, and is killed at the end.
#include "passes/passes.hpp"

namespace dragoman::passes {

using namespace ir;

void lower_demote(Builder& b, const Host& host) {
    Program& program = b.program;
    const bool discards = program.summary().has(Op::Demote);
    if (host.has(Feature::shaderDemoteToHelperInvocation) || !(discards || program.summary().has(Op::IsHelper))) return;
    const uint32_t variable = program.add({.kind = ResourceKind::scratch, .size = 4, .data = {0}});
    const auto is_discarded = [&] {
        if (!discards) return b.boolean(false);
        const Ref guard = b.guard();
        b.set_guard(yes);
        const Ref word = b.emit(Op::Load, Type::b32, {b.descriptor(variable), b.u32(0)});
        b.set_guard(guard);
        return word.ne(0);
    };
    const auto writes_outside = [&](const Inst& inst) {
        if (inst.op == Op::ImageWrite || inst.op == Op::ImageAtomic) return true;
        return (inst.op == Op::Store || inst.op == Op::Atomic) &&
               program.resource_of(program.operands(inst)[0]).kind != ResourceKind::scratch;
    };
    b.rewrite([&](Value value) -> Value {
        const Inst inst = program[value];
        if (inst.op == Op::Demote) {
            b.emit(Op::Store, Type::none, {b.descriptor(variable), b.u32(0), b.u32(1)});
            return {};
        }
        if (inst.op == Op::IsHelper) {
            const Ref from_the_start = b.input(Builtin::HelperInvocation);
            return from_the_start | is_discarded();
        }
        if (!discards || !writes_outside(inst)) return value;
        const Ref lives = ~is_discarded();
        b.set_guard(b.guard() & lives);
        return b.emit(inst.op, inst.type, program.unguarded(program[value]), inst.imm, inst.own_flags());
    });
    b.rewrite_blocks([&](BlockId id) {
        if (!discards || program.blocks[id].exit != Exit::return_) return;
        const BlockId tail = b.split_by_branch(is_discarded(), Hint::none);
        b.emit(Op::Kill, Type::none);
        program.blocks[b.block()].exit = Exit::return_;
        b.move_to(tail);
    });
}

}  // namespace dragoman::passes
