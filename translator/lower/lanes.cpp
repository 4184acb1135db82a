#include "lower/lanes.hpp"

#include <limits>

namespace dragoman::ir {

Ref neutral(Builder& b, Combine combine, Type type, bool is_float) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const unsigned bits = width(type);
    switch (combine) {
        case Combine::multiply: return is_float ? b.float_constant(type, 1) : b.constant(type, 1);
        case Combine::umin: return is_float ? b.float_constant(type, infinity) : b.constant(type, low_mask(bits));
        case Combine::umax: return is_float ? b.float_constant(type, -infinity) : b.constant(type, 0);
        case Combine::smin: return b.constant(type, low_mask(bits - 1));
        case Combine::smax: return b.constant(type, uint64_t{1} << (bits - 1));
        default: return b.constant(type, combine == Combine::bit_and ? low_mask(bits) : 0);
    }
}

Ref combined(Combine combine, Ref x, Ref y, bool is_float) {
    using enum Op;
    static constexpr std::array integers{IAdd, IMul, UMin, SMin, UMax, SMax, And, Or, Xor};
    static constexpr std::array floats{FAdd, FMul, FMin, FMin, FMax, FMax};
    const auto index = static_cast<size_t>(combine);
    return is_float ? (*x.builder)(floats.at(index), {x, y}, flag::relaxed) : x.with(integers.at(index), y);
}

Ref wave_lane(Builder& b) {
    const Program& program = b.program;
    if (program.modes.exec_form != ExecForm::one_lane) return b.emit(Op::LaneId, Type::b32) & 63;
    if (program.stage == Stage::compute) return b.input(Builtin::LocalInvocationIndex) & 63;
    // Each invocation is the first lane of its own wave, which its place in a quad would belie.
    return program.modes.has_fixed_lanes ? b(Op::Uniform, {b.emit(Op::LaneId, Type::b32)}) : b.u32(0);
}

Ref lowest_lane(Ref ballot, uint32_t lanes) {
    Builder& b = *ballot.builder;
    Ref first = b(Op::LowestBit, {ballot[0]});
    for (uint32_t word = 1; 32 * word < lanes; ++word)
        first = first.with(Op::UMin, b(Op::LowestBit, {ballot[word]}) | 32 * word);
    return first;
}

}  // namespace dragoman::ir
