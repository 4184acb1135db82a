// Bindings for the resources that were found in the code, and that no state has placed.
#pragma once

#include <set>

#include "ir/program.hpp"

namespace dragoman::ir {

// By resource. It needs counted uses.
std::vector<bool> find_used_resources(const Program& program);

// Of one descriptor set.
class FreeBindings {
public:
    void reserve(uint32_t binding) { taken_.insert(binding); }
    // The first that is free from this one on.
    uint32_t take(uint32_t first) {
        for (auto next = taken_.lower_bound(first); next != taken_.end() && *next == first; ++next) ++first;
        reserve(first);
        return first;
    }

private:
    std::set<uint32_t> taken_;
};

}  // namespace dragoman::ir
