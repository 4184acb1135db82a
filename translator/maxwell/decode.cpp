#include <algorithm>
#include <array>

#include "maxwell/isa.hpp"

namespace dragoman::maxwell {
namespace {

#include "maxwell/syntax.inc"

constexpr std::array table{
    Row{"invalid", 0, {}, Support::refused, "it is no instruction of this GPU", ""},
#define FORMS(name, handler, mask, reg, bank, immediate, c_in_bank, syntax) \
    Row{#name, mask, {reg, bank, immediate, c_in_bank, 0}, Support::translated, "", syntax},
#define PLAIN(name, handler, mask, opcode, syntax) \
    Row{#name, mask, {0, 0, 0, 0, opcode}, Support::translated, "", syntax},
#define IGNORED(name, mask, opcode, why, syntax) Row{#name, mask, {0, 0, 0, 0, opcode}, Support::ignored, why, syntax},
#define REFUSED(name, mask, opcode, why, syntax) Row{#name, mask, {0, 0, 0, 0, opcode}, Support::refused, why, syntax},
#include "maxwell/instructions.inc"
};

constexpr auto index_rows() {
    std::array<uint16_t, 1 << 13> entries{};
    for (size_t row = 1; row < table.size(); ++row)
        for (size_t form = 0; form < table[row].opcodes.size(); ++form) {
            if (table[row].opcodes[form] == 0) continue;
            const unsigned sign = form == static_cast<size_t>(Form::immediate) ? 0x100 : 0;
            const unsigned free = ((table[row].mask ^ 0xffffU) | sign) >> 3;
            for (unsigned bits = free;; bits = (bits - 1) & free) {
                uint16_t& entry = entries[table[row].opcodes[form] >> 3U | bits];
                if (entry != 0) fail("two rows share an opcode");
                entry = static_cast<uint16_t>(row | form << 8);
                if (bits == 0) break;
            }
        }
    return entries;
}

// The choices of a syntax that can go wrong, as a tree in which each leads on to those within its chosen option.
struct Check {
    Choice choice;
    std::vector<std::vector<Check>> within;
};

bool passes(const std::vector<Check>& checks, uint64_t word);

bool passes(const Check& check, uint64_t word) {
    const uint32_t index = check.choice.index(word);
    return index < check.within.size() && check.choice.options[index] != "?" && passes(check.within[index], word);
}

bool passes(const std::vector<Check>& checks, uint64_t word) {
    return std::ranges::all_of(checks, [&](const Check& check) { return passes(check, word); });
}

uint64_t harmless_values(const Check& check) {
    const auto& fields = check.choice.fields;
    uint64_t harmless = 0;
    for (uint64_t value = 0; value < 64 && fields[0].count <= 6 && fields[1].count == 0; ++value) {
        const uint64_t word = value << fields[0].first;
        if (passes(check, word) && check.within[check.choice.index(word)].empty()) harmless |= uint64_t{1} << value;
    }
    return harmless;
}

std::vector<Check> checks_of(std::string_view syntax) {
    std::vector<Check> checks;
    for (size_t at = 0; (at = syntax.find('{')) != std::string_view::npos;) {
        syntax.remove_prefix(at + 1);
        Check check{Choice(syntax), {}};
        const Choice& choice = check.choice;
        bool can_fail = choice.only < 0 && choice.index(~uint64_t{0}) >= choice.options.size();
        for (const std::string_view option : choice.options) {
            check.within.push_back(checks_of(option));
            can_fail |= option == "?" || !check.within.back().empty();
        }
        if (can_fail) checks.push_back(std::move(check));
    }
    return checks;
}

const auto& all_checks() {
    static const auto checks = [] {
        std::array<std::vector<Check>, table.size()> all;
        for (size_t row = 0; row < table.size(); ++row) all[row] = checks_of(table[row].syntax);
        return all;
    }();
    return checks;
}

uint32_t take_number(std::string_view& text) {
    uint32_t number = 0;
    for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1))
        number = 10 * number + static_cast<uint32_t>(text[0] - '0');
    return number;
}

bool take(std::string_view& text, char sign) {
    const bool found = text.starts_with(sign);
    text.remove_prefix(found ? 1 : 0);
    return found;
}

}  // namespace

Placeholder::Placeholder(std::string_view& text) : kind(text[0]) {
    text.remove_prefix(1);
    first = take_number(text);
    if (take(text, '+')) count = take_number(text);
    if (take(text, '*')) scale = take_number(text);
}

Choice::Choice(std::string_view& text) {
    for (Field& part : fields) {
        part.first = static_cast<uint8_t>(take_number(text));
        part.count = static_cast<uint8_t>(take(text, '+') ? take_number(text) : 1);
        if (!take(text, '&')) break;
    }
    if (take(text, '=')) only = take_number(text);
    size_t start = 1;
    for (size_t at = 1, depth = 1; depth > 0; ++at) {
        if (text[at] == '{') ++depth;
        if (text[at] == '}') --depth;
        if (depth > 1 || (depth == 1 && text[at] != ';')) continue;
        options.push_back(text.substr(start, at - start));
        start = at + 1;
    }
    text.remove_prefix(start);
}

uint32_t Choice::index(uint64_t word) const {
    uint32_t value = field(word, fields[0].first, fields[0].count);
    if (fields[1].count != 0)
        value |= (field(word, fields[1].first, fields[1].count) | field(word, fields[2].first, fields[2].count)
                                                                      << fields[1].count)
                 << fields[0].count;
    return only < 0 ? value : value == only;
}

std::span<const Row> rows() { return table; }

std::string_view Row::mnemonic() const {
    const size_t lower = name.find_first_of("abcdefghijklmnopqrstuvwxyz");
    return lower == std::string_view::npos || lower == 0 ? name : name.substr(0, lower - 1);
}

bool Instruction::control_has_predicate() const {
    using enum Opcode;
    static constexpr std::array without{SAM, RAM, SSY, PBK, PCNT, PRET, PEXIT, PLONGJMP, CAL, JCAL};
    if (opcode == BAR) return bits(32, 3) != 4;
    return opcode < SAM || (opcode < BPT && std::ranges::find(without, opcode) == without.end());
}

constinit const std::array<uint16_t, 1 << 13> Decoder::by_top_bits = index_rows();

Decoder::Decoder() {
    for (size_t row = 0; row < table.size(); ++row) {
        const std::vector<Check>& checks = all_checks()[row];
        Glance& glance = glances_[row];
        if (checks.size() > glance.harmless.size()) glance.harmless[0] = 0;
        for (size_t i = 0; i < checks.size() && checks.size() <= glance.harmless.size(); ++i) {
            glance.harmless[i] = harmless_values(checks[i]);
            glance.first[i] = checks[i].choice.fields[0].first;
        }
    }
}

const Decoder& Decoder::get() {
    static const Decoder decoder;
    return decoder;
}

bool Decoder::is_valid(uint8_t row, uint64_t word) { return passes(all_checks()[row], word); }

}  // namespace dragoman::maxwell
