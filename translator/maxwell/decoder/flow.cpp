#include "maxwell/decoder/flow.hpp"

#include <unordered_map>

namespace dragoman::maxwell {
namespace {

constexpr uint32_t deepest_stack = 256;
constexpr size_t most_instructions = 1 << 20;  // with calls inlined

// In Flow::instructions.
uint32_t position_of(uint32_t offset) { return offset / 8 - offset / 32; }

template <class Structure>
Control control_from(const Structure& fields) {
    using enum Control::Action;
    Control control;
    if constexpr (requires { fields.jumps_to; }) control = {jump, fields.jumps_to};
    if constexpr (requires { fields.calls; }) control = {call, fields.calls};
    if constexpr (requires { fields.pushes; }) control = {push, fields.pushes};
    if constexpr (requires { fields.pops; }) control = {pop, {}, fields.pops};
    if constexpr (requires { fields.test; }) control.test = fields.test;
    if constexpr (requires { fields.is_uniform; }) control.is_uniform = fields.is_uniform;
    return control;
}

// A failed assertion's trap aborts the launch. Its results no longer matter, but the thread must not run on.
FlowBlock::End end_at_trap(const Instruction& instruction) {
    if (fields_of<op::BPT>(instruction).mode != op::BPT::trap)
        fail_at(instruction.offset, "it enters the driver's debugger");
    return FlowBlock::End::exit;
}

bool is_control(const Instruction& instruction) { return instruction.info().support == Support::control; }

class Finder {
public:
    Finder(const Shader& source, const ir::Plan& known)
        : shader(source), plan(known), marks(source.code.size() / 8 + 3, 0) {}

    // A target in the middle of a block that was already made takes another round.
    Flow run(ir::Program& program) {
        result.instructions.extend(marks.size());
        while (!explore()) {
        }
        program.expect(2 * taken);  // with what the passes add
        program.blocks.reserve(nodes.size() * 2);
        for (size_t i = 0; i < nodes.size(); ++i) program.add_block();
        for (uint32_t id = 0; id < nodes.size(); ++id) {
            ir::Block& block = program.blocks[id];
            const auto successors = edges[id];
            block.pending_joins = stacks[nodes[id].stack].joins;
            for (const uint32_t successor : successors) program.link(id, successor);
            block.exit = exit_of(result.blocks[id].end, successors.size());
        }
        return std::move(result);
    }

private:
    struct Token {
        Opcode kind = Opcode::invalid;
        uint32_t target = 0;
        uint32_t below = 0;
        uint32_t depth = 0;
        uint32_t joins = 0;
        uint64_t hash = 0;
    };
    struct Node {
        uint32_t offset;
        uint32_t stack;
        bool is_taken;  // it stands for a conditional instruction's effect
    };
    struct Number {
        uint32_t round;
        uint32_t node;
    };
    // A word is marked as a target, or else with the round in which a block last passed it.
    static constexpr uint8_t target = 1;

    static ir::Exit exit_of(FlowBlock::End end, size_t successors) {
        if (end == FlowBlock::End::indirect) return successors == 0 ? ir::Exit::unreachable : ir::Exit::switch_;
        return end == FlowBlock::End::exit          ? ir::Exit::return_
               : end == FlowBlock::End::conditional ? ir::Exit::branch
                                                    : ir::Exit::jump;
    }

    // An old mark that looks new only costs a round.
    uint8_t passed() const { return static_cast<uint8_t>(rounds % 250 + 2); }

    bool explore() {
        taken = 0;
        result.blocks.clear();
        nodes.clear();
        nodes.push_back({shader.prologue + 8, 0, false});
        ++rounds;
        edges = flow::Graph(64);
        is_stable = true;
        if (shader.prologue != 0) nodes[0].stack = push(0, Opcode::PEXIT, 0);
        // The entry is no branch's target, so a loop at the start of the code gets a block before it.
        for (size_t id = 0; id < nodes.size(); ++id) {
            edges.add_node();
            scan(nodes[id], id == 0);
        }
        return is_stable;
    }

    uint32_t push(uint32_t below, Opcode kind, uint32_t to) {
        const auto [found, is_new] = tokens.try_emplace({below, kind, to}, size32(stacks));
        if (!is_new) return found->second;
        for (uint32_t caller = below; caller != 0 && kind == Opcode::PRET; caller = stacks[caller].below)
            if (stacks[caller].kind == kind && stacks[caller].target == to)
                fail_at(at.offset, "the code is recursive, or pushes in a loop, so its stack has no size");
        const Token under = stacks[below];
        if (under.depth == deepest_stack)
            fail_at(at.offset, "the control stack grows past {} entries: the code is recursive, or pushes in a loop",
                    deepest_stack);
        const uint64_t hash = (under.hash + (uint64_t{to} << 8 | static_cast<uint64_t>(kind))) * 0x9e3779b97f4a7c15;
        stacks.push_back({kind, to, below, under.depth + 1, under.joins + (kind == Opcode::SSY || kind == Opcode::PBK),
                          hash ^ hash >> 29});
        return found->second;
    }

    void lead_to(uint32_t offset, uint32_t stack, bool is_taken = false) {
        if (offset % 8 != 0 || uint64_t{skip_schedule(offset)} + 8 > shader.code.size())
            fail_at(at.offset, "control goes to {:#x}, where the code has no instruction: it ends at {:#x}", offset,
                    shader.code.size());
        offset = skip_schedule(offset);
        if (uint8_t& mark = marks[offset / 8]; !is_taken) {
            is_stable &= mark != passed();
            mark = target;
        }
        Number& number = numbers[uint64_t{stack} << 32 | offset | is_taken];
        if (number.round != rounds) {
            number = {rounds, size32(nodes)};
            nodes.push_back({offset, stack, is_taken});
        }
        edges.add_edge(number.node);
    }

    uint32_t offset_of_target(uint32_t given) const {
        const std::optional<uint32_t> offset = control.target.is_absolute ? offset_of_address(shader, given) : given;
        if (!offset && shader.cubin && shader.cubin->externals.contains(given))
            fail_at(at.offset, "it calls {}, which is not in the file", printable(shader.cubin->externals.at(given)));
        if (!offset)
            fail_at(at.offset,
                    "control goes to {:#x} in the code region, outside the program: the state needs the program's "
                    "\"address\", and what it calls in \"libraries\"",
                    given);
        return *offset;
    }

    uint32_t direct_target() const {
        if (control.target.is_indirect) fail_at(at.offset, "only a branch can take its target from a bank");
        const uint32_t given = control.target.place.address.offset;
        return offset_of_target(control.target.is_absolute ? given : at.offset + 8 + given);
    }

    // Adds the edges of a branch that is taken, or says what kind of block it needs.
    FlowBlock::End take(uint32_t stack, bool in_own_block) {
        if (control.target.is_indirect) {
            const auto found = plan.targets.find({stacks[stack].hash, at.offset});
            if (found != plan.targets.end() && in_own_block)
                for (const uint32_t given : found->second) lead_to(offset_of_target(given), stack);
            return FlowBlock::End::indirect;
        }
        if (at.opcode == Opcode::BPT) return end_at_trap(at);
        const Opcode wanted = control.pops;
        if (wanted == Opcode::invalid) {
            lead_to(direct_target(), stack);
            return FlowBlock::End::goes_on;
        }
        while (stack != 0 && stacks[stack].kind != wanted) stack = stacks[stack].below;
        if (stack == 0 && at.opcode == Opcode::EXIT) return FlowBlock::End::exit;
        if (stack == 0)
            fail_at(at.offset, "the control stack holds no {} on a path that leads here",
                    opcodes()[static_cast<size_t>(wanted)].name);
        lead_to(stacks[stack].target, stacks[stack].below);
        return FlowBlock::End::goes_on;
    }

    // Whether the instruction ends its block.
    bool follow(uint32_t& stack, bool is_taken, FlowBlock& block) {
        control = control_of(at);
        block.stack = stacks[stack].hash;
        if (control.action == Control::Action::call) {
            lead_to(direct_target(), push(stack, Opcode::PRET, at.offset + 8));
            return true;
        }
        if (control.action == Control::Action::push) {
            stack = push(stack, at.opcode, direct_target());
            return false;
        }
        const Predicate guard = at.predicate();
        if ((guard.number == pt && guard.negated) || control.test == 0) return false;
        if (is_taken || (guard.number == pt && control.test == always)) {
            block.end = take(stack, true);
            return true;
        }
        if (take(stack, false) != FlowBlock::End::goes_on) lead_to(at.offset, stack, true);
        lead_to(at.offset + 8, stack);
        block.end = FlowBlock::End::conditional;
        return true;
    }

    // Takes instructions up to a target, or up to and with one that may change the flow. Gives the offset after them.
    [[gnu::noinline]] uint32_t take_run(uint32_t offset, bool is_taken) {
        if (uint64_t{offset} + 8 > shader.code.size())
            fail_at(at.offset, "truncated or corrupt: the code ends at {:#x} without an EXIT", shader.code.size());
        const uint8_t* const code = shader.code.data();
        uint8_t* const mark_of = marks.data();
        const size_t first = offset / 8;
        const size_t end = shader.code.size() / 8;
        Instruction* out = &result.instructions[position_of(offset)];
        size_t index = first;
        for (bool goes_on = true; goes_on; ++out) {
            if (mark_of[index] <= target) {
                uint64_t word;
                std::memcpy(&word, code + 8 * index, sizeof word);
                *out = decode(word, static_cast<uint32_t>(8 * index));
                if (out->opcode == Opcode::invalid) fail_at(out->offset, "unknown instruction or modifier");
            }
            if (++index % 4 == 0) ++index;
            goes_on = !is_control(*out) && index < end && mark_of[index] != target;
        }
        const size_t unmarked = first + (mark_of[first] == target ? 1 : 0);
        if (!is_taken) std::fill(mark_of + unmarked, mark_of + index, passed());
        return static_cast<uint32_t>(8 * index);
    }

    void scan(Node node, bool is_entry) {
        FlowBlock block{.first = position_of(node.offset)};
        for (uint32_t offset = node.offset;;) {
            if (offset < shader.code.size() && marks[offset / 8] == target && (block.count != 0 || is_entry)) {
                lead_to(offset, node.stack);
                break;
            }
            offset = take_run(offset, node.is_taken);
            block.count = position_of(offset) - block.first;
            at = result.instructions[block.first + block.count - 1];
            if (taken + block.count > most_instructions)
                fail_at(at.offset, "with its calls inlined, the program passes the limit of {} instructions",
                        most_instructions);
            if (is_control(at) && follow(node.stack, node.is_taken, block)) break;
        }
        taken += block.count;
        result.blocks.push_back(block);
    }

    const Shader& shader;
    const ir::Plan& plan;
    PodVector<uint8_t> marks;  // by word
    uint32_t rounds = 0;
    size_t taken = 0;  // instructions, in all blocks
    PodVector<Token> stacks{1, {}};
    std::map<std::tuple<uint32_t, Opcode, uint32_t>, uint32_t> tokens;
    PodVector<Node> nodes;
    std::unordered_map<uint64_t, Number> numbers;
    flow::Graph edges;
    Instruction at;
    Control control;  // of `at`, if it has one
    bool is_stable = true;
    Flow result;
};

}  // namespace

Control control_of(const Instruction& instruction) {
    switch (instruction.opcode) {
#define ROW(name, encodings, support, ...)                                                                         \
    case Opcode::name:                                                                                             \
        if constexpr (Support::support == Support::control) return control_from(fields_of<op::name>(instruction)); \
        break;
#include "maxwell/decoder/instructions.inc"  // NOLINT(bugprone-branch-clone)
        case Opcode::invalid: break;
    }
    return {};
}

Flow find_flow(const Shader& shader, const ir::Plan& plan, ir::Program& program) {
    return Finder(shader, plan).run(program);
}

// All variables past the registers, which are few, count as written.
PodVector<ir::Variables::Set> forecast_writes(const Flow& flow) {
    PodVector<ir::Variables::Set> sets(flow.blocks.size(), ir::Variables::Set().set() << rz);
    for (size_t id = 0; id < sets.size(); ++id)
        for (const Instruction& instruction : flow.code_of(flow.blocks[id]))
            for (const Run run : instruction.written)
                for (uint32_t i = 0; i < run.count; ++i) sets[id][run.first + i] = true;
    return sets;
}

}  // namespace dragoman::maxwell
