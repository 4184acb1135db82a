#include "paths.hpp"

#include "cache/files.hpp"
#include "cache/input.hpp"
#include "system.hpp"

namespace dragoman::cli {

std::string shown(const std::string& path) {
    if (path == standard_stream) return "standard input";
    std::string text;
    for (const char letter : path) {
        const bool is_control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
        text += is_control ? printable({&letter, 1}) : std::string(1, letter);
    }
    return text;
}

std::vector<uint8_t> read_input(const std::string& path) {
    if (path != standard_stream) return read_file(path, most_blob_bytes + 1);
    return read_stream(as_binary(stdin), shown(path), most_blob_bytes + 1);
}

Outputs::Outputs(const Arguments& arguments, std::span<const std::string> more) {
    const auto add = [&](const std::string& path) {
        const std::filesystem::path file =
            path == standard_stream ? "/dev/stdin" : path;  // the shell may have opened one
        std::error_code is_no_file;
        if (const uintmax_t size = file_size(file, is_no_file); !is_no_file) inputs_.emplace(size, file);
    };
    for (const std::string& path : arguments.inputs) add(path);
    for (const std::string& path : more) add(path);
    add(arguments.state);
    add(arguments.root_signature);
}

void Outputs::write(const std::string& path, Bytes bytes) const {
    if (path == standard_stream) {
        if (std::fwrite(bytes.data(), 1, bytes.size(), as_binary(stdout)) != bytes.size())
            fail("cannot write to standard output: {}", std::generic_category().message(errno));
        return;
    }
    std::error_code error;
    const uintmax_t size = std::filesystem::file_size(path, error);
    for (auto input = inputs_.lower_bound({size, {}}); input != inputs_.end() && input->first == size; ++input)
        if (equivalent(input->second, path, error)) fail("the output {} would overwrite an input", shown(path));
    write_file(path, bytes);
}

}  // namespace dragoman::cli
