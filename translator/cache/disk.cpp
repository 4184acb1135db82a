#include "cache/disk.hpp"

#include <filesystem>

#include "cache/eviction.hpp"
#include "cache/files.hpp"
#include "cache/record.hpp"

namespace dragoman {

std::string DiskCache::path_of(Hash key) const { return fmt::format("{}/{}{}", folder_, key.text(), entry_suffix); }

std::vector<uint8_t> DiskCache::load_bytes(Hash key) const {
    if (folder_.empty()) return {};
    const std::string path = path_of(key);
    std::error_code absent;
    std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), absent);
    if (absent == std::errc::no_such_file_or_directory) return {};
    try {
        return read_file(path);
    } catch (const Error&) {
        return {};
    }
}

std::shared_ptr<CachedShader> DiskCache::load(Hash key) const {
    const std::vector<uint8_t> record = load_bytes(key);
    try {
        return record.empty() ? nullptr : std::make_shared<CachedShader>(read_record(key, record));
    } catch (const Error&) {
        return {};
    }
}

std::string DiskCache::store_bytes(Hash key, Bytes record) const {
    if (folder_.empty()) return {};
    try {
        make_room(folder_, budget_, record.size());
        publish_file(path_of(key), record);
        return {};
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

std::string DiskCache::store(Hash key, const CachedShader& shader) const {
    return folder_.empty() ? "" : store_bytes(key, write_record(key, shader));
}

}  // namespace dragoman
