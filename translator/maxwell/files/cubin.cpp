// CUDA's ELF files.
#include "container/elf.hpp"
#include "maxwell/files/shader.hpp"

namespace dragoman::maxwell {
namespace {

constexpr uint8_t parameter_bank = 0x0a;
constexpr uint8_t least_stack = 0x12;

// Calls `visit` with the payload of each attribute that has this id.
template <class Visit>
void each_attribute(const Elf::Section* section, uint8_t id, Visit visit) {
    struct Head {
        uint8_t format;
        uint8_t id;
        uint16_t size;
    };
    for (size_t at = 0; section && at < section->bytes.size();) {
        const auto head = read<Head>(section->bytes, at, "an attribute");
        const Bytes payload = slice(section->bytes, at + 4, head.format == 4 ? head.size : 0, "an attribute");
        if (head.id == id) visit(payload);
        at += 4 + payload.size();
    }
}

Shader read_kernel(const Elf& elf, const Elf::Section& text, const std::string& name) {
    Shader shader{.name = name, .stage = Stage::compute, .driver = Driver::cuda, .code = text.bytes, .texture_bank = 0};
    for (const char* prefix : {".rel.text.", ".rela.text."})
        if (const Elf::Section* relocations = elf.find(prefix + name); relocations && !relocations->bytes.empty())
            fail("kernel {} has relocations: link the cubin first", printable(name));
    if (const Elf::Section* shared = elf.find(".nv.shared." + name))
        shader.shared_size = static_cast<uint32_t>(std::min<uint64_t>(shared->header.sh_size, UINT32_MAX));
    for (const auto& [bank, section] :
         {std::pair(2U, elf.find(".nv.constant2." + name)), std::pair(3U, elf.find(".nv.constant3"))})
        if (section) shader.constants.push_back({bank, 0, {section->bytes.begin(), section->bytes.end()}});
    each_attribute(elf.find(".nv.info." + name), parameter_bank, [&](Bytes payload) {
        shader.arguments_offset = read<uint16_t>(payload, 4, "the arguments' offset");
        shader.arguments_size = read<uint16_t>(payload, 6, "the arguments' size");
    });
    each_attribute(elf.find(".nv.info"), least_stack, [&](Bytes payload) {
        if (read<uint32_t>(payload, 0, "a symbol") == field(text.header.sh_info, 0, 24))
            shader.local_size = read<uint32_t>(payload, 4, "the stack's size");
    });
    if (shader.local_size == UINT32_MAX) fail("kernel {} is recursive", printable(name));
    return shader;
}

}  // namespace

std::vector<Shader> read_cubin(Bytes file) {
    const Elf elf(file);
    const uint32_t version = elf.header.e_flags & 0xff;
    if (version < 50 || version > 53)
        fail("the cubin is for sm_{} (offset 0x30), and Maxwell is sm_50 to sm_53", version);
    constexpr size_t most_kernels = 1024;
    constexpr std::string_view prefix = ".text.";
    std::vector<Shader> kernels;
    for (const Elf::Section& section : elf.sections) {
        if (section.name.starts_with(".nv.global") && section.header.sh_size != 0)
            fail("the cubin has writable module variables ({}), for which a pipeline has no place",
                 printable(section.name));
        if (!section.name.starts_with(prefix)) continue;
        const std::string name(section.name.substr(prefix.size()));
        if (elf.find(".nv.constant0." + name)) kernels.push_back(read_kernel(elf, section, name));
        if (kernels.size() > most_kernels) fail("the cubin holds more than {} kernels", most_kernels);
    }
    return kernels;
}

}  // namespace dragoman::maxwell
