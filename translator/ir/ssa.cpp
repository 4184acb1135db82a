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

std::vector<Value>& Variables::declare(uint32_t variable) {
    constexpr size_t most_cells = size_t{1} << 25;
    const size_t blocks = builder_.program.blocks.size();
    cells_ += blocks;
    if (cells_ > most_cells) fail("the shader's registers times its blocks pass the limit of {}", most_cells);
    if (variable >= values_.size()) values_.resize(variable + 32);
    values_[variable].resize(blocks);
    return values_[variable];
}

Value Variables::search(uint32_t variable, Type type, BlockId block) {
    Program& program = builder_.program;
    std::vector<Value>& values = values_[variable];
    for (stack_.push_back(block); !stack_.empty();) {
        const BlockId at = stack_.back();
        const auto& sources = program.blocks[at].predecessors;
        const size_t waiting = stack_.size();
        bool is_header = false;
        bool differ = false;
        for (const BlockId source : sources) {
            is_header |= program.dominators.rank(source) >= program.dominators.rank(at);
            differ |= values[source] != values[sources[0]];
            if (!values[source]) stack_.push_back(source);
        }
        if (values[at]) {
            // It was on the stack twice.
        } else if (is_header) {
            values[at] = add_phi(program, at, type, builder_.origin);
            incomplete_.emplace_back(variable, values[at]);
        } else if (stack_.size() > waiting) {
            continue;
        } else if (differ) {
            values[at] = add_phi(program, at, type, builder_.origin);
            const std::span<Value> args = program.operands(program[values[at]]);
            for (size_t i = 0; i < args.size(); ++i) args[i] = values[sources[i]];
        } else {
            values[at] = sources.empty() ? builder_.undef(type) : values[sources[0]];
        }
        stack_.resize(waiting - 1);
    }
    return values[block];
}

void Variables::finish() {
    Program& program = builder_.program;
    while (!incomplete_.empty()) {
        const auto [variable, phi] = incomplete_.back();
        incomplete_.pop_back();
        const auto& sources = program.blocks[program[phi].block].predecessors;
        for (size_t i = 0; i < sources.size(); ++i) {
            const Value value = read(variable, program[phi].type, sources[i]);
            program.operands(program[phi])[i] = value;
        }
    }
    values_.clear();
}

}  // namespace dragoman::ir
