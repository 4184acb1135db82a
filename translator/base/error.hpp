// The one error type. It is thrown inside the translator and becomes a value at the edges.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace dragoman {

struct Error : std::runtime_error {
    explicit Error(const std::string& message, std::optional<uint32_t> instruction = {})
        : std::runtime_error(message), offset(instruction) {}

    // Where the instruction at fault stands in the guest's listing. translate() adds the guest and the instruction's
    // text to the message.
    std::optional<uint32_t> offset;
    size_t cause_at = 0;  // where the message goes on after those
};

[[noreturn]] void throw_error(std::optional<uint32_t> offset, fmt::string_view format, fmt::format_args arguments);

// fmt 9 only converts a format to its text, and fmt 12 deprecates that.
fmt::string_view text_of_format(const auto& format) {
#if FMT_VERSION >= 100000
    return format.get();
#else
    return format;
#endif
}

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw_error({}, text_of_format(format), fmt::make_format_args(arguments...));
}

template <class... Arguments>
[[noreturn]] void fail_at(uint32_t offset, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw_error(offset, text_of_format(format), fmt::make_format_args(arguments...));
}

// Text from a blob, fit for a message: short, on one line, and without control characters.
std::string printable(std::string_view text);

}  // namespace dragoman
