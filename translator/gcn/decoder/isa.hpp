// The GFX7 instruction set with the PS4 Pro's additions: its table, and instructions decoded from it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "base/bytes.hpp"

namespace dragoman::gcn {

// clang-format off
enum class Encoding : uint8_t {
    sop2, sopk, sop1, sopc, sopp, smrd, vop2, vop1, vopc, vop3, vop3p, vintrp, ds, mubuf, mtbuf, mimg, flat, exp,
    count
};

enum class Family : uint8_t {
    scalar, scalar_compare, mask, flow, system, scalar_load, hint, refused, relative, lanes, integer, floating, convert,
    pro_integer, packed,
    division, cube, compare, interpolate, export_, lds, lds_pair, lds_pair64, buffer, formatted, flat, image, sample
};

enum class Action : uint8_t {
    none, carry,  // carry: writes a mask beside its result
    traps, gds,  // why it is refused
    andn2, orn2, nand, nor, xnor,
    load, load_signed, store,
    // From here on, atomic in memory.
    swap, cmpswap, add, sub, smin, umin, smax, umax, and_, or_, xor_, rsub, inc, dec, fcmpswap, fmin, fmax, mskor, wrap,
    condxchg
};
// clang-format on

enum class Name : uint16_t {
#define ROW(name, ...) name,
#include "gcn/decoder/instructions.inc"
#undef ROW
    count
};

// The registers that a letter of a shape takes.
constexpr uint32_t words_of(char letter) {
    switch (letter) {
        case 0:
        case '-': return 0;
        case 'B':
        case 'd':
        case 'm': return 2;
        case 'T': return 3;
        case 'Q': return 4;
        case 'O': return 8;
        case 'X': return 16;
        default: return 1;
    }
}

// Of the letters of a shape.
constexpr bool is_short_integer(char letter) { return letter == 'u' || letter == 'i'; }
constexpr bool is_16_bits(char letter) { return letter == 'h' || letter == 'H' || is_short_integer(letter); }

struct OpcodeInfo {
    const char* text;
    Encoding encoding;
    uint16_t opcode;
    std::array<char, 5> shape;
    Family family;
    Action action;
    // In a short encoding, some operand of a vector instruction is not where the fields say.
    bool is_irregular =
        std::string_view(shape.data()).find_first_of("sl") != std::string_view::npos || family == Family::lanes;
    // Of the vector ALU, and regular.
    bool is_arithmetic = encoding >= Encoding::vop2 && encoding <= Encoding::vintrp && !is_irregular;
    uint8_t result_words = static_cast<uint8_t>(words_of(shape[0]));
    bool is_vector = encoding >= Encoding::vop2;  // it runs under EXEC
    // No operand is a double or has 16 bits.
    bool has_only_words = std::string_view(shape.data()).find_first_of("hHuixdk") == std::string_view::npos;
};

extern const std::array<OpcodeInfo, static_cast<size_t>(Name::count)> rows;

constexpr uint8_t bytes_of(char letter) {
    return static_cast<uint8_t>(letter == '1' ? 1 : letter == '2' ? 2 : 4 * words_of(letter));
}

// Of an instruction on memory.
constexpr bool writes_memory(Action action) { return action >= Action::store; }
constexpr bool is_atomic(Action action) { return action >= Action::swap; }

constexpr bool has_comparand(Action action) {
    return action == Action::cmpswap || action == Action::fcmpswap || action == Action::mskor || action == Action::wrap;
}

// Operand codes. SGPRs are their own numbers.
namespace operand {
inline constexpr uint16_t sgprs = 104, vcc = 106, trap_base = 108, m0 = 124, exec = 126, zero = 128,
                          last_positive = 192, last_negative = 208, one_half = 240, inverse_two_pi = 248, sdwa = 249,
                          dpp = 250, vccz = 251, execz = 252, scc = 253, lds_direct = 254, literal = 255, v0 = 256,
                          end = 512;
constexpr bool is_scalar_register(uint32_t code) { return code < trap_base || code == m0 || code / 2 == exec / 2; }
constexpr bool is_inline_float(uint32_t code) { return code >= one_half && code <= inverse_two_pi; }
}  // namespace operand

struct Instruction {
    uint64_t bits;
    uint32_t offset;
    uint32_t literal;  // or the 16-bit immediate
    Name name;
    uint16_t result;    // operand codes; a memory instruction's data
    uint16_t flag = 0;  // where a carry goes
    // Of a memory instruction: the address, then the descriptor and the offset or sampler, or LDS's two data.
    std::array<uint16_t, 3> source;
    uint8_t size;
    bool wide;  // of the vector ALU, with a second word of fields: VOP3, VOP3P or SDWA
    uint8_t abs, neg, omod;
    bool clamp;
    // A bit for each operand of 16 bits that lies in its register's high half: the three sources, then the result.
    uint8_t op_sel;
    bool sdwa;
    uint8_t op_sel_hi, neg_hi;  // VOP3P: op_sel and neg for the result's high half

    static constexpr unsigned result_bit = 3;  // of op_sel

    const OpcodeInfo& row() const { return rows[static_cast<size_t>(name)]; }
    bool is_modified() const { return (abs | neg | omod | uint8_t{clamp} | op_sel | uint8_t{sdwa}) != 0; }
    uint32_t next() const { return offset + size; }
    uint32_t target() const { return next() + static_cast<uint32_t>(sign_extend(bits, 16) * 4); }
    bool bit(unsigned index) const { return (bits >> index & 1) != 0; }
};

// Sub-dword addressing: which byte or half of its register each operand of a VOP1, VOP2 or VOPC instruction is.
struct SdwaFields {
    struct Part {
        static constexpr uint32_t first_half = 4, whole = 6;  // the selectors before them are the bytes
        uint32_t selector;
        uint32_t count() const { return selector < first_half ? 8 : selector < whole ? 16 : 32; }
        uint32_t first() const { return selector < whole ? selector % 4 * count() : 0; }
    };
    // What becomes of the bits of the result's register outside its part.
    enum Rest : uint32_t { zeros, sign_extended, preserved };

    explicit SdwaFields(const Instruction& in)
        : result{field(in.bits, 40, 3)},
          rest(field(in.bits, 43, 2)),
          source{Part{field(in.bits, 48, 3)}, Part{field(in.bits, 56, 3)}},
          is_signed{in.bit(51), in.bit(59)} {}
    Part result;
    uint32_t rest;
    std::array<Part, 2> source;
    std::array<bool, 2> is_signed;
};

// The modifiers of the memory encodings.
struct BufferFields {
    explicit BufferFields(const Instruction& in)
        : offset(field(in.bits, 0, 12)),
          data_format(field(in.bits, 19, 4)),
          number_format(field(in.bits, 23, 3)),
          offen(in.bit(12)),
          idxen(in.bit(13)),
          glc(in.bit(14)),
          addr64(in.bit(15)),
          lds(in.row().encoding == Encoding::mubuf && in.bit(16)),
          slc(in.bit(54)),
          tfe(in.bit(55)) {}
    uint32_t offset, data_format, number_format;
    bool offen, idxen, glc, addr64, lds, slc, tfe;
};

struct ImageFields {
    explicit ImageFields(const Instruction& in)
        : dmask(field(in.bits, 8, 4)),
          unorm(in.bit(12)),
          glc(in.bit(13)),
          da(in.bit(14)),
          r128(in.bit(15)),
          tfe(in.bit(16)),
          lwe(in.bit(17)),
          slc(in.bit(25)) {}
    uint32_t dmask;
    bool unorm, glc, da, r128, tfe, lwe, slc;
};

// What the opcode of a sample or a gather says.
struct SampleForm {
    explicit SampleForm(uint32_t opcode);
    bool takes_derivatives() const { return !gradients && !level && !level_zero; }
    bool gather, offsets, bias, compare, gradients, level, level_zero, clamp;
};

struct ExportFields {
    static constexpr uint32_t depth = 8, null = 9, position = 12, parameter = 32;
    explicit ExportFields(const Instruction& in)
        : enabled(field(in.bits, 0, 4)),
          target(field(in.bits, 4, 6)),
          compressed(in.bit(10)),
          done(in.bit(11)),
          valid_mask(in.bit(12)),
          bits(in.bits) {}
    // Compressed, two channels share a register, and either of their bits enables both.
    bool has(uint32_t channel) const { return field(enabled, compressed ? channel & 2 : channel, compressed ? 2 : 1); }
    uint32_t source(uint32_t channel) const {
        return operand::v0 + field(bits, 32 + 8 * (compressed ? channel / 2 : channel), 8);
    }
    uint32_t enabled, target;
    bool compressed, done, valid_mask;
    uint64_t bits;
};

// The bits that s_getreg_b32 and s_setreg_b32 name.
struct HardwareRegister {
    static constexpr uint32_t mode = 1, vskip_bit = 28;
    explicit HardwareRegister(const Instruction& in)
        : number(field(in.bits, 0, 6)),
          first(field(in.bits, 6, 5)),
          count(std::min(field(in.bits, 11, 5) + 1, 32 - first)) {}
    bool holds_vskip() const { return vskip_bit - first < count; }
    uint32_t number, first, count;
};

inline constexpr unsigned smrd_immediate_bit = 8, ds_gds_bit = 17, flat_glc_bit = 16, flat_slc_bit = 17;

// Nothing if the bytes there are no instruction, set a bit whose meaning is not known, or end within it.
std::optional<Instruction> decode(Bytes code, uint32_t offset);
// The same into an instruction that is all zeros.
bool decode(Bytes code, uint32_t offset, Instruction& in);

// How many registers a memory instruction's `result` names.
uint32_t data_words(const Instruction& in);
// How many registers from `result` on the instruction may write.
inline uint32_t result_words(const Instruction& in) {
    const OpcodeInfo& row = in.row();
    if (row.action == Action::store || row.encoding == Encoding::exp) return 0;
    return row.encoding < Encoding::mubuf ? row.result_words : data_words(in);
}
// Of an instruction of the family `mask`.
constexpr bool saves_exec(const OpcodeInfo& row) {
    return row.encoding == Encoding::sop1 && row.action != Action::none;
}
constexpr bool writes_relative(Name name) {
    return name != Name::s_movrels_b32 && name != Name::s_movrels_b64 && name != Name::v_movrels_b32;
}
// Of a branch.
constexpr bool is_indirect(Name name) {
    return name == Name::s_setpc_b64 || name == Name::s_swappc_b64 || name == Name::s_cbranch_g_fork;
}
constexpr bool is_conditional(Name name) {
    return (name >= Name::s_cbranch_scc0 && name <= Name::s_cbranch_execnz) || name == Name::s_cbranch_i_fork;
}
constexpr bool falls_through(Name name) {
    return name != Name::s_endpgm && name != Name::s_branch && name != Name::s_setpc_b64 && name != Name::s_swappc_b64;
}
// Of a compare.
constexpr bool writes_exec(const OpcodeInfo& row) { return (row.opcode & 0x10) != 0; }

// In LLVM's syntax.
std::string to_text(const Instruction& in);

}  // namespace dragoman::gcn
