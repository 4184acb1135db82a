// On the guest, all lanes of a wave finish one access to memory before any starts the next. This finds the accesses
// whose results may depend on that, and puts barriers between them.
#pragma once

#include "waves/lane_offsets.hpp"
#include "waves/simulation.hpp"

namespace dragoman::waves {

class Lockstep {
public:
    // Of a compute shader. If it has atomics, their uses must be counted.
    explicit Lockstep(ir::Program& program);

    // Lets a Simulation check what seems to need a barrier, which is worth it where one costs much.
    void allow_simulation() { may_simulate_ = thread_count_ != 0; }

    // Barriers for the wave. Says whether any was needed.
    bool order_waves();
    // Barriers for the workgroup. Gives nothing, and changes nothing, if one is needed where not all threads come.
    std::optional<bool> order_workgroup();

private:
    // An index as `(base >> shift) + offset`, where the first term is a multiple of `stride`.
    struct Index {
        ir::Value base;
        uint32_t shift = 0;
        uint32_t stride = 1;
        int64_t offset = 0;
    };
    struct Event {
        ir::Value value;
        uint32_t resource = 0;
        ir::Type type{};
        Index index;
        bool reads = false;
        bool writes = false;   // neither for the guest's own barrier
        bool watches = false;  // it is a load that expects others to write
        bool is_fenced = false;
    };
    struct Stretch {
        uint32_t first = 0;  // in `events_`
        uint32_t end = 0;
        bool is_fenced = false;  // at its end
        uint32_t seen = 0;       // by the search of this number
    };

    bool orders_all_of(uint32_t resource) const;
    std::optional<Event> event_of(ir::Value value) const;
    Index index_of(ir::Value value, ir::Value in_use, unsigned depth = 0) const;
    std::vector<ir::Value> conditions_of_use() const;
    const Divergence& divergence();
    bool are_apart(const Event& earlier, const Event& later);
    bool may_meet(const Event& earlier, const Event& later);
    bool search(uint32_t event, std::vector<ir::BlockId>* borders);
    bool add_barriers(uint32_t fence);

    ir::Program& program_;
    uint32_t thread_count_;
    bool may_simulate_ = false;
    std::vector<Event> events_;
    std::vector<Stretch> stretches_;  // by block
    std::vector<uint32_t> shared_resources_;
    std::optional<Divergence> divergence_;
    std::optional<Simulation> simulation_;
    std::optional<LaneOffsets> offsets_;
    uint32_t searches_ = 0;
    int64_t steps_left_ = 1 << 22;
};

}  // namespace dragoman::waves
