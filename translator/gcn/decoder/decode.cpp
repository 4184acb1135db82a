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

constexpr uint32_t first_vop2 = 256, first_vop3 = 320, first_vop1 = 384;

// By encoding and the opcode's low byte.
constexpr auto names = [] {
    std::array<std::array<Name, 256>, static_cast<size_t>(Encoding::count)> table{};
    for (auto& of_encoding : table) of_encoding.fill(Name::count);
    for (size_t index = 0; index < rows.size(); ++index)
        table[static_cast<size_t>(rows[index].encoding)][rows[index].opcode & 0xff] = static_cast<Name>(index);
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
            case 0x32: in_.size = 4; return set(Encoding::vintrp, get(16, 2), vgpr(18), vgpr(0));
            case 0x34: return wide_vector();
            case 0x36: return set(Encoding::ds, get(18, 8), vgpr(56), vgpr(32), vgpr(40), vgpr(48));
            case 0x37: return set(Encoding::flat, get(18, 7), vgpr(56), vgpr(32), vgpr(40));
            case 0x38: return set(Encoding::mubuf, get(18, 7), vgpr(40), vgpr(32), 4 * get(48, 5), get(56, 8));
            case 0x3a: return set(Encoding::mtbuf, get(16, 3), vgpr(40), vgpr(32), 4 * get(48, 5), get(56, 8));
            case 0x3c: return set(Encoding::mimg, get(18, 7), vgpr(40), vgpr(32), 4 * get(48, 5), 4 * get(53, 5));
            case 0x3e: return set(Encoding::exp, 0, 0, 0);
            default: return false;
        }
    }

    uint32_t get(unsigned first, unsigned count) const { return field(in_.bits, first, count); }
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

    bool short_vector() {
        const uint32_t opcode = get(25, 6);
        if (opcode == 0x3e)
            return set(Encoding::vopc, get(17, 8), operand::vcc, get(0, 9), vgpr(9)) && take_any_literal();
        if (!(opcode == 0x3f ? set(Encoding::vop1, get(9, 8), vgpr(17), get(0, 9))
                             : set(Encoding::vop2, opcode, vgpr(17), get(0, 9), vgpr(9), operand::vcc)))
            return false;
        in_.flag = operand::vcc;
        if (in_.source[0] != operand::literal && !in_.row().is_irregular) return true;
        if (in_.row().shape[0] == 's') in_.result -= operand::v0;
        if (in_.name == Name::v_readlane_b32 || in_.name == Name::v_writelane_b32) in_.source[1] -= operand::v0;
        if (in_.name == Name::v_madak_f32) in_.source[2] = operand::literal;
        if (in_.name == Name::v_madmk_f32) in_.source = {in_.source[0], operand::literal, in_.source[1]};
        return take_any_literal();
    }

    bool wide_vector() {
        const uint32_t opcode = get(17, 9);
        const auto [encoding, first] = opcode < first_vop2   ? std::pair{Encoding::vopc, 0U}
                                       : opcode < first_vop3 ? std::pair{Encoding::vop2, first_vop2}
                                       : opcode < first_vop1 ? std::pair{Encoding::vop3, 0U}
                                                             : std::pair{Encoding::vop1, first_vop1};
        if (!set(encoding, opcode - first, vgpr(0), get(32, 9), get(41, 9), get(50, 9))) return false;
        const OpcodeInfo& row = in_.row();
        for (size_t index = 0; index < 3; ++index)
            if (row.shape[index + 1] == 'l' || (row.shape[index + 1] && in_.source[index] == operand::literal))
                return false;
        if (row.shape[0] == 's' || row.shape[0] == 'm') in_.result -= operand::v0;
        in_.wide = true;
        in_.omod = static_cast<uint8_t>(get(59, 2));
        in_.neg = static_cast<uint8_t>(get(61, 3));
        if (row.action == Action::carry) {
            in_.flag = static_cast<uint16_t>(get(8, 7));
        } else {
            in_.abs = static_cast<uint8_t>(get(8, 3));
            in_.clamp = in_.bit(11);
        }
        return true;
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
        return (gather ? 4 : std::max(1U, static_cast<uint32_t>(std::popcount(fields.dmask)))) + (fields.tfe ? 1 : 0);
    }
    const uint32_t words = words_of(row.shape[0]);
    if (row.encoding != Encoding::mubuf && row.encoding != Encoding::mtbuf) return words;
    return has_comparand(row.action) ? 2 * words : words + BufferFields(in).tfe;
}

}  // namespace dragoman::gcn
