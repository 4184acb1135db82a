#include "check/linear.hpp"

#include "check/linear/function.hpp"

namespace dragoman {

std::optional<std::source_location> find_doubt(std::span<const uint32_t> spirv) try {
    check::Module module(spirv);
    check::Reader reader(spirv.subspan(check::header_words));
    read_preamble(module, reader);
    read_decorations(module, reader);
    read_globals(module, reader);
    // There are no calls: each function is one entry point's.
    for (const check::EntryPoint& entry : module.entry_points) {
        open_interface(module, entry);
        check::Function(module, entry, reader).check();
        close_interface(module, entry);
    }
    check::expect(reader.is_done() && module.unclaimed == 0 && module.unlisted_varyings == 0);
    return {};
} catch (const check::Doubt& doubt) {
    return doubt.rule;
}

}  // namespace dragoman
