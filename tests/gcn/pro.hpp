// Encodes the PS4 Pro's instructions, which no assembler knows.
#pragma once

#include "wave.hpp"

namespace dragoman::test::pro {

// Operand codes.
constexpr uint32_t v(uint32_t number) { return 256 + number; }
inline constexpr uint32_t vcc = 106, zero = 128, minus_one = 193, one_half = 240, inverse_two_pi = 248;

inline std::string words(uint64_t bits) { return fmt::format(".long {:#x}, {:#x};", bits & UINT32_MAX, bits >> 32); }

// By default an instruction computes v8 from v0, v1 and v2. A modifier has a bit for each source.
struct Fields {
    uint64_t to = 8, a = v(0), b = v(1), c = v(2);
    uint64_t abs = 0, neg = 0, neg_hi = 0, op_sel = 0, op_sel_hi = 7, clamp = 0, omod = 0;
    std::optional<uint64_t> carry;
};

inline std::string vop3(uint64_t opcode, const Fields& f = {}) {
    const uint64_t low = f.carry ? *f.carry << 8 | f.clamp << 15 : f.abs << 8 | f.clamp << 11 | f.op_sel << 12;
    return words(0xd0000000 | (opcode & 511) << 17 | (opcode >> 9) << 16 | low | f.to | f.a << 32 | f.b << 41 |
                 f.c << 50 | f.omod << 59 | f.neg << 61);
}

inline std::string vop3p(uint64_t opcode, const Fields& f = {}) {
    return words(0xcc000000 | opcode << 16 | f.clamp << 15 | (f.op_sel_hi >> 2) << 14 | f.op_sel << 11 |
                 (f.neg_hi | f.abs) << 8 | f.to | f.a << 32 | f.b << 41 | f.c << 50 | (f.op_sel_hi & 3) << 59 |
                 f.neg << 61);
}

// The first words of the short forms, without their first source.
constexpr uint32_t vop1(uint32_t opcode) { return 0x7e000000 | 8 << 17 | opcode << 9; }
constexpr uint32_t vop2(uint32_t opcode, uint32_t b = 1) { return opcode << 25 | 8 << 17 | b << 9; }
constexpr uint32_t vopc(uint32_t opcode) { return 0x7c000000 | opcode << 17 | 1 << 9; }

inline std::string plain(uint32_t first) { return fmt::format(".long {:#x};", first | v(0)); }

enum Part : uint64_t { byte0, byte1, byte2, byte3, word0, word1, dword };
enum Rest : uint64_t { pad, extend, preserve };
// These are added to a source's part.
inline constexpr uint64_t sext = 8, negated = 16, absolute = 32, scalar = 128;

struct Parts {
    uint64_t to = dword, rest = pad, a = dword, b = dword, clamp = 0, omod = 0, first_source = 0;
};

inline std::string sdwa(uint32_t first, const Parts& p) {
    return words(first | 249 | p.first_source << 32 | p.to << 40 | p.rest << 43 | p.clamp << 45 | p.omod << 46 |
                 p.a << 48 | p.b << 56);
}

}  // namespace dragoman::test::pro
