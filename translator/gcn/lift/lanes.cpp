// The instructions through which a lane looks at others.
#include "lower/lanes.hpp"

#include "gcn/lift/lifter.hpp"

namespace dragoman::gcn {
namespace {

// As ds_swizzle_b32 has them: the lane that each of a quad's four reads.
constexpr uint32_t quad_pattern(uint32_t a, uint32_t b, uint32_t c, uint32_t d) { return a | b << 2 | c << 4 | d << 6; }

void swizzle(Lifter& l) {
    const Instruction& in = *l.in;
    if (in.bit(ds_gds_bit)) l.refuse("the global data share (GDS) is not supported");
    // Lanes that are off give 0.
    const Ref guard = l.b.guard();
    const bool is_whole = is(guard, Op::QuadAny) && in.bit(15);
    const Ref value = is_whole ? l.read(in.source[0]) : guard.select(l.read(in.source[0]), 0);
    const uint32_t keep = field(in.bits, 0, 5);
    const uint32_t set = field(in.bits, 5, 5);
    const uint32_t flip = field(in.bits, 10, 5);
    const auto from = [&](uint32_t lane) { return ((lane & keep) | set) ^ flip; };
    std::optional<uint32_t> pattern;
    if (in.bit(15))
        pattern = field(in.bits, 0, 8);
    else if (from(0) < 4 && from(28) >= 28)
        pattern = quad_pattern(from(0), from(1), from(2), from(3));
    if (pattern && l.shader.stage == Stage::fragment) return l.put(guest_value(l.b, Guest::quad, {value}, *pattern));
    const Ref lane = ir::wave_lane(l.b);
    const Ref other = pattern ? l.b.u32(*pattern).field((lane & 3) << 1, 2) : ((lane & (keep | 32)) | set) ^ flip;
    l.put(l.b.emit(Op::ReadLane, Type::b32, {value, pattern ? (lane & 60) | other : other}, 1));
}

}  // namespace

Ref has_thread(Builder& b) {
    const ir::Modes& modes = b.program.modes;
    const uint32_t threads = ir::thread_count(modes);
    const bool is_full = threads != 0 && threads % modes.wave_size == 0;
    return modes.runs_idle_lanes() && !is_full ? b.emit(Op::HasThread, Type::b1) : b.boolean(true);
}

Ref read_first_lane(Lifter& l, Ref value) {
    if (value.constant()) return value;
    if (!l.has_whole_waves()) return l.program.modes.has_fixed_lanes ? l.b(Op::Uniform, {value}) : value;
    const Ref first = lowest_bit(l.read_pair(operand::exec));
    return l.b(Op::ReadLane, {value, first.slt(0).select(0, first)});
}

Ref derivative_in(Ref minuend, Ref subtrahend) {
    if (!is(minuend, Guest::quad) || !is(subtrahend, Guest::quad) || arg(minuend, 0) != arg(subtrahend, 0)) return {};
    // In the order of Derivative's imm.
    constexpr std::array<std::pair<uint32_t, uint32_t>, 4> patterns{{
        {quad_pattern(1, 1, 1, 1), 0},
        {quad_pattern(2, 2, 2, 2), 0},
        {quad_pattern(1, 1, 3, 3), quad_pattern(0, 0, 2, 2)},
        {quad_pattern(2, 3, 2, 3), quad_pattern(0, 1, 0, 1)},
    }};
    for (uint32_t kind = 0; kind < patterns.size(); ++kind)
        if (patterns[kind] == std::pair(detail(minuend), detail(subtrahend)))
            return minuend.builder->emit(Op::Derivative, Type::b32, {arg(minuend, 0)}, kind);
    return {};
}

Ref lower_quad(Ref value, uint32_t pattern) {
    Builder& b = *value.builder;
    for (uint32_t flip = 0; flip < 4; ++flip)
        if (pattern == quad_pattern(flip, 1 ^ flip, 2 ^ flip, 3 ^ flip))
            return flip ? b.emit(Op::QuadSwap, Type::b32, {value}, flip) : value;
    const auto from = [&](uint32_t lane) { return b(Op::QuadBroadcast, {value, b.u32(field(pattern, 2 * lane, 2))}); };
    Ref result = from(0);
    for (uint32_t lane = 1; lane < 4; ++lane)
        if (const Ref other = from(lane); other != from(0))
            result = (b.input(ir::Builtin::SubgroupLocalInvocationId) & 3).eq(lane).select(other, result);
    return result;
}

void lift_lanes(Lifter& l) {
    const Instruction& in = *l.in;
    switch (in.name) {
        case Name::ds_swizzle_b32: return swizzle(l);
        case Name::v_readfirstlane_b32: return l.put(read_first_lane(l, l.src(0)));
        case Name::v_readlane_b32: {
            l.b.set_guard(ir::yes);
            const Ref value = Lifter::is_vgpr(in.source[0]) ? l.whole_vgpr(in.source[0]) : l.src(0);
            return l.put(l.b(Op::ReadLane, {value, l.src(1) & 63}));
        }
        case Name::v_writelane_b32: {
            l.b.set_guard(~l.skips());
            const Ref old = l.whole_vgpr(in.result);
            const Ref value = l.src(0);
            const Ref lane = l.src(1) & 63;
            const auto fixed = lane.constant();
            return l.put(fixed ? l.b.emit(Op::WriteLane, Type::b32, {old, value}, static_cast<uint32_t>(*fixed))
                               : ir::wave_lane(l.b).eq(lane).select(value, old));
        }
        default: {
            const Ref lane = ir::wave_lane(l.b);
            const Ref below = (l.b.u32(1) << (lane & 31)) - 1;
            const Ref is_low = lane.ult(32);
            const Ref mask = in.name == Name::v_mbcnt_lo_u32_b32 ? is_low.select(below, ~0U) : is_low.select(0, below);
            const Ref count = l.b(Op::BitCount, {l.src(0) & mask});
            return l.put(count + l.src(1));
        }
    }
}

}  // namespace dragoman::gcn
