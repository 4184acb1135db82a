#include "load.hpp"

#include "cache/files.hpp"
#include "container/magic.hpp"
#include "state/json.hpp"

namespace dragoman::cli {

Input load(const Arguments& arguments) {
    json::Members state;
    if (!arguments.state.empty()) state = json::members_of(as_text(read_file(arguments.state)));
    if (!arguments.isa.empty()) state["isa"] = json::string(arguments.isa);
    if (!arguments.stage.empty()) state["stage"] = json::string(arguments.stage);
    if (!arguments.entry.empty()) state["entry"] = json::string(arguments.entry);
    if (!arguments.root_signature.empty())
        state["root_signature"] = json::base64(find_root_signature(read_file(arguments.root_signature)));
    std::vector<uint8_t> blob = read_file(arguments.input);
    // A program header has no magic, but a file that is given to us on purpose and starts like one is one.
    if (identify(blob) == Format::unknown && has_program_header(blob)) state.emplace("isa", json::string("maxwell"));
    return open_input(blob, state.empty() ? "" : json::object(state));
}

Translation translate_input(const Input& input, Options options) {
    const Target target = input.target.value_or(Target());
    options.debug_info |= target.debug_info();
    options.stated = input.stated.get();
    options.oracle = input.recorded();
    return dragoman::translate(input.blob, target.host(), options);
}

}  // namespace dragoman::cli
