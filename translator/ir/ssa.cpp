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
    const flow::Loops& nest = builder_.program.loops();
    loop_of_ = nest.loop_of.data();
    loop_writes_.resize(nest.loops.size());
    for (const BlockId block : builder_.program.order) loop_writes_[nest.loop_of[block]] |= writes[block];
    for (size_t loop = nest.loops.size(); loop-- > 1;) loop_writes_[nest.loops[loop].parent] |= loop_writes_[loop];
    loop_writes_[0].set();
    // What comes in by one entry of a loop comes round to the others.
    for (size_t loop = 1; loop < nest.loops.size(); ++loop)
        if (nest.loops[loop].entries.size() > 1) loop_writes_[loop].set();
}

void Variables::write_guarded(uint32_t variable, BlockId block, Value value, Value guard) {
    Value before = peek(variable, block);
    if (const GuardedWrite* last = guarded_write(before)) {
        if (builder_.implies(last->guard, guard, true)) {
            before = last->before;
        } else if (builder_.are_opposite(last->guard, guard)) {
            before = last->value;
        }
    }
    write(variable, block, {size32(guarded_writes_) | guarded_tag});
    guarded_writes_.push_back({guard, value, before, builder_.origin});
}

Value Variables::look_through_writes(uint32_t variable, Type type, BlockId block) {
    Value cell = peek(variable, block);
    for (int left = 4; left > 0 && guarded_write(cell); --left) {
        const GuardedWrite& last = *guarded_write(cell);
        const Value has_run = builder_.decide(last.guard, builder_.guard());
        if (has_run == yes) return last.value;
        if (has_run != no) break;
        cell = last.before;
    }
    return is_made(cell) ? cell : search(variable, type, block);
}

Value Variables::new_phi(uint32_t variable, Type type, BlockId block) {
    const Value phi = add_phi(builder_.program, block, type, builder_.origin);
    if (is_uniform(variable)) builder_.program[phi].flags = flag::uniform;
    return phi;
}

// None if it has put predecessors on the stack, whose values it needs first.
Value Variables::join(uint32_t variable, Type type, BlockId block) {
    Program& program = builder_.program;
    const auto& sources = program.blocks[block].predecessors;
    const size_t waiting = stack_.size();
    bool is_header = false;
    bool differ = false;
    Value only;
    for (const BlockId source : sources) {
        if (!program.has_edge(source, block)) continue;
        const Value value = peek(variable, source);
        if (program.is_back_edge(source, block)) {
            is_header = true;
        } else if (!is_made(value)) {
            stack_.push_back(source);
        } else {
            differ |= only && only != value;
            only = value;
        }
    }
    if (is_header && (differ || is_foreseen(variable, block))) {
        stack_.resize(waiting);
        return open_.push_back({variable, block, new_phi(variable, type, block)}).value;
    }
    if (stack_.size() > waiting) return {};
    if (!only) only = builder_.undef(type);
    if (!differ) return only;

    scratch_.clear();
    for (const BlockId source : sources)
        scratch_.push_back(program.has_edge(source, block) ? builder_.on_edge(peek(variable, source), source, block)
                                                           : builder_.undef(type));
    if (const Value plain =
            type == Type::b1 && !is_uniform(variable) ? builder_.join_booleans(block, scratch_) : Value{})
        return plain;
    const Value phi = new_phi(variable, type, block);
    std::ranges::copy(scratch_, program.operands(program[phi]).begin());
    return phi;
}

Value Variables::at_entry(uint32_t variable, Type type, BlockId block) {
    const BlockId source = only_source_[block];
    if (source == flow::nowhere) return join(variable, type, block);
    if (is_made(peek(variable, source))) return peek(variable, source);
    stack_.push_back(source);
    return {};
}

// The value of a cell that holds none. Like join(), it may have to wait for predecessors.
Value Variables::make(uint32_t variable, Type type, BlockId block) {
    const Value cell = peek(variable, block);
    if (!cell) return join(variable, type, block);
    Value value = cell;
    while (const GuardedWrite* write = guarded_write(value)) value = write->before;
    if (!value) value = at_entry(variable, type, block);
    if (!value) return {};

    const Builder::Detour detour(builder_, block);
    if (!is_made(value)) value = force(value.id & ~tag_bits, variable);
    scratch_.clear();
    for (Value at = cell; guarded_write(at); at = guarded_write(at)->before) scratch_.push_back(at);
    for (; !scratch_.empty(); scratch_.pop_back()) {
        const GuardedWrite write = *guarded_write(scratch_.back());
        builder_.origin = write.origin;
        if (builder_.program.is(value, Op::Phi)) value = builder_.narrow(value, ~builder_.ref(write.guard));
        value = builder_.select(write.guard, write.value, value);
    }
    return value;
}

// With a stack of its own, since a value may come through any number of blocks. force() may call it again.
Value Variables::search(uint32_t variable, Type type, BlockId block) {
    const uint32_t row = row_of(variable);
    const size_t bottom = stack_.size();
    for (stack_.push_back(block); stack_.size() > bottom;) {
        const BlockId first = stack_.back();
        BlockId top = first;
        while (!cells_[row + top] && only_source_[top] != flow::nowhere) top = only_source_[top];
        Value value = cells_[row + top];
        if (!is_made(value)) value = make(variable, type, top);
        if (!value) continue;
        cells_[row + top] = value;
        for (BlockId at = first; at != top; at = only_source_[at]) cells_[row + at] = value;
        stack_.pop_back();
    }
    return cells_[row + block];
}

// A write that the forecast lacks would be lost round a loop, so that is an error of the front end's.
void Variables::refuse_write() const {
    fail_at(builder_.origin, "internal: the instruction writes a register that its fields do not name");
}

void Variables::finish() {
    Program& program = builder_.program;
    while (!open_.empty()) {
        const Open open = open_.back();
        open_.pop_back();
        const auto& sources = program.blocks[open.header].predecessors;
        const Type type = program[open.value].type;
        for (size_t i = 0; i < sources.size(); ++i) {
            const bool is_there = program.has_edge(sources[i], open.header);
            const Value value = is_there ? read(open.variable, type, sources[i]) : open.value;
            const Value incoming = is_there ? builder_.on_edge(value, sources[i], open.header) : value;
            program.operands(program[open.value])[i] = incoming;
        }
    }
    rows_.clear();
    cells_ = {};
    loop_writes_.clear();
    loop_of_ = nullptr;
}

}  // namespace dragoman::ir
