// A function's control flow: that it is structured, and which blocks dominate the one at hand.
//
// The emitter writes each construct in one piece, so the constructs nest like brackets, and a stack checks them:
//
//     header: OpSelectionMerge %m     push
//         its blocks                  each has one predecessor, which came before it in the same construct
//     %m:                             pop
//
// A branch goes to such a block, or leaves by a way that SPIR-V names. Only merge blocks and continue targets then have
// several predecessors, beside loop headers. All of those are known when the label comes, and so is its dominator.
#pragma once

#include "check/linear/module.hpp"

namespace dragoman::check {

class Flow {
public:
    explicit Flow(Module& module);

    // The block at hand.
    Scope scope() const { return first_scope_ + current_; }

    // Each is for the instruction of that name.
    void label(Id id);
    void selection_merge(Id merge, bool is_switch);
    void loop_merge(Id merge, Id continue_target);
    void branch(Id target);
    void conditional_branch(Id if_true, Id if_false);
    void switch_case(Id target);
    void leave_function() const;

    // After the last block. The phis can be checked only then, as they name blocks and values that come later.
    void finish();
    void check_phi(Scope scope, const Type& type, std::span<const Word> pairs);

private:
    using Index = uint32_t;  // of a block
    static constexpr Index none = ~0U;
    static constexpr Index whole_function = none - 1;  // in place of a header

    struct Block {
        Index header = none;     // for a block with one predecessor: that of its construct
        Index dominator = none;  // the immediate one, as far as its predecessors have come
        uint32_t last_edge = none;
        uint32_t predecessors = 0;
        bool is_placed = false;
        // It dominates the blocks whose `number` is one of the `subtree` from its own on.
        uint32_t number = 0;
        uint32_t subtree = 1;
        uint32_t stamp = 0;
    };
    struct Edge {
        Index from;
        uint32_t previous;  // into the same block
    };
    struct Construct {
        Index header = whole_function;
        Index merge = none;
        Index continue_target = none;  // if it is a loop
        // Where a branch from within it may go besides.
        Index loop_merge = none;
        Index loop_continue = none;
        Index switch_merge = none;
        bool has_back_edge = false;
    };

    bool& is_open(Index block) { return module_.is_open[first_scope_ + block]; }
    Index new_block(Id label, Index header);
    Index block_of(Id label) const;
    void open(Construct construct);
    bool leads_out(Id target);
    void add_edge(Index to);
    void move_to(Index block);

    Module& module_;
    Scope first_scope_;
    Index current_ = none;
    PodVector<Block> blocks_;
    PodVector<Edge> edges_;
    PodVector<Index> order_;  // the blocks so far, as they stand in the module
    PodVector<Index> chain_;
    PodVector<Construct> constructs_;  // the first stands for the function
    uint32_t stamps_ = 0;
};

}  // namespace dragoman::check
