#include "lower/dynamic_shared.hpp"

namespace dragoman::ir {

void share_out_the_rest(Resource& shared, const Host& host, uint32_t guest_bytes) {
    constexpr uint64_t step = DynamicShared::alignment;
    constexpr uint64_t spare = step;  // for the words that barriers keep there
    const auto all =
        std::min<uint64_t>(static_cast<uint64_t>(host.limits[Limit::maxComputeSharedMemorySize]), guest_bytes + spare);
    const uint64_t left = all - std::min(all, DynamicShared::aligned(shared.size) + spare);
    shared.part_bytes = static_cast<uint32_t>(left / std::max(shared.dynamic_parts, 1U) / step * step);
}

// The emitter has the default from the resource, since a front end may learn it late.
Ref part_size(Builder& b, uint32_t part) {
    return b.emit(Op::Specialized, Type::b32, {b.u32(0)}, DynamicShared::first_constant + part);
}

Ref part_start(Builder& b, const Resource& shared, uint32_t part) {
    constexpr uint32_t low_bits = DynamicShared::alignment - 1;
    Ref start = b.u32((shared.size + low_bits) & ~low_bits);
    for (uint32_t before = 0; before < part; ++before) start = (start + part_size(b, before) + low_bits) & ~low_bits;
    return start;
}

Ref shared_size(Builder& b, const Resource& shared) {
    if (shared.dynamic_parts == 0) return b.u32((shared.size + 7) & ~7U);
    const Ref start = part_start(b, shared, shared.dynamic_parts - 1);
    return (start + part_size(b, shared.dynamic_parts - 1) + 7) & ~7U;
}

}  // namespace dragoman::ir
