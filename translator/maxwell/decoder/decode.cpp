#include <array>

#include "maxwell/decoder/instructions.hpp"

namespace dragoman::maxwell {
namespace {

constexpr Patterns one(Form form, uint16_t mask, uint16_t opcode) { return {{{{form, mask, opcode}}}, opcode != 0}; }
constexpr Patterns plain(uint16_t mask, uint16_t opcode) { return one(Form::plain, mask, opcode); }
constexpr Patterns bindless(uint16_t mask, uint16_t opcode) { return one(Form::bindless, mask, opcode); }
constexpr Patterns sparse(uint16_t mask, uint16_t opcode) { return one(Form::sparse, mask, opcode); }

// With operand B in a register, in a bank and as an immediate, and with C in a bank; 0 for a form that it lacks. An
// immediate has its sign among the opcode's bits.
constexpr Patterns forms(uint16_t mask, uint16_t reg, uint16_t bank = 0, uint16_t immediate = 0,
                         uint16_t c_in_bank = 0) {
    return one(Form::reg, mask, reg) | one(Form::bank, mask, bank) | one(Form::immediate, mask & 0xfeff, immediate) |
           one(Form::c_in_bank, mask, c_in_bank);
}

constexpr std::array table{
    OpcodeInfo{"invalid", {}, Support::refused, "it is no instruction of this GPU"},
#define ROW(name, encodings, support, why, ...) OpcodeInfo{#name, encodings, Support::support, why},
#include "maxwell/decoder/instructions.inc"
};

struct Decoded {
    Opcode opcode = Opcode::invalid;
    Form form = Form::plain;
};

// No mask has more than these 13.
constexpr auto by_top_bits = [] {
    std::array<Decoded, 1 << 13> entries{};
    for (size_t row = 1; row < table.size(); ++row)
        for (const Pattern& encoding : table[row].encodings.list()) {
            const unsigned free = (encoding.mask ^ 0xffffU) >> 3;
            for (unsigned bits = free;; bits = (bits - 1) & free) {
                Decoded& entry = entries[encoding.opcode >> 3U | bits];
                if (entry.opcode != Opcode::invalid) fail("two rows share an opcode");
                entry = {static_cast<Opcode>(row), encoding.form};
                if (bits == 0) break;
            }
        }
    return entries;
}();

template <class Structure>
[[gnu::flatten]] void summarise(Instruction& instruction) {
    const auto fields = fields_of<Structure>(instruction);
    instruction.has_predicate = fields.has_predicate;
    instruction.written = fields.written;
    if (!fields.is_valid) instruction.opcode = Opcode::invalid;
}

// By Opcode, from the first that is valid.
constexpr std::array summarisers{
#define ROW(name, ...) summarise<op::name>,
#include "maxwell/decoder/instructions.inc"
};

}  // namespace

std::span<const OpcodeInfo> opcodes() { return table; }

std::string_view OpcodeInfo::mnemonic() const {
    const size_t lower = name.find_first_of("abcdefghijklmnopqrstuvwxyz");
    return lower == std::string_view::npos || lower == 0 ? name : name.substr(0, lower - 1);
}

Instruction decode(uint64_t word, uint32_t offset) {
    const Decoded decoded = by_top_bits[word >> 51];
    Instruction instruction{word, offset, decoded.opcode, decoded.form};
    if (decoded.opcode != Opcode::invalid) summarisers[static_cast<size_t>(decoded.opcode) - 1](instruction);
    return instruction;
}

}  // namespace dragoman::maxwell
