#include <bit>

#include "gcn/decoder/isa.hpp"

namespace dragoman::gcn {

constexpr std::array<OpcodeInfo, static_cast<size_t>(Name::count)> rows{{
#define ROW(name, encoding, opcode, shape, family, action) \
    {#name, Encoding::encoding, opcode, {shape}, Family::family, Action::action},
#include "gcn/decoder/instructions.inc"
#undef ROW
}};

namespace {

constexpr uint32_t first_vop2 = 256, first_vop3 = 320, first_vop1 = 384, first_extended = 768, end_extended = 896;

// An opcode's place among the 256 of its encoding. VOP3's own take 64 to 127, and those with the tenth bit the rest.
constexpr uint32_t slot_of(uint32_t opcode) {
    return opcode < first_extended ? opcode & 0xff : 128 + opcode - first_extended;
}

constexpr uint64_t bit_range(unsigned first, unsigned last) { return low_mask(last - first + 1) << first; }

// The bits without a known meaning. The Pro has some of MIMG's for 16-bit addresses and data.
namespace reserved {
constexpr uint64_t ds = bit_range(16, 16);
constexpr uint64_t flat = bit_range(0, 15) | bit_range(25, 25) | bit_range(48, 55);
constexpr uint64_t mubuf = bit_range(17, 17) | bit_range(25, 25) | bit_range(53, 53);
constexpr uint64_t mtbuf = bit_range(53, 53);
constexpr uint64_t mimg = bit_range(0, 7) | bit_range(58, 63);
constexpr uint64_t exp = bit_range(13, 25);
constexpr uint64_t vop3p = bit_range(23, 25);
constexpr uint64_t sdwa = bit_range(54, 54) | bit_range(62, 62);
}  // namespace reserved

// A bit for each source whose letter is one of these.
constexpr uint32_t sources_among(const OpcodeInfo& row, std::string_view letters) {
    uint32_t found = 0;
    for (size_t index = 0; index < 3; ++index)
        if (letters.find(row.shape[index + 1]) != std::string_view::npos) found |= 1U << index;
    return found;
}

// The operands that each modifier may name, in op_sel's order.
struct Modifiable {
    uint8_t present, with_sign, halves;
};

constexpr auto modifiable = [] {
    constexpr uint32_t result = 1U << Instruction::result_bit;
    std::array<Modifiable, rows.size()> table{};
    for (size_t index = 0; index < rows.size(); ++index) {
        const OpcodeInfo& row = rows[index];
        if (row.encoding < Encoding::vop2 || row.encoding > Encoding::vop3p) continue;
        table[index] = {
            .present = static_cast<uint8_t>(result | (row.shape[3]   ? 7
                                                      : row.shape[2] ? 3
                                                      : row.shape[1] ? 1
                                                                     : 0)),
            // On a word of bits, abs and neg act on bit 31 as they do on a float.
            .with_sign = static_cast<uint8_t>(sources_among(row, "bfdhHx")),
            .halves = static_cast<uint8_t>(sources_among(row, "hHuix") | (is_16_bits(row.shape[0]) ? result : 0))};
    }
    return table;
}();

// Whether the result's register is also a source.
constexpr bool accumulates(Name name) {
    return name == Name::v_mac_f32 || name == Name::v_mac_legacy_f32 || name == Name::v_cvt_pkaccum_u8_f32;
}

constexpr bool takes_modifiers(const OpcodeInfo& row) {
    return row.family != Family::lanes && row.family != Family::relative;
}

// By encoding and slot.
constexpr auto names = [] {
    std::array<std::array<Name, 256>, static_cast<size_t>(Encoding::count)> table{};
    for (auto& of_encoding : table) of_encoding.fill(Name::count);
    for (size_t index = 0; index < rows.size(); ++index)
        table[static_cast<size_t>(rows[index].encoding)][slot_of(rows[index].opcode)] = static_cast<Name>(index);
    return table;
}();

class Decoder {
public:
    explicit Decoder(Instruction& in) : in_(in) {}

    bool run() { return in_.bit(31) ? other() : short_vector(); }

private:
    [[gnu::noinline, gnu::flatten]] bool other() {
        const uint32_t top = get(23, 9);
        if (top < 0x180) return scalar(top);
        if (top < 0x190) return scalar_memory();
        in_.size = 8;
        switch (top >> 3) {
            case 0x32: return interpolation();
            case 0x33: return lacks(reserved::vop3p) && packed_vector();
            case 0x34: return wide_vector();
            case 0x36:
                return lacks(reserved::ds) && set(Encoding::ds, get(18, 8), vgpr(56), vgpr(32), vgpr(40), vgpr(48));
            case 0x37: return lacks(reserved::flat) && set(Encoding::flat, get(18, 7), vgpr(56), vgpr(32), vgpr(40));
            case 0x38:
                return lacks(reserved::mubuf) &&
                       set(Encoding::mubuf, get(18, 7), vgpr(40), vgpr(32), 4 * get(48, 5), get(56, 8));
            case 0x3a:
                return lacks(reserved::mtbuf) &&
                       set(Encoding::mtbuf, get(16, 3), vgpr(40), vgpr(32), 4 * get(48, 5), get(56, 8));
            case 0x3c:
                return lacks(reserved::mimg) &&
                       set(Encoding::mimg, get(18, 7), vgpr(40), vgpr(32), 4 * get(48, 5), 4 * get(53, 5));
            case 0x3e: return lacks(reserved::exp) && set(Encoding::exp, 0, 0, 0);
            default: return false;
        }
    }

    uint32_t get(unsigned first, unsigned count) const { return field(in_.bits, first, count); }
    uint8_t modifier(unsigned first, unsigned count) const { return static_cast<uint8_t>(get(first, count)); }
    bool lacks(uint64_t bits) const { return (in_.bits & bits) == 0; }
    uint32_t vgpr(unsigned first) const { return operand::v0 + get(first, 8); }

    bool set(Encoding encoding, uint32_t opcode, uint32_t result, uint32_t a, uint32_t b = 0, uint32_t c = 0) {
        in_.name = names[static_cast<size_t>(encoding)][opcode & 0xff];
        in_.result = static_cast<uint16_t>(result);
        in_.source = {static_cast<uint16_t>(a), static_cast<uint16_t>(b), static_cast<uint16_t>(c)};
        return in_.name != Name::count;
    }

    void take_literal() {
        in_.size = 8;
        in_.literal = get(32, 32);
    }

    bool take_any_literal() {
        const auto takes = [&](size_t index) {
            return in_.source[index] == operand::literal && in_.row().shape[index + 1];
        };
        if (takes(0) || takes(1) || takes(2)) take_literal();
        return true;
    }

    bool scalar(uint32_t top) {
        if (top == 0x17d) return set(Encoding::sop1, get(8, 8), get(16, 7), get(0, 8)) && take_any_literal();
        if (top == 0x17e) return set(Encoding::sopc, get(16, 7), 0, get(0, 8), get(8, 8)) && take_any_literal();
        if (top < 0x160) return set(Encoding::sop2, get(23, 7), get(16, 7), get(0, 8), get(8, 8)) && take_any_literal();
        in_.literal = get(0, 16);
        if (top == 0x17f) return set(Encoding::sopp, get(16, 7), 0, 0);
        if (!set(Encoding::sopk, get(23, 5), get(16, 7), get(16, 7), get(16, 7))) return false;
        if (in_.name == Name::s_setreg_imm32_b32) {
            in_.source[1] = operand::literal;
            take_literal();
        }
        return true;
    }

    bool scalar_memory() {
        in_.literal = get(0, 8);
        const bool immediate = in_.bit(smrd_immediate_bit);
        if (!set(Encoding::smrd, get(22, 5), get(15, 7), 2 * get(9, 6), immediate ? operand::literal : get(0, 8)))
            return false;
        if (!immediate && in_.source[1] == operand::literal && in_.row().family == Family::scalar_load) take_literal();
        return true;
    }

    bool interpolation() {
        constexpr uint32_t parameters = 3;  // P10, P20 and P0
        in_.size = 4;
        return set(Encoding::vintrp, get(16, 2), vgpr(18), vgpr(0)) &&
               (in_.name != Name::v_interp_mov_f32 || get(0, 8) < parameters);
    }

    // Whether the first source of a short vector instruction is no operand, but says what the next word holds.
    bool has_extension() const { return in_.source[0] == operand::sdwa || in_.source[0] == operand::dpp; }

    bool short_vector() {
        const uint32_t opcode = get(25, 6);
        if (opcode == 0x3e)
            return set(Encoding::vopc, get(17, 8), operand::vcc, get(0, 9), vgpr(9)) &&
                   (has_extension() ? extension() : take_any_literal());
        if (!(opcode == 0x3f ? set(Encoding::vop1, get(9, 8), vgpr(17), get(0, 9))
                             : set(Encoding::vop2, opcode, vgpr(17), get(0, 9), vgpr(9), operand::vcc)))
            return false;
        in_.flag = operand::vcc;
        const bool may_have_second_word = in_.source[0] >= operand::sdwa && in_.source[0] <= operand::literal;
        return (!may_have_second_word && !in_.row().is_irregular) || rare_short_vector();
    }

    // Apart, so that the common instructions need few registers to decode.
    [[gnu::noinline, gnu::flatten]] bool rare_short_vector() {
        if (has_extension()) return extension();
        if (in_.row().shape[0] == 's') in_.result -= operand::v0;
        if (in_.name == Name::v_readlane_b32 || in_.name == Name::v_writelane_b32) in_.source[1] -= operand::v0;
        if (in_.name == Name::v_madak_f32) in_.source[2] = operand::literal;
        if (in_.name == Name::v_madmk_f32) in_.source = {in_.source[0], operand::literal, in_.source[1]};
        return take_any_literal();
    }

    // SDWA. Whether the Pro has DPP, and in which generation's form, is not known.
    [[gnu::noinline, gnu::flatten]] bool extension() {
        const OpcodeInfo& row = in_.row();
        if (in_.source[0] != operand::sdwa || !lacks(reserved::sdwa) || row.is_irregular || !takes_modifiers(row) ||
            row.shape[0] == 'd' || sources_among(row, "Bd"))
            return false;
        in_.size = 8;
        in_.wide = in_.sdwa = true;
        // Either source may be scalar.
        in_.source[0] = static_cast<uint16_t>(in_.bit(55) ? get(32, 8) : vgpr(32));
        if (row.shape[2] && in_.bit(63)) in_.source[1] -= operand::v0;
        in_.neg = static_cast<uint8_t>(get(52, 1) | get(60, 1) << 1);
        in_.abs = static_cast<uint8_t>(get(53, 1) | get(61, 1) << 1);
        const SdwaFields fields(in_);
        constexpr uint32_t whole = SdwaFields::Part::whole;
        if (fields.source[0].selector > whole || fields.source[1].selector > whole) return false;
        if (row.encoding == Encoding::vopc) {
            if (in_.bit(47)) in_.result = static_cast<uint16_t>(get(40, 7));
            return check_operands();
        }
        in_.clamp = in_.bit(45);
        in_.omod = modifier(46, 2);
        return (accumulates(in_.name) ? fields.result.selector == whole : fields.result.selector <= whole) &&
               fields.rest <= SdwaFields::preserved && check_operands();
    }

    // Of the forms whose second word has fields, and so no room for a literal.
    bool check_operands() {
        const OpcodeInfo& row = in_.row();
        for (size_t index = 0; index < 3; ++index)
            if (row.shape[index + 1] == 'l' || (row.shape[index + 1] && in_.source[index] == operand::literal))
                return false;
        return (in_.abs | in_.neg | in_.op_sel | in_.op_sel_hi | in_.neg_hi) == 0 || check_modifiers();
    }

    bool check_modifiers() {
        const Modifiable may = modifiable[static_cast<size_t>(in_.name)];
        // Whether a third source's sign would be that of the old result is not known.
        if ((in_.abs | in_.neg) >> 2 && accumulates(in_.name)) return false;
        // Assemblers fill in the modifiers of sources that are not there.
        in_.abs &= may.present;
        in_.neg &= may.present;
        in_.neg_hi &= may.present;
        in_.op_sel &= may.present;
        in_.op_sel_hi &= may.present;
        return ((in_.abs | in_.neg | in_.neg_hi) & ~may.with_sign) == 0 && (in_.op_sel & ~may.halves) == 0;
    }

    bool wide_vector() {
        const uint32_t opcode = get(17, 9) | get(16, 1) << 9;
        const bool is_extended = in_.bit(16);
        if (is_extended && (opcode < first_extended || opcode >= end_extended)) return false;
        const auto [encoding, slot] = opcode < first_vop2   ? std::pair{Encoding::vopc, opcode}
                                      : opcode < first_vop3 ? std::pair{Encoding::vop2, opcode - first_vop2}
                                      : opcode < first_vop1 || is_extended
                                          ? std::pair{Encoding::vop3, slot_of(opcode)}
                                          : std::pair{Encoding::vop1, opcode - first_vop1};
        if (!set(encoding, slot, vgpr(0), get(32, 9), get(41, 9), get(50, 9))) return false;
        const OpcodeInfo& row = in_.row();
        if (row.shape[0] == 's' || row.shape[0] == 'm') in_.result -= operand::v0;
        in_.wide = true;
        in_.omod = modifier(59, 2);
        in_.neg = modifier(61, 3);
        if (row.action == Action::carry) {
            in_.flag = static_cast<uint16_t>(get(8, 7));
            in_.clamp = in_.bit(15);
        } else {
            in_.abs = modifier(8, 3);
            in_.clamp = in_.bit(11);
            in_.op_sel = modifier(12, 4);
        }
        if (!takes_modifiers(row) && in_.is_modified()) return false;
        return check_operands();
    }

    [[gnu::noinline, gnu::flatten]] bool packed_vector() {
        if (!set(Encoding::vop3p, get(16, 7), vgpr(0), get(32, 9), get(41, 9), get(50, 9))) return false;
        in_.wide = true;
        in_.op_sel = modifier(11, 3);
        in_.op_sel_hi = static_cast<uint8_t>(get(59, 2) | get(14, 1) << 2);
        in_.neg = modifier(61, 3);
        in_.clamp = in_.bit(15);
        // The mixed multiply-adds have one result, and take neg_hi's bits for abs.
        (in_.row().family == Family::packed ? in_.neg_hi : in_.abs) = modifier(8, 3);
        if (in_.name == Name::v_mad_mixhi_f16) in_.op_sel |= 1U << Instruction::result_bit;
        return check_operands();
    }

    Instruction& in_;
};

}  // namespace

[[gnu::flatten]] bool decode(Bytes code, uint32_t offset, Instruction& in) {
    if (offset % 4 != 0 || uint64_t{offset} + 4 > code.size()) return false;
    in.offset = offset;
    in.size = 4;
    const size_t left = code.size() - offset;
    if (left >= 8)
        std::memcpy(&in.bits, &code[offset], 8);
    else
        std::memcpy(&in.bits, &code[offset], 4);
    return Decoder(in).run() && in.size <= left;
}

std::optional<Instruction> decode(Bytes code, uint32_t offset) {
    Instruction in{};
    return decode(code, offset, in) ? std::optional(in) : std::nullopt;
}

SampleForm::SampleForm(uint32_t opcode) {
    const bool coarse = opcode >= 104;
    const uint32_t kind = coarse ? 2 + opcode % 2 : opcode % 8;
    gather = opcode >= 64 && opcode < 96;
    offsets = (opcode & (coarse ? 4 : 16)) != 0;
    compare = (opcode & (coarse ? 2 : 8)) != 0;
    gradients = kind == 2 || kind == 3;
    level = kind == 4;
    bias = kind == 5 || kind == 6;
    level_zero = kind == 7;
    clamp = kind == 1 || kind == 3 || kind == 6;
}

uint32_t data_words(const Instruction& in) {
    const OpcodeInfo& row = in.row();
    if (row.encoding == Encoding::mimg) {
        const ImageFields fields(in);
        const bool gather = row.family == Family::sample && SampleForm(row.opcode).gather;
        return (gather ? 4 : std::max(1U, static_cast<uint32_t>(std::popcount(fields.dmask)))) +
               (fields.tfe || fields.lwe ? 1 : 0);
    }
    const uint32_t words = words_of(row.shape[0]);
    if (row.encoding != Encoding::mubuf && row.encoding != Encoding::mtbuf) return words;
    return has_comparand(row.action) ? 2 * words : words + BufferFields(in).tfe;
}

}  // namespace dragoman::gcn
