// Serialized root signatures, and their layouts in Vulkan.
#pragma once

#include "base/bytes.hpp"
#include "base/host.hpp"
#include "dxil/files/binding_model.hpp"

namespace dragoman::dxil {

// Of D3D12_ROOT_SIGNATURE_FLAGS.
namespace root_flag {
inline constexpr uint32_t local = 0x80, indexes_resources = 0x400, indexes_samplers = 0x800;
}

// `blob` is the part RTS0, or a container with one.
RootLayout read_root_signature(Bytes blob, bool is_local, const BindingModel& model, const Host& host);

}  // namespace dragoman::dxil
