// From the types of dragoman.h to ours, for the library and the layer alike.
#pragma once

#include <dragoman.h>

#include <cstring>

#include "cache/cache.hpp"

namespace dragoman {

// Copies a structure of another version than ours. Members that it lacks are zero; those that we lack have to be.
void adopt_bytes(const void* theirs, void* ours, size_t size, std::string_view what);

// A caller's structure at our size. `what` names it, for the Error if it is missing or invalid.
template <class T>
T adopt(const T* theirs, std::string_view what) {
    if (theirs && theirs->struct_size == sizeof(T)) return *theirs;
    T ours{};
    adopt_bytes(theirs, &ours, sizeof ours, what);
    return ours;
}

// A caller in C may put any number into an enumeration. C++ may not load it as one before it has been checked,
// which GCC's std::bit_cast does.
template <class Enumeration>
uint32_t number_in(const Enumeration& given) {
    uint32_t number = 0;
    static_assert(sizeof given == sizeof number);
    std::memcpy(&number, &given, sizeof number);
    return number;
}

// An argument that must not be null.
template <class T>
T& required(T* pointer, std::string_view what) {
    if (!pointer) fail("{} is NULL", what);
    return *pointer;
}

// Keeps the text for dragoman_get_error().
DragomanResult note_failure(DragomanResult result, const char* text) noexcept;

// Runs a function of the C API. A refused shader is returned as a value, so an Error means an invalid argument.
template <class Work>
DragomanResult as_result(const Work& work) noexcept try {
    return work();
} catch (const Error& error) {
    return note_failure(DRAGOMAN_ERROR_INVALID_ARGUMENT, error.what());
} catch (...) {
    return note_failure(DRAGOMAN_ERROR_OUT_OF_MEMORY, "out of memory");
}

// The same for one that hands out an object. `*out` is null unless `make` returns.
template <class T, class Make>
DragomanResult hand_out(T** out, const Make& make) noexcept {
    return as_result([&] {
        required(out, "the place for the result") = nullptr;
        *out = make();
        if constexpr (std::is_same_v<T, const DragomanShader>)
            if ((*out)->error) return note_failure(DRAGOMAN_ERROR_REFUSED, (*out)->error);
        return DRAGOMAN_SUCCESS;
    });
}

// `state` and `ask` may be null.
Request make_request(const void* code, size_t size, const char* state, DragomanAsk ask, void* user);

// It lasts as long as the shader does.
const DragomanShader& view_of(const CachedShader& shader);

}  // namespace dragoman
