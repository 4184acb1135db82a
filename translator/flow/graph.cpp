#include "flow/graph.hpp"

#include <algorithm>
#include <numeric>

namespace dragoman::flow {
namespace {

// A node under its number in depth-first preorder, as are all its links.
struct Visit {
    uint32_t node;
    uint32_t dominator;  // at first its parent in the search
    uint32_t ancestor;
    uint32_t semi;
    uint32_t label;
};

// The least semidominator on the path up from `from`, among the visits after `current`.
uint32_t least_semi(std::vector<Visit>& visits, uint32_t from, uint32_t current, std::vector<uint32_t>& path) {
    for (uint32_t at = from; at > current && visits[at].ancestor > current; at = visits[at].ancestor)
        path.push_back(at);
    for (; !path.empty(); path.pop_back()) {
        Visit& visit = visits[path.back()];
        visit.label = std::min(visit.label, visits[visit.ancestor].label);
        visit.ancestor = visits[visit.ancestor].ancestor;
    }
    return visits[from].label;
}

}  // namespace

Graph Graph::reversed() const {
    Graph result;
    result.ends_.assign(size() + 2, 0);
    result.targets_.resize(targets_.size());
    for (const uint32_t target : targets_) ++result.ends_[target + 2];
    std::partial_sum(result.ends_.begin(), result.ends_.end(), result.ends_.begin());
    for (uint32_t node = 0; node < size(); ++node)
        for (const uint32_t target : (*this)[node]) result.targets_[result.ends_[target + 1]++] = node;
    result.ends_.pop_back();
    return result;
}

Dominators::Dominators(const Graph& graph) : nodes_(graph.size()) {
    std::vector<uint32_t> number(graph.size(), nowhere);
    std::vector<Visit> visits;
    std::vector<std::pair<uint32_t, uint32_t>> stack;  // a node, and how many of its edges are left
    visits.reserve(graph.size());
    stack.reserve(graph.size());
    order_.reserve(graph.size());
    const auto reach = [&](uint32_t node, uint32_t parent) {
        number[node] = size32(visits);
        visits.push_back({node, parent, parent, number[node], number[node]});
        stack.emplace_back(node, size32(graph[node]));
    };
    for (reach(0, 0); !stack.empty();) {
        auto& [node, left] = stack.back();
        if (left == 0) {
            order_.push_back(node);
            stack.pop_back();
        } else if (const uint32_t target = graph[node][--left]; number[target] == nowhere) {
            reach(target, number[node]);
        }
    }
    std::ranges::reverse(order_);

    const Graph sources = graph.reversed();
    std::vector<uint32_t> path;
    for (uint32_t at = size32(visits) - 1; at > 0; --at) {
        uint32_t semi = visits[at].dominator;
        for (const uint32_t source : sources[visits[at].node])
            if (number[source] != nowhere) semi = std::min(semi, least_semi(visits, number[source], at, path));
        visits[at].semi = visits[at].label = semi;
    }
    for (uint32_t at = 1; at < visits.size(); ++at) {
        uint32_t& dominator = visits[at].dominator;
        while (dominator > visits[at].semi) dominator = visits[dominator].dominator;
        nodes_[visits[at].node].parent = visits[dominator].node;
    }

    for (uint32_t rank = size32(order_); rank-- > 0;) {
        Node& node = nodes_[order_[rank]];
        node.rank = rank;
        ++node.size;
        if (rank > 0) nodes_[node.parent].size += node.size;
    }
    std::vector<uint32_t>& next_free = number;
    for (const uint32_t id : order_) {
        Node& node = nodes_[id];
        node.first = id == 0 ? 0 : next_free[node.parent];
        if (id != 0) next_free[node.parent] += node.size;
        next_free[id] = node.first + 1;
    }
}

}  // namespace dragoman::flow
