// JSON that is put together, as text in one spelling. The JSON library's own documents cannot serve inside an
// application: they allocate while they are destroyed, and end the process if that fails.
#pragma once

#include <map>
#include <span>
#include <string>

#include "base/bytes.hpp"
#include "state/state.hpp"

namespace dragoman::json {

// Keys, and the JSON of their values.
using Members = std::map<std::string, std::string, std::less<>>;

// Of a state; none for no text.
Members members_of(std::string_view state);
Members members_of(const Stated& state);
// `what` names the text, for the Error when it is not JSON.
std::string respelled(std::string_view text, std::string_view what);

std::string string(std::string_view text);
std::string base64(Bytes bytes);  // as a string
std::string list(std::span<const std::string> items);
std::string object(const Members& members);

}  // namespace dragoman::json
