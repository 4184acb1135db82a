// A wave with fewer lanes is a legal wave, so a narrower subgroup is taken as a partly filled one; in a workgroup, its
// lanes keep the numbers that the guest gives them. A wider subgroup is cut into waves.
#include <algorithm>

#include "passes/passes.hpp"

namespace dragoman::passes {
namespace {

using namespace ir;

class Splitter {
public:
    Splitter(Builder& builder, uint32_t lanes) : b(builder), size(lanes) {}

    Value visit(Value value) {
        const Inst inst = b.program[value];
        const Ref x = b.ref(inst.args[0]);
        switch (inst.op) {
            case Op::LaneId: return host_lane() & (size - 1);
            case Op::Ballot: {
                const auto [low, high] = ballot(x);
                return b.vector({low, high, b.u32(0), b.u32(0)});
            }
            case Op::Any: return any(x);
            case Op::All: return ~any(~x);
            case Op::Elect: return first_lane().eq(host_lane());
            case Op::ReadFirst: return b.emit(Op::Shuffle, inst.type, {x, first_lane()});
            case Op::Shuffle:
                return b.emit(Op::Shuffle, inst.type, {x, base().with(Op::Or, b.ref(inst.args[1]) & (size - 1))});
            case Op::IReduce:
            case Op::FReduce: fail_at(inst.origin, "a reduction over {} lanes cannot be made on wider subgroups", size);
            default: return value;
        }
    }

private:
    Ref host_lane() { return b.input(Builtin::SubgroupLocalInvocationId); }
    Ref base() { return host_lane() & ~(size - 1); }

    std::pair<Ref, Ref> ballot(Ref condition) {
        const Ref all = b.emit(Op::Ballot, vector_of(Type::b32, 4), {condition});
        const Ref word = base() >> 5;
        const Ref low = b.emit(Op::ExtractAt, Type::b32, {all, word});
        if (size == 64) return {low, b.emit(Op::ExtractAt, Type::b32, {all, word + 1})};
        return {low.field(base() & 31, size), b.u32(0)};
    }

    Ref any(Ref condition) {
        const auto [low, high] = ballot(condition);
        return (low | high).ne(0);
    }

    Ref first_lane() {
        const auto [low, high] = ballot(b.boolean(true));
        const Ref in_low = b(Op::LowestBit, {low});
        const Ref lane = in_low.with(Op::UMin, b(Op::LowestBit, {high}) | 32);
        return base() | lane;
    }

    Builder& b;
    uint32_t size;
};

// For a subgroup that is one stretch of a wave's lanes.
Value renumber(Builder& b, Value value, uint32_t size) {
    const Inst inst = b.program[value];
    if (inst.op != Op::LaneId && inst.op != Op::Ballot && inst.op != Op::Shuffle) return value;
    const Ref lane = b.input(Builtin::LocalInvocationIndex) & (size - 1);
    if (inst.op == Op::LaneId) return lane;
    const Ref first = lane - b.input(Builtin::SubgroupLocalInvocationId);
    if (inst.op == Op::Shuffle) return b.emit(Op::Shuffle, inst.type, {inst.args[0], b.ref(inst.args[1]) - first});
    const Ref bits = b.emit(Op::Ballot, inst.type, {inst.args[0]})[0] << (first & 31);
    const Ref is_low = size <= 32 ? b.boolean(true) : first.ult(32);
    return b.vector({is_low.pick(bits, 0), is_low.pick(0, bits), b.u32(0), b.u32(0)});
}

}  // namespace

void fit_lanes(Builder& b, const Host& host) {
    Program& program = b.program;
    const uint32_t size = program.modes.wave_size;
    const bool splits = size != 0 && host.max_subgroup_size > size;
    const bool renumbers = program.stage == Stage::compute && host.max_subgroup_size < size;
    const auto is_affected = [&](const Inst& inst) {
        return inst.op == Op::LaneId || ((splits || renumbers) && inst.effect() == Effect::lanes);
    };
    if (std::ranges::none_of(program.insts, is_affected)) return;
    Splitter splitter(b, size);
    b.rewrite([&](Value value) -> Value {
        if (splits) return splitter.visit(value);
        if (renumbers) return renumber(b, value, size);
        return program.is(value, Op::LaneId) ? b.input(Builtin::SubgroupLocalInvocationId) : value;
    });
}

}  // namespace dragoman::passes
