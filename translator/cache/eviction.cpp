// Listing a large folder takes most of a second, so nothing ever does. Instead a sweep goes round the folder, a few
// files further for each new entry, as the hand of a clock does. When the cache is nearly full it evicts the least
// recently used of those that it passes. Two small files hold the state that processes share:
//
//   dragoman.ledger  Its length is the number of blocks in use. Appending to a file is a counter that needs no lock.
//   dragoman.sweep   Where the sweep stands, and how many blocks it has seen on this lap.
//
// Races, crashes and files that the user deletes make the ledger wrong. The count at the end of each lap corrects it.
#include "cache/eviction.hpp"

#include <dirent.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>

#include "cache/files.hpp"
#include "cache/hash.hpp"

namespace dragoman {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t block_size = 4096;

uint64_t blocks_for(uint64_t bytes) { return (bytes + block_size - 1) / block_size; }

// An entry, or the draft of one. The folder may hold the user's files too.
bool is_ours(std::string_view name) {
    return name.find_first_not_of("0123456789abcdef") == 32 && name.substr(32).starts_with(entry_suffix);
}

struct Sweep {
    int64_t position = 0;  // as telldir() gave it; 0 at the start of a lap
    uint64_t blocks = 0;
    uint64_t checksum = 0;

    uint64_t right_checksum() const { return hash_of(bytes_of(std::span(this, 1)).first(sizeof *this - 8)).low; }
};

// A missing or damaged file starts a new lap.
Sweep read_sweep(const fs::path& path) {
    Sweep sweep;
    std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&sweep), sizeof sweep);
    return sweep.checksum == sweep.right_checksum() ? sweep : Sweep{};
}

// In place: a file system may flush a file that was truncated or renamed, which takes milliseconds.
void write_sweep(const fs::path& path, Sweep sweep) {
    sweep.checksum = sweep.right_checksum();
    const auto mode = std::ios::binary | (fs::exists(path) ? std::ios::in : std::ios::out);
    std::ofstream(path, mode).write(reinterpret_cast<const char*>(&sweep), sizeof sweep);
}

struct Entry {
    fs::file_time_type used;
    uint64_t blocks;
    fs::path path;
};

struct CloseFolder {
    void operator()(DIR* folder) const { closedir(folder); }
};

// The entries among the next `count` files. `position` moves past them, or back to 0 at the folder's end.
std::vector<Entry> next_entries(const std::string& folder, int64_t& position, size_t count) {
    const std::unique_ptr<DIR, CloseFolder> listing(opendir(folder.c_str()));
    if (!listing) fail("cannot list {}: {}", folder, std::generic_category().message(errno));
    if (position != 0) seekdir(listing.get(), static_cast<long>(position));
    std::vector<Entry> entries;
    for (; count > 0; --count) {
        const dirent* const file = readdir(listing.get());
        position = file ? telldir(listing.get()) : 0;
        if (!file) break;
        if (!is_ours(file->d_name)) continue;
        const fs::path path = fs::path(folder) / file->d_name;
        std::error_code gone;  // another process may be evicting too
        const uint64_t size = fs::file_size(path, gone);
        if (!gone) entries.push_back({fs::last_write_time(path, gone), blocks_for(size), path});
    }
    return entries;
}

// Removes the oldest of the entries, to free `wanted` blocks. The newer half stays, so what is in use survives.
uint64_t evict(std::vector<Entry>& entries, uint64_t wanted) {
    std::ranges::sort(entries, {}, &Entry::used);
    uint64_t freed = 0;
    for (const Entry& entry : std::span(entries).first(std::min((entries.size() + 1) / 2, most_files_evicted))) {
        if (freed >= wanted) break;
        if (std::error_code kept; fs::remove(entry.path, kept)) freed += entry.blocks;
    }
    return freed;
}

uint64_t minus(uint64_t from, uint64_t amount) { return from - std::min(from, amount); }

}  // namespace

void make_room(const std::string& folder, uint64_t budget, uint64_t size) {
    const uint64_t blocks = blocks_for(size);
    const uint64_t most = budget / block_size;
    if (blocks > most) fail("it is larger than the disk cache's budget");
    fs::create_directories(folder);
    const fs::path ledger = fs::path(folder) / "dragoman.ledger";
    const fs::path sweep_file = fs::path(folder) / "dragoman.sweep";
    std::ofstream counter(ledger, std::ios::app);
    if (!counter) fail("cannot write {}", ledger.string());

    // Eviction starts early, which leaves room for an entry that is larger than what one call can free.
    const uint64_t nearly_full = most - most / 8;
    const uint64_t recorded = fs::file_size(ledger);
    const size_t count = recorded + blocks > nearly_full ? most_files_examined : most_files_examined / 4;
    Sweep sweep = read_sweep(sweep_file);
    std::vector<Entry> entries = next_entries(folder, sweep.position, count);
    for (const Entry& entry : entries) sweep.blocks += entry.blocks;
    const bool ends_lap = sweep.position == 0;

    uint64_t used = ends_lap ? sweep.blocks : std::max(recorded, sweep.blocks);
    const uint64_t freed = evict(entries, minus(used + blocks, nearly_full));
    used = minus(used, freed);
    if (used != recorded) fs::resize_file(ledger, used);
    const bool fits = used + blocks <= most;
    // The new entry may land behind the sweep. If it lands ahead it counts twice, which errs on the safe side.
    sweep.blocks = ends_lap ? 0 : minus(sweep.blocks, freed) + (fits ? blocks : 0);
    write_sweep(sweep_file, sweep);
    if (!fits) fail("the cache is over its budget, and each new shader frees only a part of it");
    if (!(counter << std::string(blocks, '.') << std::flush)) fail("cannot write {}", ledger.string());
}

}  // namespace dragoman
