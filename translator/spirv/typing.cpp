#include "spirv/typing.hpp"

#include "ir/rays.hpp"

namespace dragoman::spirv {

using namespace ir;

namespace {

// For arithmetic whose result and first two operands are all integers or all floats, that letter.
constexpr auto one_kind = [] {
    std::array<char, op_table.size()> kinds{};
    for (size_t op = 0; op < kinds.size(); ++op) {
        const OpInfo& row = op_table[op];
        if ((row.result == 'u' || row.result == 'f') && row.operands[0] == row.result && row.operands[1] == row.result)
            kinds[op] = row.result;
    }
    return kinds;
}();

}  // namespace

inline void Typing::note_use(Value value, uint32_t wanted) {
    if (wanted == node_of_[value.id]) return;
    const Op op = program_[value].op;
    if (op != Op::Const && op != Op::Undef) uses_.push_back({value, wanted});
}

Typing::Typing(const Program& program)
    : program_(program),
      first_free_(first_resource + size32(program.resources)),
      node_of_(program.insts.size()),
      needs_cast_(program.insts.size()) {
    nodes_.reserve(first_free_ + 128);
    uses_.reserve(256);
    while (nodes_.size() < first_free_) add_node(Type::b32);
    nodes_[real].votes = 1;
    for (const Type type : program.variables) add_node(type);
    for (const BlockId id : program.order) {
        for (const Value phi : program.each(program.blocks[id].phis)) node_of_[phi.id] = result_node(program[phi]);
        for (const Value value : program.each(program.blocks[id].body)) {
            const Inst& inst = program[value];
            const char kind = one_kind[static_cast<size_t>(inst.op)];
            if (!kind || inst.count != 2) {
                node_of_[value.id] = result_node(inst);
                note_uses(value);
                continue;
            }
            const uint32_t node = node_of_[value.id] = kind == 'f' ? real : integer;
            note_use(inst.args[0], node);
            note_use(inst.args[1], node);
        }
    }
    for (const BlockId id : program.order) {
        const Block& block = program.blocks[id];
        for (const Value phi : program.each(block.phis)) note_uses(phi);
        if (block.exit == Exit::choose) uses_.push_back({block.condition, integer});
    }
    decide();
}

// With no evidence, 16 bits are a float: more devices have those.
uint32_t Typing::add_node(Type type) {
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
    if (!program_.is(first, Op::Descriptor)) return program_.varyings[inst.imm].number == Number::real ? real : integer;
    const Resource& resource = program_.resource_of(first);
    if (resource.kind == ResourceKind::texture || resource.kind == ResourceKind::combined ||
        resource.kind == ResourceKind::image)
        return resource.image.number == Number::real && inst.op != Op::ImageAtomic && !(inst.flags & flag::residency)
                   ? real
                   : integer;
    if (inst.op == Op::QueryGet)
        return number_of(static_cast<RayProperty>(inst.imm & 0xff)) == Number::real ? real : integer;
    // What is handed to another shader must have the same type there.
    const Type moved = inst.op == Op::Store ? program_[program_.operands(inst)[2]].type : inst.type;
    return scalar_of(moved) != Type::b32 || resource.kind >= ResourceKind::global
               ? integer
               : first_resource + program_[first].imm;
}

uint32_t Typing::result_node(const Inst& inst) {
    switch (info(inst.op).result) {
        case 'f': return real;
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
        case Op::Extract:
        case Op::ExtractAt: return node_of_[inst.args[0].id];
        case Op::Unpack: return scalar_of(inst.type) == Type::b16 ? real : integer;
        case Op::LoadVariable: return first_free_ + inst.imm;
        default: return add_node(inst.type);
    }
}

void Typing::note_uses(Value value) {
    const Inst& inst = program_[value];
    const OpInfo& op = info(inst.op);
    const auto args = program_.operands(inst);
    for (size_t i = 0; i < args.size(); ++i) {
        const char kind = op.operand(i);
        uint32_t wanted = kind == 'f' ? real : integer;
        if (kind == 'x') {
            wanted = inst.op == Op::StoreVariable ? first_free_ + inst.imm : node_of_[value.id];
        } else if (kind == 'r') {
            wanted = declared(inst);
        } else if (kind == '*') {
            if (inst.op != Op::Pack) continue;
            wanted = inst.type == Type::b32 ? real : integer;
        }
        note_use(args[i], wanted);
    }
}

void Typing::decide() {
    const auto is_free = [&](uint32_t node) { return node >= first_free_; };
    const auto vote = [&](uint32_t on, uint32_t as) { nodes_[root(on)].votes += is_real_node(as) ? 1 : -1; };
    for (const Use& use : uses_) {
        const uint32_t low = std::min(node_of_[use.value.id], use.wanted);
        const uint32_t high = std::max(node_of_[use.value.id], use.wanted);
        if (is_free(low)) {
            nodes_[root(high)].parent = root(low);
        } else if (low < first_resource && high >= first_resource && !is_free(high)) {
            vote(high, low);
        }
    }
    for (const Use& use : uses_) {
        const uint32_t own = node_of_[use.value.id];
        if (is_free(own) != is_free(use.wanted)) vote(std::max(own, use.wanted), std::min(own, use.wanted));
    }
    for (uint32_t node = first_free_; node < nodes_.size(); ++node) nodes_[node].votes = nodes_[root(node)].votes;
    for (const Use& use : uses_)
        if (is_real(use.value) != is_real_node(use.wanted) && scalar_of(program_[use.value].type) != Type::b1)
            needs_cast_[use.value.id] = 1;
}

}  // namespace dragoman::spirv
