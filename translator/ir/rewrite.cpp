// Builder::rewrite() takes each block's list away and appends to an empty one, so that building is always appending.
#include <algorithm>

#include "ir/builder.hpp"

namespace dragoman::ir {

void Builder::begin_rewrite() {
    std::ranges::fill(shared_.slots, Value{});
    shared_.used = 0;
    facts_.clear();
    newest_fact_.clear();
    tails_.clear();
}

void Builder::prepare(Value value) {
    Inst& inst = program[value];
    for (Value& arg : program.operands(inst)) {
        arg = program.resolve(arg);
        if (program[arg].type == Type::b1 && !facts_.empty()) arg = known(arg);
    }
    origin = inst.origin;
    guard_ = program.guard_of(inst);
}

void Builder::settle(Value value, Value result) {
    if (result == value) return program.append(program.blocks[block_].body, block_, value);
    program.replace(value, result ? result : undef(program[value].type));
}

void Builder::end_block(BlockId first) {
    guard_ = yes;
    Block& block = program.blocks[block_];
    block.condition = program.resolve(block.condition);
    if (block.exit == Exit::branch) block.condition = known(block.condition, first, flow::nowhere);
    if (block_ == first) return;
    tails_.resize(std::max<size_t>(tails_.size(), first + 1), flow::nowhere);
    tails_[first] = block_;
}

void Builder::end_rewrite() {
    for (const BlockId id : program.order) {
        Block& block = program.blocks[id];
        for (const Value phi : program.each(block.phis))
            for (Value& arg : program.operands(program[phi])) arg = program.resolve(arg);
        for (BlockId& source : block.predecessors)
            if (source < tails_.size() && tails_[source] != flow::nowhere) source = tails_[source];
    }
    if (!tails_.empty()) program.analyse();
}

BlockId Builder::split() {
    const BlockId id = program.add_block();
    Block& head = program.blocks[block_];
    Block& tail = program.blocks[id];
    tail.exit = std::exchange(head.exit, Exit::jump);
    tail.condition = std::exchange(head.condition, {});
    tail.hint = std::exchange(head.hint, Hint::none);
    tail.successors.swap(head.successors);
    tail.cases.swap(head.cases);
    tail.pending_joins = head.pending_joins;
    tail.guarded_work = head.guarded_work;
    return block_ = id;
}

}  // namespace dragoman::ir
