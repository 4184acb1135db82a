#include "passes/passes.hpp"

namespace dragoman::passes {

using namespace ir;

namespace {

constexpr auto is_kept = [] {
    std::array<bool, op_table.size()> kept{};
    for (size_t op = 0; op < kept.size(); ++op) kept[op] = op_table[op].has_side_effect;
    return kept;
}();

[[gnu::always_inline]] inline void drop_unused(Inst* insts, List& list) {
    Value last;
    for (Value value = list.first; value; value = insts[value.id].next) {
        Inst& inst = insts[value.id];
        if (inst.uses != 0) [[likely]] {
            last = value;
            continue;
        }
        inst.epoch = 0;
        (last ? insts[last.id].next : list.first) = inst.next;
    }
    list.last = last;
}

}  // namespace

void eliminate_dead_code(Program& program) {
#pragma GCC unroll 4
    for (Inst& inst : program.insts) inst.uses = 0;
    Inst* const insts = program.insts.data();
    // An instruction that is kept anyway counts as used until the end, so none gets on the stack twice.
    constexpr uint32_t kept = 1U << 31;
    PodVector<Inst*> work(program.insts.size());
    Inst** top = work.data();
    const auto use = [&](Value& value) __attribute__((always_inline)) {
        Inst* inst = &insts[value.id];
        if (inst->uses++ != 0) return;
        if (inst->op == Op::Alias) [[unlikely]] {
            inst->uses = 0;
            value = program.resolve(value);
            inst = &insts[value.id];
            if (inst->uses++ != 0) return;
        }
        *top++ = inst;
    };
    for (const BlockId id : program.order) {
        Block& block = program.blocks[id];
        if (const Inst& test = program[program.resolve(block.condition)];
            block.exit == Exit::branch && test.op == Op::Not) {
            block.condition = test.args[0];
            std::swap(block.successors[0], block.successors[1]);
        }
        for (Value value = block.body.first; value; value = insts[value.id].next)
            if (is_kept[static_cast<size_t>(insts[value.id].op)]) (*top++ = &insts[value.id])->uses = kept;
    }
    PodVector<Inst*> roots;
    roots.append({work.data(), top});
    for (const BlockId id : program.order) use(program.blocks[id].condition);
    while (top != work.data()) {
        Inst& inst = **--top;
        if (inst.count == 2) {
            use(inst.args[0]);
            use(inst.args[1]);
        } else if (inst.count != 0) {
            for (Value& arg : program.operands(inst)) use(arg);
        }
    }
    for (const BlockId id : program.order) {
        drop_unused(insts, program.blocks[id].phis);
        drop_unused(insts, program.blocks[id].body);
    }
    for (Inst* root : roots) root->uses -= kept;
}

}  // namespace dragoman::passes
