// The operations, and what ops.inc says of each.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace dragoman::ir {

enum class Op : uint8_t {
#define OP(name, ...) name,
#include "ir/ops.inc"
#undef OP
};

enum class Effect : uint8_t {
    pure,
    commutes,    // pure, and its two operands may change places
    derivative,  // depends on the other lanes of the quad: shared like a pure one, but never guarded or moved
    lookup,      // reads what never changes: shared, but guarded unless its operands are constant
    reads,       // guarded, and never shared
    lanes,       // the same, and depends on which lanes run it together
    writes,      // guarded, never shared, and kept without uses
    barrier,     // the same, and all lanes must run it together
};

enum class Family : uint8_t {
    move,   // bits are moved, chosen or regrouped
    guest,  // only a front end's program has these
    mask,   // of lanes; waves::lower_masks() replaces them
    integer,
    rounded,   // sums and products of floats, which are rounded exactly
    algebra,   // quotients, signs, extremes and comparisons of floats
    to_whole,  // a float to a whole number, as a float
    function,  // of floats, with the host's precision
    convert,   // to and from floats
    varying,
    stage,  // what one stage alone does
    memory,
    variable,
    image,
    quad,
    lane,
    ray,
    query,
};

// What an instruction's immediate means.
enum class Immediate : uint8_t {
    none,
    number,
    icmp,       // a Relation of integers
    fcmp,       // a Relation of floats
    varying,    // in Program::varyings
    resource,   // in Program::resources
    atomic,     // an AtomicOp
    type,       // a Type, or 0
    fence,      // Fence bits
    axis,       // bit 0 for y, bit 1 for fine
    reduction,  // what reduction() gives
    ray,        // what ray_question() gives
};

// Which of the names in `flag` its flags have.
enum class FlagSet : uint8_t { none, floats, index, memory, image, phi };

struct OpInfo {
    const char* name;
    char result;
    std::array<char, 12> operands{};  // in lower case; the last letter is repeated to fill it
    uint8_t operand_count = 0;        // the least, if it is variadic
    uint16_t optional = 0;            // a bit for each that may be absent
    bool is_variadic;
    Effect effect;
    Family family;
    Immediate immediate;
    FlagSet flags;

    bool is_pure = effect == Effect::pure || effect == Effect::commutes;
    // Equal operands give an equal result, so it can be shared.
    bool is_function = is_pure || effect == Effect::derivative || effect == Effect::lookup;
    bool has_side_effect = effect == Effect::writes || effect == Effect::barrier;
    bool is_float_arithmetic = family == Family::rounded || family == Family::algebra || family == Family::to_whole ||
                               family == Family::function;
    bool is_float = is_float_arithmetic || family == Family::convert;
    bool is_arithmetic = is_float || family == Family::integer;

    constexpr OpInfo(const char* op, std::string_view signature, Effect its_effect, Family its_family,
                     Immediate its_immediate, FlagSet its_flags)
        : name(op),
          result(signature[0]),
          is_variadic(signature.ends_with('+')),
          effect(its_effect),
          family(its_family),
          immediate(its_immediate),
          flags(its_flags) {
        const std::string_view letters = signature.substr(2, signature.size() - (is_variadic ? 3 : 2));
        operand_count = static_cast<uint8_t>(letters.size());
        for (size_t i = 0; i < operands.size() && !letters.empty(); ++i) {
            const char letter = letters[i < letters.size() ? i : letters.size() - 1];
            const bool is_upper = letter >= 'A' && letter <= 'Z';
            operands[i] = letter == '?' ? '*' : is_upper ? static_cast<char>(letter - 'A' + 'a') : letter;
            if (is_upper || letter == '?') optional |= static_cast<uint16_t>(1U << i);
        }
    }
    constexpr char operand(size_t index) const { return operands[clamped(index)]; }
    constexpr bool may_lack(size_t index) const { return optional >> clamped(index) & 1; }

private:
    constexpr size_t clamped(size_t index) const { return index < operands.size() ? index : operands.size() - 1; }
};

inline constexpr std::array op_table{
#define OP(name, signature, effect, family, immediate, flags, ...) \
    OpInfo{#name, signature, Effect::effect, Family::family, Immediate::immediate, FlagSet::flags},
#include "ir/ops.inc"
#undef OP
};
constexpr const OpInfo& info(Op op) { return op_table[static_cast<size_t>(op)]; }

}  // namespace dragoman::ir
