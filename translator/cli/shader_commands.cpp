// translate, disassemble, ir and wrap.
#include <algorithm>

#include "cache/files.hpp"
#include "cache/settings.hpp"
#include "check/validate.hpp"
#include "container/magic.hpp"
#include "load.hpp"
#include "state/envelope.hpp"

namespace dragoman::cli {

void translate(const Arguments& arguments) {
    const Translation translation =
        translate_input(load(arguments), {.verify = arguments.verify, .debug_info = arguments.debug_info});
    for (const RefusedEntryPoint& one : translation.refused) fmt::print(stderr, "dragoman: left out: {}\n", one.error);
    if (!arguments.no_validate)
        validate(translation.spirv, arguments.verify ? Validation::full : read_settings().cache.validation);
    write_file(arguments.output, bytes_of(translation.spirv));
}

void disassemble(const Arguments& arguments) {
    const std::vector<Listing> listings = dragoman::disassemble(load(arguments).self_contained());
    for (const Listing& listing : listings) {
        if (listings.size() > 1) fmt::print("{}:\n", printable(listing.entry));
        for (const Listing::Line& line : listing.lines) fmt::print("{:04x}  {}\n", line.offset, line.text);
    }
}

void ir(const Arguments& arguments) {
    std::string passes;
    bool printed = false;
    const auto print = [&](std::string_view pass, const std::string& text) {
        passes += fmt::format(" {}", pass);
        if (!arguments.pass.empty() && pass != arguments.pass) return;
        fmt::print("; after {}\n{}\n", pass, text);
        printed = true;
    };
    translate_input(load(arguments), {.print = print});
    if (!printed) fail("no pass named {} ran; these did:{}", arguments.pass, passes);
}

void wrap(const Arguments& arguments) {
    const Input input = load(arguments);
    const std::vector<uint8_t> envelope = input.envelope(input.target ? &*input.target : nullptr);
    const Stated state(open_envelope(envelope).state);
    if (!input.answers) state["isa"].choice(isa_names);
    if (const Node stage = state["stage"]) stage.choice(stage_names);
    write_file(arguments.output, envelope);
}

}  // namespace dragoman::cli
