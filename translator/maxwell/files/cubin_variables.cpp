// `__device__` variables lie in .nv.global.init, or in .nv.global if they start as zeros. Code finds their addresses in
// bank 4, where relocations put them. `__constant__` variables are bank 3.
#include "maxwell/files/cubin_variables.hpp"

#include <algorithm>
#include <set>

namespace dragoman::maxwell {
namespace {

constexpr uint32_t address_bank = 4;
constexpr uint32_t first_external = 0xf0000000;  // in the code region
// Relocations: a function's address, and the two kinds of a variable's.
constexpr uint32_t address_32 = 1, address_64 = 2, generic_address_64 = 4;

// A bank's contents, and the words of it whose value we do not have.
struct BankImage {
    std::vector<uint8_t> bytes;
    std::vector<bool> is_unknown;

    explicit BankImage(const Elf::Section* section) : is_unknown(bank_size / 4) {
        if (!section) return;
        if (section->bytes.size() > bank_size)
            fail("corrupt cubin: {} is larger than a bank", printable(section->name));
        bytes.assign(section->bytes.begin(), section->bytes.end());
    }

    void forget(uint64_t offset, uint64_t size) {
        for (uint64_t word = offset / 4; 4 * word < offset + size; ++word) is_unknown[word] = true;
    }

    bool knows(uint64_t offset, uint64_t size) const {
        for (uint64_t word = offset / 4; 4 * word < offset + size; ++word)
            if (is_unknown[word]) return false;
        return true;
    }

    void add_known_parts(uint32_t bank, std::deque<Constants>& parts) const {
        for (uint32_t at = 0; at < bytes.size(); ++at) {
            if (is_unknown[at / 4]) continue;
            if (at == 0 || is_unknown[(at - 1) / 4])
                parts.push_back({.bank = bank, .offset = at, .is_default = bank == constant_bank});
            parts.back().bytes.push_back(bytes[at]);
        }
    }
};

class VariableReader {
public:
    VariableReader(const Elf& file, Cubin& shared)
        : elf(file),
          cubin(shared),
          initialised(elf.find(".nv.global.init")),
          constant_section(elf.find(".nv.constant3")),
          address_section(elf.find(".nv.constant4")),
          constants(constant_section),
          addresses(address_section) {
        if (const Elf::Section* table = elf.find(".symtab")) symbols = elf.symbols(*table);
    }

    std::deque<Constants> run(const Node& host_variables) {
        // The first starts the buffer, so that a relocation's offset in it is that in the buffer.
        const uint64_t end = add_variables(initialised, 0);
        constexpr uint64_t alignment = 256;
        add_variables(elf.find(".nv.global"), (end + alignment - 1) / alignment * alignment);
        for (const Elf::Section& table : elf.sections)
            if (table.header.sh_type == SHT_REL || table.header.sh_type == SHT_RELA) relocate(table);
        add_constants(host_variables);
        std::deque<Constants> parts;
        constants.add_known_parts(constant_bank, parts);
        addresses.add_known_parts(address_bank, parts);
        return parts;
    }

private:
    struct Placed {
        uint32_t number;
        uint64_t offset;
    };

    const Elf::Section* section_at(uint32_t index) const {
        return index != 0 && index < elf.sections.size() ? &elf.sections[index] : nullptr;
    }

    // The indices of the symbols of a section's variables, in the order of their offsets.
    std::vector<uint32_t> objects_in(const Elf::Section* section) const {
        std::vector<uint32_t> found;
        for (uint32_t index = 0; section && index < symbols.size(); ++index) {
            const Elf64_Sym& symbol = symbols[index].entry;
            if (section_at(symbol.st_shndx) == section && ELF64_ST_TYPE(symbol.st_info) != STT_SECTION &&
                symbol.st_size != 0)
                found.push_back(index);
        }
        std::ranges::sort(found, {}, [&](uint32_t index) { return std::pair(symbols[index].entry.st_value, index); });
        return found;
    }

    // Gives where they end.
    uint64_t add_variables(const Elf::Section* section, uint64_t start) {
        uint64_t end = start;
        for (const uint32_t index : objects_in(section)) {
            const auto& [name, symbol] = symbols[index];
            const Bytes data =
                section == initialised ? slice(section->bytes, symbol.st_value, symbol.st_size, "a variable") : Bytes{};
            placed[index] = {cubin.variables.count(), start + symbol.st_value};
            cubin.variables.add(name, start + symbol.st_value, symbol.st_size, data);
            end = start + symbol.st_value + symbol.st_size;
        }
        return end;
    }

    // None for what has no address here.
    std::optional<uint64_t> address_of(const Elf64_Rela& relocation, ir::ModuleVariables::Numbers& targets) {
        const auto index = static_cast<uint32_t>(ELF64_R_SYM(relocation.r_info));
        const auto type = ELF64_R_TYPE(relocation.r_info);
        if (index >= symbols.size()) fail("corrupt cubin: a relocation has no symbol");
        if (const auto found = placed.find(index);
            found != placed.end() && (type == address_64 || type == generic_address_64)) {
            const auto [number, offset] = found->second;
            targets.push_back(number);
            return (uint64_t{variable_tag(number)} << 32) + offset + static_cast<uint64_t>(relocation.r_addend);
        }
        const auto& [name, symbol] = symbols[index];
        if (type != address_32 || symbol.st_shndx != SHN_UNDEF) return {};
        return cubin.externals.emplace(first_external + 32 * index, name).first->first;
    }

    void relocate(const Elf::Section& table) {
        const Elf::Section* const section = section_at(table.header.sh_info);
        if (!section || (section != initialised && section != constant_section && section != address_section)) return;
        for (const Elf64_Rela& relocation : Elf::relocations(table)) {
            const size_t size = ELF64_R_TYPE(relocation.r_info) == address_32 ? 4 : 8;
            slice(section->bytes, relocation.r_offset, size, "a relocated address");
            ir::ModuleVariables::Numbers targets;
            const std::optional<uint64_t> address = address_of(relocation, targets);
            if (section == initialised && !targets.empty()) {
                cubin.variables.store_pointer(relocation.r_offset, address.value_or(0), targets);
            } else if (section == initialised) {
                cubin.variables.spoil(relocation.r_offset,
                                      "points to a function or to constant memory, which have no address here");
            } else if (BankImage& bank = section == constant_section ? constants : addresses; address) {
                std::memcpy(&bank.bytes[relocation.r_offset], &*address, size);
            } else {
                bank.forget(relocation.r_offset, size);
            }
            if (section == constant_section)
                cubin.from_constants.insert(cubin.from_constants.end(), targets.begin(), targets.end());
        }
    }

    // A constant that starts as zeros is of no use unless the host fills it.
    void add_constants(const Node& host_variables) {
        std::set<std::string_view> listed;
        for (const Node& name : host_variables.items()) listed.insert(name.text());
        uint64_t end = 0;
        for (const uint32_t index : objects_in(constant_section)) {
            const auto& [name, symbol] = symbols[index];
            const Bytes data = slice(constants.bytes, symbol.st_value, symbol.st_size, "a constant");
            if (symbol.st_value < std::exchange(end, symbol.st_value + symbol.st_size))
                fail("corrupt cubin: the constant \"{}\" overlaps another", printable(name));
            ModuleVariable& added = cubin.constants.emplace_back(
                ModuleVariable{std::string(name), static_cast<uint32_t>(symbol.st_value), size32(data), true});
            if (std::ranges::any_of(data, std::identity())) added.data.assign(data.begin(), data.end());
            if (listed.erase(name) != 0 || added.data.empty()) constants.forget(added.offset, added.size);
        }
        for (ModuleVariable& one : cubin.constants) one.is_built_in = constants.knows(one.offset, one.size);
        for (const std::string_view name : listed)
            if (!cubin.variables.share_with_host(name))
                fail("the state's \"host_variables\" has \"{}\", which the file lacks", printable(name));
    }

    const Elf& elf;
    Cubin& cubin;
    const Elf::Section* initialised;
    const Elf::Section* constant_section;
    const Elf::Section* address_section;
    BankImage constants;
    BankImage addresses;
    std::vector<Elf::Symbol> symbols;
    std::map<uint32_t, Placed> placed;  // by symbol
};

}  // namespace

std::deque<Constants> read_variables(const Elf& elf, const Node& host_variables, Cubin& cubin) {
    return VariableReader(elf, cubin).run(host_variables);
}

}  // namespace dragoman::maxwell
