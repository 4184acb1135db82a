#include "maxwell/flow.hpp"

#include <memory_resource>
#include <unordered_map>

namespace dragoman::maxwell {
namespace {

constexpr uint32_t deepest_stack = 256;
constexpr size_t most_instructions = 1 << 20;  // with calls inlined
constexpr uint32_t always = 15;                // as a condition code's test

// In Flow::instructions.
uint32_t position_of(uint32_t offset) { return offset / 8 - offset / 32; }

// What the instruction takes off the stack, with all above it.
Opcode popped_by(Opcode opcode) {
    switch (opcode) {
        case Opcode::SYNC: return Opcode::SSY;
        case Opcode::BRK: return Opcode::PBK;
        case Opcode::CONT: return Opcode::PCNT;
        case Opcode::RET: return Opcode::PRET;
        case Opcode::LONGJMP: return Opcode::PLONGJMP;
        case Opcode::EXIT: return Opcode::PEXIT;
        default: return Opcode::invalid;
    }
}

class Finder {
public:
    Finder(const Shader& source, const IndirectTargets& known)
        : shader(source), indirect(known), marks(source.code.size() / 8 + 3, 0) {}

    // A target in the middle of a block that was already made takes another round.
    Flow run(ir::Program& program) {
        result.instructions.extend(marks.size());
        while (!explore()) {
        }
        program.expect(taken);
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
        const std::optional<uint32_t> offset = at.is_absolute() ? offset_of_address(shader, given) : given;
        if (!offset)
            fail_at(at.offset,
                    "control goes to {:#x} in the code region, outside the program: the state needs the program's "
                    "\"address\", and what it calls in \"libraries\"",
                    given);
        return *offset;
    }

    uint32_t direct_target() const {
        if (at.bit(5) && at.opcode != Opcode::PEXIT)
            fail_at(at.offset, "only a branch can take its target from a bank");
        return offset_of_target(at.is_absolute() ? at.bits(20, 32) : at.relative_target());
    }

    bool is_indirect() const {
        return at.opcode == Opcode::BRX || at.opcode == Opcode::JMX ||
               ((at.opcode == Opcode::BRA || at.opcode == Opcode::JMP) && at.bit(5));
    }

    // Adds the edges of a branch that is taken, or says what kind of block it needs.
    FlowBlock::End take(uint32_t stack, bool in_own_block) {
        if (is_indirect()) {
            const auto found = indirect.find({at.offset, stacks[stack].hash});
            if (found != indirect.end() && in_own_block)
                for (const uint32_t given : found->second) lead_to(offset_of_target(given), stack);
            return FlowBlock::End::indirect;
        }
        const Opcode wanted = popped_by(at.opcode);
        if (wanted == Opcode::invalid) {
            lead_to(direct_target(), stack);
            return FlowBlock::End::goes_on;
        }
        while (stack != 0 && stacks[stack].kind != wanted) stack = stacks[stack].below;
        if (stack == 0 && at.opcode == Opcode::EXIT) return FlowBlock::End::exit;
        if (stack == 0)
            fail_at(at.offset, "the control stack holds no {} on a path that leads here",
                    rows()[static_cast<size_t>(wanted)].name);
        lead_to(stacks[stack].target, stacks[stack].below);
        return FlowBlock::End::goes_on;
    }

    // Whether the instruction ends its block.
    bool control(uint32_t& stack, bool is_taken, FlowBlock& block) {
        block.stack = stacks[stack].hash;
        if (at.opcode == Opcode::CAL || at.opcode == Opcode::JCAL) {
            lead_to(direct_target(), push(stack, Opcode::PRET, at.offset + 8));
            return true;
        }
        if (!at.has_predicate()) {
            stack = push(stack, at.opcode, direct_target());
            return false;
        }
        if (at.bits(16, 4) == (pt | 8) || at.bits(0, 5) == 0) return false;
        if (is_taken || (at.bits(16, 4) == pt && at.bits(0, 5) == always)) {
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
        const Decoder& decode = Decoder::get();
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
            goes_on =
                (out->opcode < Opcode::BRA || out->opcode > Opcode::EXIT) && index < end && mark_of[index] != target;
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
            if (at.opcode >= Opcode::BRA && at.opcode <= Opcode::EXIT && control(node.stack, node.is_taken, block))
                break;
        }
        taken += block.count;
        result.blocks.push_back(block);
    }

    const Shader& shader;
    const IndirectTargets& indirect;
    PodVector<uint8_t> marks;  // by word
    uint32_t rounds = 0;
    size_t taken = 0;  // instructions, in all blocks
    PodVector<Token> stacks{1, {}};
    std::pmr::monotonic_buffer_resource arena{4096};
    std::pmr::map<std::tuple<uint32_t, Opcode, uint32_t>, uint32_t> tokens{&arena};
    PodVector<Node> nodes;
    std::pmr::unordered_map<uint64_t, Number> numbers{&arena};
    flow::Graph edges;
    Instruction at;
    bool is_stable = true;
    Flow result;
};

}  // namespace

Flow find_flow(const Shader& shader, const IndirectTargets& indirect, ir::Program& program) {
    return Finder(shader, indirect).run(program);
}

}  // namespace dragoman::maxwell
