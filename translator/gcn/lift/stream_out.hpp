// Stream-out is ordinary code on the guest: each lane stores its vertex at an offset that the hardware has counted up.
// Here the lane is the first, and each buffer's offset is a tag that no buffer is long enough for. So the address of
// such a store is a constant, which names a word of Vulkan's transform feedback.
#pragma once

#include "gcn/lift/access.hpp"
#include "lower/stages.hpp"

namespace dragoman::gcn {

class StreamOut {
public:
    StreamOut(const Shader& shader, const Host& host);

    bool is_on() const { return field(rsrc2_, 12, 1); }
    // The one to which the copy shader's exports belong.
    uint32_t rasterized_stream() const;
    // Up to the last that is rasterized, or that some buffer is written from.
    uint32_t count_streams() const;
    // The SGPRs after the user's.
    std::vector<Ref> sgprs(Ref stream) const;

    // Whether it lies in one of the buffers.
    bool is_tagged(Ref address) const;
    void store(Ref address, Ref value);

private:
    static constexpr uint32_t first_tag = 0xe0000000, tag_step = 1 << 24;

    uint32_t stream_of(uint32_t buffer) const;
    uint32_t varying_for(ir::Program& program, uint32_t buffer, uint32_t offset);

    const Shader& shader_;
    const Host& host_;
    uint32_t rsrc2_;  // of the VS
    std::optional<ir::SpareLocations> spare_;
    std::map<uint32_t, uint32_t> locations_;  // by address / 16
    std::map<uint32_t, uint32_t> varyings_;   // by address
};

}  // namespace dragoman::gcn
