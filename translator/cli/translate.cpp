// `dragoman translate`, for one shader or for many.
#include "batch.hpp"
#include "cache/settings.hpp"
#include "load.hpp"
#include "paths.hpp"
#include "system.hpp"

namespace dragoman::cli {
namespace {

namespace fs = std::filesystem;

class Translator {
public:
    explicit Translator(const Arguments& arguments)
        : options_{.verify = arguments.verify, .debug_info = arguments.debug_info},
          validation_(arguments.no_validate ? Validation::none
                      : arguments.verify    ? Validation::full
                                            : read_settings().cache.validation) {}

    Translation operator()(const Input& input) const {
        Translation translation = translate_input(input, options_);
        validate(translation.spirv, validation_);
        return translation;
    }

private:
    Options options_;
    Validation validation_;
};

void translate_one(const Arguments& arguments) {
    if (arguments.output == standard_stream && is_terminal(stdout)) fail("SPIR-V is not written to a terminal");
    with_input(arguments, [&](const Input& input) {
        const Translation translation = Translator(arguments)(input);
        for (const RefusedEntryPoint& one : translation.refused)
            fmt::print(stderr, "dragoman: left out: {}\n", one.error);
        Outputs(arguments).write(arguments.output, bytes_of(translation.spirv));
    });
}

struct ShaderFile {
    std::string path;
    fs::path name;  // its path within the folder that was named, or else its own name
};

// A file that is named is always translated. In a folder, those that are no shaders are passed over.
std::vector<ShaderFile> find_shaders(const Arguments& arguments, const json::Members& state, size_t& passed_over) {
    const auto is_wanted = [&](const std::string& path) {
        try {
            return seems_a_shader(read_input(path), state);
        } catch (const Error&) {
            return true;  // so that it is reported with the others
        }
    };
    std::vector<ShaderFile> files;
    std::set<fs::path> seen;
    const auto add = [&](const std::string& path, const fs::path& name) {
        if (seen.insert(fs::absolute(path).lexically_normal()).second) files.push_back({path, name});
    };
    for (const std::string& input : arguments.inputs) {
        if (input == standard_stream) fail("standard input has no name for its module: give -o a file");
        if (!fs::is_directory(input)) {
            add(input, fs::path(input).filename());
            continue;
        }
        for (const std::string& path : files_under(input))
            if (is_wanted(path))
                add(path, fs::path(path).lexically_relative(input));
            else
                ++passed_over;
    }
    return files;
}

// a.frag.dxil gives a.frag.spv. Files that would share a module keep their extension, and then their folders too.
std::vector<fs::path> name_modules(std::span<const ShaderFile> files) {
    std::vector<fs::path> names;
    for (const ShaderFile& file : files) names.push_back(fs::path(file.name).replace_extension(".spv"));
    const auto rename_shared = [&](const auto& longer_name) {
        std::map<fs::path, size_t> users;
        for (const fs::path& name : names) ++users[name];
        for (size_t index = 0; index < files.size(); ++index)
            if (users[names[index]] > 1) names[index] = longer_name(files[index]) += ".spv";
    };
    const auto from_here = [](const ShaderFile& file) {
        const fs::path whole = fs::absolute(file.path).lexically_normal();
        const fs::path below = whole.lexically_relative(fs::current_path());
        return below.empty() || *below.begin() == ".." ? whole.relative_path() : below;
    };
    rename_shared([](const ShaderFile& file) { return file.name; });
    rename_shared(from_here);
    std::set<fs::path> taken;
    for (const fs::path& name : names)
        if (!taken.insert(name).second) fail("two of the inputs would both give {}", shown(name.string()));
    return names;
}

void translate_many(const Arguments& arguments) {
    if (arguments.output == standard_stream) fail("several modules cannot go to standard output: give -o a folder");
    if (fs::exists(arguments.output) && !fs::is_directory(arguments.output))
        fail("{} is a file, and the modules of several shaders need a folder", shown(arguments.output));
    const json::Members state = state_in(arguments);
    size_t passed_over = 0;
    const std::vector<ShaderFile> files = find_shaders(arguments, state, passed_over);
    if (files.empty()) fail("none of the {} files in {} is a shader", passed_over, shown(arguments.inputs[0]));
    const std::vector<fs::path> names = name_modules(files);
    std::vector<std::string> paths;
    for (const ShaderFile& file : files) paths.push_back(file.path);

    const Translator translator(arguments);
    const Outputs outputs(arguments, paths);
    Batch batch;
    batch.run(paths, arguments.jobs, [&](size_t index) {
        const Input input = open_shader(read_input(paths[index]), state);
        for (const std::string& sentence : input.ignored) batch.say(paths[index], sentence);
        const Translation translation = translator(input);
        for (const RefusedEntryPoint& one : translation.refused) batch.say(paths[index], "left out: " + one.error);
        const fs::path module = arguments.output / names[index];
        fs::create_directories(module.parent_path());
        outputs.write(module.string(), bytes_of(translation.spirv));
    });
    fmt::print("{} translated into {}, {} refused{}\n", paths.size() - batch.failures(), shown(arguments.output),
               batch.failures(), passed_over == 0 ? "" : fmt::format(", {} passed over as no shaders", passed_over));
    batch.print_causes();
    if (batch.failures() != 0) fail("{} of {} shaders were refused", batch.failures(), paths.size());
}

}  // namespace

void translate(const Arguments& arguments) {
    const auto is_folder = [](const std::string& path) {
        return path != standard_stream && (path.ends_with('/') || fs::is_directory(path));
    };
    const bool is_one = arguments.inputs.size() == 1 && !is_folder(arguments.inputs[0]) && !is_folder(arguments.output);
    is_one ? translate_one(arguments) : translate_many(arguments);
}

}  // namespace dragoman::cli
