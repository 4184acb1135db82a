// The rules of a well-formed program:
// - an exit has its number of successors, and each edge is known at both ends;
// - a phi has an operand for each predecessor;
// - an operand is in a block, or is a constant, and its definition comes first on every path;
// - the operands, the result, the immediate and the flags are as the operation's row in ops.inc says.
#include <algorithm>

#include "ir/text/words.hpp"

namespace dragoman::ir {
namespace {

class Verifier {
public:
    explicit Verifier(const Program& checked) : program(checked), place(checked.insts.size()) {
        uint32_t count = 0;
        for (const BlockId id : program.order)
            for (const List& list : {program.blocks[id].phis, program.blocks[id].body})
                for (const Value value : program.each(list)) {
                    require(place[value.id] == 0 && program[value].block == id, value, "is not in its block");
                    place[value.id] = ++count;
                }
    }

    void check(BlockId id) const {
        const Block& block = program.blocks[id];
        // The structurizer keeps merge blocks that nothing reaches. What they hold is printed and emitted all the same.
        if (program.dominators.rank(id) == flow::nowhere) {
            for (const List& list : {block.phis, block.body})
                for (const Value value : program.each(list)) check_row(value);
            return;
        }
        const size_t edges = std::array<size_t, 5>{0, 0, 1, 2, block.cases.size() + 1}[static_cast<size_t>(block.exit)];
        if (block.successors.size() != edges) fail("internal: B{} has the wrong number of successors", id);
        for (const BlockId target : block.successors)
            if (std::ranges::count(program.blocks[target].predecessors, id) != 1)
                fail("internal: B{} is not a predecessor of B{}", id, target);
        if (block.is_conditional()) {
            const Type type = program[program.resolve(block.condition)].type;
            if (type != (block.exit == Exit::branch ? Type::b1 : Type::b32) || !reaches(block.condition, id, ~0U))
                fail("internal: B{} has a bad condition", id);
        }
        for (const Value phi : program.each(block.phis)) {
            const auto args = program.operands(program[phi]);
            require(program.is(phi, Op::Phi) && args.size() == block.predecessors.size(), phi,
                    "is no phi of its block");
            for (size_t i = 0; i < args.size(); ++i) {
                const bool is_dead = program.dominators.rank(block.predecessors[i]) == flow::nowhere;
                require(is_dead || (args[i] && reaches(args[i], block.predecessors[i], ~0U)), phi,
                        "has an undefined operand");
            }
            check_row(phi);
        }
        for (const Value value : program.each(block.body)) {
            for (const Value arg : program.operands(program[value]))
                require(!arg || reaches(arg, id, place[value.id]), value, "has an undefined operand");
            check_row(value);
        }
    }

private:
    void require(bool holds, Value value, const char* fault) const {
        if (!holds)
            fail_at(program[value].origin, "internal: %{} ({}) {}", value.id, info(program[value].op).name, fault);
    }

    bool reaches(Value value, BlockId block, uint32_t before) const {
        value = program.resolve(value);
        const Inst& inst = program[value];
        if (inst.op == Op::Const || inst.op == Op::Undef) return true;
        return place[value.id] != 0 && program.dominators.dominates(inst.block, block) &&
               (inst.block != block || place[value.id] < before);
    }

    // A letter of a signature.
    static bool fits(char kind, Type type) {
        if (type == Type::none || (kind == 'b' && type != Type::b1) || (kind == 'f' && type == Type::b1)) return false;
        return kind == '*' || kind == 'x' || (kind == 'd') == (type == Type::descriptor);
    }

    static bool are_named(uint32_t bits, std::span<const NamedBits> all) {
        for (const auto& [first, count, words] : all)
            if (!words.of(field(bits, first, count)).empty()) bits &= ~static_cast<uint32_t>(low_mask(count) << first);
        return bits == 0;
    }

    bool is_valid_immediate(const Inst& inst) const {
        switch (const Immediate kind = info(inst.op).immediate) {
            case Immediate::number:
                return inst.op != Op::Extract || inst.imm < components(program[program.resolve(inst.args[0])].type);
            case Immediate::varying: return inst.imm < program.varyings.size();
            case Immediate::resource: return inst.imm < program.resources.size();
            default: return are_named(inst.imm, named_bits(kind));
        }
    }

    void check_row(Value value) const {
        const Inst& inst = program[value];
        const OpInfo& op = info(inst.op);
        const auto args = program.unguarded(inst);
        require(program[program.guard_of(inst)].type == Type::b1, value, "has a guard that is no boolean");
        require(op.result == '-' ? inst.type == Type::none : fits(op.result, inst.type) || inst.op == Op::GuestEffect,
                value, "has a result of the wrong type");
        require(op.is_variadic || args.size() <= op.operand_count, value, "has too many operands");
        require(is_valid_immediate(inst), value, "has an immediate that means nothing");
        require(are_named(inst.own_flags(), named_bits(op.flags)), value, "has a flag that means nothing");
        for (size_t i = 0; i < std::max<size_t>(args.size(), inst.op == Op::Phi ? 0 : op.operand_count); ++i) {
            const bool is_there = i < args.size() && args[i];
            require(is_there || op.may_lack(i) || inst.op == Op::Phi, value, "lacks an operand");
            if (!is_there) continue;
            const Type type = program[program.resolve(args[i])].type;
            const char kind = op.operand(i);
            require(fits(kind, type) && (kind != 'x' || op.result != 'x' || scalar_of(type) == scalar_of(inst.type)) &&
                        (op.effect != Effect::commutes || type == inst.type),
                    value, "has an operand of the wrong type");
        }
    }

    const Program& program;
    std::vector<uint32_t> place;
};

}  // namespace

void verify(const Program& program) {
    const Verifier verifier(program);
    for (const BlockId id : program.order) verifier.check(id);
}

}  // namespace dragoman::ir
