#include "gcn/files/registers.hpp"

#include <charconv>

#include "base/error.hpp"

namespace dragoman::gcn {
namespace {

struct Named {
    Stage stage;
    std::string_view name;
    Register which;
};

constexpr std::array named{
    Named{Stage::vertex, "SPI_SHADER_PGM_RSRC1_VS", Register::rsrc1},
    Named{Stage::vertex, "SPI_SHADER_PGM_RSRC2_VS", Register::rsrc2},
    Named{Stage::vertex, "SPI_VS_OUT_CONFIG", Register::vs_out_config},
    Named{Stage::vertex, "SPI_SHADER_POS_FORMAT", Register::pos_format},
    Named{Stage::vertex, "PA_CL_VS_OUT_CNTL", Register::vs_out_cntl},
    Named{Stage::vertex, "VGT_INSTANCE_STEP_RATE_0", Register::step_rate_0},
    Named{Stage::vertex, "VGT_INSTANCE_STEP_RATE_1", Register::step_rate_1},
    Named{Stage::vertex, "SPI_TMPRING_SIZE", Register::tmpring_size},
    Named{Stage::fragment, "SPI_SHADER_PGM_RSRC1_PS", Register::rsrc1},
    Named{Stage::fragment, "SPI_SHADER_PGM_RSRC2_PS", Register::rsrc2},
    Named{Stage::fragment, "SPI_PS_INPUT_ENA", Register::input_ena},
    Named{Stage::fragment, "SPI_PS_INPUT_ADDR", Register::input_addr},
    Named{Stage::fragment, "SPI_PS_IN_CONTROL", Register::in_control},
    Named{Stage::fragment, "SPI_BARYC_CNTL", Register::baryc_cntl},
    Named{Stage::fragment, "SPI_SHADER_Z_FORMAT", Register::z_format},
    Named{Stage::fragment, "SPI_SHADER_COL_FORMAT", Register::col_format},
    Named{Stage::fragment, "CB_SHADER_MASK", Register::shader_mask},
    Named{Stage::fragment, "DB_SHADER_CONTROL", Register::shader_control},
    Named{Stage::fragment, "SPI_TMPRING_SIZE", Register::tmpring_size},
    Named{Stage::compute, "COMPUTE_PGM_RSRC1", Register::rsrc1},
    Named{Stage::compute, "COMPUTE_PGM_RSRC2", Register::rsrc2},
    Named{Stage::compute, "COMPUTE_NUM_THREAD_X", Register::num_thread_x},
    Named{Stage::compute, "COMPUTE_NUM_THREAD_Y", Register::num_thread_y},
    Named{Stage::compute, "COMPUTE_NUM_THREAD_Z", Register::num_thread_z},
    Named{Stage::compute, "COMPUTE_TMPRING_SIZE", Register::tmpring_size},
};

// The number between `before` and `after`, if it is below `count`.
std::optional<uint32_t> numbered(std::string_view name, std::string_view before, std::string_view after,
                                 uint32_t count) {
    if (!name.starts_with(before)) return {};
    uint32_t number = 0;
    const auto [rest, error] = std::from_chars(name.begin() + before.size(), name.end(), number);
    if (error != std::errc{} || number >= count || std::string_view(rest, name.end()) != after) return {};
    return number;
}

Register find(std::string_view name, Stage stage) {
    for (const Named& entry : named)
        if (entry.stage == stage && entry.name == name) return entry.which;
    if (stage == Stage::fragment) {
        if (const auto index = numbered(name, "SPI_PS_INPUT_CNTL_", "", 32)) return Register::input_cntl + *index;
        if (const auto index = numbered(name, "CB_COLOR", "_INFO", 8)) return Register::color_info + *index;
    }
    fail("unknown key \"{}\" in the state's \"registers\" for a {} shader", printable(name),
         stage_names[static_cast<size_t>(stage)]);
}

}  // namespace

void Registers::read(Node node, Stage stage) {
    for (const Node& member : node.members()) set(find(member.key(), stage), member.u32());
}

uint32_t Registers::operator[](Register which) const {
    if (const auto& value = values_[static_cast<size_t>(which)]) return *value;
    if (which >= Register::input_cntl)
        return static_cast<uint32_t>(which) - static_cast<uint32_t>(Register::input_cntl);
    switch (which) {
        case Register::rsrc1: return 0x2c0000;
        case Register::input_addr: return (*this)[Register::input_ena];
        case Register::step_rate_0:
        case Register::step_rate_1: return 1;
        default: return 0;
    }
}

}  // namespace dragoman::gcn
