#include "ir/ranges.hpp"

#include <algorithm>

namespace dragoman::ir {

// The value is one of these integers, modulo 2^32. So an interval can stand for signed or for unsigned numbers.
struct Interval {
    int64_t least = 0;
    int64_t most = UINT32_MAX;

    bool lies_within(Interval other) const { return least >= other.least && most <= other.most; }
    Interval as(Interval reading) const { return lies_within(reading) ? *this : reading; }
    Interval hull(Interval other) const { return {std::min(least, other.least), std::max(most, other.most)}; }
};
constexpr Interval any_unsigned{0, UINT32_MAX};
constexpr Interval any_signed{INT32_MIN, INT32_MAX};

// A comparison of a value with another that is known to hold.
struct Fact {
    Value value;
    uint32_t relation;
    Value bound;
};

// For one question.
class Ranges::Analysis {
public:
    explicit Analysis(Ranges& owner) : program(owner.program_), known_phis(owner.phis_) {}

    // Takes in a condition, with the terms of a conjunction.
    void learn(Value condition, bool truth, unsigned depth = 0) {
        const Inst& test = program[program.resolve(condition)];
        if (depth > 8) return;
        if (test.op == Op::Not) return learn(test.args[0], !truth, depth + 1);
        if (test.op == (truth ? Op::And : Op::Or))
            for (size_t i = 0; i < 2; ++i) learn(test.args[i], truth, depth + 1);
        if (test.op != Op::ICmp || program[test.args[0]].type != Type::b32) return;
        const uint32_t relation = truth ? test.imm : test.imm ^ (less | equal | greater);
        const Value left = program.resolve(test.args[0]);
        const Value right = program.resolve(test.args[1]);
        facts.push_back({left, relation, right});
        facts.push_back({right, with_operands_swapped(relation), left});
    }

    void learn_edge(BlockId from, BlockId to) {
        const Block& source = program.blocks[from];
        if (source.exit == Exit::branch && source.successors[0] != source.successors[1])
            learn(source.condition, source.successors[0] == to);
    }

    void learn_branches_above(BlockId block) {
        for (unsigned steps = 0; block != 0 && steps < 32; block = program.dominators.parent(block), ++steps)
            if (const auto& sources = program.blocks[block].predecessors; sources.size() == 1)
                learn_edge(sources[0], block);
    }

    Interval of(Value value) {
        value = program.resolve(value);
        const Inst& inst = program[value];
        if (inst.op == Op::Const || inst.op == Op::Undef) {
            const int64_t number = sign_extend(inst.constant(), 32);
            return {number, number};
        }
        if (budget == 0 || inst.type != Type::b32) return {0, inst.nonzero_bits};
        --budget;
        Interval result = by_operation(value, inst);
        if (result.most - result.least > UINT32_MAX || !result.lies_within({-(1LL << 33), 1LL << 33}))
            result = any_unsigned;
        if (inst.nonzero_bits <= INT32_MAX)
            result = {result.as(any_unsigned).least,
                      std::min<int64_t>(result.as(any_unsigned).most, inst.nonzero_bits)};
        if (std::ranges::count(std::span(facts).subspan(first_fact), value, &Fact::value) == 0) return result;
        // A signed fact may make the value positive, and an unsigned one then applies to that.
        for (const uint32_t reading : {uint32_t{is_signed}, 0U})
            for (size_t i = first_fact; i < facts.size(); ++i)
                if (facts[i].value == value && (facts[i].relation & is_signed) == reading) result = narrowed(result, i);
        return result;
    }

private:
    Interval narrowed(Interval range, size_t index) {
        // The bound's own facts may speak of this value again.
        const Fact fact = std::exchange(facts[index], {});
        const Interval reading = fact.relation & is_signed ? any_signed : any_unsigned;
        const Interval bound = of(fact.bound).as(reading);
        facts[index] = fact;
        const uint32_t holds = fact.relation & (less | equal | greater);
        if (holds == (less | greater)) {
            if (bound.least == bound.most && range.most == bound.most) --range.most;
            return range;
        }
        const int64_t strictly = holds & equal ? 0 : 1;
        Interval result = range.as(reading);
        if (!(holds & greater)) result.most = std::min(result.most, bound.most - strictly);
        if (!(holds & less)) result.least = std::max(result.least, bound.least + strictly);
        const bool is_better = result.least <= result.most && result.most - result.least <= range.most - range.least;
        return is_better ? result : range;
    }

    // As unsigned numbers.
    bool is_at_least(Value x, Value y) const {
        return std::ranges::any_of(std::span(facts).subspan(first_fact), [&](const Fact& fact) {
            return fact.value == program.resolve(x) && fact.bound == program.resolve(y) &&
                   !(fact.relation & (less | is_signed));
        });
    }

    Interval under(Value condition, bool truth, Value value) {
        const size_t count = facts.size();
        learn(condition, truth);
        const Interval result = of(value);
        facts.resize(count);
        return result;
    }

    Interval by_operation(Value value, const Inst& inst) {
        const auto operand = [&](size_t index, Interval reading) { return of(inst.args[index]).as(reading); };
        // A constant factor, divisor or shift; 0 for any other.
        const uint64_t count = program.constant(program.resolve(inst.args[1])).value_or(0);
        switch (inst.op) {
            case Op::Phi: return of_phi(value);
            case Op::LoadInput:
                if (program.stage != Stage::tess_control || program.varyings[inst.imm].builtin != Builtin::InvocationId)
                    break;
                return {0, int64_t{std::max(program.modes.output_vertices, 1U)} - 1};
            case Op::Select: {
                const Interval if_true = under(inst.args[0], true, inst.args[1]);
                return if_true.hull(under(inst.args[0], false, inst.args[2]));
            }
            case Op::IAdd:
            case Op::ISub: {
                const Interval x = of(inst.args[0]);
                const Interval y = of(inst.args[1]);
                if (inst.op == Op::IAdd) return {x.least + y.least, x.most + y.most};
                if (is_at_least(inst.args[0], inst.args[1])) return {0, x.as(any_unsigned).most};
                return {x.least - y.most, x.most - y.least};
            }
            case Op::IMul:
            case Op::Shl: {
                if (count == 0 || count >= (inst.op == Op::Shl ? 30U : 1U << 29)) break;
                const auto factor = static_cast<int64_t>(inst.op == Op::Shl ? uint64_t{1} << count : count);
                const Interval x = of(inst.args[0]);
                return {x.least * factor, x.most * factor};
            }
            case Op::Shr:
            case Op::UDiv: {
                if (count == 0 || (inst.op == Op::Shr && count >= 32)) break;
                const auto divisor = static_cast<int64_t>(inst.op == Op::Shr ? uint64_t{1} << count : count);
                const Interval x = operand(0, any_unsigned);
                return {x.least / divisor, x.most / divisor};
            }
            case Op::URem:
                if (count == 0) break;
                return {0, static_cast<int64_t>(count) - 1};
            case Op::And: {
                const Interval x = operand(0, any_unsigned);
                return {0, std::min(x.most, operand(1, any_unsigned).most)};
            }
            case Op::Or: {
                const Interval x = operand(0, any_unsigned);
                return {0, std::min<int64_t>(x.most + operand(1, any_unsigned).most, UINT32_MAX)};
            }
            case Op::UMin:
            case Op::UMax:
            case Op::SMin:
            case Op::SMax: {
                const Interval reading = inst.op == Op::UMin || inst.op == Op::UMax ? any_unsigned : any_signed;
                const Interval x = operand(0, reading);
                const Interval y = operand(1, reading);
                if (inst.op == Op::UMin || inst.op == Op::SMin)
                    return {std::min(x.least, y.least), std::min(x.most, y.most)};
                return {std::max(x.least, y.least), std::max(x.most, y.most)};
            }
            default: break;
        }
        return any_unsigned;
    }

    Interval of_phi(Value phi) {
        if (const auto open = std::ranges::find(guesses, phi, &Guess::phi); open != guesses.end()) return open->range;
        if (const auto known = known_phis.find(phi); known != known_phis.end())
            return {known->second.first, known->second.second};
        if (!guesses.empty()) return by_induction(phi);
        // It will serve other questions too, so it gets a budget of its own.
        const unsigned outer = std::exchange(budget, full_budget);
        const Interval result = by_induction(phi);
        budget = outer;
        known_phis[phi] = {result.least, result.most};
        return result;
    }

    // If every operand lies within a guess as long as the phi itself does, then it always does.
    Interval by_induction(Value phi) {
        for (const int64_t most : {int64_t{1} << 28, last_before_exit(phi)}) {
            if (most <= 0) break;
            guesses.push_back({phi, {0, most}});
            const Interval result = of_operands(phi);
            guesses.pop_back();
            if (result.lies_within({0, most})) return result;
        }
        return any_unsigned;
    }

    // Of a counter that runs until it equals a constant.
    int64_t last_before_exit(Value phi) const {
        for (const BlockId source : program.blocks[program[phi].block].predecessors) {
            if (program.blocks[source].exit != Exit::branch) continue;
            const Inst& test = program[program.resolve(program.blocks[source].condition)];
            if (test.op != Op::ICmp) continue;
            if (const auto end = program.constant(program.resolve(test.args[1])))
                return static_cast<int64_t>(*end & INT32_MAX) - 1;
        }
        return 0;
    }

    // What is known here need not hold for the values of the round before.
    Interval of_operands(Value phi) {
        const BlockId block = program[phi].block;
        const auto args = program.operands(program[phi]);
        const size_t outer = std::exchange(first_fact, facts.size());
        Interval result{INT64_MAX, INT64_MIN};
        for (size_t i = 0; i < args.size() && (i == 0 || result.lies_within(any_signed)); ++i) {
            const BlockId source = program.blocks[block].predecessors[i];
            learn_edge(source, block);
            learn_branches_above(source);
            result = result.hull(of(args[i]));
            facts.resize(first_fact);
        }
        first_fact = outer;
        return result;
    }

    struct Guess {
        Value phi;
        Interval range;
    };

    static constexpr unsigned full_budget = 96;

    const Program& program;
    decltype(phis_)& known_phis;
    PodVector<Fact> facts;
    size_t first_fact = 0;  // those before it do not hold where the analysis has gone
    PodVector<Guess> guesses;
    unsigned budget = full_budget;  // of instructions to look at, which also bounds the recursion
};

uint32_t Ranges::upper_bound(Value value, BlockId block, Value guard) {
    Analysis analysis(*this);
    analysis.learn(guard, true);
    analysis.learn_branches_above(block);
    return static_cast<uint32_t>(analysis.of(value).as(any_unsigned).most);
}

}  // namespace dragoman::ir
