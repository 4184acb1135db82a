#include "assembler.hpp"

#include <absl/strings/escaping.h>

#include <cstdlib>
#include <map>

#include "maxwell/isa.hpp"

namespace dragoman::maxwell {
namespace {

// An instruction, as far as it is known.
struct Partial {
    uint64_t word = 0;
    uint64_t known = 0;
    std::string_view text;

    bool set(unsigned first, unsigned count, uint64_t value) {
        const uint64_t mask = low_mask(count) << first;
        if (((word ^ value << first) & mask & known) != 0) return false;
        word |= value << first & mask;
        known |= mask;
        return true;
    }
    bool take(std::string_view prefix) {
        const bool found = text.starts_with(prefix);
        if (found) text.remove_prefix(prefix.size());
        return found;
    }
    template <class Number, class Parse>
    bool take(Number& number, Parse parse) {
        char* end = nullptr;
        number = parse(text.data(), &end);
        const bool found = end != text.data() && text[0] != ' ';
        text.remove_prefix(static_cast<size_t>(end - text.data()));
        return found;
    }
    bool integer(int64_t& number) {
        return take(number, [](const char* from, char** end) { return std::strtoll(from, end, 0); });
    }
    bool real(double& number) {
        return take(number, [](const char* from, char** end) { return std::strtod(from, end); });
    }
    bool number(unsigned first, unsigned count, int64_t scale = 1, int64_t from = 0) {
        int64_t value = 0;
        return integer(value) && set(first, count, static_cast<uint64_t>((value - from) / scale));
    }
    bool named(unsigned first, unsigned count, std::string_view letter, std::string_view last) {
        return take(last) ? set(first, count, low_mask(count)) : take(letter) && number(first, count);
    }
    bool reg(unsigned first) { return named(first, 8, "R", "RZ"); }
    bool bank() { return take("c[") && number(34, 5) && take("][") && number(20, 14, 4) && take("]"); }
    bool immediate(char kind) {
        int64_t whole = 0;
        double value = 0;
        if (!(kind >= 'i' ? integer(whole) : real(value))) return false;
        const uint64_t top = kind >= 'i'   ? static_cast<uint64_t>(whole)
                             : kind == 'f' ? bits(static_cast<float>(value)) >> 12
                                           : std::bit_cast<uint64_t>(value) >> 44;
        return set(20, 19, top) && set(56, 1, top >> 19);
    }
    bool special(unsigned first) {
        for (uint32_t index = 0; index < 256; ++index)
            if (text == fmt::format("SR_{}", special_register_name(index))) return take(text) && set(first, 8, index);
        return false;
    }
    bool address(unsigned first, unsigned count, int64_t scale) {
        if (!text.starts_with('R')) return set(8, 8, rz) && number(first, count, scale);
        return reg(8) && (!take("+") || number(first, count, scale));
    }
    // Of a normal half, or zero.
    bool half(unsigned first, unsigned count, unsigned sign) {
        double value = 0;
        if (!real(value)) return false;
        const uint32_t single = bits(static_cast<float>(value));
        const uint32_t pattern = value == 0 ? 0 : (single >> 16 & 0x8000) | ((single & 0x7fffffff) - 0x38000000) >> 13;
        return count == 16 ? set(first, 16, pattern) : set(first, 9, pattern >> 6) && set(sign, 1, pattern >> 15);
    }
};

class Matcher {
public:
    Matcher(Form tried, uint32_t place) : form(tried), offset(place) {}

    std::optional<uint64_t> match(std::string_view syntax, Partial at) const {
        while (!syntax.empty()) {
            const char letter = syntax[0];
            syntax.remove_prefix(1);
            if (letter == '{') return choose(syntax, at);
            if (!(letter == '%' ? operand(syntax, at) : at.take({&letter, 1}))) return {};
        }
        return at.text.empty() ? std::optional(at.word) : std::nullopt;
    }

private:
    std::optional<uint64_t> choose(std::string_view syntax, const Partial& at) const {
        const Choice choice(syntax);
        for (size_t index = 0; index < choice.options.size(); ++index) {
            Partial tried = at;
            bool fits = choice.options[index] != "?";
            uint64_t value = choice.only < 0 ? index : static_cast<uint64_t>(choice.only);
            for (const Choice::Field& part : choice.fields) {
                if (choice.only < 0 || index == 1) fits &= tried.set(part.first, part.count, value);
                value >>= part.count;
            }
            const auto word =
                fits ? match(std::string(choice.options[index]) + std::string(syntax), tried) : std::nullopt;
            if (word && choice.index(*word) == index) return word;
        }
        return {};
    }

    bool operand(std::string_view& syntax, Partial& at) const {
        const auto [kind, first, count, scale] = Placeholder(syntax);
        double value = 0;
        switch (kind) {
            case 'r': return at.reg(first);
            case 'N':
            case 'l': return false;
            case 'n': return Partial{0, 0, at.text}.reg(0) && at.take(at.text);
            case 'P': return at.set(first + 3, 1, at.take("!")) && at.named(first, 3, "P", "PT");
            case 'p': return at.named(first, 3, "P", "PT");
            case 'S': return at.special(first);
            case 'u':
            case 's': return at.number(first, count);
            case 'a':
            case 'A': return at.address(first, count, scale);
            case 't': return at.number(20, 24, 1, offset + 8);
            case 'c': return form == Form::c_in_bank ? at.bank() : at.reg(39);
            case 'F': return at.real(value) && at.set(first, 32, bits(static_cast<float>(value)));
            case 'h': return at.half(first, count, scale);
            default:
                return form == Form::bank        ? at.bank()
                       : form == Form::immediate ? at.immediate(kind)
                                                 : at.reg(form == Form::reg ? 20 : 39);
        }
    }

    Form form;
    uint32_t offset;
};

uint64_t encode(const std::string& line, uint32_t offset) {
    const size_t start = line.starts_with('@') ? line.find(' ') + 1 : 0;
    const std::string mnemonic = line.substr(start, line.find_first_of(". ", start) - start);
    for (const Row& row : rows())
        for (size_t form = 0; form < row.opcodes.size() && row.mnemonic() == mnemonic; ++form) {
            if (row.opcodes[form] == 0) continue;
            Partial at{0, 0, line};
            at.word = uint64_t{row.opcodes[form]} << 48;
            at.known = uint64_t{row.mask & (static_cast<Form>(form) == Form::immediate ? 0xfeffU : 0xffffU)} << 48;
            const std::string syntax = "{16+4=7:@%P16 ;}" + mnemonic + std::string(row.syntax);
            if (const auto word = Matcher(static_cast<Form>(form), offset).match(syntax, at)) return *word;
        }
    fail("cannot assemble \"{}\"", line);
}

}  // namespace

Blob assemble(std::string_view text) {
    static std::map<std::string, uint64_t> seen;
    std::vector<std::string> lines;
    std::map<std::string, uint32_t> labels;
    const auto offset_of = [](size_t index) { return static_cast<uint32_t>(index / 3 * 32 + index % 3 * 8 + 8); };
    for (size_t end = 0; (end = text.find_first_of(";:")) != std::string_view::npos; text.remove_prefix(end + 1)) {
        const size_t start = text.find_first_not_of(" \n");
        const std::string part(text.substr(start, end - start));
        if (text[end] == ':') labels[part] = offset_of(lines.size());
        if (text[end] == ';') lines.push_back(part);
    }
    std::vector<uint64_t> words(offset_of(lines.size()) / 8 + 1);
    for (size_t i = 0; i < lines.size(); ++i) {
        std::string& line = lines[i];
        const size_t label = line.find('$');
        if (label != std::string::npos)
            line = line.substr(0, label) + std::to_string(labels.at(line.substr(label + 1)));
        if (label != std::string::npos || !seen.contains(line)) seen[line] = encode(line, offset_of(i));
        words[offset_of(i) / 8] = seen[line];
    }
    return test::blob(words);
}

Blob with_header(Stage stage, std::initializer_list<std::pair<uint32_t, uint32_t>> fields, std::string_view text) {
    std::array<uint32_t, 21> header{(static_cast<uint32_t>(stage) + 1) << 10};
    for (const auto& [first, value] : fields) {
        header.at(first / 32) |= value << first % 32;
        header.at(first / 32 + 1) |= static_cast<uint32_t>(uint64_t{value} << first % 32 >> 32);
    }
    Blob program = test::blob(std::span(header).first(20));
    const Blob code = assemble(text);
    program.insert(program.end(), code.begin(), code.end());
    return program;
}

Blob shader(Stage stage, std::string_view keys, const Blob& code) {
    const std::string_view name = stage_names[static_cast<size_t>(stage)];
    return test::envelope(
        fmt::format(R"({{"isa": "maxwell", "stage": "{}"{}{}}})", name, keys.empty() ? "" : ", ", keys), code);
}

Blob kernel(std::string_view body, std::string_view resources, std::string_view keys) {
    const std::string text = fmt::format(
        "S2R R20, SR_TID.X; S2R R21, SR_CTAID.X; ISCADD R20, R21, R20, 3;"
        "ISCADD R22.CC, R20, c[0][0], 5; IADD.X R23, RZ, c[0][4]; LDG.E.128 R0, [R22]; LDG.E.128 R4, [R22+16];"
        "{} end: STG.E.128 [R22], R0; STG.E.128 [R22+16], R4; EXIT;",
        body);
    return shader(Stage::compute,
                  fmt::format(R"("block": [8, 1, 1], "shared_size": 256, "local_size": 64,
                                 "resources": [{{"kind": "storage", "bank": 0, "offset": 0, "set": 0, "binding": 0}}{}]{})",
                              resources, keys),
                  assemble(text));
}

std::vector<Words> run(test::Job& job, const Blob& code, const std::vector<Words>& rows) {
    const uint32_t blocks = (size32(rows) + 7) / 8;
    Words all(size_t{64} * blocks);
    for (size_t i = 0; i < rows.size(); ++i) std::ranges::copy(rows[i], &all[8 * i]);
    job.shader(Stage::compute, code);
    const test::Buffer buffer = job.storage(0, 0, test::blob(all));
    job.dispatch(blocks);
    all = buffer.read<uint32_t>();
    std::vector<Words> results;
    for (size_t i = 0; i < rows.size(); ++i) results.emplace_back(&all[8 * i], &all[8 * i] + 8);
    return results;
}

std::vector<Words> run(std::string_view body, const std::vector<Words>& rows) {
    test::Job job;
    return run(job, kernel(body), rows);
}

std::string constants(uint32_t bank, uint32_t offset, const Words& words) {
    return fmt::format(R"({{"bank": {}, "offset": {}, "data": "{}"}})", bank, offset,
                       absl::Base64Escape({reinterpret_cast<const char*>(words.data()), 4 * words.size()}));
}

}  // namespace dragoman::maxwell
