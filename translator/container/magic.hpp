// What a blob is, by its first bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.hpp"

namespace dragoman {

// `unknown` inside an envelope is bare code.
enum class Format : uint8_t {
    unknown,
    spirv,
    envelope,
    dksh,
    nvn,
    bnsh,
    cubin,
    fat_binary,
    hsa,
    offload_bundle,
    orbis,
    dxil
};

// A damaged container still counts as its format, so that its own reader can say where the damage is.
Format identify(Bytes blob) noexcept;

// What bytes of an unknown format seem to be, as a noun: "Direct3D 11 bytecode".
std::string describe_foreign(Bytes blob);

// Whether its magic is that of a file which holds shaders in a form that we cannot take, so that it is no bare code.
bool is_known_foreign(Bytes blob);
// Whether it starts as the header of a Maxwell graphics program does, which has no magic.
bool has_program_header(Bytes blob);

// Where the footer of PS4 code is. It may lie a few words from where the first instruction says.
std::optional<uint64_t> find_orbis_footer(Bytes code);

inline constexpr uint32_t nvn_code_magic = 0x12345678, nvn_control_magic = 0x98761234;
inline constexpr uint32_t piglet_magic = 0xe891bc71;
inline constexpr uint32_t orbis_first_instruction = 0xBEEB03FF;  // s_mov_b32 vcc_hi, literal
inline constexpr uint32_t orbis_footer_slack = 64;               // in bytes

// The envelope's `isa` for a guest's container; empty for any other format.
std::string_view isa_of(Format format);

}  // namespace dragoman
