#include "check/linear/flow.hpp"

namespace dragoman::check {

Flow::Flow(Module& module) : module_(module), first_scope_(static_cast<Scope>(module.is_open.size())) {
    constructs_.push_back({});
}

Flow::Index Flow::new_block(Id label, Index header) {
    const auto index = static_cast<Index>(blocks_.size());
    module_.define_plain(label, Definition::label).detail = first_scope_ + index;
    module_.is_open.push_back(false);
    blocks_.push_back({.header = header});
    return index;
}

Flow::Index Flow::block_of(Id label) const {
    const Definition& found = module_[label];
    expect(found.kind == Definition::label && found.detail >= first_scope_);
    return found.detail - first_scope_;
}

// Leaves open the scopes of the block and its dominators, and no others.
void Flow::move_to(Index block) {
    chain_.clear();
    Index common = block;
    for (; common != none && !is_open(common); common = blocks_[common].dominator) chain_.push_back(common);
    for (; current_ != common; current_ = blocks_[current_].dominator) is_open(current_) = false;
    for (const Index dominator : chain_) is_open(dominator) = true;
    current_ = block;
}

void Flow::label(Id id) {
    const Index index = blocks_.empty() ? new_block(id, whole_function) : block_of(id);
    Block& block = blocks_[index];
    const Construct construct = constructs_.back();
    expect(!std::exchange(block.is_placed, true));
    if (index == construct.merge) {
        expect(construct.continue_target == none || construct.has_back_edge);
        constructs_.pop_back();
    } else {
        expect(index == construct.continue_target || (block.header == construct.header && !construct.has_back_edge));
    }
    // If no branch leads here, any dominator will do.
    if (block.dominator == none && index != 0) block.dominator = construct.header;
    order_.push_back(index);
    move_to(index);
}

void Flow::open(Construct construct) {
    constexpr size_t deepest = 256;
    // A continue construct is one block.
    expect(current_ != constructs_.back().continue_target && constructs_.size() < deepest);
    constructs_.push_back(construct);
}

void Flow::selection_merge(Id merge, bool is_switch) {
    const Construct& outer = constructs_.back();
    const Index after = new_block(merge, none);
    open({current_, after, none, outer.loop_merge, outer.loop_continue, is_switch ? after : outer.switch_merge});
}

void Flow::loop_merge(Id merge, Id continue_target) {
    expect(current_ != 0);
    const Index after = new_block(merge, none);
    const Index next = new_block(continue_target, none);
    open({current_, after, next, after, next});
}

void Flow::add_edge(Index to) {
    Block& block = blocks_[to];
    if (block.last_edge != none && edges_[block.last_edge].from == current_) return;
    edges_.push_back({current_, std::exchange(block.last_edge, static_cast<uint32_t>(edges_.size()))});
    ++block.predecessors;
    if (block.is_placed) return;
    // The nearest block that dominates both this predecessor and those before it.
    if (block.dominator == none) block.dominator = current_;
    while (!is_open(block.dominator)) block.dominator = blocks_[block.dominator].dominator;
}

// Adds the edge. It either goes to a new block of the construct at hand, or leaves it.
bool Flow::leads_out(Id target) {
    Construct& construct = constructs_.back();
    if (current_ == construct.continue_target) {
        const Index to = block_of(target);
        expect(to == construct.header || to == construct.merge);
        construct.has_back_edge |= to == construct.header;
        add_edge(to);
        return true;
    }
    if (module_[target].kind == Definition::none) {
        add_edge(new_block(target, construct.header));
        return false;
    }
    const Index to = block_of(target);
    expect(to == construct.merge || to == construct.loop_merge || to == construct.loop_continue ||
           to == construct.switch_merge);
    add_edge(to);
    return true;
}

void Flow::branch(Id target) { leads_out(target); }

void Flow::conditional_branch(Id if_true, Id if_false) {
    const Construct& construct = constructs_.back();
    const bool is_selection = construct.header == current_ && construct.continue_target == none;
    const bool true_leaves = leads_out(if_true);
    const bool false_leaves = leads_out(if_false);
    expect(if_true != if_false && (is_selection || true_leaves || false_leaves));
}

void Flow::switch_case(Id target) {
    const Construct& construct = constructs_.back();
    const Index to = module_[target].kind == Definition::none ? new_block(target, current_) : block_of(target);
    expect(to == construct.merge || (blocks_[to].header == current_ && !blocks_[to].is_placed));
    add_edge(to);
}

void Flow::leave_function() const { expect(current_ != constructs_.back().continue_target); }

void Flow::finish() {
    expect(constructs_.size() == 1 && order_.size() == blocks_.size());
    for (; current_ != none; current_ = blocks_[current_].dominator) is_open(current_) = false;
    // A block's dominator comes before it. So one pass sizes the subtrees, and another numbers them.
    for (size_t i = order_.size(); --i > 0;)
        blocks_[blocks_[order_[i]].dominator].subtree += blocks_[order_[i]].subtree;
    PodVector<uint32_t> taken(blocks_.size(), 1);  // of each block's numbers
    for (const Index index : std::span(order_).subspan(1)) {
        Block& block = blocks_[index];
        block.number = blocks_[block.dominator].number + taken[block.dominator];
        taken[block.dominator] += block.subtree;
    }
}

void Flow::check_phi(Scope scope, const Type& type, std::span<const Word> pairs) {
    const Block& block = blocks_[scope - first_scope_];
    expect(!pairs.empty() && pairs.size() == 2 * size_t{block.predecessors});
    ++stamps_;
    for (uint32_t edge = block.last_edge; edge != none; edge = edges_[edge].previous)
        blocks_[edges_[edge].from].stamp = stamps_;
    for (size_t i = 0; i < pairs.size(); i += 2) {
        const Definition& value = module_[pairs[i]];
        Block& from = blocks_[block_of(pairs[i + 1])];
        expect(std::exchange(from.stamp, 0) == stamps_ && value.type == &type);
        if (value.scope == global_scope) continue;
        expect(value.scope >= first_scope_);
        const Block& source = blocks_[value.scope - first_scope_];
        expect(from.number - source.number < source.subtree);
    }
}

}  // namespace dragoman::check
