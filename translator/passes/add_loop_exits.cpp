// The workaround for Trait::loses_loop_values. Such a driver keeps a value for the lanes that have left a loop only if
// a phi after the loop holds it, and removes a phi with one operand. So each loop gets a second way out, at its top,
// that is never taken. All that leaves the loop then meets in phis.
#include <algorithm>

#include "passes/passes.hpp"

namespace dragoman::passes {

using namespace ir;

void add_loop_exits(Builder& b) {
    Program& program = b.program;
    const auto add = [&](List& list, BlockId block, const Inst& inst, std::span<const Value> args) {
        const Value value = program.make(inst, args);
        program.append(list, block, value);
        return value;
    };
    for (const BlockId id : program.order) {
        Block& header = program.blocks[id];
        if (header.continue_target == flow::nowhere || program.blocks[header.merge].predecessors.empty()) continue;
        std::vector<Value> args(header.predecessors.size(), b.u32(0));
        const Value round = add(header.phis, id, {.op = Op::Phi, .type = Type::b32}, args);
        const Value next =
            add(header.body, id, {.op = Op::IAdd, .type = Type::b32}, std::array<Value, 2>{round, b.u32(1)});
        const auto latch = std::ranges::find(header.predecessors, header.continue_target) - header.predecessors.begin();
        program.operands(program[round])[static_cast<size_t>(latch)] = next;
        header.condition = add(header.body, id, {.op = Op::ICmp, .type = Type::b1, .imm = less | greater},
                               std::array<Value, 2>{round, b.u32(~0U)});
        header.exit = Exit::branch;
        program.link(id, header.merge);

        for (const Value phi : program.each(program.blocks[header.merge].phis)) {
            args.assign(program.operands(program[phi]).begin(), program.operands(program[phi]).end());
            args.push_back(b.undef(program[phi].type));
            const Value longer = program.make(Inst(program[phi]), args);
            program[phi] = program[longer];
        }
    }
}

}  // namespace dragoman::passes
