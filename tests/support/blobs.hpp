// Shaders and data for tests, as bytes.
#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "base/reflection.hpp"
#include "cache/hash.hpp"

namespace dragoman::test {

using Blob = std::vector<uint8_t>;

// The bytes of a vector, array or string.
template <class Contiguous>
Blob blob(const Contiguous& items) {
    const Bytes bytes = bytes_of(items);
    return {bytes.begin(), bytes.end()};
}
// blob({1.0F, 2.0F})
template <class T>
Blob blob(std::initializer_list<T> items) {
    return blob(std::span(items));
}

template <class T>
std::vector<T> elements(Bytes bytes) {
    std::vector<T> items(bytes.size() / sizeof(T));
    if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
    return items;
}

constexpr uint32_t bits(float number) { return std::bit_cast<uint32_t>(number); }

// A file under tests/fixtures.
Blob fixture(std::string_view path);
Blob envelope(std::string_view state, Bytes code);
// Plain SPIR-V for Vulkan 1.1, from glslang. "#version 460" is put in front.
Blob glsl(Stage stage, std::string_view source);

std::string source_path(std::string_view path);
std::string build_path(std::string_view path);

// Runs a command in the shell. The text is its output and its errors.
struct Ran {
    int status;
    std::string text;
};
Ran shell(const std::string& command);
// Runs the `dragoman` command.
Ran run_command(std::initializer_list<std::string> words);
// As one word for the shell.
std::string quoted(std::string_view text);

// An empty folder with a space in its path, removed with this object.
class Folder {
public:
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    const std::string& path() const { return path_; }
    std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }
    // The sorted paths of the files in it whose names end so.
    std::vector<std::string> files(std::string_view suffix) const;

private:
    std::string path_;
};

}  // namespace dragoman::test
