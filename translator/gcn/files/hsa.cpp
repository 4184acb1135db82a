// AMDGPU HSA code objects of version 5: LLVM's "User Guide for AMDGPU Backend".
#include <algorithm>

#include "container/elf.hpp"
#include "gcn/files/module.hpp"
#include "state/tree.hpp"

namespace dragoman::gcn {
namespace {

constexpr uint32_t metadata_note = 32;
constexpr uint32_t relative_relocation = 13;
constexpr uint32_t most_argument_bytes = 65536;

Tree metadata(const Elf& elf) {
    const auto padded = [](uint64_t size) { return (size + 3) & ~uint64_t{3}; };
    for (const Elf::Section& section : elf.sections)
        for (uint64_t at = 0; section.header.sh_type == SHT_NOTE && at < section.bytes.size();) {
            const auto note = read<Elf64_Nhdr>(section.bytes, at, "a note");
            const uint64_t body_at = at + sizeof note + padded(note.n_namesz);
            const Bytes body = slice(section.bytes, body_at, note.n_descsz, "a note");
            at = body_at + padded(note.n_descsz);
            if (note.n_type != metadata_note) continue;
            return Tree::of_message_pack(body, "the code object's metadata");
        }
    fail("the code object has no AMDGPU metadata note");
}

void load(const Elf& elf, Module& module) {
    size_t copied = 0;
    for (const auto& [name, header, bytes] : elf.sections) {
        if (!(header.sh_flags & SHF_ALLOC) || (header.sh_type != SHT_PROGBITS && header.sh_type != SHT_NOBITS))
            continue;
        // The linker pads what is read-only after relocation with a section of its own.
        if (header.sh_flags & SHF_WRITE && name.find(".rel") == std::string_view::npos) {
            const bool is_marker = header.sh_size <= 1;  // HIP gives each file one byte that nothing reads
            if (is_marker) continue;
            fail("the section {} has writable module variables, which are not supported", printable(name));
        }
        if (header.sh_addr > most_image_bytes || (copied += bytes.size()) > most_image_bytes - header.sh_addr)
            fail("the code object is larger than the limit of {} bytes", most_image_bytes);
        const auto first = static_cast<uint32_t>(header.sh_addr);
        module.image.resize(std::max<size_t>(module.image.size(), first + bytes.size()));
        std::ranges::copy(bytes, module.image.begin() + first);
        (header.sh_flags & SHF_EXECINSTR ? module.code : module.data).push_back({first, first + size32(bytes)});
    }
    for (const Elf::Section& section : elf.sections) {
        if (section.header.sh_type != SHT_RELA || !(section.header.sh_flags & SHF_ALLOC)) continue;
        for (size_t at = 0; at < section.bytes.size(); at += sizeof(Elf64_Rela)) {
            const auto entry = read<Elf64_Rela>(section.bytes, at, "a relocation");
            if (ELF64_R_TYPE(entry.r_info) != relative_relocation)
                fail("relocations of type {} are not supported", ELF64_R_TYPE(entry.r_info));
            slice(module.image, entry.r_offset, 8, "a relocated pointer");
            const uint64_t address = (uint64_t{aperture::image} << 32) + static_cast<uint64_t>(entry.r_addend);
            std::memcpy(&module.image[entry.r_offset], &address, sizeof address);
            module.has_pointers = true;
        }
    }
}

struct KernelDescriptor {
    uint32_t lds_bytes;
    uint32_t scratch_bytes;
    std::array<uint32_t, 2> unused;
    uint64_t entry;
    std::array<uint32_t, 6> reserved;
    uint32_t rsrc1;
    uint32_t rsrc2;
    uint32_t properties;
};

Shader read_kernel(Node node, const std::map<std::string_view, uint64_t>& symbols, Bytes image) {
    Shader shader{.name = std::string(node[".name"].text()), .stage = Stage::compute};
    const auto symbol = symbols.find(node[".symbol"].text());
    if (symbol == symbols.end()) fail("the kernel {} has no descriptor", printable(shader.name));
    const auto descriptor = read<KernelDescriptor>(image, symbol->second, "a kernel descriptor");
    shader.entry = static_cast<uint32_t>(symbol->second + descriptor.entry);
    shader.registers.set(Register::rsrc1, descriptor.rsrc1);
    shader.registers.set(Register::rsrc2, descriptor.rsrc2);
    shader.lds_bytes = descriptor.lds_bytes;
    // Where the compiler cannot tell the stack's size, the driver adds a fixed amount.
    constexpr uint32_t unknown_stack = 1U << 11;
    constexpr uint32_t extra_stack = 1024;
    shader.scratch_bytes =
        std::min(descriptor.scratch_bytes, 1U << 30) + (descriptor.properties & unknown_stack ? extra_stack : 0);
    Kernel& kernel = shader.kernel.emplace(Kernel{.user_sgprs = descriptor.properties});
    for (const Node& argument : node[".args"].items()) {
        const std::string_view kind = argument[".value_kind"].text();
        if (kind.starts_with("hidden_")) continue;
        if (kind != "by_value" && kind != "global_buffer")
            fail("the kernel {} has an argument of kind {}, which is not supported", printable(shader.name),
                 printable(kind));
        kernel.argument_bytes = std::max(kernel.argument_bytes, argument[".offset"].within(0, most_argument_bytes) +
                                                                    argument[".size"].within(0, most_argument_bytes));
    }
    return shader;
}

}  // namespace

Module open_hsa(const Source& source) {
    constexpr uint32_t gfx700 = 0x22;
    constexpr uint32_t gfx704 = 0x26;
    constexpr uint32_t gfx705 = 0x3b;
    constexpr uint32_t version_5 = 3;
    const Elf elf(source.code);
    if (const uint32_t chip = field(elf.header.e_flags, 0, 8); (chip < gfx700 || chip > gfx704) && chip != gfx705)
        fail("the code object is for the processor {:#x}, not for gfx7", chip);
    if (const uint32_t version = elf.header.e_ident[EI_ABIVERSION]; version != version_5 && version != version_5 + 1)
        fail("the code object has version {}, not 5 or 6", version + 2);
    if (elf.header.e_type != ET_DYN) fail("the code object is not linked: make it with ld.lld -shared");
    if (source.stage && source.stage != Stage::compute) fail("the state's \"stage\" must be compute for a code object");
    if (!source.state.asks_for_entries() &&
        !(source.state.get("registers").members().empty() && source.state.get("resources").items().empty()))
        fail("a code object takes no \"registers\" or \"resources\"");

    Module module;
    load(elf, module);
    std::map<std::string_view, uint64_t> symbols;
    if (const Elf::Section* table = elf.find(".dynsym"))
        for (const Elf::Symbol& symbol : elf.symbols(*table)) symbols.emplace(symbol.name, symbol.entry.st_value);
    const Tree tree = metadata(elf);
    for (const Node& kernel : tree.root("metadata")["amdhsa.kernels"].items())
        module.shaders.push_back(read_kernel(kernel, symbols, module.image));
    if (module.shaders.empty()) fail("the code object has no kernel");
    module.resources.add(Entry{.kind = Kind::scratch, .size = 2, .words{0, 1U << 31}});
    return module;
}

}  // namespace dragoman::gcn
