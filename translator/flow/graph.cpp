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
    uint32_t edges_left;
    uint32_t first_source;
};

// The least semidominator on the path up from `from`, among the visits after `current`.
uint32_t least_semi(PodVector<Visit>& visits, uint32_t from, uint32_t current, PodVector<uint32_t>& path) {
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
    result.starts_.resize(size() + 2, 0);
    result.targets_.extend(targets_.size());
    for (const uint32_t target : targets_) ++result.starts_[target + 2];
    std::partial_sum(result.starts_.begin(), result.starts_.end(), result.starts_.begin());
    for (uint32_t node = 0; node < size(); ++node)
        for (const uint32_t target : (*this)[node]) result.targets_[result.starts_[target + 1]++] = node;
    result.starts_.pop_back();
    return result;
}

Dominators::Dominators(const Graph& graph) : nodes_(graph.size(), {}), order_(graph.size()) {
    // Lists of the edges into each visit, but for the one that the search came by.
    struct Source {
        uint32_t visit;
        uint32_t next;
    };
    PodVector<Source> sources(graph.edge_count());
    PodVector<uint32_t> number(graph.size(), nowhere);
    PodVector<Visit> visits(graph.size());
    uint32_t edges = 0;
    uint32_t reached = 0;
    uint32_t finished = 0;
    const auto reach = [&](uint32_t node, uint32_t parent) {
        visits[reached] = {node, parent, parent, reached, reached, size32(graph[node]), nowhere};
        return number[node] = reached++;
    };
    for (uint32_t at = reach(0, 0); finished < reached;) {
        Visit& visit = visits[at];
        if (visit.edges_left == 0) {
            order_[finished++] = visit.node;
            at = visit.dominator;
        } else if (const uint32_t target = graph[visit.node][--visit.edges_left]; number[target] == nowhere) {
            at = reach(target, at);
        } else {
            sources[edges] = {at, visits[number[target]].first_source};
            visits[number[target]].first_source = edges++;
        }
    }
    visits.resize(reached);
    order_.resize(reached);
    std::ranges::reverse(order_);

    PodVector<uint32_t> path;
    for (uint32_t at = size32(visits) - 1; at > 0; --at) {
        uint32_t semi = visits[at].dominator;
        for (uint32_t edge = visits[at].first_source; edge != nowhere; edge = sources[edge].next)
            semi = std::min(semi, least_semi(visits, sources[edge].visit, at, path));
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
    PodVector<uint32_t>& next_free = number;
    for (const uint32_t id : order_) {
        Node& node = nodes_[id];
        node.first = id == 0 ? 0 : next_free[node.parent];
        if (id != 0) next_free[node.parent] += node.size;
        next_free[id] = node.first + 1;
    }
}

}  // namespace dragoman::flow
