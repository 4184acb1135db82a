// Scalar loads at fixed offsets from buffers that the shader does not write. Each is made once, and before any loop.
#pragma once

#include "gcn/lift/access.hpp"

namespace dragoman::gcn {

class HoistedLoads {
public:
    // Without a size, the buffer is as large as the bound range.
    void load(Ref memory, std::optional<uint64_t> size, uint64_t offset, std::span<Ref> words);

private:
    enum class Fetch : uint8_t { row, word, checked_word };

    Ref fetch(Ref memory, uint32_t offset, Fetch how);

    std::unordered_map<uint64_t, Value> made_;  // by resource, offset and Fetch
};

}  // namespace dragoman::gcn
