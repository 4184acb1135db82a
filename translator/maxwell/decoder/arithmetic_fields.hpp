// The fields that several arithmetic instructions have.
#pragma once

#include "maxwell/decoder/fields.hpp"

namespace dragoman::maxwell {

enum class Round : uint8_t { nearest, down, up, to_zero };  // as ir::flag counts them
enum class Denormal : uint8_t { keep, flush, flush_and_zero_wins };
enum class Logic : uint8_t { and_, or_, xor_, pass_b };
enum class PredicateTest : uint8_t { never, always, is_zero, is_not_zero };
enum class Swizzle : uint8_t { both, from_float, low_twice, high_twice };
enum class Merge : uint8_t { pair, to_float, into_low, into_high };
enum class Second : uint8_t { high_half, low_half, byte_0, byte_2, accumulate, least, most, none };

// The two bits that negate the operands of a sum. Both together add one instead.
struct Negation {
    bool first;
    bool second;
    bool plus_one;
};

struct Signedness {
    bool a;
    bool b;
};

struct NumberType {
    uint32_t bytes;
    bool is_signed = false;
};

// A byte, a half or all of an operand.
struct Part {
    Input source;
    uint32_t first_bit = 0;
    uint32_t bit_count = 32;
    bool is_signed = false;
};

struct Halves {
    Input source;
    Swizzle swizzle = Swizzle::both;
};

// The test of the condition code that always holds.
inline constexpr uint32_t always = 15;

class ArithmeticFields : public Fields {
public:
    using Fields::Fields;

protected:
    Round rounding(unsigned at) { return choice<Round>(at, 2, {"", ".RM", ".RP", ".RZ"}); }
    Denormal ftz(unsigned at) { return choice<Denormal>(at, 1, {"", ".FTZ"}); }
    Denormal fmz(unsigned at) { return choice<Denormal>(at, 2, {"", ".FTZ", ".FMZ"}); }
    bool sat(unsigned at) { return flag(at, ".SAT"); }
    bool extended(unsigned at) { return flag(at, ".X"); }
    bool sign() { return flag(48, ".U32", ""); }
    Signs neg(unsigned at) const { return {.negated = bit(at)}; }
    Signs inv(unsigned at) const { return {.inverted = bit(at)}; }
    Signs neg_abs(unsigned negated, unsigned absolute) const { return {bit(negated), bit(absolute)}; }
    Negation negation(unsigned at) {
        const uint32_t both = choice(at, 2, {"", "", "", ".PO"});
        return {both == 2, both == 1, both == 3};
    }
    Signedness signedness(unsigned of_a, unsigned of_b) {
        const Signedness signs{bit(of_a), bit(of_b)};
        named(uint32_t{signs.a} | uint32_t{signs.b} << 1, {".U32.U32", ".S32.U32", ".U32.S32", ""});
        return signs;
    }

    // Comparisons, as an ir::Relation has them.
    uint32_t integer_relation(uint32_t holds) {
        return named(holds, {".F", ".LT", ".EQ", ".LE", ".GT", ".NE", ".GE", ".T"});
    }
    uint32_t float_relation(unsigned at) { return test_named(bits(at, 4)); }
    // Of the condition code. The first 16 are named like those.
    uint32_t test_named(uint32_t test) {
        return named(test, {".F",      ".LT",     ".EQ",     ".LE",      ".GT",      ".NE",      ".GE",  ".NUM",
                            ".NAN",    ".LTU",    ".EQU",    ".LEU",     ".GTU",     ".NEU",     ".GEU", ".T",
                            ".OFF",    ".LO",     ".SFF",    ".LS",      ".HI",      ".SFT",     ".HS",  ".OFT",
                            ".CSM_TA", ".CSM_TR", ".CSM_MX", ".FCSM_TA", ".FCSM_TR", ".FCSM_MX", ".RLE", ".RGT"});
    }
    uint32_t test_operand(unsigned at) {
        if (bits(at, 5) == always) return always;
        keyword("CC");
        return test_named(bits(at, 5));
    }
    Logic combination(unsigned at) { return choice<Logic>(at, 2, {".AND", ".OR", ".XOR"}); }
    Logic logic(unsigned at) { return choice<Logic>(at, 2, {".AND", ".OR", ".XOR", ".PASS_B"}); }
    PredicateTest predicate_test(unsigned at) { return choice<PredicateTest>(at, 2, {"", ".T", ".Z", ".NZ"}); }

    // Conversions. A size field is the logarithm of a number of bytes.
    NumberType float_type(unsigned at) { return {1U << choice(at, 2, {nullptr, ".F16", ".F32", ".F64"})}; }
    NumberType integer_type(unsigned size_at, unsigned sign_at, uint32_t least, uint32_t most) {
        const uint32_t size = bits(size_at, 2);
        const NumberType type{1U << size, bit(sign_at)};
        require(type.bytes >= least && type.bytes <= most);
        named(size | uint32_t{type.is_signed} << 2, {".U8", ".U16", ".U32", ".U64", ".S8", ".S16", ".S32", ".S64"});
        return type;
    }
    uint32_t byte_select(unsigned at) { return 8 * choice(at, 2, {"", ".B1", ".B2", ".B3"}); }
    Part integer_source(NumberType type) {
        const Input operand = integer_b(neg_abs(45, 49));
        const uint32_t first = type.bytes == 2 ? 8 * choice(41, 2, {"", nullptr, ".H1"}) : byte_select(41);
        return {operand, type.bytes < 4 ? first : 0, 8 * type.bytes, type.is_signed};
    }
    Part float_source(NumberType type, bool shows_half) {
        const Signs signs = neg_abs(45, 49);
        const bool is_half_immediate = type.bytes == 2 && is(Form::immediate);
        const Input operand = is_half_immediate ? immediate(bits(20, 16), Notation::half, signs)
                              : type.bytes == 8 ? double_b(signs)
                                                : float_b(signs);
        const bool is_high = shows_half && flag(41, ".H1") && type.bytes == 2 && !is_half_immediate;
        return {operand, is_high ? 16U : 0U, 8 * type.bytes};
    }

    // Pairs of halves.
    Merge merging() { return choice<Merge>(49, 2, {"", ".F32", ".MRG_H0", ".MRG_H1"}); }
    Halves halves(unsigned first, unsigned swizzle_at, Signs signs = {}) {
        const Input operand = reg(first, signs);
        return {operand, choice<Swizzle>(swizzle_at, 2, {"", ".F32", ".H0_H0", ".H1_H1"})};
    }
    static Halves half_immediates(uint32_t high, uint32_t low) { return {{Input::Kind::immediate, high << 16 | low}}; }
    Halves long_halves() const {
        const uint32_t high = immediate(bits(36, 16), Notation::half).value;
        return half_immediates(high, immediate(bits(20, 16), Notation::half).value);
    }
    // Operand B. A bank holds one float, and an immediate the top ten bits of each half.
    Halves half_b(Signs in_register, Signs in_bank) {
        if (is(Form::reg)) return halves(20, 28, in_register);
        if (is(Form::bank)) return {bank(in_bank), Swizzle::from_float};
        const auto half = [&](unsigned first, unsigned sign_at) {
            const uint32_t size = bits(first, 9) << 6;
            return immediate(size | bits(sign_at, 1) << 15, Notation::half).value;
        };
        const uint32_t high = half(30, 56);
        return half_immediates(high, half(20, 29));
    }

    // Video. Each operand has three bits that say which of its bytes, halves or words is meant.
    struct VideoTypes {
        uint32_t a;
        bool a_is_signed;
        bool b_is_register;
        uint32_t b;
        bool b_is_signed;
    };
    VideoTypes video_types(const char* usual_with_immediate = "", bool is_shift = false) {
        constexpr uint32_t low_half = 4, whole = 6;
        VideoTypes types{bits(36, 3), bit(48), bit(50)};
        types.b = types.b_is_register ? bits(28, 3) : low_half;
        types.b_is_signed = !is_shift && bit(49);
        const auto name = [&](uint32_t part, bool is_signed) {
            require(part <= whole);
            named((part < low_half ? 0U
                   : part < whole  ? 1U
                                   : 2U) +
                      (is_signed ? 3U : 0U),
                  {".U8", ".U16", ".U32", ".S8", ".S16", ".S32"});
        };
        if (types.a == whole && types.a_is_signed && (is_shift || types.b_is_signed) &&
            (!types.b_is_register || types.b == whole)) {
            literal(types.b_is_register ? "" : usual_with_immediate);
        } else {
            name(types.a, types.a_is_signed);
            name(types.b, types.b_is_signed);
        }
        return types;
    }
    Part video_part(const Input& operand, uint32_t part, bool is_signed) {
        named(part, {"", ".B1", ".B2", ".B3", "", ".H1", ""});
        if (part < 4) return {operand, 8 * part, 8, is_signed};
        return part < 6 ? Part{operand, 16 * (part - 4), 16, is_signed} : Part{operand, 0, 32, is_signed};
    }
    Part video_a(VideoTypes types, bool negated = false) {
        return video_part(reg(8, {negated}), types.a, types.a_is_signed);
    }
    Part video_b(VideoTypes types, Notation notation, bool negated = false) {
        if (types.b_is_register) return video_part(reg(20, {negated}), types.b, types.b_is_signed);
        const uint32_t value = notation == Notation::signed_ ? signed_bits(20, 16) : bits(20, 16);
        return {immediate(value, notation), 0, 16, types.b_is_signed};
    }
    Part video_b(VideoTypes types) {
        return video_b(types, types.b_is_signed ? Notation::signed_ : Notation::unsigned_);
    }
    Second second_operation() {
        return choice<Second>(51, 3, {".MRG_16H", ".MRG_16L", ".MRG_8B0", ".MRG_8B2", ".ACC", ".MIN", ".MAX", ""});
    }
    // Which of the eight bytes of A and B each of four lanes takes, a hexadecimal digit each.
    uint32_t byte_order(unsigned at, std::initializer_list<uint16_t> orders, uint32_t usual) {
        const uint32_t index = bits(at, 4);
        const uint32_t order = index < orders.size() ? orders.begin()[index] : usual;
        require(index < orders.size());
        if (order != usual) append([&] { return fmt::format(".{:04x}", order); });
        return order;
    }
};

}  // namespace dragoman::maxwell
