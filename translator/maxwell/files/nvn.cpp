// NVN's code and control sections, alone or together, and the BNSH files that hold them.
#include "maxwell/files/shader.hpp"

namespace dragoman::maxwell {
namespace {

constexpr uint32_t program_offset = 0x30;  // in a graphics program's code section
constexpr uint32_t section_alignment = 256;

// The part of the control section that describes the program.
constexpr uint32_t description_offset = 0x6f8;
struct Description {
    uint32_t program_size;
    uint32_t constants_size;
    uint32_t constants_offset;
    uint32_t section_size;
    uint32_t program_offset;
    uint32_t registers;
    uint32_t scratch;
    uint32_t stage;
    uint8_t early_fragment_tests;
    uint8_t post_depth_coverage;
    std::array<uint8_t, 26> unused;
    uint32_t colour_results;
    std::array<uint32_t, 4> reserved;
    std::array<uint32_t, 6> by_stage;
};
static_assert(description_offset + offsetof(Description, by_stage) == 0x748);

bool has_magic(Bytes file, uint64_t offset, uint32_t magic) {
    return offset + 4 <= file.size() && read<uint32_t>(file, offset, "a magic") == magic;
}

Shader read_sections(Bytes control, Bytes code) {
    if (!has_magic(control, 0, nvn_control_magic)) fail("NVN's control section lacks its magic");
    const auto given = read<Description>(control, description_offset, "NVN's control section");
    if (given.stage >= stages_in_files.size())
        fail("NVN's control section has the unknown stage {} at offset 0x714", given.stage);
    Shader shader{.stage = stages_in_files[given.stage]};
    read_program(shader, slice(code, given.program_offset, given.program_size, "NVN's program"));
    if (given.constants_size != 0)
        add_constants(shader, slice(code, given.constants_offset, given.constants_size, "the constants"));
    const auto& words = given.by_stage;
    if (shader.stage == Stage::fragment) {
        shader.modes.early_fragment_tests = given.early_fragment_tests != 0;
        shader.modes.post_depth_coverage = given.post_depth_coverage != 0;
        shader.modes.per_sample = field(words[0], 16, 8) != 0;
        shader.colour_targets = std::clamp(given.colour_results, 1U, 8U);
    } else if (shader.stage == Stage::compute) {
        read_compute_sizes(shader, std::span(words).first<6>());
    }
    return shader;
}

// The program ends with a branch to itself, and the constants start at the next multiple of 256.
Shader read_code_alone(Bytes code) {
    constexpr uint64_t branch_to_itself = 0xe2400fffff87000f, ignored_bits = 1 << 23;
    const Bytes program = code.subspan(std::min<size_t>(program_offset, code.size()));
    if (!has_program_header(program))
        fail("this NVN code section holds no graphics program: put its control section before it, or after it");
    Shader shader{.stage = stage_in_header(program)};
    read_program(shader, program);
    for (size_t at = program_offset + sizeof(Header); at + 8 <= code.size(); at += 8) {
        if ((read<uint64_t>(code, at, "code") | ignored_bits) != branch_to_itself) continue;
        const size_t end = (at / section_alignment + 1) * section_alignment;
        if (end < code.size()) add_constants(shader, code.subspan(end, std::min<size_t>(code.size() - end, bank_size)));
        break;
    }
    return shader;
}

Bytes from(Bytes file, uint64_t offset, std::string_view what) {
    slice(file, offset, 4, what);
    return file.subspan(offset);
}

}  // namespace

std::vector<Shader> read_nvn(Bytes file) {
    std::vector<Shader> shaders;
    const bool starts_with_code = has_magic(file, 0, nvn_code_magic);
    if (!starts_with_code && !has_magic(file, 0, nvn_control_magic)) {
        // A pair of programs, which was recognised by a magic at each of these offsets.
        const auto [fragment_control, vertex_control, fragment_code, vertex_code] =
            read<std::array<uint32_t, 4>>(file, 0, "the offsets");
        shaders.push_back(read_sections(file.subspan(vertex_control), file.subspan(vertex_code)));
        shaders.push_back(read_sections(file.subspan(fragment_control), file.subspan(fragment_code)));
        return shaders;
    }
    size_t other = starts_with_code ? section_alignment : description_offset + sizeof(Description);
    while (other < file.size() && !has_magic(file, other, starts_with_code ? nvn_control_magic : nvn_code_magic))
        other += 4;
    if (other < file.size()) {
        shaders.push_back(starts_with_code ? read_sections(file.subspan(other), file)
                                           : read_sections(file, file.subspan(other)));
    } else {
        if (!starts_with_code)
            fail("this is only NVN's control section: put the code section, which starts with 0x12345678, after it");
        shaders.push_back(read_code_alone(file));
    }
    return shaders;
}

std::vector<Shader> read_bnsh(Bytes file, uint32_t variation) {
    constexpr uint64_t variation_size = 64;
    const Bytes block = from(file, read<uint16_t>(file, 0x16, "the BNSH header"), "the first block");
    if (!as_text(block).starts_with("grsc")) fail("corrupt BNSH file: its first block is not \"grsc\"");
    const auto count = read<uint32_t>(block, 0x1c, "the number of variations");
    if (variation >= count) fail("the state's \"variation\" is {}, and the BNSH file has {}", variation, count);
    const Bytes variations = from(file, read<uint64_t>(block, 0x20, "the variations' offset"), "the variations");
    const auto binary = read<uint64_t>(variations, variation_size * variation + 0x10, "the variation");
    if (binary == 0) fail("variation {} of the BNSH file has only source code or an intermediate form", variation);
    std::vector<Shader> shaders;
    for (const uint64_t offset : read<std::array<uint64_t, 6>>(from(file, binary, "the program"), 8, "the program")) {
        if (offset == 0) continue;
        const auto [control, code] = read<std::array<uint64_t, 2>>(from(file, offset, "a stage"), 8, "a stage");
        shaders.push_back(read_sections(from(file, control, "a control section"), from(file, code, "a code section")));
    }
    return shaders;
}

}  // namespace dragoman::maxwell
