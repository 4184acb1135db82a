#include "gcn/files/registers.hpp"

#include <algorithm>
#include <charconv>

#include "base/bytes.hpp"

namespace dragoman::gcn {
namespace {

// A bit for each Stage.
namespace of_stages {
constexpr uint32_t vertex = 1, tess_control = 2, tess_eval = 4, geometry = 8, fragment = 16, compute = 32;
constexpr uint32_t exporting = vertex | tess_eval | geometry, before_pixels = exporting | tess_control;
constexpr uint32_t graphics = before_pixels | fragment;
}  // namespace of_stages

struct RegisterInfo {
    Register which;
    std::string_view name;
    uint32_t address;
    uint32_t mask;
    uint32_t stages;
};

constexpr std::array named_registers{
#define REGISTER(which, name, address, mask, stages) \
    RegisterInfo{Register::which, #name, address, mask, of_stages::stages},
#include "gcn/files/registers.inc"
#undef REGISTER
};

// RSRC1 and RSRC2, by HardwareStage.
constexpr std::array<std::array<std::string_view, 2>, 7> program_registers{{
    {"SPI_SHADER_PGM_RSRC1_PS", "SPI_SHADER_PGM_RSRC2_PS"},
    {"SPI_SHADER_PGM_RSRC1_VS", "SPI_SHADER_PGM_RSRC2_VS"},
    {"SPI_SHADER_PGM_RSRC1_GS", "SPI_SHADER_PGM_RSRC2_GS"},
    {"SPI_SHADER_PGM_RSRC1_ES", "SPI_SHADER_PGM_RSRC2_ES"},
    {"SPI_SHADER_PGM_RSRC1_HS", "SPI_SHADER_PGM_RSRC2_HS"},
    {"SPI_SHADER_PGM_RSRC1_LS", "SPI_SHADER_PGM_RSRC2_LS"},
    {"COMPUTE_PGM_RSRC1", "COMPUTE_PGM_RSRC2"},
}};
constexpr RegisterInfo compute_tmpring{Register::tmpring_size, "COMPUTE_TMPRING_SIZE", 0x2e18, 0x01fff000};

uint32_t distance(Register from, Register to) { return static_cast<uint32_t>(to) - static_cast<uint32_t>(from); }

RegisterInfo info_of(Register which, HardwareStage stage) {
    const auto number = static_cast<uint32_t>(stage);
    if (const uint32_t index = distance(Register::rsrc1, which); index < 2)
        return {which, program_registers[number][index],
                (stage == HardwareStage::cs ? 0x2e12 : 0x2c0a + 0x40 * number) + index,
                index == 0 ? 0x03aff03fU : 0x1fffffffU};
    if (which == Register::tmpring_size && stage == HardwareStage::cs) return compute_tmpring;
    if (which >= Register::input_cntl)
        return {which, "SPI_PS_INPUT_CNTL", 0xa191 + distance(Register::input_cntl, which), 0x2073f};
    if (which >= Register::color_info)
        return {which, "CB_COLOR_INFO", 0xa31c + 15 * distance(Register::color_info, which), 0x1f7c};
    return *std::ranges::find(named_registers, which, &RegisterInfo::which);
}

// The number between `before` and `after`, if it is below `count`.
std::optional<uint32_t> numbered(std::string_view name, std::string_view before, std::string_view after,
                                 uint32_t count) {
    if (!name.starts_with(before)) return {};
    uint32_t number = 0;
    const auto [rest, error] = std::from_chars(name.begin() + before.size(), name.end(), number);
    if (error != std::errc{} || number >= count || std::string_view(rest, name.end()) != after) return {};
    return number;
}

Register find(std::string_view name, Stage stage, HardwareStage hardware) {
    for (const Register which : {Register::rsrc1, Register::rsrc2, Register::tmpring_size})
        if (info_of(which, hardware).name == name) return which;
    for (const RegisterInfo& entry : named_registers)
        if (entry.stages >> static_cast<uint32_t>(stage) & 1 && entry.name == name) return entry.which;
    if (stage == Stage::fragment) {
        if (const auto index = numbered(name, "SPI_PS_INPUT_CNTL_", "", 32)) return Register::input_cntl + *index;
        if (const auto index = numbered(name, "CB_COLOR", "_INFO", 8)) return Register::color_info + *index;
    }
    fail("unknown key \"{}\" in the state's \"registers\" for a {} shader with {}", printable(name),
         stage_names[static_cast<size_t>(stage)], info_of(Register::rsrc1, hardware).name);
}

}  // namespace

void Registers::read(GuestState& state, Stage stage) {
    emulator_ = state.asks_by_use() ? &state : nullptr;
    const Node given = emulator_ ? state.stated("registers") : state.get("registers");
    const auto settle = [&](Register which, const Node& value) {
        set(which, value.u32());
        is_settled_.set(static_cast<size_t>(which));
    };
    if (const Node stages = given["VGT_SHADER_STAGES_EN"]) settle(Register::stages, stages);
    using enum HardwareStage;
    hardware_stage = std::array{vs, hs, vs, gs, ps, cs}[static_cast<size_t>(stage)];
    if (hardware_stage == vs) {
        const uint32_t stages = (*this)[Register::stages];
        if (field(stages, 3, 2) != 0) hardware_stage = es;
        if (field(stages, 0, 2) != 0 && stage == Stage::vertex) hardware_stage = ls;
    }
    for (const Node& member : given.members()) settle(find(member.key(), stage, hardware_stage), member);
}

const std::optional<uint32_t>& Registers::value_of(Register which) const {
    const auto index = static_cast<size_t>(which);
    if (emulator_ && !is_settled_[index]) {
        is_settled_.set(index);
        const RegisterInfo info = info_of(which, hardware_stage);
        if (const Node answer = emulator_->ask({"register", Question::Use{info.name, {info.address}, info.mask}}))
            values_[index] = answer.u32() & info.mask;
    }
    return values_[index];
}

uint32_t Registers::operator[](Register which) const {
    if (const auto& value = value_of(which)) return *value;
    if (which >= Register::input_cntl) return distance(Register::input_cntl, which);
    switch (which) {
        case Register::rsrc1:
        case Register::copy_rsrc1: return 0x2c0000;
        case Register::input_addr: return (*this)[Register::input_ena];
        case Register::step_rate_0:
        case Register::step_rate_1: return 1;
        default: return 0;
    }
}

}  // namespace dragoman::gcn
