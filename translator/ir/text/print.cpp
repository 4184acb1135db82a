#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <set>

#include "ir/text/text.hpp"
#include "ir/text/words.hpp"

namespace dragoman::ir {
namespace {

std::string number_text(uint64_t bits) { return bits < 1024 ? fmt::format("{}", bits) : fmt::format("{:#x}", bits); }

// Empty where the bits are clearer. What is not known to be a float has to look like one that a person wrote.
template <class Float>
std::string float_text(Float number, bool is_float) {
    std::string text = fmt::format("{}", number);
    const bool is_tidy = std::fabs(number) >= 0x1p-16 && std::fabs(number) <= 0x1p24 && text.size() <= 7;
    if (!std::isfinite(number) || !(is_float || is_tidy)) return "";
    return text.find('.') != std::string::npos ? text : text.insert(std::min(text.find('e'), text.size()), ".0");
}

template <class T>
std::string member_text(const T& member) {
    if constexpr (std::is_same_v<T, Type>) {
        return name_of(member);
    } else if constexpr (std::is_enum_v<T>) {
        return std::string(words_for(member).of(static_cast<uint32_t>(member)));
    } else if constexpr (std::is_integral_v<T>) {
        return number_text(member);
    } else if constexpr (std::is_same_v<T, std::optional<Varying::Feedback>>) {
        return member ? member_text(std::array{member->buffer, member->offset, member->stride}) : "";
    } else {
        std::vector<std::string> items;
        for (const auto item : member) items.push_back(member_text(item));
        return fmt::format("[{}]", fmt::join(items, " "));
    }
}

// Those that are not as `usual` has them.
template <class T>
std::string members_text(T object, T usual) {
    std::vector<std::string> defaults;
    each_member(usual, [&](std::string_view, const auto& member) { defaults.push_back(member_text(member)); });
    std::string text;
    size_t index = 0;
    each_member(object, [&]<class Member>(std::string_view name, const Member& member) {
        const std::string value = member_text(member);
        if (value == defaults[index++]) return;
        text += std::is_same_v<Member, bool> ? fmt::format(" {}", name) : fmt::format(" {}={}", name, value);
    });
    return text;
}

// By name, and what has none as a number.
std::string bits_text(uint32_t bits, std::span<const NamedBits> all) {
    std::vector<std::string> words;
    for (const auto& [first, count, names] : all) {
        const std::string_view word = names.of(field(bits, first, count));
        if (word.empty()) continue;
        if (word != "-") words.emplace_back(word);
        bits &= ~static_cast<uint32_t>(low_mask(count) << first);
    }
    if (bits != 0) words.push_back(number_text(bits));
    return fmt::format("{}", fmt::join(words, " "));
}

std::string labels(std::span<const BlockId> blocks) {
    std::string text;
    for (const BlockId block : blocks) text += fmt::format(" B{}", block);
    return text;
}

class Printer {
public:
    explicit Printer(const Program& printed) : program(printed) {}

    std::string run() {
        text = fmt::format("{} {}{}{}{}\n", member_text(program.stage), escaped(program.name),
                           members_text(program.modes, {}), program.optimises ? "" : " unoptimised",
                           program.variables.empty() ? "" : " variables=" + member_text(program.variables));
        for (const Resource& resource : program.resources) {
            const std::string kind = member_text(resource.kind);
            declare(resources, is_bound(resource) ? fmt::format("{}{}", kind, resource.binding) : kind,
                    kind + members_text(resource, {}));
        }
        for (const Varying& varying : program.varyings) {
            const std::string direction = varying.output ? "output" : "input";
            declare(varyings,
                    varying.builtin == Builtin::none ? fmt::format("{}{}", direction, varying.location)
                                                     : member_text(varying.builtin),
                    direction + members_text(varying, {}));
        }
        for (const BlockId id : program.order) print_block(id);
        return std::move(text);
    }

private:
    // A name comes from the guest's file.
    static std::string escaped(std::string_view name) {
        std::string quoted = "\"";
        for (const char letter : name) {
            const bool is_plain = letter > ' ' && letter < 0x7f && letter != '"' && letter != '\\';
            quoted += is_plain ? std::string(1, letter) : fmt::format("\\{:02x}", static_cast<uint8_t>(letter));
        }
        return quoted + '"';
    }

    void declare(std::vector<std::string>& names, const std::string& wanted, const std::string& definition) {
        std::string name = '@' + wanted;
        if (!taken.insert(name).second) name += fmt::format(".{}", resources.size() + varyings.size());
        text += fmt::format("{} = {}\n", names.emplace_back(std::move(name)), definition);
    }

    std::string constant_text(const Inst& inst, char kind) const {
        const uint64_t bits = inst.constant();
        std::string number;
        if (kind != 'u' && inst.type == Type::b32)
            number = float_text(std::bit_cast<float>(static_cast<uint32_t>(bits)), kind == 'f');
        if (kind != 'u' && inst.type == Type::b64) number = float_text(std::bit_cast<double>(bits), kind == 'f');
        if (const int64_t whole = sign_extend(bits, width(inst.type)); number.empty() && whole < 0 && whole >= -256)
            number = fmt::format("{}", whole);
        return number.empty() ? number_text(bits) : number;
    }

    std::string value_text(Value value, char kind = '*') const {
        if (!value) return "_";
        value = program.resolve(value);
        if (value == yes || value == no) return value == yes ? "true" : "false";
        const Inst& inst = program[value];
        if (inst.op != Op::Const && inst.op != Op::Undef) return fmt::format("%{}", value.id);
        return (inst.op == Op::Undef ? "undef" : constant_text(inst, kind)) +
               (inst.type == Type::b32 ? "" : ':' + name_of(inst.type));
    }

    std::string immediate_text(const Inst& inst) const {
        const Immediate kind = info(inst.op).immediate;
        if (kind == Immediate::resource && inst.imm < resources.size()) return resources[inst.imm];
        if (kind == Immediate::varying && inst.imm < varyings.size()) return varyings[inst.imm];
        return bits_text(inst.imm, named_bits(kind));
    }

    void print_instruction(Value value) {
        const Inst& inst = program[value];
        const OpInfo& op = info(inst.op);
        text += fmt::format("  {:04x}  ", inst.origin);
        if (inst.type != Type::none) text += fmt::format("%{}:{} = ", value.id, name_of(inst.type));
        text += op.name;
        if (const std::string words = immediate_text(inst); !words.empty()) text += '<' + words + '>';
        auto args = program.unguarded(inst);
        while (!op.is_variadic && !args.empty() && !args.back()) args = args.first(args.size() - 1);
        for (size_t i = 0; i < args.size(); ++i) text += (i ? ", " : " ") + value_text(args[i], op.operand(i));
        if (inst.own_flags() != 0) text += " {" + bits_text(inst.own_flags(), named_bits(op.flags)) + '}';
        if (inst.nonzero_bits != implied_bits(program, inst)) text += fmt::format(" within {:#x}", inst.nonzero_bits);
        if (inst.flags & flag::guarded) text += " if " + value_text(program.guard_of(inst));
        text += '\n';
    }

    void print_block(BlockId id) {
        const Block& block = program.blocks[id];
        text += fmt::format("B{}:{}{}{}\n", id, block.predecessors.empty() ? "" : " from", labels(block.predecessors),
                            members_text(block, Block{}));
        for (const List& list : {block.phis, block.body})
            for (const Value value : program.each(list)) print_instruction(value);
        text += "        " + member_text(block.exit);
        if (block.is_conditional()) text += ' ' + value_text(block.condition);
        if (!block.cases.empty()) text += ' ' + member_text(block.cases);
        if (!block.successors.empty()) text += " ->" + labels(block.successors);
        text += '\n';
    }

    const Program& program;
    std::string text;
    std::vector<std::string> resources;  // their names
    std::vector<std::string> varyings;
    std::set<std::string> taken;
};

}  // namespace

std::string print(const Program& program) { return Printer(program).run(); }

}  // namespace dragoman::ir
