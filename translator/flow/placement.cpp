#include "flow/placement.hpp"

#include <algorithm>

namespace dragoman::flow {
namespace {

class Placer {
public:
    Placer(Placement& placement, std::span<const Traits> given)
        : p(placement), traits(given), exits(p.nest.loops.size(), 0), depth(p.nest.loops.size(), 0) {}

    void connect(const Graph& graph, const Dominators& dominators) {
        PodVector<uint32_t> seen_from(p.blocks, nowhere);
        for (uint32_t block = 0; block < p.blocks; ++block) {
            p.forward.add_node();
            if (dominators.rank(block) == nowhere) continue;
            const uint32_t own = p.nest.loop_of[block];
            for (const uint32_t target : graph[block]) {
                if (seen_from[target] == block) continue;
                seen_from[target] = block;
                const uint32_t item = p.way_to(target);
                if (p.headed_by(item) != own && member_of(item) != own) ++exits[own];
                if (item != target && lies_in(own, p.headed_by(item))) {
                    ++p.items[item].edges_back;
                } else {
                    add_edge(item);
                }
            }
        }
        uint32_t selectors = 0;
        for (uint32_t loop = 1; loop < p.nest.loops.size(); ++loop) {
            p.forward.add_node();
            p.items[p.header_of(loop)].selector = selectors;
            for (const uint32_t entry : p.nest.loops[loop].entries) {
                add_edge(entry);
                p.items[entry].selector = selectors++;
            }
        }
        for (uint32_t block = 0; block < p.blocks; ++block)
            if (!p.nest.is_entry[block]) p.items[block].selector = selectors++;
        p.tree = Dominators(p.forward);
    }

    void place() {
        find_lane_work();
        PodVector<uint32_t> common(p.items.size(), nowhere);  // the innermost loop that holds all predecessors
        common[0] = 0;
        for (const uint32_t item : p.tree.order()) {
            uint32_t home = common[item];
            while (home != member_of(item) && !stays(item, home)) home = outside(home);
            p.items[item].home = home;
            const uint32_t headed = p.headed_by(item);
            if (headed) depth[headed] = depth[home] + 1;
            const uint32_t inside = headed ? headed : home;
            for (const uint32_t target : p.forward[item])
                common[target] = common[target] == nowhere ? inside : around_both(common[target], inside);
            if (item == 0) continue;
            uint32_t parent = p.tree.parent(item);
            if (home == 0 || p.headed_by(parent) != home)
                while (p.items[parent].home != home) parent = p.header_of(p.items[parent].home);
            p.items[item].parent = parent;
            p.items[item].next_sibling = p.items[parent].first_child;
            p.items[parent].first_child = item;
        }
    }

private:
    void add_edge(uint32_t item) {
        p.forward.add_edge(item);
        ++p.items[item].edges_in;
    }
    uint32_t member_of(uint32_t item) const {
        return item < p.blocks ? p.nest.loop_of[item] : p.nest.loops[p.headed_by(item)].parent;
    }
    const Traits& traits_of(uint32_t item) const {
        return traits[item < p.blocks ? item : p.nest.loops[p.headed_by(item)].entries[0]];
    }
    bool lies_in(uint32_t inner, uint32_t outer) const {
        while (inner > outer) inner = p.nest.loops[inner].parent;
        return inner == outer;
    }
    uint32_t outside(uint32_t loop) const { return p.items[p.header_of(loop)].home; }
    uint32_t around_both(uint32_t a, uint32_t b) const {
        while (a != b) (depth[a] > depth[b] ? a : b) = outside(depth[a] > depth[b] ? a : b);
        return a;
    }

    // For each item, the most rejoining points that stay pending all the way to an operation across lanes.
    void find_lane_work() {
        lane_work.resize(p.items.size());
        const std::span order(p.tree.order());
        for (auto item = order.rbegin(); item != order.rend(); ++item) {
            uint32_t most = traits_of(*item).crosses_lanes ? nowhere : 0;
            for (const uint32_t target : p.forward[*item]) most = std::max(most, lane_work[target]);
            lane_work[*item] = std::min(most, traits_of(*item).pending_joins);
        }
    }

    // Lanes that leave a loop in different rounds run what is in it apart, and what is after it together.
    bool stays(uint32_t item, uint32_t loop) const {
        const uint32_t pending = traits_of(p.header_of(loop)).pending_joins;
        if (pending > 0 && lane_work[item] >= pending && depth[loop] < deepest_loop) return true;
        // A short way out that is one of several would need the selector if it came after the loop.
        return item < p.blocks && traits[item].is_light && p.items[item].edges_in == 1 &&
               p.tree.subtree_size(item) == 1 && exits[loop] > 1;
    }

    Placement& p;
    std::span<const Traits> traits;
    PodVector<uint32_t> exits;  // by loop
    PodVector<uint32_t> depth;  // by loop, as placed
    PodVector<uint32_t> lane_work;
};

}  // namespace

Placement::Placement(const Graph& graph, const Dominators& dominators, std::span<const Traits> traits)
    : blocks(graph.size()),
      nest(graph, dominators),
      forward(blocks + nest.loops.size()),
      items(blocks + nest.loops.size() - 1, {}) {
    Placer placer(*this, traits);
    placer.connect(graph, dominators);
    placer.place();
}

}  // namespace dragoman::flow
