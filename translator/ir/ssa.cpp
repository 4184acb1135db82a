#include "ir/ssa.hpp"

#include "ir/builder.hpp"

namespace dragoman::ir {

Value add_phi(Program& program, BlockId block, Type type, uint32_t origin) {
    const size_t count = program.blocks[block].predecessors.size();
    const Inst inst{.op = Op::Phi, .type = type, .origin = origin};
    static constexpr std::array<Value, 3> few{};
    const Value phi =
        count <= few.size() ? program.make(inst, {few.data(), count}) : program.make(inst, std::vector<Value>(count));
    program.append(program.blocks[block].phis, block, phi);
    return phi;
}

uint32_t Variables::declare(uint32_t variable) {
    constexpr size_t most_cells = size_t{1} << 25;
    const Program& program = builder_.program;
    const size_t blocks = program.blocks.size();
    if (cells_.empty()) {
        cells_.reserve(32 * blocks);
        cells_.resize(blocks);
        only_source_.clear();
        for (const Block& block : program.blocks)
            only_source_.push_back(block.predecessors.size() == 1 ? block.predecessors[0] : flow::nowhere);
    }
    if (cells_.size() > most_cells) fail("the shader's registers times its blocks pass the limit of {}", most_cells);
    if (variable >= rows_.size()) rows_.resize(variable + 64);
    rows_[variable] = size32(cells_);
    cells_.resize(cells_.size() + blocks);
    return rows_[variable];
}

void Variables::forecast(std::span<const Set> writes) {
    const Program& program = builder_.program;
    const flow::Dominators& tree = program.dominators;
    // Each block is visited once for each loop around it, and deep nests are not worth that.
    size_t budget = 16 * program.blocks.size();
    PodVector<BlockId> visited_for(program.blocks.size(), flow::nowhere);
    loop_of_.resize(program.blocks.size());
    for (const BlockId header : program.order) {
        for (const BlockId source : program.blocks[header].predecessors) {
            if (tree.rank(source) < tree.rank(header)) continue;
            if (!tree.dominates(header, source)) budget = 0;
            stack_.push_back(source);
        }
        if (stack_.empty()) continue;
        loop_of_[header] = size32(loop_writes_);
        Set& all = loop_writes_.push_back(writes[header]);
        visited_for[header] = header;
        while (!stack_.empty() && budget > 0) {
            const BlockId block = stack_.back();
            stack_.pop_back();
            if (std::exchange(visited_for[block], header) == header) continue;
            --budget;
            all |= writes[block];
            for (const BlockId source : program.blocks[block].predecessors) stack_.push_back(source);
        }
        if (budget > 0) continue;
        stack_.clear();
        return loop_writes_.clear();
    }
}

Value Variables::redeemed(Value ticket, BlockId block) {
    const BlockId current = builder_.block();
    const Value guard = builder_.guard();
    const uint32_t origin = builder_.origin;
    builder_.move_to(block);
    builder_.set_guard(yes);
    const Value value = redeem(ticket.id ^ ticket_bit);
    builder_.move_to(current);
    builder_.set_guard(guard);
    builder_.origin = origin;
    return value;
}

// None if it has put predecessors on the stack, whose values it needs first.
Value Variables::join(uint32_t variable, Type type, BlockId block, const Value* values) {
    Program& program = builder_.program;
    const auto& sources = program.blocks[block].predecessors;
    const size_t waiting = stack_.size();
    const uint32_t rank = program.dominators.rank(block);
    bool is_header = false;
    bool differ = false;
    Value only;
    for (const BlockId source : sources) {
        if (program.dominators.rank(source) >= rank) {
            is_header = true;
        } else if (!is_made(values[source])) {
            stack_.push_back(source);
        } else {
            differ |= only && only != values[source];
            only = values[source];
        }
    }
    if (is_header &&
        (differ || loop_writes_.empty() || variable >= Set().size() || loop_writes_[loop_of_[block]][variable])) {
        stack_.resize(waiting);
        return open_.push_back({variable, block, add_phi(program, block, type, builder_.origin), true}).value;
    }
    if (stack_.size() > waiting) return {};
    if (is_header) open_.push_back({variable, block, only, false});
    if (!differ) return only ? only : builder_.undef(type);
    const Value phi = add_phi(program, block, type, builder_.origin);
    const std::span<Value> args = program.operands(program[phi]);
    for (size_t i = 0; i < args.size(); ++i) args[i] = values[sources[i]];
    return phi;
}

Value Variables::search(uint32_t variable, Type type, BlockId block) {
    const uint32_t row = row_of(variable);
    Value* const values = &cells_[row];
    for (stack_.push_back(block); !stack_.empty();) {
        const BlockId first = stack_.back();
        BlockId top = first;
        while (!values[top] && only_source_[top] != flow::nowhere) top = only_source_[top];
        Value value = values[top];
        if (!is_made(value)) value = value ? redeemed(value, top) : join(variable, type, top, values);
        if (!value) continue;
        values[top] = value;
        for (BlockId at = first; at != top; at = only_source_[at]) values[at] = value;
        stack_.pop_back();
    }
    return values[block];
}

bool Variables::finish() {
    Program& program = builder_.program;
    bool holds = true;
    while (!open_.empty()) {
        const Open open = open_.back();
        open_.pop_back();
        const auto& sources = program.blocks[open.header].predecessors;
        for (size_t i = 0; i < sources.size(); ++i) {
            const Value value = read(open.variable, program[open.value].type, sources[i]);
            if (open.is_phi) program.operands(program[open.value])[i] = value;
            holds &= open.is_phi || value == open.value;
        }
    }
    rows_.clear();
    cells_ = {};
    loop_writes_.clear();
    return holds;
}

}  // namespace dragoman::ir
