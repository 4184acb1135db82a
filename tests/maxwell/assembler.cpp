#include "assembler.hpp"

#include "base/base64.hpp"

#include <cstdlib>
#include <map>
#include <set>

#include "maxwell/decoder/isa.hpp"

namespace dragoman::maxwell {
namespace {

// The text with each number spelt in one way. Those numbers are added to `numbers`.
std::string canonical(const std::string& text, std::vector<double>* numbers = nullptr) {
    std::string result;
    for (const char* at = text.c_str(); *at != 0;) {
        char* end = nullptr;
        const bool may_start =
            !result.empty() && std::string_view(" [+|{,").find(result.back()) != std::string_view::npos;
        const double number = may_start && *at != ' ' ? std::strtod(at, &end) : 0;
        if (end != nullptr && end != at && end[-1] == '.') --end;
        if (end == nullptr || end == at || std::isalpha(*end)) {
            if (numbers && std::isdigit(*at) && result.ends_with('R')) numbers->push_back(std::strtod(at, nullptr));
            result += *at++;
            continue;
        }
        const bool is_word = std::fabs(number) < 0x1p32 && number == std::trunc(number);
        result += is_word ? std::to_string(static_cast<uint32_t>(static_cast<int64_t>(number)))
                          : fmt::format("{}", static_cast<float>(number));
        if (numbers) numbers->push_back(number);
        at = end;
    }
    return result;
}

// Searches for the word that is printed as the line. It settles the fields in the order in which the printer reads
// them, and turns back where the text so far goes astray.
class Search {
public:
    Search(const std::string& line, uint32_t offset) : offset_(offset) {
        std::vector<double> numbers{0, rz};
        wanted_ = canonical(line, &numbers);
        for (const double number : numbers) {
            const auto whole = static_cast<uint64_t>(std::fabs(number) < 0x1p32 ? static_cast<int64_t>(number) : 0);
            const uint64_t single = bits(static_cast<float>(number));
            const uint64_t half =
                number == 0 ? 0 : (single >> 16 & 0x8000) | ((single & 0x7fffffff) - 0x38000000) >> 13;
            wide_values_.insert({whole, 0 - whole, whole >> 2, whole - offset - 8, single, single >> 12, half,
                                 half >> 6, std::bit_cast<uint64_t>(number) >> 44});
        }
        for (uint32_t number = 0; number < 256; ++number)
            if (line.ends_with(fmt::format("_{}", special_register_name(number)))) wide_values_.insert(number);
    }

    std::optional<uint64_t> run(Instruction tried, uint64_t known) const {
        const Text text = print_fields(tried);
        const auto mask_of = [](const Text::Field& field) { return low_mask(field.count) << field.first; };
        const auto open =
            std::ranges::find_if(text.fields, [&](const Text::Field& field) { return mask_of(field) & ~known; });
        if (open == text.fields.end())
            return canonical(text.letters) == wanted_ && decode(tried.word, offset_).opcode == tried.opcode
                       ? std::optional(tried.word)
                       : std::nullopt;
        // A modifier may yet come within the bars of an absolute value.
        std::string so_far = text.letters.substr(0, open->position);
        if (!so_far.empty() && std::string_view("|.").find(so_far.back()) != std::string_view::npos) so_far.pop_back();
        if (!wanted_.starts_with(canonical(so_far))) return {};
        std::set<uint64_t> values;
        for (uint64_t value = 0; open->count < 8 && value >> open->count == 0; ++value)
            values.insert(value << open->first);
        for (const uint64_t value : wide_values_) values.insert(value << open->first & mask_of(*open));
        const uint64_t word = tried.word;
        for (const uint64_t value : values) {
            tried.word = word | value;
            if (((word ^ value) & known & mask_of(*open)) != 0) continue;
            if (const auto found = run(tried, known | mask_of(*open))) return found;
        }
        return {};
    }

private:
    uint32_t offset_;
    std::string wanted_;
    std::set<uint64_t> wide_values_;  // that a field of 8 bits or more may have
};

uint64_t encode(const std::string& line, uint32_t offset) {
    const size_t start = line.starts_with('@') ? line.find(' ') + 1 : 0;
    const uint64_t number = start == 0 || line[start - 2] == 'T' ? pt : static_cast<uint64_t>(line[start - 2] - '0');
    const uint64_t guard = (number | (line.starts_with("@!") ? 8 : 0)) << 16;
    const std::string mnemonic = line.substr(start, line.find_first_of(". ", start) - start);
    const Search search(line.substr(start), offset);
    for (const OpcodeInfo& info : opcodes())
        for (const Pattern& pattern : info.encodings.list()) {
            const Instruction first{uint64_t{pattern.opcode} << 48, offset,
                                    static_cast<Opcode>(&info - opcodes().data()), pattern.form};
            const auto word =
                info.mnemonic() == mnemonic ? search.run(first, uint64_t{pattern.mask} << 48) : std::nullopt;
            if (word) return decode(*word, offset).has_predicate ? *word | guard : *word;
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
    return fmt::format(R"({{"bank": {}, "offset": {}, "data": "{}"}})", bank, offset, to_base64(bytes_of(words)));
}

}  // namespace dragoman::maxwell
