// Bounds on 32-bit integers, from their operations, from the conditions under which they are used, and from loops.
#pragma once

#include <map>

#include "ir/program.hpp"

namespace dragoman::ir {

// It remembers what it has found out about phis, so the program must not change while it lives.
class Ranges {
public:
    explicit Ranges(const Program& program) : program_(program) {}

    // The most that the value can be, read without a sign, in that block and where `guard` is true.
    uint32_t upper_bound(Value value, BlockId block, Value guard);

private:
    class Analysis;

    const Program& program_;
    std::map<Value, std::pair<int64_t, int64_t>> phis_;
};

}  // namespace dragoman::ir
