#include "support/blobs.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "cache/files.hpp"
#include "state/envelope.hpp"

namespace dragoman::test {

std::string source_path(std::string_view path) { return fmt::format("{}/{}", SOURCE_FOLDER, path); }
std::string build_path(std::string_view path) { return fmt::format("{}/{}", BUILD_FOLDER, path); }

Blob fixture(std::string_view path) { return read_file(source_path("tests/fixtures/") + std::string(path)); }

Blob envelope(std::string_view state, Bytes code) { return write_envelope({state, code}); }

Blob glsl(Stage stage, std::string_view source) {
    constexpr std::array suffixes{"vert", "tesc", "tese", "geom", "frag", "comp", "task", "mesh"};
    const Folder folder;
    const std::string path = folder / fmt::format("shader.{}", suffixes.at(static_cast<size_t>(stage)));
    write_file(path, bytes_of(fmt::format("#version 460\n{}\n", source)));
    const char* const target = stage >= Stage::task ? "vulkan1.2" : "vulkan1.1";
    const Ran ran = shell(fmt::format("glslangValidator --target-env {} {} -o {}", target, test::quoted(path),
                                      test::quoted(folder / "shader.spv")));
    if (ran.status != 0) fail("{}", ran.text);
    return read_file(folder / "shader.spv");
}

Ran shell(const std::string& command) {
    FILE* const pipe = popen(fmt::format("({}) 2>&1", command).c_str(), "r");
    if (!pipe) fail("cannot start {}", command);
    std::string text;
    for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) text += static_cast<char>(letter);
    const int status = pclose(pipe);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, text};
}

Ran run_command(std::initializer_list<std::string> words) {
    std::string command = test::quoted(build_path("bin/dragoman"));
    for (const std::string& word : words) command += " " + test::quoted(word);
    return shell(command);
}

std::string quoted(std::string_view text) {
    std::string word = "'";
    for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
    return word + "'";
}

Folder::Folder() : path_(std::filesystem::temp_directory_path() / "dragoman test XXXXXX") {
    if (!mkdtemp(path_.data())) fail("cannot make {}", path_);
}

Folder::~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> Folder::files(std::string_view suffix) const {
    std::vector<std::string> paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path_))
        if (entry.is_regular_file() && entry.path().string().ends_with(suffix)) paths.push_back(entry.path());
    std::ranges::sort(paths);
    return paths;
}

}  // namespace dragoman::test
