// The hardware registers that set a shader up.
#pragma once

#include <array>
#include <bitset>
#include <optional>

#include "base/reflection.hpp"
#include "state/state.hpp"

namespace dragoman::gcn {

// A vertex shader may run as an LS, an ES or a VS, and an evaluation shader as either of the last two.
enum class HardwareStage : uint8_t { ps, vs, gs, es, hs, ls, cs };

enum class Register : uint8_t {
    rsrc1,  // of the shader's own hardware stage
    rsrc2,
#define REGISTER(which, ...) which,
#include "gcn/files/registers.inc"
#undef REGISTER
    color_info,                   // the first of 8
    input_cntl = color_info + 8,  // the first of 32
    count = input_cntl + 32
};

constexpr Register operator+(Register first, uint32_t index) {
    return static_cast<Register>(static_cast<uint32_t>(first) + index);
}

class Registers {
public:
    // From the state, over what a container has set. An emulator that answers by use is asked for each when it is read.
    void read(GuestState& state, Stage stage);
    void set(Register which, uint32_t value) { values_[static_cast<size_t>(which)] = value; }
    bool has(Register which) const { return value_of(which).has_value(); }
    // With its default, if it was not given.
    uint32_t operator[](Register which) const;

    HardwareStage hardware_stage = HardwareStage::cs;

private:
    static constexpr size_t count = static_cast<size_t>(Register::count);

    const std::optional<uint32_t>& value_of(Register which) const;

    mutable std::array<std::optional<uint32_t>, count> values_;
    mutable std::bitset<count> is_settled_;
    GuestState* emulator_ = nullptr;
};

}  // namespace dragoman::gcn
