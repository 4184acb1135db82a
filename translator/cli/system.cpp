#include "system.hpp"

#include <cstdlib>

#include "base/error.hpp"

#ifdef _WIN32
#include <process.h>
#else
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace dragoman::cli {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

[[noreturn]] void cannot_start(const std::string& program, int error) {
    fail("cannot start {}: {}", program, std::generic_category().message(error));
}

}  // namespace

#ifdef _WIN32

std::filesystem::path own_path() { return std::filesystem::absolute(_pgmptr); }

void set_variable(const char* name, const std::string& value) { _putenv_s(name, value.c_str()); }

// Windows joins the words into one line. Backslashes count double in front of a quotation mark.
int call(std::vector<std::string> words) {
    const std::string program = words[0];
    for (std::string& word : words) {
        std::string quoted = "\"";
        size_t backslashes = 0;
        for (const char letter : word) {
            if (letter == '"') quoted.append(backslashes + 1, '\\');
            backslashes = letter == '\\' ? backslashes + 1 : 0;
            quoted += letter;
        }
        word = quoted.append(backslashes, '\\') + '"';
    }
    errno = 0;
    const intptr_t status = _spawnvp(_P_WAIT, program.c_str(), pointers_to(words).data());
    if (status == -1 && errno != 0) cannot_start(program, errno);
    return static_cast<int>(status);
}

void become(std::vector<std::string> words) { std::exit(call(std::move(words))); }

#else

std::filesystem::path own_path() { return std::filesystem::canonical("/proc/self/exe"); }

void set_variable(const char* name, const std::string& value) {
    value.empty() ? unsetenv(name) : setenv(name, value.c_str(), 1);
}

int call(std::vector<std::string> words) {
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0].c_str(), nullptr, nullptr, pointers_to(words).data(), environ);
    if (error != 0) cannot_start(words[0], error);
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

void become(std::vector<std::string> words) {
    execvp(words[0].c_str(), pointers_to(words).data());
    cannot_start(words[0], errno);
}

#endif

}  // namespace dragoman::cli
