// What a shader reads to find its resources: the root arguments, the shader record and the table of views.
#pragma once

#include "dxil/files/settings.hpp"
#include "ir/builder.hpp"

namespace dragoman::dxil {

// A buffer's bytes: those of a descriptor, or those from `base` on in it or at a device address.
struct Memory {
    ir::Ref descriptor;
    ir::ResourceKind kind;
    ir::Ref base;
    ir::Ref size;  // in bytes, if it ends before its descriptor does
};

class RootData {
public:
    RootData(ir::Builder& builder, const Settings& settings, const Host& host)
        : b(builder), settings_(settings), host_(host) {}

    ir::Ref address(const Placement& place);
    // In the heaps.
    ir::Ref table_start(const Placement& place);
    // Of a constant buffer that declares that many bytes. `reach` is where the access ends, if that is known.
    Memory constants(const Placement& place, uint32_t declared, std::optional<uint32_t> reach);

    ir::Ref view_word(ir::Ref heap_index, Views::Word which);
    ir::Ref view_address(ir::Ref heap_index);

private:
    BlockPlace global_place() const;
    Memory bytes_at(const Placement& place, uint32_t count);
    ir::Ref word(const Placement& place, uint32_t index);

    ir::Builder& b;
    const Settings& settings_;
    const Host& host_;
    uint32_t global_ = none;  // these three are resources
    uint32_t record_ = none;
    uint32_t views_ = none;
};

}  // namespace dragoman::dxil
