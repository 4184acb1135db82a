// Follows a handle back to the places that its words were loaded from.
//
// Masks, shifts and sums are peeled off each word until only table words, constants and choices are left. The latest
// choice is then split, in all words at once, so that words which were chosen together stay together:
//
//     t = c ? t1 : t2                      root: t | s << 20
//     s = c ? s1 : s2                       c /        \ not c
//     handle = t | s << 20        t1 | s1 << 20        t2 | s2 << 20
//
// The result is a graph, with a cycle where a loop carries the handle round. Its leaves are the origins.
#pragma once

#include <map>

#include "ir/binder.hpp"
#include "ir/conditions.hpp"
#include "resources/order.hpp"

namespace dragoman::resources {

// One of the places that a RawLoad may read.
struct LoadedFrom {
    ir::Place start;
    ir::Value index;  // bytes that are added at run time, if any
    ir::Value when;   // none if it is the only one
};

struct TraceNode {
    static constexpr uint32_t never = ~0U;  // in place of a child that cannot be the one

    std::vector<ir::Word> words;  // of a leaf
    // The instruction that chooses: a select, a phi, a move between lanes, a load from local memory, or a RawLoad.
    ir::Value choice;
    // One for each side of the select, edge of the phi, store that reaches the load, or place that is read.
    std::vector<uint32_t> children;
    std::vector<ir::Value> stores;
};

struct Trace {
    std::vector<TraceNode> nodes;  // the first is the root
    std::vector<uint32_t> leaves;
    bool depends_on_access = false;  // the conditions under which that runs have been used
};

class Tracer {
public:
    // Gives nothing for a load that cannot be traced itself.
    using Loads = std::function<std::span<const LoadedFrom>(ir::Value load)>;

    Tracer(const ir::Program& program, const Order& order, Loads loads)
        : program_(program), order_(order), loads_(std::move(loads)) {}

    Trace trace(ir::Value handle, ir::Value access);

private:
    class Walk;

    std::vector<ir::Value> stores_reaching(ir::Value load);

    const ir::Program& program_;
    const Order& order_;
    Loads loads_;
    std::optional<ir::Conditions> conditions_;
    std::optional<std::multimap<ir::BlockId, ir::Value>> local_stores_;
};

}  // namespace dragoman::resources
