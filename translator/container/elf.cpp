#include "container/elf.hpp"

#include <algorithm>

namespace dragoman {
namespace {

std::string_view string_in(const std::vector<Elf::Section>& sections, uint32_t table, uint32_t offset) {
    if (table >= sections.size() || offset > sections[table].bytes.size())
        fail("corrupt ELF file: no name at offset {:#x} of section {}", offset, table);
    const std::string_view rest = as_text(sections[table].bytes).substr(offset);
    return rest.substr(0, rest.find('\0'));
}

}  // namespace

Elf::Elf(Bytes file) : header(read<Elf64_Ehdr>(file, 0, "the ELF header")) {
    if (!as_text(file).starts_with(ELFMAG)) fail("the code is no ELF file");
    if (header.e_ident[EI_CLASS] != ELFCLASS64) fail("the ELF file is not a 64-bit one (offset {:#x})", EI_CLASS);
    const Bytes table = slice(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), "the section table");
    for (size_t at = 0; at < table.size(); at += sizeof(Elf64_Shdr)) {
        const auto entry = read<Elf64_Shdr>(table, at, "a section header");
        const bool empty = entry.sh_type == SHT_NOBITS;
        sections.push_back({{}, entry, empty ? Bytes{} : slice(file, entry.sh_offset, entry.sh_size, "a section")});
    }
    for (Section& section : sections) section.name = string_in(sections, header.e_shstrndx, section.header.sh_name);
}

const Elf::Section* Elf::find(std::string_view name) const {
    const auto found = std::ranges::find(sections, name, &Section::name);
    return found == sections.end() ? nullptr : &*found;
}

std::vector<Elf::Symbol> Elf::symbols(const Section& table) const {
    std::vector<Symbol> result;
    for (size_t at = 0; at < table.bytes.size(); at += sizeof(Elf64_Sym)) {
        const auto entry = read<Elf64_Sym>(table.bytes, at, "a symbol");
        result.push_back({string_in(sections, table.header.sh_link, entry.st_name), entry});
    }
    return result;
}

std::vector<Elf64_Rela> Elf::relocations(const Section& table) {
    const bool has_addends = table.header.sh_type == SHT_RELA;
    std::vector<Elf64_Rela> result;
    for (size_t at = 0; at < table.bytes.size(); at += has_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel)) {
        const auto [offset, info] = read<Elf64_Rel>(table.bytes, at, "a relocation");
        result.push_back({offset, info, has_addends ? read<Elf64_Rela>(table.bytes, at, "a relocation").r_addend : 0});
    }
    return result;
}

}  // namespace dragoman
