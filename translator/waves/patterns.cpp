#include "waves/patterns.hpp"

#include <numeric>

#include "ir/builder.hpp"

namespace dragoman::waves {
namespace {

using namespace ir;
using Table = std::vector<uint32_t>;

class Tabulator {
public:
    Tabulator(const Program& source, uint32_t count) : program(source), lanes(count) {}

    // The value in each lane, of which only the low `bits` are right.
    Table of(Value value, unsigned bits) {
        const Inst& inst = program[value];
        if (inst.type != Type::b32 && inst.type != Type::b1) return {};
        Table table(lanes, inst.op == Op::Const ? static_cast<uint32_t>(inst.constant()) : 0);
        if (inst.op == Op::LaneId) std::iota(table.begin(), table.end(), 0);
        if (inst.op == Op::Const || inst.op == Op::LaneId || (inst.nonzero_bits & low_mask(bits)) == 0) return table;
        if (inst.op == Op::Phi || !inst.is_pure() || inst.count == 0 || inst.count > 4 || --steps < 0) return {};

        const auto args = program.operands(inst);
        std::array<Table, 4> parts;
        for (size_t i = 0; i < args.size(); ++i)
            if ((parts[i] = of(args[i], bits_needed(inst, i, bits))).empty()) return {};
        for (uint32_t lane = 0; lane < lanes; ++lane) {
            std::array<uint64_t, 4> operands{};
            for (size_t i = 0; i < args.size(); ++i) operands[i] = parts[i][lane];
            const auto result = evaluate(inst, program[args[0]].type, operands);
            if (!result) return {};
            table[lane] = static_cast<uint32_t>(*result);
        }
        return table;
    }

private:
    unsigned bits_needed(const Inst& inst, size_t operand, unsigned bits) const {
        switch (inst.op) {
            case Op::And: return std::min(bits, 32U - static_cast<unsigned>(std::countl_zero(inst.nonzero_bits)));
            case Op::Or:
            case Op::Xor:
            case Op::Not:
            case Op::IAdd:
            case Op::ISub:
            case Op::IMul: return bits;
            case Op::Shl: return operand == 0 ? bits : 32;
            case Op::Select: return operand == 0 ? 1 : bits;
            default: return 32;
        }
    }

    const Program& program;
    uint32_t lanes;
    int steps = 48;
};

}  // namespace

Table source_lanes(const Program& program, Value index, uint32_t lanes) {
    Table table = Tabulator(program, lanes).of(index, static_cast<unsigned>(std::countr_zero(lanes)));
    for (uint32_t& lane : table) lane &= lanes - 1;
    return table;
}

}  // namespace dragoman::waves
