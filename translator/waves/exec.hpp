// For a guest whose code keeps masks of lanes in registers, as GCN's does with EXEC: which ExecForm the program needs,
// and what the operations on masks become in it.
#pragma once

#include "ir/builder.hpp"
#include "waves/divergence.hpp"

namespace dragoman::waves {

// Moves a read of one lane, or of a mask's own bit, above the phis that its operands come from, where it may meet the
// write. False if there was none to move.
bool forward_lanes(ir::Builder& b);

class Masks {
public:
    // Of a program without dead code.
    explicit Masks(const ir::Program& program);

    // The program's own form, if that gives the guest's results.
    ir::ExecForm needed_form() const { return form_; }
    // Replaces the operations. False if there are none.
    bool lower(ir::Builder& b) const;

private:
    void judge(ir::Value value);
    bool is_own_lane(ir::Value lane, unsigned depth = 0) const;
    bool varies(ir::Value value, ir::BlockId block) const;
    ir::Value lowered(ir::Builder& b, ir::Value value) const;

    const ir::Program& program_;
    mutable std::optional<Divergence> divergence_;
    std::vector<ir::Value> uniform_;  // the votes and reads of a lane whose operand is the same in all lanes, sorted
    bool has_masks_ = false;
    bool looks_at_others_ = false;
    bool looks_at_idle_ = false;
    ir::ExecForm form_;
};

}  // namespace dragoman::waves
