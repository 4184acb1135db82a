#include "ir/bdd.hpp"

#include <algorithm>

namespace dragoman::ir {

void Bdd::spend(uint32_t steps) {
    if (steps >= steps_left_) throw TooLarge{};
    steps_left_ -= steps;
}

Bdd::Node Bdd::make(Decision decision) {
    constexpr int deepest = 128;
    if (decision.if_false == decision.if_true) return decision.if_true;
    // Before the node gets a number, since a caller may go on with the diagram after TooLarge.
    const int depth = std::max(depths_[decision.if_false], depths_[decision.if_true]) + 1;
    if (depth > deepest) throw TooLarge{};
    const auto [at, is_new] =
        unique_.try_emplace({decision.variable, decision.if_false, decision.if_true}, static_cast<Node>(nodes_.size()));
    if (is_new) {
        nodes_.push_back(decision);
        depths_.push_back(static_cast<uint16_t>(depth));
    }
    return at->second;
}

Bdd::Node Bdd::select(Node condition, Node if_true, Node if_false) {
    spend();
    if (condition == always || if_true == if_false) return if_true;
    if (condition == never) return if_false;
    const std::array key{condition, if_true, if_false};
    if (const auto known = selections_.find(key); known != selections_.end()) return known->second;
    const uint32_t top = std::max({nodes_[condition].variable, nodes_[if_true].variable, nodes_[if_false].variable});
    const auto side = [&](Node Decision::* which) {
        const auto of = [&](Node x) { return nodes_[x].variable == top ? nodes_[x].*which : x; };
        return select(of(condition), of(if_true), of(if_false));
    };
    const Node made = make({top, side(&Decision::if_false), side(&Decision::if_true)});
    return selections_[key] = made;
}

Bdd::Node Bdd::exists(uint32_t number, Node x) {
    const Node if_false = substitute(x, {{number, never}});
    return either(if_false, substitute(x, {{number, always}}));
}

Bdd::Node Bdd::substitute(Node x, const std::map<uint32_t, Node>& functions) {
    std::map<Node, Node> done;
    return substitute(x, functions, done);
}

Bdd::Node Bdd::substitute(Node x, const std::map<uint32_t, Node>& functions, std::map<Node, Node>& done) {
    spend();
    const Decision decision = nodes_[x];
    if (functions.empty() || decision.variable < functions.begin()->first) return x;
    if (const auto known = done.find(x); known != done.end()) return known->second;
    const Node if_false = substitute(decision.if_false, functions, done);
    const Node if_true = substitute(decision.if_true, functions, done);
    const auto given = functions.find(decision.variable);
    const Node made = select(given != functions.end() ? given->second : variable(decision.variable), if_true, if_false);
    return done[x] = made;
}

}  // namespace dragoman::ir
