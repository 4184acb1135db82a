// Help with a misspelt word.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace dragoman {

// The end of a message, such as `; did you mean "translate"?`. Empty if none of `known` is close to the word.
std::string suggestion(std::string_view word, std::span<const std::string_view> known);

}  // namespace dragoman
