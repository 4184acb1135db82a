#include "translate/translate.hpp"

#include <algorithm>
#include <set>

#include "base/float_environment.hpp"
#include "container/archives.hpp"
#include "container/magic.hpp"
#include "dxil/dxil.hpp"
#include "gcn/gcn.hpp"
#include "ir/text/text.hpp"
#include "maxwell/maxwell.hpp"
#include "passes/passes.hpp"
#include "spirv/emitter.hpp"
#include "state/draw_options.hpp"
#include "state/envelope.hpp"
#include "state/pipeline.hpp"
#include "translate/lift.hpp"

namespace dragoman {
namespace {

struct Guest {
    Isa isa;
    std::string_view name;
    void (*lift)(const Source&, const ir::EntryPointSink&);
    std::vector<Listing> (*disassemble)(const Source&);
};

constexpr std::array guests{
    Guest{Isa::maxwell, "Maxwell", maxwell::lift, maxwell::disassemble},
    Guest{Isa::gcn, "GCN", gcn::lift, gcn::disassemble},
    Guest{Isa::dxil, "DXIL", dxil::lift, dxil::disassemble},
};

// A blob taken out of its envelope, and the guest that it is for.
class Opened {
public:
    Opened(Bytes blob, const Host& host, const Options& options)
        : is_wrapped_(identify(blob) == Format::envelope),
          parts_(is_wrapped_ ? open_envelope(blob) : Envelope{{}, blob}),
          parsed_(options.stated ? "" : parts_.state),
          state_(options.stated ? *options.stated : parsed_, options.oracle),
          source{identify(parts_.code), parts_.code, {}, state_, host} {
        std::string_view isa = isa_of(source.format);
        if (source.format == Format::spirv) fail("the code is SPIR-V already");
        if (source.format == Format::envelope) fail("the envelope holds another envelope");
        if (source.format == Format::unknown && is_known_foreign(parts_.code))
            fail("the code cannot be used: it is {}", describe_foreign(parts_.code));
        if (!is_wrapped_ && isa.empty()) fail("the code is no guest's: it seems to be {}", describe_foreign(blob));
        if (const Node named = state_.get("isa"); named || isa.empty()) {
            named.choice(isa_names);
            if (!isa.empty() && isa != named.text())
                fail("the state's \"isa\" is {}, but the code is {}", named.text(), isa);
            isa = named.text();
        }
        if (source.format == Format::fat_binary || source.format == Format::offload_bundle) {
            extracted_ =
                source.format == Format::fat_binary ? extract_cubin(source.code) : extract_code_object(source.code);
            source.format = source.format == Format::fat_binary ? Format::cubin : Format::hsa;
            source.code = extracted_;
        }
        if (const Node stage = state_.get("stage")) source.stage = static_cast<Stage>(stage.choice(stage_names));
        guest = &guests.at(static_cast<size_t>(std::ranges::find(isa_names, isa) - isa_names.begin()));
    }

    // The same error, with the guest's name and the instruction at fault.
    Error explained(const Error& error, std::string_view entry, bool quotes = true) const {
        const std::string kernel = entry == "main" ? "" : fmt::format(" in {}", printable(entry));
        std::string place = fmt::format("{}{}", guest->name, kernel);
        if (error.offset)
            place += fmt::format(", offset {:#x}{}", *error.offset, quotes ? instruction_at(entry, *error.offset) : "");
        place += ": ";
        Error whole(place + error.what(), error.offset);
        whole.cause_at = place.size();
        return whole;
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
    std::vector<uint8_t> extracted_;  // from an archive
    Stated parsed_;
    GuestState state_;

public:
    Source source;
    const Guest* guest = nullptr;
};

// A program's text has to give the SPIR-V that the program does.
void check_text(const ir::Program& program, const Host& host) {
    const auto spirv_of = [&](const ir::Program& final) {
        spirv::Module module(host);
        spirv::Emitter(module, final).run();
        return module.finish();
    };
    if (spirv_of(*ir::parse(ir::print(program))) != spirv_of(program))
        fail("internal: the IR's text gives other SPIR-V");
}

// Asks which of the components that the program declares the stage before does not write.
std::optional<Interface> ask_for_interface(GuestState& state, const ir::Program& program) {
    if (!state.asks_by_use() || program.stage == Stage::vertex || program.stage == Stage::compute) return {};
    std::vector<uint32_t> read(4);
    for (const ir::Varying& input : program.varyings) {
        if (input.output || input.builtin != ir::Builtin::none || input.elements > 1 || input.location >= 32) continue;
        const uint32_t first = 4 * input.location + input.component;
        read[first / 32] |= static_cast<uint32_t>(low_mask(ir::components(input.type))) << first % 32;
    }
    return read_interface(state.ask({"interface", Question::Use{"inputs", read}}));
}

// Takes each entry point from its front end into the module, or notes why it is refused.
class BackEnd {
public:
    BackEnd(const Opened& from, const Options& given)
        : opened(from),
          host(from.source.host),
          options(given),
          interface(read_interface(from.source.state.stated("interface"))),
          chosen(from.source.state.stated("entry")) {
        start_module();
    }

    void add(std::string_view name, ir::FrontEnd& front_end) {
        if (name.find('\0') != std::string_view::npos) fail("an entry point's name holds a zero byte");
        if (chosen && chosen.text() != name) return;
        try {
            translate_entry(name, front_end);
        } catch (const Error& error) {
            // To quote an instruction takes a listing of the whole file.
            constexpr size_t most_quoted = 64;
            refusals.emplace_back(name, opened.explained(error, name, refusals.size() < most_quoted));
        }
    }

    bool survey(ir::FrontEnd& front_end) {
        if (surveyed_operations > 8 * most_file_operations) return false;
        try {
            lift(front_end, {}, surveyed_operations);
        } catch (const Error&) {
            return true;  // it is refused, and so does nothing that the others could see
        }
        return true;
    }

    ir::EntryPointSink sink() {
        return {std::bind_front(&BackEnd::add, this), std::bind_front(&BackEnd::survey, this), memory};
    }

    std::vector<std::pair<std::string, Error>> refusals;

    // A file that has only refused entry points is refused.
    bool is_refused() const { return entry_points.empty() && !refusals.empty(); }

    Translation finish() {
        if (entry_points.empty() && chosen) fail("the file holds no entry point \"{}\"", printable(chosen.text()));
        if (entry_points.empty()) fail("the file holds no entry point");
        Translation translation{module->finish(), std::move(entry_points), opened.guest->isa, {}, std::move(memory)};
        for (Reflection& entry : translation.entry_points) {
            if (!module->features.has(Feature::maintenance4)) break;
            entry.features.add(Feature::maintenance4);
            if (host.has(Trait::misreads_workgroup_ids)) entry.waves.full_subgroups = false;
        }
        for (const auto& [name, error] : refusals) translation.refused.push_back({name, error.what()});
        return translation;
    }

private:
    void start_module() {
        module.emplace(host);
        if (options.debug_info) module->embed(opened.guest->disassemble(opened.source));
    }

    // The emitter may refuse a program when it has written half of it. So once the module holds anything worth keeping,
    // a program is tried on an empty one first.
    Reflection emit(const ir::Program& program) {
        if (!entry_points.empty()) {
            spirv::Module trial(host);
            spirv::Emitter(trial, program).run();
            if (program.stage == Stage::compute && program.modes.workgroup_size[0] == 0)
                module->require_row(program.modes.row);
        } else if (std::exchange(has_emitted, true)) {
            start_module();
        }
        return spirv::Emitter(*module, program).run();
    }

    void translate_entry(std::string_view name, ir::FrontEnd& front_end) {
        // Entry points can share their code, so their number multiplies what a small file costs.
        if (operations > most_file_operations)
            fail("the entry points together pass the limit of {} operations: choose one with the state's \"entry\"",
                 most_file_operations);
        const std::unique_ptr<ir::Program> lifted = lift(front_end, options, operations);
        ir::Program& program = *lifted;
        program.name = name;
        if (!names.emplace(name, program.stage).second) fail("two entry points have this name");
        GuestState& state = opened.source.state;
        if (const auto fitting = interface ? interface : ask_for_interface(state, program))
            passes::fit_interface(program, *fitting);
        const DrawOptions draw =
            opened.guest->isa == Isa::dxil ? DrawOptions{} : read_draw_options(state, program.stage);
        const size_t lifted_size = program.insts.size();
        passes::run(program, host, draw, [&](std::string_view pass) {
            if (options.print) options.print(pass, ir::print(program));
            if (options.verify) ir::verify(program);
        });
        if (options.verify) check_text(program, host);
        operations += program.insts.size() - std::min(lifted_size, program.insts.size());
        Reflection& reflection = entry_points.emplace_back(emit(program));
        front_end.reflect(reflection);
        if (draw.numbering)
            std::ranges::sort(reflection.descriptors, {},
                              [](const auto& one) { return std::pair(one.set, one.binding); });
        if (reflection.values.empty()) return;
        reflection.values_place = program.values_place;
        reflection.values_size = reflection.values.back().offset + 4 * reflection.values.back().count;
        reflection.buffer_alignment = draw.run_time.alignment;
    }

    static constexpr size_t most_file_operations = ir::most_operations;

    const Opened& opened;
    const Host& host;
    const Options& options;
    std::optional<Interface> interface;
    Node chosen;  // the only entry point that is wanted
    std::optional<spirv::Module> module;
    bool has_emitted = false;
    std::vector<Reflection> entry_points;
    std::set<std::pair<std::string, Stage>> names;
    ModuleMemory memory;
    size_t operations = 0;
    size_t surveyed_operations = 0;
};

}  // namespace

Translation translate(Bytes blob, const Host& host, const Options& options) {
    const DefaultFloatEnvironment environment;
    const Opened opened(blob, host, options);
    std::optional<BackEnd> back_end;
    try {
        opened.guest->lift(opened.source, back_end.emplace(opened, options).sink());
        if (!back_end->is_refused()) return back_end->finish();
    } catch (const Error& error) {
        throw opened.explained(error, "main");
    }
    throw Error(back_end->refusals[0].second);
}

std::vector<Listing> disassemble(Bytes blob) {
    const Host host;
    Opened opened(blob, host, {});
    opened.source.is_for_listing = true;
    try {
        return opened.guest->disassemble(opened.source);
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", opened.guest->name, error.what()), error.offset);
    }
}

Bytes find_root_signature(Bytes blob) { return dxil::find_root_signature(blob); }

RootLayout lay_out_root_signature(Bytes serialized, std::string_view state, const Host& host) {
    const Stated stated(state);
    GuestState keys(stated, {});
    return dxil::lay_out_root_signature(serialized, keys, host);
}

GatheredCode gather_code(Isa isa, Stage stage, const ReadMemory& read, uint64_t address, uint64_t region) {
    return isa == Isa::maxwell ? maxwell::gather_code(read, address, region, stage != Stage::compute)
                               : GatheredCode{{gcn::gather_code(read, address)}};
}

}  // namespace dragoman
