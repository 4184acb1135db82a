#include "api/bridge.hpp"

#include <algorithm>
#include <cstdio>

namespace dragoman {
namespace {

// A fixed buffer, since "out of memory" has to be stored without allocating.
thread_local std::array<char, 1024> last_failure;

}  // namespace

void adopt_bytes(const void* theirs, void* ours, size_t size, std::string_view what) {
    const size_t their_size = required(static_cast<const size_t*>(theirs), what);
    if (their_size <= sizeof their_size)
        fail("the struct_size of {} is {}, and should be its sizeof", what, their_size);
    const Bytes bytes(static_cast<const uint8_t*>(theirs), their_size);
    const size_t shared = std::min(their_size, size);
    if (std::ranges::any_of(bytes.subspan(shared), std::identity()))
        fail("{} sets members that this version of Dragoman lacks", what);
    std::memcpy(ours, theirs, shared);
}

DragomanResult note_failure(DragomanResult result, const char* text) noexcept {
    std::snprintf(last_failure.data(), last_failure.size(), "%s", text);
    return result;
}

Request make_request(const void* code, size_t size, const char* state, DragomanAsk ask, void* user) {
    Request request{{static_cast<const uint8_t*>(code), code ? size : 0}, state ? state : ""};
    if (ask)
        request.oracle = [ask, user](std::string_view key, std::string_view question) -> std::string {
            const char* answer = ask(user, std::string(key).c_str(), std::string(question).c_str());
            return answer ? answer : "";
        };
    return request;
}

}  // namespace dragoman

const char* dragoman_get_error() { return dragoman::last_failure.data(); }
