#include "load.hpp"

#include "container/magic.hpp"
#include "paths.hpp"

namespace dragoman::cli {
namespace {

// A program header has no magic, but a file that is given to us on purpose and starts like one is one.
bool is_bare_maxwell(Bytes blob) { return identify(blob) == Format::unknown && has_program_header(blob); }

template <class Work>
auto naming(const std::string& name, const Work& work) try {
    return work();
} catch (const Error& error) {
    fail("{}: {}", name, error.what());
}

}  // namespace

json::Members state_in(const Arguments& arguments) {
    json::Members state;
    if (!arguments.state.empty()) {
        const std::vector<uint8_t> text = read_input(arguments.state);
        state = naming(shown(arguments.state), [&] { return json::members_of(as_text(text)); });
    }
    if (!arguments.isa.empty()) state["isa"] = json::string(arguments.isa);
    if (!arguments.stage.empty()) state["stage"] = json::string(arguments.stage);
    if (!arguments.entry.empty()) state["entry"] = json::string(arguments.entry);
    if (!arguments.root_signature.empty()) {
        const std::vector<uint8_t> blob = read_input(arguments.root_signature);
        state["root_signature"] =
            naming(shown(arguments.root_signature), [&] { return json::base64(find_root_signature(blob)); });
    }
    return state;
}

bool seems_a_shader(Bytes blob, const json::Members& state) {
    const Format format = identify(blob);
    if (format != Format::unknown) return format != Format::spirv;
    return state.contains("isa") || is_bare_maxwell(blob) || is_known_foreign(blob);
}

Input open_shader(Bytes blob, json::Members state) {
    if (is_bare_maxwell(blob)) state.emplace("isa", json::string("maxwell"));
    return open_input(blob, state.empty() ? "" : json::object(state));
}

void with_input(const Arguments& arguments, const std::function<void(const Input&)>& work) {
    const std::string& path = arguments.inputs.at(0);
    if (path == standard_stream && arguments.state == standard_stream)
        fail("the shader and its state cannot both come from standard input");
    const json::Members state = state_in(arguments);
    const std::vector<uint8_t> blob = read_input(path);
    naming(shown(path) + (arguments.state.empty() ? "" : " with " + shown(arguments.state)), [&] {
        const Input input = open_shader(blob, state);
        for (const std::string& sentence : input.ignored) fmt::print(stderr, "dragoman: warning: {}\n", sentence);
        work(input);
    });
}

Translation translate_input(const Input& input, Options options) {
    const Target target = input.target.value_or(Target());
    options.debug_info |= target.debug_info();
    options.stated = input.stated.get();
    options.oracle = input.recorded();
    return dragoman::translate(input.blob, target.host(), options);
}

}  // namespace dragoman::cli
