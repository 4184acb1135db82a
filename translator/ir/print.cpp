#include "ir/program.hpp"

namespace dragoman::ir {
namespace {

std::string text_of(const Program& program, Value value) {
    if (!value) return "_";
    if (value == yes || value == no) return value == yes ? "true" : "false";
    if (const auto bits = program.constant(value)) return fmt::format("{:#x}", *bits);
    return program.is(value, Op::Undef) ? "undef" : fmt::format("%{}", value.id);
}

std::string line_of(const Program& program, Value value) {
    const Inst& inst = program[value];
    std::string line = fmt::format("  {:04x}  ", inst.origin);
    if (inst.type != Type::none) {
        const std::string bits = inst.type == Type::descriptor ? "descriptor" : fmt::format("b{}", width(inst.type));
        const unsigned count = components(inst.type);
        line += fmt::format("%{}:{}{} = ", value.id, bits, count > 1 ? fmt::format("x{}", count) : "");
    }
    line += info(inst.op).name;
    if (inst.imm != 0) line += fmt::format("<{}>", inst.imm);
    const bool guarded = inst.flags & flag::guarded;
    const auto args = program.operands(inst).first(inst.count - guarded);
    for (size_t i = 0; i < args.size(); ++i) line += (i ? ", " : " ") + text_of(program, args[i]);
    if (const int flags = inst.flags & ~flag::guarded) line += fmt::format(" flags {}", flags);
    if (guarded) line += " if " + text_of(program, program.guard_of(inst));
    return line + '\n';
}

std::string labels(std::span<const BlockId> blocks) {
    std::string text;
    for (const BlockId block : blocks) text += fmt::format(" B{}", block);
    return text;
}

}  // namespace

std::string print(const Program& program) {
    static constexpr std::array exits{"leave", "unreachable", "jump", "branch", "choose"};
    std::string text;
    for (const BlockId id : program.order) {
        const Block& block = program.blocks[id];
        text += fmt::format("B{}:{}{}\n", id, block.predecessors.empty() ? "" : " from", labels(block.predecessors));
        for (const List& list : {block.phis, block.body})
            for (const Value value : program.each(list)) text += line_of(program, value);
        text += fmt::format("        {}", exits[static_cast<size_t>(block.exit)]);
        if (block.is_conditional()) text += ' ' + text_of(program, block.condition);
        for (const uint32_t number : block.cases) text += fmt::format(" {}", number);
        if (!block.successors.empty()) text += " ->" + labels(block.successors);
        if (block.merge != flow::nowhere) text += fmt::format("; merge B{}", block.merge);
        if (block.continue_target != flow::nowhere) text += fmt::format("; continue B{}", block.continue_target);
        text += '\n';
    }
    return text;
}

}  // namespace dragoman::ir
