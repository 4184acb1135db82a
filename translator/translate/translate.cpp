#include "translate/translate.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "base/float_environment.hpp"
#include "container/magic.hpp"
#include "dxil/dxil.hpp"
#include "gcn/gcn.hpp"
#include "maxwell/maxwell.hpp"
#include "passes/fit_interface.hpp"
#include "passes/passes.hpp"
#include "spirv/emitter.hpp"
#include "state/envelope.hpp"
#include "translate/lift.hpp"

namespace dragoman {
namespace {

struct Guest {
    std::string_view isa;
    std::string_view name;
    void (*lift)(const Source&, const ir::EntryPointSink&);
    std::vector<Listing> (*disassemble)(const Source&);
};

constexpr std::array guests{
    Guest{"maxwell", "Maxwell", maxwell::lift, maxwell::disassemble},
    Guest{"gcn", "GCN", gcn::lift, gcn::disassemble},
    Guest{"dxil", "DXIL", dxil::lift, dxil::disassemble},
};

// A blob taken out of its envelope, and the guest that it is for.
class Opened {
public:
    Opened(Bytes blob, const Host& host, const Oracle& oracle)
        : is_wrapped_(identify(blob) == Format::envelope),
          parts_(is_wrapped_ ? open_envelope(blob) : Envelope{{}, blob}),
          state_(parts_.state, oracle),
          source{identify(parts_.code), parts_.code, {}, state_, host} {
        std::string_view isa = isa_of(source.format);
        if (source.format == Format::spirv) fail("the code is SPIR-V already");
        if (source.format == Format::envelope) fail("the envelope holds another envelope");
        if (!is_wrapped_ && isa.empty()) fail("the code is no guest's: it seems to be {}", describe_foreign(blob));
        if (const Node named = state_.get("isa"); named || isa.empty()) {
            named.choice({"maxwell", "gcn", "dxil"});
            if (!isa.empty() && isa != named.text())
                fail("the state's \"isa\" is {}, but the code is {}", named.text(), isa);
            isa = named.text();
        }
        if (const Node stage = state_.get("stage")) source.stage = static_cast<Stage>(stage.choice(stage_names));
        guest = &*std::ranges::find(guests, isa, &Guest::isa);
    }

    // The same error, with the guest's name and the instruction at fault.
    Error explained(const Error& error, std::string_view entry) const {
        const std::string kernel = entry == "main" ? "" : fmt::format(" in {}", printable(entry));
        if (!error.offset) return Error(fmt::format("{}{}: {}", guest->name, kernel, error.what()));
        return Error(fmt::format("{}{}, offset {:#x}{}: {}", guest->name, kernel, *error.offset,
                                 instruction_at(entry, *error.offset), error.what()),
                     error.offset);
    }

private:
    std::string instruction_at(std::string_view entry, uint32_t offset) const {
        Source narrowed = source;
        narrowed.listed = offset;
        try {
            for (const Listing& listing : guest->disassemble(narrowed))
                for (const Listing::Line& line : listing.lines)
                    if (line.offset == offset && listing.entry == entry)
                        return fmt::format(" ({})", printable(line.text));
        } catch (const Error&) {
            return "";  // the first error says more than this one
        }
        return "";
    }

    bool is_wrapped_;
    Envelope parts_;
    GuestState state_;

public:
    Source source;
    const Guest* guest = nullptr;
};

std::map<uint32_t, Number> numbers_by_location(const Node& object) {
    std::map<uint32_t, Number> numbers;
    for (const Node& member : object.members()) {
        const std::string_view key = member.key();
        uint32_t location = 0;
        const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), location);
        if (error != std::errc() || end != key.data() + key.size())
            fail("the key \"{}\" in the state's \"{}\" is no Location", printable(key), object.key());
        numbers[location] = static_cast<Number>(member.choice({"float", "uint", "sint"}));
    }
    return numbers;
}

std::optional<passes::Interface> read_interface(const Node& given) {
    if (!given) return {};
    given.allow({"inputs", "outputs", "unwritten", "copies"});
    passes::Interface interface{numbers_by_location(given["inputs"]), numbers_by_location(given["outputs"])};
    for (const Node& component : given["unwritten"].items()) interface.unwritten.insert(component.u32());
    for (const Node& copy : given["copies"].items()) {
        copy.allow({"first", "count", "location"});
        const uint32_t first = copy["first"].within(0, 127);
        interface.copies.push_back({first, copy["count"].within(1, 4 - first % 4), copy["location"].within(0, 31)});
    }
    return interface;
}

// Takes each entry point from its front end into the module.
class BackEnd {
public:
    BackEnd(const Host& host, const Options& given) : module(host), options(given) {}

    void add(std::string_view name, ir::FrontEnd& front_end) {
        entry = name;
        if (name.find('\0') != std::string_view::npos) fail("the entry point's name holds a zero byte");
        const std::unique_ptr<ir::Program> lifted = lift(front_end, options);
        ir::Program& program = *lifted;
        program.name = entry;
        if (!names.emplace(entry, program.stage).second) fail("two entry points have this name");
        if (interface) passes::fit_interface(program, *interface);
        passes::run(program, module.host, [&](std::string_view pass) {
            if (options.print) options.print(pass, ir::print(program));
            if (options.verify) ir::verify(program);
        });
        // Entry points can share their code, so their number multiplies what a small file costs.
        if ((operations += program.insts.size()) > ir::most_operations)
            fail("the entry points together pass the limit of {} operations", ir::most_operations);
        entry_points.push_back(spirv::Emitter(module, program).run());
    }

    spirv::Module module;
    const Options& options;
    std::optional<passes::Interface> interface;
    std::string entry = "main";
    std::vector<Reflection> entry_points;
    std::set<std::pair<std::string, Stage>> names;
    size_t operations = 0;
};

}  // namespace

Translation translate(Bytes blob, const Host& host, const Options& options) {
    const DefaultFloatEnvironment environment;
    const Opened opened(blob, host, options.oracle);
    BackEnd back_end(host, options);
    try {
        back_end.interface = read_interface(opened.source.state.stated("interface"));
        if (options.debug_info) back_end.module.embed(opened.guest->disassemble(opened.source));
        opened.guest->lift(opened.source, std::bind_front(&BackEnd::add, &back_end));
        if (back_end.entry_points.empty()) fail("the file holds no entry point");
        Translation translation{back_end.module.finish(), std::move(back_end.entry_points)};
        for (Reflection& entry : translation.entry_points) {
            if (!back_end.module.features.has(Feature::maintenance4)) break;
            entry.features.add(Feature::maintenance4);
            if (host.has(Trait::misreads_workgroup_ids)) entry.waves.full_subgroups = false;
        }
        return translation;
    } catch (const Error& error) {
        throw opened.explained(error, back_end.entry);
    }
}

std::vector<Listing> disassemble(Bytes blob) {
    const Host host;
    const Opened opened(blob, host, {});
    try {
        return opened.guest->disassemble(opened.source);
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", opened.guest->name, error.what()), error.offset);
    }
}

}  // namespace dragoman
