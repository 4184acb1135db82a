// What a front end is given.
#pragma once

#include <optional>

#include "base/bytes.hpp"
#include "base/host.hpp"
#include "base/reflection.hpp"
#include "container/magic.hpp"
#include "state/state.hpp"

namespace dragoman {

struct Source {
    Format format;               // of `code`
    Bytes code;                  // without the envelope
    std::optional<Stage> stage;  // the envelope's
    GuestState& state;
    const Host& host;
    std::optional<uint32_t> listed;  // the one offset that a listing needs to have
    bool is_for_listing = false;     // then code may lack what only a translation needs

    bool lists(uint32_t offset) const { return listed.value_or(offset) == offset; }
};

}  // namespace dragoman
