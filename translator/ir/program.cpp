#include "ir/program.hpp"

#include <algorithm>

namespace dragoman::ir {
namespace {

constexpr size_t most_operands = size_t{1} << 24;
constexpr size_t most_blocks = size_t{1} << 18;

}  // namespace

Program::Program() {
    insts.reserve(8);
    insts.push_back({});
    insts.push_back({.op = Op::Const, .type = Type::b1, .nonzero_bits = 0});
    insts.push_back({.op = Op::Const, .type = Type::b1, .args{Value{1}}, .nonzero_bits = 1});
}

void Program::expect(size_t instructions) {
    instructions = std::min(instructions, most_operations / 2);
    insts.reserve(2 * instructions);
    shared.reserve(*this, instructions);
    constants.reserve(*this, instructions / 5);
}

void Program::make_room() {
    if (insts.size() >= most_operations) fail("the shader grows past the limit of {} operations", most_operations);
    insts.reserve(std::clamp<size_t>(2 * insts.size(), 1024, most_operations));
}

void Program::replace(Value old, Value by) {
    Inst& inst = (*this)[old];
    inst.op = Op::Alias;
    inst.flags = 0;
    inst.count = 1;
    inst.args[0] = by;
    is_dirty = true;
}

uint32_t Program::add(Resource resource) {
    resources.push_back(std::move(resource));
    return size32(resources) - 1;
}

uint32_t Program::add(const Varying& varying) {
    varyings.push_back(varying);
    return size32(varyings) - 1;
}

uint32_t Program::builtin(Builtin which, bool output) {
    for (uint32_t id = 0; id < varyings.size(); ++id)
        if (varyings[id].builtin == which && varyings[id].output == output) return id;
    struct Shape {
        Number number;
        Type type;
        uint32_t elements;
    };
    static constexpr std::array shapes{
        Shape{},
#define BUILTIN(name, number, scalar, count, elements) Shape{Number::number, vector_of(Type::scalar, count), elements},
#include "ir/builtins.inc"
#undef BUILTIN
    };
    const Shape& shape = shapes[static_cast<size_t>(which)];
    return add({.output = output,
                .builtin = which,
                .number = shape.number,
                .type = shape.type,
                .elements = shape.elements,
                .patch = which == Builtin::TessLevelOuter || which == Builtin::TessLevelInner});
}

BlockId Program::add_block() {
    if (blocks.size() >= most_blocks) fail("the shader grows past the limit of {} blocks", most_blocks);
    blocks.emplace_back();
    return size32(blocks) - 1;
}

void Program::link(BlockId from, BlockId to) {
    if (blocks[from].successors.empty()) blocks[from].successors.reserve(2);
    blocks[from].successors.push_back(to);
    auto& sources = blocks[to].predecessors;
    if (sources.empty()) sources.reserve(2);
    if (sources.empty() || sources.back() != from) sources.push_back(from);
}

flow::Graph Program::graph() const {
    flow::Graph graph(blocks.size());
    for (const Block& block : blocks) {
        graph.add_node();
        for (const BlockId target : block.successors) graph.add_edge(target);
    }
    return graph;
}

void Program::analyse() {
    flow::Graph now = graph();
    if (now == edges) return;
    edges = std::move(now);
    dominators = flow::Dominators(edges);
    loops_.reset();
    order.assign(dominators.order().begin(), dominators.order().end());
    for (const BlockId id : order) {
        Block& block = blocks[id];
        const auto is_gone = [&](BlockId source) {
            return dominators.rank(source) == flow::nowhere || !has_edge(source, id);
        };
        if (std::ranges::none_of(block.predecessors, is_gone)) continue;
        for (const Value phi : each(block.phis)) {
            Inst& inst = (*this)[phi];
            const std::span<Value> args = operands(inst);
            uint32_t kept = 0;
            for (size_t i = 0; i < args.size(); ++i)
                if (!is_gone(block.predecessors[i])) args[kept++] = args[i];
            if (inst.count > 3 && kept <= 3) std::copy_n(args.begin(), kept, inst.args.begin());
            inst.count = kept;
        }
        std::erase_if(block.predecessors, is_gone);
    }
}

Value Program::insert_after(Value before, const Inst& inst, std::span<const Value> args) {
    const Value value = make(inst, args);
    Inst& anchor = (*this)[before];
    Inst& made = (*this)[value];
    made.block = anchor.block;
    made.origin = anchor.origin;
    made.next = std::exchange(anchor.next, value);
    if (List& body = blocks[anchor.block].body; body.last == before) body.last = value;
    return value;
}

Value Program::make(const Inst& inst, std::span<const Value> args) {
    Inst copy = inst;
    copy.count = size32(args);
    if (args.size() <= 3) {
        for (size_t i = 0; i < args.size(); ++i) copy.args[i] = args[i];
        return make(copy);
    }
    if (pool.size() >= most_operands) fail("the shader grows past the limit of {} operands", most_operands);
    copy.pool = size32(pool);
    pool.append(args);
    return make(copy);
}

}  // namespace dragoman::ir
