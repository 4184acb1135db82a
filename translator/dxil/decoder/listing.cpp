// The module as text, close to LLVM's. A line's offset is its instruction's number in the module.
#include <array>
#include <bit>
#include <utility>

#include "dxil/decoder/operations.hpp"
#include "dxil/dxil.hpp"
#include "dxil/files/program.hpp"

namespace dragoman::dxil {
namespace {

constexpr unsigned deepest = 3;  // of the types and constants that are spelled out
constexpr uint32_t longest = 8;  // of their lists
constexpr size_t most_lines = size_t{1} << 21;

constexpr std::array<std::string_view, 22> code_names{"",
                                                      "",
                                                      "",
                                                      "select",
                                                      "phi",
                                                      "call",
                                                      "extractvalue",
                                                      "insertvalue",
                                                      "extractelement",
                                                      "insertelement",
                                                      "shufflevector",
                                                      "alloca",
                                                      "getelementptr",
                                                      "load",
                                                      "store",
                                                      "atomicrmw",
                                                      "cmpxchg",
                                                      "fence",
                                                      "br",
                                                      "switch",
                                                      "ret",
                                                      "unreachable"};
constexpr std::array<std::string_view, 13> binary_names{"add", "sub",  "mul",  "udiv", "sdiv", "urem", "srem",
                                                        "shl", "lshr", "ashr", "and",  "or",   "xor"};
constexpr std::array<std::string_view, 7> float_binary_names{"fadd", "fsub", "fmul", "?", "fdiv", "?", "frem"};
constexpr std::array<std::string_view, 13> cast_names{"trunc",    "zext",    "sext",         "fptoui", "fptosi",
                                                      "uitofp",   "sitofp",  "fptrunc",      "fpext",  "ptrtoint",
                                                      "inttoptr", "bitcast", "addrspacecast"};
constexpr std::array<std::string_view, 16> float_predicates{"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                                            "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
constexpr std::array<std::string_view, 10> integer_predicates{"eq",  "ne",  "ugt", "uge", "ult",
                                                              "ule", "sgt", "sge", "slt", "sle"};
constexpr std::array<std::string_view, 11> atomic_names{"xchg", "add", "sub", "and",  "nand", "or",
                                                        "xor",  "max", "min", "umax", "umin"};
constexpr std::array<std::string_view, 5> hint_names{"", " [branch]", " [flatten]", " [unroll]", " [loop]"};

std::string_view name_at(std::span<const std::string_view> names, uint32_t index) {
    return index < names.size() ? names[index] : "?";
}

// At most `longest` of `count` items.
template <class Text>
std::string joined(uint32_t count, const Text& text) {
    std::string result;
    for (uint32_t i = 0; i < std::min(count, longest); ++i) result += (i ? ", " : "") + text(i);
    return count > longest ? result + ", ..." : result;
}

class Printer {
public:
    explicit Printer(const Module& module) : module_(module) {}

    std::string instruction(const Instruction& instruction, unsigned depth = 0) const {
        std::string text = name(instruction);
        if (instruction.result != none) {
            text += fmt::format(" {}", type(module_.values[instruction.result].type));
            if (depth == 0) text = fmt::format("%{} = {}", instruction.result, text);
        }
        const auto operands = module_.list(instruction.operands);
        const uint32_t first = instruction.code != Code::call ? 0 : operation(instruction) ? 2 : 1;
        for (uint32_t i = first; i < operands.size(); ++i)
            text += (i > first ? ", " : " ") + operand(instruction, i, depth);
        return text.append(hint_names[static_cast<size_t>(instruction.hint)]);
    }

private:
    const Operation* operation(const Instruction& call) const {
        const Function& callee = module_.functions[module_.list(call.operands)[0]];
        return callee.kind == Function::Kind::operation ? operation_of(module_, call) : nullptr;
    }

    std::string name(const Instruction& instruction) const {
        const auto operands = module_.list(instruction.operands);
        const std::string_view precise = instruction.precise ? " precise" : "";
        switch (instruction.code) {
            case Code::binary:
                if (module_.number_type(operands[0]).kind != Type::Kind::floating)
                    return std::string(binary_names[instruction.detail]);
                return fmt::format("{}{}", name_at(float_binary_names, instruction.detail), precise);
            case Code::cast: return std::string(cast_names[instruction.detail]);
            case Code::compare:
                if (instruction.detail < 32)
                    return fmt::format("fcmp {}", name_at(float_predicates, instruction.detail));
                return fmt::format("icmp {}", name_at(integer_predicates, instruction.detail - 32U));
            case Code::atomic: return fmt::format("atomicrmw {}", name_at(atomic_names, instruction.detail));
            case Code::call:
                if (const Operation* known = operation(instruction)) return fmt::format("{}{}", known->name, precise);
                return "call @" + printable(unmangled(module_.text(module_.functions[operands[0]].name)));
            default: return std::string(code_names[static_cast<size_t>(instruction.code)]);
        }
    }

    std::string operand(const Instruction& instruction, uint32_t position, unsigned depth) const {
        const uint32_t number = module_.list(instruction.operands)[position];
        const Code code = instruction.code;
        if (((code == Code::phi || code == Code::switch_) && position % 2 == 1) ||
            (code == Code::branch && (position > 0 || instruction.operands.count == 1)))
            return fmt::format("block{}", number);
        if ((code == Code::extract_value && position > 0) || (code == Code::insert_value && position > 1))
            return std::to_string(number);
        if ((code == Code::allocate || code == Code::element_pointer) && position == 0) return type(number);
        return value(number, depth);
    }

    std::string type(uint32_t index, unsigned depth = 0) const {
        const Type& of = module_.types[index];
        if (depth == deepest) return "...";
        switch (of.kind) {
            case Type::Kind::integer: return fmt::format("i{}", of.bits);
            case Type::Kind::floating: return of.bits == 16 ? "half" : of.bits == 32 ? "float" : "double";
            case Type::Kind::pointer: return "ptr";
            case Type::Kind::array: return fmt::format("[{} x {}]", of.length, type(of.element, depth + 1));
            case Type::Kind::vector: return fmt::format("<{} x {}>", of.length, type(of.element, depth + 1));
            case Type::Kind::structure:
                return fmt::format("{{{}}}", joined(of.members.count, [&](uint32_t i) {
                                       return type(module_.list(of.members)[i], depth + 1);
                                   }));
            default: return "?";
        }
    }

    std::string number(const Type& of, uint64_t bits) const {
        if (of.kind == Type::Kind::integer)
            return std::to_string(of.bits == 1 ? bits != 0 : sign_extend(bits, of.bits));
        if (of.bits == 32) return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
        return of.bits == 64 ? fmt::format("{}", std::bit_cast<double>(bits)) : fmt::format("{:#x}", bits);
    }

    std::string value(uint32_t index, unsigned depth) const {
        const Value& of = module_.values[index];
        if (depth == deepest) return "...";
        switch (of.kind) {
            case Value::Kind::number: return number(module_.types[of.type], of.bits);
            case Value::Kind::zero: return "zeroinitializer";
            case Value::Kind::undefined: return "undef";
            case Value::Kind::global: return "@" + printable(unmangled(module_.text(module_.globals[of.index].name)));
            case Value::Kind::aggregate:
                return fmt::format("{{{}}}", joined(of.run().count, [&](uint32_t i) {
                                       return value(module_.list(of.run())[i], depth + 1);
                                   }));
            case Value::Kind::data:
                return fmt::format("{{{}}}", joined(of.run().count, [&](uint32_t i) {
                                       return fmt::format("{:#x}", module_.data[of.index + i]);
                                   }));
            case Value::Kind::expression:
                if (module_.expressions[of.index].operands.count > longest) return "(...)";
                return "(" + instruction(module_.expressions[of.index], depth + 1) + ")";
            default: return fmt::format("%{}", index);
        }
    }

    const Module& module_;
};

}  // namespace

std::vector<Listing> disassemble(const Source& source) {
    const Container container = read_container(source.code);
    const Module module = read_module(container.bitcode);
    const Printer printer(module);
    std::vector<Listing> listings;
    size_t lines = 0;
    for (const EntryPoint& entry : read_program(module, container.kind).entry_points) {
        Listing& listing = listings.emplace_back(Listing{.entry = std::string(entry.name)});
        std::vector<uint32_t> functions;
        std::vector<bool> listed(module.functions.size());
        const auto reach = [&](uint32_t function) {
            if (function == none || listed[function] || module.functions[function].blocks.count == 0) return;
            listed[function] = true;
            functions.push_back(function);
        };
        reach(entry.function);
        reach(entry.patch_function);
        for (size_t next = 0; next < functions.size(); ++next) {
            const Function& function = module.functions[functions[next]];
            for (uint32_t label = 0; label < function.blocks.count; ++label) {
                const Run block = module.blocks[function.blocks.first + label];
                std::string prefix = label > 0 ? fmt::format("block{}: ", label)
                                               : printable(unmangled(module.text(function.name))) + ": ";
                for (uint32_t at = block.first; at < block.first + block.count; ++at) {
                    const Instruction& instruction = module.instructions[at];
                    if (instruction.code == Code::call) reach(module.list(instruction.operands)[0]);
                    if (++lines > most_lines) fail("the listing would have more than {} lines", most_lines);
                    if (source.lists(at)) listing.lines.push_back({at, prefix + printer.instruction(instruction)});
                    prefix.clear();
                }
            }
        }
    }
    return listings;
}

}  // namespace dragoman::dxil
