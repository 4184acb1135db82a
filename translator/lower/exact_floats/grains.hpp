// Where denormals cannot occur.
//
// A float has the grain g if it is a whole multiple of 2^g, infinite or a NaN. A sum has the least grain of its terms,
// a product the sum of its factors', and rounding makes none finer. So whatever is computed from integers, halves and
// ordinary constants has a known grain, and with one of at least the least normal exponent it is no denormal.
#pragma once

#include <algorithm>
#include <vector>

#include "lower/exact_floats/format.hpp"

namespace dragoman::floats {

class Grains {
public:
    static constexpr int unknown = -20000;
    static constexpr int flushed = -10000;  // no denormal, and nothing else is known

    explicit Grains(const ir::Program& source) : program_(source), grains_(source.insts.size(), unknown) {}

    int operator[](Value value) const;
    bool is_normal(Value value) const;
    // The float under any FNeg and FAbs, which has the same grain.
    Value without_sign(Value value) const;

    // Works out an instruction's grain from its operands'. It is taken to flush if its flags say so.
    void update(Value value);
    void set(Value value, int grain);
    // For a value that is about to take another's place.
    void hand_on(Value old, Value successor) { set(successor, std::max((*this)[old], (*this)[successor])); }

    // Whether keeping denormals and flushing them can give different results.
    bool meets_denormals(const ir::Inst& inst) const;

private:
    int of_result(const ir::Inst& inst) const;

    const ir::Program& program_;
    std::vector<int16_t> grains_;  // by value
};

}  // namespace dragoman::floats
