// The rings through which the stages before the copy shader hand their vertices on. docs/reference/gcn-stages.md has
// their addresses.
#pragma once

#include "gcn/lift/patch.hpp"

namespace dragoman::gcn {

class Rings {
public:
    Rings(const Shader& shader, const Resources& resources) : shader_(shader), resources_(resources) {}

    // Declares the stage's varyings. A geometry shader's modes are set by then.
    void declare(Builder& b);

    // `moved` is what the code has added to the V#'s address.
    Words access(const Entry& ring, Ref moved, Ref address, Access how, const Words& data) const;

    // What a geometry shader has stored for its vertices. It is private memory, since the copy shader runs in the same
    // invocation.
    Ref emitted_words(Builder& b) const { return b.descriptor(emitted_); }

    std::optional<Patch> patch;

private:
    Ref load_vertex(Ref address) const;
    uint32_t start_of_stream(const Entry& ring) const;

    const Shader& shader_;
    const Resources& resources_;
    std::optional<Record> vertex_;  // that an ES stores, and a GS loads
    uint32_t emitted_ = 0;          // a resource
};

}  // namespace dragoman::gcn
