#include "resources/mirror.hpp"

namespace dragoman::resources {
namespace {

using namespace ir;

class Mirror {
public:
    Mirror(Builder& builder, const Order& positions, const Tracer::Loads& places, const Trace& graph)
        : b(builder),
          program(builder.program),
          order(positions),
          loads(places),
          trace(graph),
          values(graph.nodes.size()) {}

    // The graph may have cycles, so all copies are made before any gets its operands.
    Value run(const std::function<Value(uint32_t)>& at_leaf) {
        for (const uint32_t leaf : trace.leaves) values[leaf] = at_leaf(leaf);
        std::vector<uint32_t> copied;
        // Children mostly come after their parents.
        for (uint32_t id = size32(values); id-- > 0;) {
            if (values[id] || (values[id] = common_value(trace.nodes[id]))) continue;
            values[id] = copy_of(trace.nodes[id]);
            copied.push_back(id);
        }
        for (const uint32_t id : copied) fill(trace.nodes[id], values[id]);
        return values[0];
    }

private:
    // What all of a node's children have, if it needs no copy for that reason.
    Value common_value(const TraceNode& node) const {
        Value only;
        bool has_gaps = false;
        for (const uint32_t child : node.children) {
            has_gaps |= child == TraceNode::never;
            if (child == TraceNode::never) continue;
            if (!values[child] || (only && only != values[child])) return {};
            only = values[child];
        }
        if (!only) return b.u32(0);
        const Inst& inst = program[node.choice];
        const bool is_plain = inst.op == Op::Select || (inst.op == Op::Phi && !program.is_loop_header(inst.block));
        return program.is(only, Op::Const) || (is_plain && !has_gaps) ? only : Value{};
    }

    Value insert(Value after, const Inst& like, std::span<const Value> args) {
        const std::vector<Value> own(args.begin(), args.end());
        return program.insert_after(after, {.op = like.op, .type = like.type, .flags = like.flags, .imm = like.imm},
                                    own);
    }

    // The same access to a twin of its local memory.
    Value in_shadow(Value access, uint32_t shadow) {
        const Inst inst = program[access];
        const Value memory =
            insert(access, {.op = Op::Descriptor, .type = Type::descriptor, .imm = shadow}, {{Value{}}});
        const Value copy = insert(memory, inst, program.operands(inst));
        program.operands(program[copy])[0] = memory;
        return copy;
    }

    Value copy_of(const TraceNode& node) {
        const Inst inst = program[node.choice];
        if (inst.op == Op::Phi) {
            const Value phi = add_phi(program, inst.block, Type::b32, inst.origin);
            program[phi].flags = inst.flags;
            return phi;
        }
        if (inst.op == Op::Load)
            return in_shadow(node.choice, program.add({.kind = ResourceKind::scratch,
                                                       .size = program.resource_of(inst.args[0]).size}));
        if (inst.op != Op::RawLoad) return insert(node.choice, inst, program.operands(inst));
        // A chain of selects, each of which takes the one before it where its own place is not the one.
        const auto places = loads(node.choice);
        Value chain = b.u32(0);
        for (const LoadedFrom& from : places)
            chain = insert(&from == places.data() ? places.back().when : chain, {.op = Op::Select, .type = Type::b32},
                           std::array{from.when, Value{}, chain});
        return chain;
    }

    // A child's value, for an instruction that comes after `user`, or for the end of a block.
    Value operand(uint32_t child, BlockId block, Value user = {}) const {
        if (child == TraceNode::never) return b.u32(0);
        const Value value = values[child];
        const Inst& inst = program[value];
        if (inst.op != Op::Const &&
            (!program.dominators.dominates(inst.block, block) || (user && order.is_before(user, value))))
            fail("one word of the handle is indexed at run time after another was chosen, which cannot be followed");
        return value;
    }

    void fill(const TraceNode& node, Value copy) {
        const Inst inst = program[node.choice];
        const auto set = [&](Value user, size_t index, uint32_t child) {
            const Value value = operand(child, program[user].block, user);
            program.operands(program[user])[index] = value;
        };
        for (size_t i = node.children.size(); i-- > 0;) {
            const uint32_t child = node.children[i];
            if (inst.op == Op::Phi) {
                const Value value = operand(child, program.blocks[inst.block].predecessors[i]);
                program.operands(program[copy])[i] = value;
            } else if (inst.op == Op::Load) {
                set(in_shadow(node.stores[i], program[program.operand(copy, 0)].imm), 2, child);
            } else if (inst.op == Op::RawLoad) {
                set(copy, 1, child);
                copy = program[copy].args[2];
            } else {
                set(copy, inst.op == Op::Select ? 1 + i : 0, child);
            }
        }
    }

    Builder& b;
    Program& program;
    const Order& order;
    const Tracer::Loads& loads;
    const Trace& trace;
    std::vector<Value> values;  // by node
};

}  // namespace

Value mirror(Builder& b, const Order& order, const Tracer::Loads& loads, const Trace& trace,
             const std::function<Value(uint32_t leaf)>& at_leaf) {
    return Mirror(b, order, loads, trace).run(at_leaf);
}

}  // namespace dragoman::resources
