#include "batch.hpp"

#include <algorithm>
#include <atomic>
#include <regex>
#include <thread>

#include "paths.hpp"
#include "system.hpp"

namespace dragoman::cli {
namespace {

// On a terminal the bar is drawn in place, and has to make way for whatever comes next.
const char* clear_line() { return is_terminal(stderr) ? "\r\033[K" : ""; }

std::string without_numbers(std::string_view cause) {
    static const std::regex number(R"(\b(0x[0-9a-f]+|[0-9]+)\b)");
    return std::regex_replace(std::string(cause), number, "N");
}

}  // namespace

std::vector<std::string> files_under(const std::string& folder) {
    std::vector<std::string> paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
        if (std::error_code error; entry.is_regular_file(error)) paths.push_back(entry.path().string());
    std::ranges::sort(paths);
    return paths;
}

void Batch::run(std::span<const std::string> paths, unsigned jobs, const std::function<void(size_t)>& work) {
    std::atomic<size_t> next = 0;
    const auto take_files = [&] {
        for (size_t index = next++; index < paths.size(); index = next++) {
            try {
                work(index);
            } catch (const Error& error) {
                note_failure(index, paths[index], error.what(), error.cause_at);
            } catch (const std::exception& error) {
                note_failure(index, paths[index], error.what(), 0);
            }
            advance(paths.size());
        }
    };
    const size_t wanted = jobs != 0 ? jobs : std::max(std::thread::hardware_concurrency(), 1U);
    std::vector<std::thread> threads(std::min({wanted, paths.size(), size_t{256}}));
    for (std::thread& thread : threads) thread = std::thread(take_files);
    for (std::thread& thread : threads) thread.join();
}

void Batch::say(const std::string& path, std::string_view text) {
    const std::lock_guard lock(mutex_);
    fmt::print(stderr, "{}{}: {}\n", clear_line(), shown(path), text);
}

void Batch::note_failure(size_t index, const std::string& path, std::string_view message, size_t cause_at) {
    say(path, message);
    const std::lock_guard lock(mutex_);
    ++failures_;
    Cause& cause = causes_[without_numbers(message.substr(cause_at))];
    ++cause.files;
    if (index > cause.first) return;
    cause.first = index;
    cause.example = fmt::format("{} (as in {})", message.substr(cause_at), shown(path));
}

// A log gets a line for each tenth.
void Batch::advance(size_t total) {
    constexpr size_t width = 40;
    const std::lock_guard lock(mutex_);
    const size_t done = ++done_;
    const bool in_place = is_terminal(stderr);
    if (!in_place && 10 * done / total == 10 * (done - 1) / total) return;
    fmt::print(stderr, "{}[{:<{}}] {}/{}{}", clear_line(), std::string(width * done / total, '#'), width, done, total,
               in_place && done < total ? "" : "\n");
}

void Batch::print_causes() const {
    std::vector<const Cause*> sorted;
    for (const auto& [text, cause] : causes_) sorted.push_back(&cause);
    std::ranges::stable_sort(sorted, std::greater(), &Cause::files);
    for (const Cause* cause : sorted) fmt::print("{:>6}  {}\n", cause->files, cause->example);
}

}  // namespace dragoman::cli
