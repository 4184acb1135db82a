// Exact sums and products on a host that lacks denormals, a fused multiply-add or a direction of rounding.
//
// A short sequence is right for ordinary numbers, and often it is the host's own operation. Only tiny or infinite ones
// need the long one of compute_any(). So a run of such operations is computed the short way while its operands are
// tested, and a single branch that is rarely taken does it all again:
//
//     results = the short way
//     if (an operand was tiny, or a result is not finite)
//         for (step in the operations) results[step] = compute_any(the operands of that step)
//
// The loop holds one copy of the long way for the whole run, which keeps the module and the driver's work small.
#pragma once

#include "lower/exact_floats/lowering.hpp"

namespace dragoman::floats {

class Region {
public:
    Region(ir::Builder& builder, Lowering& how, Grains& known, std::span<const Demand> needed);

    bool is_empty() const { return members.empty(); }
    // Whether the instruction has to wait for the region, since it uses one of its values.
    bool feeds(const ir::Inst& inst) const;
    // Takes an instruction that the region feeds, or that Lowering::needs_region(). Unless it can be computed more
    // than once, it is not taken, and the region is closed before it.
    bool take(Value value, bool is_step);
    // Builds what was taken, and puts the results in its place.
    void close();

private:
    struct Member {
        Value value;
        bool is_step;  // one of the sums and products; the others only lie between them
        Value built;   // its value in the copy that is being built
    };
    // That none of some floats has a grain below this one.
    struct Test {
        int grain;
        Ref least;  // of their magnitudes less one, so that zero passes
    };

    Value built(Value value) const;
    Operands operands_of(const ir::Inst& inst);
    Ref build_between(const Member& member);
    Ref build_short_way(const Member& step);
    void require_grain(Value value, int grain);
    std::vector<Value> build_long_way();

    ir::Builder& b;
    ir::Program& program;
    Lowering& lowering;
    Grains& grains;
    std::span<const Demand> demands;

    std::vector<Member> members;
    std::vector<uint8_t> places;  // by value: its index among the members, plus 1
    size_t step_count = 0;
    std::vector<Test> tests;
    std::vector<std::pair<Value, int>> assumed;  // grains that hold only the short way, with those that hold anyway
    Ref is_unusual;
    std::vector<Value> operands;
};

}  // namespace dragoman::floats
