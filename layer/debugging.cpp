#include "debugging.hpp"

#include <filesystem>

#include "cache/files.hpp"
#include "check/validate.hpp"

namespace dragoman {
namespace {

std::string path_in(const std::string& folder, const CachedShader& shader, std::string_view suffix) {
    return fmt::format("{}/{}.{}", folder, shader.name.text(), suffix);
}

std::vector<uint32_t> read_spirv(const std::string& path, uint32_t version) {
    const std::vector<uint8_t> bytes = read_file(path);
    if (path.ends_with(".spvasm")) {
        std::string_view text = as_text(bytes);
        if (constexpr std::string_view mark = "\xEF\xBB\xBF"; text.starts_with(mark)) text.remove_prefix(mark.size());
        return assemble_spirv(text, version);
    }
    if (bytes.empty() || bytes.size() % 4 != 0) fail("its {} bytes are not a whole number of words", bytes.size());
    std::vector<uint32_t> words(bytes.size() / 4);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    return words;
}

}  // namespace

void dump(const Instance& instance, const Target& target, const CachedShader& shader, Bytes blob) {
    const Settings& settings = instance.settings;
    if (settings.dump_folder.empty()) return;
    try {
        const std::string input = path_in(settings.dump_folder, shader, "drgm");
        if (shader.input.blob.empty())
            publish_file(input, blob);
        else
            publish_file(input, shader.input.envelope(&target));
        if (!shader.error.empty())
            publish_file(path_in(settings.dump_folder, shader, "error"), bytes_of(shader.error + '\n'));

        // Where both folders are one, the file may hold the user's edits.
        const std::string output = path_in(settings.dump_folder, shader, "spv");
        std::error_code absent;
        const bool edited =
            std::filesystem::equivalent(output, path_in(settings.replace_folder, shader, "spv"), absent);
        if (!shader.translation.spirv.empty() && !edited) publish_file(output, bytes_of(shader.translation.spirv));
    } catch (const Error& error) {
        instance.messages.send(Level::warning,
                               fmt::format("shader {} is not dumped: {}", shader.name.text(), error.what()));
    }
}

ShaderPtr replace(const Instance& instance, const ShaderPtr& shader) {
    if (instance.settings.replace_folder.empty()) return shader;
    for (const std::string_view suffix : {"spvasm", "spv"}) {
        const std::string path = path_in(instance.settings.replace_folder, *shader, suffix);
        if (std::error_code absent; !std::filesystem::exists(path, absent)) continue;
        try {
            const auto edited = std::make_shared<CachedShader>(*shader);
            std::vector<uint32_t>& spirv = edited->translation.spirv;
            spirv = read_spirv(path, spirv.size() > 1 ? spirv[1] : Host{}.spirv_version);
            validate(spirv);
            edited->error.clear();
            edited->replaced = spirv != shader->translation.spirv;
            if (edited->replaced)
                instance.messages.send(Level::info,
                                       fmt::format("shader {} is replaced by {}", shader->name.text(), path));
            return edited;
        } catch (const Error& error) {
            instance.messages.send(Level::warning,
                                   fmt::format("the replacement {} is ignored: {}", path, error.what()));
        }
    }
    return shader;
}

}  // namespace dragoman
