// Walks the placement's tree. An item with one edge into it is an arm of its parent's branch. The other children follow
// the parent's construct in a sequence, in reverse postorder, and the edges to them travel together in a Flow until
// then:
//
//     if (a) { if (b) { T; s = M } else s = E } else s = E
//     if (s == E) E
//     M
#include "flow/structure.hpp"

#include <algorithm>
#include <utility>

#include "flow/placement.hpp"

namespace dragoman::flow {
namespace {

// Deeper than this nothing nests but loops, which bounds our recursion and the module's nesting alike.
constexpr uint32_t deepest_selection = 40;

using Exit = Structure::Exit;

class Structurizer {
public:
    Structurizer(const Graph& original, const Dominators& dominators, std::span<const Traits> given)
        : graph(original), traits(given), p(original, dominators, given), first_case(original.size(), nowhere) {
        result.nodes.reserve(2 * p.items.size() + 2);
        result.targets.reserve(3 * p.items.size());
    }

    Structure run() {
        Flow flow;
        Context context{0, Flow(), Flow()};
        nested(0, flow, context, 0);
        if (flow.header != nowhere) land(flow, Exit::unreachable, 0);
        return std::move(result);
    }

private:
    // Edges on their way. They have no target yet.
    struct Flow {
        struct Edge {
            uint32_t node;
            uint32_t side;
            uint32_t selector;
        };
        std::vector<uint32_t> ends;  // places in `targets`
        std::vector<Edge> unnamed;   // which do not store the selector so far
        uint32_t edges = 0;          // of the original graph
        uint32_t header = nowhere;   // of the construct that ends where they land
    };
    struct Context {
        uint32_t loop;
        Flow breaks;
        Flow continues;
    };
    using Queue = std::vector<uint32_t>;  // a heap of ranks

    uint32_t end_of(uint32_t node, uint32_t side) const { return result.nodes[node].first_target + side; }

    // A new node, where the flow's ends now lead.
    uint32_t land(Flow& flow, Exit exit, uint32_t target_count) {
        const uint32_t node = size32(result.nodes);
        result.nodes.push_back({.exit = exit, .first_target = size32(result.targets), .target_count = target_count});
        for (uint32_t i = 0; i < target_count; ++i) result.targets.push_back(nowhere);
        for (const uint32_t end : flow.ends) result.targets[end] = node;
        flow.ends.clear();
        if (flow.header != nowhere) result.nodes[std::exchange(flow.header, nowhere)].merge = node;
        return node;
    }

    // A merge block serves one construct, so a flow that still owes one gets it before it joins another.
    void join(Flow& into, Flow& flow) {
        if (flow.header != nowhere && flow.edges == 0) land(flow, Exit::unreachable, 0);
        if (flow.header != nowhere) flow.ends.push_back(end_of(land(flow, Exit::jump, 1), 0));
        into.ends.insert(into.ends.end(), flow.ends.begin(), flow.ends.end());
        into.unnamed.insert(into.unnamed.end(), flow.unnamed.begin(), flow.unnamed.end());
        into.edges += flow.edges;
    }

    // Splits off the edges that lead to the item.
    uint32_t test(Flow& flow, uint32_t item) {
        for (const Flow::Edge& edge : flow.unnamed) result.nodes[edge.node].selects[edge.side] = edge.selector;
        flow.unnamed.clear();
        const uint32_t node = land(flow, Exit::test, 2);
        const uint32_t loop = p.headed_by(item);
        result.nodes[node].first = p.items[item].selector;
        result.nodes[node].count = loop ? size32(p.nest.loops[loop].entries) : 1;
        result.has_selector = true;
        return node;
    }

    void enqueue(Queue& queue, uint32_t item) const {
        queue.push_back(p.tree.rank(item));
        std::ranges::push_heap(queue, std::greater{});
    }

    static Flow flow_from(uint32_t end, uint32_t edges) {
        Flow flow;
        flow.ends.push_back(end);
        flow.edges = edges;
        return flow;
    }

    // The item and all below it.
    void nested(uint32_t item, Flow& flow, Context& context, uint32_t depth) {
        Queue queue;
        place(item, queue, flow, context, depth);
        sequence(queue, flow, context, depth);
    }

    void sequence(Queue& queue, Flow& flow, Context& context, uint32_t depth) {
        while (!queue.empty()) {
            std::ranges::pop_heap(queue, std::greater{});
            const uint32_t item = p.tree.order()[queue.back()];
            queue.pop_back();
            const uint32_t edges = p.items[item].edges_in;
            if (flow.edges == edges) {
                place(item, queue, flow, context, depth);
                continue;
            }
            const uint32_t node = test(flow, item);
            Flow inner = flow_from(end_of(node, 0), edges);
            if (depth < deepest_selection) {
                nested(item, inner, context, depth + 1);
            } else {
                place(item, queue, inner, context, depth + 1);
            }
            flow.ends.push_back(end_of(node, 1));
            flow.edges -= edges;
            join(flow, inner);
            flow.header = node;
        }
    }

    // All of the flow leads to the item. Afterwards it is what leaves the item's construct.
    void place(uint32_t item, Queue& queue, Flow& flow, Context& context, uint32_t depth) {
        flow.unnamed.clear();
        flow.edges = 0;
        if (p.headed_by(item)) return place_loop(item, queue, flow, depth);
        const auto successors = graph[item];
        const bool chooses = traits[item].is_switch && !successors.empty();
        const bool branches = !chooses && successors.size() == 2 && successors[0] != successors[1];
        const bool jumps = !chooses && !branches && !successors.empty();
        const uint32_t node = land(flow, jumps ? Exit::jump : Exit::original, jumps ? 1 : size32(successors));
        const uint32_t loop = p.nest.loop_of[item];
        result.nodes[node].block = item;
        if (!p.nest.is_entry[item] || p.nest.loops[loop].entries.size() > 1) result.nodes[node].phis_of = item;

        for (uint32_t child = p.items[item].first_child; child != nowhere; child = p.items[child].next_sibling)
            if (!is_arm(item, child, depth)) enqueue(queue, child);
        if (chooses) return place_switch(node, flow, context, depth);
        if (branches) return place_branch(node, queue, flow, context, depth);
        if (!jumps) return;
        leave(node, 0, successors[0], flow, context).ends.push_back(end_of(node, 0));
        if (is_arm(item, p.way_to(successors[0]), depth)) enqueue(queue, p.way_to(successors[0]));
    }

    bool is_arm(uint32_t parent, uint32_t item, uint32_t depth) const {
        return depth < deepest_selection && p.items[item].parent == parent && p.items[item].edges_in == 1;
    }

    Flow& route(uint32_t block, Flow& flow, Context& context) const {
        const uint32_t item = p.way_to(block);
        if (context.loop != 0 && p.headed_by(item) == context.loop) return context.continues;
        return p.items[item].home == context.loop ? flow : context.breaks;
    }

    // Sends an edge on its way. The caller gives the flow its end.
    Flow& leave(uint32_t node, uint32_t side, uint32_t block, Flow& flow, Context& context) {
        Flow& way = route(block, flow, context);
        ++way.edges;
        if (p.nest.is_entry[block] && p.nest.loops[p.nest.loop_of[block]].entries.size() > 1) {
            result.nodes[node].selects[side] = p.items[block].selector;
        } else {
            way.unnamed.push_back({node, side, p.items[block].selector});
        }
        return way;
    }

    void arm(uint32_t item, uint32_t end, Flow& flow, Context& context, uint32_t depth) {
        Flow inner = flow_from(end, 1);
        nested(item, inner, context, depth + 1);
        join(flow, inner);
    }

    void place_branch(uint32_t node, Queue& queue, Flow& flow, Context& context, uint32_t depth) {
        const uint32_t block = result.nodes[node].block;
        const auto targets = graph[block];
        const std::array items{p.way_to(targets[0]), p.way_to(targets[1])};
        const std::array arms{is_arm(block, items[0], depth), is_arm(block, items[1], depth)};
        const bool same_way = &route(targets[0], flow, context) == &route(targets[1], flow, context);
        const auto go_on = [&](uint32_t side) {
            leave(node, side, targets[side], flow, context).ends.push_back(end_of(node, side));
            if (arms[side]) enqueue(queue, items[side]);
        };
        if (!same_way) {
            // A break or a continue needs no construct.
            go_on(0);
            go_on(1);
        } else if (!arms[0] && !arms[1]) {
            result.nodes[node].exit = Exit::jump;
            result.nodes[node].target_count = 1;
            go_on(0);
            leave(node, 1, targets[1], flow, context);
        } else {
            const uint32_t first =
                !arms[0] || (arms[1] && p.tree.subtree_size(items[1]) < p.tree.subtree_size(items[0]));
            const uint32_t second = 1 - first;
            arm(items[first], end_of(node, first), flow, context, depth);
            // If nothing comes out of the smaller arm, the other can follow the construct instead of nesting in it.
            if (arms[second] && flow.edges != 0) {
                arm(items[second], end_of(node, second), flow, context, depth);
            } else {
                go_on(second);
            }
            flow.header = node;
        }
    }

    void place_switch(uint32_t node, Flow& flow, Context& context, uint32_t depth) {
        const uint32_t block = result.nodes[node].block;
        const auto targets = graph[block];
        for (const uint32_t target : targets) first_case[target] = nowhere;
        // An inner switch may have the same targets, so the repeats are noted before any arm is placed.
        std::vector<uint32_t> first_side(targets.size());
        for (uint32_t side = 0; side < targets.size(); ++side)
            first_side[side] = first_case[targets[side]] = std::min(first_case[targets[side]], side);
        for (uint32_t side = 0; side < targets.size(); ++side) {
            const uint32_t end = end_of(node, side);
            if (first_side[side] != side) {
                result.targets[end] = result.targets[end_of(node, first_side[side])];
            } else if (is_arm(block, p.way_to(targets[side]), depth)) {
                arm(p.way_to(targets[side]), end, flow, context, depth);
            } else {
                Flow inner = flow_from(end, 1);
                const uint32_t link = land(inner, Exit::jump, 1);
                leave(link, 0, targets[side], flow, context).ends.push_back(end_of(link, 0));
            }
        }
        flow.header = node;
    }

    void place_loop(uint32_t item, Queue& queue, Flow& flow, uint32_t depth) {
        Context context{p.headed_by(item), Flow(), Flow()};
        const auto& entries = p.nest.loops[context.loop].entries;
        const uint32_t header = land(flow, Exit::jump, 1);
        if (entries.size() == 1) result.nodes[header].phis_of = entries[0];
        Queue inside;
        for (uint32_t child = p.items[item].first_child; child != nowhere; child = p.items[child].next_sibling)
            enqueue(p.items[child].home == context.loop ? inside : queue, child);
        Flow body = flow_from(end_of(header, 0), size32(entries));
        sequence(inside, body, context, depth + 1);

        // What still flows has left inner loops, for the next round of this one or to leave it too.
        const uint32_t again = p.items[item].edges_back - context.continues.edges;
        if (again != 0 && again != body.edges) {
            const uint32_t node = test(body, item);
            context.continues.ends.push_back(end_of(node, 0));
            body.ends.push_back(end_of(node, 1));
            body.edges -= again;
            join(context.breaks, body);
        } else {
            join(again != 0 ? context.continues : context.breaks, body);
        }
        const uint32_t latch = land(context.continues, Exit::jump, 1);
        result.targets[end_of(latch, 0)] = header;
        result.nodes[header].continue_target = latch;
        join(flow, context.breaks);
        flow.header = header;
    }

    const Graph& graph;
    std::span<const Traits> traits;
    Placement p;
    PodVector<uint32_t> first_case;
    Structure result;
};

}  // namespace

Structure structure(const Graph& graph, const Dominators& dominators, std::span<const Traits> traits) {
    return Structurizer(graph, dominators, traits).run();
}

}  // namespace dragoman::flow
