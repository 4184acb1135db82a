// The instructions through which a lane looks at others.
#include "lower/lanes.hpp"

#include "gcn/lifter.hpp"

namespace dragoman::gcn {
namespace {

// As ds_swizzle_b32 has them: the lane that each of a quad's four reads.
constexpr uint32_t quad_pattern(uint32_t a, uint32_t b, uint32_t c, uint32_t d) { return a | b << 2 | c << 4 | d << 6; }

Ref read_lane(Lifter& l, Ref value, Ref lane) {
    if (const auto fixed = lane.constant()) return l.b.ref(l.aspect_of(static_cast<uint32_t>(*fixed), value));
    return l.guest(Guest::lane, Type::b32, {value, lane});
}

void swizzle(Lifter& l) {
    const Instruction& in = *l.in;
    if (in.bit(ds_gds_bit)) l.refuse("the global data share (GDS) is not supported");
    // Lanes that are off give 0.
    const Ref guard = l.b.guard();
    const bool is_whole = l.is(guard, Guest::quad_any) && in.bit(15);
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
    if (pattern && l.shader.stage == Stage::fragment) return l.put(l.guest(Guest::quad, Type::b32, {value}, *pattern));
    need_idle_lanes(l);
    const Ref lane = l.lane_id();
    const Ref other = pattern ? l.b.u32(*pattern).field((lane & 3) << 1, 2) : ((lane & (keep | 32)) | set) ^ flip;
    l.put(l.guest(Guest::lane, Type::b32, {value, pattern ? (lane & 60) | other : other}));
}

}  // namespace

Ref has_thread(Lifter& l) {
    const ir::Modes& modes = l.program.modes;
    const uint32_t threads = ir::thread_count(modes);
    const bool is_full = threads != 0 && threads % modes.wave_size == 0;
    return modes.runs_idle_lanes && !is_full ? l.b.emit(Op::HasThread, Type::b1) : l.b.boolean(true);
}

// Outside a workgroup, where no invocation stands for them so far.
bool may_run_idle_lanes(Lifter& l) {
    if (l.shader.stage == Stage::compute || l.program.modes.runs_idle_lanes) return false;
    const Pair idle = l.exec().idle;
    return idle.low.constant() != 0 || idle.high.constant() != 0;
}

void need_idle_lanes(Lifter& l) {
    if (l.program.modes.runs_idle_lanes) return;
    l.plan.whole_waves = l.plan.idle_lanes = true;
    throw Lifter::Again{};
}

Ref read_first_lane(Lifter& l, Ref value) {
    if (l.is_uniform(value)) return value;
    if (!l.plan.whole_waves) {
        const bool is_given = l.shader.stage == Stage::compute || l.flow.has_quads;
        return is_given ? l.guest(Guest::wave_value, Type::b32, {value}) : value;
    }
    const Pair exec = l.read_pair(operand::exec);
    const Ref low = l.b(Op::LowestBit, {exec.low});
    const Ref first = low.with(Op::UMin, l.b(Op::LowestBit, {exec.high}) | 32);
    return l.guest(Guest::lane, Type::b32, {value, first.slt(0).select(0, first)});
}

Ref derivative_in(Lifter& l, Ref minuend, Ref subtrahend) {
    if (!l.is(minuend, Guest::quad) || !l.is(subtrahend, Guest::quad) || l.arg(minuend, 0) != l.arg(subtrahend, 0))
        return {};
    // In the order of Derivative's imm.
    constexpr std::array<std::pair<uint32_t, uint32_t>, 4> patterns{{
        {quad_pattern(1, 1, 1, 1), 0},
        {quad_pattern(2, 2, 2, 2), 0},
        {quad_pattern(1, 1, 3, 3), quad_pattern(0, 0, 2, 2)},
        {quad_pattern(2, 3, 2, 3), quad_pattern(0, 1, 0, 1)},
    }};
    for (uint32_t kind = 0; kind < patterns.size(); ++kind)
        if (patterns[kind] == std::pair(l.detail(minuend), l.detail(subtrahend)))
            return l.b.emit(Op::Derivative, Type::b32, {l.arg(minuend, 0)}, kind);
    return {};
}

Ref lower_quad(Lifter& l, Ref value, uint32_t pattern) {
    ir::Builder& b = l.b;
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
            const Ref value = in.source[0] >= operand::v0 ? l.get(slot::of(in.source[0])) : l.src(0);
            return l.put(read_lane(l, value, l.src(1) & 63));
        }
        case Name::v_writelane_b32: {
            l.b.set_guard(~l.get(slot::vskip));
            const Ref old = l.get(slot::of(in.result));
            const Ref value = l.src(0);
            const Ref lane = l.src(1) & 63;
            const auto fixed = lane.constant();
            return l.put(fixed ? l.guest(Guest::parked, Type::b32, {old, value}, static_cast<uint32_t>(*fixed))
                               : l.lane_id().eq(lane).select(value, old));
        }
        default: {
            const Ref lane = l.lane_id();
            const Ref below = (l.b.u32(1) << (lane & 31)) - 1;
            const Ref is_low = lane.ult(32);
            const Ref mask = in.name == Name::v_mbcnt_lo_u32_b32 ? is_low.select(below, ~0U) : is_low.select(0, below);
            const Ref count = l.b(Op::BitCount, {l.src(0) & mask});
            return l.put(count + l.src(1));
        }
    }
}

}  // namespace dragoman::gcn
