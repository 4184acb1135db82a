#include "flow_graph.hpp"

#include <random>

#include "cache/files.hpp"
#include "ir/text/text.hpp"
#include "system.hpp"

namespace dragoman::cli {
namespace {

std::string edges(size_t program, ir::BlockId id, const ir::Block& block) {
    std::string text;
    for (size_t index = 0; index < block.successors.size(); ++index)
        text += fmt::format("  p{0}B{1} -> p{0}B{2} [color=\"{3}\"]\n", program, id, block.successors[index],
                            block.exit != ir::Exit::branch ? "#666666"
                            : index == 0                   ? "#1a7f37"
                                                           : "#cf222e");
    for (const auto& [target, style] : {std::pair(block.merge, "dashed"), std::pair(block.continue_target, "dotted")})
        if (target != flow::nowhere)
            text += fmt::format("  p{0}B{1} -> p{0}B{2} [style={3} color=\"#8c959f\" weight=0]\n", program, id, target,
                                style);
    return text;
}

}  // namespace

std::string flow_graph(std::string_view name, std::span<const std::string> programs) {
    std::string text = fmt::format("digraph {} {{\n", name);
    text +=
        "  graph [bgcolor=transparent ranksep=0.22 nodesep=0.2 nslimit=4]\n"
        "  node [shape=box style=\"rounded,filled\" fillcolor=white fontname=monospace fontsize=9 height=0.25]\n"
        "  edge [arrowsize=0.6]\n";
    for (size_t index = 0; index < programs.size(); ++index) {
        const std::unique_ptr<ir::Program> program = ir::parse(programs[index]);
        for (const ir::BlockId id : program->order) {
            const ir::Block& block = program->blocks[id];
            size_t instructions = 0;
            for (const ir::List& list : {block.phis, block.body})
                for ([[maybe_unused]] const ir::Value value : program->each(list)) ++instructions;
            text +=
                fmt::format("  p{0}B{1} [id=\"{2}-{0}-B{1}\" label=\"B{1} ({3})\"]\n", index, id, name, instructions);
            text += edges(index, id, block);
        }
    }
    return text + "}\n";
}

std::string lay_out(const std::string& graph) {
    // A folder that we made is ours alone.
    struct Scratch {
        std::filesystem::path folder =
            std::filesystem::temp_directory_path() / fmt::format("dragoman-{:08x}", std::random_device()());
        Scratch() {
            if (!create_directory(folder)) fail("cannot make {}", folder.string());
        }
        ~Scratch() {
            std::error_code ignored;
            remove_all(folder, ignored);
        }
    } const scratch;
    const std::string text = (scratch.folder / "graph.dot").string(), picture = (scratch.folder / "graph.svg").string();
    write_file(text, bytes_of(graph));
    const std::string svg =
        call({"dot", "-Tsvg", text, "-o", picture}) == 0 ? std::string(as_text(read_file(picture))) : "";
    if (svg.find("<svg") == std::string::npos) fail("Graphviz's `dot` could not lay the graph out");
    return svg.substr(svg.find("<svg"));
}

}  // namespace dragoman::cli
