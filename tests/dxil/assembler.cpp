#include "assembler.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "dxil/decoder/operations.hpp"

namespace dragoman::test {
namespace {

using Names = std::initializer_list<std::string_view>;

uint64_t position(Names names, std::string_view name) {
    return static_cast<uint64_t>(std::ranges::find(names, name) - names.begin());
}

uint64_t fold_sign(int64_t number) {
    const auto bits = static_cast<uint64_t>(number);
    return number >= 0 ? bits << 1 : -bits << 1 | 1;
}

Numbers with_text(Numbers numbers, std::string_view text) {
    for (const char letter : text) numbers.push_back(static_cast<uint8_t>(letter));
    return numbers;
}

struct Line {
    std::vector<std::string> words;
    size_t at = 0;

    explicit Line(const std::string& text) {
        std::string spaced;
        for (const char letter : text)
            spaced += std::string_view("[]<>{}():*").find(letter) == std::string_view::npos
                          ? std::string{letter}
                          : std::string{' ', letter, ' '};
        std::istringstream stream(spaced);
        for (std::string word; stream >> word;) words.push_back(word);
    }
    bool more() const { return at < words.size(); }
    const std::string& peek() const { return words.at(at); }
    const std::string& take() { return words.at(at++); }
    bool took(std::string_view word) { return more() && peek() == word && (++at, true); }
};

// It reads the text twice. The first time only finds the types, functions and values, whose numbers the second uses.
class Assembler {
public:
    Blob run(std::string_view text) {
        for (int pass = 0; pass < 2; ++pass) {
            bodies_.clear();
            metadata_ = {};
            metadata_count_ = 0;
            std::istringstream lines{std::string(text)};
            for (std::string line; std::getline(lines, line);) read(Line(line));
        }
        return write();
    }

private:
    struct Entry {
        uint64_t code;
        Numbers operands;
        bool operator==(const Entry&) const = default;
    };
    struct Symbol {
        std::string name;
        uint64_t type;  // of a pointer to it
        Entry record;
    };
    struct Typed {
        uint64_t number;
        uint64_t type;
    };
    struct Scope {
        std::map<std::string, Typed> values;
        std::map<std::string, uint64_t> labels;
    };
    struct Body {
        std::vector<Entry> records;
        uint64_t values = 0;
        uint64_t blocks = 0;
    };

    template <class T>
    static uint64_t intern(std::vector<T>& table, const T& item) {
        if (std::ranges::count(table, item) == 0) table.push_back(item);
        return static_cast<uint64_t>(std::ranges::find(table, item) - table.begin());
    }
    uint64_t pointer_to(uint64_t target) { return intern(types_, {8, {target, 0}}); }

    uint64_t type(Line& line) {
        const std::string word = line.take();
        if (word == "*") return pointer_to(type(line));
        if (word == "[" || word == "<") {
            const Entry entry{word == "[" ? 11U : 12U, {std::stoul(line.take()), type(line)}};
            line.take();
            return intern(types_, entry);
        }
        if (word == "{") {
            Numbers members{0};
            while (!line.took("}")) members.push_back(type(line));
            return intern(types_, {18, members});
        }
        if (word[0] == 'i') return intern(types_, {7, {std::stoul(word.substr(1))}});
        return intern(types_, {Numbers{2, 10, 3, 4}.at(position({"void", "f16", "f32", "f64"}, word))});
    }

    Typed value(Line& line) {
        const std::string word = line.peek();
        if (word[0] == '%') {
            const Typed local = scope().values[line.take()];
            return {symbols_.size() + constants_.size() + local.number, local.type};
        }
        if (word[0] == '@') {
            const auto found = std::ranges::find(symbols_, line.take().substr(1), &Symbol::name);
            return {static_cast<uint64_t>(found - symbols_.begin()), found == symbols_.end() ? 0 : found->type};
        }
        const bool is_bare = word[0] == '-' || std::isdigit(word[0]);
        Line implied(word.find('.') == std::string::npos ? "i32" : "f32");
        const uint64_t of = type(is_bare ? implied : line);
        line.took(":");
        const std::string text = line.take();
        const uint64_t kind = types_[of].code;
        Entry entry;
        if (text == "{") {
            for (entry.code = 7; !line.took("}");) entry.operands.push_back(value(line).number - symbols_.size());
        } else if (text == "zero" || text == "undef") {
            entry.code = text == "zero" ? 2 : 3;
        } else if (kind == 7) {
            entry = {4, {fold_sign(static_cast<int64_t>(std::stoull(text, nullptr, 0)))}};
        } else {
            entry = {6,
                     {kind == 3   ? std::bit_cast<uint32_t>(std::stof(text))
                      : kind == 4 ? std::bit_cast<uint64_t>(std::stod(text))
                                  : std::stoul(text, nullptr, 0)}};
        }
        return {intern(constants_, {of, entry}) + symbols_.size(), of};
    }

    Scope& scope() { return scopes_[bodies_.size()]; }
    uint64_t next_number() const { return symbols_.size() + constants_.size() + bodies_.back().values; }

    void declare(const Symbol& symbol) {
        const auto known = std::ranges::find(symbols_, symbol.name, &Symbol::name);
        if (known == symbols_.end()) return symbols_.push_back(symbol);
        *known = symbol;
    }

    void read(Line line) {
        if (!line.more()) return;
        if (line.took("global")) {
            const std::string name = line.take().substr(1);
            const uint64_t flags =
                Numbers{2, 3, 14, 23}.at(position({"static", "constant", "shared", "immediate"}, line.take()));
            const uint64_t contents = type(line);
            declare({name,
                     pointer_to(contents),
                     {7, {contents, flags, line.more() ? value(line).number + 1 : 0, 0, 0, 0}}});
        } else if (line.took("type")) {
            intern(structure_names_, line.take());
        } else if (line.took("function")) {
            read_function(line);
        } else if (line.took("meta")) {
            const std::string name = line.take();
            Numbers nodes;
            while (line.more()) nodes.push_back(node(line) - 1);
            metadata_.record(4, with_text({}, name));
            metadata_.record(10, nodes);
        } else if (line.words.back() == ":") {
            scope().labels[line.take()] = bodies_.back().blocks;
        } else {
            read_instruction(line);
        }
    }

    void read_function(Line& line) {
        bodies_.emplace_back();
        const std::string name = line.take().substr(1);
        Numbers signature{0, type(line)};
        for (line.take(); !line.took(")");) {
            Typed& parameter = scope().values[line.take()];
            parameter = {bodies_.back().values++, signature.emplace_back(type(line))};
        }
        const uint64_t of = intern(types_, {21, signature});
        declare({name,
                 pointer_to(of),
                 {8, {of, 0, 0, 0, line.more() ? intern(attributes_, line.take()) + 1 : 0, 0, 0, 0}}});
    }

    // Its number plus 1, or 0 for null.
    uint64_t node(Line& line) {
        if (line.took("null")) return 0;
        if (line.peek()[0] == '"') {
            metadata_.record(1, with_text({}, line.peek().substr(1, line.peek().size() - 2)));
            line.take();
        } else if (line.took("{")) {
            Numbers entries;
            while (!line.took("}")) entries.push_back(node(line));
            metadata_.record(3, entries);
        } else {
            const Typed constant = value(line);
            metadata_.record(2, {constant.type, constant.number});
        }
        return ++metadata_count_;
    }

    void read_instruction(Line& line) {
        const bool precise = line.words.back() == "precise";
        if (precise) line.words.pop_back();
        const std::string result = line.peek()[0] == '%' ? line.take() : "";
        Line nothing("void");
        const uint64_t of = type(result.empty() ? nothing : line);
        const Entry entry = instruction(line, of, precise);
        Body& body = bodies_.back();
        body.records.push_back(entry);
        if (!result.empty()) scope().values[result] = {body.values++, of};
        if (entry.code == 10 || entry.code == 11 || entry.code == 12 || entry.code == 15) ++body.blocks;
    }

    Entry instruction(Line& line, uint64_t of, bool precise) {
        const std::string name = line.take();
        Numbers out;
        const auto plain = [&](Typed operand) { out.push_back(static_cast<uint32_t>(next_number() - operand.number)); };
        const auto typed = [&](Typed operand) {
            plain(operand);
            if (operand.number >= next_number()) out.push_back(operand.type);
        };
        const auto label = [&] { out.push_back(scope().labels[line.take()]); };
        // A letter for each operand: t with its type if it is yet to come, p without.
        const auto operands = [&](std::string_view forms) {
            for (const char form : forms) form == 't' ? typed(value(line)) : plain(value(line));
        };
        const auto done = [&](uint64_t code, const Numbers& rest = {}) {
            out.insert(out.end(), rest.begin(), rest.end());
            return Entry{code, out};
        };

        const Names integers{"add", "sub",  "mul",  "udiv", "sdiv", "urem", "srem",
                             "shl", "lshr", "ashr", "and",  "or",   "xor"};
        const Names reals{"fadd", "fsub", "fmul", "", "fdiv", "", "frem"};
        const Names casts{"trunc",  "zext",    "sext",  "fptoui",   "fptosi", "uitofp",
                          "sitofp", "fptrunc", "fpext", "ptrtoint", "",       "bitcast"};
        if (position(integers, name) < integers.size()) return operands("tp"), done(2, {position(integers, name)});
        if (position(reals, name) < reals.size()) return operands("tp"), done(2, {position(reals, name), !precise});
        if (position(casts, name) < casts.size()) return operands("t"), done(3, {of, position(casts, name)});
        if (name == "icmp" || name == "fcmp") {
            const std::string how = line.take();
            operands("tp");
            if (name == "icmp")
                return done(28,
                            {32 + position({"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"}, how)});
            return done(28, {1 + position({"oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge",
                                           "ult", "ule", "une"},
                                          how)});
        }
        if (name == "select") {
            const Typed condition = value(line);
            return operands("tp"), typed(condition), done(29);
        }
        if (name == "extractvalue" || name == "insertvalue") {
            for (operands(name[0] == 'e' ? "t" : "tt"); line.more();) out.push_back(std::stoul(line.take()));
            return done(name[0] == 'e' ? 26 : 27);
        }
        if (name == "extractelement") return operands("tt"), done(6);
        if (name == "insertelement") return operands("tpt"), done(7);
        if (name == "shufflevector") return operands("tpt"), done(8);
        if (name == "phi") {
            for (out = {of}; line.more(); label()) {
                const uint64_t source = value(line).number;
                out.push_back(fold_sign(static_cast<int64_t>(next_number() - source)));
            }
            return done(16);
        }
        if (name == "alloca") {
            Line one("1");
            const Typed count = value(one);
            return done(19, {types_[of].operands[0], count.type, count.number, 64});
        }
        if (name == "getelementptr") {
            for (out = {1, type(line)}; line.more();) operands("t");
            return done(43);
        }
        if (name == "load") return operands("t"), done(20, {of, 0, 0});
        if (name == "store") return operands("tt"), done(44, {0, 0});
        if (name == "cmpxchg") return operands("ttp"), done(46, {0, 6, 1, 6, 0});
        if (name == "atomicrmw") {
            const uint64_t how =
                position({"xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"}, line.take());
            return operands("tp"), done(38, {how, 0, 6, 1});
        }
        if (name == "unreachable") return done(15);
        if (name == "ret") return operands(line.more() ? "t" : ""), done(10);
        if (name == "br") {
            if (line.words.size() == 2) return label(), done(11);
            const Typed condition = value(line);
            return label(), label(), plain(condition), done(11);
        }
        if (name == "switch") {
            const Typed selector = value(line);
            out = {selector.type};
            for (plain(selector), label(); line.more(); label()) out.push_back(value(line).number);
            return done(12);
        }
        return call(line, name, of);
    }

    // Of an operation, or for the name `call` of a function, which is declared if the text does not define it.
    Entry call(Line& line, const std::string& name, uint64_t of) {
        std::string callee = name == "call" ? line.take().substr(1) : "dx.op.";
        if (name != "call") {
            const auto all = dxil::operations();
            const auto number = std::ranges::find(all, name, &dxil::Operation::name) - all.begin();
            line.words.insert(line.words.begin() + static_cast<ptrdiff_t>(line.at), std::to_string(number));
        }
        std::vector<Typed> arguments;
        Numbers signature{0, of};
        while (line.more()) signature.push_back(arguments.emplace_back(value(line)).type);
        const uint64_t function = intern(types_, {21, signature});
        if (name != "call") callee += std::to_string(function);
        if (std::ranges::count(symbols_, callee, &Symbol::name) == 0)
            declare({callee, pointer_to(function), {8, {function, 0, 1, 0, 0, 0, 0, 0}}});
        Line target("@" + callee);
        Numbers out{0, 1 << 15, function, next_number() - value(target).number};
        for (const Typed& argument : arguments) out.push_back(static_cast<uint32_t>(next_number() - argument.number));
        return {34, out};
    }

    Blob write() {
        Writer groups, attributes, types, constants, names, module, file;
        for (uint64_t id = 1; id <= attributes_.size(); ++id) {
            std::string pair = attributes_[id - 1] + '\0';
            const bool has_value = std::ranges::count(pair, '=') != 0;
            std::ranges::replace(pair, '=', '\0');
            groups.record(3, with_text({id, 0xffffffff, has_value ? 4U : 3U}, pair));
            attributes.record(2, {id});
        }
        for (const Entry& entry : types_) types.record(entry.code, entry.operands);
        for (const std::string& name : structure_names_) {
            types.record(19, with_text({}, name));
            types.record(20, {0});
        }
        for (auto [of, entry] : constants_) {
            if (entry.code == 7)
                for (uint64_t& member : entry.operands) member += symbols_.size();
            constants.record(1, {of});
            constants.record(entry.code, entry.operands);
        }
        module.record(1, {1});
        module.block(10, groups);
        module.block(9, attributes);
        module.block(17, types);
        for (uint64_t id = 0; id < symbols_.size(); ++id) {
            module.record(symbols_[id].record.code, symbols_[id].record.operands);
            names.record(1, with_text({id}, symbols_[id].name));
        }
        module.block(11, constants);
        module.block(15, metadata_);
        module.block(14, names);
        for (const Body& body : bodies_) {
            Writer function;
            function.record(1, {body.blocks});
            for (const Entry& entry : body.records) function.record(entry.code, entry.operands);
            module.block(12, function);
        }
        file.fixed(0xdec04342, 32);
        file.block(8, module);
        return file.bytes;
    }

    std::vector<Entry> types_;
    std::vector<Symbol> symbols_;
    std::vector<std::pair<uint64_t, Entry>> constants_;
    std::vector<std::string> attributes_;
    std::vector<std::string> structure_names_;
    std::map<size_t, Scope> scopes_;
    std::vector<Body> bodies_;
    Writer metadata_;
    uint64_t metadata_count_ = 0;
};

}  // namespace

Blob assemble(dxil::ShaderKind kind, uint32_t minor, std::string_view text) {
    return program_container(kind, minor, Assembler().run(text));
}

}  // namespace dragoman::test
