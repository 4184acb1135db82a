#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "maxwell/decoder/instructions.hpp"

namespace dragoman::maxwell {
namespace {

template <class Real>
std::string float_text(Real number) {
    if (std::isfinite(number)) return fmt::format("{:.{}}", number, std::numeric_limits<Real>::max_digits10);
    return std::string(std::signbit(number) ? "-" : "+") + (std::isinf(number) ? "INF" : "NAN");
}

std::string half_text(uint32_t half) { return float_text(std::bit_cast<float>(widen_half(half))); }

}  // namespace

void Text::append(std::string_view modifier) {
    // Within the bars of an absolute value.
    letters.insert(letters.size() - (letters.ends_with('|') ? 1 : 0), modifier);
}

void Text::add_operand(std::string_view operand) {
    letters += std::exchange(has_operand, true) ? ", " : " ";
    letters += operand;
}

std::string register_name(uint32_t number) { return number >= rz ? "RZ" : fmt::format("R{}", number); }

std::string predicate_name(Predicate predicate) {
    const std::string_view sign = predicate.negated ? "!" : "";
    return predicate.number == pt ? fmt::format("{}PT", sign) : fmt::format("{}P{}", sign, predicate.number);
}

std::string number_text(uint32_t bits, Notation notation) {
    switch (notation) {
        case Notation::half: return half_text(bits);
        case Notation::float_: return float_text(std::bit_cast<float>(bits));
        case Notation::double_: return float_text(std::bit_cast<double>(uint64_t{bits} << 32));
        case Notation::negated: return fmt::format("-{:#x}", bits);
        default:
            const bool is_negative = notation == Notation::signed_ && static_cast<int32_t>(bits) < 0;
            return is_negative ? fmt::format("-{:#x}", 0 - bits) : fmt::format("{:#x}", bits);
    }
}

std::string source_text(const Input& source, Notation notation) {
    const auto [negated, absolute, inverted] = source.signs;
    if (source.kind == Input::Kind::immediate)
        return number_text(source.value, notation) + (negated ? ".NEG" : "") + (inverted ? ".INV" : "") +
               (absolute ? ".ABS" : "");
    const auto offset = static_cast<uint32_t>(sign_extend(source.value, 16));
    const std::string name = source.kind == Input::Kind::reg
                                 ? register_name(source.value)
                                 : fmt::format("c[{:#x}][{}]", source.bank, number_text(offset, Notation::signed_));
    return fmt::format("{0}{1}{2}{1}", negated ? "-" : inverted ? "~" : "", absolute ? "|" : "", name);
}

std::string address_text(Address address) {
    if (address.offset == 0) return register_name(address.reg);
    return (address.reg == rz ? "" : register_name(address.reg) + "+") + number_text(address.offset, Notation::signed_);
}

std::string special_register_text(uint32_t number) {
    const std::string_view name = special_register_name(number);
    return name.empty() ? fmt::format("SR{}", number) : fmt::format("{}_{}", name == "SHADER_TYPE" ? "SM" : "SR", name);
}

std::string bit_list_text(uint32_t members) {
    std::string numbers;
    for (uint32_t i = 32; i-- > 0;)
        if (members >> i & 1) numbers += fmt::format("{}{}", numbers.empty() ? "" : ",", i);
    return "{" + numbers + "}";
}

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

Text print_fields(const Instruction& instruction) {
    Text text{std::string(instruction.info().mnemonic())};
    switch (instruction.opcode) {
#define ROW(name, ...) \
    case Opcode::name: op::name(instruction, &text); break;
#include "maxwell/decoder/instructions.inc"
        case Opcode::invalid: break;
    }
    return text;
}

std::string text_of(const Instruction& instruction) {
    if (instruction.opcode == Opcode::invalid) return fmt::format(".word {:#018x}", instruction.word);
    const Predicate guard = instruction.predicate();
    const bool is_guarded = guard.number != pt || guard.negated;
    return (is_guarded ? fmt::format("@{} ", predicate_name(guard)) : "") + print_fields(instruction).letters;
}

}  // namespace dragoman::maxwell
