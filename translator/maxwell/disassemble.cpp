#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "maxwell/isa.hpp"

namespace dragoman::maxwell {
namespace {

std::string signed_hex(uint32_t number) {
    return static_cast<int32_t>(number) < 0 ? fmt::format("-{:#x}", 0 - number) : fmt::format("{:#x}", number);
}

std::string register_name(uint32_t number) { return number >= rz ? "RZ" : fmt::format("R{}", number); }

std::string predicate_name(uint32_t number) { return number == pt ? "PT" : fmt::format("P{}", number); }

template <class Real>
std::string float_text(Real number) {
    if (std::isfinite(number)) return fmt::format("{:.{}}", number, std::numeric_limits<Real>::max_digits10);
    return std::string(std::signbit(number) ? "-" : "+") + (std::isinf(number) ? "INF" : "NAN");
}

std::string half_text(uint32_t half) {
    const int exponent = static_cast<int>(field(half, 10, 5));
    const auto fraction = static_cast<float>(field(half, 0, 10));
    const float size = exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                                      : std::ldexp(exponent ? fraction + 1024 : fraction, std::max(exponent, 1) - 25);
    return float_text(half & 0x8000 ? -size : size);
}

class Printer {
public:
    explicit Printer(const Instruction& printed) : at(printed) {}

    void expand(std::string_view syntax) {
        while (!syntax.empty()) {
            const char letter = syntax[0];
            syntax.remove_prefix(1);
            if (letter == '{') {
                const Choice choice(syntax);
                expand(choice.options[choice.index(at.word)]);
            } else if (letter == '%') {
                add(operand(Placeholder(syntax)));
            } else if (letter != '|' || !std::exchange(drops_bar, false)) {
                text += letter;
            }
        }
    }

    std::string text;

private:
    // An immediate has its modifiers after it.
    void add(std::string operand) {
        const bool is_immediate = operand.find_first_of("+-0123456789") == 0;
        const auto take = [&](char sign) {
            const bool found = is_immediate && text.ends_with(sign);
            if (found) text.pop_back();
            return found;
        };
        drops_bar = take('|');
        if (take('-')) operand += ".NEG";
        if (take('~')) operand += ".INV";
        text += drops_bar ? operand + ".ABS" : operand;
    }

    std::string bank() const {
        return fmt::format("c[{:#x}][{}]", at.bits(34, 5), signed_hex(at.signed_bits(20, 14) * 4));
    }

    std::string operand_b(char kind) const {
        if (at.form == Form::bank) return bank();
        if (at.form != Form::immediate) return register_name(at.bits(at.form == Form::reg ? 20 : 39, 8));
        if (kind == 'j') return fmt::format("{:#x}", at.immediate());
        if (kind == 'f') return float_text(std::bit_cast<float>(at.immediate() << 12));
        if (kind == 'd') return float_text(std::bit_cast<double>(uint64_t{at.immediate()} << 44));
        return signed_hex(static_cast<uint32_t>(sign_extend(at.immediate(), 20)));
    }

    std::string address(uint32_t offset) const {
        if (offset == 0) return register_name(at.bits(8, 8));
        return (at.bits(8, 8) == rz ? "" : register_name(at.bits(8, 8)) + "+") + signed_hex(offset);
    }

    static std::string list(uint32_t members) {
        std::string numbers;
        for (uint32_t i = 32; i-- > 0;)
            if (members >> i & 1) numbers += fmt::format("{}{}", numbers.empty() ? "" : ",", i);
        return "{" + numbers + "}";
    }

    std::string operand(Placeholder placeholder) const {
        const auto [kind, first, count, scale] = placeholder;
        switch (kind) {
            case 'r': return register_name(at.bits(first, 8));
            case 'n': return register_name(at.bits(first, 8) + (at.bit(scale) ? 2 : 1));
            case 'p': return predicate_name(at.bits(first, 3));
            case 'P': return (at.bit(first + 3) ? "!" : "") + predicate_name(at.bits(first, 3));
            case 'S': {
                const std::string_view name = special_register_name(at.bits(first, 8));
                return name.empty() ? fmt::format("SR{}", at.bits(first, 8))
                                    : fmt::format("{}_{}", name == "SHADER_TYPE" ? "SM" : "SR", name);
            }
            case 'u': return fmt::format("{:#x}", at.bits(first, count));
            case 'N': return fmt::format("-{:#x}", at.bits(first, count));
            case 's': return signed_hex(at.signed_bits(first, count));
            case 'a': return address(at.displacement(first, count) * scale);
            case 'A': return address(at.bits(first, count));
            case 't': return signed_hex(at.relative_target());
            case 'c': return at.form == Form::c_in_bank ? bank() : register_name(at.bits(39, 8));
            case 'F': return float_text(std::bit_cast<float>(at.bits(first, 32)));
            case 'h':
                return half_text(count == 16 ? at.bits(first, 16) : at.bits(first, 9) << 6 | at.bits(scale, 1) << 15);
            case 'l': return list(at.bits(first, count));
            default: return operand_b(kind);
        }
    }

    const Instruction& at;
    bool drops_bar = false;
};

}  // namespace

std::string_view special_register_name(uint32_t number) {
    // Runs of names, each from its first number on.
    static constexpr std::array<std::pair<uint32_t, std::string_view>, 9> runs{{
        {0x00, "LANEID CLOCK VIRTCFG VIRTID PM0 PM1 PM2 PM3 PM4 PM5 PM6 PM7"},
        {0x0f,
         "ORDERING_TICKET PRIM_TYPE INVOCATION_ID Y_DIRECTION THREAD_KILL SHADER_TYPE DIRECTCBEWRITEADDRESSLOW "
         "DIRECTCBEWRITEADDRESSHIGH DIRECTCBEWRITEENABLED MACHINE_ID_0 MACHINE_ID_1 MACHINE_ID_2 MACHINE_ID_3 AFFINITY "
         "INVOCATION_INFO WSCALEFACTOR_XY WSCALEFACTOR_Z"},
        {0x20, "TID TID.X TID.Y TID.Z CTA_PARAM CTAID.X CTAID.Y CTAID.Z NTID CirQueueIncrMinusOne NLATC"},
        {0x30,
         "SWINLO SWINSZ SMEMSZ SMEMBANKS LWINLO LWINSZ LMEMLOSZ LMEMHIOFF EQMASK LTMASK LEMASK GTMASK GEMASK REGALLOC "
         "CTXADDR"},
        {0x40, "GLOBALERRORSTATUS"},
        {0x42, "WARPERRORSTATUS WARPERRORSTATUSCLEAR"},
        {0x48, "PM_HI0 PM_HI1 PM_HI2 PM_HI3 PM_HI4 PM_HI5 PM_HI6 PM_HI7"},
        {0x50, "CLOCKLO CLOCKHI GLOBALTIMERLO GLOBALTIMERHI"},
        {0x60, "HWTASKID CIRCULARQUEUEENTRYINDEX CIRCULARQUEUEENTRYADDRESSLOW CIRCULARQUEUEENTRYADDRESSHIGH"},
    }};
    for (auto [at, names] : runs)
        for (; !names.empty(); ++at) {
            const size_t end = std::min(names.find(' '), names.size());
            if (at == number) return names.substr(0, end);
            names.remove_prefix(std::min(end + 1, names.size()));
        }
    return {};
}

std::string text_of(const Instruction& instruction) {
    if (instruction.opcode == Opcode::invalid) return fmt::format(".word {:#018x}", instruction.word);
    Printer printer(instruction);
    if (instruction.has_predicate()) printer.expand("{16+4=7:@%P16 ;}");
    printer.text += instruction.row().mnemonic();
    printer.expand(instruction.row().syntax);
    return printer.text;
}

}  // namespace dragoman::maxwell
