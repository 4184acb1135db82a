// The PS4's shader binary: code with an OrbShdr footer, perhaps behind a Shdr header, perhaps in a .sb file, and
// that perhaps behind the GLSL that Piglet, the console's OpenGL ES, compiled it from.
#include <algorithm>

#include "gcn/files/module.hpp"

namespace dragoman::gcn {
namespace {

constexpr uint32_t sb_prefix_bytes = 36;

struct Slot {
    uint8_t type;
    uint8_t number;
    uint8_t first;
    uint8_t flags;
};

enum SlotType : uint8_t {
    read_only = 0,
    sampler = 1,
    constants = 2,
    read_write = 4,
    resource_table = 0x0a,
    read_only_table = 0x13,
    sampler_table = 0x15,
    constants_table = 0x16,
    read_write_table = 0x19,
    drivers_table = 0x1a,
    extended_data = 0x1b,
};

uint32_t sgprs_of(const Slot& slot) {
    if (slot.type <= read_write) return slot.flags & 1 ? 8 : 4;
    if (slot.type == resource_table) return slot.flags + 1U;
    // A single constant, or else a pointer.
    return slot.type < resource_table ? 1 : 2;
}

// Gives the number of user SGPRs that the slots take.
uint32_t read_slots(Bytes bytes, Resources& resources) {
    using Use = UsageSlot::Use;
    std::vector<Slot> slots;
    for (size_t at = 0; at < bytes.size(); at += sizeof(Slot)) slots.push_back(read<Slot>(bytes, at, "a usage slot"));
    const auto extended = std::ranges::find(slots, extended_data, &Slot::type);
    uint32_t end = 0;
    for (const Slot& slot : slots) {
        Place place{0, 4U * slot.first};
        if (slot.first < 16) {
            end = std::max(end, slot.first + sgprs_of(slot));
        } else {
            if (extended == slots.end()) fail("a usage slot lies in extended user data, but no slot points to that");
            place = {resources.table_at({0, 4U * extended->first}), 4U * (slot.first - 16U)};
        }
        const auto single = [&](Use use) { resources.add(UsageSlot{use, place, slot.number, 0}); };
        const auto table = [&](Use use, uint32_t stride) {
            resources.add(UsageSlot{use, {resources.table_at(place), 0}, 0, stride});
        };
        switch (slot.type) {
            case constants: single(Use::constants); break;
            case read_only: single(Use::read_only); break;
            case read_write: single(Use::read_write); break;
            case sampler: single(Use::sampler); break;
            case constants_table: table(Use::constants, 16); break;
            case read_only_table: table(Use::read_only, 32); break;
            case read_write_table: table(Use::read_write, 32); break;
            case sampler_table: table(Use::sampler, 16); break;
            case drivers_table: resources.drivers_table = resources.table_at(place); break;
            default: break;
        }
    }
    return std::min(end, 16U);
}

// What a footer's type stands for.
struct ShaderType {
    Stage stage;
    uint32_t stages;  // the least VGT_SHADER_STAGES_EN under which the shader has that place
};

std::optional<ShaderType> type_of(Bytes footer) {
    constexpr uint32_t tessellation = 0x45, geometry = 0xb0, both = 0xad;
    switch (field(read<uint32_t>(footer, 8, "the footer"), 2, 4)) {
        case 0: return ShaderType{Stage::fragment, 0};
        case 1: return ShaderType{Stage::vertex, 0};
        case 2: return ShaderType{Stage::vertex, geometry};
        case 3: return ShaderType{Stage::vertex, tessellation};
        case 4: return ShaderType{Stage::compute, 0};
        case 5: return ShaderType{Stage::geometry, geometry};
        case 7: return ShaderType{Stage::tess_control, tessellation};
        case 8: return ShaderType{Stage::tess_eval, tessellation};
        case 9: return ShaderType{Stage::tess_eval, both};
        default: return {};
    }
}

void read_common_header(Bytes header, Shader& shader) {
    shader.scratch_bytes = 4 * uint32_t{read<uint16_t>(header, 22, "the Shdr header")};
    shader.registers.set(Register::rsrc1, read<uint32_t>(header, 32, "the Shdr header"));
    shader.registers.set(Register::rsrc2, read<uint32_t>(header, 36, "the Shdr header"));
}

// Gives the usage slots.
Bytes read_header(Bytes header, Shader& shader) {
    const auto word = [&](uint32_t offset) { return read<uint32_t>(header, offset, "the Shdr header"); };
    const auto set_from = [&](uint32_t offset, std::initializer_list<Register> registers) {
        for (const Register which : registers) shader.registers.set(which, word(std::exchange(offset, offset + 4)));
    };
    const uint32_t slot_bytes = 4 * field(word(16), 24, 8);
    read_common_header(header, shader);
    if (shader.stage == Stage::vertex) {
        set_from(40, {Register::vs_out_config, Register::pos_format, Register::vs_out_cntl});
        auto& inputs = shader.inputs.emplace();
        for (uint32_t i = 0; i < field(word(52), 0, 8); ++i)
            inputs.push_back(read<VertexInput>(header, 56 + slot_bytes + 4 * i, "a vertex input"));
        return slice(header, 56, slot_bytes, "the usage slots");
    }
    if (shader.stage == Stage::fragment) {
        set_from(40, {Register::z_format, Register::col_format, Register::input_ena, Register::input_addr,
                      Register::in_control, Register::baryc_cntl, Register::shader_control, Register::shader_mask});
        for (uint32_t i = 0; i < std::min(field(word(72), 0, 8), 32U); ++i) {
            constexpr uint32_t default_and_flat = 7U << 8;
            shader.registers.set(
                Register::input_cntl + i,
                i | (read<uint16_t>(header, 76 + slot_bytes + 2 * i, "a pixel input") & default_and_flat));
        }
        return slice(header, 76, slot_bytes, "the usage slots");
    }
    set_from(40, {Register::num_thread_x, Register::num_thread_y, Register::num_thread_z});
    return slice(header, header.size() - slot_bytes, slot_bytes, "the usage slots");
}

Bytes without_piglet(Bytes file) {
    if (read<uint32_t>(file, 0, "the magic") != piglet_magic) return file;
    const uint64_t size_at = 16 + uint64_t{read<uint32_t>(file, 12, "Piglet's header")};
    return slice(file, size_at + 4, read<uint32_t>(file, size_at, "the binary's size"), "the binary");
}

}  // namespace

Bytes open_orbis(Bytes file, std::optional<Stage> stage, Shader& shader, Module& module) {
    file = without_piglet(file);
    if (file.size() > sb_prefix_bytes && !as_text(file).starts_with("Shdr") &&
        as_text(file).substr(sb_prefix_bytes).starts_with("Shdr"))
        file = file.subspan(sb_prefix_bytes);
    const bool has_header = as_text(file).starts_with("Shdr");
    const Bytes header =
        slice(file, 0, has_header ? 16 + 4U * read<uint8_t>(file, 9, "the Shdr header") : 0, "the Shdr header");
    Bytes code = file.subspan(header.size());
    uint64_t footer_at = find_orbis_footer(code).value_or(0);
    if (!has_header && footer_at == 0) fail("the binary has neither a Shdr header nor an OrbShdr footer");
    if (has_header) {
        const uint32_t size = field(read<uint32_t>(header, 16, "the Shdr header"), 0, 23);
        footer_at = as_text(slice(code, 0, size, "the code")).rfind("OrbShdr", size - footer_bytes);
        if (footer_at == std::string_view::npos)
            fail("there is no OrbShdr footer in the {} bytes after the header", size);
    }
    const Bytes footer = slice(code, footer_at, footer_bytes, "the OrbShdr footer");
    const std::optional<ShaderType> type = type_of(footer);
    if (!type && !stage)
        fail(
            "the footer's type is unknown, or that of a copy shader, which goes into its geometry shader's "
            "\"copy_shader\"");
    shader.stage = type && (has_header || !stage) ? type->stage : stage.value_or(Stage{});
    if (type && type->stage == shader.stage) shader.registers.set(Register::stages, type->stages);
    const uint32_t length = field(read<uint32_t>(footer, 8, "the footer"), 8, 24);
    module.code.push_back({0, static_cast<uint32_t>(std::min<uint64_t>(length, footer_at))});
    // The headers of the other stages start alike, but the rest of them is not known.
    if (has_header && type && type->stages == 0) {
        read_slots(read_header(header, shader), module.resources);
        return code;
    }

    const uint64_t slot_bytes = 4 * uint64_t{footer[13]};
    const uint32_t user_sgprs =
        read_slots(slice(code, footer_at - 4 * uint64_t{footer[12]} - slot_bytes, slot_bytes, "the usage slots"),
                   module.resources);
    shader.registers.set(Register::rsrc2, user_sgprs << 1);
    if (shader.stage == Stage::vertex)
        shader.registers.set(Register::rsrc1, shader.registers[Register::rsrc1] | 3U << 24);
    if (shader.stage == Stage::fragment) shader.registers.set(Register::input_ena, 2);
    shader.formats_follow_exports = true;
    if (has_header) read_common_header(header, shader);
    return code;
}

}  // namespace dragoman::gcn
