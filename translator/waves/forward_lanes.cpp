// Compilers spill scalars, masks among them, to the lanes of a vector register, and read them back in later blocks:
//
//     v = phi(WriteLane<3>(old, a), WriteLane<3>(old, b))
//     s = ReadLane(v, 3)                                          becomes   s = phi(a, b)
#include <map>

#include "waves/exec.hpp"

namespace dragoman::waves {
namespace {

using namespace ir;

class LaneForwarder {
public:
    explicit LaneForwarder(Builder& builder) : b(builder), program(builder.program) {}

    bool run() {
        bool has_any = false;
        for (const BlockId id : program.order)
            for (const Value value : program.each(program.blocks[id].body))
                has_any |= join_above(program[value]) != flow::nowhere;
        if (!has_any) return false;
        b.replace_all({Op::ReadLane, Op::OwnBit, Op::IdleBits}, [&](Value value) { return forward(b.refold(value)); });
        // The blocks are whole again, so reads can be added to their ends. In order, as one may be of an earlier one's
        // phi.
        for (size_t next = 0; next < unfilled.size(); ++next) {
            const auto [phi, read] = unfilled[next];
            fill(phi, read);
        }
        program.is_dirty = true;
        return true;
    }

private:
    // The block whose phis the read can be moved above, or `nowhere`.
    BlockId join_above(const Inst& read) const {
        const bool reads_lane = read.op == Op::ReadLane && program.is(read.args[1], Op::Const);
        if (!reads_lane && read.op != Op::OwnBit && read.op != Op::IdleBits) return flow::nowhere;
        for (size_t i = 0; i < 2; ++i) {
            const Inst& phi = program[read.args[i]];
            const Inst& other = program[read.args[1 - i]];
            if (phi.op == Op::Phi && ((other.op == Op::Phi && other.block == phi.block) ||
                                      program.is_available(read.args[1 - i], phi.block)))
                return phi.block;
        }
        return flow::nowhere;
    }

    Value forward(Value value) {
        const Inst read = program[value];
        const BlockId block = join_above(read);
        if (block == flow::nowhere) return value;
        Value& phi = phis[{read.op, read.args[0], read.args[1]}];
        if (phi) return phi;
        phi = add_phi(program, block, read.type, read.origin);
        if (read.op == Op::ReadLane && program.stage == Stage::compute) program[phi].flags = flag::uniform;
        unfilled.emplace_back(phi, read);
        return phi;
    }

    void fill(Value phi, const Inst& read) {
        const BlockId block = program[phi].block;
        const auto& sources = program.blocks[block].predecessors;
        for (size_t edge = 0; edge < sources.size(); ++edge) {
            const auto incoming = [&](Value operand) {
                const bool is_joined = program.is(operand, Op::Phi) && program[operand].block == block;
                return program.resolve(is_joined ? program.operand(operand, edge) : operand);
            };
            const Builder::Detour detour(b, sources[edge]);
            b.origin = read.origin;
            const Value value = forward(b.emit(read.op, read.type, {incoming(read.args[0]), incoming(read.args[1])}));
            program.operands(program[phi])[edge] = value;
        }
    }

    Builder& b;
    Program& program;
    std::map<std::tuple<Op, Value, Value>, Value> phis;
    std::vector<std::pair<Value, Inst>> unfilled;
};

}  // namespace

bool forward_lanes(Builder& b) {
    const OpSummary& summary = b.program.summary();
    if (!summary.has(Op::ReadLane) && !summary.has(Op::OwnBit) && !summary.has(Op::IdleBits)) return false;
    return LaneForwarder(b).run();
}

}  // namespace dragoman::waves
