// An instruction's fields, each stated once.
//
// A row of instructions.inc is a structure whose members are initialised by the functions here, in the order of the
// instruction's text. Each of them takes its bits from the word, and on the way notes whether they are valid and which
// registers are written, and prints them if a Text is given. So to construct the structure is to decode, to check and
// to disassemble, and the lifter reads plain members.
#pragma once

#include <initializer_list>

#include "maxwell/decoder/isa.hpp"

namespace dragoman::maxwell {

// Not inlined, or flattening a row's decoder would take in all of fmt, on which GCC 14 does not finish.
template <class Make>
[[gnu::noinline]] auto text_from(const Make& make) {
    return make();
}

struct Signs {
    bool negated = false;
    bool absolute = false;
    bool inverted = false;
};

struct Input {
    enum class Kind : uint8_t { reg, bank, immediate };

    Kind kind = Kind::reg;
    uint32_t value = rz;  // the register, the byte in the bank, or the bits; of 64, an immediate is the high word
    uint32_t bank = 0;
    Signs signs;
};

struct Dest {
    uint32_t reg = rz;
    bool sets_flags = false;  // .CC
};

// A register plus a constant.
struct Address {
    uint32_t reg = rz;
    uint32_t offset = 0;
};

struct BankAddress {
    uint32_t bank = 0;
    Address address;
};

// How an immediate is printed.
enum class Notation : uint8_t { unsigned_, signed_, negated, half, float_, double_ };

// The type of a member that is only printed or checked.
struct Mark {};

std::string register_name(uint32_t number);
std::string predicate_name(Predicate predicate);
std::string number_text(uint32_t bits, Notation notation);
std::string source_text(const Input& source, Notation notation);
std::string address_text(Address address);
std::string special_register_text(uint32_t number);
std::string bit_list_text(uint32_t members);

class Fields {
public:
    explicit Fields(const Instruction& instruction, Text* printed = nullptr)
        : word_(instruction.word), offset_(instruction.offset), text_(printed), form(instruction.form) {}

private:
    uint64_t word_;
    uint32_t offset_;
    Text* text_;

public:
    Form form;
    bool is_valid = true;
    bool has_predicate = true;
    std::array<Run, 2> written{};

protected:
    // By a field's value. A value past the end, or one whose name is null, is invalid.
    using Names = std::initializer_list<const char*>;

    // Bits, without text.
    uint32_t bits(unsigned first, unsigned count) const {
        if (text_)
            text_->fields.push_back({static_cast<uint8_t>(first), static_cast<uint8_t>(count), text_->letters.size()});
        return field(word_, first, count);
    }
    bool bit(unsigned at) const { return bits(at, 1) != 0; }
    uint32_t signed_bits(unsigned first, unsigned count) const {
        return static_cast<uint32_t>(sign_extend(bits(first, count), count));
    }
    bool is(Form which) const { return form == which; }
    uint32_t next_offset() const { return offset_ + 8; }

    Mark require(bool holds) {
        is_valid &= holds;
        return {};
    }
    Mark unpredicated() {
        has_predicate = false;
        return {};
    }
    void writes(uint32_t first, uint32_t count) {
        written[written[0].count == 0 ? 0 : 1] = {static_cast<uint8_t>(first), static_cast<uint8_t>(count)};
    }

    // Modifiers. After an operand, they are that operand's.
    Mark literal(const char* name) const {
        if (text_) text_->append(name);
        return {};
    }
    template <class Make>
    Mark append(const Make& make) const {
        if (text_) text_->append(text_from(make));
        return {};
    }
    uint32_t named(uint32_t value, Names names) {
        const char* const name = value < names.size() ? names.begin()[value] : nullptr;
        name ? literal(name) : require(false);
        return value;
    }
    template <class Enum = uint32_t>
    Enum choice(unsigned first, unsigned count, Names names) {
        return static_cast<Enum>(named(bits(first, count), names));
    }
    bool flag(unsigned at, const char* if_clear, const char* if_set) {
        const bool is_set = bit(at);
        literal(is_set ? if_set : if_clear);
        return is_set;
    }
    bool flag(unsigned at, const char* name) { return flag(at, "", name); }

    // Operands. `make` gives the text, and is only called if that is wanted.
    template <class Make>
    void print(const Make& make) const {
        if (text_) text_->add_operand(text_from(make));
    }
    Mark keyword(const char* name) const {
        print([&] { return name; });
        return {};
    }
    uint32_t keyword(uint32_t value, Names names) {
        keyword("");
        return named(value, names);
    }
    Input source(const Input& operand, Notation notation = Notation::signed_) const {
        print([&] { return source_text(operand, notation); });
        return operand;
    }
    Input immediate(uint32_t value, Notation notation, Signs signs = {}) const {
        return source({Input::Kind::immediate, value, 0, signs}, notation);
    }
    uint32_t number(unsigned first, unsigned count) const {
        return immediate(bits(first, count), Notation::unsigned_).value;
    }
    // One that is left out if it has the usual value.
    uint32_t number_unless(uint32_t usual, unsigned first, unsigned count) const {
        return bits(first, count) == usual ? usual : number(first, count);
    }

    Input reg(unsigned first, Signs signs = {}) const { return source({Input::Kind::reg, bits(first, 8), 0, signs}); }
    Input reg_unless_rz(unsigned first) const { return bits(first, 8) == rz ? Input{} : reg(first); }
    Input bank(Signs signs = {}) const { return source({Input::Kind::bank, 4 * bits(20, 14), bits(34, 5), signs}); }
    // Operand B, wherever the form has it. An immediate has 20 bits: an integer's low ones, or a float's top ones.
    Input operand_b(Notation notation, Signs signs) const {
        if (is(Form::bank)) return bank(signs);
        if (!is(Form::immediate)) return reg(is(Form::reg) ? 20 : 39, signs);
        const uint32_t low = bits(20, 19);
        const uint32_t all = low | bits(56, 1) << 19;
        if (notation == Notation::float_ || notation == Notation::double_) return immediate(all << 12, notation, signs);
        const auto extended = static_cast<uint32_t>(sign_extend(all, 20));
        immediate(notation == Notation::unsigned_ ? all : extended, notation, signs);
        return {Input::Kind::immediate, extended, 0, signs};
    }
    Input integer_b(Signs signs = {}) const { return operand_b(Notation::signed_, signs); }
    Input float_b(Signs signs = {}) const { return operand_b(Notation::float_, signs); }
    Input double_b(Signs signs = {}) const { return operand_b(Notation::double_, signs); }
    Input operand_c(Signs signs = {}) const { return is(Form::c_in_bank) ? bank(signs) : reg(39, signs); }
    // Its bits are not extended, whatever their sign.
    Input short_immediate(unsigned count, bool is_signed) const {
        const uint32_t shown = immediate(is_signed ? signed_bits(20, count) : bits(20, count), Notation::signed_).value;
        return {Input::Kind::immediate, field(shown, 0, count)};
    }
    // That of an instruction whose name ends in 32I.
    Input long_immediate(Notation notation, Signs signs = {}) const { return immediate(bits(20, 32), notation, signs); }

    // The first of `count` registers that are written.
    Dest dest(unsigned first, uint32_t count = 1) {
        const uint32_t number = reg(first).value;
        writes(number, count);
        return {number};
    }
    // At bit 0, with its .CC at another.
    Dest dest_cc(unsigned cc, uint32_t count = 1) {
        const uint32_t number = dest(0, count).reg;
        return {number, flag(cc, ".CC")};
    }

    Predicate printed(Predicate operand) const {
        print([&] { return predicate_name(operand); });
        return operand;
    }
    // The bit after its number negates it.
    Predicate predicate(unsigned first) const { return printed({bits(first, 3), bit(first + 3)}); }
    uint32_t predicate_dest(unsigned first) const { return printed({bits(first, 3)}).number; }
    uint32_t predicate_dest_unless_pt(unsigned first) const {
        return bits(first, 3) == pt ? pt : predicate_dest(first);
    }

    // What is added to the register at bit 8. Without one, it is unsigned.
    Address displaced(unsigned first, unsigned count, uint32_t scale = 1) const {
        const uint32_t base = bits(8, 8);
        return {base, scale * (base == rz ? bits(first, count) : signed_bits(first, count))};
    }
    Address bracketed(Address operand, const char* before = "") const {
        print([&] { return fmt::format("{}[{}]", before, address_text(operand)); });
        return operand;
    }
    Address address(unsigned first, unsigned count, uint32_t scale = 1) const {
        return bracketed(displaced(first, count, scale));
    }
    BankAddress bank_address() const {
        const BankAddress operand{bits(36, 5), displaced(20, 16)};
        const Address shown{operand.address.reg, signed_bits(20, 16)};
        print([&] { return fmt::format("c[{:#x}][{}]", operand.bank, address_text(shown)); });
        return operand;
    }
};

}  // namespace dragoman::maxwell
