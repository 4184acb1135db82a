// Where ways come together again, and which branches decide whether a node is reached.
#pragma once

#include "flow/graph.hpp"

namespace dragoman::flow {

class PostDominators {
public:
    explicit PostDominators(const Graph& graph);

    // The first node that all ways from this one to the end lead through; `nowhere` if there is none.
    uint32_t parent(uint32_t node) const { return reaches_end(node) ? tree_.parent(node + 1) - 1 : nowhere; }
    bool post_dominates(uint32_t later, uint32_t node) const { return tree_.dominates(later + 1, node + 1); }
    // The nodes whose branch decides whether a marked node runs, or another such branch: the iterated post-dominance
    // frontier. In a graph that nests too deeply to tell, all that branch.
    std::vector<bool> controllers_of(const Graph& graph, std::vector<bool> marked) const;

private:
    bool reaches_end(uint32_t node) const { return tree_.rank(node + 1) != nowhere; }

    Dominators tree_;  // of the reversed graph, in which 0 is the end and a node is its number plus one
};

}  // namespace dragoman::flow
