#include "system.hpp"

#include <array>
#include <cstdlib>

#include "base/error.hpp"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <windows.h>
#else
#include <dlfcn.h>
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

std::filesystem::path data_folder_beside(const std::filesystem::path& program) {
    return (program.parent_path() / DRAGOMAN_DATA_FOLDER).lexically_normal();
}

}  // namespace

#ifdef _WIN32

std::filesystem::path own_data_folder() { return data_folder_beside(std::filesystem::absolute(_pgmptr)); }

bool is_terminal(FILE* stream) { return _isatty(_fileno(stream)) != 0; }

FILE* as_binary(FILE* stream) {
    _setmode(_fileno(stream), _O_BINARY);
    return stream;
}

void* loader_function(const char* name) {
    const HMODULE loader = LoadLibraryA("vulkan-1.dll");
    if (!loader) fail("there is no Vulkan loader: vulkan-1.dll cannot be opened");
    return reinterpret_cast<void*>(GetProcAddress(loader, name));
}

std::string library_of(const void* function) {
    HMODULE library = nullptr;
    std::array<char, MAX_PATH> path{};
    const DWORD how = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    if (GetModuleHandleExA(how, static_cast<const char*>(function), &library))
        GetModuleFileNameA(library, path.data(), MAX_PATH);
    return path.data();
}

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

std::filesystem::path own_data_folder() { return data_folder_beside(std::filesystem::canonical("/proc/self/exe")); }

bool is_terminal(FILE* stream) { return isatty(fileno(stream)) != 0; }

FILE* as_binary(FILE* stream) { return stream; }

void* loader_function(const char* name) {
    void* const loader = dlopen("libvulkan.so.1", RTLD_NOW);
    if (!loader) fail("there is no Vulkan loader: {}", dlerror());
    return dlsym(loader, name);
}

std::string library_of(const void* function) {
    Dl_info library{};
    return dladdr(function, &library) != 0 ? library.dli_fname : "";
}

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
