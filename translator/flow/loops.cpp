#include "flow/loops.hpp"

#include <algorithm>

namespace dragoman::flow {

// Outer loops come first in reverse postorder. A node that a later one of its loop leads back to starts an inner loop,
// of all the later nodes that reach it without passing an entry of the outer one.
Loops::Loops(const Graph& graph, const Dominators& dominators)
    : loops(1), loop_of(graph.size(), 0), is_entry(graph.size(), 0) {
    loops.reserve(8);
    const Graph sources = graph.reversed();
    PodVector<uint32_t> members;
    for (const uint32_t first : dominators.order()) {
        const uint32_t outer = loop_of[first];
        const auto joins = [&](uint32_t node) {
            const uint32_t rank = dominators.rank(node);
            return rank != nowhere && rank >= dominators.rank(first) && loop_of[node] == outer && !is_entry[node];
        };
        if (is_entry[first] || std::ranges::none_of(sources[first], joins)) continue;

        const uint32_t inner = size32(loops);
        loop_of[first] = inner;
        members.clear();
        members.push_back(first);
        for (size_t next = 0; next < members.size(); ++next)
            for (const uint32_t source : sources[members[next]])
                if (joins(source)) {
                    loop_of[source] = inner;
                    members.push_back(source);
                }

        Loop loop{outer, loops[outer].depth + 1, {}};
        for (const uint32_t member : members) {
            is_entry[member] = std::ranges::any_of(sources[member], [&](uint32_t source) {
                const uint32_t rank = dominators.rank(source);
                return rank != nowhere &&
                       (loop_of[source] != inner || (loop.depth == deepest_loop && rank >= dominators.rank(member)));
            });
            if (is_entry[member]) loop.entries.push_back(member);
        }
        loops.push_back(std::move(loop));
    }
}

}  // namespace dragoman::flow
