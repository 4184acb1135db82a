// The keys that Maxwell and GCN have in common.
#pragma once

#include "base/draw_options.hpp"
#include "state/state.hpp"

namespace dragoman {

// `{"push": BYTE}` or `{"set": S, "binding": B, "offset": BYTE}`, among the keys of an object. A buffer that may
// be numbered needs no binding.
BlockPlace read_block_place(const Node& given, bool may_be_numbered = false);
RunTime read_run_time(const GuestState& state);
// Only those keys are asked for that bear on the stage.
DrawOptions read_draw_options(GuestState& state, Stage stage);

// How many elements a table of handles has whose index the code does not bound; 0 if the state does not say.
uint32_t read_table_length(const GuestState& state);

}  // namespace dragoman
