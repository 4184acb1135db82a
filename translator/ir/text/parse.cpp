#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "ir/builder.hpp"
#include "ir/text/text.hpp"
#include "ir/text/words.hpp"

namespace dragoman::ir {
namespace {

// One line, as words and signs.
class Line {
public:
    Line(std::string_view text, size_t number) : number_(number) {
        constexpr std::string_view signs = ",:=<>{}[]";
        for (size_t at = 0; at < text.size() && text[at] != ';';) {
            size_t end = text.find_first_of(text[at] == '"' ? " " : " ,:=<>{}[];", at);
            if (signs.find(text[at]) != std::string_view::npos) end = at + 1;
            if (text.substr(at).starts_with("->")) end = at + 2;
            if (end != at) tokens_.push_back(text.substr(at, end - at));
            at = std::max(end, at + 1);
        }
    }

    [[noreturn]] void refuse(std::string_view expected) const {
        fail("line {} of the IR has \"{}\" in place of {}", number_, printable(peek()), expected);
    }
    bool is_done() const { return next_ >= tokens_.size(); }
    std::string_view peek(size_t ahead = 0) const {
        return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : "";
    }
    std::string_view take() { return is_done() ? (refuse("more"), "") : tokens_[next_++]; }
    bool take(std::string_view token) { return peek() == token && (++next_, true); }
    void expect(std::string_view token) {
        if (!take(token)) refuse(token);
    }

    // After `skipped` letters.
    std::optional<uint64_t> take_number(size_t skipped = 0, int base = 10) {
        std::string_view digits = peek().substr(std::min(skipped, peek().size()));
        const bool is_negative = digits.starts_with('-');
        digits.remove_prefix(is_negative);
        if (digits.starts_with("0x")) base = (digits.remove_prefix(2), 16);
        uint64_t bits = 0;
        const auto [end, error] = std::from_chars(digits.begin(), digits.end(), bits, base);
        if (error != std::errc() || end != digits.end()) return {};
        ++next_;
        return is_negative ? 0 - bits : bits;
    }
    uint32_t number(size_t skipped = 0) {
        const std::optional<uint64_t> bits = take_number(skipped);
        return bits ? static_cast<uint32_t>(*bits) : (refuse("a number"), 0);
    }

private:
    std::vector<std::string_view> tokens_;
    size_t next_ = 0;
    size_t number_;
};

template <class T>
void read_member(Line& line, T& member) {
    if constexpr (std::is_same_v<T, Type>) {
        for (const Type scalar : {Type::b1, Type::b16, Type::b32, Type::b64, Type::descriptor})
            for (unsigned count = 1; count <= 4; ++count)
                if (member = vector_of(scalar, count); line.take(name_of(member))) return;
        line.refuse("a type");
    } else if constexpr (std::is_enum_v<T>) {
        const std::optional<uint32_t> number = words_for(member).find(line.peek());
        if (!number) line.refuse("a name that it knows");
        member = static_cast<T>(*number);
        line.take();
    } else if constexpr (std::is_integral_v<T>) {
        member = static_cast<T>(line.number());
    } else if constexpr (std::is_same_v<T, std::optional<Varying::Feedback>>) {
        std::array<uint32_t, 3> parts{};
        read_member(line, parts);
        member = {parts[0], parts[1], parts[2]};
    } else {
        line.expect("[");
        if constexpr (requires { member.emplace_back(); }) {
            while (line.peek() != "]") read_member(line, member.emplace_back());
        } else {
            for (auto& item : member) read_member(line, item);
        }
        line.expect("]");
    }
}

// As many as there are.
template <class T>
void read_members(Line& line, T& object) {
    for (bool has_one = true; std::exchange(has_one, false);)
        each_member(object, [&]<class Member>(std::string_view name, Member& member) {
            if (!line.take(name)) return;
            has_one = true;
            if constexpr (std::is_same_v<Member, bool>) {
                member = true;
            } else {
                line.expect("=");
                read_member(line, member);
            }
        });
}

uint32_t read_bits(Line& line, std::span<const NamedBits> all, std::string_view end) {
    uint32_t bits = 0;
    while (!line.take(end)) {
        const auto part =
            std::ranges::find_if(all, [&](const NamedBits& one) { return one.words.find(line.peek()).has_value(); });
        bits |= part == all.end() ? line.number() : part->words.find(line.take()).value_or(0) << part->first;
    }
    return bits;
}

class Parser {
public:
    explicit Parser(Program& target) : program(target) {}

    void run(std::string_view text) {
        std::vector<Line> lines;
        for (size_t at = 0, number = 1; at < text.size(); ++number) {
            const size_t end = std::min(text.find('\n', at), text.size());
            if (lines.emplace_back(text.substr(at, end - at), number).is_done()) lines.pop_back();
            at = end + 1;
        }
        if (lines.empty()) fail("the IR is empty");
        program.add_block();
        b.emplace(program);
        // Values keep the order of their numbers, on which that of a few decisions depends.
        for (const Line& line : lines)
            for (size_t i = 0; i < 2; ++i)
                if (line.peek(i).starts_with('%') && line.peek(i + 1) == ":")
                    values[{line.peek(i).size(), line.peek(i)}];
        for (auto& [name, value] : values) value = program.make({});
        for (Line& line : lines) {
            read_line(line, &line == lines.data());
            if (!line.is_done()) line.refuse("its end");
        }
        finish();
    }

private:
    void read_line(Line& line, bool is_first) {
        if (is_first) return read_head(line);
        if (line.peek().starts_with('@')) return read_declaration(line);
        if (line.peek(1) == ":" && !line.peek().starts_with('%')) return read_label(line);
        if (order.empty()) line.refuse("a block's label");
        words_for(Exit{}).find(line.peek()) ? read_exit(line) : read_instruction(line);
    }

    void read_head(Line& line) {
        read_member(line, program.stage);
        if (line.peek().starts_with('"')) {
            program.name.clear();
            const std::string_view quoted = line.take();
            for (size_t at = 1; at + 1 < quoted.size(); ++at) {
                uint8_t letter = static_cast<uint8_t>(quoted[at]);
                if (letter == '\\' && at + 3 < quoted.size())
                    at = static_cast<size_t>(std::from_chars(&quoted[at + 1], &quoted[at + 3], letter, 16).ptr -
                                             quoted.data()) -
                         1;
                program.name += static_cast<char>(letter);
            }
        }
        read_members(line, program.modes);
        program.optimises = !line.take("unoptimised");
        if (!line.take("variables")) return;
        line.expect("=");
        read_member(line, program.variables);
    }

    void read_declaration(Line& line) {
        uint32_t& index = declared[line.take()];
        line.expect("=");
        if (line.peek() == "input" || line.peek() == "output") {
            Varying varying{.output = line.take() == "output"};
            read_members(line, varying);
            index = program.add(varying);
        } else {
            Resource resource;
            read_member(line, resource.kind);
            read_members(line, resource);
            index = program.add(std::move(resource));
        }
    }

    BlockId block(uint32_t number) {
        while (program.blocks.size() <= number) program.add_block();
        return number;
    }

    std::vector<BlockId> read_labels(Line& line) {
        std::vector<BlockId> blocks;
        while (line.peek().starts_with('B')) blocks.push_back(block(line.number(1)));
        return blocks;
    }

    void read_label(Line& line) {
        const BlockId id = order.emplace_back(block(line.number(1)));
        line.expect(":");
        const std::vector<BlockId> sources = line.take("from") ? read_labels(line) : std::vector<BlockId>{};
        program.blocks[id].predecessors.assign(sources.begin(), sources.end());
        read_members(line, program.blocks[id]);
        for (const BlockId other : {program.blocks[id].merge, program.blocks[id].continue_target})
            if (other != flow::nowhere) block(other);
    }

    Value read_value(Line& line) {
        if (line.take("_")) return {};
        if (line.peek() == "true" || line.peek() == "false") return line.take() == "true" ? yes : no;
        if (line.peek().starts_with('%')) {
            const auto named = values.find({line.peek().size(), line.peek()});
            if (named == values.end()) line.refuse("a value that is defined");
            return line.take(), named->second;
        }
        const std::optional<uint64_t> whole = line.take_number();
        if (!whole && line.peek() != "undef" && line.peek().find('.') == std::string_view::npos) line.refuse("a value");
        const std::string_view word = whole ? "" : line.take();
        Type type = Type::b32;
        if (line.take(":")) read_member(line, type);
        if (word == "undef") return b->undef(type);
        if (width(type) < (whole ? 1 : 16)) fail("the IR has a constant that cannot be a {}", name_of(type));
        if (whole) return b->constant(type, *whole);
        float single = 0;
        double wide = 0;
        std::from_chars(word.begin(), word.end(), single);
        std::from_chars(word.begin(), word.end(), wide);
        return type == Type::b32 ? b->f32(single) : b->float_constant(type, wide);
    }

    void read_exit(Line& line) {
        const BlockId id = order.back();
        read_member(line, program.blocks[id].exit);
        if (program.blocks[id].is_conditional()) program.blocks[id].condition = read_value(line);
        if (line.peek() == "[") read_member(line, program.blocks[id].cases);
        const std::vector<BlockId> targets = line.take("->") ? read_labels(line) : std::vector<BlockId>{};
        program.blocks[id].successors.assign(targets.begin(), targets.end());
    }

    void read_instruction(Line& line) {
        Inst inst;
        // No operation's name is a hexadecimal number with something after it.
        if (line.peek().find_first_of("0123456789abcdef") == 0)
            inst.origin = static_cast<uint32_t>(line.take_number(0, 16).value_or(0));
        Value value;
        if (line.peek().starts_with('%')) {
            if (!defined.insert(line.peek()).second) line.refuse("a new name");
            value = read_value(line);
            line.expect(":");
            read_member(line, inst.type);
            line.expect("=");
        }
        const auto* const op =
            std::ranges::find(op_table, line.peek(), [](const OpInfo& row) { return std::string_view(row.name); });
        inst.op = static_cast<Op>(op - op_table.begin());
        // These three stand in no block.
        if (op == op_table.end() || inst.op == Op::Alias || inst.op == Op::Const || inst.op == Op::Undef)
            line.refuse("an operation");
        line.take();
        if (line.take("<")) {
            const auto named = declared.find(line.peek());
            inst.imm = named == declared.end() ? read_bits(line, named_bits(op->immediate), ">")
                                               : (line.take(), line.expect(">"), named->second);
        }
        std::vector<Value> args;
        if (!line.is_done() && line.peek() != "{" && line.peek() != "within" && line.peek() != "if") {
            do args.push_back(read_value(line));
            while (line.take(","));
        }
        if (!op->is_variadic && args.size() < op->operand_count) args.resize(op->operand_count);
        if (line.take("{")) inst.flags = static_cast<Flags>(read_bits(line, named_bits(op->flags), "}"));
        const std::optional<uint32_t> bits = line.take("within") ? std::optional(line.number()) : std::nullopt;
        if (line.take("if")) {
            args.push_back(read_value(line));
            inst.flags |= flag::guarded;
        }
        const Value made = program.make(inst, args);
        if (value) program[value] = std::exchange(program[made], {});
        if (!value) value = made;
        if (bits) stated_bits[value.id] = *bits;
        Block& holder = program.blocks[order.back()];
        if (inst.flags & flag::guarded) holder.guarded_work = std::max(holder.guarded_work, 64U);
        program.append(inst.op == Op::Phi ? holder.phis : holder.body, order.back(), value);
    }

    // A block without `from` has its predecessors in the order of the text.
    void finish() {
        std::vector<bool> has_sources;
        for (const Block& each : program.blocks) has_sources.push_back(!each.predecessors.empty());
        for (const BlockId id : order)
            for (const BlockId target : program.blocks[id].successors)
                if (auto& sources = program.blocks[target].predecessors;
                    !has_sources[target] && std::ranges::count(sources, id) == 0)
                    sources.push_back(id);
        // analyse() relies on this when it drops the operands for blocks that are not reached.
        for (const BlockId id : order)
            for (const Value phi : program.each(program.blocks[id].phis))
                if (program[phi].count != program.blocks[id].predecessors.size())
                    fail("a phi of B{} does not have one operand for each predecessor", id);
        program.analyse();
        // The structurizer has an order of its own.
        if (std::ranges::any_of(program.blocks, [](const Block& each) { return each.merge != flow::nowhere; }))
            program.order = order;
        verify(program);
        program.is_dirty = true;
        for (const BlockId id : program.order) {
            ++program[program.blocks[id].condition].uses;
            for (const List& list : {program.blocks[id].phis, program.blocks[id].body})
                for (const Value value : program.each(list)) {
                    for (const Value arg : program.operands(program[value])) ++program[arg].uses;
                    // Only now, as the rules take it that the operands are well formed.
                    const auto stated = stated_bits.find(value.id);
                    program[value].nonzero_bits =
                        stated != stated_bits.end() ? stated->second : implied_bits(program, program[value]);
                }
        }
    }

    Program& program;
    std::optional<Builder> b;  // for constants
    std::map<std::pair<size_t, std::string_view>, Value> values;
    std::set<std::string_view> defined;        // those of `values` whose instruction has been read
    std::map<uint32_t, uint32_t> stated_bits;  // by value, where `within` gives them
    std::map<std::string_view, uint32_t> declared;
    std::vector<BlockId> order;
};

}  // namespace

std::unique_ptr<Program> parse(std::string_view text) {
    auto program = std::make_unique<Program>();
    Parser(*program).run(text);
    return program;
}

}  // namespace dragoman::ir
