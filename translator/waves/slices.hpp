// Operations across a wave whose lanes are spread over slices: lane `slice * width + n` is run by the nth invocation.
#pragma once

#include "ir/builder.hpp"

namespace dragoman::waves {

// One value of the guest's, in each slice.
using Slices = std::vector<ir::Ref>;

// All `width` invocations are there, and build the same.
class Crossing {
public:
    Crossing(ir::Builder& builder, uint32_t invocations) : b(builder), width(invocations) {}

    ir::Ref lane(uint32_t slice) { return own() | slice * width; }
    ir::Ref any(const Slices& truth);
    // A vector of four.
    ir::Ref ballot(const Slices& truth);
    ir::Ref first_lane(const Slices& active);
    // The lane is the same for all.
    ir::Ref read(const Slices& value, ir::Ref lane);
    Slices shuffle(const Slices& value, const Slices& lane);
    // The same, where each lane's source is known.
    Slices shuffle(const Slices& value, const Slices& lane, std::span<const uint32_t> sources);
    Slices reduce(const ir::Inst& inst, const Slices& value, const Slices& active);

private:
    ir::Ref own() { return b.emit(ir::Op::LaneId, ir::Type::b32); }
    ir::Ref slice_of(ir::Ref lane, size_t slices) const { return lane >> std::countr_zero(width) & (slices - 1); }
    ir::Ref fetch(ir::Ref value, ir::Ref invocation);
    ir::Ref simplest(std::span<const uint32_t> sources, uint32_t slice, ir::Ref given);
    ir::Ref is_among(uint64_t invocations);

    ir::Builder& b;
    uint32_t width;
    std::vector<std::array<ir::Ref, 3>> fetched;  // by the shuffle at hand: value, invocation, result
};

}  // namespace dragoman::waves
