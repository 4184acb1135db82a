// Rebuilds the program's graph as flow::structure() says. Values that the new edges cut off from their uses, and phis
// whose edges no longer arrive one by one, go through variables.
#include <algorithm>

#include "flow/structure.hpp"
#include "lower/lanes.hpp"
#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;
using flow::nowhere;
using flow::Structure;

std::vector<flow::Traits> traits_of(Program& program) {
    const bool has_lanes = program.summary().has<Effect::lanes>() || program.summary().has(Op::Barrier);
    constexpr uint32_t light_work = 24;
    std::vector<flow::Traits> all(program.blocks.size());
    for (const BlockId id : program.order) {
        const Block& block = program.blocks[id];
        flow::Traits& traits = all[id] = {block.exit == Exit::switch_, true, false, block.pending_joins};
        uint32_t work = 0;
        for (const Value value : program.each(block.body)) {
            const Effect effect = program[value].effect();
            traits.crosses_lanes |= crosses_lanes(program[value]);
            traits.is_light &= ++work <= light_work && effect != Effect::lanes && effect != Effect::derivative &&
                               effect != Effect::barrier;
            if (!traits.is_light && (block.pending_joins == 0 || !has_lanes)) break;
        }
    }
    return all;
}

class Rebuilder {
public:
    explicit Rebuilder(Builder& builder)
        : b(builder),
          program(builder.program),
          old_blocks(size32(program.blocks)),
          plan(flow::structure(program.graph(), program.dominators, traits_of(program))) {}

    void run(bool adds_exits) {
        program.blocks.reserve(old_blocks + plan.nodes.size() - program.order.size());
        program.order.clear();
        program.order.reserve(plan.nodes.size());
        for (const Structure::Node& node : plan.nodes)
            program.order.push_back(node.block == nowhere ? program.add_block() : node.block);
        for (BlockId id = 0; id < old_blocks; ++id) {
            old_sources.add_node();
            for (const BlockId source : program.blocks[id].predecessors) old_sources.add_edge(source);
            program.blocks[id].predecessors.clear();
        }
        if (plan.has_selector) selector = add_variable(Type::b32);
        for (size_t i = 0; i < plan.nodes.size(); ++i) connect(plan.nodes[i], program.order[i]);
        operand_of.resize(old_blocks, nowhere);
        for (size_t i = 0; i < plan.nodes.size(); ++i)
            if (const BlockId id = plan.nodes[i].phis_of; id != nowhere && program.blocks[id].phis.first)
                move_phis(id, program.order[i]);
        if (adds_exits) add_loop_exits(b);
        program.edges = program.graph();
        const flow::Dominators old_tree = std::exchange(program.dominators, flow::Dominators(program.edges));
        if (plan.has_selector || adds_exits) repair(old_tree);
    }

private:
    uint32_t add_variable(Type type) {
        program.variables.push_back(type);
        return size32(program.variables) - 1;
    }

    Value add(BlockId block, Op op, Type type, std::initializer_list<Value> args, uint32_t imm = 0) {
        const Value value = program.make({.op = op, .type = type, .imm = imm}, {args.begin(), args.size()});
        program.append(program.blocks[block].body, block, value);
        return value;
    }

    void connect(const Structure::Node& node, BlockId id) {
        Block& block = program.blocks[id];
        const auto [first, second] = node.selects;
        if (first != nowhere || second != nowhere) {
            Value target = b.u32(std::min(first, second));
            if (first != nowhere && second != nowhere)
                target = add(id, Op::Select, Type::b32, {block.condition, b.u32(first), b.u32(second)});
            add(id, Op::StoreVariable, Type::none, {target}, selector);
        }
        if (node.exit == Structure::Exit::test) {
            Value target = add(id, Op::LoadVariable, Type::b32, {}, selector);
            if (node.count > 1) target = add(id, Op::ISub, Type::b32, {target, b.u32(node.first)});
            block.exit = Exit::branch;
            block.condition = add(id, Op::ICmp, Type::b1, {target, b.u32(node.count > 1 ? node.count : node.first)},
                                  node.count > 1 ? less : equal);
        } else if (node.exit != Structure::Exit::original) {
            block.exit = node.exit == Structure::Exit::jump ? Exit::jump : Exit::unreachable;
            block.condition = {};
        }
        block.successors.clear();
        for (const uint32_t target : plan.targets_of(node)) program.link(id, program.order[target]);
        if (node.merge != nowhere) block.merge = program.order[node.merge];
        if (node.continue_target == nowhere) return;
        block.continue_target = program.order[node.continue_target];
        if (node.phis_of == nowhere) return;
        for (const BlockId source : old_sources[node.phis_of])
            if (program.blocks[source].hint >= Hint::unroll && program.dominators.dominates(node.phis_of, source))
                block.hint = program.blocks[source].hint;
    }

    // The old block that every way through this one comes from, if there is one.
    BlockId origin_of(BlockId id) const {
        while (id >= old_blocks && program.blocks[id].predecessors.size() == 1) id = program.blocks[id].predecessors[0];
        return id < old_blocks ? id : nowhere;
    }

    void move_phis(BlockId from, BlockId to) {
        const auto sources = old_sources[from];
        for (uint32_t i = 0; i < sources.size(); ++i) operand_of[sources[i]] = i;
        picks.clear();
        for (const BlockId source : program.blocks[to].predecessors) {
            const BlockId origin = origin_of(source);
            picks.push_back(origin == nowhere ? nowhere : operand_of[origin]);
        }
        for (const BlockId source : sources) operand_of[source] = nowhere;
        const bool is_direct = picks.size() == sources.size() && std::ranges::find(picks, nowhere) == picks.end();

        if (is_direct && from == to && std::ranges::is_sorted(picks)) return;
        for (Value phi = std::exchange(program.blocks[from].phis, {}).first, next; phi; phi = next) {
            next = program[phi].next;
            const auto args = program.operands(program[phi]);
            old_args.clear();
            old_args.append(args);
            if (is_direct) {
                for (size_t i = 0; i < picks.size(); ++i) args[i] = old_args[picks[i]];
                program.append(program.blocks[to].phis, to, phi);
                continue;
            }
            const uint32_t variable = add_variable(program[phi].type);
            List& body = program.blocks[from].body;
            program[phi] = {.op = Op::LoadVariable,
                            .type = program[phi].type,
                            .imm = variable,
                            .block = from,
                            .next = body.first,
                            .origin = program[phi].origin};
            body = {phi, body.last ? body.last : phi};
            for (size_t i = 0; i < sources.size(); ++i)
                if (!program.is(old_args[i], Op::Undef))
                    add(sources[i], Op::StoreVariable, Type::none, {old_args[i]}, variable);
        }
    }

    // The value as it can be had at the present end of the block.
    Value reach(Value value, BlockId block) {
        const Inst inst = program[value];
        if (inst.op == Op::Const || inst.op == Op::Undef || program.dominators.dominates(inst.block, block))
            return value;
        if (inst.op == Op::Descriptor) {
            const Value copy = add(block, inst.op, inst.type, {reach(inst.args[0], block)}, inst.imm);
            program[copy].flags = inst.flags;
            return copy;
        }
        if (value.id >= spills.size()) spills.resize(program.insts.size());
        Spill& spill = spills[value.id];
        if (spill.variable == nowhere) {
            spill.variable = add_variable(inst.type);
            add(inst.block, Op::StoreVariable, Type::none, {value}, spill.variable);
        }
        if (!spill.loaded || program[spill.loaded].block != block)
            spill.loaded = add(block, Op::LoadVariable, inst.type, {}, spill.variable);
        return spill.loaded;
    }

    void repair(const flow::Dominators& old_tree) {
        // By block: whether one of its dominators is none any more.
        PodVector<uint8_t> is_cut_off(program.blocks.size(), 0);
        for (const BlockId id : std::span(old_tree.order()).subspan(1))
            is_cut_off[id] = is_cut_off[old_tree.parent(id)] || !program.dominators.dominates(old_tree.parent(id), id);
        const auto mend = [&](Value user, size_t index, BlockId block) {
            const Value old = program.operand(user, index);
            if (program.dominators.dominates(program[old].block, block)) return;
            const Value value = reach(old, block);
            program.operands(program[user])[index] = value;
        };
        for (const BlockId id : program.order) {
            if (!is_cut_off[id]) continue;
            Block& block = program.blocks[id];
            for (Value value = std::exchange(block.body, {}).first, next; value; value = next) {
                next = program[value].next;
                for (size_t i = 0; i < program[value].count; ++i) mend(value, i, id);
                program.append(block.body, id, value);
            }
            block.condition = reach(block.condition, id);
        }
        for (const BlockId id : program.order)
            for (const Value phi : program.each(program.blocks[id].phis))
                for (size_t i = 0; i < program[phi].count; ++i) mend(phi, i, program.blocks[id].predecessors[i]);
    }

    struct Spill {
        uint32_t variable = nowhere;
        Value loaded;
    };

    Builder& b;
    Program& program;
    uint32_t old_blocks;
    Structure plan;
    flow::Graph old_sources{old_blocks};
    uint32_t selector = nowhere;
    PodVector<uint32_t> operand_of;  // by old block, for the phis at hand
    PodVector<uint32_t> picks;
    PodVector<Value> old_args;
    PodVector<Spill> spills;  // by value
};

}  // namespace

void structurize(Builder& b, const Host& host) {
    if (b.program.order.size() > 1) Rebuilder(b).run(host.has(Trait::loses_loop_values));
}

}  // namespace dragoman::passes
