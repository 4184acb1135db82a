// CUDA's ELF files.
#include "maxwell/files/cubin_variables.hpp"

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

// A failed assertion aborts the launch, as a trap does. So its function is one that ends the thread.
void supply_assertions(Shader& shader) {
    constexpr uint64_t exit = 0xe30000000007000f;
    static constexpr auto code = std::bit_cast<std::array<uint8_t, 32>>(std::array<uint64_t, 4>{0, exit});
    for (const auto& [address, name] : shader.cubin->externals)
        if (name == "__assertfail") return void(add_segment(shader, code, address));
}

// `shader` has what all kernels share.
Shader read_kernel(const Elf& elf, const Elf::Section& text, const std::string& name, Shader shader) {
    shader.name = name;
    shader.code = text.bytes;
    for (const char* prefix : {".rel.text.", ".rela.text."})
        if (const Elf::Section* relocations = elf.find(prefix + name); relocations && !relocations->bytes.empty())
            shader.refusal = Error("the kernel's code has relocations: compile it without -rdc");
    if (const Elf::Section* shared = elf.find(".nv.shared." + name)) {
        shader.static_shared_size = shader.shared_size =
            static_cast<uint32_t>(std::min<uint64_t>(shared->header.sh_size, UINT32_MAX));
        // The only trace of `extern __shared__` is that all kernels of the file get this alignment.
        shader.has_dynamic_shared = shared->header.sh_addralign >= 16 || shader.shared_size == 0;
    }
    if (const Elf::Section* literals = elf.find(".nv.constant2." + name))
        shader.constants.push_back({2, 0, {literals->bytes.begin(), literals->bytes.end()}});
    each_attribute(elf.find(".nv.info." + name), parameter_bank, [&](Bytes payload) {
        shader.arguments_offset = read<uint16_t>(payload, 4, "the arguments' offset");
        shader.arguments_size = read<uint16_t>(payload, 6, "the arguments' size");
    });
    each_attribute(elf.find(".nv.info"), least_stack, [&](Bytes payload) {
        if (read<uint32_t>(payload, 0, "a symbol") == field(text.header.sh_info, 0, 24))
            shader.local_size = read<uint32_t>(payload, 4, "the stack's size");
    });
    if (shader.local_size == UINT32_MAX) shader.refusal = Error("the kernel is recursive, so its stack has no size");
    return shader;
}

}  // namespace

std::vector<Shader> read_cubin(Bytes file, const Node& host_variables) {
    const Elf elf(file);
    const uint32_t version = elf.header.e_flags & 0xff;
    if (version < 50 || version > 53)
        fail("the cubin is for sm_{} (offset 0x30), and Maxwell is sm_50 to sm_53", version);
    constexpr size_t most_kernels = 1024;
    constexpr std::string_view prefix = ".text.";
    Shader common{
        .stage = Stage::compute, .driver = Driver::cuda, .texture_bank = 0, .cubin = std::make_shared<Cubin>()};
    common.constants = read_variables(elf, host_variables, *common.cubin);
    std::vector<Shader> kernels;
    for (const Elf::Section& section : elf.sections) {
        if (!section.name.starts_with(prefix)) continue;
        const std::string name(section.name.substr(prefix.size()));
        if (elf.find(".nv.constant0." + name)) kernels.push_back(read_kernel(elf, section, name, common));
        if (kernels.size() > most_kernels) fail("the cubin holds more than {} kernels", most_kernels);
    }
    std::ranges::for_each(kernels, supply_assertions);
    return kernels;
}

}  // namespace dragoman::maxwell
