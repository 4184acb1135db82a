// The whole JSON library, for the few files that write state as well as read it.
#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace dragoman {

using Json = nlohmann::json;

inline constexpr int deepest_json = 64;  // the library copies and prints by recursion
inline constexpr size_t longest_json = 16 << 20;

// `what` names the text, for the Error when it is not JSON.
Json parse_json(std::string_view text, std::string_view what);

// An object; an empty one for no text.
Json parse_state(std::string_view text);

}  // namespace dragoman
