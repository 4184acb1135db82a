// A guest's code as text.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace dragoman {

struct Listing {
    struct Line {
        uint32_t offset;  // what errors and the IR's origins refer to
        std::string text;
    };
    std::string entry;  // the entry point's name
    std::vector<Line> lines;
};

}  // namespace dragoman
