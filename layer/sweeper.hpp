// Rids a map of entries about objects that are gone, where nothing tells the map when they go.
#pragma once

#include <cstddef>

namespace dragoman {

// It sweeps only a map that has doubled since the last time, so that each new entry pays for a few steps.
class Sweeper {
public:
    template <class Map, class Condition>
    void sweep(Map& map, Condition is_stale) {
        if (map.size() <= 2 * size_after_sweep_) return;
        erase_if(map, is_stale);
        size_after_sweep_ = map.size();
    }

private:
    size_t size_after_sweep_ = 0;
};

}  // namespace dragoman
