// For a pass that leads edges another way round, while each invocation still runs the old blocks in the old order.
// Definitions then no longer dominate their uses, and phis no longer fit their edges. This makes the phis that mend
// both.
#pragma once

#include <map>

#include "ir/builder.hpp"

namespace dragoman::passes {

class SsaRepair {
public:
    explicit SsaRepair(ir::Program& program) : program_(program) {}

    // To be called before a block gains or loses an edge.
    void expect_new_edges(ir::BlockId block);
    // Leads all edges from `from` to `target` to a new block instead, and gives that. From there the caller has to
    // lead on to the target, through new blocks only.
    ir::BlockId redirect(ir::BlockId from, ir::BlockId target);

    // Once the graph is complete and analysed.
    void run();

private:
    // A block as it was. Its phis are in no list until run().
    struct OldBlock {
        std::vector<ir::BlockId> sources;
        std::vector<ir::Value> phis;
    };
    struct Detour {
        ir::BlockId start;
        ir::BlockId target;
    };

    bool is_at_hand(ir::Value value, ir::BlockId block) const;
    void note_use(ir::Value value, ir::BlockId block);
    void define_variables(ir::Builder& b);
    ir::Value reach(ir::Builder& b, ir::Value value, ir::BlockId block);
    void rebuild_phi(ir::Builder& b, ir::Value phi, ir::BlockId block);

    ir::Program& program_;
    std::map<ir::BlockId, OldBlock> old_blocks_;
    std::vector<Detour> detours_;
    // By value: the blocks that use it and that it does not dominate, and then the variable that takes it there.
    std::map<uint32_t, std::vector<ir::BlockId>> far_uses_;
    std::map<uint32_t, uint32_t> variables_;
    uint32_t variable_count_ = 0;
};

}  // namespace dragoman::passes
