// The operations across a wave, on each kind of group that a host can offer for one.
#include "lower/lanes.hpp"
#include "waves/waves.hpp"

namespace dragoman::waves {
namespace {

using namespace ir;

Ref host_lane(Builder& b) { return b.input(Builtin::SubgroupLocalInvocationId); }

Ref in_first_word(Builder& b, Ref low) { return b.vector({low, b.u32(0), b.u32(0), b.u32(0)}); }

class Splitter {
public:
    Splitter(Builder& builder, uint32_t invocations)
        : b(builder), size(builder.program.modes.wave_size), largest_subgroup(invocations) {}

    Value visit(Value value) {
        const Inst inst = b.program[value];
        const Ref x = b.ref(inst.args[0]);
        switch (inst.op) {
            case Op::LaneId: return host_lane(b) & (size - 1);
            case Op::Ballot: return ballot(x);
            case Op::Any: return any(x);
            case Op::All: return ~any(~x);
            case Op::Elect: return first_lane().eq(host_lane(b));
            case Op::ReadFirst: return b(Op::Shuffle, {x, first_lane()});
            case Op::Shuffle: {
                const Ref lane = b.ref(inst.args[1]) & (size - 1);
                return b(Op::Shuffle, {x, base() | lane});
            }
            case Op::IReduce:
            case Op::FReduce: return reduce(inst);
            default: return value;
        }
    }

private:
    Ref base() { return host_lane(b) & ~(size - 1); }

    Ref ballot(Ref condition) {
        const Ref all = b.emit(Op::Ballot, vector_of(Type::b32, 4), {condition});
        const Ref word = base() >> 5;
        const Ref low = b.emit(Op::ExtractAt, Type::b32, {all, word});
        if (size < 64) return in_first_word(b, low.field(base() & 31, size));
        return b.vector({low, b.emit(Op::ExtractAt, Type::b32, {all, word + 1}), b.u32(0), b.u32(0)});
    }

    Ref any(Ref condition) {
        const Ref mask = ballot(condition);
        const Ref low = mask[0];
        return (low | mask[1]).ne(0);
    }

    Ref first_lane() {
        const Ref first = lowest_lane(ballot(b.boolean(true)), size);
        return base() | first;
    }

    // Once for each wave, with the others' lanes made neutral.
    Ref reduce(const Inst& inst) {
        const Ref nothing = neutral(b, combine_of(inst), inst.type, inst.op == Op::FReduce);
        Ref result = b.undef(inst.type);
        for (uint32_t first = 0; first < largest_subgroup; first += size) {
            const Ref is_own = base().eq(first);
            result =
                is_own.select(b.emit(inst.op, inst.type, {is_own.select(inst.args[0], nothing)}, inst.imm), result);
        }
        return result;
    }

    Builder& b;
    uint32_t size;
    uint32_t largest_subgroup;
};

// In a quad whose lanes are all on.
Ref reduce_quad(Builder& b, const Inst& inst, Ref own) {
    const Combine combine = combine_of(inst);
    const Scan scan = scan_of(inst);
    const bool is_float = inst.op == Op::FReduce;
    Ref result = neutral(b, combine, inst.type, is_float);
    for (uint32_t lane = 0; lane < 4; ++lane) {
        const Ref sum = combined(combine, result, b(Op::QuadBroadcast, {inst.args[0], b.u32(lane)}), is_float);
        const uint32_t first_reader = scan == Scan::total ? 0 : scan == Scan::inclusive ? lane : lane + 1;
        result = own.ult(first_reader).select(result, sum);
    }
    return result;
}

}  // namespace

void use_subgroup(Builder& b) {
    b.rewrite([&](Value value) { return b.program.is(value, Op::LaneId) ? host_lane(b) : value; });
}

void split_subgroup(Builder& b, uint32_t largest_subgroup) {
    Splitter splitter(b, largest_subgroup);
    b.rewrite([&](Value value) { return splitter.visit(value); });
}

void use_stretches(Builder& b, uint32_t lanes) {
    b.rewrite([&](Value value) -> Value {
        const Inst inst = b.program[value];
        if (inst.op == Op::LaneId) return b.input(Builtin::LocalInvocationIndex) & (b.program.modes.wave_size - 1);
        return inst.op == Op::Shuffle ? b(Op::Shuffle, {inst.args[0], b.ref(inst.args[1]) & (lanes - 1)}) : value;
    });
}

// Helpers are sure to take part only in the operations on quads. This is for what widen() makes of a pixel shader.
void use_quad(Builder& b) {
    const auto own = [&] { return host_lane(b) & 3; };
    const auto gather = [&](Ref bits) {
        for (const uint32_t across : {1U, 2U}) bits = bits | b.emit(Op::QuadSwap, bits.type(), {bits}, across);
        return bits;
    };
    b.rewrite([&](Value value) -> Value {
        const Inst inst = b.program[value];
        const Ref x = b.ref(inst.args[0]);
        const auto from = [&](uint32_t lane) { return b(Op::QuadBroadcast, {x, b.u32(lane)}); };
        switch (inst.op) {
            case Op::LaneId: return own();
            case Op::Any: return gather(x.select(1, 0)).ne(0);
            case Op::Ballot: return in_first_word(b, gather(x.select(b.u32(1) << own(), 0)));
            case Op::ReadFirst: return from(0);
            case Op::IReduce:
            case Op::FReduce: return reduce_quad(b, inst, own());
            case Op::Shuffle: {
                Ref result = from(0);
                for (uint32_t lane = 1; lane < 4; ++lane) {
                    const Ref other = from(lane);
                    result = b.ref(inst.args[1]).eq(lane).select(other, result);
                }
                return result;
            }
            default: return value;
        }
    });
}

void use_invocation(Builder& b) {
    b.rewrite([&](Value value) -> Value {
        const Inst inst = b.program[value];
        const Ref x = b.ref(inst.args[0]);
        switch (inst.op) {
            case Op::LaneId: return b.u32(0);
            case Op::Elect: return yes;
            case Op::Ballot: return in_first_word(b, x.select(1, 0));
            case Op::IReduce:
            case Op::FReduce:
                if (scan_of(inst) != Scan::exclusive) return x;
                return neutral(b, combine_of(inst), inst.type, inst.op == Op::FReduce);
            default: return inst.effect() == Effect::lanes ? inst.args[0] : value;
        }
    });
}

}  // namespace dragoman::waves
