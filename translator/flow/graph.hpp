// A directed graph on the nodes 0, 1, 2, ..., entered at node 0, and its dominators.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/bytes.hpp"
#include "base/pod_vector.hpp"

namespace dragoman::flow {

inline constexpr uint32_t nowhere = ~0U;

class Graph {
public:
    Graph() = default;
    // Empty, with room for about that many nodes.
    explicit Graph(size_t nodes) {
        starts_.reserve(nodes + 1);
        targets_.reserve(2 * nodes);
    }

    // Starts the next node. The edges added after it are its own.
    void add_node() {
        if (starts_.empty()) starts_.push_back(0);
        starts_.push_back(size32(targets_));
    }
    void add_edge(uint32_t target) {
        targets_.push_back(target);
        ++starts_.back();
    }

    uint32_t size() const { return starts_.empty() ? 0 : size32(starts_) - 1; }
    uint32_t edge_count() const { return size32(targets_); }
    std::span<const uint32_t> operator[](uint32_t node) const {
        return {targets_.data() + starts_[node], targets_.data() + starts_[node + 1]};
    }
    Graph reversed() const;
    bool operator==(const Graph& other) const {
        return std::equal(starts_.begin(), starts_.end(), other.starts_.begin(), other.starts_.end()) &&
               std::equal(targets_.begin(), targets_.end(), other.targets_.begin(), other.targets_.end());
    }

private:
    PodVector<uint32_t> starts_;  // and the end of the last
    PodVector<uint32_t> targets_;
};

// By Semi-NCA (Georgiadis, Tarjan and Werneck, "Finding Dominators in Practice").
class Dominators {
public:
    Dominators() = default;
    explicit Dominators(const Graph& graph);

    // The reachable nodes in reverse postorder, first successors first.
    const PodVector<uint32_t>& order() const { return order_; }
    // The node's place in order(), or `nowhere`.
    uint32_t rank(uint32_t node) const { return nodes_[node].rank; }
    uint32_t parent(uint32_t node) const { return nodes_[node].parent; }
    uint32_t subtree_size(uint32_t node) const { return nodes_[node].size; }
    // In constant time. A node that is unreachable, or newer than this tree, dominates only itself.
    bool dominates(uint32_t above, uint32_t below) const {
        return above == below || (above < nodes_.size() && below < nodes_.size() &&
                                  nodes_[below].first - nodes_[above].first < nodes_[above].size);
    }

private:
    struct Node {
        uint32_t rank = nowhere;
        uint32_t parent = nowhere;
        uint32_t first = nowhere / 2;  // in a preorder of the tree
        uint32_t size = 0;
    };
    PodVector<Node> nodes_;
    PodVector<uint32_t> order_;
};

}  // namespace dragoman::flow
