#include "base/error.hpp"

namespace dragoman {

void throw_error(std::optional<uint32_t> offset, fmt::string_view format, fmt::format_args arguments) {
    throw Error(fmt::vformat(format, arguments), offset);
}

std::string printable(std::string_view text) {
    constexpr size_t longest = 200;
    std::string result;
    for (const char letter : text.substr(0, longest)) {
        const auto byte = static_cast<unsigned char>(letter);
        result += byte >= ' ' && byte <= '~' ? std::string(1, letter) : fmt::format("\\x{:02x}", byte);
    }
    return text.size() > longest ? result + "..." : result;
}

}  // namespace dragoman
