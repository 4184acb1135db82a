// What a loader does with a code object: its code and constants go into the module's image, and what is writable
// becomes its variables.
#include <algorithm>

#include "gcn/files/module.hpp"

namespace dragoman::gcn {
namespace {

constexpr uint32_t absolute_relocation = 3, relative_relocation = 13;

bool is_loaded(const Elf::Section& section) {
    return section.header.sh_flags & SHF_ALLOC &&
           (section.header.sh_type == SHT_PROGBITS || section.header.sh_type == SHT_NOBITS);
}

// Only the loader writes to the global offset table, and to .data.rel.ro and its padding.
bool holds_variables(const Elf::Section& section) {
    return is_loaded(section) && section.header.sh_flags & SHF_WRITE && section.header.sh_size != 0 &&
           section.name != ".got" && section.name != ".data.rel.ro" && section.name != ".relro_padding";
}

std::vector<Elf::Symbol> symbols_of(const Elf& elf, std::string_view table) {
    const Elf::Section* const section = elf.find(table);
    return section ? elf.symbols(*section) : std::vector<Elf::Symbol>{};
}

void copy_constant_sections(const Elf& elf, Module& module) {
    size_t copied = 0;
    for (const Elf::Section& section : elf.sections) {
        const auto& [name, header, bytes] = section;
        if (!is_loaded(section) || holds_variables(section)) continue;
        if (header.sh_addr > most_image_bytes || (copied += bytes.size()) > most_image_bytes - header.sh_addr)
            fail("the code object is larger than the limit of {} bytes", most_image_bytes);
        const auto first = static_cast<uint32_t>(header.sh_addr);
        module.image.resize(std::max<size_t>(module.image.size(), first + bytes.size()));
        std::ranges::copy(bytes, module.image.begin() + first);
        (header.sh_flags & SHF_EXECINSTR ? module.code : module.data).push_back({first, first + size32(bytes)});
    }
}

// A stripped file has variables without symbols, so what lies between those is a variable too, without a name.
void add_variables(const Elf::Section& section, std::span<const Elf::Symbol> by_address, Module& module) {
    const Elf64_Shdr& header = section.header;
    if (header.sh_addr < module.variables_start || header.sh_addr > ir::ModuleVariables::most_bytes ||
        header.sh_size > ir::ModuleVariables::most_bytes - header.sh_addr)
        fail("the variables of {} are out of order, or pass the limit of {} bytes", printable(section.name),
             ir::ModuleVariables::most_bytes);
    uint64_t done = 0;  // of the section
    const auto add = [&](std::string_view name, uint64_t size) {
        const Bytes data = section.bytes.empty() ? Bytes{} : section.bytes.subspan(done, size);
        // HIP gives each file one byte that nothing reads.
        if (!name.starts_with("__hip_cuid_"))
            module.variables->add(name, header.sh_addr + done - module.variables_start, size, data);
        done += size;
    };
    for (const auto& [name, symbol] : by_address) {
        const uint64_t offset = symbol.st_value - header.sh_addr;
        if (offset < done || offset >= header.sh_size || symbol.st_size > header.sh_size - offset) continue;
        add("", offset - done);
        add(name, symbol.st_size);
    }
    add("", header.sh_size - done);
}

void read_variables(const Elf& elf, Module& module) {
    std::vector<Elf::Symbol> symbols;
    for (const Elf::Section& section : elf.sections) {
        if (!holds_variables(section)) continue;
        if (!module.variables) {
            module.variables = std::make_shared<ir::ModuleVariables>();
            // So that each is aligned in the buffer as it is in the file.
            module.variables_start = static_cast<uint32_t>(section.header.sh_addr) & ~15U;
            symbols = symbols_of(elf, elf.find(".symtab") ? ".symtab" : ".dynsym");
            std::erase_if(symbols,
                          [](const Elf::Symbol& one) { return ELF64_ST_TYPE(one.entry.st_info) != STT_OBJECT; });
            std::ranges::sort(symbols, {}, [](const Elf::Symbol& one) {
                return std::tuple(one.entry.st_value, one.entry.st_size, one.name);
            });
        }
        add_variables(section, symbols, module);
    }
    if (module.variables && module.variables->empty()) module.variables.reset();
}

void relocate(const Elf64_Rela& entry, std::span<const Elf::Symbol> symbols, Module& module) {
    const auto type = ELF64_R_TYPE(entry.r_info);
    auto target = static_cast<uint64_t>(entry.r_addend);
    if (type == absolute_relocation) {
        if (ELF64_R_SYM(entry.r_info) >= symbols.size()) fail("corrupt ELF file: a relocation has no symbol");
        const auto& [name, symbol] = symbols[ELF64_R_SYM(entry.r_info)];
        if (symbol.st_shndx == SHN_UNDEF)
            fail("the symbol {} is not in the code object: link it first", printable(name));
        target += symbol.st_value;
    } else if (type != relative_relocation) {
        fail("relocations of type {} are not supported", type);
    }
    const uint64_t address = (uint64_t{aperture::image} << 32) + target;
    module.has_pointers = true;
    if (module.variables && entry.r_offset >= std::max<uint64_t>(module.variables_start, module.image.size()))
        return module.variables->store_pointer(entry.r_offset - module.variables_start, address, {});
    slice(module.image, entry.r_offset, sizeof address, "a relocated pointer");
    std::memcpy(&module.image[entry.r_offset], &address, sizeof address);
}

}  // namespace

void load_sections(const Elf& elf, const Node& host_variables, Module& module) {
    copy_constant_sections(elf, module);
    read_variables(elf, module);
    const std::vector<Elf::Symbol> symbols = symbols_of(elf, ".dynsym");
    for (const Elf::Section& section : elf.sections)
        if (section.header.sh_type == SHT_RELA && section.header.sh_flags & SHF_ALLOC)
            for (const Elf64_Rela& entry : Elf::relocations(section)) relocate(entry, symbols, module);
    for (const Node& name : host_variables.items())
        if (!module.variables || !module.variables->share_with_host(name.text()))
            fail("the state's \"host_variables\" has \"{}\", which is no writable variable of the file",
                 printable(name.text()));
}

}  // namespace dragoman::gcn
