// The sections and symbols of a 64-bit ELF file, for the two guests whose kernels come in one.
#pragma once

#include <elf.h>

#include <vector>

#include "base/bytes.hpp"

namespace dragoman {

struct Elf {
    struct Section {
        std::string_view name;
        Elf64_Shdr header;
        Bytes bytes;  // empty for SHT_NOBITS
    };
    struct Symbol {
        std::string_view name;
        Elf64_Sym entry;
    };

    explicit Elf(Bytes file);
    const Section* find(std::string_view name) const;
    std::vector<Symbol> symbols(const Section& table) const;
    // Those of an SHT_REL section have the addend 0.
    static std::vector<Elf64_Rela> relocations(const Section& table);

    Elf64_Ehdr header;
    std::vector<Section> sections;
};

}  // namespace dragoman
