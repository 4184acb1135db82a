// What the host's float unit does for a program, once the program's float controls are chosen.
#pragma once

#include <array>
#include <span>

#include "base/host.hpp"
#include "lower/exact_floats/exactness.hpp"
#include "lower/exact_floats/grains.hpp"

namespace dragoman::floats {

// For one width.
struct Unit {
    enum class Denormals : uint8_t {
        unknown,
        kept,
        flushed,
        flushed_unasked,  // by habit and not by a mode, so a driver may still fold x * 1 to x
    };

    Denormals denormals = Denormals::unknown;
    ir::Rounding rounding = ir::Rounding::any;
    bool fuses = false;

    bool keeps_denormals() const { return denormals == Denormals::kept; }
    bool rounds(Flags direction) const {
        return direction == (rounding == ir::Rounding::to_zero ? ir::flag::to_zero : 0);
    }
};

struct Units : std::array<Unit, 3> {
    const Unit& of(Type type) const { return (*this)[ir::width(type) / 32]; }

    bool has_halves = false;  // the host computes with them
};

// Of an operation on floats: the type of those that it takes, or else of the one that it gives. None for any other.
Type float_type(const ir::Program& program, const ir::Inst& inst);

// Sets the program's float modes. `grains` are up to date for the exact values.
Units choose_units(ir::Program& program, const Host& host, std::span<const Demand> demands, const Grains& grains);
// The same for a program whose floats all have 32 bits and are not exact. It need not look at the instructions.
void choose_modes_for_colours(ir::Program& program, const Host& host);

}  // namespace dragoman::floats
