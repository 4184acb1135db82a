#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <thread>

#include "cache/files.hpp"
#include "cache/settings.hpp"
#include "commands.hpp"

namespace dragoman::cli {
namespace {

// Counts, and draws a bar: in place on a terminal, else a line for each tenth.
class Progress {
public:
    explicit Progress(size_t total) : total_(total) {}

    void count(bool is_new, const std::string& path, const std::string& error) {
        const std::lock_guard lock(mutex_);
        const char* const clear = terminal_ ? "\r\033[K" : "";
        if (!error.empty()) fmt::print(stderr, "{}{}: {}\n", clear, printable(path), error);
        ++(!error.empty() ? failed : is_new ? translated : present);
        const size_t done = failed + translated + present;
        if (terminal_ || 10 * done / total_ != 10 * (done - 1) / total_)
            fmt::print(stderr, "{}[{:<40}] {}/{}{}", clear, std::string(40 * done / total_, '#'), done, total_,
                       terminal_ && done < total_ ? "" : "\n");
    }

    size_t translated = 0;
    size_t present = 0;
    size_t failed = 0;

private:
    const size_t total_;
    const bool terminal_ = isatty(STDERR_FILENO) != 0;
    std::mutex mutex_;
};

void warm_one(ShaderCache& cache, const std::string& path, Progress& progress) try {
    const std::vector<uint8_t> blob = read_file(path);
    const auto target = open_input(blob).target;
    if (!target) fail("it is no dump: it has no \"host\" to say which device it is for");
    const Outcome outcome = cache.get({blob}, *target);
    progress.count(outcome.origin == Outcome::translator, path, outcome.shader->error + outcome.disk_error);
} catch (const std::exception& error) {
    progress.count(false, path, error.what());
}

}  // namespace

void warm(const Arguments& arguments) {
    Settings settings = read_settings();
    for (const std::string& complaint : settings.complaints) fmt::print(stderr, "dragoman: warning: {}\n", complaint);
    if (settings.cache.disk_folder.empty()) fail("the disk cache is turned off: see DRAGOMAN_DISK_CACHE");
    settings.cache.memory_bytes = 0;
    ShaderCache cache(settings.cache);

    if (!std::filesystem::is_directory(arguments.input)) fail("{} is not a folder", arguments.input);
    std::vector<std::string> paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(arguments.input))
        if (entry.path().extension() == ".drgm") paths.push_back(entry.path().string());
    if (paths.empty()) fail("there are no dumps (*.drgm) in {}", arguments.input);

    Progress progress(paths.size());
    std::atomic<size_t> next = 0;
    const unsigned jobs = arguments.jobs != 0 ? arguments.jobs : std::thread::hardware_concurrency();
    std::vector<std::jthread> threads(std::clamp<size_t>(jobs, 1, paths.size()));
    for (std::jthread& thread : threads)
        thread = std::jthread([&] {
            for (size_t index = next++; index < paths.size(); index = next++) warm_one(cache, paths[index], progress);
        });
    threads.clear();
    fmt::print("{} translated, {} already in {}, {} failed\n", progress.translated, progress.present,
               settings.cache.disk_folder, progress.failed);
    if (progress.failed == paths.size()) fail("no dump could be used");
}

}  // namespace dragoman::cli
