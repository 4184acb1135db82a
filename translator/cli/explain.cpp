// One page with every form of a shader. Each line carries the number of the guest's line that it came from, counted as
// in the listing that debug info embeds, and the page's script marks those that share one.
#include <algorithm>
#include <filesystem>
#include <ranges>
#include <spirv/unified1/spirv.hpp>

#include "check/validate.hpp"
#include "flow_graph.hpp"
#include "load.hpp"
#include "paths.hpp"

namespace dragoman::cli {
namespace {

constexpr const char* page_template =
#include "explain.html.inc"
    ;

// In one pass, so that nothing is replaced within a replacement.
std::string replaced(std::string_view text, std::initializer_list<std::pair<std::string_view, std::string>> changes) {
    std::string result;
    while (!text.empty()) {
        const auto* const change =
            std::ranges::find_if(changes, [&](const auto& one) { return text.starts_with(one.first); });
        const bool matches = change != changes.end();
        result += matches ? change->second : text.substr(0, 1);
        text.remove_prefix(matches ? change->first.size() : 1);
    }
    return result;
}

std::string escaped(std::string_view text) {
    return replaced(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    for (const auto line : std::views::split(text, '\n'))
        if (!line.empty()) lines.emplace_back(line.begin(), line.end());
    return lines;
}

std::string row(std::string_view text, size_t guest_line = 0, std::string_view block = {}) {
    return fmt::format("<div{}{}>{}</div>\n", guest_line ? fmt::format(" data-line={}", guest_line) : "",
                       block.empty() ? "" : fmt::format(" data-block={}", block), escaped(text));
}

struct Pass {
    std::string name;
    std::vector<std::string> programs;  // one for each entry point
};

class Page {
public:
    explicit Page(const Input& input) {
        const auto keep = [&](std::string_view name, const std::string& text) {
            const auto found = std::ranges::find(passes_, name, &Pass::name);
            (found == passes_.end() ? passes_.emplace_back(Pass{std::string(name)}) : *found).programs.push_back(text);
        };
        listings_ = dragoman::disassemble(input.self_contained());
        try {
            translation_ = translate_input(input, {.debug_info = true, .print = keep});
            validate(translation_.spirv);
        } catch (const Error& refusal) {
            error = refusal.what();
        }
    }

    std::string guest() const {
        std::string html;
        size_t number = 0;
        for (const Listing& listing : listings_) {
            html += row(printable(listing.entry) + ":");
            ++number;
            for (const Listing::Line& line : listing.lines)
                html += row(fmt::format("{:04x}  {}", line.offset, printable(line.text)), ++number);
        }
        return html;
    }

    // The passes that the graphs are drawn from, and the first.
    std::string ir() const {
        std::string html;
        for (const auto& [id, pass] : {std::pair("lifted", pass_at(0)), {"before", before()}, {"after", after()}}) {
            html += fmt::format("<div class=lines id={}>\n", id);
            for (size_t program = 0; program < pass.programs.size(); ++program) {
                std::string block;
                for (const std::string& line : lines_of(pass.programs[program])) {
                    if (line.starts_with('B'))
                        block = fmt::format("{}-{}-{}", id, program, line.substr(0, line.find(':')));
                    const bool has_origin = line.starts_with("  ") && line[2] != ' ';
                    html += row(line, has_origin ? guest_line(program, std::stoul(line, nullptr, 16)) : 0, block);
                }
            }
            html += "</div>\n";
        }
        return html;
    }

    std::string spirv() const {
        if (translation_.spirv.empty()) return {};
        const std::span<const uint32_t> all = translation_.spirv;
        constexpr size_t header = 5;
        std::vector<uint32_t> words(all.begin(), all.begin() + header);
        for (size_t at = header; at < all.size(); at += all[at] >> 16)
            if (const uint32_t op = all[at] & 0xFFFF; op != spv::OpSource && op != spv::OpSourceContinued)
                std::ranges::copy(all.subspan(at, all[at] >> 16), std::back_inserter(words));
        std::string html;
        size_t number = 0;
        for (const std::string& line : lines_of(disassemble_spirv(words))) {
            // An OpLine reaches to the end of its block, but the way out is the structurizer's.
            for (const char* exit :
                 {"OpSelectionMerge", "OpLoopMerge", "OpBranch", "OpSwitch", "OpReturn", "OpUnreachable"})
                if (line.starts_with(exit)) number = 0;
            if (line.ends_with("OpLabel") || line == "OpFunctionEnd") number = 0;
            if (line.starts_with("OpLine %"))
                number = std::stoul(line.substr(line.find(' ', line.find('%'))));
            else
                html += row(line, number);
        }
        return html;
    }

    const Pass& before() const { return pass_at(structurizer() - 1); }
    const Pass& after() const { return pass_at(structurizer()); }

    std::string error;

private:
    size_t structurizer() const {
        return static_cast<size_t>(std::ranges::find(passes_, "structurize", &Pass::name) - passes_.begin());
    }

    const Pass& pass_at(size_t index) const {
        static const Pass none;
        return index < passes_.size() ? passes_[index] : none;
    }

    size_t guest_line(size_t program, uint64_t offset) const {
        const auto& entries = translation_.entry_points;
        size_t number = 1;
        for (size_t index = 0; index < listings_.size(); number += listings_[index++].lines.size() + 1) {
            const auto& [entry, lines] = listings_[index];
            if (program < entries.size() ? entry != entries[program].name : index != program) continue;
            return number + static_cast<size_t>(std::ranges::upper_bound(lines, offset, {}, &Listing::Line::offset) -
                                                lines.begin());
        }
        return 0;
    }

    std::vector<Listing> listings_;
    std::vector<Pass> passes_;
    Translation translation_;
};

void write_page(const Arguments& arguments, const Input& input) {
    const Page page(input);
    const Outputs outputs(arguments);
    const bool writes_files = arguments.output != standard_stream;
    const auto picture = [&](const std::string& name, const Pass& pass) {
        const std::string graph = flow_graph(name, pass.programs);
        if (writes_files)
            outputs.write(std::filesystem::path(arguments.output).replace_extension(name + ".dot").string(),
                          bytes_of(graph));
        return lay_out(graph);
    };
    const std::string title = std::filesystem::path(arguments.inputs[0]).filename().string();
    const std::string html = replaced(page_template, {{"@TITLE@", escaped(title)},
                                                      {"@HASH@", input.name().text()},
                                                      {"@ERROR@", escaped(page.error)},
                                                      {"@GUEST@", page.guest()},
                                                      {"@BEFORE@", picture("before", page.before())},
                                                      {"@AFTER@", picture("after", page.after())},
                                                      {"@IR@", page.ir()},
                                                      {"@SPIRV@", page.spirv()}});
    outputs.write(arguments.output, bytes_of(html));
    if (writes_files) fmt::print("Wrote {}, and its two graphs beside it\n", shown(arguments.output));
    if (!page.error.empty()) fail("{}", page.error);
}

}  // namespace

void explain(const Arguments& arguments) {
    with_input(arguments, [&](const Input& input) { write_page(arguments, input); });
}

}  // namespace dragoman::cli
