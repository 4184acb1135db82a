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

std::vector<uint8_t> read_file(const std::string& path) {
    const File file(std::fopen(path.c_str(), "rb"));
    if (!file) cannot("read", path);
    std::vector<uint8_t> bytes;
    size_t size = 0;
    while (size == bytes.size()) {
        bytes.resize(2 * size + 65536);
        size += std::fread(bytes.data() + size, 1, bytes.size() - size, file.get());
    }
    if (std::ferror(file.get())) cannot("read", path);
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
