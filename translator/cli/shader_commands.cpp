// disassemble, ir and wrap.
#include "container/magic.hpp"
#include "load.hpp"
#include "paths.hpp"
#include "state/envelope.hpp"

namespace dragoman::cli {

void disassemble(const Arguments& arguments) {
    with_input(arguments, [](const Input& input) {
        const std::vector<Listing> listings = dragoman::disassemble(input.self_contained());
        for (const Listing& listing : listings) {
            if (listings.size() > 1) fmt::print("{}:\n", printable(listing.entry));
            for (const Listing::Line& line : listing.lines) fmt::print("{:04x}  {}\n", line.offset, line.text);
        }
    });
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
    with_input(arguments, [&](const Input& input) { translate_input(input, {.print = print}); });
    if (!printed) fail("no pass named {} ran; these did:{}", arguments.pass, passes);
}

void wrap(const Arguments& arguments) {
    with_input(arguments, [&](const Input& input) {
        const std::vector<uint8_t> envelope = input.envelope(input.target ? &*input.target : nullptr);
        const Stated state(open_envelope(envelope).state);
        if (!input.answers) state["isa"].choice(isa_names);
        if (const Node stage = state["stage"]) stage.choice(stage_names);
        Outputs(arguments).write(arguments.output, envelope);
    });
}

}  // namespace dragoman::cli
