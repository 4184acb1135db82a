// A program's booleans as formulas, to tell which of them can hold together.
#pragma once

#include <map>

#include "ir/bdd.hpp"
#include "ir/program.hpp"

namespace dragoman::ir {

// Every member may throw Bdd::TooLarge. Within a loop, all speak of one and the same iteration.
class Conditions {
public:
    using Formula = Bdd::Node;

    explicit Conditions(const Program& program) : program_(program) {}

    Formula of(Value boolean, unsigned depth = 0);
    // What holds whenever control is in the block, or goes from one to another.
    Formula in(BlockId block);
    Formula on_edge(BlockId from, BlockId to);

    Formula both(Formula x, Formula y) { return bdd_.both(x, y); }
    Formula negation(Formula x) { return bdd_.negation(x); }
    bool may_hold(Formula x) { return bdd_.both(x, axioms_) != Bdd::never; }

private:
    Formula fresh() { return bdd_.variable(++variables_); }
    Formula translate(Value boolean, unsigned depth);
    template <class OfOperand>
    std::optional<Formula> of_choice(Value value, unsigned depth, const OfOperand& of_operand);
    Formula comparison(const Inst& inst, Value x, unsigned depth);
    Formula is_below(Value x, bool is_signed, int64_t bound);

    const Program& program_;
    Bdd bdd_;
    uint32_t variables_ = 0;
    Formula axioms_ = Bdd::always;  // such as that x < 3 implies x < 5
    std::map<Value, Formula> formulas_;
    std::vector<Formula> in_block_;  // by rank
    // How two values compare: less, equal, unordered. By the two, and the kind of comparison.
    std::map<std::tuple<Value, Value, uint32_t>, std::array<Formula, 3>> outcomes_;
    std::map<std::pair<Value, bool>, std::map<int64_t, Formula>> bounds_;
};

}  // namespace dragoman::ir
