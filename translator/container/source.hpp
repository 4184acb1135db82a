// What a front end is given.
#pragma once

#include <optional>

#include "base/bytes.hpp"
#include "base/host.hpp"
#include "base/reflection.hpp"
#include "container/state.hpp"

namespace dragoman {

// `unknown` inside an envelope is bare code.
enum class Format : uint8_t { unknown, spirv, envelope, dksh, cubin, hsa, orbis, dxil };

struct Source {
    Format format;               // of `code`
    Bytes code;                  // without the envelope
    std::optional<Stage> stage;  // the envelope's
    GuestState& state;
    const Host& host;
};

}  // namespace dragoman
