// What each handle of each access may be, and how to tell at run time.
#pragma once

#include <deque>
#include <unordered_map>

#include "resources/trace.hpp"

namespace dragoman::resources {

struct Choice {
    struct Alternative {
        ir::Candidate candidate;
        uint32_t number;  // that the selector has for it
    };

    std::vector<Alternative> alternatives;
    ir::Value selector;  // none if only one number occurs
    ir::Value index;     // of whichever candidate it is; none if no candidate has one
    bool may_be_none = false;
};

// An access has one or two.
inline size_t count_handles(const ir::Program& program, const ir::Inst& access) {
    return access.count > 1 && program.is(program.operands(access)[1], ir::Op::RawHandle) ? 2 : 1;
}

class Choices {
public:
    // Traces and binds every handle of the program.
    Choices(ir::Builder& b, ir::Binder& binder);

    const Choice& of(ir::Value access, size_t handle) const { return *by_access_.at(2 * access.id + handle); }

private:
    const Choice& choose(ir::Value access, size_t handle);
    Choice bind(const Trace& trace, uint32_t kind, ir::BlockId block);
    std::span<const LoadedFrom> places_of(ir::Value load);
    void find_escapes(std::vector<ir::Value> sources);

    ir::Builder& b_;
    ir::Program& program_;
    ir::Binder& binder_;
    Order order_;
    Tracer::Loads loads_;
    Tracer tracer_;
    std::deque<Choice> choices_;
    std::unordered_map<size_t, const Choice*> by_access_;
    std::unordered_map<uint32_t, const Choice*> by_handle_;  // those that are the same for any access
    std::unordered_map<uint32_t, std::vector<LoadedFrom>> loaded_from_;
    std::vector<ir::Value> untraced_;  // handles
    unsigned depth_ = 0;               // of loads through loads
};

}  // namespace dragoman::resources
