// Work on many files: on all cores, with a progress bar, and with a summary of what went wrong.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace dragoman::cli {

// All regular files under it, sorted.
std::vector<std::string> files_under(const std::string& folder);

class Batch {
public:
    // Calls `work` with the index of each path. What that throws is the file's failure. 0 jobs are one for each core.
    void run(std::span<const std::string> paths, unsigned jobs, const std::function<void(size_t)>& work);
    // Prints a line about a file, above the bar.
    void say(const std::string& path, std::string_view text);

    size_t failures() const { return failures_; }
    // The commonest first. Causes that differ only in their numbers count as one.
    void print_causes() const;

private:
    struct Cause {
        size_t files = 0;
        size_t first = SIZE_MAX;  // the index of the file that serves as the example
        std::string example;
    };

    void note_failure(size_t index, const std::string& path, std::string_view message, size_t cause_at);
    void advance(size_t total);

    std::mutex mutex_;
    size_t done_ = 0;
    size_t failures_ = 0;
    std::map<std::string, Cause> causes_;
};

}  // namespace dragoman::cli
