#include "cache/files.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>

namespace dragoman {
namespace {

struct Close {
    void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, Close>;

[[noreturn]] void cannot(std::string_view verb, const std::string& path,
                         std::error_code cause = {errno, std::generic_category()}) {
    fail("cannot {} {}: {}", verb, path, cause.message());
}

}  // namespace

std::vector<uint8_t> read_file(const std::string& path, size_t most) {
    const File file(std::fopen(path.c_str(), "rb"));
    if (!file) cannot("read", path);
    return read_stream(file.get(), path, most);
}

std::vector<uint8_t> read_stream(FILE* stream, const std::string& name, size_t most) {
    std::vector<uint8_t> bytes;
    size_t size = 0;
    while (size == bytes.size() && size < most) {
        bytes.resize(std::min(2 * size + 65536, most));
        size += std::fread(bytes.data() + size, 1, bytes.size() - size, stream);
    }
    if (std::ferror(stream)) cannot("read", name);
    bytes.resize(size);
    return bytes;
}

void write_file(const std::string& path, Bytes bytes) {
    File file(std::fopen(path.c_str(), "wb"));
    const bool written = file && (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1);
    if (!written || std::fclose(file.release()) != 0) cannot("write", path);
}

void publish_file(const std::string& path, Bytes bytes) {
    std::error_code error;
    std::filesystem::create_directories(std::filesystem::path(path).parent_path(), error);
    const std::string draft = fmt::format("{}.{:08x}.tmp", path, std::random_device()());
    try {
        write_file(draft, bytes);
        std::filesystem::rename(draft, path, error);
        if (error) cannot("write", path, error);
    } catch (const Error&) {
        std::filesystem::remove(draft, error);
        throw;
    }
}

}  // namespace dragoman
