// Runs each thread of a workgroup with what is known before the shader runs, and notes the shared memory that it
// touches. That shows of most code with barriers that it does not rely on lockstep as well.
#pragma once

#include <map>

#include "waves/divergence.hpp"

namespace dragoman::waves {

class Simulation {
public:
    // The workgroup's size must be known.
    Simulation(const ir::Program& program, const Divergence& divergence);

    // Whether two lanes of a wave may touch one cell between two barriers, one by each access.
    bool may_meet(ir::Value first, ir::Value second) const;

private:
    using Known = std::optional<uint64_t>;
    struct Touch {
        uint32_t barriers;  // that the thread has passed
        uint32_t cell;
        uint32_t thread;

        auto operator<=>(const Touch&) const = default;
    };
    struct Touches {
        std::vector<Touch> known;
        bool anywhere = false;
    };

    bool is_access(const ir::Inst& inst) const;
    void choose_steps();
    void run_thread();
    void run_body(ir::BlockId block, bool is_sure);
    void run_all_ways(ir::BlockId fork);
    void enter(ir::BlockId block, ir::BlockId from);
    Known of(ir::Value value) const;
    Known compute(const ir::Inst& inst) const;
    Known thread_number(ir::Value input, uint32_t axis) const;

    const ir::Program& program_;
    const Divergence& divergence_;
    std::vector<std::vector<ir::Value>> phis_;  // by block, those that matter
    std::vector<std::vector<ir::Value>> steps_;
    std::map<ir::BlockId, std::vector<ir::BlockId>> ways_;  // from a branch to where it rejoins
    std::vector<Known> values_;
    std::vector<Known> at_once_;
    std::map<uint32_t, Touches> touches_;  // by access
    uint32_t thread_ = 0;
    uint32_t barriers_ = 0;
    bool counts_barriers_ = true;
    int64_t steps_left_ = 1 << 20;
};

}  // namespace dragoman::waves
