#include "container/magic.hpp"

#include <algorithm>
#include <optional>

namespace dragoman {
namespace {

constexpr std::string_view elf_magic = "\177ELF";
constexpr uint32_t cuda_machine = 190;
constexpr uint32_t amdgpu_machine = 224;

bool has_at(Bytes blob, uint64_t offset, std::string_view magic) {
    return offset <= blob.size() && as_text(blob).substr(offset).starts_with(magic);
}

std::optional<uint32_t> word_at(Bytes blob, uint64_t offset) {
    if (offset + 4 > blob.size()) return {};
    return read<uint32_t>(blob, offset, "a word");
}

uint32_t elf_machine(Bytes blob) { return word_at(blob, 16).value_or(0) >> 16; }

// Whether all of a DXBC container's parts can be seen, and none is DXIL.
bool lacks_dxil_part(Bytes blob) {
    const auto parts = word_at(blob, 28);
    if (!parts) return false;
    for (uint64_t part = 0; part < *parts; ++part) {
        const auto offset = word_at(blob, 32 + 4 * part);
        if (!offset || !word_at(blob, *offset) || has_at(blob, *offset, "DXIL")) return false;
    }
    return true;
}

// Two programs behind the offsets of their control sections and code sections.
bool is_nvn_pair(Bytes blob) {
    for (uint32_t i = 0; i < 4; ++i)
        if (word_at(blob, word_at(blob, 4 * i).value_or(0)) != (i < 2 ? nvn_control_magic : nvn_code_magic))
            return false;
    return true;
}

struct Foreign {
    std::string_view magic;
    std::string_view description;
};
constexpr std::array foreign_files{
    Foreign{"FSHA", "a BFSHA archive: cut out the BNSH file of one shading model, which starts with \"BNSH\""},
    Foreign{"yuzucach",
            "yuzu's pipeline cache, which keeps too little of the guest's state: dump the shaders through the layer"},
    Foreign{"TOCG", "an index of Ryujinx's shader cache: use the files of its dump folder \"Full\""},
    Foreign{"TOCS", "an index of Ryujinx's shader cache: use the files of its dump folder \"Full\""},
};

bool is_text(std::string_view text) {
    text = text.substr(0, text.find_last_not_of('\0') + 1).substr(0, 256);
    return std::ranges::none_of(text, [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' '); });
}

}  // namespace

std::optional<uint64_t> find_orbis_footer(Bytes code) {
    if (word_at(code, 0) != orbis_first_instruction) return {};
    const uint64_t stated = 8 * (uint64_t{word_at(code, 4).value_or(0)} + 1);
    for (uint64_t distance = 0; distance <= orbis_footer_slack; distance += 4)
        for (const uint64_t at : {stated + distance, stated - distance})
            if (has_at(code, at, "OrbShdr")) return at;
    return {};
}

bool is_known_foreign(Bytes blob) {
    return std::ranges::any_of(foreign_files, [&](const Foreign& file) { return has_at(blob, 0, file.magic); });
}

bool has_program_header(Bytes blob) {
    constexpr uint32_t version = 3, fragment = 5;
    const uint32_t word = word_at(blob, 0).value_or(0);
    const uint32_t type = field(word, 10, 4);
    return field(word, 5, 5) == version && type - 1 < fragment && field(word, 0, 5) == (type == fragment ? 2 : 1);
}

Format identify(Bytes blob) noexcept {
    if (has_at(blob, 0, "\x03\x02\x23\x07")) return Format::spirv;
    if (has_at(blob, 0, "DRGM")) return Format::envelope;
    if (has_at(blob, 0, "DKSH")) return Format::dksh;
    if (has_at(blob, 0, std::string_view("BNSH\0\0\0\0", 8))) return Format::bnsh;
    if (has_at(blob, 0, "DXBC")) return lacks_dxil_part(blob) ? Format::unknown : Format::dxil;
    if (has_at(blob, 0, "\x50\xED\x55\xBA")) return Format::fat_binary;
    if (has_at(blob, 0, "__CLANG_OFFLOAD_BUNDLE__") || has_at(blob, 0, "CCOB")) return Format::offload_bundle;
    if (has_at(blob, 0, elf_magic)) {
        const uint32_t machine = elf_machine(blob);
        return machine == cuda_machine ? Format::cubin : machine == amdgpu_machine ? Format::hsa : Format::unknown;
    }
    const uint32_t first = word_at(blob, 0).value_or(0);
    if (first == nvn_code_magic || first == nvn_control_magic || is_nvn_pair(blob)) return Format::nvn;
    const bool orbis =
        has_at(blob, 0, "Shdr") || has_at(blob, 36, "Shdr") || first == piglet_magic || find_orbis_footer(blob);
    return orbis ? Format::orbis : Format::unknown;
}

std::string describe_foreign(Bytes blob) {
    if (blob.size() < 4) return fmt::format("too short for a shader ({} bytes)", blob.size());
    if (has_at(blob, 0, "DXBC")) return "Direct3D 11 bytecode (a DXBC container with no DXIL part)";
    if (has_at(blob, 0, elf_magic))
        return blob.size() < 20 ? fmt::format("an ELF file that is truncated at offset {:#x}", blob.size())
                                : fmt::format("an ELF file for another processor (machine {})", elf_machine(blob));
    if (has_at(blob, 0, "\x07\x23\x02\x03")) return "big-endian SPIR-V";
    if (has_at(blob, 0, "BC\xC0\xDE") || has_at(blob, 0, "DXIL")) return "LLVM bitcode without its DXBC container";
    for (const auto& [magic, description] : foreign_files)
        if (has_at(blob, 0, magic)) return std::string(description);
    if (has_at(blob, 0, "MTLB")) return "a Metal library";
    if (has_at(blob, 2, "\xFE\xFF") || has_at(blob, 2, "\xFF\xFF"))
        if (blob[1] >= 1 && blob[1] <= 3) return "Direct3D 9 bytecode";
    if (word_at(blob, 0) == orbis_first_instruction)
        return fmt::format("PS4 code that is truncated or corrupt: there is no OrbShdr footer at offset {:#x}",
                           8 * (uint64_t{word_at(blob, 4).value_or(0)} + 1));
    if (has_program_header(blob))
        return "a Maxwell program with its header, which needs the state {\"isa\": \"maxwell\"}";
    const std::string_view text = as_text(blob);
    if (text.find_first_not_of('\0') == std::string_view::npos) return "all zeros";
    if (is_text(text)) return text.find("#version") != std::string_view::npos ? "GLSL text" : "text";
    return fmt::format("bare code, which needs an envelope, or data (the word at offset 0 is {:#010x})",
                       word_at(blob, 0).value_or(0));
}

std::string_view isa_of(Format format) {
    switch (format) {
        case Format::dksh:
        case Format::nvn:
        case Format::bnsh:
        case Format::fat_binary:
        case Format::cubin: return "maxwell";
        case Format::hsa:
        case Format::offload_bundle:
        case Format::orbis: return "gcn";
        case Format::dxil: return "dxil";
        default: return {};
    }
}

}  // namespace dragoman
