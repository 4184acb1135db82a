// A guess at the registers that each block writes, which spares loops the phis of all others. The builder checks it, so
// an instruction that is wrong here costs a second lifting, and no wrong result.
#include <algorithm>

#include "maxwell/flow.hpp"

namespace dragoman::maxwell {
namespace {

using enum Opcode;

constexpr uint8_t varies = 9;

// By Opcode: how many it writes, from the one in its first byte on.
constexpr auto usual_counts = [] {
    std::array<uint8_t, 256> counts{};
    counts.fill(1);
    const auto set = [&](uint8_t count, std::initializer_list<Opcode> opcodes) {
        for (const Opcode opcode : opcodes) counts[static_cast<size_t>(opcode)] = count;
    };
    for (auto opcode = static_cast<size_t>(BAR); opcode <= static_cast<size_t>(EXIT); ++opcode) counts[opcode] = 0;
    set(0, {FCHK, HSETP2, HSETP2_c, HSETP2_i, ISETP, FSETP,  DSETP, PSETP, CSETP, R2P, VSETP,
            STL,  STS,    STG,      ST,       RED,   MEMBAR, CCTL,  SUST,  SURED, AST, KIL});
    set(1, {B2R});
    set(2, {DADD, DMUL, DFMA, DMNMX, ATOM, ATOM_cas, ATOM_p, ATOM_cas_p, ATOMS, ATOMS_cas, SUATOM, SUATOM_b, SUATOM_cas,
            SUATOM_cas_b});
    set(4, {SULD});
    set(varies, {F2F,   F2I,  I2F,    LDC, LDL,   LDS,  LDG,    LDG_p, LD,    ALD,  TEX,  TEX_b, TLD,
                 TLD_b, TLD4, TLD4_b, TXD, TXD_b, TMML, TMML_b, TXQ,   TXQ_b, TEXS, TLDS, TLD4S});
    return counts;
}();

void add_run(ir::Variables::Set& set, uint32_t first, uint32_t count) {
    for (uint32_t number = first; number < std::min(first + count, rz); ++number) set[number] = true;
}

uint32_t count_of(const Instruction& at, ir::Variables::Set& set) {
    const auto words = [](uint32_t size) { return size <= 4 ? 1U : size == 5 ? 2U : 4U; };
    switch (at.opcode) {
        case F2F:
        case F2I:
        case I2F: return at.bits(8, 2) == 3 ? 2 : 1;
        case LDC:
        case LDL:
        case LDS:
        case LDG:
        case LDG_p: return words(at.bits(48, 3));
        case LD: return words(at.bits(53, 3));
        case ALD: return at.bits(47, 2) + 1;
        case TEXS:
        case TLDS:
        case TLD4S:
            add_run(set, at.bits(28, 8), at.opcode == TLD4S || at.bits(50, 3) == 4 ? 2 : 1);
            return at.bits(28, 8) == rz && at.opcode != TLD4S && at.bits(50, 3) < 4 ? 1 : 2;
        default: return static_cast<uint32_t>(std::popcount(at.bits(31, 4)));
    }
}

}  // namespace

PodVector<ir::Variables::Set> forecast_writes(const Flow& flow) {
    PodVector<ir::Variables::Set> sets(flow.blocks.size(), {});
    for (size_t id = 0; id < sets.size(); ++id)
        for (const Instruction& at : flow.code_of(flow.blocks[id])) {
            const uint32_t count = usual_counts[static_cast<size_t>(at.opcode)];
            if (count == 1) {
                sets[id][at.bits(0, 8)] = true;
            } else if (count != 0) {
                add_run(sets[id], at.bits(0, 8), count == varies ? count_of(at, sets[id]) : count);
            }
        }
    return sets;
}

}  // namespace dragoman::maxwell
