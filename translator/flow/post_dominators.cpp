#include "flow/post_dominators.hpp"

#include <algorithm>
#include <utility>

namespace dragoman::flow {

PostDominators::PostDominators(const Graph& graph) {
    Graph with_end(graph.size() + 1);
    with_end.add_node();
    for (uint32_t node = 0; node < graph.size(); ++node) {
        with_end.add_node();
        for (const uint32_t target : graph[node]) with_end.add_edge(target + 1);
        if (graph[node].empty()) with_end.add_edge(0);
    }
    tree_ = Dominators(with_end.reversed());
}

// A branch controls the nodes that lie, in the tree, between one of its successors and its own parent. So it is enough
// to count the marked nodes on each way to the root.
std::vector<bool> PostDominators::controllers_of(const Graph& graph, std::vector<bool> marked) const {
    constexpr int most_sweeps = 16;
    std::vector<bool> controls(graph.size());
    int sweeps = 0;
    for (bool changed = true; std::exchange(changed, false); ++sweeps) {
        std::vector<uint32_t> ahead(graph.size() + 1);
        for (const uint32_t at : std::span(tree_.order()).subspan(1))
            ahead[at] = ahead[tree_.parent(at)] + marked[at - 1];
        for (uint32_t node = 0; node < graph.size(); ++node) {
            if (graph[node].size() < 2 || controls[node]) continue;
            const auto depends = [&](uint32_t target) {
                return !reaches_end(target) || ahead[target + 1] != ahead[tree_.parent(node + 1)];
            };
            if (sweeps < most_sweeps && reaches_end(node) && std::ranges::none_of(graph[node], depends)) continue;
            controls[node] = true;
            changed |= !marked[node];
            marked[node] = true;
        }
    }
    return controls;
}

}  // namespace dragoman::flow
