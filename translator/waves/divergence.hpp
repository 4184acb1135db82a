// What may differ between the lanes of a wave, or of a workgroup.
#pragma once

#include "flow/post_dominators.hpp"
#include "ir/program.hpp"

namespace dragoman::waves {

class Divergence {
public:
    // In a branch that only some lanes take, all values vary among a wave. Among the lanes that are `together` there,
    // they need not.
    enum class Among : uint8_t { together, wave, workgroup };
    Divergence(const ir::Program& program, Among among);

    bool varies(ir::Value value) const { return varies_[value.id] != 0; }
    // The same where it is used in a block, which lanes may have come to from different iterations of its loop.
    bool varies_in(ir::Value value, ir::BlockId block) const;
    // Whether some lanes may run the block without the others.
    bool is_divergent(ir::BlockId block) const { return region_end_[block] != outside; }
    bool splits_lanes() const { return splits_lanes_; }
    // The first block that all ways from this one lead through, or `nowhere`.
    ir::BlockId rejoin(ir::BlockId block) const { return post_dominators_.parent(block); }

private:
    static constexpr ir::BlockId outside = flow::nowhere - 1;

    bool sweep();
    bool sweep_together();
    // Lanes that run together, named by the block or the edge where they came together.
    using Group = uint64_t;

    Group group_on_edge(ir::BlockId from, ir::BlockId to) const;
    Group group_in(ir::BlockId block) const;
    bool mixes_groups(ir::Value phi) const;
    bool is_varying(const ir::Inst& inst) const;
    void split_at(ir::BlockId block);

    const ir::Program& program_;
    Among among_;
    std::vector<uint8_t> varies_;
    std::vector<uint8_t> is_written_;  // by resource
    flow::PostDominators post_dominators_;
    std::vector<ir::BlockId> region_end_;  // where the lanes that were split on the way to a block have rejoined
    std::vector<uint8_t> splits_;
    std::vector<uint8_t> gathers_;
    bool splits_lanes_ = false;
    // For Among::together.
    std::vector<Group> group_;            // by block: those that the same lanes run have the same
    std::vector<uint8_t> is_left_apart_;  // by loop: lanes may leave it in different iterations
    std::vector<uint8_t> changes_;        // by value: from one iteration to the next
};

}  // namespace dragoman::waves
