#include <memory>

#include "passes/passes.hpp"

namespace dragoman::passes {

using namespace ir;

namespace {

constexpr auto is_kept = [] {
    std::array<bool, op_table.size()> kept{};
    for (size_t op = 0; op < kept.size(); ++op) kept[op] = op_table[op].effect >= Effect::writes;
    return kept;
}();

}  // namespace

void prune(Program& program) {
    for (Inst& inst : program.insts) inst.uses = 0;
    Inst* const insts = program.insts.data();
    // No instruction gets on it twice.
    const auto work = std::make_unique_for_overwrite<Inst*[]>(program.insts.size());
    Inst** top = work.get();
    const auto use = [&](Value& value) {
        Inst* inst = &insts[value.id];
        if (inst->op == Op::Alias) [[unlikely]] {
            value = program.resolve(value);
            inst = &insts[value.id];
        }
        if (inst->uses++ == 0 && inst->count != 0 && !is_kept[static_cast<size_t>(inst->op)]) *top++ = inst;
    };
    for (const BlockId id : program.order) {
        Block& block = program.blocks[id];
        if (const Inst& test = program[program.resolve(block.condition)];
            block.exit == Exit::branch && test.op == Op::Not) {
            block.condition = test.args[0];
            std::swap(block.successors[0], block.successors[1]);
        }
        use(block.condition);
        for (Value value = block.body.first; value; value = insts[value.id].next)
            if (is_kept[static_cast<size_t>(insts[value.id].op)]) *top++ = &insts[value.id];
    }
    while (top != work.get())
        for (Value& arg : program.operands(**--top)) use(arg);
    for (const BlockId id : program.order)
        for (List* list : {&program.blocks[id].phis, &program.blocks[id].body}) {
            Value* link = &list->first;
            Value last;
            for (Value value = list->first; value; value = insts[value.id].next) {
                Inst& inst = insts[value.id];
                if (inst.uses == 0 && !is_kept[static_cast<size_t>(inst.op)]) {
                    inst.round = 0;
                    continue;
                }
                *link = last = value;
                link = &inst.next;
            }
            *link = {};
            list->last = last;
        }
}

}  // namespace dragoman::passes
