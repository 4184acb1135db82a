// What may differ between the lanes of a wave, or of a workgroup.
#pragma once

#include "ir/program.hpp"

namespace dragoman::waves {

class Divergence {
public:
    enum class Among : uint8_t { wave, workgroup };
    Divergence(const ir::Program& program, Among among);

    bool varies(ir::Value value) const { return varies_[value.id] != 0; }
    // Whether some lanes may run the block without the others.
    bool is_divergent(ir::BlockId block) const { return region_end_[block] != outside; }
    bool splits_lanes() const { return splits_lanes_; }
    // The first block that all ways from this one lead through, or `nowhere`.
    ir::BlockId rejoin(ir::BlockId block) const { return rejoin_[block]; }

private:
    static constexpr ir::BlockId outside = flow::nowhere - 1;

    void find_rejoins();
    bool sweep();
    bool is_varying(const ir::Inst& inst) const;
    void split_at(ir::BlockId block);

    const ir::Program& program_;
    Among among_;
    std::vector<uint8_t> varies_;
    std::vector<uint8_t> is_written_;  // by resource
    std::vector<ir::BlockId> rejoin_;
    std::vector<ir::BlockId> region_end_;  // where the lanes that were split on the way to a block have rejoined
    std::vector<uint8_t> splits_;
    std::vector<uint8_t> gathers_;
    bool splits_lanes_ = false;
};

}  // namespace dragoman::waves
