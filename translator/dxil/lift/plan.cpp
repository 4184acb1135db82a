#include "dxil/lift/plan.hpp"

#include <algorithm>

#include "dxil/decoder/bitstream.hpp"
#include "dxil/decoder/operations.hpp"

namespace dragoman::dxil {
namespace {

constexpr uint32_t deepest_call = 64;
constexpr uint32_t most_inlined = 1 << 21;  // values and instructions

class Planner {
public:
    Planner(Plan& plan, const Module& module, const EntryPoint& entry, ir::Program& program)
        : plan_(plan), module_(module), entry_(entry), program_(program) {}

    void run() {
        plan_.module_values = size32(module_.values);
        for (const Function& function : module_.functions)
            if (function.blocks.count > 0) plan_.module_values = std::min(plan_.module_values, function.values.first);
        plan_.slots = plan_.module_values;
        plan_.extracted.resize(module_.values.size());
        plan_.segments.reserve(module_.blocks.size() + 4);
        program_.blocks.reserve(2 * module_.blocks.size() + 4);

        if (entry_.function == none)
            add_block({.role = Segment::Role::pass_through});
        else
            add_frame({.function = entry_.function});
        if (entry_.kind == ShaderKind::hull) {
            add_patch_phase();
        } else if (entry_.kind == ShaderKind::amplification || entry_.kind == ShaderKind::pixel) {
            // The launch of meshes and the end of an interlock need a place that all paths come to.
            if (returns(module_.functions[entry_.function]) != 1 || entry_.kind == ShaderKind::amplification)
                plan_.frames[0].resume = add_block({.role = Segment::Role::end});
        }
        for (uint32_t frame = 0; frame < plan_.frames.size(); ++frame) {
            const Run blocks = module_.functions[plan_.frames[frame].function].blocks;
            for (uint32_t label = 0; label < blocks.count; ++label)
                plan_block(frame, label, module_.blocks[blocks.first + label]);
        }
    }

private:
    uint32_t returns(const Function& function) const {
        uint32_t count = 0;
        for (const Run& block : std::span(module_.blocks).subspan(function.blocks.first, function.blocks.count))
            count += module_.instructions[block.first + block.count - 1].code == Code::return_;
        return count;
    }

    ir::BlockId add_block(const Segment& segment) {
        plan_.segments.push_back(segment);
        return program_.add_block();
    }

    void jump(ir::BlockId from, ir::BlockId to) {
        program_.blocks[from].exit = ir::Exit::jump;
        program_.link(from, to);
    }

    void branch(ir::BlockId from, ir::BlockId if_true, ir::BlockId if_false) {
        if (if_true == if_false) return jump(from, if_true);
        program_.blocks[from].exit = ir::Exit::branch;
        program_.link(from, if_true);
        program_.link(from, if_false);
    }

    uint32_t add_frame(Frame frame) {
        const Function& function = module_.functions[frame.function];
        if (frame.depth > deepest_call) fail_at(frame.call, "calls recurse, or nest deeper than {}", deepest_call);
        frame.entry = size32(plan_.segments);
        frame.shift = plan_.slots - function.values.first;
        plan_.slots += function.values.count;
        grow(function.values.count);
        for (uint32_t label = 0; label < function.blocks.count; ++label)
            add_block({.frame = size32(plan_.frames), .label = label});
        plan_.frames.push_back(frame);
        return size32(plan_.frames) - 1;
    }

    void grow(uint32_t amount) {
        size_ += amount;
        if (size_ > most_inlined)
            fail("with its calls inlined, the shader is past the limit of {} values and instructions", most_inlined);
    }

    void add_patch_phase() {
        const ir::BlockId gate = add_block({.role = Segment::Role::patch_gate});
        const ir::BlockId end = add_block({.role = Segment::Role::end});
        if (entry_.function == none)
            jump(0, gate);
        else
            plan_.frames[0].resume = gate;
        const uint32_t frame = add_frame({.function = entry_.patch_function, .resume = end});
        branch(gate, plan_.frames[frame].entry, end);
    }

    // A call, and a wave operation that needs a loop, split their block.
    void plan_block(uint32_t frame, uint32_t label, Run code) {
        grow(code.count);
        ir::BlockId block = plan_.frames[frame].entry + label;
        uint32_t first = code.first;
        const auto close = [&](uint32_t end) {
            plan_.segments[block].instructions = {first, end - first};
            first = end;
        };
        const uint32_t last = code.first + code.count - 1;
        for (uint32_t at = code.first; at < last; ++at) {
            const Instruction& instruction = module_.instructions[at];
            if (instruction.code <= Code::compare) [[likely]]
                continue;
            if (instruction.code != Code::call) {
                note_instruction(instruction);
                continue;
            }
            const uint32_t callee = module_.list(instruction.operands)[0];
            const Function::Kind kind = module_.functions[callee].kind;
            if (kind == Function::Kind::defined) {
                plan_.moves_structures = true;
                close(at + 1);
                const ir::BlockId resume =
                    add_block({.frame = frame, .label = label, .returned = size32(plan_.frames)});
                add_frame({.function = callee, .call = at, .resume = resume, .depth = plan_.frames[frame].depth + 1});
                jump(block, plan_.frames.back().entry);
                block = resume;
                continue;
            }
            const Operation* operation =
                kind == Function::Kind::operation ? operation_of(module_, instruction) : nullptr;
            if (!operation) continue;
            note_operation(*operation, instruction);
            // These two end the shader.
            if (operation->opcode == Opcode::IgnoreHit || operation->opcode == Opcode::AcceptHitAndEndSearch)
                return close(at + 1);
            if (operation->opcode >= Opcode::WaveMatch && operation->opcode <= Opcode::WaveMultiPrefixBitCount) {
                close(at);
                const ir::BlockId loop = add_block({Segment::Role::repeated, frame, label, {first++, 1}});
                jump(block, loop);
                block = add_block({.frame = frame, .label = label});
                branch(loop, block, loop);
            }
        }
        close(last + 1);
        plan_exit(plan_.frames[frame], block, last);
    }

    void note_instruction(const Instruction& instruction) {
        const auto operands = module_.list(instruction.operands);
        if (instruction.code == Code::extract_value) {
            plan_.extracted[operands[0]] |=
                static_cast<uint8_t>(operands.size() > 1 && operands[1] < 8 ? 1 << operands[1] : 0xff);
            return;
        }
        if (instruction.code == Code::atomic || instruction.code == Code::compare_exchange)
            plan_.has_wide_shared_atomics |= module_.type_of(operands[1]).bits == 64;
        const uint32_t moved = instruction.code == Code::store ? operands[1] : instruction.result;
        if (moved != none && instruction.code != Code::compare_exchange)
            plan_.moves_structures |= module_.type_of(moved).kind == Type::Kind::structure;
    }

    // The first operand of the call that gives a value, if it is that operation's.
    uint32_t operand_of(uint32_t value, Opcode opcode) const {
        if (value == none || module_.values[value].kind != Value::Kind::result) return none;
        const Instruction& call = module_.instructions[module_.values[value].index];
        const Operation* const operation =
            call.code == Code::call && call.operands.count > 2 ? operation_of(module_, call) : nullptr;
        return operation && operation->opcode == opcode ? module_.list(call.operands)[2] : none;
    }

    void note_operation(const Operation& operation, const Instruction& call) {
        const bool is_atomic =
            operation.opcode == Opcode::AtomicBinOp || operation.opcode == Opcode::AtomicCompareExchange;
        if (is_atomic && call.result != none && module_.type_of(call.result).bits == 64) {
            const uint32_t annotated = operand_of(operand_of(call.result, operation.opcode), Opcode::AnnotateHandle);
            plan_.wide_heap_indices.insert(operand_of(annotated, Opcode::CreateHandleFromHeap));
        }
        plan_.uses_quads |= operation.needs_quads();
        if (operation.opcode == Opcode::AllocateRayQuery || operation.opcode == Opcode::AllocateRayQuery2)
            ++plan_.ray_queries;
        if (operation.opcode == Opcode::AttributeAtVertex && call.operands.count > 2) {
            const uint64_t id = module_.values[module_.list(call.operands)[2]].bits;
            if (id < entry_.inputs.size() && entry_.inputs[id].start_row != none)
                for (uint32_t row = 0; row < entry_.inputs[id].rows; ++row)
                    plan_.rows_by_vertex[entry_.inputs[id].start_row + row] = true;
        }
    }

    void plan_exit(const Frame& frame, ir::BlockId from, uint32_t at) {
        constexpr ir::Hint hints[] = {ir::Hint::none, ir::Hint::branch, ir::Hint::flatten, ir::Hint::unroll,
                                      ir::Hint::loop};
        const Instruction& exit = module_.instructions[at];
        const auto operands = module_.list(exit.operands);
        const auto target = [&](size_t position) {
            if (operands[position] == 0) corrupt("a branch leads to a function's first block");
            return frame.entry + operands[position];
        };
        ir::Block& block = program_.blocks[from];
        block.hint = hints[static_cast<size_t>(exit.hint)];
        if (exit.code == Code::unreachable) {
            block.exit = ir::Exit::unreachable;
        } else if (exit.code == Code::return_) {
            if (frame.resume != none) jump(from, frame.resume);
        } else if (exit.code == Code::branch) {
            operands.size() == 1 ? jump(from, target(0)) : branch(from, target(1), target(2));
        } else if (operands.size() == 2) {
            jump(from, target(1));
        } else {
            block.exit = ir::Exit::switch_;
            for (size_t position = 1; position < operands.size(); position += 2) program_.link(from, target(position));
        }
    }

    Plan& plan_;
    const Module& module_;
    const EntryPoint& entry_;
    ir::Program& program_;
    uint64_t size_ = 0;
};

}  // namespace

Plan::Plan(const Module& module, const EntryPoint& entry, ir::Program& program) {
    Planner(*this, module, entry, program).run();
}

}  // namespace dragoman::dxil
