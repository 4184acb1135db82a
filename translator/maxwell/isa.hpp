// Decoding and printing instructions.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/bytes.hpp"

namespace dragoman::maxwell {

enum class Opcode : uint8_t {
    invalid,
#define FORMS(name, ...) name,
#define PLAIN(name, ...) name,
#define IGNORED(name, ...) name,
#define REFUSED(name, ...) name,
#include "maxwell/instructions.inc"
};

// Where operands B and C are. Without a form, B is a 32-bit immediate if there is one.
enum class Form : uint8_t { reg, bank, immediate, c_in_bank, none };

enum class Support : uint8_t { translated, ignored, refused };

struct Row {
    std::string_view name;  // a lower-case suffix tells the encodings of one instruction apart
    uint16_t mask;
    std::array<uint16_t, 5> opcodes;  // by Form; 0 for none
    Support support;
    std::string_view why;  // it is not translated
    std::string_view syntax;

    std::string_view mnemonic() const;
};

// By Opcode.
std::span<const Row> rows();

inline constexpr uint32_t rz = 255;
inline constexpr uint32_t pt = 7;

struct Instruction {
    uint64_t word = 0;
    uint32_t offset = 0;
    Opcode opcode = Opcode::invalid;
    Form form = Form::none;

    uint32_t bits(unsigned first, unsigned count) const { return field(word, first, count); }
    bool bit(unsigned at) const { return word >> at & 1; }
    // Sign-extended, modulo 2^32.
    uint32_t signed_bits(unsigned first, unsigned count) const {
        return static_cast<uint32_t>(sign_extend(word >> first, count));
    }
    // What is added to the register at bit 8. Without one, it is unsigned.
    uint32_t displacement(unsigned first, unsigned count) const {
        return bits(8, 8) == rz ? bits(first, count) : signed_bits(first, count);
    }
    uint32_t attribute_offset() const { return displacement(20, bits(8, 8) == rz ? 10 : 11); }
    // The 20 bits of the immediate form.
    uint32_t immediate() const { return bits(20, 19) | bits(56, 1) << 19; }
    uint32_t relative_target() const { return offset + 8 + signed_bits(20, 24); }
    // Its target is an address in the code region.
    bool is_absolute() const { return opcode == Opcode::JMP || opcode == Opcode::JMX || opcode == Opcode::JCAL; }
    // Those that push onto the control stack, and the driver's own, have none.
    bool has_predicate() const { return opcode < Opcode::BAR || control_has_predicate(); }
    bool control_has_predicate() const;
    const Row& row() const { return rows()[static_cast<size_t>(opcode)]; }
};

class Decoder {
public:
    static const Decoder& get();

    // The opcode is invalid also where a modifier is.
    Instruction operator()(uint64_t word, uint32_t offset) const {
        const uint16_t entry = by_top_bits[word >> 51];
        const auto row = static_cast<uint8_t>(entry);
        const Glance& glance = glances_[row];
        const auto passes = [&](size_t i) { return glance.harmless[i] >> (word >> glance.first[i] & 63); };
        return {word, offset,
                passes(0) & passes(1) & 1 || is_valid(row, word) ? static_cast<Opcode>(row) : Opcode::invalid,
                static_cast<Form>(entry >> 8)};
    }

private:
    // For two places in a word, a bit for each value of the six bits there that cannot make it invalid.
    struct Glance {
        std::array<uint64_t, 2> harmless{~uint64_t{0}, ~uint64_t{0}};
        std::array<uint8_t, 2> first{};
    };

    Decoder();
    static bool is_valid(uint8_t row, uint64_t word);

    static const std::array<uint16_t, 1 << 13> by_top_bits;  // the row, and above it the form
    std::array<Glance, 256> glances_;
};

inline Instruction decode(uint64_t word, uint32_t offset) { return Decoder::get()(word, offset); }

std::string text_of(const Instruction& instruction);

// Empty for a number that has none.
std::string_view special_register_name(uint32_t number);

// Every fourth word, from the first on, holds scheduling hints.
constexpr uint32_t skip_schedule(uint32_t offset) { return offset % 32 == 0 ? offset + 8 : offset; }

// A choice in a row's syntax: `{fields:options}`.
struct Choice {
    struct Field {
        uint8_t first = 0;
        uint8_t count = 0;
    };
    // Takes one off the front of the text, which starts after its brace.
    explicit Choice(std::string_view& text);
    uint32_t index(uint64_t word) const;

    std::array<Field, 3> fields{};
    int64_t only = -1;  // the value that chooses the second of two options
    std::vector<std::string_view> options;
};

// An operand in a row's syntax: `%kind first+count*scale`.
struct Placeholder {
    // Takes one off the front of the text, which starts after its percent sign.
    explicit Placeholder(std::string_view& text);

    char kind;
    uint32_t first = 0;
    uint32_t count = 1;
    uint32_t scale = 1;
};

}  // namespace dragoman::maxwell
