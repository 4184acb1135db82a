#include "spirv/typing.hpp"

#include <algorithm>

#include "ir/rays.hpp"

namespace dragoman::spirv {

using namespace ir;

namespace {

// The letters of an operation that has no `r`, `x` or `*`, and at most three operands, all integers or all floats.
struct Kinds {
    uint8_t result = 0;  // each 1 for integers and 2 for floats
    uint8_t operands = 0;
};
constexpr auto fixed_kinds = [] {
    const auto kind = [](char letter) -> uint8_t {
        return letter == 'u' || letter == 'b' || letter == 'd' ? 1 : letter == 'f' ? 2 : 0;
    };
    std::array<Kinds, op_table.size()> kinds{};
    for (size_t op = 0; op < kinds.size(); ++op) {
        const OpInfo& row = op_table[op];
        const auto is_alike = [&](char letter) { return kind(letter) == kind(row.operands[0]); };
        if (row.is_pure && static_cast<Op>(op) != Op::Insert && kind(row.operands[0]) &&
            std::ranges::all_of(row.operands, is_alike))
            kinds[op] = {kind(row.result), kind(row.operands[0])};
    }
    return kinds;
}();

}  // namespace

[[gnu::always_inline]] inline void Typing::note_use(Value value, uint32_t wanted) {
    const uint32_t own = node_of_[value.id];
    if (own != wanted && own != 0) uses_.push_back({value, own, wanted});
}

Typing::Typing(const Program& program)
    : program_(program),
      first_free_(first_resource + size32(program.resources)),
      node_of_(program.insts.size(), 0),
      needs_cast_(program.insts.size(), 0) {
    nodes_.reserve(first_free_ + 96);
    uses_.reserve(program.insts.size() / 2);
    while (nodes_.size() < first_free_) add_node(Type::b32);
    nodes_[floating].votes = 1;
    for (const Type type : program.variables) add_node(type);
    for (const BlockId id : program.order) {
        for (const Value phi : program.each(program.blocks[id].phis))
            node_of_[phi.id] = scalar_of(program[phi].type) == Type::b1 ? integer : add_node(program[phi].type);
        note_body(program.blocks[id].body);
    }
    for (const BlockId id : program.order) {
        const Block& block = program.blocks[id];
        for (const Value phi : program.each(block.phis))
            for (const Value arg : program.operands(program[phi])) note_use(arg, node_of_[phi.id]);
        if (block.exit == Exit::switch_) note_use(block.condition, integer);
    }
    decide();
}

void Typing::note_body(const List& body) {
    const Inst* const insts = program_.insts.data();
    uint32_t* const node_of = node_of_.data();
    for (Value value = body.first; value; value = insts[value.id].next) {
        const Inst& inst = insts[value.id];
        const auto [x, y, z] = inst.args;
        if (const Kinds kinds = fixed_kinds[static_cast<size_t>(inst.op)]; kinds.result) {
            node_of[value.id] = kinds.result;
            if ((node_of[x.id] | node_of[y.id] | node_of[z.id] | kinds.operands) == kinds.operands) continue;
            for (const Value arg : {x, y, z}) note_use(arg, kinds.operands);
        } else if (inst.op == Op::Extract) {
            node_of[value.id] = std::max(node_of[x.id], integer);
        } else if (inst.op == Op::Select) {
            const uint32_t node = node_of[value.id] = scalar_of(inst.type) == Type::b1 ? integer : add_node(inst.type);
            note_use(y, node);
            note_use(z, node);
        } else {
            note_uses(inst, node_of[value.id] = result_node(inst));
        }
    }
}

// With no evidence, 16 bits are a float: more devices have those.
inline uint32_t Typing::add_node(Type type) {
    nodes_.push_back({size32(nodes_), scalar_of(type) == Type::b16 ? 1 : 0});
    return size32(nodes_) - 1;
}

uint32_t Typing::root(uint32_t node) {
    while (nodes_[node].parent != node) node = nodes_[node].parent = nodes_[nodes_[node].parent].parent;
    return node;
}

// The node of the resource or varying that the instruction acts on.
uint32_t Typing::declared(const Inst& inst) const {
    const Value first = inst.count ? program_.operands(inst)[0] : Value{};
    if (!program_.is(first, Op::Descriptor))
        return program_.varyings[inst.imm].number == Number::floating ? floating : integer;
    const Resource& resource = program_.resource_of(first);
    if (resource.kind == ResourceKind::texture || resource.kind == ResourceKind::combined ||
        resource.kind == ResourceKind::image)
        return resource.image.number == Number::floating && inst.op != Op::ImageAtomic &&
                       !(inst.flags & flag::residency)
                   ? floating
                   : integer;
    if (inst.op == Op::QueryGet)
        return number_of(static_cast<RayProperty>(inst.imm & 0xff)) == Number::floating ? floating : integer;
    // What is handed to another shader must have the same type there.
    const Type moved = inst.op == Op::Store ? program_[program_.operands(inst)[2]].type : inst.type;
    return scalar_of(moved) != Type::b32 || resource.kind >= ResourceKind::global
               ? integer
               : first_resource + program_[first].imm;
}

uint32_t Typing::result_node(const Inst& inst) {
    switch (info(inst.op).result) {
        case 'f': return floating;
        case 'r': return declared(inst);
        case 'x':
        case '*': break;
        default:
            // Atomics act on integers only.
            if (inst.op == Op::Atomic && inst.type == Type::b32)
                nodes_[first_resource + program_[program_.operands(inst)[0]].imm].votes = INT32_MIN / 2;
            return integer;
    }
    if (scalar_of(inst.type) == Type::b1) return integer;
    switch (inst.op) {
        case Op::ExtractAt: return std::max(node_of_[inst.args[0].id], integer);
        case Op::Unpack: return scalar_of(inst.type) == Type::b16 ? floating : integer;
        case Op::LoadVariable: return first_free_ + inst.imm;
        default: return add_node(inst.type);
    }
}

void Typing::note_uses(const Inst& inst, uint32_t own) {
    const OpInfo& op = info(inst.op);
    const auto args = program_.operands(inst);
    for (size_t i = 0; i < args.size(); ++i) {
        if (node_of_[args[i].id] == 0) continue;
        const char kind = op.operand(i);
        uint32_t wanted = kind == 'f' ? floating : integer;
        if (kind == 'x') {
            wanted = inst.op == Op::StoreVariable ? first_free_ + inst.imm : own;
        } else if (kind == 'r') {
            wanted = declared(inst);
        } else if (kind == '*') {
            if (inst.op != Op::Pack) continue;
            wanted = inst.type == Type::b32 ? floating : integer;
        }
        note_use(args[i], wanted);
    }
}

void Typing::decide() {
    const uint32_t first_free = first_free_;  // a copy, which the stores below cannot alias
    Node* const nodes = nodes_.data();
    for (const Use& use : uses_) {
        const auto [low, high] = std::minmax({use.own, use.wanted});
        if (low >= first_free) {
            const uint32_t kept = root(low);
            nodes[root(high)].parent = kept;
        } else if (high < first_free && low < first_resource && high >= first_resource) {
            nodes[high].votes += low == floating ? 1 : -1;
        }
    }
    for (const Use& use : uses_)
        if (const auto [low, high] = std::minmax({use.own, use.wanted}); low < first_free && high >= first_free)
            nodes[root(high)].votes += nodes[low].votes > 0 ? 1 : -1;
    for (uint32_t node = first_free; node < nodes_.size(); ++node) nodes[node].votes = nodes[root(node)].votes;
    for (const Use& use : uses_)
        if ((nodes[use.own].votes > 0) != (nodes[use.wanted].votes > 0) &&
            scalar_of(program_[use.value].type) != Type::b1)
            needs_cast_[use.value.id] = 1;
}

}  // namespace dragoman::spirv
