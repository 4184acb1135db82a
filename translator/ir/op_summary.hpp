// What kinds of instruction a program has, so that a pass with nothing to do need not look at each.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "ir/inst.hpp"

namespace dragoman::ir {

// It also counts those that are no longer in a block.
class OpSummary {
public:
    // Takes in the instructions that were made since the last time.
    void update(std::span<const Inst> insts) {
        for (const Inst& inst : insts.subspan(counted_)) {
            Uses& uses = by_op_[static_cast<size_t>(inst.op)];
            uses.flag_sets |= 1U << inst.flags % 32;
            uses.types |= 1U << static_cast<unsigned>(inst.type) % 32;
        }
        counted_ = insts.size();
    }

    bool has(Op op) const { return by_op_[static_cast<size_t>(op)].types != 0; }
    // Calls `visit(Op, Flags)` for each operation on floats, with each of the roundings and modes that it comes with.
    template <class Visit>
    void each_float(Visit visit) const {
        for (size_t op = 0; op < by_op_.size(); ++op)
            for (uint32_t sets = by_op_[op].flag_sets; sets != 0 && op_table[op].is_float; sets &= sets - 1)
                visit(static_cast<Op>(op), static_cast<Flags>(std::countr_zero(sets)));
    }
    template <Effect effect>
    bool has() const {
        constexpr auto is_one = [](const OpInfo& row) { return row.effect == effect; };
        constexpr auto first = std::ranges::find_if(op_table, is_one) - op_table.begin();
        constexpr auto end = std::find_if(op_table.rbegin(), op_table.rend(), is_one).base() - op_table.begin();
        for (size_t op = first; op < end; ++op)
            if (by_op_[op].types != 0 && is_one(op_table[op])) return true;
        return false;
    }
    // For a result, as a scalar or in a vector.
    bool has(Op op, Type scalar) const { return by_op_[static_cast<size_t>(op)].gives(scalar); }
    bool has(Type scalar) const {
        return std::ranges::any_of(by_op_, [&](const Uses& uses) { return uses.gives(scalar); });
    }

private:
    struct Uses {
        uint32_t flag_sets = 0;  // a bit for each set of the five low flags
        uint32_t types = 0;      // a bit for each

        bool gives(Type scalar) const { return types & 0x01010101U << static_cast<unsigned>(scalar); }
    };

    std::array<Uses, op_table.size()> by_op_{};
    size_t counted_ = 0;
};

}  // namespace dragoman::ir
