// The hardware registers that set a shader up.
#pragma once

#include <array>
#include <optional>

#include "base/reflection.hpp"
#include "state/state.hpp"

namespace dragoman::gcn {

enum class Register : uint8_t {
    rsrc1,
    rsrc2,
    tmpring_size,
    vs_out_config,
    pos_format,
    vs_out_cntl,
    step_rate_0,
    step_rate_1,
    input_ena,
    input_addr,
    in_control,
    baryc_cntl,
    z_format,
    col_format,
    shader_mask,
    shader_control,
    num_thread_x,
    num_thread_y,
    num_thread_z,
    color_info,                   // the first of 8
    input_cntl = color_info + 8,  // the first of 32
    count = input_cntl + 32
};

constexpr Register operator+(Register first, uint32_t index) {
    return static_cast<Register>(static_cast<uint32_t>(first) + index);
}

class Registers {
public:
    // From the state's `registers`, over what a container has set.
    void read(Node node, Stage stage);
    void set(Register which, uint32_t value) { values_[static_cast<size_t>(which)] = value; }
    bool has(Register which) const { return values_[static_cast<size_t>(which)].has_value(); }
    // With its default, if it was not given.
    uint32_t operator[](Register which) const;

private:
    std::array<std::optional<uint32_t>, static_cast<size_t>(Register::count)> values_;
};

}  // namespace dragoman::gcn
