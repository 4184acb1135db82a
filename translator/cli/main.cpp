#include <CLI/CLI.hpp>
#include <cstdio>

#include "base/error.hpp"
#include "base/spelling.hpp"
#include "commands.hpp"

namespace dragoman::cli {
namespace {

void add_subcommands(CLI::App& app, Arguments& arguments) {
    const auto command = [&](const char* name, const char* purpose, void (*action)(const Arguments&)) {
        return app.add_subcommand(name, purpose)->callback([&arguments, action] { action(arguments); });
    };
    const auto one_input = [&](CLI::App* sub, const char* name, const char* what) {
        const auto keep = [&arguments](const std::string& path) { arguments.inputs = {path}; };
        sub->add_option_function<std::string>(name, keep, what)->required();
        return sub;
    };
    const auto with_state = [&](CLI::App* sub) {
        sub->add_option("--state", arguments.state, "A JSON file of envelope keys, which override the input's");
        sub->add_option("--isa", arguments.isa, "The key `isa`: maxwell, gcn or dxil");
        sub->add_option("--stage", arguments.stage, "The key `stage`, such as fragment");
        sub->add_option("--entry", arguments.entry, "The key `entry`: the one entry point to translate");
        sub->add_option("--root-signature", arguments.root_signature,
                        "A file with the root signature for a DXIL shader, which may be the shader's own");
        return sub;
    };
    const auto on_shader = [&](CLI::App* sub) {
        return with_state(
            one_input(sub, "IN", "A guest's shader, an envelope, a dump or bare code; - for standard input"));
    };
    const auto writes = [&](CLI::App* sub, const char* what) {
        sub->add_option("-o,--output", arguments.output, what)->required();
    };
    const auto on_all_cores = [&](CLI::App* sub) {
        sub->add_option("-j,--jobs", arguments.jobs, "Threads; by default one for each core");
    };

    CLI::App* sub = with_state(command("translate", "Write the SPIR-V of shaders", translate));
    sub->add_option("IN", arguments.inputs, "Shaders, or folders of them; - for standard input")->required();
    writes(sub, "The module, or - for standard output; for several, their folder");
    on_all_cores(sub);
    sub->add_flag("--debug-info", arguments.debug_info, "Embed the guest's listing as the module's source");
    sub->add_flag("--no-validate", arguments.no_validate, "Do not validate the SPIR-V");
    sub->add_flag("--verify", arguments.verify, "Check the IR after every pass");

    on_shader(command("disassemble", "Print the guest's code", disassemble));

    sub = on_shader(command("ir", "Print the IR after each pass", ir));
    sub->add_option("--after", arguments.pass, "Only after this pass");

    sub = on_shader(command("info", "Print a shader's reflection", info));
    sub->add_flag("--json", arguments.json, "As JSON");

    sub = on_shader(command("wrap", "Put code and its state into an envelope", wrap));
    writes(sub, "The envelope, or - for standard output");

    sub = on_shader(command("explain", "Write a page that shows what each instruction became", explain));
    writes(sub, "The HTML page, with the graphs' Graphviz text beside it; or - for standard output");

    sub = command("warm", "Fill the disk cache from a folder of dumps", warm);
    on_all_cores(one_input(sub, "DIR", "What DRAGOMAN_DUMP wrote"));

    sub = command("run", "Start an application with the layer on, above all others", run);
    sub->add_flag("--renderdoc", arguments.renderdoc, "With RenderDoc's capture layer below");
    sub->add_flag("--validate", arguments.validate, "With the Khronos validation layer below");
    sub->footer("After the options comes the application, with its arguments.");

    command("doctor", "Say whether the loader finds the layer, and what each device can run", doctor);
}

// The application's words go round the parser, which would take its options for ours, and "[a,b]" for a list.
std::vector<std::string> take_application(std::vector<std::string>& words) {
    if (words[0] != "run") return {};
    const auto is_ours = [](const std::string& word) { return word.starts_with('-') && word != "--"; };
    const auto end = std::find_if_not(words.begin() + 1, words.end(), is_ours);
    std::vector<std::string> application(end != words.end() && *end == "--" ? end + 1 : end, words.end());
    words.erase(end, words.end());
    return application;
}

// The parser would complain of what is missing, where the fault is the word that stands in its place.
void check_spelling(const CLI::App& app, const std::vector<std::string>& words) {
    if (words[0].starts_with('-')) return;
    std::vector<std::string_view> names;
    for (const CLI::App* sub : app.get_subcommands({})) names.push_back(sub->get_name());
    if (std::ranges::find(names, words[0]) == names.end())
        fail("there is no subcommand \"{}\"{}", printable(words[0]), suggestion(words[0], names));

    names.clear();
    for (const CLI::Option* option : app.get_subcommand(words[0])->get_options())
        names.insert(names.end(), option->get_lnames().begin(), option->get_lnames().end());
    for (const std::string_view word : words) {
        if (word == "--") break;
        if (!word.starts_with("--")) continue;
        const std::string_view name = word.substr(0, word.find('=')).substr(2);
        if (std::ranges::find(names, name) == names.end())
            fail("{} has no option \"{}\"{}", words[0], printable(name), suggestion(name, names));
    }
}

int obey(std::vector<std::string> words) {
    CLI::App app("Translates Maxwell, GCN and DXIL shaders to SPIR-V.", "dragoman");
    app.set_version_flag("--version", DRAGOMAN_VERSION);
    app.require_subcommand(1);
    app.allow_windows_style_options(false);  // a path may start with a slash there too
    Arguments arguments;
    add_subcommands(app, arguments);
    if (words.empty()) {
        fmt::print(stderr, "{}", app.help());
        return 1;
    }
    arguments.application = take_application(words);
    check_spelling(app, words);
    std::ranges::reverse(words);  // as the parser wants them
    try {
        app.parse(words);
    } catch (const CLI::ParseError& error) {
        return app.exit(error);
    }
    if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return 0;
}

}  // namespace
}  // namespace dragoman::cli

int main(int count, char** words) try {
    return dragoman::cli::obey({words + 1, words + count});
} catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "dragoman: error: %s\n", error.what());
    return 1;
}
