#include "ir/conditions.hpp"

#include "ir/builder.hpp"

namespace dragoman::ir {
namespace {

constexpr unsigned deepest_formula = 32;

}  // namespace

Conditions::Formula Conditions::of(Value boolean, unsigned depth) {
    boolean = program_.resolve(boolean);
    if (program_.is(boolean, Op::Const)) return boolean == yes ? Bdd::always : Bdd::never;
    if (const auto known = formulas_.find(boolean); known != formulas_.end()) return known->second;
    const Formula made = depth < deepest_formula ? translate(boolean, depth + 1) : fresh();
    return formulas_.try_emplace(boolean, made).first->second;
}

// For a select, or a phi that no loop feeds: the formula of whichever operand it takes.
template <class OfOperand>
std::optional<Conditions::Formula> Conditions::of_choice(Value value, unsigned depth, const OfOperand& of_operand) {
    const Inst& inst = program_[value];
    bdd_.spend();
    if (inst.op == Op::Select) {
        const Formula condition = of(inst.args[0], depth);
        const Formula if_true = of_operand(inst.args[1]);
        return bdd_.select(condition, if_true, of_operand(inst.args[2]));
    }
    if (inst.op != Op::Phi || program_.is_loop_header(inst.block)) return {};
    Formula any = Bdd::never;
    Formula covered = Bdd::never;
    for (size_t edge = 0; edge < inst.count; ++edge) {
        const Formula taken = on_edge(program_.blocks[inst.block].predecessors[edge], inst.block);
        // In a loop with several entries, what is known of two edges may not tell them apart.
        if (bdd_.both(covered, taken) != Bdd::never) return {};
        covered = bdd_.either(covered, taken);
        any = bdd_.select(taken, of_operand(program_.operand(value, edge)), any);
    }
    return any;
}

Conditions::Formula Conditions::translate(Value boolean, unsigned depth) {
    const Inst& inst = program_[boolean];
    if (inst.op == Op::Not) return bdd_.negation(of(inst.args[0], depth));
    if (inst.op == Op::And || inst.op == Op::Or || inst.op == Op::Xor) {
        const Formula x = of(inst.args[0], depth);
        const Formula y = of(inst.args[1], depth);
        if (inst.op == Op::Xor) return bdd_.select(x, bdd_.negation(y), y);
        return inst.op == Op::And ? bdd_.both(x, y) : bdd_.either(x, y);
    }
    if (inst.op == Op::ICmp || inst.op == Op::FCmp) return comparison(inst, inst.args[0], depth);
    const auto chosen = of_choice(boolean, depth, [&](Value operand) { return of(operand, depth); });
    return chosen ? *chosen : fresh();
}

Conditions::Formula Conditions::is_below(Value x, bool is_signed, int64_t bound) {
    auto& known = bounds_[{x, is_signed}];
    const auto [own, is_new] = known.try_emplace(bound, Bdd::never);
    if (!is_new) return own->second;
    own->second = fresh();
    const auto require = [&](Formula premise, Formula conclusion) {
        axioms_ = bdd_.both(axioms_, bdd_.select(premise, conclusion, Bdd::always));
    };
    if (own != known.begin()) require(std::prev(own)->second, own->second);
    if (std::next(own) != known.end()) require(own->second, std::next(own)->second);
    return own->second;
}

// Of `x` with the instruction's second operand.
Conditions::Formula Conditions::comparison(const Inst& inst, Value x, unsigned depth) {
    x = program_.resolve(x);
    Value y = program_.resolve(inst.args[1]);
    uint32_t holds = inst.imm;
    const bool is_integer = inst.op == Op::ICmp;
    const bool has_sign = is_integer && holds & is_signed;
    const auto bits = program_.constant(y);
    if (const auto own = program_.constant(x); own && bits)
        if (const auto truth = evaluate(inst, program_[x].type, std::array{*own, *bits}))
            return *truth ? Bdd::always : Bdd::never;
    // Code keeps a condition in a register as one of two numbers.
    const auto of_operand = [&](Value operand) { return comparison(inst, operand, depth + 8); };
    if (const auto chosen = bits && depth < deepest_formula ? of_choice(x, depth, of_operand) : std::nullopt)
        return *chosen;

    std::array<Formula, 3> outcome{};
    if (is_integer && bits && program_[x].type == Type::b32) {
        const int64_t bound = has_sign ? sign_extend(*bits, 32) : static_cast<int64_t>(*bits);
        outcome = {is_below(x, has_sign, bound), is_below(x, has_sign, bound + 1), Bdd::never};
    } else {
        if (y < x) {
            std::swap(x, y);
            holds = with_operands_swapped(holds);
        }
        const auto [known, is_new] = outcomes_.try_emplace({x, y, is_integer ? uint32_t{has_sign} : 2U + inst.flags});
        if (is_new) known->second = {fresh(), fresh(), is_integer ? Bdd::never : fresh()};
        outcome = known->second;
    }
    const auto on = [&](uint32_t relation) { return holds & relation ? Bdd::always : Bdd::never; };
    const Formula ordered = bdd_.select(outcome[0], on(less), bdd_.select(outcome[1], on(equal), on(greater)));
    return bdd_.select(outcome[2], on(unordered), ordered);
}

Conditions::Formula Conditions::on_edge(BlockId from, BlockId to) {
    const Block& block = program_.blocks[from];
    const Formula here = in(from);
    if (!block.is_conditional() || std::ranges::count(block.successors, to) == std::ssize(block.successors))
        return here;
    if (block.exit == Exit::branch) {
        const Formula condition = of(block.condition);
        return bdd_.both(here, block.successors[0] == to ? condition : bdd_.negation(condition));
    }
    const Value selector = program_.resolve(block.condition);
    Formula taken = block.successors[0] == to ? Bdd::always : Bdd::never;
    for (size_t i = 0; i < block.cases.size(); ++i) {
        const Formula is_less = is_below(selector, false, block.cases[i]);
        const Formula is_case =
            bdd_.select(is_less, Bdd::never, is_below(selector, false, int64_t{block.cases[i]} + 1));
        taken = bdd_.select(is_case, block.successors[i + 1] == to ? Bdd::always : Bdd::never, taken);
    }
    return bdd_.both(here, taken);
}

// Blocks are worked out in their order, so that this never recurses through them.
Conditions::Formula Conditions::in(BlockId block) {
    while (in_block_.size() <= program_.dominators.rank(block)) {
        const BlockId next = program_.order[in_block_.size()];
        Formula any = next == 0 ? Bdd::always : Bdd::never;
        if (program_.is_loop_header(next)) {
            any = in(program_.dominators.parent(next));
        } else {
            for (const BlockId source : program_.blocks[next].predecessors)
                any = bdd_.either(any, on_edge(source, next));
        }
        in_block_.push_back(any);
    }
    return in_block_[program_.dominators.rank(block)];
}

}  // namespace dragoman::ir
