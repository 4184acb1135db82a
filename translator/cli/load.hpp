// The shaders that a command line names.
#pragma once

#include <functional>

#include "cache/input.hpp"
#include "commands.hpp"
#include "translate/translate.hpp"

namespace dragoman::cli {

// What the options add to each input's state.
json::Members state_in(const Arguments& arguments);

// Whether it is meant for us, by its first bytes or by the state. It may yet be refused.
bool seems_a_shader(Bytes blob, const json::Members& state);
Input open_shader(Bytes blob, json::Members state);

// Runs `work` on the one input. An Error gets the file's name.
void with_input(const Arguments& arguments, const std::function<void(const Input&)>& work);

// For the host and with the answers that a dump recorded.
Translation translate_input(const Input& input, Options options = {});

}  // namespace dragoman::cli
