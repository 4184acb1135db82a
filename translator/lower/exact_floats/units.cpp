// A mode holds for a whole entry point, and on some hosts for several widths at once.
#include "lower/exact_floats/units.hpp"

#include <algorithm>

#include "lower/floats.hpp"

namespace dragoman::floats {
namespace {

using namespace ir;

// Widths are numbered as in Modes::floats.
constexpr size_t halves = 0, singles = 1, doubles = 2;

// What the operations of one width would like.
struct Wishes {
    bool is_used = false;
    bool must_keep = false;  // or denormals are emulated, which costs far more than flushing by hand
    bool would_keep = false;
    bool would_flush = false;
    bool converts_to_nearest = false;
    bool must_fuse = false;
    unsigned roundings = 0;  // a bit for each direction
};

class Chooser {
public:
    Chooser(Program& program, const Host& target) : host(target), modes(program.modes.floats) {}

    // `meets_denormals` counts only for an exact one.
    void note(const Inst& inst, Type type, bool exact, bool meets_denormals) {
        if (inst.op == Op::FNeg || inst.op == Op::FAbs) return;
        // Only exact values have grains. For the others, a mode follows the common operations.
        const bool is_common = inst.family() == Family::rounded || inst.op == Op::FConvert ||
                               (inst.family() == Family::algebra && inst.op != Op::FCmp);
        if (!exact) meets_denormals = is_common;
        exact |= host.exact_floats == ExactFloats::never;  // a mode costs nothing
        Wishes& own = wishes[width(type) / 32];
        own.is_used = true;
        own.must_fuse |= exact && inst.op == Op::FFma && inst.imm != rounds_twice && !(inst.flags & flag::reorder);
        note_rounding(inst, type);
        if (inst.op == Op::UnpackHalves) wishes[halves].must_keep |= exact;
        if (inst.op == Op::ToHalf) wishes[halves].must_keep = wishes[halves].is_used = true;
        if (inst.flags & flag::any_denormals || !meets_denormals) return;
        const auto note_denormals = [&](Wishes& wish, bool flushes) {
            (flushes ? wish.would_flush : exact ? wish.must_keep : wish.would_keep) = wish.is_used = true;
        };
        if (inst.op != Op::FConvert) return note_denormals(own, inst.flags & flag::flush);
        // Only the narrower of its two widths has denormals that matter.
        note_denormals(wishes[std::min(width(type), width(inst.type)) / 32], inst.flags & flag::flush);
    }

    Units choose() {
        Units units;
        units.has_halves = host.has(Feature::shaderFloat16) && host.has(Feature::shaderInt16);
        for (size_t width = 0; width < units.size(); ++width)
            if (wishes[width].is_used || wishes[width].must_keep) modes[width].denormals = denormal_mode(width);
        for (size_t width = 0; width < units.size(); ++width) {
            units[width].denormals = denormals_of(width);
            units[width].fuses = fuses(width);
            if (width != halves || units.has_halves)
                units[width].rounding = modes[width].rounding = rounding_mode(width, units[width]);
        }
        return units;
    }

private:
    void note_rounding(const Inst& inst, Type type) {
        const bool is_conversion = inst.op == Op::ToHalf || (inst.op == Op::FConvert && width(inst.type) < width(type));
        const bool rounds = is_conversion || inst.family() == Family::rounded || inst.op == Op::FDot ||
                            inst.op == Op::UToF || inst.op == Op::SToF;
        if (!rounds) return;
        Wishes& result = wishes[inst.op == Op::ToHalf ? halves : width(inst.type) / 32];
        result.is_used = true;
        result.roundings |= 1U << (inst.flags & flag::rounding);
        result.converts_to_nearest |= is_conversion && !(inst.flags & (flag::rounding | flag::reorder));
    }

    bool fuses(size_t width) const {
        if (width == halves && host.has(Trait::splits_half_fma)) return false;
        return host.fuses_fma || host.has(fma_features[width]) ||
               (width == doubles && host.has(Trait::fuses_double_fma));
    }

    // Whether two widths have to have the same mode.
    bool are_tied(Limit independence, size_t one, size_t other) const {
        enum : int64_t { only_32_bits, all, none };  // VkShaderFloatControlsIndependence
        if (one == other || host.limits[independence] == none) return true;
        return host.limits[independence] == only_32_bits && one != singles && other != singles;
    }

    Denormals denormal_mode(size_t width) const {
        Wishes group;
        bool can_keep = true;
        bool can_flush = true;
        for (size_t other = 0; other < wishes.size(); ++other) {
            const Wishes& wish = wishes[other];
            if (!(wish.is_used || wish.must_keep) || !are_tied(Limit::denormBehaviorIndependence, width, other))
                continue;
            group.must_keep |= wish.must_keep;
            group.would_keep |= wish.would_keep;
            group.would_flush |= wish.would_flush;
            can_keep &= host.has(keep_features[other]);
            can_flush &= host.has(flush_features[other]) && !(wish.must_keep && host.kept_denormals & 16U << other);
        }
        if (group.must_keep && can_keep) return Denormals::keep;
        if (group.would_flush && can_flush) return Denormals::flush;
        return group.would_keep && !group.would_flush && can_keep ? Denormals::keep : Denormals::any;
    }

    Unit::Denormals denormals_of(size_t width) const {
        if (modes[width].denormals != Denormals::any)
            return modes[width].denormals == Denormals::keep ? Unit::Denormals::kept : Unit::Denormals::flushed;
        if (host.kept_denormals & 16U << width) return Unit::Denormals::kept;
        // On NVIDIA's driver, a mode for halves also changes what becomes of 32-bit floats.
        const bool has_mode =
            std::ranges::any_of(modes, [](const FloatMode& mode) { return mode.denormals != Denormals::any; });
        return width == singles && !has_mode && host.has(Trait::flushes_denormals) ? Unit::Denormals::flushed_unasked
                                                                                   : Unit::Denormals::unknown;
    }

    Rounding rounding_mode(size_t width, const Unit& unit) const {
        const Wishes& own = wishes[width];
        // Emulations round to nearest, and those of one width compute in the others.
        bool is_alone = (unit.keeps_denormals() || !own.must_keep) && (unit.fuses || !own.must_fuse);
        for (size_t other = 0; other < wishes.size(); ++other)
            if (other != width && wishes[other].is_used)
                is_alone &= width == halves && !are_tied(Limit::roundingModeIndependence, width, other);
        if (is_alone && own.roundings == 1U << flag::to_zero && host.has(to_zero_features[width]))
            return Rounding::to_zero;
        // Left to themselves, some GPUs cut a float off to make a half of it.
        if (width == halves && own.converts_to_nearest && host.has(Feature::shaderRoundingModeRTEFloat16))
            return Rounding::nearest;
        return Rounding::any;
    }

    const Host& host;
    std::array<FloatMode, 3>& modes;
    std::array<Wishes, 3> wishes;
};

}  // namespace

Type float_type(const Program& program, const Inst& inst) {
    if (!info(inst.op).is_float) return Type::none;
    return scalar_of(info(inst.op).operand(0) == 'f' ? program[inst.args[0]].type : inst.type);
}

Units choose_units(Program& program, const Host& host, std::span<const Demand> demands, const Grains& grains) {
    Chooser chooser(program, host);
    for (uint32_t id = 0; id < demands.size(); ++id) {
        const Inst& inst = program[Value{id}];
        if (demands[id] == 0 || !info(inst.op).is_float) continue;
        const bool exact = is_exact(demands[id]);
        chooser.note(inst, float_type(program, inst), exact, exact && grains.meets_denormals(inst));
    }
    return chooser.choose();
}

void choose_modes_for_colours(Program& program, const Host& host) {
    Chooser chooser(program, host);
    program.summary().each_float(
        [&](Op op, Flags flags) { chooser.note({op, Type::b32, flags}, Type::b32, false, false); });
    chooser.choose();
}

}  // namespace dragoman::floats
