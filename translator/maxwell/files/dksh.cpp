// deko3d's shader file.
#include "maxwell/files/shader.hpp"

namespace dragoman::maxwell {
namespace {

struct FileHeader {
    uint32_t magic;
    uint32_t header_size;
    uint32_t control_size;
    uint32_t code_size;
    uint32_t programs_offset;
    uint32_t programs;
};

struct Record {
    uint32_t stage;
    uint32_t entry;
    uint32_t registers;
    uint32_t constants_offset;
    uint32_t constants_size;
    uint32_t scratch;
    std::array<uint32_t, 8> by_stage;
};

void read_tessellation(ir::Modes& modes, uint32_t word) {
    const uint32_t domain = field(word, 0, 2);
    const uint32_t spacing = field(word, 4, 2);
    const uint32_t output = field(word, 8, 2);
    if (domain > 2 || spacing > 2) fail("corrupt DKSH file: the tessellation mode {:#x} is unknown", word);
    modes.domain = static_cast<ir::Domain>(domain + 1);
    modes.spacing = static_cast<ir::Spacing>(spacing + 1);
    modes.point_mode = output == 0;
    modes.winding = output == 3 ? ir::Winding::cw : ir::Winding::ccw;
}

}  // namespace

Shader read_dksh(Bytes file) {
    const auto header = read<FileHeader>(file, 0, "the DKSH header");
    if (header.programs != 1)
        fail("the DKSH file holds {} programs (offset 0x14), and a module takes one", header.programs);
    const auto record = read<Record>(file, header.programs_offset, "the program record");
    const Bytes section = slice(file, header.control_size, header.code_size, "the code section");
    if (record.stage >= stages_in_files.size())
        fail("corrupt DKSH file: the stage {} at offset {:#x} is unknown", record.stage, header.programs_offset);
    const auto program_at = [&](uint32_t entry) {
        slice(section, entry, 8, "the program");
        const bool data_follows = record.constants_size != 0 && record.constants_offset > entry;
        return section.first(data_follows ? record.constants_offset : section.size()).subspan(entry);
    };

    Shader shader{.stage = stages_in_files[record.stage], .driver = Driver::deko3d, .texture_bank = 0};
    if (record.constants_size != 0)
        add_constants(shader, slice(section, record.constants_offset, record.constants_size, "the constant data"));
    read_program(shader, program_at(record.entry));
    const auto& words = record.by_stage;
    switch (shader.stage) {
        case Stage::vertex:
            if (words[0] != 0) add_prologue(shader, program_at(words[0]), words[0] - record.entry);
            break;
        case Stage::fragment:
            shader.modes.early_fragment_tests = field(words[0], 8, 8) != 0;
            shader.modes.post_depth_coverage = field(words[0], 16, 8) != 0;
            shader.modes.per_sample = field(words[0], 24, 8) != 0;
            break;
        case Stage::tess_eval: read_tessellation(shader.modes, words[0]); break;
        case Stage::compute: read_compute_sizes(shader, std::span(words).first<6>()); break;
        default: break;
    }
    return shader;
}

}  // namespace dragoman::maxwell
