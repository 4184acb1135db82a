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
    // Leads all edges from `from` to `target` to a new block instead.
    void redirect(ir::BlockId from, ir::BlockId target, ir::BlockId instead);

    // Once the graph is complete and analysed.
    void run();

private:
    // A phi as it was: what it takes from each of its block's old predecessors.
    struct OldPhi {
        ir::Value phi;
        std::vector<std::pair<ir::BlockId, ir::Value>> operands;
    };

    ir::Value reach(ir::Builder& b, ir::Value value, ir::BlockId block);

    ir::Program& program_;
    std::map<ir::BlockId, std::vector<OldPhi>> old_phis_;
    std::map<uint32_t, uint32_t> variables_;  // by value
    uint32_t variable_count_ = 0;
};

}  // namespace dragoman::passes
