#include "cache/disk.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "cache/files.hpp"
#include "cache/record.hpp"

namespace dragoman {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view suffix = ".shader";
constexpr uint64_t block_size = 4096;

uint64_t blocks_for(uint64_t bytes) { return (bytes + block_size - 1) / block_size; }

// A record, or the draft of one. The folder may hold the user's files too.
bool is_ours(std::string_view name) {
    return name.find_first_not_of("0123456789abcdef") == 32 && name.substr(32).starts_with(suffix);
}

// Removes the least recently used records down to `most` blocks, and returns how many blocks are left.
uint64_t trim(const fs::path& folder, uint64_t most) {
    struct Record {
        fs::file_time_type used;
        uint64_t blocks;
        fs::path path;
    };
    std::vector<Record> records;
    uint64_t total = 0;
    std::error_code gone;  // another process may be trimming too
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (!is_ours(entry.path().filename().string())) continue;
        const uint64_t size = entry.file_size(gone);
        if (!gone) total += records.emplace_back(entry.last_write_time(gone), blocks_for(size), entry.path()).blocks;
    }
    std::ranges::sort(records, {}, &Record::used);
    for (const Record& record : records) {
        if (total <= most) break;
        fs::remove(record.path, gone);
        total -= record.blocks;
    }
    return total;
}

}  // namespace

std::string DiskCache::path_of(Hash key) const { return fmt::format("{}/{}{}", folder_, key.text(), suffix); }

std::shared_ptr<Shader> DiskCache::load(Hash key) const {
    if (folder_.empty()) return {};
    const std::string path = path_of(key);
    std::error_code absent;
    fs::last_write_time(path, fs::file_time_type::clock::now(), absent);
    if (absent == std::errc::no_such_file_or_directory) return {};
    try {
        return std::make_shared<Shader>(read_record(key, read_file(path)));
    } catch (const Error&) {
        return {};
    }
}

// The ledger's length is the number of blocks in use. Appending to a file is a counter that needs no lock, so the
// folder is only listed when it is full.
void DiskCache::make_room(uint64_t size) const {
    const fs::path ledger = fs::path(folder_) / "dragoman.ledger";
    const uint64_t blocks = blocks_for(size);
    const uint64_t room = budget_ / block_size - blocks;
    std::error_code absent;
    if (const uint64_t used = fs::file_size(ledger, absent); absent || used > room) {
        fs::create_directories(folder_);
        write_file(ledger.string(), std::vector<uint8_t>(trim(folder_, absent ? room : room / 4 * 3), '.'));
    }
    if (!(std::ofstream(ledger, std::ios::app) << std::string(blocks, '.') << std::flush))
        fail("cannot write {}", ledger.string());
}

std::string DiskCache::store(Hash key, const Shader& shader) const {
    if (folder_.empty()) return {};
    try {
        const std::vector<uint8_t> record = write_record(key, shader);
        if (blocks_for(record.size()) > budget_ / block_size) return "it is larger than the disk cache's budget";
        make_room(record.size());
        publish_file(path_of(key), record);
        return {};
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

}  // namespace dragoman
