// What a value can be, by data flow. Both need a simplified program.
#pragma once

#include <functional>

#include "ir/builder.hpp"

namespace dragoman::ir {

// Finds the marked values that flow into others: through phis, selects, shuffles, and the integer arithmetic that
// leaves a handle or an address what it is.
class Tracer {
public:
    struct Sources {
        std::vector<Value> marked;  // in the order of their making
        bool other = false;         // on some path none does
    };

    Tracer(const Program& program, std::function<bool(const Inst&)> is_marked);
    const Sources& operator()(Value value) const { return sets_[value.id < set_of_.size() ? set_of_[value.id] : 1]; }

private:
    std::vector<Sources> sets_;
    std::vector<uint32_t> set_of_;
};

// All that a value can be in a block, sorted, from constants, constant data, masks, clamps and the comparisons that
// lead there. Nothing if that is more than `limit` values, or cannot be told.
std::optional<std::vector<uint64_t>> possible_values(const Program& program, Value value, BlockId block, size_t limit);

}  // namespace dragoman::ir
