#include "flow_graph.hpp"

#include <absl/strings/str_split.h>

#include <random>
#include <vector>

#include "cache/files.hpp"
#include "system.hpp"

namespace dragoman::cli {
namespace {

using Words = std::vector<std::string>;

// `exit` is a block's last line, such as "branch %7 -> B2 B3; merge B4".
std::string edges(size_t program, const std::string& block, const std::string& exit) {
    std::string text;
    const Words clauses = absl::StrSplit(exit, ';');
    const Words sides = absl::StrSplit(clauses[0], "->");
    const bool two_way = sides[0].find("branch") != std::string::npos;
    const Words targets = absl::StrSplit(sides.size() > 1 ? sides[1] : "", ' ', absl::SkipEmpty());
    for (size_t index = 0; index < targets.size(); ++index)
        text += fmt::format("  p{0}{1} -> p{0}{2} [color=\"{3}\"]\n", program, block, targets[index],
                            !two_way     ? "#666666"
                            : index == 0 ? "#1a7f37"
                                         : "#cf222e");
    for (const std::string& clause : std::span(clauses).subspan(1)) {
        const Words words = absl::StrSplit(clause, ' ', absl::SkipEmpty());
        text += fmt::format("  p{0}{1} -> p{0}{2} [style={3} color=\"#8c959f\" weight=0]\n", program, block,
                            words.at(1), words[0] == "merge" ? "dashed" : "dotted");
    }
    return text;
}

}  // namespace

std::string flow_graph(std::string_view name, std::span<const std::string> programs) {
    std::string text = fmt::format("digraph {} {{\n", name);
    text +=
        "  graph [bgcolor=transparent ranksep=0.22 nodesep=0.2 nslimit=4]\n"
        "  node [shape=box style=\"rounded,filled\" fillcolor=white fontname=monospace fontsize=9 height=0.25]\n"
        "  edge [arrowsize=0.6]\n";
    for (size_t program = 0; program < programs.size(); ++program) {
        std::string block;
        size_t instructions = 0;
        for (const std::string& line : Words(absl::StrSplit(programs[program], '\n', absl::SkipEmpty()))) {
            if (line.starts_with('B')) {
                block = line.substr(0, line.find(':'));
                instructions = 0;
            } else if (!line.starts_with("   ")) {
                ++instructions;
            } else {
                text += fmt::format("  p{0}{1} [id=\"{2}-{0}-{1}\" label=\"{1} ({3})\"]\n", program, block, name,
                                    instructions);
                text += edges(program, block, line);
            }
        }
    }
    return text + "}\n";
}

std::string lay_out(const std::string& path) {
    const std::string graph = std::filesystem::absolute(path).string();
    const std::string picture = fmt::format("{}.{:08x}.tmp", graph, std::random_device()());
    const int status = call({"dot", "-Tsvg", graph, "-o", picture});
    const std::string svg = status == 0 ? std::string(as_text(read_file(picture))) : "";
    std::filesystem::remove(picture);
    if (svg.find("<svg") == std::string::npos) fail("Graphviz's `dot` could not lay out {}", path);
    return svg.substr(svg.find("<svg"));
}

}  // namespace dragoman::cli
