// One V#, and how it turns an index and an offset into an address.
#pragma once

#include "gcn/lift/tables.hpp"

namespace dragoman::gcn {

class Buffer {
public:
    Buffer(Builder& builder, Tables& its_tables, const ir::Bound& bound);

    bool is_scratch() const { return entry && entry->kind == Kind::scratch; }
    // Its last word.
    uint32_t formats() const;
    // Whether it is the table's own array of records, and only read, as a vertex buffer is.
    bool is_plain_stream() const;

    // A scalar load, which checks `offset` against the whole size.
    void load(Ref offset, std::span<Ref> result);
    Words access(Ref index, Ref offset, Ref scalar_offset, Access how, const Words& data);
    // There is no range check in this mode.
    Words access_64(Pair offset, Access how, const Words& data);
    // Whether the last access began within range.
    Ref inside;

private:
    bool is_a_ring() const { return entry && is_ring(entry->kind); }
    Ref word(const ir::Bound& bound, size_t index);
    Ref stride() const { return words[1].field(16, 14); }
    Ref size() const { return words[2] * stride().with(Op::UMax, 1); }
    Words reach(Ref offset, Ref limit, Access how, const Words& data);
    Words reach_address(Ref offset, Ref limit, Access how, const Words& data);
    Ref swizzled(Ref index, Ref offset) const;

    Builder& b;
    Tables& tables;
    const Target& target;
    const Entry* entry;  // none if the code has made the V# from an address
    Ref memory;
    Words words;  // the first is how far the code has moved the entry's address, or else the address
    bool has_stride = true;
    bool is_whole_range = false;
};

}  // namespace dragoman::gcn
