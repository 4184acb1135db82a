// What kinds of instruction a program has, so that a pass with nothing to do need not look at each.
#pragma once

#include <algorithm>
#include <span>

#include "ir/inst.hpp"

namespace dragoman::ir {

// It also counts those that are no longer in a block.
class OpSummary {
public:
    // Takes in the instructions that were made since the last time.
    void update(std::span<const Inst> insts) {
        uint32_t types = types_;
        for (const Inst& inst : insts.subspan(counted_)) {
            flags_[static_cast<size_t>(inst.op)] |= 1U << inst.flags % 32;
            types |= 1U << static_cast<unsigned>(inst.type) % 32;
        }
        types_ = types;
        counted_ = insts.size();
    }

    // A bit for each set of flags that the operation comes with, but for flag::guarded.
    uint32_t flag_sets(Op op) const { return flags_[static_cast<size_t>(op)]; }
    bool has(Op op) const { return flag_sets(op) != 0; }
    template <Effect effect>
    bool has() const {
        constexpr auto is_one = [](const OpInfo& row) { return row.effect == effect; };
        constexpr auto first = std::ranges::find_if(op_table, is_one) - op_table.begin();
        constexpr auto end = std::find_if(op_table.rbegin(), op_table.rend(), is_one).base() - op_table.begin();
        for (size_t op = first; op < end; ++op)
            if (flags_[op] != 0 && is_one(op_table[op])) return true;
        return false;
    }
    // As a scalar, or in a vector.
    bool has(Type scalar) const { return types_ & 0x01010101U << static_cast<unsigned>(scalar); }

private:
    std::array<uint32_t, op_table.size()> flags_{};
    uint32_t types_ = 0;
    size_t counted_ = 0;
};

}  // namespace dragoman::ir
