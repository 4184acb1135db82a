// Decoding and printing instructions. instructions.inc is the table behind both.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/bytes.hpp"

namespace dragoman::maxwell {

enum class Opcode : uint8_t {
    invalid,
#define ROW(name, ...) name,
#include "maxwell/decoder/instructions.inc"
};

// Which of an instruction's encodings a word has. The first four say where operands B and C are.
enum class Form : uint8_t { reg, bank, immediate, c_in_bank, plain, bindless, sparse };

// An opcode is the top 16 bits of a word, under a mask.
struct Pattern {
    Form form = Form::plain;
    uint16_t mask = 0;
    uint16_t opcode = 0;
};

struct Patterns {
    std::array<Pattern, 6> all{};
    size_t count = 0;

    constexpr std::span<const Pattern> list() const { return std::span(all).first(count); }
    constexpr Patterns operator|(const Patterns& more) const {
        Patterns both = *this;
        for (const Pattern& encoding : more.list()) both.all.at(both.count++) = encoding;
        return both;
    }
};

enum class Support : uint8_t { translated, control, ignored, refused };

struct OpcodeInfo {
    std::string_view name;  // a lower-case suffix tells rows of one instruction apart
    Patterns encodings;
    Support support;
    std::string_view why;  // it is not translated

    std::string_view mnemonic() const;
};

// By Opcode.
std::span<const OpcodeInfo> opcodes();

inline constexpr uint32_t rz = 255;
inline constexpr uint32_t pt = 7;

struct Predicate {
    uint32_t number = pt;
    bool negated = false;
};

// Consecutive registers.
struct Run {
    uint8_t first = rz;
    uint8_t count = 0;
};

struct Instruction {
    uint64_t word = 0;
    uint32_t offset = 0;
    Opcode opcode = Opcode::invalid;
    Form form = Form::plain;
    // These follow from its fields.
    bool has_predicate = true;
    std::array<Run, 2> written{};

    Predicate predicate() const {
        return has_predicate ? Predicate{field(word, 16, 3), field(word, 19, 1) != 0} : Predicate{};
    }
    const OpcodeInfo& info() const { return opcodes()[static_cast<size_t>(opcode)]; }
};

// The opcode is invalid also where a modifier is.
Instruction decode(uint64_t word, uint32_t offset);

// An instruction in nvdisasm's syntax, without its predicate, and the fields that went into that.
struct Text {
    struct Field {
        uint8_t first;
        uint8_t count;
        size_t position;  // how long the text was when the field was read
    };

    std::string letters;
    std::vector<Field> fields;
    bool has_operand = false;

    // A modifier, of the instruction or of the operand before it.
    void append(std::string_view modifier);
    void add_operand(std::string_view operand);
};
// It also prints an instruction that is not valid, as far as it can.
Text print_fields(const Instruction& instruction);
std::string text_of(const Instruction& instruction);

// Empty for a number that has none.
std::string_view special_register_name(uint32_t number);

// Every fourth word, from the first on, holds scheduling hints.
constexpr uint32_t skip_schedule(uint32_t offset) { return offset % 32 == 0 ? offset + 8 : offset; }

}  // namespace dragoman::maxwell
