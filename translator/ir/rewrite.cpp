// Builder::rewrite() takes each block's list away and appends to an empty one, so that building is always appending.
#include <algorithm>

#include "ir/builder.hpp"

namespace dragoman::ir {

void Builder::begin_rewrite() {
    next_epoch();
    facts_.clear();
    newest_fact_.clear();
    sides_.clear();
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
    if (result != value) return program.replace(value, result ? result : undef(program[value].type));
    program[value].epoch = program.epoch;
    program.append(program.blocks[block_].body, block_, value);
}

// A change reaches an instruction's users, and theirs, as far as a rule may look: not through arithmetic on floats.
void Builder::refold_users(std::span<const Value> replaced, std::span<const Op> ops,
                           const std::function<Value(Value)>& visit) {
    std::array<uint8_t, op_table.size()> is_visited{};
    for (const Op op : ops) is_visited[static_cast<size_t>(op)] = 1;
    const bool was_dirty = program.is_dirty && replaced.empty();
    PodVector<uint8_t> changed(program.insts.size(), 0);
    for (const Value value : replaced) {
        changed[value.id] = 1;
        // A branch on it may now decide more.
        if (program[value].type == Type::b1) changed[program.resolve(value).id] = 1;
    }
    const auto is_changed = [marks = changed.data()](Value value) { return marks[value.id]; };
    rewrite_blocks([&](BlockId id) {
        List& body = program.blocks[id].body;
        const uint8_t epoch = program.epoch;
        Value last;
        for (Value value = body.first, next; value; value = next) {
            Inst& inst = program[value];
            next = inst.next;
            const bool is_own = is_visited[static_cast<size_t>(inst.op)];
            if (inst.count <= 3
                    ? !(is_own | is_changed(inst.args[0]) | is_changed(inst.args[1]) | is_changed(inst.args[2]))
                    : !is_own && std::ranges::none_of(program.operands(inst), is_changed)) {
                inst.epoch = epoch;
                last = value;
                continue;
            }
            const bool ends_here = info(inst.op).result == 'f' && inst.op != Op::FNeg && inst.op != Op::FAbs;
            body.last = last;
            prepare(value);
            const Value result = is_own ? visit(value) : refold(value);
            settle(value, result);
            changed[value.id] = result != value || !ends_here;
            last = body.last;
            (last ? program[last].next : body.first) = next;
        }
        body.last = last;
    });
    program.is_dirty = was_dirty;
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

BlockId Builder::split_by_loop() {
    const BlockId head = block_;
    const BlockId tail = split();
    block_ = program.add_block();
    program.link(head, block_);
    program.link(block_, tail);
    program.link(block_, block_);
    program.blocks[block_].exit = Exit::branch;
    return tail;
}

BlockId Builder::split_by_branch(Value condition, Hint hint) {
    const BlockId head = block_;
    const BlockId tail = split();
    block_ = program.add_block();
    program.link(head, block_);
    program.link(head, tail);
    Block& branch = program.blocks[head];
    branch.exit = Exit::branch;
    branch.condition = condition;
    branch.hint = hint;
    program.blocks[block_].exit = Exit::jump;
    program.blocks[block_].pending_joins = branch.pending_joins;
    return tail;
}

}  // namespace dragoman::ir
