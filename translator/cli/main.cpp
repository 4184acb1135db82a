#include <CLI/CLI.hpp>
#include <cstdio>

#include "commands.hpp"

using namespace dragoman;

int main(int count, char** words) try {
    CLI::App app("Translates Maxwell, GCN and DXIL shaders to SPIR-V.", "dragoman");
    app.set_version_flag("--version", DRAGOMAN_VERSION);
    app.require_subcommand(1);
    app.allow_windows_style_options(false);  // a path may start with a slash there too
    cli::Arguments arguments;
    const auto command = [&](const char* name, const char* purpose, void (*action)(const cli::Arguments&)) {
        return app.add_subcommand(name, purpose)->callback([&arguments, action] { action(arguments); });
    };
    const auto on_shader = [&](CLI::App* sub) {
        sub->add_option("IN", arguments.input, "A guest's shader, an envelope, a dump, or bare code")->required();
        sub->add_option("--state", arguments.state, "A JSON file of envelope keys, which override the input's");
        sub->add_option("--isa", arguments.isa, "The key `isa`: maxwell, gcn or dxil");
        sub->add_option("--stage", arguments.stage, "The key `stage`, such as fragment");
        sub->add_option("--entry", arguments.entry, "The key `entry`: the one entry point to translate");
        sub->add_option("--root-signature", arguments.root_signature,
                        "A file with the root signature for a DXIL shader, which may be the shader's own");
        return sub;
    };
    const auto writes = [&](CLI::App* sub, const char* what) {
        sub->add_option("-o,--output", arguments.output, what)->required();
        return sub;
    };

    CLI::App* sub = writes(on_shader(command("translate", "Write a shader's SPIR-V", cli::translate)), "The module");
    sub->add_flag("--debug-info", arguments.debug_info, "Embed the guest's listing as the module's source");
    sub->add_flag("--no-validate", arguments.no_validate, "Do not validate the SPIR-V");
    sub->add_flag("--verify", arguments.verify, "Check the IR after every pass");

    on_shader(command("disassemble", "Print the guest's code", cli::disassemble));

    sub = on_shader(command("ir", "Print the IR after each pass", cli::ir));
    sub->add_option("--after", arguments.pass, "Only after this pass");

    sub = on_shader(command("info", "Print a shader's reflection", cli::info));
    sub->add_flag("--json", arguments.json, "As JSON");

    writes(on_shader(command("wrap", "Put code and its state into an envelope", cli::wrap)), "The envelope");

    writes(on_shader(command("explain", "Write a page that shows what each instruction became", cli::explain)),
           "The HTML page; the graphs' Graphviz text goes beside it");

    sub = command("warm", "Fill the disk cache from a folder of dumps", cli::warm);
    sub->add_option("DIR", arguments.input, "What DRAGOMAN_DUMP wrote")->required();
    sub->add_option("-j,--jobs", arguments.jobs, "Threads; by default one for each core");

    sub = command("run", "Start an application with the layer on, above all others", cli::run);
    sub->add_flag("--renderdoc", arguments.renderdoc, "With RenderDoc's capture layer below");
    sub->add_flag("--validate", arguments.validate, "With the Khronos validation layer below");
    sub->footer("After the options come -- and the application with its arguments.");

    // The application's arguments go round the parser, which would take "[a,b]" for a list.
    if (count > 1 && std::string_view(words[1]) == "run") {
        char** const dashes = std::find(words, words + count, std::string_view("--"));
        if (dashes != words + count) arguments.application.assign(dashes + 1, words + count);
        count = static_cast<int>(dashes - words);
    }
    CLI11_PARSE(app, count, words);
    if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "dragoman: error: %s\n", error.what());
    return 1;
}
