#include "passes/passes.hpp"

namespace dragoman::passes {

using namespace ir;

void prune(Program& program) {
    for (Inst& inst : program.insts) inst.uses = 0;
    std::vector<Value> work;
    work.reserve(256);
    const auto use = [&](Value& value) {
        value = program.resolve(value);
        Inst& inst = program[value];
        if (inst.uses++ == 0 && inst.count != 0 && inst.effect() < Effect::writes) work.push_back(value);
    };
    for (const BlockId id : program.order) {
        Block& block = program.blocks[id];
        if (const Inst& test = program[program.resolve(block.condition)];
            block.exit == Exit::branch && test.op == Op::Not) {
            block.condition = test.args[0];
            std::swap(block.successors[0], block.successors[1]);
        }
        use(block.condition);
        for (const Value value : program.each(block.body))
            if (program[value].effect() >= Effect::writes) work.push_back(value);
    }
    while (!work.empty()) {
        Inst& inst = program[work.back()];
        work.pop_back();
        for (Value& arg : program.operands(inst)) use(arg);
    }
    for (const BlockId id : program.order)
        for (List* list : {&program.blocks[id].phis, &program.blocks[id].body}) {
            Value* link = &list->first;
            list->last = {};
            for (Value value = list->first; value; value = program[value].next) {
                Inst& inst = program[value];
                if (inst.uses == 0 && inst.effect() < Effect::writes) continue;
                *link = list->last = value;
                link = &inst.next;
            }
            *link = {};
        }
}

}  // namespace dragoman::passes
