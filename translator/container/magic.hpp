// What a blob is, by its first bytes.
#pragma once

#include <string>
#include <string_view>

#include "base/bytes.hpp"

namespace dragoman {

// `unknown` inside an envelope is bare code.
enum class Format : uint8_t { unknown, spirv, envelope, dksh, cubin, hsa, orbis, dxil };

// A damaged container still counts as its format, so that its own reader can say where the damage is.
Format identify(Bytes blob) noexcept;

// What bytes of an unknown format seem to be, as a noun: "Direct3D 11 bytecode".
std::string describe_foreign(Bytes blob);

// The envelope's `isa` for a guest's container; empty for any other format.
std::string_view isa_of(Format format);

}  // namespace dragoman
