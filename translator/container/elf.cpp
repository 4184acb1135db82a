#include "container/elf.hpp"

#include <algorithm>

namespace dragoman {
namespace {

// Reads names from one string table. They may overlap, so a small file can hold very many long ones.
class NameReader {
public:
    NameReader(const std::vector<Elf::Section>& sections, uint32_t table) : sections_(sections), table_(table) {}

    std::string_view at(uint32_t offset) {
        constexpr size_t most_bytes = 256 << 20;
        if (table_ >= sections_.size() || offset > sections_[table_].bytes.size())
            fail("corrupt ELF file: no name at offset {:#x} of section {}", offset, table_);
        const std::string_view rest = as_text(sections_[table_].bytes).substr(offset);
        const std::string_view name = rest.substr(0, rest.find('\0'));
        bytes_read_ += name.size();
        if (bytes_read_ > most_bytes) fail("the ELF file's names together pass the limit of {} bytes", most_bytes);
        return name;
    }

private:
    const std::vector<Elf::Section>& sections_;
    uint32_t table_;
    size_t bytes_read_ = 0;
};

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
    NameReader names(sections, header.e_shstrndx);
    for (Section& section : sections) section.name = names.at(section.header.sh_name);
}

const Elf::Section* Elf::find(std::string_view name) const {
    const auto found = std::ranges::find(sections, name, &Section::name);
    return found == sections.end() ? nullptr : &*found;
}

std::vector<Elf::Symbol> Elf::symbols(const Section& table) const {
    std::vector<Symbol> result;
    NameReader names(sections, table.header.sh_link);
    for (size_t at = 0; at < table.bytes.size(); at += sizeof(Elf64_Sym)) {
        const auto entry = read<Elf64_Sym>(table.bytes, at, "a symbol");
        result.push_back({names.at(entry.st_name), entry});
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
