// The flow graph. The control stack is followed along each path, so a block is a place in the code together with a
// state of the stack; that is also what inlines calls.
#pragma once

#include "ir/front_end.hpp"
#include "maxwell/decoder/instructions.hpp"
#include "maxwell/files/shader.hpp"

namespace dragoman::maxwell {

// The fields of any CONTROL row.
struct Control {
    enum class Action : uint8_t { jump, call, push, pop };

    Action action = Action::jump;
    Target target;
    Opcode pops = Opcode::invalid;
    uint32_t test = always;
    bool is_uniform = false;
};
Control control_of(const Instruction& instruction);

struct FlowBlock {
    enum class End : uint8_t {
        goes_on,
        conditional,  // on the last instruction's predicate and condition code
        indirect,
        exit,
    };
    // In Flow::instructions. An indirect branch or an exit under a condition is also a block of its own.
    uint32_t first = 0;
    uint32_t count = 0;
    End end = End::goes_on;
    uint64_t stack = 0;  // a hash
};

struct Flow {
    PodVector<Instruction> instructions;  // in the order of the code; only those of a block are decoded
    PodVector<FlowBlock> blocks;          // as the program's

    std::span<const Instruction> code_of(const FlowBlock& block) const {
        return {instructions.data() + block.first, block.count};
    }
};

// Adds and links the program's blocks.
Flow find_flow(const Shader& shader, const ir::Plan& plan, ir::Program& program);

// By block: the registers that it may write.
PodVector<ir::Variables::Set> forecast_writes(const Flow& flow);

}  // namespace dragoman::maxwell
